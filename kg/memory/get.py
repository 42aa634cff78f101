"""Any record, whole."""

from itertools import islice
from typing import Any, Literal

from pyoxigraph import NamedNode

from kg.memory.anchors import anchored_files
from kg.memory.ending import facts_from
from kg.memory.entities import read_entity
from kg.memory.facts import Fact
from kg.memory.feedback import Votes, votes
from kg.memory.lineage import commit_number, source_label
from kg.memory.merges import survivor
from kg.memory.notes import Note
from kg.memory.paging import Pattern, page_of_facts
from kg.memory.records import READERS, Paging, Record, common_fields, provenance, record_type
from kg.memory.resolving import resolve, unknown
from kg.memory.rows import End, EntityRow, FactRow, State, end_row, entity_row, fact_row, state_at
from kg.memory.standing import superseded_by
from kg.memory.surroundings import notes_about, properties_of
from kg.model.terms import KGS, RDFS
from kg.model.timeline import Interval
from kg.model.times import BEGINNING
from kg.operations.arguments import (
    Limit,
    Name,
    Prose,
    Read,
    Reply,
    ScopeLabel,
    TermName,
    Time,
    optional,
    rare,
    required,
    unless_empty,
)
from kg.operations.declaration import Effect, operation
from kg.storage.description import Description
from kg.storage.view import View

_NOTES_SHOWN = 10


class Get(Read):
    ref: Name = required("A ref, an id, an IRI, a name, or self.")
    kind: TermName | None = optional("Picks among namesakes.")
    limit: Limit = rare("Facts in one page.", 50)
    cursor: Prose | None = optional("The last page's next_cursor.")


@operation(group="graph", effect=Effect.READ, listed=True)
def get(view: View, request: Get) -> Record:
    """Read one record with its provenance. An entity comes with its current facts in both directions."""
    found = resolve(view, request.ref, request.kind)
    reader = READERS.get(view.iris.collection(found.iri) or "entities")
    if reader is None:
        raise unknown(view, request.ref)
    record = reader(view, found.iri, Paging(request.limit, request.cursor))
    if isinstance(record, EntityRecord):
        record.shadowed = [entity_row(view, document) for document in found.shadowed] or None
    return record


class IdentifierRow(Reply):
    type: str
    value: str


class EntityRecord(Record):
    type: Literal["entity"] = "entity"
    name: str
    kind: str | None
    description: str | None
    confidence: float
    aliases: list[str]
    identifiers: list[IdentifierRow]
    properties: dict[str, Any]
    facts: list[FactRow]
    next_cursor: str | None
    scopes: list[ScopeLabel]
    notes: list[End]
    merged: list[End] | None = unless_empty()
    superseded_by: list[str] | None = unless_empty()
    shadowed: list[EntityRow] | None = unless_empty()
    feedback: Votes | None = unless_empty()


@record_type("entities")
def entity_record(view: View, iri: NamedNode, paging: Paging) -> EntityRecord:
    entity = read_entity(view, iri)
    assert entity is not None
    page = page_of_facts(view, Pattern(entity=iri), paging.limit, paging.cursor)
    scopes = [
        view.caller.label(one) for one in entity.scope_sets or [one.scopes for one in view.imported(iri)]
    ]
    merged = {one.iri: one.scopes for one in entity.descriptions if one.iri != iri}
    return EntityRecord(
        **dict(entity_row(view, entity)),
        iri=iri.value,
        scope=next(iter(scopes), "personal"),
        provenance=provenance(view, entity.descriptions[0]) if entity.descriptions else None,
        description=entity.description,
        confidence=entity.confidence,
        aliases=entity.aliases,
        identifiers=[IdentifierRow(type=one.type, value=one.value) for one in entity.identifiers],
        properties=properties_of(view, entity, page if paging.cursor is None else None),
        facts=[fact_row(view, *held) for held in page.facts],
        next_cursor=page.next_cursor,
        scopes=scopes,
        notes=[end_row(view, note.iri, note.scopes) for note in islice(notes_about(view, iri), _NOTES_SHOWN)],
        merged=[end_row(view, *dropped) for dropped in merged.items()] or None,
        superseded_by=_refs(view, superseded_by(view, iri)),
        feedback=next(filter(None, map(votes, entity.descriptions)), None),
    )


def _refs(view: View, iris: list[NamedNode]) -> list[str] | None:
    return [view.iris.ref(iri) for iri in iris] or None


