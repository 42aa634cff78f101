"""A slot is one subject and predicate in one scope set. Settling derives its periods from its facts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pyoxigraph import Literal, NamedNode

from kg.memory import keys
from kg.memory.facts import Fact, facts_with_key
from kg.memory.merges import end_in_force, members, spellings, survivor
from kg.model import timeline
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, OWL, RDF
from kg.model.timeline import Claim, Interval
from kg.ontology.shapes import value_of
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.change import Change
from kg.storage.periods import ASSERTED, Period
from kg.storage.view import View


@dataclass(frozen=True)
class Slot:
    scopes: ScopeSet
    subject: NamedNode
    predicate: NamedNode

    @classmethod
    def of(cls, view: View, fact: Fact) -> "Slot":
        return cls(fact.scopes, survivor(view, fact.subject, fact.scopes), fact.predicate)

    def _with_keys(self, view: View, wanted: Iterable[Literal]) -> list[Fact]:
        return [fact for key in wanted for fact in facts_with_key(view, key, self.scopes)]

    def _subjects(self, view: View) -> list[NamedNode]:
        return members(view, self.subject, self.scopes)

    def facts(self, view: View) -> list[Fact]:
        return self._with_keys(view, (keys.slot(one, self.predicate) for one in self._subjects(view)))

    def facts_of_value(self, view: View, end: NamedNode | Literal) -> list[Fact]:
        ends = spellings(view, end_in_force(view, end, self.scopes), self.scopes)
        if isinstance(end, Literal) and (typed := value_of(view, self.predicate, end)) != end:
            ends.append(typed)
        subjects = self._subjects(view)
        return self._with_keys(
            view, (keys.triple(one, self.predicate, to) for one in subjects for to in ends)
        )

    def is_exclusive(self, view: View) -> bool:
        return vocabulary_of(view).is_single_valued(self.predicate) or any(
            next(view.having(KGS.key, keys.replacing(one, self.predicate), self.scopes), None)
            for one in self._subjects(view)
        )

    def claim(self, view: View, fact: Fact) -> Claim:
        exclusive = fact.replaces or vocabulary_of(view).is_single_valued(self.predicate)
        value = end_in_force(view, fact.object, self.scopes)
        gaps = tuple(map(Interval.parse, fact.triples.texts(KGS.gap)))
        return Claim(fact.iri.value, value, fact.stated, fact.asserted_in, exclusive, fact.end(view), gaps)

    def rivals(self, view: View, newcomer: Claim) -> list[Fact]:
        """The facts that a new claim can affect or be affected by. A long history is rarely among them."""
        if not newcomer.exclusive and not self.is_exclusive(view):
            assert isinstance(newcomer.value, NamedNode | Literal)
            return self.facts_of_value(view, newcomer.value)
        latest = self._with_keys(view, (keys.open_slot(one, self.predicate) for one in self._subjects(view)))
        wall = timeline.barrier(self.claim(view, fact) for fact in latest)
        return latest if wall and wall.rank < newcomer.rank else self.facts(view)


def competes(fact: Fact) -> bool:
    return fact.trust == ASSERTED and not fact.is_withdrawn


def settle(change: Change, slot: Slot, facts: Sequence[Fact] | None = None) -> list[Fact]:
    """Settle the whole slot, or `facts`, which nothing else in it affects. Returns those that changed."""
    view = change.view
    facts = slot.facts(view) if facts is None else facts
    claims = {fact.iri: slot.claim(view, fact) for fact in facts}
    contest = [claims[fact.iri] for fact in facts if competes(fact)]
    held, wall = timeline.periods(contest), timeline.barrier(contest)
    changed = []
    for fact in facts:
        claim = claims[fact.iri]
        intervals = held[claim.id] if competes(fact) else timeline.periods([claim])[claim.id]
        intervals = (
            [] if fact.is_withdrawn else intervals or [Interval(claim.stated.start, claim.stated.start)]
        )
        assert isinstance(claim.value, NamedNode | Literal)
        periods = [Period(slot.subject, slot.predicate, claim.value, one, fact.trust) for one in intervals]
        if _record_periods(change, fact, periods):
            changed.append(fact)
        _mark_open(change, fact, is_open=competes(fact) and wall is not None and claim.rank >= wall.rank)
    return changed


def settle_all(change: Change, facts: Iterable[Fact]) -> list[Fact]:
    """Settle each slot that one of `facts` is in, after they were edited or their ends merged."""
    view = change.view
    by_slot: dict[Slot, list[Fact]] = {}
    for fact in facts:
        by_slot.setdefault(Slot.of(view, fact), []).append(fact)
    changed = []
    for slot, edited in by_slot.items():
        if len(edited) == 1 and not edited[0].replaces and not slot.is_exclusive(view):
            changed += settle(change, slot, slot.facts_of_value(view, edited[0].object))
        else:
            changed += settle(change, slot)
    return changed


def _record_periods(change: Change, fact: Fact, wanted: Sequence[Period]) -> bool:
    believed, number = fact.believed(change.view), change.commit.number
    if believed.keys() == set(wanted):
        return False
    linked = fact.triples.nodes(KGS.period)
    for period, record in believed.items():
        if period in wanted:
            continue
        if record.value(KGS.believedFrom) == number:  # No reader ever saw it.
            change.remove(record.iri, fact.scopes)
            linked.remove(record.iri)
        else:
            change.add(record.iri, {KGS.believedUntil: number}, fact.scopes)
    for period in wanted:
        if period not in believed:
            linked.append(change.mint("periods"))
            change.add(linked[-1], period.properties(number), fact.scopes)
    change.set(fact.iri, {KGS.period: linked}, fact.scopes)
    return True


def _mark_open(change: Change, fact: Fact, *, is_open: bool) -> None:
    mark, present = keys.open_slot(fact.subject, fact.predicate), fact.triples.terms(KGS.key)
    if is_open != (mark in present):
        others = [key for key in present if key != mark]
        change.set(fact.iri, {KGS.key: [*others, mark] if is_open else others}, fact.scopes)


def follow_vocabulary(change: Change) -> None:
    """When a predicate becomes single-valued, or stops being so, its facts in every scope follow."""
    edit = change.draft.vocabulary
    for quad in (*edit.added, *edit.removed):
        if quad.predicate == RDF.type and quad.object == OWL.FunctionalProperty:
            change.see_everything()
            facts = [Fact(one) for one in change.view.having(RDF.predicate, quad.subject)]
            for slot in dict.fromkeys(Slot.of(change.view, fact) for fact in facts):
                settle(change, slot)
