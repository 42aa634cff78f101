"""The facts that a document's links and observations stand for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pyoxigraph import Literal, NamedNode

from kg.documents.markdown import Link, Observation
from kg.documents.targets import Target
from kg.memory.documents import Document
from kg.memory.entities import Entity, is_of_kind, read_entity
from kg.memory.facts import Fact
from kg.memory.merges import end_in_force, survivor
from kg.memory.naming import create
from kg.memory.payloads import EntityDetails
from kg.memory.predicates import Predicates
from kg.memory.resolving import best_named, entities_named
from kg.model.errors import KgError, quoted
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS
from kg.ontology.constraints import A_RESOURCE, Choice, constraints_of
from kg.ontology.definitions import Predicate
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.change import Change
from kg.storage.view import View


@dataclass(frozen=True)
class Claim:
    subject: NamedNode
    predicate: NamedNode
    object: NamedNode | Literal
    attributes: dict[str, Any] = field(default_factory=dict, compare=False)


def claim_of(view: View, fact: Fact) -> Claim:
    """As a document would make it today, after any merges."""
    subject, end = survivor(view, fact.subject, fact.scopes), end_in_force(view, fact.object, fact.scopes)
    return Claim(subject, fact.predicate, end)


def defined_predicate(view: View, words: str) -> Predicate | None:
    """A document's text is never refused, so a name that several predicates share means none."""
    found = vocabulary_of(view).predicates.candidates(words)
    return found[0] if len(found) == 1 else None


def entity_of_kind(change: Change, name: str, kinds: list[NamedNode], scopes: ScopeSet) -> Entity | None:
    """The one of that name. It is made if there is one kind to make it of, and that needs no properties."""
    view, vocabulary = change.view, vocabulary_of(change.view)
    named = entities_named(view, name, scopes)
    if fitting := [one for one in named if any(is_of_kind(view, one, kind) for kind in kinds)]:
        return best_named(name, fitting)[0]
    lineage = filter(None, map(vocabulary.kinds.by_iri.get, vocabulary.ancestors(kinds[0])))
    if len(kinds) > 1 or any((kind.property_schema or {}).get("required") for kind in lineage):
        return None
    return create(change, name, kinds[0], EntityDetails())


class Claims:
    """Those of one document, which is in the scopes being written."""

    def __init__(self, change: Change, document: Document, predicates: Predicates) -> None:
        self._change, self._view, self._document = change, change.view, document
        self._predicates, self._rules = predicates, constraints_of(change.view)

    def of_observation(self, observation: Observation) -> Claim:
        """Its category is the predicate, unless that has rules which a line of text could break."""
        known = defined_predicate(self._view, observation.category)
        has_rules = known and (self._rules.ends(known.iri) or known.property_schema or known.single_valued)
        predicate = None if has_rules else self._predicate(observation.category)
        predicate = predicate or self._predicates.use("observation", self._document.scopes, warn=False)
        details = {"category": observation.category, "tags": list(observation.tags)}
        attributes = {
            name: value for name, value in (details | {"context": observation.context}).items() if value
        }
        return Claim(self._document.iri, predicate, Literal(observation.text), attributes)

    def of_link(self, link: Link, target: Target) -> Iterator[Claim]:
        own, term = self._document.iri, self._view.iris.term
        if target.document and target.document.iri != own:
            yield Claim(own, term("links_to"), target.document.iri)
        if entity := target.entity:
            is_document = is_of_kind(self._view, entity, term("Document"))
            yield Claim(own, term("links_to" if is_document else "mentions"), entity.iri)
        if target and link.predicate and (typed := self._typed(link, link.predicate, target)):
            yield typed

    def of_type(self) -> Iterator[Claim]:
        for entity in self._described(self._document):
            yield Claim(self._document.iri, self._view.iris.term("mentions"), entity)

    def _typed(self, link: Link, words: str, target: Target) -> Claim | None:
        """Several words are prose, as in `see also`, unless they name a defined predicate."""
        known = defined_predicate(self._view, words)
        if (" " in words and not known) or (predicate := self._predicate(words)) is None:
            return None
        document, linked = self._document, target.document
        ends = [
            *(self._described(linked) if linked else ()),
            *(one.iri for one in (target.entity, linked) if one),
        ]
        # A document may stand for the thing that it is named after. An entity of another kind may not.
        rules = self._rules.ends(predicate)
        end = self._fitting(ends, linked.title if linked else None, rules.object)
        subject = end and self._fitting(
            [*self._described(document), document.iri], document.title, rules.subject
        )
        if not subject or not end or (known and (known.property_schema or {}).get("required")):
            self._change.warn(
                f"{quoted(document.path)}: {quoted(f'{words} [[{link.target}]]')} does not fit the "
                f"definition of {quoted(words)}, so it is a plain link. describe_term shows what that takes."
            )
            return None
        return Claim(subject, predicate, end, {"context": link.context} if link.context else {})

    def _described(self, document: Document) -> list[NamedNode]:
        found = (survivor(self._view, one, document.scopes) for one in document.triples.nodes(KGS.describes))
        return [one for one in found if self._view.describe(one, document.scopes)]

    def _fitting(self, iris: list[NamedNode], name: str | None, rules: Sequence[Choice]) -> NamedNode | None:
        view, scopes = self._view, self._document.scopes
        rules = [one for one in rules if one != A_RESOURCE]

        def fits(entity: Entity | None) -> NamedNode | None:
            if entity and all(any(is_of_kind(view, entity, kind) for kind in one.kinds) for one in rules):
                return entity.iri
            return None

        if found := next(filter(None, (fits(read_entity(view, iri, scopes)) for iri in iris)), None):
            return found
        if name and rules and rules[0].kinds:
            return fits(entity_of_kind(self._change, name, list(rules[0].kinds), scopes))
        return None

    def _predicate(self, words: str) -> NamedNode | None:
        try:
            return self._predicates.use(words, self._document.scopes, warn=False)
        except KgError:  # Such as the name of a kind.
            return None
