"""`kg admin`: the operator's commands, which only the data directory's own machine can run."""

import click

from kg.doors.catalog import catalog
from kg.doors.cli.operation_command import OperationCommand


@click.group()
def admin() -> None:
    """Run an operator's command on this machine's store."""


@admin.group()
def preset() -> None:
    """Packs of kinds, predicates and instructions."""


preset.add_command(OperationCommand(catalog()["list_presets"], "list"))
preset.add_command(OperationCommand(catalog()["install_preset"], "install"))
