"""The workbench in real Chromium, watched for errors and for requests that leave its server."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.support.needs import need

MARKUP = '<img src=x onerror="window.wasRun=1"><script>window.wasRun=1</script><b id="planted">x</b>'
"""Text that must never become elements. Every visit ends by checking that it did not."""
NARROW_AND_DARK = {"viewport": {"width": 380, "height": 760}, "color_scheme": "dark"}
_PATIENCE_MS = 30_000
# The headless shell is the same engine without the browser's own windows, at a third of the processor time.
_PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser"]
_QUIET = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
_LEAN = ["--disable-gpu", "--disable-software-rasterizer", "--in-process-gpu"]


@contextmanager
def chromium():
    need(program := next(filter(None, map(shutil.which, _PROGRAMS)), None), "Chromium is not installed")
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        yield (browser := playwright.chromium.launch(executable_path=program, args=_QUIET + _LEAN))
        browser.close()


class Visit:
    """`page` is Playwright's.

    A test adds to `origins` any other server that it starts, and to `refusals` each failure that it expects.
    """

    def __init__(self, browser, server, **options):
        self.server, self.origins, self.refusals = server, [server.url], set()
        self._context = browser.new_context(**{"viewport": {"width": 1280, "height": 860}, **options})
        self._context.set_default_timeout(_PATIENCE_MS)
        self.page, self._errors, self._requests = self._context.new_page(), [], []
        self.page.on("console", lambda message: message.type == "error" and self._errors.append(message.text))
        self.page.on("pageerror", lambda error: self._errors.append(error.stack or error.message))
        self._context.on("request", lambda request: self._requests.append(request.url))
        self.main = self.page.get_by_role("main")

    def open(self, place=""):
        """`place` is what follows `#/` in the address."""
        if self.page.url != "about:blank":
            self.page.goto("about:blank")  # A change of the fragment alone would not load the page anew.
        self.page.goto(f"{self.server.url}/#/{place}")
        return self.settled()

    def settled(self):
        """Waits until nothing is loading. Returns the main region."""
        expect(self.main).to_have_attribute("aria-busy", "false")
        expect(self.page.locator(".loading")).to_have_count(0)
        return self.main

    def assert_fits(self):
        """Nothing makes the page itself scroll sideways."""
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def picture(self, name):
        """Saved only if SCREENSHOTS names a folder."""
        if folder := os.environ.get("SCREENSHOTS"):
            self.settled()
            self.page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        was_run = self.page.evaluate("Boolean(window.wasRun || document.getElementById('planted'))")
        self._context.close()
        expected = [f"{lead}{refusal}" for refusal in self.refusals for lead in ("a status of ", "net::")]
        assert [error for error in self._errors if not any(one in error for one in expected)] == []
        allowed = (*(f"{origin}/" for origin in self.origins), "data:", "blob:")
        assert [url for url in self._requests if not url.startswith(allowed)] == []
        assert not was_run
