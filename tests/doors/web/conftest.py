from contextlib import ExitStack
from functools import cache

import pytest

from kg.doors.cli.demo import load_demo
from kg.doors.connect import connect
from tests.support.browser import Visit, chromium
from tests.support.server import Server

_running = ExitStack()


@cache
def _shared_browser():
    _running.callback(_shared_browser.cache_clear)
    return _running.enter_context(chromium())


@pytest.fixture
def browser():
    return _shared_browser()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(nextitem):
    """While Playwright runs no other test can start an event loop, so it lasts only while it is used."""
    try:
        return (yield)
    finally:
        if "browser" not in getattr(nextitem, "fixturenames", ()):
            _running.close()


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A server of the demo store, which a module's tests share. Each writes only under names of its own."""
    with Server(tmp_path_factory.mktemp("demo") / "data") as server:
        load_demo(connect(server.url))
        yield server


@pytest.fixture
def visit(browser, demo):
    with Visit(browser, demo) as opened:
        yield opened
