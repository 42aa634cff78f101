"""`kg export`."""

import gzip
import sys
from pathlib import Path

import click

from kg.doors.catalog import catalog
from kg.doors.cli.files import STANDARD_INPUT
from kg.doors.cli.invocation import Invocation
from kg.doors.cli.operation_command import OperationCommand
from kg.doors.cli.output import show_outcome, show_warnings
from kg.doors.cli.saving import save
from kg.formats.syntaxes import find_syntax


class ExportCommand(OperationCommand):
    def __init__(self) -> None:
        output = click.Option(
            ["-o", "--output", "_output"],
            metavar="FILE",
            help="Write to this file, in the format of its extension; .gz packs it. Default: stdout.",
        )
        super().__init__(catalog()["export_rdf"], "export", [output])
        self.short_help = "Write a graph, or the vocabulary for Protégé."

    def invoke(self, ctx: click.Context) -> None:
        invocation, arguments = ctx.ensure_object(Invocation), self.arguments(ctx.params)
        name = ctx.params["_output"]
        path = None if name in (None, STANDARD_INPUT) else Path(name)
        if path and (syntax := find_syntax(Path(path.name.lower().removesuffix(".gz")).suffix)):
            arguments.setdefault("format", syntax)
        reply = invocation.call(self.entry.name, arguments)
        if path:
            content = reply.pop("text").encode()
            save(path, gzip.compress(content, mtime=0) if path.suffix.lower() == ".gz" else content)
            show_outcome(f"Wrote {reply['triples']:,} triples to {path}.", reply | {"file": name}, invocation)
        elif invocation.json or invocation.max_inline is not None or sys.stdout.isatty():
            show_outcome(reply["text"].removesuffix("\n"), reply, invocation)
        else:
            sys.stdout.buffer.write(reply["text"].encode())
            show_warnings(reply, invocation)
