"""Ending a fact or a note, or withdrawing it as wrong. Both add to the record and overwrite nothing."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from kg.memory.facts import Fact, as_fact
from kg.memory.notes import Note
from kg.memory.slots import settle_all
from kg.model.terms import KGS, PROV
from kg.storage.change import Change
from kg.storage.view import View


def holding_after(view: View, facts: Iterable[Fact], moment: datetime) -> list[Fact]:
    """Those that an end at `moment` would shorten."""
    return [
        fact
        for fact in facts
        if any(not one.interval.is_empty and one.interval.end > moment for one in fact.periods(view))
    ]


def end_facts(change: Change, facts: Sequence[Fact], moment: datetime) -> None:
    for fact in facts:
        change.add(fact.iri, {KGS.endedAt: moment}, fact.scopes)
    settle_all(change, facts)


def withdraw_facts(change: Change, facts: Sequence[Fact]) -> None:
    for fact in facts:
        change.add(fact.iri, {PROV.wasInvalidatedBy: change.iri}, fact.scopes)
    settle_all(change, facts)


def facts_from(view: View, note: Note) -> list[Fact]:
    return list(filter(None, map(as_fact, view.having(PROV.wasDerivedFrom, note.iri, note.scopes))))
