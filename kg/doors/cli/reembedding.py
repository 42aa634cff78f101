"""`kg admin reembed`."""

import os
from pathlib import Path

import click

from kg.doors.cli.invocation import Invocation
from kg.doors.cli.operation_command import OperationCommand
from kg.doors.cli.output import show_reply


class ReembeddingCommand(OperationCommand):
    def invoke(self, ctx: click.Context) -> None:
        invocation, arguments = ctx.ensure_object(Invocation), self.arguments(ctx.params)
        name = arguments.get("embedder")
        if name and isinstance(name, str) and not arguments.get("embedder_url"):
            folder = Path(name)
            if name.startswith(".") or os.path.isdir(name):  # noqa: PTH112 - Path raises for a long name.
                arguments["embedder"] = str(folder.resolve())
        reply = invocation.call(self.entry.name, arguments)
        show_reply(self.entry.name, reply, invocation)
        if reply["state"] == "failed":
            ctx.exit(1)
