"""`kg admin backup` and `kg admin restore`."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from kg.doors.cli.existing_store import require_store
from kg.doors.cli.invocation import Invocation, shared_options
from kg.doors.cli.output import show_outcome
from kg.doors.local.locks import LOCK_FILES, Ownership, changing_owner, explaining_failure, lock_identity
from kg.model.errors import KgError, conflict


@click.command(params=shared_options("data", "json"))
@click.argument("file", type=click.Path(path_type=Path))
@click.pass_obj
def backup(invocation: Invocation, file: Path) -> None:
    """Write the whole store, as it is at one commit, to FILE. Writes go on meanwhile."""
    require_store(invocation)
    reply = invocation.call("backup", {"file": str(file.absolute())})
    point = reply["commit"] or "an empty store"
    show_outcome(f"Backed up {point} to {reply['file']} ({reply['bytes']:,} bytes).", reply, invocation)


@click.command(params=shared_options("data", "json"))
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--journal", metavar="URL", envvar="KG_JOURNAL", help="An empty PostgreSQL database to keep it in."
)
@click.pass_obj
def restore(invocation: Invocation, file: Path, journal: str | None) -> None:
    """Make a store from the backup FILE, in a data directory that is new or empty."""
    from kg.admin.backup import restore as restoring  # Slow to import.

    directory = invocation.directory
    with restoring.opened_backup(file) as reader, _vacant(directory, {restoring.DRAFT}):
        reply = restoring.restore(reader, directory, journal)
    show_outcome(f"Restored {reply['commit'] or 'an empty store'} to {directory}.", reply, invocation)


@contextmanager
def _vacant(directory: Path, leftovers: Collection[str]) -> Iterator[None]:
    """A command that comes meanwhile waits. After a failure the directory is as it was."""
    with explaining_failure(directory):
        is_new = not directory.exists()
        if not is_new and not lock_identity(directory):
            _refuse_unless_empty(directory, leftovers)
    with changing_owner(directory):
        if (ownership := Ownership.try_to_take(directory)) is None:
            raise _choose_another(f"{directory} is in use by a running kg")
        try:
            _refuse_unless_empty(directory, leftovers)
            try:
                yield
            except BaseException:
                _tidy(directory, is_new)
                raise
        finally:
            ownership.release()


def _refuse_unless_empty(directory: Path, leftovers: Collection[str]) -> None:
    if found := {path.name for path in directory.iterdir()} - {*LOCK_FILES, *leftovers, "lost+found"}:
        raise _choose_another(f"{directory} is not empty: it holds {min(found)}")


def _choose_another(cause: str) -> KgError:
    return conflict(f"{cause}. Restore into a new directory, or stop kg and move this one away first.")


def _tidy(directory: Path, is_new: bool) -> None:
    with suppress(OSError):
        for name in LOCK_FILES:
            (directory / name).unlink()
        if is_new:
            directory.rmdir()
