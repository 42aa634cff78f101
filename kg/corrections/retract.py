"""Ending what no longer holds, and withdrawing what never did."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import Self

from pydantic import Field, model_validator
from pyoxigraph import Literal, NamedNode

from kg.corrections.reach import Reach
from kg.corrections.succession import close_ranks, supersessions_by
from kg.corrections.twins import twins_of
from kg.memory.ending import end_facts, facts_from, holding_after, withdraw_facts
from kg.memory.facts import Fact, as_fact, read_fact
from kg.memory.lineage import origins, stands_alone
from kg.memory.merges import survivor
from kg.memory.notes import Note, as_note
from kg.memory.payloads import FactInput, Payload
from kg.memory.predicates import is_known, predicate_named, unknown_predicate
from kg.memory.resolving import locate, unknown
from kg.memory.slots import Slot, settle_all
from kg.memory.wording import name_of
from kg.memory.writer import Writer, blaming
from kg.model.errors import invalid, quoted
from kg.model.scopes import EVERYTHING
from kg.model.terms import KGS, PROV
from kg.model.times import format_time
from kg.model.values import from_literal, to_literal
from kg.model.words import clipped
from kg.operations.arguments import Name, Prose, Time, Value, Write, Written, optional, unless_empty
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change
from kg.storage.description import Description
from kg.storage.view import View

_FACTS_NAMED = 5
_VALUE_CHARACTERS = 80


class Retract(Write):
    ref: Name | None = optional("A fact or a note. Or give subject and predicate.")
    subject: Name | None = None
    predicate: Name | None = None
    object: Name | None = None
    value: Value = None
    valid_until: Time | None = optional("When it stopped holding. Default: now.")
    replaced_by: Value = optional("The new object or value, or the ref of a newer record.")
    wrong: bool = optional("It never held; what it displaced returns.", False)
    reason: Prose | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        triple = (self.subject, self.predicate, self.object, self.value)
        if self.ref and any(part is not None for part in triple):
            raise ValueError("Give ref, or subject and predicate, not both.")
        if not self.ref and not (self.subject and self.predicate):
            raise ValueError("Give the ref of a fact or a note, or a subject and a predicate.")
        if self.object is not None and self.value is not None:
            raise ValueError("Give object or value, not both.")
        if self.wrong and self.valid_until:
            raise ValueError("What is wrong never held, so it has no valid_until. Leave one of them out.")
        return self


class Retracted(Written):
    found: bool
    retracted: list[str] = Field(default_factory=list)
    valid_until: Time | None = unless_empty()
    replaced_by: str | None = unless_empty()


@operation(group="memory", effect=Effect.WRITE, listed=True, positional=["ref"])
def retract(change: Change, request: Retract) -> Retracted:
    """End a fact or a note that no longer holds, or withdraw a wrong one. Its history stays."""
    reach, view = Reach(change, request), change.view
    successor = _successor(view, request)
    moment = request.valid_until or _start_of(view, successor) or change.commit.time
    records = (
        _by_ref(change, reach, request.ref) if request.ref else _by_triple(change, reach, request, moment)
    )
    notes = [note for note in map(as_note, records) if note and _note_is_left(note, request, moment)]
    facts = [fact for fact in map(as_fact, records) if fact and not fact.is_withdrawn]
    facts = facts if request.wrong else holding_after(view, facts, moment)
    if not notes and not facts:
        return Retracted(found=False)
    if not request.wrong and moment != change.commit.time:
        _refuse_end_before_start(facts, moment)
    facts += _twins_to_retract(change, facts, request, moment)
    targets = [note.triples for note in notes] + [fact.triples for fact in facts]
    if request.wrong:
        withdraw_facts(change, facts)
    else:
        end_facts(change, facts, moment)
    followed = [fact for note in notes for fact in _retract_note(change, note, request, moment)]
    if request.replaced_by is not None and successor is None:
        successor = _replace(change, facts, request, moment)
    for record in targets:
        if successor == record.iri:
            raise invalid("A record cannot replace itself. Give replaced_by another one.")
        given = {KGS.reason: request.reason, KGS.replacedBy: successor}
        change.set(record.iri, {name: value for name, value in given.items() if value}, record.scopes)
    retracted = [record.iri for record in targets] + [fact.iri for fact in followed]
    return Retracted(
        found=True,
        scope=change.caller.label(targets[0].scopes),
        retracted=list(map(view.iris.ref, retracted)),
        valid_until=None if request.wrong else moment,
        replaced_by=view.iris.ref(successor) if successor else None,
    )


def _by_ref(change: Change, reach: Reach, ref: str) -> list[Description]:
    if (iri := reach.find(ref)) is None:
        return []
    if change.view.iris.collection(iri) not in ("facts", "notes"):
        raise invalid(
            f"{change.view.iris.ref(iri)} is neither a fact nor a note. Give subject and predicate to end an "
            "entity's facts; forget erases it."
        )
    return reach.descriptions(iri)


def _by_triple(change: Change, reach: Reach, request: Retract, moment: datetime) -> list[Description]:
    view = change.view
    assert request.subject and request.predicate
    if (subject := reach.find(request.subject)) is None:
        change.warn(unknown(view, request.subject).message)
        return []
    predicate = predicate_named(view, request.predicate)
    end: NamedNode | Literal | None = None if request.value is None else to_literal(request.value)
    if request.object:
        end = reach.find(request.object) or to_literal(request.object)
    chosen = {}
    for scopes in reach.nearby:
        slot = Slot(scopes, survivor(view, subject, scopes), predicate)
        facts = slot.facts(view) if end is None else slot.facts_of_value(view, end)
        if meant := _meant(view, facts, moment, is_specific=end is not None):
            chosen[scopes] = meant
    if not chosen and request.object and isinstance(end, Literal):
        change.warn(unknown(view, request.object).message)
    elif not chosen and end is not None:
        _warn_of_other_values(change, reach, subject, predicate)
    holders = {graph.name.value for _, graph in view.user_triples(subject, predicate, end)}
    for name in sorted(holders):
        change.warn(f"The user graph {name} says this in a triple, which stays. sparql_update deletes it.")
    if not holders and not is_known(view, predicate):
        change.warn(unknown_predicate(view, request.predicate))
    return [fact.triples for scopes in reach.among(chosen) for fact in chosen[scopes]]


def _warn_of_other_values(change: Change, reach: Reach, subject: NamedNode, predicate: NamedNode) -> None:
    """The text `14` is not the number 14, and a caller who ends nothing should see why."""
    view = change.view
    slots = (Slot(scopes, survivor(view, subject, scopes), predicate) for scopes in reach.nearby)
    live = (fact for slot in slots for fact in slot.facts(view) if fact.period_in_force(view))
    if shown := [
        f"{_end_in_words(view, one)} ({view.iris.ref(one.iri)})" for one in islice(live, _FACTS_NAMED)
    ]:
        change.warn(f"No fact has that object or value. In force: {', '.join(shown)}.")


def _end_in_words(view: View, fact: Fact) -> str:
    if isinstance(fact.object, NamedNode):
        return quoted(name_of(view, fact.object, fact.scopes))
    is_text = isinstance(from_literal(fact.object), str)
    return (
        f"the text {quoted(fact.object.value)}" if is_text else clipped(fact.object.value, _VALUE_CHARACTERS)
    )


def _meant(view: View, facts: Sequence[Fact], moment: datetime, *, is_specific: bool) -> list[Fact]:
    """Those in force at that moment. Failing that, a named value means its latest fact, and none today's."""
    held = [(fact, periods) for fact in facts if (periods := fact.periods(view))]
    if in_force := [fact for fact, periods in held if any(moment in one.interval for one in periods)]:
        return in_force
    if is_specific:
        return sorted((fact for fact, _ in held), key=lambda fact: (fact.stated.start, fact.iri.value))[-1:]
    return [fact for fact in facts if fact.period_in_force(view)]


