"""MCP on this process's standard input and output."""

import asyncio
from collections.abc import Iterable
from typing import Any, cast

import anyio.to_thread
from mcp.server.stdio import stdio_server

from kg.doors.cancellation import Cancellation
from kg.doors.client import Client
from kg.doors.mcp.pipes import standard_pipes
from kg.doors.mcp.server import Context, build_server
from kg.doors.mcp.tools import read_groups


def serve_stdio(client: Client, groups: Iterable[str]) -> None:
    """Returns when the host closes standard input."""
    asyncio.run(_serve(client, read_groups(groups)))


async def _serve(client: Client, groups: frozenset[str]) -> None:
    async def run(_: Context, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        cancellation = Cancellation()
        try:
            return await anyio.to_thread.run_sync(
                client.call, name, arguments, cancellation, abandon_on_cancel=True
            )
        finally:
            cancellation.cancel()

    server = build_server(run, lambda _: groups)
    async with standard_pipes() as pipes:
        file = cast("anyio.AsyncFile[str] | None", pipes)
        async with stdio_server(file, file) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
