"""`kg admin check`, `rebuild` and `compact`, which fail if the store is left with a fault."""

from collections.abc import Iterator
from typing import Any

import click

from kg.doors.cli.existing_store import require_store
from kg.doors.cli.invocation import Invocation
from kg.doors.cli.operation_command import OperationCommand
from kg.doors.cli.output import show_outcome

OPERATIONS = {"check": "check_store", "rebuild": "rebuild_store", "compact": "compact_store"}
_OUTCOMES = {
    "check_store": "Every layer agrees with the journal.",
    "rebuild_store": "The graph and the indexes were rebuilt from the journal.",
    "compact_store": "Compacted from {bytes_before:,} to {bytes_after:,} bytes.",
}


class MaintenanceCommand(OperationCommand):
    def invoke(self, ctx: click.Context) -> None:
        invocation = ctx.ensure_object(Invocation)
        require_store(invocation)
        reply = invocation.call(self.entry.name, self.arguments(ctx.params))
        problems = "\n".join(_lines(reply.get("problems", [])))
        show_outcome(problems or _OUTCOMES[self.entry.name].format(**reply), reply, invocation)
        if problems:
            ctx.exit(1)


def _lines(problems: list[dict[str, Any]]) -> Iterator[str]:
    for problem in problems:
        yield "{layer}: {what} ({count}). {remedy}".format(**problem)
        yield from (f"  {example}" for example in problem["examples"])
