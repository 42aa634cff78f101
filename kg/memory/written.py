"""What a write says that it did with each part of a payload."""

from typing import Literal

from pydantic import Field

from kg.memory.entities import kind_name
from kg.memory.naming import Named
from kg.memory.rows import Candidate, candidates
from kg.memory.stating import Stated
from kg.operations.arguments import Reply, unless_empty
from kg.storage.view import View


class NoteWritten(Reply):
    ref: str
    outcome: Literal["created", "unchanged", "updated"]
    superseded: list[str] | None = unless_empty()


class EntityWritten(Reply):
    ref: str
    iri: str
    name: str
    kind: str | None
    outcome: Literal["created", "reused"]
    candidates: list[Candidate]


class FactWritten(Reply):
    ref: str
    outcome: Literal["created", "unchanged", "updated"]
    superseded: list[str]


class PayloadWritten(Reply):
    note: NoteWritten | None = None
    entities: list[EntityWritten] = Field(default_factory=list)
    facts: list[FactWritten] = Field(default_factory=list)


def entity_written(view: View, named: Named) -> EntityWritten:
    entity = named.entity
    return EntityWritten(
        ref=view.iris.ref(entity.iri),
        iri=entity.iri.value,
        name=entity.name,
        kind=kind_name(view, entity),
        outcome=named.outcome,
        candidates=candidates(view, named.candidates),
    )


def fact_written(view: View, stated: Stated) -> FactWritten:
    superseded = [view.iris.ref(fact.iri) for fact in stated.superseded]
    return FactWritten(ref=view.iris.ref(stated.fact.iri), outcome=stated.outcome, superseded=superseded)
