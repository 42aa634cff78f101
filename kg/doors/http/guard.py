"""What stands before every route: the Host and Origin checks and the size limit."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import SplitResult, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kg.doors.http.exchange import error_response
from kg.doors.http.refusals import record_refusal
from kg.model import limits
from kg.model.addresses import is_loopback
from kg.model.errors import KgError, forbidden, quoted
from kg.model.json_text import request_too_large
from kg.model.settings import Settings

_DRAIN_SECONDS = 5
_USUAL_PORTS = {"http": 80, "https": 443}


def _allowed_origins(settings: Settings) -> list[str]:
    return [origin.lower().rstrip("/") for origin in settings.allowed_origins]


def cross_origin(settings: Settings) -> Middleware:
    """Tells browsers that pages from the allowed origins may read the replies."""
    return Middleware(
        CORSMiddleware,
        allow_origins=_allowed_origins(settings),
        allow_methods=["*"],
        allow_headers=["*"],
        allow_private_network=True,
        expose_headers=["Location", "Retry-After", "WWW-Authenticate"],
    )


class Guard:
    """`own_name` is what the server was told to listen on."""

    def __init__(self, app: ASGIApp, settings: Settings, own_name: str) -> None:
        self._app = app
        self._hosts = {_address(host).hostname for host in (*settings.allowed_hosts, own_name)} - {None}
        self._origins = _allowed_origins(settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_unsniffable(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Content-Type-Options"] = "nosniff"
            await send(message)

        try:
            self.check(Headers(scope=scope), scope["server"][0])
        except KgError as error:
            return await refuse(Request(scope), error, receive, send_unsniffable)
        return await self._app(scope, receive, send_unsniffable)

    def check(self, headers: Headers, reached_at: str) -> None:
        """A web page can reach a loopback port: under its own name by DNS rebinding, or by posting to it."""
        host = _address(headers.get("host", ""))
        if not (is_loopback(host.hostname or "") or host.hostname in {*self._hosts, reached_at}):
            raise forbidden(
                f"The Host {quoted(headers.get('host', ''))} is not this server. Use 127.0.0.1 or localhost, "
                "or add the name to the setting allowed_hosts."
            )
        for origin in map(str.lower, headers.getlist("origin")):
            if origin not in self._origins and not _is_own(origin, host):
                raise forbidden(
                    f"Pages from {quoted(origin)} may not call this server. "
                    "To let them, add that origin to the setting allowed_origins."
                )


class WholeBody:
    """Routes get a body that is already whole, and `request.state.hang_up`, done once the client has left."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            # No route that is open to strangers takes a body, so they get none held in memory.
            body = await _read_body(request) if hasattr(request.state, "caller") else b""
        except KgError as error:
            return await refuse(request, error, receive, send)
        except ClientDisconnect:
            return None
        return await self._pass_on(scope, body, receive, send)

    async def _pass_on(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        hang_up = scope["state"]["hang_up"] = asyncio.ensure_future(_disconnect(receive))
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await asyncio.shield(hang_up)

        try:
            await self._app(scope, replay, send)
        finally:
            hang_up.cancel()


async def _disconnect(receive: Receive) -> Message:
    """A body that was not read comes first, and is dropped."""
    while (message := await receive())["type"] != "http.disconnect":
        pass
    return message


def _address(text: str) -> SplitResult:
    """`host[:port]`, or one with no host name if the text is anything more."""
    with suppress(ValueError):
        address = urlsplit(f"//{text.lower()}")
        if address.netloc == text.lower() and "@" not in text and address.port != 0:
            return address
    return urlsplit("")


def _is_own(origin: str, host: SplitResult) -> bool:
    scheme, _, rest = origin.partition("://")
    page = _address(rest)
    both_loopback = is_loopback(page.hostname or "") and is_loopback(host.hostname or "")
    same_name = both_loopback or page.hostname == host.hostname
    usual = _USUAL_PORTS.get(scheme)
    return usual is not None and same_name and (page.port or usual) == (host.port or usual)


async def _read_body(request: Request) -> bytes:
    if int(request.headers.get("content-length", 0)) > limits.REQUEST_BYTES:
        raise request_too_large()
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            raise request_too_large()
    return bytes(body)


async def refuse(
    request: Request, error: KgError, receive: Receive, send: Send, challenges: Sequence[str] = ()
) -> None:
    """Closing on a client that is still sending would show it a broken pipe instead of the error."""
    record_refusal(request, error)
    response = error_response(error, headers={"Connection": "close"})
    for challenge in challenges:
        response.headers.append("WWW-Authenticate", challenge)
    await send({"type": "http.response.start", "status": error.status, "headers": response.raw_headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
