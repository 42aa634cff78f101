"""Takes the bytes of what was forgotten off the disk."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from kg.admin.backup.archive import DRAFT, Reader
from kg.admin.backup.contents import BACKUPS, BEFORE_UPGRADE
from kg.admin.check import side_databases
from kg.admin.maintaining import last_commit, reporting_disk_errors
from kg.admin.rebuild import renew_layers
from kg.documents.auditing import drop_abandoned_drafts
from kg.memory.scope_rows import holds_data
from kg.model.errors import KgError, unavailable
from kg.model.scopes import EVERYTHING, Caller
from kg.operations.arguments import Reply, Request
from kg.operations.call import Call, Services
from kg.operations.declaration import Effect, operation
from kg.storage.database import Database
from kg.storage.layers import LOG, bytes_under

_SECONDS_FOR_WORKERS = 120


class CompactStore(Request):
    pass


class StoreCompacted(Reply):
    commit: str | None
    """What was forgotten up to this one is gone."""
    bytes_before: int
    bytes_after: int
    warnings: list[str]


@operation(group="system", effect=Effect.OPERATOR)
def compact_store(call: Call, request: CompactStore) -> StoreCompacted:
    """Remove every byte of what was forgotten from the data directory. Writes wait, and reads go on."""
    services = call.services
    directory, commit = services.store.directory, last_commit(services)
    before = bytes_under(directory)
    with services.copying.alone(), reporting_disk_errors("compaction"):
        renew_layers(call)
        drop_abandoned_drafts(services.store, services.vault)
        services.blobs.sweep()
        services.clear_findings()
        _drop_descriptions_of_forgotten_scopes(services)
        _compact_databases(services)
        _empty_logs(directory)
        warnings = list(_clear_backups(directory / BACKUPS, services.store.layers.journal.erased_through))
    if not services.workers.wait_for_retired(_SECONDS_FOR_WORKERS):
        raise unavailable(
            "A query or a job still works on an old copy of the graph, which goes when it ends. "
            "All else is compacted. Wait for it or cancel it, and compact again."
        )
    return StoreCompacted(
        commit=commit, bytes_before=before, bytes_after=bytes_under(directory), warnings=warnings
    )


def _drop_descriptions_of_forgotten_scopes(services: Services) -> None:
    """The name stays: it is what the tombstone refers to, and what keeps a stranger from taking the scope."""
    with services.store.reading(Caller.owner(), [EVERYTHING]) as view:
        in_use = {scope for scopes in view.scope_sets if holds_data(view, scopes) for scope in scopes}
        forgotten = {scope for scopes in view.scope_sets if len(scopes) == 1 for scope in scopes} - in_use
    for scope in services.access.scopes().values():
        if scope.id in forgotten and scope.description:
            services.access.update(replace(scope, description=None))


def _clear_backups(folder: Path, erased_through: int) -> Iterator[str]:
    """kg deletes only what it made unasked. Yields what the operator should know."""
    for path in sorted(folder.glob("*")):
        if path.name.startswith(DRAFT):
            path.unlink()
        elif _last_commit_in(path) >= erased_through:
            continue
        elif path.match(BEFORE_UPGRADE.format("[0-9]*")):
            path.unlink()
            yield f"{path}, made before an upgrade, was deleted, since it is older than the last forget."
        else:
            yield f"The backup {path} may hold what was forgotten since. Delete it once it is not needed."


def _last_commit_in(backup: Path) -> int:
    """0 if it cannot be told."""
    with suppress(OSError, ValueError, KgError, zipfile.BadZipFile), backup.open("rb") as file:
        return Reader(file).manifest.commit
    return 0


def _compact_databases(services: Services) -> None:
    """The journal and the index go through their own connections, whose users wait without a time limit."""
    layers = services.store.layers
    layers.journal.compact()
    layers.text.database.compact()
    for path in side_databases(services.store.directory):
        if path != layers.text.database.path:
            with closing(Database(path, durable=True)) as database:
                database.compact()


def _empty_logs(directory: Path) -> None:
    """A traceback can quote a record. The current log is open for appending, so it is cut, not deleted."""
    for rotated in directory.glob(f"{LOG}.*"):
        rotated.unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        os.truncate(directory / LOG, 0)
