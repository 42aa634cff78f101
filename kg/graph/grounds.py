"""What a record rests on: the notes and sources that it derives from, and the reasons given for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pyoxigraph import NamedNode

from kg.memory.facts import Fact, as_fact
from kg.memory.lineage import origins
from kg.memory.merges import members, survivor
from kg.memory.slots import Slot
from kg.memory.surroundings import notes_about
from kg.storage.description import Description
from kg.storage.periods import Period
from kg.storage.view import View

BECAUSE, PRIMARY_SOURCE, DERIVED_FROM, MENTIONED_IN = (
    "because",
    "has_primary_source",
    "derived_from",
    "mentioned_in",
)
_NOTES_OF_AN_ENTITY = 5


@dataclass(frozen=True)
class Ground:
    iri: NamedNode
    supports: NamedNode
    via: str
    hops: int
    period: Period | None = None
    """Of a fact that gives a reason or a primary source."""


def grounds_of(view: View, record: NamedNode, topics: Sequence[NamedNode], hops: int) -> Iterator[Ground]:
    """Nearest first. Of `topics`, which the record only speaks of, just the stated reasons count."""
    seen, level = {record}, [record]
    for hop in range(1, hops + 1):
        found = [_reasons(view, iri, hop) for iri in [*level, *(topics if hop == 1 else ())]]
        found += [_origins(view, iri, hop) for iri in level]
        level = []
        for ground in (ground for some in found for ground in some):
            if ground.iri not in seen:
                seen.add(ground.iri)
                level.append(ground.iri)
                yield ground


def _reasons(view: View, iri: NamedNode, hop: int) -> Iterator[Ground]:
    """Each fact that gives one, and then the record that it points at."""
    for via in (BECAUSE, PRIMARY_SOURCE):
        for fact in _facts(view, iri, view.iris.term(via)):
            for period in fact.shown_periods(view)[-1:]:
                yield Ground(fact.iri, iri, via, hop, period)
                if isinstance(period.object, NamedNode):
                    yield Ground(survivor(view, period.object), iri, via, hop)


def _facts(view: View, subject: NamedNode, predicate: NamedNode) -> list[Fact]:
    slots = (Slot(scopes, one, predicate) for one in members(view, subject) for scopes in view.scope_sets)
    return sorted((fact for slot in slots for fact in slot.facts(view)), key=lambda fact: fact.iri.value)


def _origins(view: View, iri: NamedNode, hop: int) -> Iterator[Ground]:
    records: list[Description] = [one for member in members(view, iri) for one in view.descriptions(member)]
    for record in records:
        yield from (Ground(origin.iri, iri, DERIVED_FROM, hop) for origin in origins(view, record))
        if (
            (fact := as_fact(record))
            and fact.predicate == view.iris.term(BECAUSE)
            and isinstance(fact.object, NamedNode)
        ):
            yield Ground(survivor(view, fact.object), iri, BECAUSE, hop)
    for note in islice(notes_about(view, iri), _NOTES_OF_AN_ENTITY):
        yield Ground(note.iri, iri, MENTIONED_IN, hop)
