"""Compares everything in the data directory with the journal."""

from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import Literal

from kg.admin.maintaining import last_commit, maintaining, reporting_disk_errors
from kg.documents.auditing import documents_unlike_their_files
from kg.model.errors import KgError
from kg.model.scopes import EVERYTHING, Caller
from kg.model.terms import KGS
from kg.operations.arguments import Reply, Request
from kg.operations.call import Call, Services
from kg.operations.declaration import Effect, operation
from kg.storage.backend import AUDIT, database_file
from kg.storage.database import faults_in
from kg.storage.layers import BLOBS, GRAPH, INDEX, JOURNAL, STATE, VAULT
from kg.storage.maintenance import Difference, differences_in

_REBUILD = "Run `kg admin rebuild`."
_REMEDIES = {
    JOURNAL: "Restore a backup.",
    GRAPH: _REBUILD,
    INDEX: _REBUILD,
    STATE: "Stop the server and start it again: the file is then made anew.",
    BLOBS: "Preserve the same files again, or take them from a backup.",
    VAULT: "Mend or remove the files. `kg status` says what is wrong with them.",
}


class CheckStore(Request):
    pass


class LayerFault(Reply):
    layer: str
    what: str
    count: int
    examples: list[str]
    remedy: str


class StoreChecked(Reply):
    ok: bool
    commit: str | None
    """The last one in the journal."""
    problems: list[LayerFault]
    warnings: list[str]


@operation(group="system", effect=Effect.OPERATOR)
def check_store(call: Call, request: CheckStore) -> StoreChecked:
    """Compare the graph, the indexes, the originals and the vault with the journal. Writes wait meanwhile."""
    services = call.services
    damage = in_journal(services)
    found = [*damage, *in_databases(services.store.directory)]
    if not damage:
        with reporting_disk_errors("check"), maintaining(call) as maintenance:
            found += maintenance.differences()
        if all(one.layer != GRAPH for one in found):  # It is the graph that lists the files.
            found += in_files(services)
    problems = as_faults(found)
    return StoreChecked(
        ok=not problems,
        commit=last_commit(services),
        problems=problems,
        warnings=[f"{one.what} ({one.count}). {_REMEDIES[one.layer]}" for one in found if not one.is_fault],
    )


def as_faults(found: list[Difference]) -> list[LayerFault]:
    return [
        LayerFault(
            layer=one.layer,
            what=one.what,
            count=one.count,
            examples=list(one.examples),
            remedy=_REMEDIES[one.layer],
        )
        for one in found
        if one.is_fault
    ]


def in_journal(services: Services) -> list[Difference]:
    return differences_in(JOURNAL, "The journal is damaged", services.store.layers.journal.faults())


def side_databases(directory: Path) -> list[Path]:
    """Every SQLite file but the journal's own."""
    state = sorted((directory / STATE).glob("*.sqlite"))
    return [directory / INDEX / "index.sqlite", *state, database_file(directory, AUDIT)]


def in_databases(directory: Path) -> Iterator[Difference]:
    for path in side_databases(directory):
        yield from differences_in(path.parent.name, f"{path.name} is damaged", faults_in(path))


def in_files(services: Services) -> Iterator[Difference]:
    yield from differences_in(BLOBS, "Originals whose bytes are missing or altered", _bad_originals(services))
    unlike = documents_unlike_their_files(services.store, services.vault)
    yield from differences_in(VAULT, "Documents whose files are missing or differ", unlike)
    problems = services.vault.degraded(Caller.owner())
    yield from differences_in(VAULT, "Files that cannot be mirrored", problems, is_fault=False)


def _bad_originals(services: Services) -> list[str]:
    """Files are read outside any view, so one may go meanwhile, with the record that named it."""
    originals = _originals(services)
    bad = {digest for digest in set(originals.values()) if not _is_whole(services, digest)}
    return [ref for ref, digest in _originals(services).items() if digest in bad]


def _originals(services: Services) -> dict[str, str]:
    with services.store.reading(Caller.owner(), [EVERYTHING]) as view:
        named = view.every(KGS.blob)
        return {view.iris.ref(iri): term.value for iri, term, _ in named if isinstance(term, Literal)}


def _is_whole(services: Services, digest: str) -> bool:
    try:
        services.blobs.read(digest)
    except KgError:
        return False
    return True
