"""Erasing a record, and all that cannot stand without it."""

from collections.abc import Callable, Iterable
from typing import Protocol

from pyoxigraph import NamedNode

from kg.corrections.succession import close_ranks
from kg.memory import keys
from kg.memory.entities import is_entity, read_entity
from kg.memory.facts import Fact, as_fact
from kg.memory.lineage import is_source, origins, stands_alone
from kg.memory.merges import members
from kg.memory.notes import Note, as_note
from kg.memory.rules import is_rule
from kg.memory.slots import Slot, competes, settle
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, OWL, PROV, RDF, RDFS
from kg.model.timeline import Interval
from kg.storage import graphs
from kg.storage.change import Change
from kg.storage.description import Description

QUOTATIONS = (KGS.evidence, RDFS.comment)
_POINTERS = (
    *(PROV.wasDerivedFrom, KGS.mentions, KGS.replacedBy, KGS.describes, KGS.textOf),
    *(KGS.session, KGS.position, KGS.walked),
)

Where = Callable[[ScopeSet], bool]


class Sweep(Protocol):
    def __call__(self, change: Change, where: Where = ...) -> None: ...


SWEEPS: list[Sweep] = []


class Eraser:
    """Works in one scope set. Nothing is taken out until `finish`, so every rule sees the store whole."""

    def __init__(self, change: Change, scopes: ScopeSet) -> None:
        self._change, self._view, self._scopes = change, change.view, scopes
        self.doomed: dict[NamedNode, Description] = {}
        self._waiting: list[Description] = []

    def _having(self, predicate: NamedNode, iri: NamedNode) -> list[Description]:
        return list(self._view.having(predicate, iri, self._scopes))

    def add(self, iri: NamedNode) -> None:
        self._doom(self._view.describe(iri, self._scopes))
        while self._waiting:
            record = self._waiting.pop()
            for dependent in self._dependents(record):
                self._doom(dependent)

    def _doom(self, record: Description) -> None:
        if record.iri not in self.doomed:
            self.doomed[record.iri] = record
            self._waiting.append(record)

    def _dependents(self, record: Description) -> list[Description]:
        view, iri = self._view, record.iri
        found = [*self._having(RDF.subject, iri), *self._having(RDF.object, iri)]
        if is_entity(record):
            found += [view.describe(member, self._scopes) for member in members(view, iri, self._scopes)]
        found += [one for one in self._having(PROV.wasDerivedFrom, iri) if self._has_no_other_source(one)]
        found += [one for one in self._brought_by(record) if self._is_a_rule_left_alone(one)]
        # An original and its text say the same, so neither outlasts the other.
        found += [view.describe(original, self._scopes) for original in record.nodes(KGS.textOf)]
        texts = self._having(KGS.textOf, iri)
        return found + [note for note in texts if all(one in self.doomed for one in note.nodes(KGS.textOf))]

    def _brought_by(self, note: Description) -> list[Description]:
        mentioned = (self._view.describe(iri, self._scopes) for iri in note.nodes(KGS.mentions))
        return [one for one in mentioned if one.node(PROV.wasGeneratedBy) == note.node(PROV.wasGeneratedBy)]

    def _is_a_rule_left_alone(self, record: Description) -> bool:
        """Other entities outlive their notes, but a rule's name says what its note said."""
        view, iri = self._view, record.iri
        entity = read_entity(view, iri, self._scopes)
        if entity is None or not is_rule(view, entity) or len(members(view, iri, self._scopes)) > 1:
            return False
        facts = (*self._having(RDF.subject, iri), *self._having(RDF.object, iri))
        return not self._staying(KGS.mentions, iri) and all(map(self._has_no_other_source, facts))

    def _has_no_other_source(self, record: Description) -> bool:
        if (is_entity(record) and not record.terms(KGS.path)) or stands_alone(record):
            return False
        return all(one in self.doomed for one in record.nodes(PROV.wasDerivedFrom))

    def finish(self) -> None:
        facts = list(filter(None, map(as_fact, self.doomed.values())))
        for record in self.doomed.values():
            if not as_fact(record):
                close_ranks(self._change, record, self.doomed)
        slots = self._keep_displaced_values_ended(facts)
        for record in self.doomed.values():
            slots.update(dict.fromkeys(self._unlink(record)))
        sources = {
            one.iri
            for record in self.doomed.values()
            for one in origins(self._view, record)
            if is_source(one)
        }
        for record in self.doomed.values():
            for iri in (record.iri, *record.nodes(KGS.period)):
                self._change.erase(iri, self._scopes)
        self._erase_unused(sources, PROV.wasDerivedFrom)
        self._erase_unused({fact.predicate for fact in facts}, RDF.predicate)
        for slot in slots:
            settle(self._change, slot)

    def _keep_displaced_values_ended(self, facts: list[Fact]) -> dict[Slot, None]:
        """Forgetting where someone lives must not make their former address current again."""
        view, by_slot = self._view, dict[Slot, list[Fact]]()
        for fact in facts:
            by_slot.setdefault(Slot.of(view, fact), []).append(fact)
        slots = {slot: gone for slot, gone in by_slot.items() if slot.subject not in self.doomed}
        for slot, gone in slots.items():
            winners = [slot.claim(view, fact) for fact in gone if competes(fact)]
            winners = [claim for claim in winners if claim.exclusive and not claim.is_void]
            for fact in slot.facts(view) if winners else ():
                claim = slot.claim(view, fact)
                gaps = [
                    str(Interval(one.stated.start, min(one.stated.end, claim.stated.end)))
                    for one in winners
                    if one.rank > claim.rank
                    and one.value != claim.value
                    and one.stated.overlaps(claim.stated)
                ]
                if gaps and competes(fact) and fact.iri not in self.doomed:
                    self._change.add(fact.iri, {KGS.gap: gaps}, self._scopes)
        return dict.fromkeys(slots)

    def _unlink(self, record: Description) -> list[Slot]:
        """Take it out of the records that stay. Returns the slots of the facts that it supported."""
        change, iri, scopes = self._change, record.iri, self._scopes
        supported = [one for one in self._staying(PROV.wasDerivedFrom, iri) if as_fact(one)]
        if note := as_note(record):
            for fact in supported:
                self._erase_quotations(fact, note)
        for predicate in _POINTERS:
            for other in self._staying(predicate, iri):
                change.erase_property(other.iri, predicate, iri, scopes)
        if is_entity(record):
            self._erase_undone_merges(iri)
        return [Slot.of(self._view, Fact(one)) for one in supported]

    def _staying(self, predicate: NamedNode, iri: NamedNode) -> list[Description]:
        return [one for one in self._having(predicate, iri) if one.iri not in self.doomed]

    def _erase_quotations(self, fact: Description, note: Note) -> None:
        """A fact that has another source stays, but not the words that it took from this one."""
        for predicate in QUOTATIONS:
            if note.is_quoted_by(fact, predicate):
                self._change.erase_property(fact.iri, predicate, None, self._scopes)

    def _erase_undone_merges(self, iri: NamedNode) -> None:
        """An earlier `as_of` would still lead from an entity that was once merged into it."""
        change, scopes = self._change, self._scopes
        for other in list(self._view.having(KGS.key, keys.merged_into(iri), scopes)):
            if other.iri not in self.doomed:
                change.erase_property(other.iri, OWL.sameAs, iri, scopes)
        for period in (*self._having(KGS.subject, iri), *self._having(KGS.object, iri)):
            for fact in self._staying(KGS.period, period.iri):
                change.erase_property(fact.iri, KGS.period, period.iri, scopes)
                change.erase(period.iri, scopes)

    def _erase_unused(self, iris: set[NamedNode], use: NamedNode) -> None:
        for iri in iris:
            if self._view.describe(iri, self._scopes) and not next(
                self._view.having(use, iri, self._scopes), None
            ):
                self._change.erase(iri, self._scopes)


