"""The `kg` command: one command for each operation, and a few of its own."""

import io
import sys
from collections.abc import Iterator
from importlib import import_module

import click

from kg import __version__
from kg.doors.catalog import catalog
from kg.doors.cli.invocation import Invocation, shared_options
from kg.doors.cli.operation_command import OperationCommand
from kg.doors.cli.output import show_error
from kg.model.errors import KgError, invalid
from kg.storage.heap import collect_garbage_less_often

_OWN_COMMANDS = {
    "admin": "admin:admin",
    "brief-hook": "brief_hook:brief_hook",
    "compile-context": "compiling:CompileContextCommand",
    "compile-transcript": "compiling:CompileTranscriptCommand",
    "connect": "connecting:connect",
    "demo": "demo:demo",
    "explain-compilation": "compiling:ExplainCompilationCommand",
    "export": "exporting:ExportCommand",
    "import": "importing:ImportCommand",
    "install": "install:install",
    "login": "signing_in:login",
    "logout": "signing_in:logout",
    "mcp": "serving:mcp",
    "remember": "remember:RememberCommand",
    "serve": "serving:serve",
    "sparql": "sparql:SparqlCommand",
    "stop": "serving:stop",
    "sync": "connecting:sync",
    "whoami": "signing_in:whoami",
}
"""Each is loaded from this package when it is asked for."""

_FAILED, _MISUSED, _INTERRUPTED = 1, 2, 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        for_users = (name for name, entry in catalog().items() if entry.effect != "operator")
        return sorted({*_OWN_COMMANDS, *(name.replace("_", "-") for name in for_users)})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if place := _OWN_COMMANDS.get(cmd_name.replace("_", "-")):
            module, _, name = place.partition(":")
            found = getattr(import_module(f"{__package__}.{module}"), name)
            command: click.Command = found() if isinstance(found, type) else found
            return command
        if entry := catalog().get(cmd_name.replace("-", "_")):
            return OperationCommand(entry)
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        raise click.NoSuchCommand(cmd_name, possibilities=self.list_commands(ctx), ctx=ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Run kg": [], "Memory": [], "Recall": [], "Graph": []}
        for name, command in self._all(ctx):
            entry = catalog().get(name.replace("-", "_"))
            row = name, command.get_short_help_str(formatter.width - 24)
            sections.setdefault(entry.group.capitalize() if entry else "Run kg", []).append(row)
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(18), summary) for name, summary in rows])

    def _all(self, ctx: click.Context) -> Iterator[tuple[str, click.Command]]:
        for name in self.list_commands(ctx):
            if command := self.get_command(ctx, name):
                yield name, command


@click.group(
    cls=_Commands,
    params=shared_options(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="kg")
def kg() -> None:
    """Long-term memory for AI agents, as an RDF graph.

    \b
      kg remember "Billing retries three times, then pages the on-call."
      kg remember --fact "Ada:Person --works_at--> Acme:Organization"
      kg recall "what happens when billing fails?"
      kg sparql "SELECT * { ?who kg:works_at ?where }"
    """


def main() -> None:
    collect_garbage_less_often()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(_run(sys.argv[1:]))


def _run(words: list[str]) -> int:
    as_json = "--json" in words  # Known even if the rest cannot be parsed.
    try:
        return kg.main(words or ["--help"], prog_name="kg", standalone_mode=False, obj=Invocation()) or 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "kg"
        cause = " ".join(error.format_message().split())
        cause += "" if cause.endswith((".", "?", ")")) else "."
        show_error(invalid(f"{cause} See `{command} --help`."), as_json)
        return _MISUSED
    except KgError as error:
        show_error(error, as_json)
        return _FAILED
    except click.Abort:
        return _INTERRUPTED
