"""Which entities, notes, facts and pins a view shows, before any filter."""

import heapq
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Literal

from pyoxigraph import NamedNode

from kg.filters.checks import one_of
from kg.filters.sources import Ask, Imported, Periods, Reader, Source, Stored
from kg.memory.asides import ASIDE_TYPES, Aside, AsideType
from kg.memory.individuals import is_individual_class
from kg.memory.notes import read_note
from kg.memory.pins import shown_pins
from kg.model.refs import id_after
from kg.model.terms import KGS, PROV, RDF

RecordType = Literal["entity", "note", "fact", "pin"]
FilterType = Literal[RecordType, AsideType]
COLLECTIONS: dict[FilterType, str] = {
    "entity": "entities",
    "note": "notes",
    "fact": "facts",
    **{type: collection for collection, type in ASIDE_TYPES.items()},
}
_ENDINGS = (KGS.expiresAt, KGS.endedAt, PROV.wasInvalidatedBy)


def shown(reader: Reader, type: FilterType, among: Collection[NamedNode] | None = None) -> set[NamedNode]:
    if among is not None and not among:
        return set()
    ask = Ask(among=among)
    population = {"entity": _entities, "note": _notes, "fact": _facts, "pin": _pins}.get(type)
    found = population(reader, ask) if population else _asides(reader, ask, COLLECTIONS[type])
    return found if among is None else found.intersection(among)


def in_order(reader: Reader, type: FilterType, start: str) -> Iterator[NamedNode]:
    """At least all that are shown, by IRI from `start` on, read only as far as they are asked for."""
    records = (one.iri.value for one in reader.view.records(COLLECTIONS[type], start))
    typed = _holders(reader, Imported(RDF.type), Ask()) if type == "entity" else set()
    imported = sorted(iri.value for iri in typed if iri.value >= start)
    return (NamedNode(iri) for iri, _ in groupby(heapq.merge(records, imported)))


def latest_first(reader: Reader, type: FilterType, before: str) -> Iterator[NamedNode]:
    """At least all that are shown, from below the IRI `before`. Their ids must tell their time."""
    view, collection = reader.view, COLLECTIONS[type]
    if as_of := view.clocks.as_of:
        too_new = view.iris.record(collection, id_after(as_of.time)).value
        before = min(before or too_new, too_new)
    return view.latest_records(collection, before)


def _holders(reader: Reader, source: Source, ask: Ask) -> set[NamedNode]:
    return {record for record, _ in source.pairs(reader, ask)}


def _entities(reader: Reader, ask: Ask) -> set[NamedNode]:
    iris = reader.view.iris
    named = _holders(reader, Stored((KGS.nameKey,)), ask)
    found = {iri for iri in named if iris.collection(iri)}
    if typed := Imported(RDF.type).pairs(reader, ask):
        classes = {
            kind
            for kind in {kind for _, kind in typed}
            if isinstance(kind, NamedNode) and is_individual_class(kind)
        }
        individuals = {iri for iri, kind in typed if kind in classes and not iris.collection(iri)}
        found |= set(filter(reader.view.imported, individuals)) if reader.view.clocks.as_of else individuals
    return {iri for iri in found if reader.survivor(iri) == iri}


def _notes(reader: Reader, ask: Ask) -> set[NamedNode]:
    view = reader.view
    doubtful = notes = _holders(reader, Stored((RDF.type,)), Ask(one_of([KGS.Note]), ask.among))
    if view.clocks.asked_at is None:
        doubtful = {iri for end in _ENDINGS for iri in _holders(reader, Stored((end,), "notes"), ask)}
    return notes - {iri for iri in doubtful if not ((note := read_note(view, iri)) and note.is_shown(view))}


def _asides(reader: Reader, ask: Ask, collection: str) -> set[NamedNode]:
    view = reader.view
    doubtful = asides = _holders(reader, Stored((RDF.type,), collection), ask)
    if view.clocks.asked_at is None:
        doubtful = _holders(reader, Stored((KGS.endedAt,), collection), ask)
    return asides - {
        iri for iri in doubtful if not any(Aside(one).is_shown(view) for one in view.descriptions(iri))
    }


def _facts(reader: Reader, ask: Ask) -> set[NamedNode]:
    return _holders(reader, Periods("fact", "predicate"), ask)


def _pins(reader: Reader, ask: Ask) -> set[NamedNode]:
    return {pin.iri for pin in shown_pins(reader.view)}
