"""The short forms in which replies show entities and facts."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal

from pyoxigraph import NamedNode

from kg.memory.entities import Entity, kind_name
from kg.memory.facts import Fact
from kg.memory.lineage import recorded_at
from kg.memory.standing import contested_by
from kg.memory.wording import name_of
from kg.model.scopes import ScopeSet
from kg.model.terms import RDFS
from kg.model.timeline import Interval
from kg.model.values import from_literal
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.arguments import Reply, ScopeLabel, Time, unless_empty
from kg.storage.periods import Period
from kg.storage.view import View

State = Literal["active", "ended", "future", "withdrawn"]


class End(Reply):
    ref: str
    name: str


class EntityRow(End):
    kind: str | None


class Candidate(EntityRow):
    similarity: float


class Span(Reply):
    valid_from: Time
    valid_until: Time | None


class FactRow(Reply):
    ref: str
    subject: End
    predicate: str
    object: End | None = unless_empty()
    value: Any = unless_empty()
    valid_from: Time
    valid_until: Time | None
    recorded_at: Time
    trust: str
    confidence: float
    scope: ScopeLabel
    state: State
    contested: bool
    contested_by: list[str] | None = unless_empty()
    attributes: dict[str, Any] | None = unless_empty()


def entity_row(view: View, entity: Entity) -> EntityRow:
    return EntityRow(ref=view.iris.ref(entity.iri), name=entity.name, kind=kind_name(view, entity))


def candidates(view: View, scored: Iterable[tuple[Entity, float]]) -> list[Candidate]:
    return [Candidate(**dict(entity_row(view, one)), similarity=round(score, 3)) for one, score in scored]


def end_row(view: View, iri: NamedNode, scopes: ScopeSet) -> End:
    """A record that lies in other scopes than the fact is named for a reader who can see it there."""
    described = next(iter(view.descriptions(iri)), None)
    if described and not view.describe(iri, scopes).terms(RDFS.label):
        scopes = described.scopes
    return End(ref=view.iris.ref(iri), name=name_of(view, iri, scopes))


def refs_or_none(view: View, iris: Iterable[NamedNode]) -> list[str] | None:
    return [view.iris.ref(iri) for iri in iris] or None


def state_at(moment: datetime, interval: Interval) -> State:
    if moment in interval:
        return "active"
    return "future" if moment < interval.start and not interval.is_empty else "ended"


def fact_row(view: View, fact: Fact, period: Period) -> FactRow:
    end, rivals = period.object, contested_by(view, fact, period)
    return FactRow(
        ref=view.iris.ref(fact.iri),
        subject=end_row(view, period.subject, fact.scopes),
        predicate=vocabulary_of(view).name(period.predicate),
        object=end_row(view, end, fact.scopes) if isinstance(end, NamedNode) else None,
        value=None if isinstance(end, NamedNode) else from_literal(end),
        valid_from=period.interval.start,
        valid_until=period.interval.until,
        recorded_at=recorded_at(view, fact.triples),
        trust=period.trust,
        confidence=fact.confidence,
        scope=view.caller.label(fact.scopes),
        state="withdrawn" if fact.is_withdrawn else state_at(view.clocks.at, period.interval),
        contested=bool(rivals),
        contested_by=refs_or_none(view, rivals),
        attributes=fact.attributes or None,
    )
