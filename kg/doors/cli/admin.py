"""`kg admin`: the operator's commands, which only the data directory's own machine can run."""

import json
import os
from contextlib import closing

import click

from kg.doors.catalog import catalog
from kg.doors.cli.backing_up import backup, restore
from kg.doors.cli.connecting import PathCommand
from kg.doors.cli.existing_store import require_store
from kg.doors.cli.invocation import Invocation, shared_options
from kg.doors.cli.maintaining import OPERATIONS as MAINTENANCE
from kg.doors.cli.maintaining import MaintenanceCommand
from kg.doors.cli.operation_command import OperationCommand
from kg.doors.cli.reembedding import ReembeddingCommand
from kg.doors.cli.terminal import harmless


class _Group(click.Group):
    group_class = type

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A bare group shows its help, as a bare `kg` does."""
        return super().parse_args(ctx, args if args or ctx.resilient_parsing else ["--help"])


class _RenderCommand(PathCommand):
    def invoke(self, ctx: click.Context) -> None:
        require_store(ctx.ensure_object(Invocation))
        super().invoke(ctx)


@click.group(cls=_Group, params=shared_options("data", "json"))
@click.pass_obj
def admin(invocation: Invocation) -> None:
    """Run an operator's command on this machine's store."""
    # No URL carries these commands, so here KG_DATA goes before KG_URL.
    if os.environ.get("KG_URL") and invocation.data is None and invocation.url is None:
        invocation.data = os.environ.get("KG_DATA") or None


@admin.group()
def preset() -> None:
    """Packs of kinds, predicates and instructions."""


@admin.group()
def token() -> None:
    """Tokens for `kg serve --auth`."""


@admin.group()
def scope() -> None:
    """The scopes of teams and datasets."""


@admin.group()
def project() -> None:
    """Projects whose memory goes to a team's scope."""


@admin.command(params=shared_options("data", "json"))
@click.option("--since", metavar="TIME", help="Only what happened at or after this time.")
@click.pass_obj
def audit(invocation: Invocation, since: str | None) -> None:
    """Write the commits, refusals and operator actions as JSON Lines, oldest first."""
    require_store(invocation)
    arguments = {} if since is None else {"since": since}
    with closing(invocation.connect()) as client:
        while True:
            page = client.call("read_audit", arguments)
            for line in page["lines"]:
                click.echo(harmless(json.dumps(line)))
            if not page["next_cursor"]:
                return
            arguments["cursor"] = page["next_cursor"]


@admin.group()
def reembed() -> None:
    """Move to another embedder while serving."""


for name, verb in {"start": "start", "status": "show", "cancel": "cancel", "resume": "resume"}.items():
    reembed.add_command(ReembeddingCommand(catalog()[f"{verb}_reembedding"], name))

admin.add_command(backup)
admin.add_command(restore)
admin.add_command(_RenderCommand(catalog()["render"]))

for name, operation in MAINTENANCE.items():
    admin.add_command(MaintenanceCommand(catalog()[operation], name))

_COMMANDS = {
    admin: {"grant": "grant", "revoke": "revoke", "curator": "set_curator", "settings": "show_settings"},
    preset: {"list": "list_presets", "install": "install_preset"},
    token: {"create": "create_token", "revoke": "revoke_token", "list": "list_tokens"},
    scope: {"create": "register_scope", "set": "update_scope", "list": "list_access"},
    project: {"map": "map_project", "unmap": "unmap_project"},
}
for group, operations in _COMMANDS.items():
    for name, operation in operations.items():
        group.add_command(OperationCommand(catalog()[operation], name))
