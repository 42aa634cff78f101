"""/mcp: the MCP server over streamable HTTP. It keeps no sessions, so a restart costs clients nothing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import anyio
from anyio.abc import TaskStatus
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from kg.doors.http.exchange import engine_of, in_thread
from kg.doors.http.refusals import record_refusal
from kg.model import limits
from kg.model.errors import KgError

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    from kg.doors.mcp.server import Context


class McpRoute:
    """The SDK takes as long to import as the rest of the server, so the first request loads it."""

    def __init__(self) -> None:
        self._loading = asyncio.Lock()
        self._handle: ASGIApp | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Must be open while it serves."""
        async with anyio.create_task_group() as self._tasks:
            yield
            self._tasks.cancel_scope.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._loading:
            handle = self._handle = self._handle or await self._tasks.start(_keep_manager)
        # A mistake in the host's settings shows when it connects, not at the model's first call.
        _groups(Request(scope))
        await handle(scope, receive, send)


async def _keep_manager(task_status: TaskStatus[ASGIApp]) -> None:
    manager = await asyncio.to_thread(_build_manager)
    async with manager.run():
        task_status.started(manager.handle_request)
        await anyio.sleep_forever()


def _build_manager() -> "StreamableHTTPSessionManager":
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    from kg.doors.mcp.server import build_server

    server = build_server(_run, lambda context: _groups(_request(context)), _audit)
    return StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=limits.REQUEST_BYTES
    )


async def _run(context: "Context", name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    request = _request(context)
    return await in_thread(request, partial(engine_of(request).run, name, arguments))


def _audit(context: "Context", name: str, error: KgError) -> None:
    request = _request(context)
    request.state.operation = name
    record_refusal(request, error)


def _request(context: "Context") -> Request:
    assert isinstance(context.request, Request)
    return context.request


def _groups(request: Request) -> frozenset[str]:
    from kg.doors.mcp.tools import read_groups

    return read_groups(request.query_params.getlist("tools"))
