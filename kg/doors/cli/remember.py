"""`kg remember`, with its short forms `--fact` and `--file`."""

from typing import Any

import click

from kg.doors.catalog import catalog
from kg.doors.cli.invocation import Invocation
from kg.doors.cli.operation_command import OperationCommand
from kg.model.arrows import EXAMPLE, parse_fact


class RememberCommand(OperationCommand):
    def __init__(self) -> None:
        fact = click.Option(
            ["--fact", "_facts"],
            multiple=True,
            metavar="FACT",
            help=f'"{EXAMPLE}". Only a new entity needs its kind. Repeatable.',
        )
        file = click.Option(["--file", "_file"], metavar="PATH", help="A file to keep, with its text.")
        super().__init__(catalog()["remember"], own_options=[fact, file])

    def arguments(self, given: dict[str, Any]) -> dict[str, Any]:
        arguments = super().arguments(given)
        if facts := [parse_fact(text) for text in given["_facts"]]:
            others = arguments.get("facts") or []
            arguments["facts"] = [*(others if isinstance(others, list) else [others]), *facts]
        return arguments

    def invoke(self, ctx: click.Context) -> None:
        if (file := ctx.params["_file"]) is None:
            return super().invoke(ctx)
        from kg.doors.cli.preserving import remember_file  # It loads hashlib, which a note can do without.

        return remember_file(file, self.arguments(ctx.params), ctx.ensure_object(Invocation))