def _corrections(view: View, record: Description) -> dict[str, Any]:
    successor = record.node(KGS.replacedBy)
    return {
        "reason": record.text(KGS.reason),
        "replaced_by": view.iris.ref(successor) if successor else None,
        "feedback": votes(record),
    }


class Span(Reply):
    valid_from: Time
    valid_until: Time | None


class FactRecord(FactRow, Record):
    type: Literal["fact"] = "fact"
    description: str | None
    evidence: str | None
    source: str | None
    periods: list[Span]
    reason: str | None = unless_empty()
    replaced_by: str | None = unless_empty()
    feedback: Votes | None = unless_empty()


@record_type("facts")
def fact_record(view: View, iri: NamedNode, paging: Paging) -> FactRecord:
    fact = Fact(view.descriptions(iri)[0])
    periods = fact.periods(view)
    row = fact_row(view, fact, fact.nearest_period(view))
    return FactRecord(
        **dict(row) | common_fields(view, fact.triples),
        description=fact.description,
        evidence=fact.evidence,
        source=source_label(view, fact.triples),
        periods=[Span(valid_from=one.interval.start, valid_until=one.interval.until) for one in periods],
        **_corrections(view, fact.triples),
    )


class NoteRecord(Record):
    type: Literal["note"] = "note"
    text: str
    title: str | None
    summary: str | None
    author: str | None
    conversation: str | None
    observed_at: Time | None
    expires_at: Time | None
    valid_until: Time | None
    metadata: dict[str, Any]
    source: str | None
    trust: str
    state: State | Literal["superseded"]
    mentions: list[End]
    facts: list[FactRow]
    """Those that it is an end of."""
    next_cursor: str | None
    anchors: dict[str, str] | None = unless_empty()
    derived: list[str]
    """The facts that were stated with it."""
    superseded_by: list[str] | None = unless_empty()
    reason: str | None = unless_empty()
    replaced_by: str | None = unless_empty()
    feedback: Votes | None = unless_empty()


@record_type("notes")
def note_record(view: View, iri: NamedNode, paging: Paging) -> NoteRecord:
    note = Note(view.descriptions(iri)[0])
    alive, successors = Interval(BEGINNING, note.end), superseded_by(view, iri)
    page = page_of_facts(view, Pattern(entity=iri), paging.limit, paging.cursor)
    mentioned = dict.fromkeys(survivor(view, entity) for entity in note.mentions)
    return NoteRecord(
        **common_fields(view, note.triples),
        text=note.text,
        title=note.title,
        summary=note.summary,
        author=note.author,
        conversation=note.conversation,
        observed_at=note.observed_at,
        expires_at=note.expires_at,
        valid_until=alive.until,
        metadata=note.metadata,
        source=source_label(view, note.triples),
        trust=note.trust,
        state="withdrawn"
        if note.is_withdrawn
        else "superseded"
        if successors
        else state_at(view.clocks.at, alive),
        mentions=[end_row(view, entity, note.scopes) for entity in mentioned],
        facts=[fact_row(view, *held) for held in page.facts],
        next_cursor=page.next_cursor,
        derived=sorted(view.iris.ref(fact.iri) for fact in facts_from(view, note)),
        superseded_by=_refs(view, successors),
        anchors=anchored_files(note) or None,
        **_corrections(view, note.triples),
    )


class SourceRecord(Record):
    type: Literal["source"] = "source"
    label: str
    verification: Literal["unverified"] = "unverified"
    connector: str | None
    stream: str | None
    external_id: str | None
    url: str | None
    content_hash: str | None
    fetched_at: Time | None


@record_type("sources")
def source_record(view: View, iri: NamedNode, paging: Paging) -> SourceRecord:
    source = view.descriptions(iri)[0]
    return SourceRecord(
        **common_fields(view, source),
        label=source.text(RDFS.label) or "",
        connector=source.text(KGS.connector),
        stream=source.text(KGS.stream),
        external_id=source.text(KGS.externalId),
        url=source.text(KGS.url),
        content_hash=source.text(KGS.contentHash),
        fetched_at=source.time(KGS.fetchedAt),
    )


class CommitRecord(Record):
    type: Literal["commit"] = "commit"
    actor: str
    operation: str
    time: Time


@record_type("commits")
def commit_record(view: View, iri: NamedNode, paging: Paging) -> CommitRecord:
    commit = view.commit(commit_number(iri))
    assert commit is not None
    fields = common_fields(view, view.descriptions(iri)[-1])
    return CommitRecord(**fields, actor=commit.actor, operation=commit.operation, time=commit.time)
