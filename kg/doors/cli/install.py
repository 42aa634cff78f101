"""`kg install HOST`."""

import codecs
import os
import sys
from pathlib import Path

import click

from kg.doors.atomic import replace_file
from kg.doors.cli.hosts import HOSTS, Host, Server
from kg.doors.cli.invocation import Invocation, shared_options
from kg.doors.cli.output import show_outcome
from kg.doors.cli.serving import tool_groups, tools_option
from kg.model.errors import invalid, unavailable


@click.command(params=shared_options("data", "url", "token", "project", "json"))
@click.argument("name", type=click.Choice(list(HOSTS), case_sensitive=False))
@tools_option
@click.pass_obj
def install(invocation: Invocation, name: str, tools: tuple[str, ...]) -> None:
    """Add kg to an agent host's MCP settings.

    The rest of that file is kept. The options become those of the `kg mcp` that the host starts.
    """
    host, server = HOSTS[name], _server(invocation, tool_groups(tools))
    changed = _add(host, server)
    sentence = (
        f"Added kg to {host.file()}. Restart {host.title} to use it."
        if changed
        else f"kg is already in {host.file()}."
    )
    show_outcome(sentence, {"file": str(host.file()), "changed": changed, "server": server}, invocation)


def own_command() -> list[str]:
    """This very installation, by a path that needs neither the shell's PATH nor an activated environment."""
    script = Path(sys.executable).with_name("kg")
    return [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "kg"]


def _server(invocation: Invocation, groups: list[str]) -> Server:
    """A host does not see the shell's variables, so the store is always spelt out."""
    store = invocation.store
    command, *words = [*own_command(), "mcp", "--data" if isinstance(store, Path) else "--url", str(store)]
    if invocation.project is not None:
        words += ["--project", invocation.project]
    if groups:
        words += ["--tools", ",".join(groups)]
    server: Server = {"command": command, "args": words}
    return server | ({"env": {"KG_TOKEN": invocation.token}} if invocation.token else {})


def _add(host: Host, server: Server) -> bool:
    file = host.file()
    try:
        before = file.read_bytes() if file.exists() else b""
        if (after := _edited(before, host, server)) != before:
            file.resolve().parent.mkdir(parents=True, exist_ok=True)
            replace_file(file, after)
    except (ValueError, RecursionError) as error:
        raise invalid(
            f"{file} was left as it is, since kg cannot edit it as {host.syntax} in UTF-8: {error}. "
            "Correct it and install again."
        ) from None
    except OSError as error:
        raise unavailable(f"{file} cannot be changed: {error.strerror}. Check its permissions.") from None
    return after != before


def _edited(content: bytes, host: Host, server: Server) -> bytes:
    """A byte-order mark and Windows line ends are kept."""
    text = content.decode("utf-8-sig")
    has_windows_lines = text.count("\r\n") == text.count("\n") > 0
    edited = host.with_server(text.replace("\r\n", "\n") if has_windows_lines else text, server)
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    return mark + (edited.replace("\n", "\r\n") if has_windows_lines else edited).encode()
