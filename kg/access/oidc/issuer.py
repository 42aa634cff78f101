"""Requests to an issuer: encrypted, bounded in time and size, and never redirected."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from kg.model import limits
from kg.model.addresses import is_confidential, is_loopback
from kg.model.errors import quoted, unavailable

if TYPE_CHECKING:
    import ssl

_SECONDS = 5
_MOST_BYTES = limits.MIB


@dataclass(frozen=True)
class Answer:
    status: int
    fields: dict[str, Any]
    """Empty unless the body is a JSON object."""

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else ""

    def texts(self, name: str) -> list[str]:
        values = self.fields.get(name)
        return [value for value in values if isinstance(value, str)] if isinstance(values, list) else []


@cache
def _tls(trust_env: bool) -> "ssl.SSLContext":
    """Reading the system's certificates takes longer than a request."""
    import httpx2

    return httpx2.create_ssl_context(trust_env=trust_env)


def ask(url: str, *, form: dict[str, str] | None = None, body: dict[str, Any] | None = None) -> Answer:
    """A GET, or a POST of a form or of JSON."""
    import httpx2  # Slow to import, and most stores have no issuer.

    if not is_confidential(url):
        raise unavailable(f"Signing in needs HTTPS, except on loopback, and {quoted(url)} is neither.")
    method, ends, content = "POST" if form or body else "GET", time.monotonic() + _SECONDS, bytearray()
    by_proxy = not is_loopback(urlsplit(url).hostname or "")
    try:
        with (
            httpx2.Client(timeout=_SECONDS, verify=_tls(by_proxy), trust_env=by_proxy) as client,
            client.stream(method, url, data=form, json=body, headers={"Accept": "application/json"}) as reply,
        ):
            for chunk in reply.iter_bytes():
                content += chunk
                if len(content) > _MOST_BYTES or time.monotonic() > ends:
                    raise unavailable(f"The answer from {quoted(url)} is too long or too slow.")
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
        raise unavailable(f"There is no answer from {quoted(url)} ({error}).") from None
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(content), dict):
            return Answer(reply.status_code, fields)
    return Answer(reply.status_code, {})


def describe(issuer: str) -> Answer:
    """The issuer's metadata, from where OpenID Connect or else RFC 8414 puts it."""
    root = issuer.rstrip("/")
    answer = ask(f"{root}/.well-known/openid-configuration")
    if answer.status != 200 or not answer.fields:
        parts = urlsplit(root)
        answer = ask(f"{parts.scheme}://{parts.netloc}/.well-known/oauth-authorization-server{parts.path}")
    if answer.status != 200 or not answer.fields:
        raise unavailable(f"{quoted(issuer)} gives no issuer's metadata (HTTP {answer.status}).")
    if answer.text("issuer").rstrip("/") != root:
        raise unavailable(
            f"{quoted(issuer)} calls itself {quoted(answer.text('issuer'))}. Correct the setting oidc.issuer."
        )
    return answer
