"""An entity as `get` shows it."""

from itertools import islice
from typing import Any, Literal

from pyoxigraph import NamedNode

from kg.memory.documents import read_document_at
from kg.memory.entities import read_entity
from kg.memory.feedback import Votes, votes
from kg.memory.inferred_rows import InferredRow, inferred_fields
from kg.memory.paging import Pattern, page_of_facts
from kg.memory.records import Paging, Record, provenance, record_type
from kg.memory.rows import (
    End,
    EntityRow,
    FactRow,
    end_row,
    entity_row,
    fact_row,
    refs_or_none,
)
from kg.memory.standing import superseded_by
from kg.memory.surroundings import notes_about, properties_of
from kg.memory.triple_rows import TripleRow, triple_fields
from kg.operations.arguments import (
    Reply,
    ScopeLabel,
    unless_empty,
)
from kg.storage.view import View

_NOTES_SHOWN = 10
_INFERRED_SHOWN = 20


class IdentifierRow(Reply):
    type: str
    value: str


class EntityRecord(Record):
    type: Literal["entity"] = "entity"
    name: str
    kind: str | None
    description: str | None
    trust: str
    confidence: float
    aliases: list[str]
    identifiers: list[IdentifierRow]
    properties: dict[str, Any]
    facts: list[FactRow]
    next_cursor: str | None
    triples: list[TripleRow] | None = unless_empty()
    """Its links in user graphs, in both directions."""
    more_triples: bool | None = unless_empty()
    inferred: list[InferredRow] | None = unless_empty()
    more_inferred: bool | None = unless_empty()
    scopes: list[ScopeLabel]
    notes: list[End]
    more_notes: bool | None = unless_empty()
    merged: list[End] | None = unless_empty()
    superseded_by: list[str] | None = unless_empty()
    shadowed: list[EntityRow] | None = unless_empty()
    feedback: Votes | None = unless_empty()
    path: str | None = unless_empty()
    """This and the next two are a document's. One that was deleted has no body."""
    revision: int | None = unless_empty()
    body: str | None = unless_empty()


def _document_fields(view: View, iri: NamedNode) -> dict[str, Any]:
    if (document := read_document_at(view, iri)) is None:
        return {}
    revision = document.revision(view)
    return {"path": document.path, "revision": revision.number, "body": revision.body}


@record_type("entities")
def entity_record(view: View, iri: NamedNode, paging: Paging) -> EntityRecord:
    entity = read_entity(view, iri)
    assert entity is not None
    page = page_of_facts(view, Pattern(entity=iri), paging.limit, paging.cursor)
    scope_sets = entity.scope_sets or [one.scopes for one in view.imported(iri)]
    scopes = [view.caller.label(one) for one in dict.fromkeys(scope_sets) if one]
    merged = {one.iri: one.scopes for one in entity.descriptions if one.iri != iri}
    notes = list(islice(notes_about(view, iri), _NOTES_SHOWN + 1))
    return EntityRecord(
        **dict(entity_row(view, entity)),
        iri=iri.value,
        scope=next(iter(scopes), None if scope_sets else "personal"),
        provenance=provenance(view, entity.descriptions[0]) if entity.descriptions else None,
        description=entity.description,
        trust=entity.trust,
        confidence=entity.confidence,
        aliases=entity.aliases,
        identifiers=[IdentifierRow(type=one.type, value=one.value) for one in entity.identifiers],
        properties=properties_of(view, entity, page if paging.cursor is None else None),
        facts=[fact_row(view, *held) for held in page.facts],
        next_cursor=page.next_cursor,
        **({} if paging.cursor else inferred_fields(view, Pattern(entity=iri), _INFERRED_SHOWN)),
        **({} if paging.cursor else triple_fields(view, iri, paging.limit)),
        **_document_fields(view, iri),
        scopes=scopes,
        notes=[end_row(view, note.iri, note.scopes) for note in notes[:_NOTES_SHOWN]],
        more_notes=len(notes) > _NOTES_SHOWN or None,
        merged=[end_row(view, *dropped) for dropped in merged.items()] or None,
        superseded_by=refs_or_none(view, superseded_by(view, iri)),
        feedback=next(filter(None, map(votes, entity.descriptions)), None),
    )
