"""`kg import` has the options of every kind of source, and each kind takes only some."""

from collections.abc import Iterable
from typing import Any

import click

from kg.doors.cli.invocation import flag


def refuse_other_options(given: dict[str, Any], taken: Iterable[str], source: str) -> None:
    for option in sorted(given.keys() - taken):
        raise click.UsageError(f"{flag(option)} does not apply to {source}.", click.get_current_context())
