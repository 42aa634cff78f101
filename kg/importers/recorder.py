"""Writes steps into one change, asserted and with the file as their source."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date, datetime
from functools import cached_property

from pyoxigraph import Literal, NamedNode

from kg.importers.matching import Matcher
from kg.importers.steps import EntityStep, LinkStep, NoteStep, RelationStep, RowStep, Step, Value
from kg.memory.ending import end_facts, holding_after
from kg.memory.entities import Entity
from kg.memory.facts import Fact
from kg.memory.lineage import source_named
from kg.memory.naming import add_aliases, add_identifier_to, editable, rename
from kg.memory.notes import as_note
from kg.memory.noting import write_note
from kg.memory.payloads import Payload
from kg.memory.predicates import Predicates, predicate_named
from kg.memory.resolving import entities_named
from kg.memory.slots import Slot
from kg.memory.stating import Statement, state
from kg.model.errors import KgError, invalid, quoted
from kg.model.terms import KGS, PROV, RDFS, XSD
from kg.model.timeline import Interval
from kg.model.values import to_literal
from kg.ontology.definitions import ANY_KIND
from kg.ontology.evidence import Evidence
from kg.ontology.inspection import Inspector
from kg.ontology.shapes import rules_of
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.change import Change
from kg.storage.periods import ASSERTED


class Recorder:
    def __init__(self, change: Change, filename: str, *, strict: bool) -> None:
        self._change, self._filename, self._strict = change, filename, strict
        self._matcher, self._predicates = Matcher(change, filename), Predicates(change)
        self.counts = Counter[str]()

    @cached_property
    def _source(self) -> NamedNode:
        return source_named(self._change, self._filename, self._change.scopes)

    def write(self, steps: Sequence[Step]) -> None:
        for step in steps:
            match step:
                case EntityStep():
                    self._entity(step)
                case NoteStep():
                    self._note(step)
                case RelationStep():
                    self._relation(step)
                case RowStep():
                    self._row(step)
                case LinkStep():
                    self._link(step)
        self.counts["entities"] = len(self._matcher.created)

    def _entity(self, step: EntityStep) -> None:
        entity, kind = self._matcher.entity(step.thing, is_unfit=step.is_unfit), step.thing.kind
        if kind and (step.is_unfit or self._matcher.kind(kind) is None):
            self._state(entity.iri, "entity_type", Literal(kind), replaces=True)

    def _note(self, step: NoteStep) -> None:
        about = [self._matcher.entity(step.about)] if step.about else []
        note, view = self._new_note(step.payload, about), self._change.view
        id = (step.payload.metadata or {}).get(step.id_field or "")
        if note and step.id_field and isinstance(id, str):
            for earlier in list(
                view.having(view.iris.field(step.id_field), Literal(id), self._change.scopes)
            ):
                if earlier.iri != note and as_note(earlier):
                    self._state(note, "supersedes", earlier.iri)

    def _new_note(self, payload: Payload, about: Sequence[Entity]) -> NamedNode | None:
        """None if it was there already."""
        change = self._change
        noted = write_note(change, payload, self._source, ASSERTED, None)
        change.add(noted.iri, {KGS.mentions: list({one.iri for one in about})}, change.scopes)
        self.counts["notes"] += noted.outcome == "created"
        return noted.iri if noted.outcome == "created" else None

    def _relation(self, step: RelationStep) -> None:
        subject, end = self._matcher.entity(step.subject), self._matcher.entity(step.object)
        if objection := step.objection or self._wrong_end(subject.iri, step.predicate, end.iri):
            self._change.warn(
                f"{quoted(step.sentence)} ({step.place}) is kept as a note and as related_to. {objection}"
            )
            self._new_note(Payload(text=step.sentence), [subject, end])
        self._state(subject.iri, "related_to" if objection else step.predicate, end.iri)

    def _wrong_end(self, subject: NamedNode, predicate: str, end: NamedNode) -> str | None:
        """The commit would find this too, but only after the search for the step at fault."""
        view = self._change.view
        statement = subject, predicate_named(view, predicate), end
        problems = Inspector(rules_of(view), Evidence(view)).wrong_ends([statement], are_facts=True)
        return next((one.message for one in problems), None) if self._strict else None

    def _row(self, step: RowStep) -> None:
        change, known = self._change, self._matcher.find(step.thing)
        if known is None and step.thing.key:
            self._warn_of_namesakes(step)
        entity = self._matcher.entity(step.thing)
        if known and step.thing.key and step.has_name:
            self._rename(step, entity)
        add_aliases(change, entity.iri, step.aliases, change.scopes)
        for identifier in step.identifiers:
            try:
                add_identifier_to(change, entity.iri, identifier, change.scopes)
            except KgError as error:
                change.warn(f"Left an identifier out of {step.place}: {error.message}")
        if step.description:
            change.set(
                entity.iri, {RDFS.comment: step.description}, editable(change, entity.iri, change.scopes)
            )
        for predicate, values in step.values.items():
            ends = list(map(_literal, values))
            self._set(entity.iri, predicate, ends, replaces=len(ends) == 1, is_new=known is None)
        for link in step.links:
            self._link(link)

    def _warn_of_namesakes(self, step: RowStep) -> None:
        view, name = self._change.before, step.thing.name
        kind = self._matcher.kind(step.thing.kind or ANY_KIND)
        for other in entities_named(view, name):
            if other.kind == kind and other.is_named(name) and not other.identifiers:
                self._change.warn(
                    f"{quoted(name)} ({step.place}) is new, as rows match by key alone. "
                    f"Merge it with {view.iris.ref(other.iri)} if they are one."
                )

    def _rename(self, step: RowStep, entity: Entity) -> None:
        change, name = self._change, step.thing.name
        scopes = editable(change, entity.iri, change.scopes)
        former = change.view.describe(entity.iri, scopes).text(RDFS.label)
        # Two rows whose entities were merged would otherwise take turns at naming it.
        if former != name and not any(one.iri != entity.iri for one in entity.descriptions):
            rename(change, entity.iri, name, scopes)
            change.warn(f"{quoted(former)} is now named {quoted(name)}, by its key at {step.place}.")

    def _link(self, step: LinkStep) -> None:
        if (entity := self._matcher.find(step.thing)) is None:
            return  # Its row was skipped, and that has been reported.
        ends = [self._matcher.entity(target).iri for target in step.targets]
        self._set(entity.iri, step.predicate, ends, replaces=False, is_new=False)

    def _set(
        self,
        entity: NamedNode,
        name: str,
        ends: Sequence[NamedNode | Literal],
        *,
        replaces: bool,
        is_new: bool,
    ) -> None:
        """A value that has left its cell ends, unless it was put there by other means than an import."""
        change, view = self._change, self._change.view
        if len(ends) > 1 and vocabulary_of(view).is_single_valued(predicate_named(view, name)):
            raise invalid(f"{name} holds one value at a time, and the cell has {len(ends)}. Keep one.")
        if not is_new and not replaces:
            slot = Slot(change.scopes, entity, predicate_named(view, name))
            kept = {fact.iri for end in ends for fact in slot.facts_of_value(view, end)}
            self._end_imported(slot, kept)
        for end in ends:
            self._state(entity, name, end, replaces=replaces)

    def _end_imported(self, slot: Slot, kept: Collection[NamedNode]) -> None:
        change, now = self._change, self._change.commit.time
        gone = [one for one in slot.facts(change.view) if one.iri not in kept and self._is_imported(one)]
        if ending := holding_after(change.view, gone, now):
            end_facts(change, ending, now)
            self.counts["ended"] += len(ending)

    def _is_imported(self, fact: Fact) -> bool:
        commit = self._change.view.describe(fact.triples.required_node(PROV.wasGeneratedBy), fact.scopes)
        return commit.text(KGS.operation) == self._change.commit.operation

    def _state(
        self, subject: NamedNode, name: str, end: NamedNode | Literal, *, replaces: bool = False
    ) -> None:
        change = self._change
        predicate = self._predicates.use(name, change.scopes, warn=False)
        since = Interval(change.commit.time)
        stated = state(
            change,
            Statement(change.scopes, subject, predicate, end, since, replaces=replaces, origin=self._source),
        )
        self.counts.update(facts=int(stated.outcome == "created"), ended=len(stated.superseded))


def _literal(value: Value) -> Literal:
    if isinstance(value, date) and not isinstance(value, datetime):
        return Literal(value.isoformat(), datatype=XSD.date)
    return to_literal(value)
