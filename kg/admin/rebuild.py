"""Makes the graph and the indexes anew from the journal."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from kg.admin.check import LayerFault, as_faults, in_databases, in_files, in_journal, last_commit, maintaining
from kg.model import limits
from kg.model.errors import unavailable
from kg.operations.arguments import Reply, Request
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage.layers import GRAPH, INDEX, JOURNAL, bytes_under


class RebuildStore(Request):
    pass


class StoreRebuilt(Reply):
    ok: bool
    commit: str | None
    """The last one in the journal."""
    problems: list[LayerFault]
    """What the journal cannot mend."""


@operation(group="system", effect=Effect.OPERATOR)
def rebuild_store(call: Call, request: RebuildStore) -> StoreRebuilt:
    """Make the graph and the indexes anew from the journal. Writes wait meanwhile, and reads go on."""
    services = call.services
    with reporting_disk_errors("rebuild"):
        renew_layers(call)
    problems = as_faults([*in_databases(services.store.directory), *in_files(services)])
    return StoreRebuilt(ok=not problems, commit=last_commit(services), problems=problems)


def renew_layers(call: Call, *, keep_closures: bool = False) -> None:
    services = call.services
    if damage := in_journal(services):
        raise unavailable(
            f"Nothing was changed, since the journal is damaged ({damage[0].examples[0]}). Restore a backup."
        )
    directory = services.store.directory
    needed = services.settings.disk_reserve_mb * limits.MIB
    needed += max(bytes_under(directory / layer) for layer in (GRAPH, INDEX, JOURNAL))
    if (free := shutil.disk_usage(directory).free) < needed:
        raise unavailable(
            f"Nothing was changed: this needs {needed // 1024} KiB on the disk, and {free // 1024} KiB are "
            "free. Free disk space and try again."
        )
    with maintaining(call) as maintenance:
        if keep_closures:
            maintenance.keep_closures()
        maintenance.renew()
    services.workers.retire()
    services.embeddings.catch_up()


@contextmanager
def reporting_disk_errors(task: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise unavailable(
            f"The {task} did not finish ({error}). Nothing is lost: remove the cause and run it again."
        ) from error