def anywhere(scopes: ScopeSet) -> bool:
    return True


def sweep(erase: Sweep) -> Sweep:
    """Declares a consequence of erasure. `forget` runs it early where the caller writes, to say what goes."""
    SWEEPS.append(erase)
    return erase


def erase_each(change: Change, records: Iterable[Description], where: Where) -> None:
    erasers: dict[ScopeSet, Eraser] = {}
    for record in records:
        if _needs_erasing(change, record, where):
            erasers.setdefault(record.scopes, Eraser(change, record.scopes)).add(record.iri)
    for eraser in erasers.values():
        eraser.finish()


def _needs_erasing(change: Change, record: Description, where: Where) -> bool:
    return where(record.scopes) and graphs.records_graph(record.scopes) not in change.erasure.graphs


@sweep
def erase_dangling_facts(change: Change, where: Where = anywhere) -> None:
    """A fact in other scopes, even hidden ones, may have a forgotten note or fact as an end, and quote it."""
    _unlink_sessions(change, where)
    checked: set[NamedNode] = set()
    while gone := _erased(change, KGS.Fact, KGS.Note) - checked:
        checked |= gone
        change.see_everything()
        ends = (RDF.subject, RDF.object)
        erase_each(
            change, [one for iri in gone for end in ends for one in change.view.having(end, iri)], where
        )


def _unlink_sessions(change: Change, where: Where) -> None:
    """What was remembered in a session may lie in other scopes than the session."""
    for session in _erased(change, KGS.Session):
        change.see_everything()
        for record in list(change.view.having(KGS.session, session)):
            if _needs_erasing(change, record, where):
                change.erase_property(record.iri, KGS.session, session, record.scopes)


def _erased(change: Change, *types: NamedNode) -> set[NamedNode]:
    if not change.erasure:
        return set()
    return {
        quad.subject
        for quad in change.draft.delta.removed
        if quad.predicate == RDF.type and quad.object in types and isinstance(quad.subject, NamedNode)
    }
