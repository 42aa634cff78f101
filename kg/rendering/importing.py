"""`kg import FOLDER`, for a rendered one."""

from kg.memory.writer import blaming
from kg.model.errors import quoted
from kg.model.renders import GRAPHS
from kg.operations.arguments import Write, Written, optional, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.rendering.placing import Places
from kg.rendering.reading import Contents, Parsed, parse_files
from kg.rendering.replay import Replay
from kg.rendering.schema import add_graph, add_terms
from kg.storage.change import Change


class ImportRendered(Write):
    files: dict[str, str] = required("The text of each .ttl file, by its path in the folder.")
    include_forgotten: bool = optional("Also bring back what this store has forgotten.", False)


class RenderImported(Written):
    """The counts are of what is new."""

    notes: int
    entities: int
    facts: int
    documents: int
    updated: int
    """Records that were here, and have been ended, withdrawn or edited."""
    merged: int
    """Entities that turned out to have another's email or username."""
    terms: int
    triples: int
    skipped: int


def _parse(call: Call, request: ImportRendered) -> Parsed:
    call.services.vault.notice(None)
    deadline = call.deadline("file", "import_timeout")
    with call.services.workers.lease(deadline) as worker:
        return worker.run(deadline, parse_files, request.files)


@operation(group="sources", effect=Effect.WRITE, prepare=_parse)
def import_rendered(change: Change, request: ImportRendered, parsed: Parsed) -> RenderImported:
    """Merge a folder that `kg admin render` wrote, with its dates, trust and retractions, in one commit."""
    contents, triples = Contents(parsed, change.view.iris), 0
    places = Places(change, contents.records, include_forgotten=request.include_forgotten)
    for path, quads in contents.graphs.items():
        if places.before_erasure and path.startswith(GRAPHS):
            change.warn(f"Skipped {quoted(path)}, which may be from before this scope was forgotten.")
            continue
        with blaming(path):
            triples += add_graph(change, path, quads)
    terms = add_terms(change, contents.vocabulary)
    replay = Replay(change, places)
    replay.run(contents.records)
    rendered = {one.iri for one in contents.records}
    if count := len(places.forgotten & rendered):
        change.warn(
            f"Skipped records that were forgotten here, or rest on one that was ({count:,}). "
            "include_forgotten brings them back."
        )
    if count := len(places.dangling):
        change.warn(
            f"Skipped records that point at one which is not in the folder ({count:,}). Render it again."
        )
    return RenderImported(
        notes=replay.created["notes"],
        entities=replay.created["entities"],
        facts=replay.created["facts"],
        documents=replay.created["documents"],
        updated=replay.updated,
        merged=replay.merged,
        terms=terms,
        triples=triples,
        skipped=len((places.forgotten | places.dangling) & rendered),
    )