def _twins_to_retract(change: Change, facts: list[Fact], request: Retract, moment: datetime) -> list[Fact]:
    """A triple means the value, however often it was stated. A ref means one statement of it."""
    view = change.view
    twins = twins_of(view, facts)
    twins = twins if request.wrong else holding_after(view, twins, moment)
    if request.ref and twins:
        refs = ", ".join(view.iris.ref(twin.iri) for twin in twins[:_FACTS_NAMED])
        change.warn(f"{refs} says the same, and stays. Retract by subject and predicate to take all.")
    return [] if request.ref else twins


def _note_is_left(note: Note, request: Retract, moment: datetime) -> bool:
    return not note.is_withdrawn and (request.wrong or moment < note.end)


def _refuse_end_before_start(facts: Sequence[Fact], moment: datetime) -> None:
    for fact in (fact for fact in facts if moment <= fact.stated.start):
        raise invalid(
            f"The fact starts at {format_time(fact.stated.start)}, so it cannot end at "
            f"{format_time(moment)}. Give a later valid_until, or pass wrong if it never held."
        )


def _retract_note(change: Change, note: Note, request: Retract, moment: datetime) -> list[Fact]:
    """Like an expiry, it takes along the facts that rest on it alone. Returns those."""
    view = change.view
    if request.wrong:
        close_ranks(change, note.triples)
        withdraw_facts(change, supersessions_by(view, note.triples))
    change.add(
        note.iri, {PROV.wasInvalidatedBy: change.iri} if request.wrong else {KGS.endedAt: moment}, note.scopes
    )
    derived = [fact for fact in facts_from(view, note) if not fact.is_withdrawn]
    unfounded = [fact for fact in derived if request.wrong and _is_unfounded(view, fact)]
    withdraw_facts(change, unfounded)
    ended = {fact.iri for fact in settle_all(change, derived)}
    return [fact for fact in derived if fact in unfounded or fact.iri in ended]


