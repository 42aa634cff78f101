"""`kg install HOST`."""

import codecs
import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from kg.doors.cli import hooks
from kg.doors.cli.hosts import HOSTS, Host, Server
from kg.doors.cli.invocation import Invocation, shared_options
from kg.doors.cli.output import show_outcome
from kg.doors.cli.serving import tools_option
from kg.model.atomic import replace_file
from kg.model.errors import invalid, unavailable


class _HostName(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        """`VS Code` and `claude_code` name hosts too."""
        typed = str(choice)
        return next((name for name in HOSTS if _letters(name) == _letters(typed)), typed)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


@click.command(params=shared_options("data", "url", "token", "project", "json"))
@click.argument("name", metavar="HOST", type=_HostName(list(HOSTS)))
@tools_option
@click.option(
    "--hook/--no-hook",
    "wants_hook",
    default=None,
    help="Also load the brief whenever a conversation starts. Default: ask, at a terminal.",
)
@click.pass_obj
def install(invocation: Invocation, name: str, tools: tuple[str, ...], wants_hook: bool | None) -> None:
    """Add kg to an agent host's MCP settings.

    HOST is claude-code, claude-desktop, cursor, vscode or codex.
    The rest of that file is kept. The options become those of the `kg mcp` that the host starts.
    """
    host, server = HOSTS[name], _server(invocation, tools)
    hook = _chosen_hook(host, wants_hook, invocation)
    # Both files are read before either is written, so that a refusal changes nothing.
    edits = {host.file(): _edited(host.file(), host.syntax, partial(host.with_server, server=server))}
    reply: dict[str, Any] = {"file": str(host.file()), "server": server, "hook": None}
    lines = [f"Added kg to {host.file()}." if edits[host.file()] else f"kg is already in {host.file()}."]
    if hook:
        file, command = hook.file(), _hook_command(invocation, name)
        edits[file] = _edited(file, "JSON", partial(hook.with_command, command=command))
        reply["hook"] = {"file": str(file), "changed": bool(edits[file]), "command": command}
        added = f"Added the start-up hook to {file}. {hook.advice}".rstrip()
        lines.append(added if edits[file] else f"The start-up hook is already in {file}.")
    elif host.hook and wants_hook is None:
        lines.append(f"With --hook, {host.title} also loads the brief whenever a conversation starts.")
    for file, content in edits.items():
        _write(file, content)
    reply["changed"] = any(edits.values())
    lines += [f"Restart {host.title} to use it."] * reply["changed"]
    show_outcome("\n".join(lines), reply, invocation)


def own_command() -> list[str]:
    """This very installation, by a path that needs neither the shell's PATH nor an activated environment."""
    script = Path(sys.executable).with_name("kg")
    return [str(script)] if os.access(script, os.X_OK) else [sys.executable, "-P", "-m", "kg"]


def _chosen_hook(host: Host, is_wanted: bool | None, invocation: Invocation) -> hooks.Hook | None:
    """One that is there already is kept up to date, or it would go on reading another store."""
    if host.hook is None and is_wanted:
        raise invalid(f"{host.title} has no start-up hooks. Leave --hook out, and use the prompt start_work.")
    if host.hook and is_wanted is None:
        can_ask = sys.stdin.isatty() and sys.stdout.isatty() and not invocation.json
        question = f"Load the brief whenever {host.title} starts a conversation?"
        is_wanted = host.hook.is_installed() or (can_ask and click.confirm(question, default=True))
    return host.hook if is_wanted else None


def _store_options(invocation: Invocation) -> list[str]:
    """A host does not see the shell's variables, so the store is always spelt out."""
    store, project = invocation.store, invocation.project
    words = ["--data" if isinstance(store, Path) else "--url", str(store)]
    return words if project is None else [*words, "--project", project]


def _server(invocation: Invocation, tools: tuple[str, ...]) -> Server:
    command, *words = own_command()
    words += ["mcp", *_store_options(invocation)]
    if tools:
        from kg.doors.mcp.tools import read_groups  # Slow to import.

        # A misspelt group is refused now, since a host seldom shows why a server does not start.
        words += ["--tools", ",".join(sorted(read_groups(tools)))]
    server: Server = {"command": command, "args": words}
    return server | ({"env": {"KG_TOKEN": invocation.token}} if invocation.token else {})


def _hook_command(invocation: Invocation, host: str) -> str:
    """Hosts give it to a shell."""
    command = shlex.join([*own_command(), hooks.COMMAND, host, *_store_options(invocation)])
    return f"KG_TOKEN={shlex.quote(invocation.token)} {command}" if invocation.token else command


def _edited(file: Path, syntax: str, edit: Callable[[str], str]) -> bytes | None:
    """None if nothing changes. A byte-order mark and Windows line ends are kept."""
    with _explaining_failure(file):
        before = file.read_bytes() if file.exists() else b""
    try:
        text = before.decode("utf-8-sig")
        has_windows_lines = text.count("\r\n") == text.count("\n") > 0
        edited = edit(text.replace("\r\n", "\n") if has_windows_lines else text)
        mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
        after = mark + (edited.replace("\n", "\r\n") if has_windows_lines else edited).encode()
    except (ValueError, RecursionError) as error:
        raise invalid(
            f"{file} was left as it is, since kg cannot edit it as {syntax} in UTF-8: {error}. "
            "Correct it and install again."
        ) from None
    return None if after == before else after


def _write(file: Path, content: bytes | None) -> None:
    if content is not None:
        with _explaining_failure(file):
            file.resolve().parent.mkdir(parents=True, exist_ok=True)
            replace_file(file, content)


@contextmanager
def _explaining_failure(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unavailable(f"{file} cannot be changed: {error.strerror}. Check its permissions.") from None
