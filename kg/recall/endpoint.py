"""Requests to an OpenAI-compatible endpoint, tried again as OpenAI's own clients try them."""

import os
import random
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from httpx2 import Headers, Response

_PASSING_STATUSES = (408, 409, 429)
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_RETRY_AFTER_SECONDS = 3_600
_NOTICE_CLOSING_SECONDS = 0.05
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
_BODY_CHARACTERS = 160


class EndpointError(Exception):
    """Its message never holds the key. `status` is None if no reply came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status in _PASSING_STATUSES or self.status >= 500


class Endpoint:
    """It follows no redirect, so the key and the texts go only where the settings say."""

    def __init__(self, base_url: str, path: str, key_variable: str | None, closing: threading.Event) -> None:
        import httpx2

        address = urlsplit(base_url.strip())
        if address.scheme not in ("http", "https") or not address.hostname or "@" in address.netloc:
            raise EndpointError("its URL must look like https://host/v1, with no user or password in it")
        self._url = address._replace(path=address.path.rstrip("/").removesuffix(path) + path).geturl()
        self._key = _read_key(key_variable) if key_variable else ""
        self._headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = httpx2.Client(trust_env=address.hostname not in _LOCAL_HOSTS)
        self._closing = closing
        self._not_before = 0.0

    def post(self, body: dict[str, Any], seconds: float, retries: int) -> Any:
        return self._retrying({"method": "POST", "url": self._url, "json": body}, seconds, retries)

    def get(self, below: str, parameters: dict[str, str], seconds: float, retries: int) -> Any:
        """`below` is added to its path."""
        return self._retrying(
            {"method": "GET", "url": self._url + below, "params": parameters}, seconds, retries
        )

    def _retrying(self, request: dict[str, Any], seconds: float, retries: int) -> Any:
        """Each attempt takes at most `seconds`, and so does each wait that Retry-After asks for."""
        for attempt in range(retries):
            try:
                return self._attempt(request, seconds)
            except EndpointError as error:
                pause = self._not_before - time.monotonic()
                if pause <= 0:
                    pause = _FIRST_PAUSE_SECONDS * 2**attempt * random.uniform(0.75, 1)
                elif pause > seconds:
                    raise
                if not error.may_pass or self._closing.wait(pause):
                    raise
        return self._attempt(request, seconds)

    def _attempt(self, request: dict[str, Any], seconds: float) -> Any:
        if (pause := self._not_before - time.monotonic()) > 0:
            raise EndpointError(f"the endpoint asked kg to wait, for {pause:.0f} s more", 429)
        response = self._send(request, seconds)
        status = response.status_code
        if status == 200:
            try:
                return response.json()
            except ValueError:
                raise EndpointError("the endpoint's reply is not JSON: check its URL", status) from None
        self._not_before = time.monotonic() + _retry_after(response.headers)
        # A refusal of the key may quote a part of it.
        said = "check the key" if status in (401, 403) else self._without_key(response.text)
        raise EndpointError(f"the endpoint answered HTTP {status}: {said[:_BODY_CHARACTERS]}", status)

    def _send(self, request: dict[str, Any], seconds: float) -> "Response":
        """On a thread that can be left behind: the client's timeout is for each read, not for the reply."""
        reply: Future[Response] = Future()

        def send() -> None:
            try:
                reply.set_result(self._client.request(**request, headers=self._headers, timeout=seconds + 1))
            except Exception as error:
                reason = self._without_key(f"{type(error).__name__}: {error}")
                reply.set_exception(EndpointError(f"the endpoint cannot be reached: {reason}"))

        threading.Thread(target=send, name="endpoint", daemon=True).start()
        deadline = time.monotonic() + seconds
        while not wait([reply], _NOTICE_CLOSING_SECONDS).done:
            if self._closing.is_set() or time.monotonic() > deadline:
                raise EndpointError(f"the endpoint did not answer within {seconds:g} s")
        return reply.result()

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def close(self) -> None:
        self._client.close()


def _read_key(variable: str) -> str:
    """The variable's name stays out of the messages, since people put the key itself there."""
    key = os.environ.get(variable, "").strip()
    if not key:
        raise EndpointError("the environment variable that should hold its key is not set")
    if not (key.isascii() and key.isprintable()):
        raise EndpointError("its key has a character that a header cannot hold")
    return key


def _retry_after(headers: "Headers") -> float:
    """In seconds, from milliseconds, seconds or a date."""
    for name, to_seconds in (
        ("retry-after-ms", lambda text: float(text) / 1000),
        ("retry-after", float),
        ("retry-after", lambda text: (parsedate_to_datetime(text) - datetime.now(UTC)).total_seconds()),
    ):
        with suppress(KeyError, ValueError, TypeError):
            return min(max(0.0, float(to_seconds(headers[name]))), _LONGEST_RETRY_AFTER_SECONDS)
    return 0.0
