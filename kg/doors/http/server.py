"""Listens on a port and serves the app until a signal comes."""

import asyncio
import errno
import logging
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from types import FrameType
from typing import cast

import uvicorn
from starlette.applications import Starlette

from kg.doors.http.app import build_app
from kg.doors.http.exchange import abandon_calls
from kg.engine import Engine
from kg.model import limits
from kg.model.addresses import is_loopback
from kg.model.errors import conflict, invalid, quoted

log = logging.getLogger(__name__)

# Several times what one user can hold, so that slow requests leave threads for others. They start on demand.
_THREADS = 1024
_SHUTDOWN_SECONDS = 3
# Longer than clients keep an idle connection, so that the server never closes one as it is being reused.
_KEEP_ALIVE_SECONDS = 75


def check_address(host: str, auth: bool = False) -> None:
    if not (auth or is_loopback(host.strip("[]"))):
        raise invalid(
            f"kg will not listen on {quoted(host)}: without authentication, anyone who reached it would own "
            "the store. Use a loopback address, such as 127.0.0.1, or `kg serve --auth`."
        )


def serve_http(engine: Engine, host: str, port: int, auth: bool, on_ready: Callable[[str], object]) -> None:
    """Returns after SIGINT or SIGTERM. Port 0 picks a free one; `on_ready` gets the URL once it answers."""
    check_address(host, auth)
    config = uvicorn.Config(
        build_app(engine, host, auth),
        log_config=None,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        http="h11",
        ws="none",
        h11_max_incomplete_event_size=limits.HEADER_BYTES,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    with _listen(host.strip("[]"), port) as listener:
        engine.url = _url(listener)
        log.info("Listening at %s", engine.url)
        _Server(config, engine, lambda: on_ready(engine.url)).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, engine: Engine, on_ready: Callable[[], object]) -> None:
        super().__init__(config)
        self._engine, self._on_ready = engine, on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS, "http"))
        await super().startup(sockets)
        if self.started:
            self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        abandon_calls(cast(Starlette, self.config.app))
        self._engine.stop_waiting()
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn's own would raise the signal again at the end, before the store has been closed."""
        self.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise conflict(
                f"Port {port} is in use on {host}. Stop what uses it, or choose another with --port."
            ) from None
        raise invalid(
            f"kg cannot listen on {host}, port {port} ({error}). Choose another --host or --port."
        ) from None
    # Connections inherit this. Without it each reply's body waits 40 ms for the ACK of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
