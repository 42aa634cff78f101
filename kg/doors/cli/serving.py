"""The commands that run or end a process: `kg serve`, `kg mcp` and `kg stop`."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import click

from kg.doors.cli.invocation import Invocation, shared_options
from kg.doors.cli.output import show_outcome
from kg.doors.local.client import LocalClient
from kg.doors.local.succession import stop_background_owner, take_over
from kg.model.errors import KgError
from kg.storage.heap import collect_garbage_less_often

log = logging.getLogger(__name__)

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
port_option = click.option(
    "--port", default=8710, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one."
)
tools_option = click.option(
    "--tools",
    multiple=True,
    metavar="GROUP,…",
    help="Groups of tools to list besides the default ones, or all.",
)


@click.command(params=shared_options("data"))
@host_option
@port_option
@click.option("--auth", is_flag=True, help="Require a token, and allow a --host other than loopback.")
@click.option(
    "--journal", metavar="URL", help="Share the store with other servers, in this postgresql:// database."
)
@click.pass_obj
def serve(invocation: Invocation, host: str, port: int, auth: bool, journal: str | None) -> None:
    """Serve REST, SPARQL and MCP over HTTP.

    Local commands and `kg mcp` go on working, through this process.
    """
    directory = invocation.directory
    with serving(directory, host, auth, journal) as listen:
        listen(port, lambda url: click.echo(f"kg is serving {directory} at {url}"))


Listen = Callable[[int, Callable[[str], None]], None]
"""Given a port and what to do with the URL once it answers. Returns after SIGINT or SIGTERM."""


@contextmanager
def serving(directory: Path, host: str, auth: bool = False, journal: str | None = None) -> Iterator[Listen]:
    from kg.doors.http.server import check_address, serve_http
    from kg.doors.local.owner import Owner
    from kg.doors.logs import start_logging

    check_address(host, auth)
    start_logging(directory, quiet=True)
    with closing(take_over(directory, lambda ownership: Owner(ownership, "server", journal))) as owner:
        yield lambda port, on_ready: serve_http(owner.engine, host, port, auth, on_ready)
    log.info("Stopped")


@click.command(params=shared_options("data", "url", "token", "project"))
@tools_option
@click.pass_obj
def mcp(invocation: Invocation, tools: tuple[str, ...]) -> None:
    """Speak MCP on stdin and stdout, for an agent's host."""
    with closing(invocation.connect()) as client:
        if isinstance(client, LocalClient):
            threading.Thread(target=_attach_early, args=(client,), daemon=True).start()
        from kg.doors.mcp.stdio import serve_stdio

        collect_garbage_less_often()
        serve_stdio(client, tools)


def _attach_early(client: LocalClient) -> None:
    """So that the first tool call is quick. If this fails, that call does too, and tells the agent why."""
    with suppress(KgError):
        client.attach()


@click.command(params=shared_options("data", "json"))
@click.pass_obj
def stop(invocation: Invocation) -> None:
    """End the data directory's background owner.

    The next command starts another, which reads the settings afresh.
    """
    directory = invocation.directory
    owner = stop_background_owner(directory)
    sentence = f"Stopped process {owner.pid}, which owned" if owner else "No process owns"
    show_outcome(f"{sentence} {directory}.", {"stopped": owner is not None}, invocation)
