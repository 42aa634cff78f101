"""One kind or predicate in full."""

from collections.abc import Iterable
from typing import Any, Literal

from pyoxigraph import NamedNode

from kg.model import limits
from kg.model.errors import did_you_mean, not_found, quoted
from kg.model.names import name_key, near_names
from kg.model.terms import OWL, RDFS, SKOS
from kg.ontology.describe import (
    KindSummary,
    PredicateSummary,
    fact_counts,
    instance_counts,
    summarise_kind,
    summarise_predicate,
)
from kg.ontology.shapes import DerivedShapes
from kg.ontology.vocabulary import Definition, Kind, used_predicates, vocabulary_of
from kg.operations.arguments import Answer, Name, Read, Reply, required, unless_empty
from kg.operations.declaration import Effect, operation
from kg.storage.description import Description
from kg.storage.view import View


class DescribeTerm(Read):
    name: Name = required("A kind or a predicate: its name in any spelling, an alias or its IRI.")


class TermDetails(Answer):
    label: str | None
    parents: list[str]
    children: list[str]
    more_children: int | None = unless_empty()
    equivalents: list[str]
    close_matches: list[str]
    property_schema: dict[str, Any] | None
    shape: str | None
    """Its own constraints as SHACL, in Turtle."""

    @classmethod
    def variants(cls) -> list[type[Reply]]:
        return [KindDetails, PredicateDetails] if cls is TermDetails else [cls]


class KindDetails(TermDetails, KindSummary):
    type: Literal["kind"] = "kind"
    count_with_children: int
    subject_of: list[str]
    object_of: list[str]


class PredicateDetails(TermDetails, PredicateSummary):
    type: Literal["predicate"] = "predicate"
    inverse: str | None
    transitive: bool
    symmetric: bool


@operation(group="ontology", effect=Effect.READ)
def describe_term(view: View, request: DescribeTerm) -> TermDetails:
    """One kind or predicate in full: its parents, children, equivalents, shape and count."""
    vocabulary, name = vocabulary_of(view), request.name
    kind, predicate = vocabulary.kinds.find(name), _predicate_named(view, name)
    # `Status` and `status` can both exist, and then the capital tells them apart.
    if kind and (not predicate or vocabulary.kinds.bare(name)[:1].isupper()):
        return _kind(view, kind)
    if predicate:
        return _predicate(view, predicate)
    names = [
        *vocabulary.kinds.names,
        *vocabulary.predicates.names,
        *map(vocabulary.name, used_predicates(view)),
    ]
    near = near_names(name, names)
    raise not_found(
        f"There is no kind or predicate {quoted(name)}.{did_you_mean(near)} describe_ontology lists them.",
        near=near,
    )


def _predicate_named(view: View, name: str) -> Definition | None:
    vocabulary = vocabulary_of(view)
    if defined := vocabulary.predicates.find(name):
        return defined
    for iri in sorted(used_predicates(view), key=str):
        if name_key(vocabulary.name(iri)) == name_key(vocabulary.predicates.bare(name)):
            return Definition(Description(iri, frozenset(), {}), "used")
    return None


def _kind(view: View, kind: Kind) -> KindDetails:
    vocabulary = vocabulary_of(view)
    counts, above = instance_counts(view, vocabulary.descendants(kind.iri)), vocabulary.ancestors(kind.iri)
    predicates = vocabulary.predicates.by_iri.values()
    return KindDetails(
        **dict(summarise_kind(vocabulary, kind, counts.get(kind.iri, 0)))
        | _details(view, kind, vocabulary.kinds.by_iri.values(), RDFS.subClassOf, OWL.equivalentClass),
        count_with_children=sum(counts.values()),
        subject_of=[one.name for one in predicates if above.intersection(one.subject_kinds)],
        object_of=[one.name for one in predicates if above.intersection(one.object_kinds)],
    )


def _predicate(view: View, predicate: Definition) -> PredicateDetails:
    vocabulary, iri = vocabulary_of(view), predicate.iri
    others = vocabulary.predicates.by_iri.values()
    inverses = predicate.triples.nodes(OWL.inverseOf) + _pointing_at(iri, OWL.inverseOf, others)
    return PredicateDetails(
        **dict(summarise_predicate(vocabulary, iri, fact_counts(view).get(iri, 0))),
        **_details(view, predicate, others, RDFS.subPropertyOf, OWL.equivalentProperty),
        inverse=vocabulary.name(inverses[0]) if inverses else None,
        transitive=predicate.has_type(OWL.TransitiveProperty),
        symmetric=predicate.has_type(OWL.SymmetricProperty),
    )


def _details(
    view: View, term: Definition, others: Iterable[Definition], narrows: NamedNode, equals: NamedNode
) -> dict[str, Any]:
    def names(iris: Iterable[NamedNode]) -> list[str]:
        return list(dict.fromkeys(map(vocabulary_of(view).name, iris)))

    def both_ways(relation: NamedNode) -> list[str]:
        return names(term.triples.nodes(relation) + _pointing_at(term.iri, relation, others))

    children = names(_pointing_at(term.iri, narrows, others))
    return {
        "label": term.triples.text(SKOS.prefLabel),
        "parents": names(term.triples.nodes(narrows)),
        "children": children[: limits.PAGE_ITEMS],
        "more_children": len(children[limits.PAGE_ITEMS :]) or None,
        "equivalents": both_ways(equals),
        "close_matches": both_ways(SKOS.closeMatch),
        "property_schema": term.property_schema,
        "shape": DerivedShapes(view).as_turtle(term),
    }


def _pointing_at(iri: NamedNode, relation: NamedNode, terms: Iterable[Definition]) -> list[NamedNode]:
    return [term.iri for term in terms if iri in term.triples.terms(relation)]
