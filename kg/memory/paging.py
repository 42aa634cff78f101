"""Facts a page at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from pyoxigraph import Literal, NamedNode, QuerySolution

from kg.memory import keys
from kg.memory.facts import Fact
from kg.memory.merges import members
from kg.model.errors import KgError
from kg.model.terms import KGS, RDF
from kg.model.times import BEGINNING, format_time, parse_time
from kg.model.values import time_of
from kg.operations.arguments import foreign_cursor, make_cursor, read_cursor
from kg.storage import queries
from kg.storage.periods import Period
from kg.storage.view import View

Held = tuple[Fact, Period]
EITHER_END = (KGS.subject, KGS.object)
HUB_FACTS = 1_000
"""Putting facts in the order of the world's time means reading them all, so more than these are not."""
_AS_STATED = {KGS.subject: RDF.subject, KGS.object: RDF.object}
_FIRST_BATCH = 128
_BATCH_GROWTH = 4


@dataclass(frozen=True)
class Page:
    facts: list[Held]
    next_cursor: str | None


@dataclass(frozen=True)
class Pattern:
    """`entity` stands at either end."""

    subject: NamedNode | None = None
    predicate: NamedNode | None = None
    object: NamedNode | Literal | None = None
    entity: NamedNode | None = None
    properties_only: bool = False
    values_only: bool = False

    @property
    def ends(self) -> list[tuple[Sequence[NamedNode], NamedNode | Literal]]:
        """Each end that is asked for, with the parts of a period that it may be."""
        asked = [((KGS.subject,), self.subject), ((KGS.object,), self.object), (EITHER_END, self.entity)]
        return [(parts, end) for parts, end in asked if end is not None]


class _Position(NamedTuple):
    """Of a period in a listing, which keeps the order that its first page had."""

    order: str
    start: datetime = BEGINNING
    fact: str = ""


def page_of_facts(view: View, pattern: Pattern, limit: int, cursor: str | None = None) -> Page:
    rows = list(islice(_in_order(view, pattern, cursor), limit + 1))
    facts = [held for held, _ in rows[:limit]]
    if len(rows) <= limit:
        return Page(facts, None)
    order, start, fact = rows[limit - 1][1]
    return Page(facts, make_cursor(order, format_time(start), fact))


def facts_matching(view: View, pattern: Pattern) -> Iterator[Held]:
    """All of them, read only as far as they are taken."""
    return (held for held, _ in _in_order(view, pattern, None))


def held_in(view: View, row: QuerySolution) -> Held:
    """The ?fact and the ?period that a query found in a ?graph."""
    scopes = view.scopes_of(row["graph"])
    period = Period.believed(view.describe(row["period"], scopes))
    assert period is not None
    return Fact(view.describe(row["fact"], scopes)), period


def _in_order(view: View, pattern: Pattern, cursor: str | None) -> Iterator[tuple[Held, _Position]]:
    """Facts about something come in the order of the world's time; a hub's and the rest in recorded order."""
    if not pattern.ends:
        after = _position(cursor, "recorded") if cursor is not None else _Position("recorded")
        return _of_the_store(view, pattern.predicate, after)
    search = _Search(view, pattern)
    after = _position(cursor, "time", "hub") if cursor is not None else _Position(search.best_order())
    return search.in_time_order(after) if after.order == "time" else search.in_recorded_order(after)


class _Search:
    """Starts from the facts at the first end that is asked for. The other parts narrow those."""

    def __init__(self, view: View, pattern: Pattern) -> None:
        self._view, self._pattern = view, pattern
        (parts, self._anchors), *others = [(parts, self._spellings(end)) for parts, end in pattern.ends]
        self._ends = [_AS_STATED[part] for part in parts]
        if pattern.subject and pattern.predicate:
            self._ends = [KGS.key]
            self._anchors = [keys.slot(one, pattern.predicate) for one in members(view, pattern.subject)]
        elif pattern.predicate:
            others.append(([KGS.predicate], [pattern.predicate]))
        self._narrowing = [
            queries.load("period_has", part=queries.alternatives(parts), terms=queries.listed(terms))
            for parts, terms in others
        ]
        if pattern.values_only or pattern.properties_only:
            self._narrowing.append(queries.load("period_is_value"))

    def _spellings(self, end: NamedNode | Literal) -> Sequence[NamedNode | Literal]:
        return members(self._view, end) if isinstance(end, NamedNode) else [end]

    def _facts(self) -> Iterator[NamedNode]:
        return (fact for end in self._ends for one in self._anchors for fact in self._view.subjects(end, one))

    def best_order(self) -> str:
        """Few of a hub's facts are properties or have a given other end, so all are read for those anyway."""
        if self._pattern.properties_only or len(self._pattern.ends) > 1:
            return "time"
        return "hub" if next(islice(self._facts(), HUB_FACTS, None), None) else "time"

    def _periods(self, order: str, *facts: queries.Sparql) -> dict[_Position, QuerySolution]:
        rows = self._view.select("periods_of", facts=facts, narrowing=self._narrowing)
        return {_Position(order, time_of(row["from"]), row["fact"].value): row for row in rows}

    def in_time_order(self, after: _Position) -> Iterator[tuple[Held, _Position]]:
        facts = [queries.load("facts_with", ends=self._ends, anchors=self._anchors)]
        facts += [queries.load("fact_replaces")] if self._pattern.properties_only else []
        found = self._periods(after.order, *facts)
        for position in sorted(one for one in found if one > after):
            yield held_in(self._view, found[position]), position

    def in_recorded_order(self, after: _Position) -> Iterator[tuple[Held, _Position]]:
        left = iter(sorted(iri for iri in {fact.value for fact in self._facts()} if iri >= after.fact))
        size = _FIRST_BATCH
        while batch := list(islice(left, size)):
            found = self._periods(after.order, queries.load("facts_listed", facts=map(NamedNode, batch)))
            for position in sorted(found, key=_as_recorded):
                if _as_recorded(position) > _as_recorded(after):
                    yield held_in(self._view, found[position]), position
            size *= _BATCH_GROWTH


def _of_the_store(
    view: View, predicate: NamedNode | None, after: _Position
) -> Iterator[tuple[Held, _Position]]:
    if predicate:
        records = view.records_having("facts", RDF.predicate, predicate, after.fact)
    else:
        records = view.records("facts", after.fact)
    for fact in map(Fact, records):
        for period in fact.shown_periods(view):
            position = _Position(after.order, period.interval.start, fact.iri.value)
            if _as_recorded(position) > _as_recorded(after):
                yield (fact, period), position


def _as_recorded(position: _Position) -> tuple[str, datetime]:
    return position.fact, position.start


def _position(cursor: str, *orders: str) -> _Position:
    order, start, fact = read_cursor(cursor, 3)
    try:
        if order in orders:
            return _Position(order, parse_time(start), fact)
    except KgError:
        pass
    raise foreign_cursor()
