"""Judging records: promoting a proposed one, marking two as contradictory, and saying if one helped."""

from typing import Literal

from pydantic import Field
from pyoxigraph import NamedNode

from kg.corrections.reach import Reach
from kg.memory.asides import ASIDE_TYPES
from kg.memory.dismissals import is_dismissed
from kg.memory.facts import Fact, as_fact
from kg.memory.feedback import Votes, votes
from kg.memory.merges import survivor
from kg.memory.naming import confirm, confirm_entity
from kg.memory.predicates import Predicates
from kg.memory.slots import Slot
from kg.memory.standing import contradicts
from kg.memory.stating import Statement, displace, state
from kg.model.errors import conflict, invalid
from kg.model.terms import KGS
from kg.model.timeline import Interval
from kg.operations.arguments import Confidence, Name, Prose, Write, Written, optional, required
from kg.operations.declaration import Effect, operation
from kg.storage.change import Change
from kg.storage.periods import ASSERTED, PROPOSED

RECALLED = ("entities", "facts", "notes", *ASIDE_TYPES, None)
"""The collections whose records can be hits. An imported individual is in none."""


class Promote(Write):
    ref: Name = required("A proposed fact, note or entity.")


class Promoted(Written):
    ref: str
    outcome: Literal["promoted", "unchanged"]
    trust: str = ASSERTED
    superseded: list[str] = Field(default_factory=list)


@operation(group="memory", effect=Effect.WRITE)
def promote(change: Change, request: Promote) -> Promoted:
    """Make a proposed record asserted. A fact then takes its place among the single values."""
    reach, view = Reach(change, request), change.view
    iri = reach.record(request.ref)
    reply = Promoted(ref=view.iris.ref(iri), outcome="unchanged")
    if is_dismissed(view, iri) and any(one.text(KGS.trust) == PROPOSED for one in view.descriptions(iri)):
        raise conflict(f"{reply.ref} was dismissed, which is final. If it is true after all, remember it.")
    for scopes in reach.scope_sets(iri):
        record, reply.scope = view.describe(iri, scopes), change.caller.label(scopes)
        if not confirm(change, iri, scopes):
            continue
        reply.outcome = "promoted"
        for text in list(view.having(KGS.textOf, iri, scopes)):
            confirm(change, text.iri, scopes)
        if as_fact(record):
            fact = Fact(view.describe(iri, scopes))
            _confirm_terms(change, fact)
            reply.superseded = [view.iris.ref(one.iri) for one in displace(change, Slot.of(view, fact), fact)]
    return reply


def _confirm_terms(change: Change, fact: Fact) -> None:
    """The entities that it joins, and its predicate if nothing asserted has used that yet."""
    for end in (fact.subject, fact.object):
        if isinstance(end, NamedNode):
            confirm_entity(change, survivor(change.view, end, fact.scopes), fact.scopes)
    Predicates(change).use(fact.predicate.value, fact.scopes, warn=False)


class MarkContradiction(Write):
    first: Name = required("The ref of a fact or a note.")
    second: Name = required("The ref of another.")
    reason: Prose = required("Why both cannot be true.")
    confidence: Confidence | None = optional("From 0 to 1.")


class ContradictionMarked(Written):
    ref: str
    outcome: Literal["created", "unchanged", "updated"]


@operation(group="memory", effect=Effect.WRITE)
def mark_contradiction(change: Change, request: MarkContradiction) -> ContradictionMarked:
    """Say that two facts cannot both be true. Both stay, as contested, until the mark is retracted."""
    reach = Reach(change, request)
    first, second = sorted((_claim(change, reach, ref) for ref in (request.first, request.second)), key=str)
    if first == second:
        raise invalid("first and second are the same record. Name two.")
    # The mark quotes both, so it is no more visible than either.
    owners = [one.scopes for iri in (first, second) for one in change.view.descriptions(iri)]
    change.write_to(frozenset().union(*owners, change.scopes if request.scope else ()))
    mark = Statement(
        change.scopes,
        first,
        contradicts(change.view),
        second,
        Interval(change.commit.time),
        confidence=request.confidence,
        description=request.reason,
    )
    stated = state(change, mark)
    ref, scope = change.view.iris.ref(stated.fact.iri), change.caller.label(change.scopes)
    return ContradictionMarked(ref=ref, outcome=stated.outcome, scope=scope)


def _claim(change: Change, reach: Reach, ref: str) -> NamedNode:
    iri = reach.record(ref)
    if change.view.iris.collection(iri) not in ("facts", "notes"):
        raise invalid(f"{change.view.iris.ref(iri)} states nothing. Give the ref of a fact or a note.")
    return iri


class Feedback(Write):
    ref: Name = required("A hit's ref.")
    useful: bool = required("Whether it helped.")


class FeedbackCounted(Votes, Written):
    ref: str


@operation(group="memory", effect=Effect.WRITE)
def feedback(change: Change, request: Feedback) -> FeedbackCounted:
    """Say whether a recalled record helped. Recall ranks by the confidence that is learned from this."""
    reach, view = Reach(change, request), change.view
    iri = reach.record(request.ref)
    if view.iris.collection(iri) not in RECALLED or not view.descriptions(iri):
        raise invalid(f"{view.iris.ref(iri)} is never recalled. Give the ref of a note, a fact or an entity.")
    counter, scope_sets = KGS.usefulVotes if request.useful else KGS.uselessVotes, reach.scope_sets(iri)
    for scopes in scope_sets:
        change.set(iri, {counter: (view.describe(iri, scopes).value(counter) or 0) + 1}, scopes)
    counted = votes(view.describe(iri, scope_sets[0]))
    assert counted is not None
    return FeedbackCounted(**dict(counted), ref=view.iris.ref(iri), scope=change.caller.label(scope_sets[0]))
