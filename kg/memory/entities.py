"""An entity as a view sees it: its descriptions in every visible scope set, and those merged into it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyoxigraph import NamedNode

from kg.memory.individuals import classes_in, description_in, name_in, names_in
from kg.memory.merges import members
from kg.model.names import name_key
from kg.model.refs import derived_id
from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, RDF, RDFS, SKOS
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.description import Description
from kg.storage.periods import ASSERTED, PROPOSED
from kg.storage.view import View

ALIAS = "alias"
CASELESS_IDENTIFIERS = {"email", "username", "domain", "github", "wikidata"}


@dataclass(frozen=True, order=True)
class Identifier:
    type: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Identifier":
        type, _, value = text.partition(":")
        return cls(type, value)

    def __str__(self) -> str:
        return f"{self.type}:{self.value}"

    def matches(self, other: "Identifier") -> bool:
        if self.type in CASELESS_IDENTIFIERS:
            return (self.type, self.value.casefold()) == (other.type, other.value.casefold())
        return self == other


@dataclass(frozen=True)
class Entity:
    iri: NamedNode
    name: str
    kind: NamedNode | None
    """None only for an imported resource without a class."""
    descriptions: Sequence[Description] = ()
    """Its own come first. An imported resource has none until it is given an alias or the like."""
    imported: Sequence[Description] = ()
    """What user graphs say of it, and of those merged into it."""
    classes: Sequence[NamedNode] = ()
    """Those that user graphs give it. Unlike a record, an individual may have several."""

    @property
    def scope_sets(self) -> list[ScopeSet]:
        return list(dict.fromkeys(one.scopes for one in self.descriptions))

    @property
    def names(self) -> list[str]:
        """Its name in each scope set, and the names of those merged into it."""
        return list(dict.fromkeys([self.name, *self._texts(RDFS.label)]))

    @property
    def aliases(self) -> list[str]:
        return sorted({*self.names, *self._texts(SKOS.altLabel), *names_in(self.imported)} - {self.name})

    @property
    def identifiers(self) -> list[Identifier]:
        return sorted({Identifier.parse(text) for text in self._texts(KGS.identifier)})

    @property
    def description(self) -> str | None:
        return next(iter(self._texts(RDFS.comment)), None) or description_in(self.imported)

    @property
    def confidence(self) -> float:
        stated = (one.value(KGS.confidence) for one in self.descriptions)
        return next((float(value) for value in stated if value is not None), 1.0)

    @property
    def trust(self) -> str:
        """Proposed only while all that describes it is."""
        stated = {one.text(KGS.trust) for one in self.descriptions}
        return PROPOSED if stated == {PROPOSED} and not self.imported else ASSERTED

    def is_named(self, text: str) -> bool:
        return name_key(text) in map(name_key, self.names)

    def is_called(self, text: str) -> bool:
        return name_key(text) in map(name_key, [self.name, *self.aliases])

    def _texts(self, predicate: NamedNode) -> list[str]:
        return [text for one in self.descriptions for text in one.texts(predicate)]


def is_entity(description: Description) -> bool:
    return bool(description.terms(KGS.nameKey))


def self_iri(view: View) -> NamedNode:
    return view.iris.record("entities", derived_id("user", view.caller.user))


def read_entity(view: View, iri: NamedNode, scopes: ScopeSet | None = None) -> Entity | None:
    """None if `iri` is no visible entity. With `scopes`, only what that scope set says."""

    def described(member: NamedNode) -> list[Description]:
        found = view.descriptions(member) if scopes is None else [view.describe(member, scopes)]
        return list(filter(is_entity, found))

    own, said = described(iri), _imported(view, iri, scopes)
    if not own and not said:
        return Entity(iri, view.caller.user, view.iris.term("Person")) if iri == self_iri(view) else None
    classes = classes_in(view, said) if said else []
    if not own:
        return Entity(iri, name_in(iri, said), next(iter(classes), None), (), said, classes)
    others = members(view, iri, scopes)[1:]
    merged = [one for member in others for one in described(member)]
    said += [one for member in others for one in _imported(view, member, scopes)]
    kind = own[0].node(RDF.type) or own[0].node(KGS.kindBeforeMerge)
    return Entity(iri, own[0].text(RDFS.label) or "", kind, own + merged, said, classes)


def _imported(view: View, iri: NamedNode, scopes: ScopeSet | None) -> list[Description]:
    said = [] if view.iris.collection(iri) else view.imported(iri)
    return [one for one in said if scopes is None or one.scopes <= scopes]


def kind_name(view: View, entity: Entity) -> str | None:
    return vocabulary_of(view).name(entity.kind) if entity.kind else None


def is_of_kind(view: View, entity: Entity, kind: NamedNode) -> bool:
    return any(kind in vocabulary_of(view).ancestors(one) for one in (entity.kind, *entity.classes) if one)
