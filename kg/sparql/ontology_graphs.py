"""The graph of an imported ontology holds vocabulary, which no update changes, and perhaps individuals."""

from collections.abc import Iterable

from pyoxigraph import NamedNode, Quad

from kg.memory.individuals import is_individual_class
from kg.model.errors import KgError, invalid
from kg.model.terms import OWL, RDF, RDFS
from kg.ontology.axioms import is_built_in
from kg.ontology.vocabulary import vocabulary_of
from kg.storage.graphs import UserGraph
from kg.storage.view import View

_SAID_OF_INDIVIDUALS = {
    *(RDFS.label, RDFS.comment, RDFS.seeAlso, RDFS.isDefinedBy, RDF.value),
    *(OWL.sameAs, OWL.differentFrom, OWL.deprecated),
}


def is_vocabulary(view: View, about: Iterable[Quad]) -> bool:
    """Whether the subject of these quads is a term, a shape, an ontology or part of an axiom."""
    vocabulary = vocabulary_of(view)
    return any(
        _defines(quad) or (isinstance(quad.subject, NamedNode) and vocabulary.term(quad.subject))
        for quad in about
    )


def _defines(quad: Quad) -> bool:
    if quad.predicate == RDF.type:
        return isinstance(quad.object, NamedNode) and not is_individual_class(quad.object)
    return is_built_in(quad.predicate) and quad.predicate not in _SAID_OF_INDIVIDUALS


def changes_the_vocabulary(graph: UserGraph, subject: object) -> KgError:
    return invalid(
        f"{graph.name} is an imported ontology, and this would change what the vocabulary says of {subject}. "
        "Only its individuals are open to updates. Change the rest with import_rdf, where replace and an "
        "empty file remove it all, or with define_kind or define_predicate."
    )
