"""Facts a page at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from pyoxigraph import Literal, NamedNode

from kg.memory.facts import Fact
from kg.memory.merges import members
from kg.model.errors import KgError
from kg.model.terms import KGS, RDF
from kg.model.times import BEGINNING, format_time, parse_time
from kg.operations.arguments import foreign_cursor, make_cursor, read_cursor
from kg.storage import queries
from kg.storage.periods import Period
from kg.storage.view import View

Held = tuple[Fact, Period]
EITHER_END = (KGS.subject, KGS.object)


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


def page_of_facts(view: View, pattern: Pattern, limit: int, cursor: str | None = None) -> Page:
    """Facts about something come in the order of the world's time; the rest in recorded order."""
    if pattern.subject is None and pattern.object is None and pattern.entity is None:
        rows = list(islice(_in_recorded_order(view, pattern.predicate, cursor), limit + 1))
    else:
        rows = list(_in_time_order(view, pattern, limit + 1, cursor))
    return Page([held for held, _ in rows[:limit]], rows[limit - 1][1] if len(rows) > limit else None)


def facts_matching(view: View, pattern: Pattern, page_size: int = 100) -> Iterator[Held]:
    """All of them, read only as far as they are taken."""
    page = page_of_facts(view, pattern, page_size)
    yield from page.facts
    while page.next_cursor:
        page = page_of_facts(view, pattern, page_size, page.next_cursor)
        yield from page.facts


def _in_time_order(
    view: View, pattern: Pattern, limit: int, cursor: str | None
) -> Iterator[tuple[Held, str]]:
    def spellings(end: NamedNode | Literal) -> Sequence[NamedNode | Literal]:
        return members(view, end) if isinstance(end, NamedNode) else [end]

    asked = [
        ([KGS.subject], pattern.subject),
        ([KGS.object], pattern.object),
        (list(EITHER_END), pattern.entity),
    ]
    (ends, anchors), *others = [(parts, spellings(end)) for parts, end in asked if end is not None]
    others += [([KGS.predicate], [pattern.predicate])] if pattern.predicate else []
    narrowing = [
        queries.load("period_has", part=queries.alternatives(parts), terms=queries.listed(terms))
        for parts, terms in others
    ]
    narrowing += [queries.load("period_is_property")] if pattern.properties_only else []
    narrowing += [queries.load("period_is_value")] if pattern.values_only else []
    after_time, after_fact = _position(cursor, "time")
    rows = view.select(
        "periods_of",
        ends=ends,
        anchors=anchors,
        narrowing=narrowing,
        after_time=after_time,
        after_fact=after_fact,
        limit=limit,
    )
    for row in rows:
        scopes = view.scopes_of(row["graph"])
        period = Period.believed(view.describe(row["period"], scopes))
        assert period is not None
        position = make_cursor("time", format_time(period.interval.start), row["fact"].value)
        yield (Fact(view.describe(row["fact"], scopes)), period), position


def _in_recorded_order(
    view: View, predicate: NamedNode | None, cursor: str | None
) -> Iterator[tuple[Held, str]]:
    after_time, after_fact = _position(cursor, "recorded")
    if predicate:
        records = view.records_having("facts", RDF.predicate, predicate, after_fact)
    else:
        records = view.records("facts", after_fact)
    for fact in map(Fact, records):
        for period in fact.shown_periods(view):
            start = period.interval.start
            if (fact.iri.value, start) > (after_fact, after_time):
                yield (fact, period), make_cursor("recorded", format_time(start), fact.iri.value)


def _position(cursor: str | None, order: str) -> tuple[datetime, str]:
    if cursor is None:
        return BEGINNING, ""
    made_for, time, iri = read_cursor(cursor, 3)
    try:
        if made_for == order:
            return parse_time(time), iri
    except KgError:
        pass
    raise foreign_cursor()
