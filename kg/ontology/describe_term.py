"""One kind or predicate in full."""

from collections.abc import Iterable
from typing import Any, Literal

from pyoxigraph import NamedNode

from kg.model import limits
from kg.model.terms import OWL, RDFS, SKOS
from kg.ontology.constraints import Choice, constraints_of
from kg.ontology.counts import fact_counts, instance_counts
from kg.ontology.definitions import Definition, Kind
from kg.ontology.demands import demands_of
from kg.ontology.describe import KindSummary, PredicateSummary, summarise_kind, summarise_predicate
from kg.ontology.shapes import rules_of
from kg.ontology.vocabulary import term_named, vocabulary_of
from kg.operations.arguments import Answer, Name, Read, Reply, required, unless_empty
from kg.operations.declaration import Effect, operation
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
    rules: list[str]
    """Its own constraints in words, other than its property_schema."""

    @classmethod
    def variants(cls) -> list[type[Reply]]:
        return [KindDetails, PredicateDetails] if cls is TermDetails else [cls]


class SchemaVersion(Reply):
    version: int | str | None
    definition: dict[str, Any]


class KindDetails(TermDetails, KindSummary):
    type: Literal["kind"] = "kind"
    count_with_children: int
    subject_of: list[str]
    object_of: list[str]
    disjoint_with: list[str]
    schema_versions: list[SchemaVersion]
    """Oldest first. The last is in force."""


class PredicateDetails(TermDetails, PredicateSummary):
    type: Literal["predicate"] = "predicate"
    inverse: str | None
    transitive: bool
    symmetric: bool


@operation(group="ontology", effect=Effect.READ)
def describe_term(view: View, request: DescribeTerm) -> TermDetails:
    """One kind or predicate in full: its parents, children, equivalents, shape and count."""
    term = term_named(view, request.name)
    return _kind(view, term) if isinstance(term, Kind) else _predicate(view, term)


def _kind(view: View, kind: Kind) -> KindDetails:
    vocabulary = vocabulary_of(view)
    counts, above = instance_counts(view, vocabulary.descendants(kind.iri)), vocabulary.ancestors(kind.iri)
    ends = {iri: constraints_of(view).stated_ends(iri) for iri in vocabulary.predicates.by_iri}

    def taking(choices: dict[NamedNode, tuple[Choice, ...]]) -> list[str]:
        fitting = (
            iri for iri, all_of in choices.items() if all_of and all(above & {*one.kinds} for one in all_of)
        )
        return list(map(vocabulary.name, fitting))[: limits.PAGE_ITEMS]

    return KindDetails(
        **dict(summarise_kind(vocabulary, kind, counts.get(kind.iri, 0)))
        | _details(view, kind, vocabulary.kinds.by_iri.values(), RDFS.subClassOf, OWL.equivalentClass),
        count_with_children=sum(counts.values()),
        subject_of=taking({iri: one.subject for iri, one in ends.items()}),
        object_of=taking({iri: one.object for iri, one in ends.items()}),
        disjoint_with=sorted(map(vocabulary.name, constraints_of(view).disjoint.get(kind.iri, ()))),
        schema_versions=[SchemaVersion(**one) for one in kind.schema_versions],
    )


def _predicate(view: View, predicate: Definition) -> PredicateDetails:
    vocabulary, iri = vocabulary_of(view), predicate.iri
    others = vocabulary.predicates.by_iri.values()
    inverses = predicate.triples.nodes(OWL.inverseOf) + _pointing_at(iri, OWL.inverseOf, others)
    return PredicateDetails(
        **dict(summarise_predicate(view, iri, fact_counts(view).get(iri, 0)))
        | _details(view, predicate, others, RDFS.subPropertyOf, OWL.equivalentProperty),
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
        "label": term.label,
        "description": term.description,
        "aliases": term.aliases or None,
        "parents": names(term.triples.nodes(narrows)),
        "children": children[: limits.PAGE_ITEMS],
        "more_children": len(children[limits.PAGE_ITEMS :]) or None,
        "equivalents": both_ways(equals),
        "close_matches": both_ways(SKOS.closeMatch),
        "property_schema": term.property_schema,
        "shape": rules_of(view).as_turtle(term),
        "rules": demands_of(constraints_of(view), term.iri),
    }


def _pointing_at(iri: NamedNode, relation: NamedNode, terms: Iterable[Definition]) -> list[NamedNode]:
    return [term.iri for term in terms if iri in term.triples.terms(relation)]
