"""Makes the graph and the indexes anew from the journal."""

from kg.admin.check import LayerFault, as_faults, in_databases, in_files, in_journal
from kg.admin.maintaining import last_commit, maintaining, reporting_disk_errors
from kg.model.errors import unavailable
from kg.operations.arguments import Reply, Request
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation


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


def renew_layers(call: Call) -> None:
    services = call.services
    if damage := in_journal(services):
        raise unavailable(
            f"Nothing was changed, since the journal is damaged ({damage[0].examples[0]}). Restore a backup."
        )
    with maintaining(call) as maintenance:
        maintenance.keep_closures()
        maintenance.renew()
    services.workers.retire()
    services.embeddings.catch_up()
