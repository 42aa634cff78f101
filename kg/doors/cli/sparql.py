"""`kg sparql`: a query from the command line, a file or a pipe, shown as a table or in a result format."""

import sys
from pathlib import Path
from typing import Any

import click

from kg.doors.catalog import catalog
from kg.doors.cli.files import STANDARD_INPUT, read_text
from kg.doors.cli.invocation import Invocation
from kg.doors.cli.operation_command import OperationCommand
from kg.doors.cli.output import show_outcome, show_reply
from kg.doors.cli.saving import save

_EXPORT = "export_results"


class SparqlCommand(OperationCommand):
    def __init__(self) -> None:
        formats = catalog()[_EXPORT].schema["properties"]["format"]["enum"]
        options = [
            click.Option(["--file", "-f", "_file"], metavar="PATH", help="Read the query from this file."),
            click.Option(
                ["--format", "_format"],
                type=click.Choice(["table", *formats], case_sensitive=False),
                help="All the results in this format. Default: a table of the first ones.",
            ),
            click.Option(
                ["--output", "-o", "_output"],
                metavar="PATH",
                help="Save them here. Its extension gives the default format.",
            ),
        ]
        super().__init__(catalog()["sparql"], own_options=options)

    def arguments(self, given: dict[str, Any]) -> dict[str, Any]:
        arguments, file = super().arguments(given), given["_file"]
        if file is not None and "query" in arguments:
            raise click.UsageError("Give either a query or --file.")
        if file is None and ("query" in arguments or sys.stdin.isatty()):
            return arguments
        return arguments | {"query": read_text(STANDARD_INPUT if file is None else file)}

    def invoke(self, ctx: click.Context) -> None:
        format, output = ctx.params["_format"], ctx.params["_output"]
        if output is None and format in (None, "table"):
            return super().invoke(ctx)
        arguments, invocation = self.arguments(ctx.params), ctx.ensure_object(Invocation)
        if "limit" in arguments:
            raise click.UsageError("--limit is for the table. Put a LIMIT in the query.")
        reply = invocation.call(_EXPORT, arguments | {"format": format or _format_of(output)})
        if output is not None:
            save(Path(output), reply["text"].encode())
            return show_outcome(f"Saved in {output}.", {"saved_to": output}, invocation)
        if invocation.json or invocation.max_inline is not None or sys.stdout.isatty():
            return show_reply(_EXPORT, reply, invocation)
        return click.echo(reply["text"].encode(), nl=False)


def _format_of(path: str) -> str:
    return Path(path).suffix.removeprefix(".").lower()