def _is_unfounded(view: View, fact: Fact) -> bool:
    statements = [one for one in origins(view, fact.triples) if not one.terms(KGS.connector)]
    return not stands_alone(fact.triples) and all(one.terms(PROV.wasInvalidatedBy) for one in statements)


def _successor(view: View, request: Retract) -> NamedNode | None:
    """The record that `replaced_by` points at, unless it is a new object or value."""
    text = request.replaced_by
    if not isinstance(text, str):
        return None
    iri = locate(view, text)
    if iri is None and view.iris.from_ref(text):
        raise unknown(view, text).at("replaced_by")
    return iri if iri and view.iris.collection(iri) in ("facts", "notes") else None


def _start_of(view: View, successor: NamedNode | None) -> datetime | None:
    fact = read_fact(view, successor) if successor else None
    return fact.stated.start if fact and fact.stated.start > view.clocks.now else None


def _replace(change: Change, facts: Sequence[Fact], request: Retract, moment: datetime) -> NamedNode | None:
    """State the new object or value in each place that a fact has left."""
    if not facts:
        raise invalid("A note is replaced by another. Remember the new one first, and give its ref.")
    written = []
    latest_first = sorted(facts, key=lambda fact: fact.stated.start, reverse=True)
    for fact in {fact.scopes: fact for fact in latest_first}.values():
        is_value = isinstance(fact.object, Literal) or not isinstance(request.replaced_by, str)
        with blaming("replaced_by"):
            if not is_value and not request.replaced_by.strip():
                raise invalid("It is blank. Give a name or a ref.")
            given = FactInput.model_construct(
                subject=fact.subject.value,
                predicate=fact.predicate.value,
                object=None if is_value else request.replaced_by.strip(),
                value=request.replaced_by if is_value else None,
                valid_from=fact.stated.start if request.wrong else moment,
                valid_until=fact.stated.until,
                replace=fact.replaces,
            )
            change.write_to(fact.scopes)
            written += Writer(change, Payload.model_construct(facts=[given])).write().facts
    change.see([EVERYTHING])
    return change.view.iris.from_ref(written[0].ref)
