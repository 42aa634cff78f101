"""The kinds and predicates, read from the vocabulary graphs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pyoxigraph import NamedNode, Quad

from kg.model.errors import did_you_mean, invalid, quoted
from kg.model.names import name_key, near_names, snake_case
from kg.model.refs import Iris, local_name, parse_iri
from kg.model.scopes import STORE_WIDE
from kg.model.terms import FIXED_PREFIXES, KGS, OWL, RDF, RDFS, SKOS
from kg.storage.description import Description
from kg.storage.graphs import CORE
from kg.storage.view import View

_PROPERTY_TYPES = {RDF.Property, OWL.ObjectProperty, OWL.DatatypeProperty}
_LOOKS_LIKE_IRI = re.compile(r"[a-z][a-z0-9+.-]*://|urn:", re.IGNORECASE)


@dataclass(frozen=True)
class Definition:
    """A kind or a predicate. It only reads its triples; it keeps no second copy of them."""

    triples: Description
    origin: str

    @property
    def iri(self) -> NamedNode:
        return self.triples.iri

    @property
    def name(self) -> str:
        return local_name(self.iri)

    @property
    def description(self) -> str:
        return self.triples.text(RDFS.comment) or ""

    @property
    def aliases(self) -> list[str]:
        labels = [*self.triples.texts(SKOS.prefLabel), *self.triples.texts(SKOS.altLabel)]
        return [label for label in labels if name_key(label) != name_key(self.name)]

    @property
    def property_schema(self) -> dict[str, Any] | None:
        schema: dict[str, Any] | None = self.triples.value(KGS.propertySchema)
        return schema

    def has_type(self, type: NamedNode) -> bool:
        return type in self.triples.terms(RDF.type)


class Kind(Definition):
    @property
    def parents(self) -> list[NamedNode]:
        return self.triples.nodes(RDFS.subClassOf)


class Predicate(Definition):
    @property
    def single_valued(self) -> bool:
        return self.has_type(OWL.FunctionalProperty)

    @property
    def subject_kinds(self) -> list[NamedNode]:
        return self.triples.nodes(RDFS.domain) or self.triples.nodes(KGS.subjectKind)

    @property
    def object_kinds(self) -> list[NamedNode]:
        return self.triples.nodes(RDFS.range) or self.triples.nodes(KGS.objectKind)


D = TypeVar("D", bound=Definition)


class Definitions(Generic[D]):
    def __init__(self, definitions: Iterable[D], iris: Iris) -> None:
        self._prefix = iris.terms
        self.by_iri: Mapping[NamedNode, D] = {
            one.iri: one for one in sorted(definitions, key=lambda one: one.name)
        }
        # Later entries win, so a name beats another term's alias.
        self._by_key = {name_key(alias): one for one in self.by_iri.values() for alias in one.aliases}
        self._by_key |= {name_key(one.name): one for one in self.by_iri.values()}
        self._by_text = {one.iri.value: one for one in self.by_iri.values()}

    def find(self, text: str) -> D | None:
        """By IRI, or by name or alias in any spelling."""
        return self._by_text.get(text) or self._by_key.get(name_key(self.bare(text)))

    def bare(self, text: str) -> str:
        return text.removeprefix(self._prefix).removeprefix("kg:")

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.by_iri.values()]


class Vocabulary:
    def __init__(self, view: View) -> None:
        self._iris = view.iris
        by_subject: defaultdict[NamedNode, list[Quad]] = defaultdict(list)
        for quad in view.vocabulary_quads():
            if isinstance(quad.subject, NamedNode) and not quad.subject.value.startswith(KGS.iri):
                by_subject[quad.subject].append(quad)
        terms = [
            (
                Description.of(iri, STORE_WIDE, quads),
                "core" if any(q.graph_name == CORE for q in quads) else "defined",
            )
            for iri, quads in by_subject.items()
        ]
        self.kinds = Definitions(
            [Kind(*term) for term in terms if OWL.Class in term[0].terms(RDF.type)], view.iris
        )
        self.predicates = Definitions(
            [Predicate(*term) for term in terms if _PROPERTY_TYPES.intersection(term[0].terms(RDF.type))],
            view.iris,
        )
        self._broader: defaultdict[NamedNode, set[NamedNode]] = defaultdict(set)
        for kind in self.kinds.by_iri.values():
            self._broader[kind.iri].update(kind.parents)
            for equivalent in kind.triples.nodes(OWL.equivalentClass):
                self._broader[kind.iri].add(equivalent)
                self._broader[equivalent].add(kind.iri)

    def kind(self, text: str) -> Kind:
        if kind := self.kinds.find(text):
            return kind
        near = near_names(text, self.kinds.names)
        advice = did_you_mean(near) or f" The kinds include {', '.join(self.kinds.names[:30])}."
        raise invalid(f"There is no kind {quoted(text)}.{advice} define_kind adds one.", near=near)

    def predicate_iri(self, text: str) -> NamedNode:
        """A predicate needs no definition: any name has an IRI, the same for all its spellings."""
        if predicate := self.predicates.find(text):
            return predicate.iri
        name = self.predicates.bare(text)
        if text.startswith((*FIXED_PREFIXES.values(), *(f"{prefix}:" for prefix in FIXED_PREFIXES))):
            raise invalid(f"{quoted(text)} is a term that kg keeps itself. Use a predicate of your own.")
        iri = parse_iri(name) if _LOOKS_LIKE_IRI.match(name) else self._iris.term(snake_case(name))
        if iri in self.kinds.by_iri or iri.value == self._iris.terms:
            raise invalid(
                f"{quoted(text)} cannot be a predicate: it is empty, or names a kind. Choose another name."
            )
        return iri

    def is_single_valued(self, iri: NamedNode) -> bool:
        predicate = self.predicates.by_iri.get(iri)
        return predicate is not None and predicate.single_valued

    def ancestors(self, kind: NamedNode) -> set[NamedNode]:
        """The kind itself, its equivalents and all above them."""
        found, waiting = {kind}, [kind]
        while waiting:
            new = self._broader.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found

    def descendants(self, kind: NamedNode) -> list[NamedNode]:
        return [other for other in self.kinds.by_iri if kind in self.ancestors(other)]

    def name(self, iri: NamedNode) -> str:
        """What a caller would write to mean this term."""
        known = (
            iri.value.startswith(self._iris.terms)
            or iri in self.kinds.by_iri
            or iri in self.predicates.by_iri
        )
        return local_name(iri) if known else iri.value


def vocabulary_of(view: View) -> Vocabulary:
    return view.from_vocabulary(Vocabulary)


def used_predicates(view: View) -> set[NamedNode]:
    """Those that visible facts use without a definition."""
    defined = vocabulary_of(view).predicates.by_iri
    return {used.iri for used in view.having(RDF.type, KGS.UsedPredicate) if used.iri not in defined}
