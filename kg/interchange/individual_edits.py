"""Applies what an edited export says of individuals to the memory, as an agent's writes would."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pyoxigraph import Literal, NamedNode

from kg.corrections.identity import AddIdentifier, UpdateEntity, add_identifier, update_entity
from kg.interchange.profile import without_companion
from kg.interchange.property_types import is_reserved
from kg.interchange.trees import Tree
from kg.memory.ending import end_facts, holding_after
from kg.memory.entities import read_entity
from kg.memory.merges import survivor
from kg.memory.payloads import Payload
from kg.memory.slots import Slot
from kg.memory.writer import Writer, blaming
from kg.memory.written import PayloadWritten
from kg.model import limits
from kg.model.refs import local_name
from kg.model.scopes import EVERYTHING, Role, ScopeSet
from kg.model.terms import OWL, RDF, RDFS, SKOS
from kg.model.values import from_literal
from kg.ontology.vocabulary import vocabulary_of
from kg.operations.parsing import parse_request
from kg.operations.schemas import input_schema
from kg.storage.change import Change

_DETAILS = (RDF.type, RDFS.label, RDFS.comment, SKOS.altLabel, SKOS.exactMatch)


class IndividualEdits:
    def __init__(self, change: Change, source: str | None) -> None:
        self._change, self._source, self._own_scopes = change, source, change.scopes
        self._entities: dict[NamedNode, NamedNode] = {}
        """Those that the file's new individuals became."""
        self._scopes_left: dict[tuple[NamedNode, NamedNode], ScopeSet] = {}
        self.created = self.stated = self.ended = 0

    def apply(self, added: Sequence[Tree], removed: Sequence[Tree], new: set[NamedNode]) -> None:
        """Every axiom is about a named individual."""
        for one in removed:
            if one.predicate not in _DETAILS:
                self._end(one)
        details, lost = (
            _by_subject(one for one in side if one.predicate in _DETAILS) for side in (added, removed)
        )
        for iri in dict.fromkeys([*details, *lost]):
            with blaming(local_name(iri)):
                if iri in new:
                    self._create(iri, details[iri])
                else:
                    self._update(iri, details[iri], lost[iri])
        for one in added:
            if one.predicate not in _DETAILS:
                with blaming(one.key[: limits.TERM_CHARACTERS]):
                    self._state(one, new)

    def _write(self, scopes: ScopeSet, **payload: object) -> PayloadWritten:
        self._change.write_to(scopes)
        self._change.see([EVERYTHING])
        given = parse_request(Payload, input_schema(Payload), {**payload, "source": self._source})
        return Writer(self._change, given).write()

    def _kinds(self, said: Iterable[Tree]) -> list[str]:
        """The narrowest first."""
        vocabulary = vocabulary_of(self._change.view)
        types = [
            one.object for one in said if one.predicate == RDF.type and one.object != OWL.NamedIndividual
        ]
        kinds = [one for one in types if isinstance(one, NamedNode) and one in vocabulary.kinds.by_iri]
        kinds.sort(key=lambda kind: -len(vocabulary.ancestors(kind)))
        if types and (not kinds or any(one not in vocabulary.ancestors(kinds[0]) for one in types)):
            self._change.warn("An entity has one kind, so further classes of an individual were left out.")
        return [kind.value for kind in kinds]

    def _create(self, iri: NamedNode, said: list[Tree]) -> None:
        if not (kinds := self._kinds(said)):
            self._change.warn(
                f"The individual {local_name(iri)} has no class, and was left out. Give it one."
            )
            return
        name, *others = _values(said, RDFS.label) or [local_name(iri).replace("_", " ")]
        entity = {
            "name": name,
            "kind": kinds[0],
            "aliases": others + _values(said, SKOS.altLabel),
            "description": "\n\n".join(_values(said, RDFS.comment)) or None,
            "identifiers": [{"type": "iri", "value": one} for one in _values(said, SKOS.exactMatch)],
        }
        [written] = self._write(self._own_scopes, entities=[entity]).entities
        self._entities[iri] = NamedNode(written.iri)
        self.created += written.outcome == "created"

    def _update(self, iri: NamedNode, said: list[Tree], lost: list[Tree]) -> None:
        change = self._change
        entity = read_entity(change.view, survivor(change.view, iri))
        if entity is None:
            return
        if _values(lost, RDF.type) and _values(lost, RDFS.label) and not said:
            change.warn(
                f"{entity.name}'s facts were ended, but the entity stays in history. forget erases it."
            )
            return
        ref, names = entity.iri.value, _values(said, RDFS.label)
        name = names.pop(0) if names and _values(lost, RDFS.label) else None
        comments = _values(said, RDFS.comment)
        description = "\n\n".join(comments) if comments or _values(lost, RDFS.comment) else None
        kind = next(iter(self._kinds(said)), None)
        update_entity(change, UpdateEntity(ref=ref, name=name, kind=kind, description=description))
        for alias in names + _values(said, SKOS.altLabel):
            add_identifier(change, AddIdentifier(ref=ref, value=alias))
        for match in _values(said, SKOS.exactMatch):
            add_identifier(change, AddIdentifier(ref=ref, value=match, type="iri"))
        for said_here in entity.descriptions:
            if change.caller.may(Role.EDITOR, said_here.scopes) and (gone := _values(lost, SKOS.altLabel)):
                aliases = change.view.describe(said_here.iri, said_here.scopes).texts(SKOS.altLabel)
                change.set(
                    said_here.iri, {SKOS.altLabel: [a for a in aliases if a not in gone]}, said_here.scopes
                )

    def _end(self, one: Tree) -> None:
        change, subject, predicate, end = self._change, one.subject, one.predicate, one.object
        assert isinstance(subject, NamedNode) and predicate and isinstance(end, NamedNode | Literal)
        view, now = change.view, change.commit.time
        for scopes in view.scope_sets:
            slot = Slot(scopes, survivor(view, subject, scopes), predicate)
            if facts := holding_after(view, slot.facts_of_value(view, end), now):
                change.caller.require(Role.EDITOR, scopes)
                end_facts(change, facts, now)
                self._scopes_left[subject, predicate] = scopes
                self.ended += len(facts)

    def _state(self, one: Tree, new: set[NamedNode]) -> None:
        """A value that takes another's place goes to the scope that the other was in."""
        subject, predicate, end = one.subject, one.predicate, one.object
        assert isinstance(subject, NamedNode) and predicate
        if is_reserved(predicate) or not isinstance(end, NamedNode | Literal):
            self._change.warn(
                f"The memory cannot hold {one.key[:300]}, so it was left out. merge joins entities."
            )
            return
        if any(iri in new and iri not in self._entities for iri in (subject, end)):
            return
        predicate = without_companion(predicate)
        fact: dict[str, object] = {
            "subject": self._entities.get(subject, subject).value,
            "predicate": predicate.value,
        }
        if isinstance(end, Literal):
            fact["value"] = from_literal(end)
        else:
            fact["object"] = self._entities.get(end, end).value
        [written] = self._write(
            self._scopes_left.get((subject, predicate), self._own_scopes), facts=[fact]
        ).facts
        self.stated += written.outcome == "created"


def _by_subject(axioms: Iterable[Tree]) -> defaultdict[NamedNode, list[Tree]]:
    grouped = defaultdict(list)
    for one in axioms:
        assert isinstance(one.subject, NamedNode)
        grouped[one.subject].append(one)
    return grouped


def _values(said: Iterable[Tree], predicate: NamedNode) -> list[str]:
    ends = (one.object for one in said if one.predicate == predicate)
    return sorted(end.value for end in ends if isinstance(end, NamedNode | Literal) and end.value.strip())
