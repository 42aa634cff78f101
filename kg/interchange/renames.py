"""Tells a renamed term from one that was deleted and another that was added."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pyoxigraph import NamedNode

from kg.interchange.stamp import EXPORT, term_id
from kg.interchange.trees import Node, Tree
from kg.model.terms import OWL, RDF, RDFS

Renames = dict[NamedNode, NamedNode]


def subjects(axioms: Iterable[Tree]) -> set[NamedNode]:
    return {one.subject for one in axioms if isinstance(one.subject, NamedNode)}


def find_renames(before: Sequence[Tree], after: Sequence[Tree]) -> Renames:
    """From the old IRI to the new. Several old ones lead to one new one if terms were merged."""
    old, new = subjects(before), subjects(after)
    vanished: dict[Node, NamedNode] = {term_id(iri): iri for iri in old - new}
    renames: Renames = {
        vanished[one.object]: one.subject
        for one in after
        if one.predicate == EXPORT.id and one.object in vanished and isinstance(one.subject, NamedNode)
    }
    gone = _by_description(before, old - new - renames.keys())
    arrived = _by_description(after, new - old - set(renames.values()))
    for description, iris in gone.items():
        if len(iris) == 1 and len(arrived.get(description, ())) == 1:
            renames[iris[0]] = arrived[description][0]
    return renames


def _by_description(axioms: Iterable[Tree], among: set[NamedNode]) -> dict[object, list[NamedNode]]:
    """For an editor that drops the id: a term is known by its comment, and an individual by its label."""
    said: defaultdict[NamedNode, defaultdict[NamedNode | None, set[Node]]] = defaultdict(
        lambda: defaultdict(set)
    )
    for one in axioms:
        if isinstance(one.subject, NamedNode) and one.subject in among:
            said[one.subject][one.predicate].add(one.object)
    found: defaultdict[object, list[NamedNode]] = defaultdict(list)
    for iri, about in said.items():
        if texts := about[RDFS.label if OWL.NamedIndividual in about[RDF.type] else RDFS.comment]:
            found[frozenset(texts), frozenset(about[RDF.type])].append(iri)
    return found
