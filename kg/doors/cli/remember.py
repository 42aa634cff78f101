"""`kg remember`, with its short forms `--fact` and `--file`."""

from typing import Any

import click

from kg.doors.catalog import catalog
from kg.doors.cli.invocation import Invocation
from kg.doors.cli.operation_command import OperationCommand
from kg.model.arrows import EXAMPLE, parse_fact
from kg.model.errors import KgError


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
            return self._remember(ctx)
        from kg.doors.cli.preserving import remember_file  # It loads hashlib, which a note can do without.

        return remember_file(file, self.arguments(ctx.params), ctx.ensure_object(Invocation))

    def _remember(self, ctx: click.Context) -> None:
        """The server's advice speaks of arguments that someone who typed --fact has not seen."""
        try:
            super().invoke(ctx)
        except KgError as error:
            if error.code == "E_NOT_FOUND" and ctx.params["_facts"]:
                advice = f'With --fact, a new entity takes its kind: "{EXAMPLE}".'
                raise KgError(error.code, f"{error.message} {advice}", error.details) from None
            raise
