"""What began, ended or was corrected between two times, on either clock."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field
from pyoxigraph import NamedNode

from kg.graph.changes import believed_at, intervals, revision
from kg.graph.edges import predicate_filter, predicates_named
from kg.memory.facts import Fact, as_fact
from kg.memory.merges import members
from kg.memory.paging import held_in
from kg.memory.resolving import resolve_across_time
from kg.memory.rows import FactRow, fact_row
from kg.model.errors import KgError, invalid
from kg.model.names import respelling
from kg.model.terms import KGS, RDF
from kg.model.times import BEGINNING, format_time, parse_time
from kg.model.values import time_of
from kg.operations.arguments import (
    Answer,
    CommitOrTime,
    Listing,
    Name,
    foreign_cursor,
    make_cursor,
    optional,
    read_cursor,
    required,
    unless_empty,
)
from kg.operations.declaration import Effect, operation
from kg.storage import queries
from kg.storage.commits import Commit
from kg.storage.periods import Period
from kg.storage.view import View

Heading = Literal["began", "ended", "corrected"]
_CLOCK = respelling(at="valid", as_of="recorded", system="recorded", transaction="recorded")


class Diff(Listing):
    start: CommitOrTime = required("A time or a commit. What happened at it is left out.")
    end: CommitOrTime | None = optional("A time or a commit. What happened at it is included. Default: now.")
    clock: Annotated[Literal["valid", "recorded"], BeforeValidator(_CLOCK)] = optional(
        "valid for what changed in the world, recorded for what the store learned.", "valid"
    )
    entity: Name | None = optional("Only facts with this at either end.")
    predicate: Name | None = optional("Only facts with this predicate.")


class Difference(Answer):
    began: list[FactRow] = Field(default_factory=list)
    ended: list[FactRow] = Field(default_factory=list)
    corrected: list[FactRow] = Field(default_factory=list)
    next_cursor: str | None = None
    warnings: list[str] | None = unless_empty()


class _Position(NamedTuple):
    time: datetime
    fact: str
    row: str = ""
    """Tells apart the rows of one fact on the recorded clock."""


class _Event(NamedTuple):
    position: _Position
    heading: Heading
    fact: Fact
    period: Period


@dataclass(frozen=True)
class _Question:
    start: Commit
    end: Commit
    anchors: list[NamedNode]
    predicates: list[NamedNode]
    after: _Position

    def is_about(self, fact: Fact) -> bool:
        return (not self.anchors or fact.subject in self.anchors or fact.object in self.anchors) and (
            not self.predicates or fact.predicate in self.predicates
        )


@operation(group="graph", effect=Effect.READ, positional=["start", "end"])
def diff(view: View, request: Diff) -> Difference:
    """The facts that began, ended or were corrected between two times or commits, a page at a time."""
    start, end = (
        view.log.point(request.start),
        view.log.point(view.clocks.now if request.end is None else request.end),
    )
    if start.time > end.time:
        raise invalid("start is later than end, which is by default now. Give the earlier one as start.")
    predicates, warnings = predicates_named(view, filter(None, [request.predicate]))
    anchors = members(view, resolve_across_time(view, request.entity)) if request.entity else []
    question = _Question(start, end, anchors, predicates, _position(request))
    if request.clock == "valid":
        events = _in_the_world(view, question, request.limit + 1)
    else:
        view = believed_at(view, end) if end.number < view.last_commit else view
        events = _in_the_record(view, question)
    page = list(islice(events, request.limit + 1))
    reply = Difference(warnings=warnings)
    for event in page[: request.limit]:
        reply[event.heading].append(fact_row(view, event.fact, event.period))
    if len(page) > request.limit:
        time, *rest = page[request.limit - 1].position
        reply.next_cursor = make_cursor(request.clock, format_time(time), *rest)
    return reply


def _position(request: Diff) -> _Position:
    if request.cursor is None:
        return _Position(BEGINNING, "")
    clock, time, fact, row = read_cursor(request.cursor, 4)
    try:
        if clock == request.clock:
            return _Position(parse_time(time), fact, row)
    except KgError:
        pass
    raise foreign_cursor()


def _in_the_world(view: View, question: _Question, limit: int) -> Iterator[_Event]:
    window = {"start": question.start.time, "end": question.end.time}
    rows = view.with_clocks(replace(view.clocks, include_inactive=True)).select(
        "period_bounds",
        **window,
        anchoring=[queries.load("period_touches", anchors=question.anchors)] if question.anchors else [],
        narrowing=predicate_filter(question.predicates),
        after_time=question.after.time,
        after_fact=question.after.fact,
        limit=limit,
    )
    bounds = (
        _Event(
            _Position(time_of(row["when"]), row["fact"].value),
            "began" if row["bound"] == KGS.validFrom else "ended",
            *held_in(view, row),
        )
        for row in rows
    )
    wrong = []
    for row in view.select("withdrawn_between", **window):
        position = _Position(time_of(row["when"]), row["fact"].value)
        fact = Fact(view.describe(row["fact"], view.scopes_of(row["graph"])))
        if position > question.after and question.is_about(fact):
            wrong.append(_Event(position, "corrected", fact, _as_stated(fact)))
    return heapq.merge(bounds, sorted(wrong, key=_order), key=_order)


def _order(event: _Event) -> _Position:
    return event.position


def _in_the_record(view: View, question: _Question) -> Iterator[_Event]:
    """In the order in which the facts were first recorded. `view` believes what was believed at the end."""
    ends = (RDF.subject, RDF.object)
    around = {one for anchor in question.anchors for end in ends for one in view.subjects(end, anchor)}
    edited = view.log.edited(question.start.number, question.end.number, around if question.anchors else None)
    first = max(question.after.fact, prefix := view.iris.record("facts", "").value)
    facts = [place for place in edited if place[0].value >= first and place[0].value.startswith(prefix)]
    earlier = believed_at(view, question.start)
    for iri, scopes in sorted(facts, key=lambda place: place[0].value):
        if (fact := as_fact(view.describe(iri, scopes))) and question.is_about(fact):
            for heading, period in _learned(earlier, view, fact):
                row = f"{heading} {period.interval.start.isoformat(timespec='microseconds')}"
                if (position := _Position(BEGINNING, iri.value, row)) > question.after:
                    yield _Event(position, heading, fact, period)


def _learned(earlier: View, later: View, fact: Fact) -> Iterator[tuple[Heading, Period]]:
    former, periods = as_fact(earlier.describe(fact.iri, fact.scopes)), fact.periods(later)
    if fact.is_withdrawn:
        if former is None or not former.is_withdrawn:
            yield "corrected", _as_stated(fact)
        return
    if not periods:  # It was merged then into an entity that has since been forgotten.
        return
    is_new = former is None or former.trust != fact.trust
    before = [fact.stated] if former is None or is_new else intervals(earlier, former)
    revised = revision(before, intervals(later, fact))
    if is_new or revised in ("restored", "revised"):
        yield from (("began" if is_new else "corrected", period) for period in periods)
    if revised == "ended":
        yield "ended", periods[-1]


def _as_stated(fact: Fact) -> Period:
    """A withdrawn fact has no period left, so its row shows what was wrongly said."""
    return Period(fact.subject, fact.predicate, fact.object, fact.stated, fact.trust)
