"""Decides whether each property is for objects, for data or for annotations. OWL 2 DL allows only one."""

from collections.abc import Iterable, Iterator, Sequence

from pyoxigraph import Literal, NamedNode

from kg.formats.owl.mapping_tables import RESERVED
from kg.interchange.trees import Items, Node, Tree
from kg.model.terms import OWL, RDF, RDFS, SKOS, XSD

OBJECT, DATA, ANNOTATION = OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty
PROPERTY_TYPES = (OBJECT, DATA, ANNOTATION, RDF.Property)
CLASS_TYPES = (OWL.Class, RDFS.Class)
FOR_OBJECTS_ONLY = {
    *(OWL.InverseFunctionalProperty, OWL.TransitiveProperty, OWL.SymmetricProperty),
    *(OWL.AsymmetricProperty, OWL.ReflexiveProperty, OWL.IrreflexiveProperty),
}
BUILT_IN_PROPERTIES = {
    **dict.fromkeys((RDFS.label, RDFS.comment, RDFS.seeAlso, RDFS.isDefinedBy, OWL.deprecated), ANNOTATION),
    **dict.fromkeys(
        (OWL.versionInfo, OWL.priorVersion, OWL.backwardCompatibleWith, OWL.incompatibleWith), ANNOTATION
    ),
    **dict.fromkeys((OWL.topObjectProperty, OWL.bottomObjectProperty), OBJECT),
    **dict.fromkeys((OWL.topDataProperty, OWL.bottomDataProperty), DATA),
}
BUILT_IN_DATATYPES = {RDFS.Literal, RDF.PlainLiteral, RDF.XMLLiteral, RDF.langString, OWL.real, OWL.rational}

# The evidence, strongest first.
_DECLARED, _IN_AXIOM, _ON_TERM, _USED = range(4)
_ORDER = (OBJECT, DATA, ANNOTATION)
Evidence = tuple[Node | None, int, NamedNode]


def is_reserved(iri: NamedNode) -> bool:
    return iri.value.startswith(RESERVED)


def typed(axioms: Iterable[Tree], *types: NamedNode) -> set[NamedNode]:
    found = (one.subject for one in axioms if one.predicate == RDF.type and one.object in types)
    return {subject for subject in found if isinstance(subject, NamedNode)}


class PropertyTypes:
    """`uses` are the predicates of facts, each with whether its object was a value."""

    def __init__(self, axioms: Sequence[Tree], uses: Iterable[tuple[NamedNode, bool]]) -> None:
        self.datatypes = typed(axioms, RDFS.Datatype) | BUILT_IN_DATATYPES
        self._terms = typed(axioms, *PROPERTY_TYPES, *CLASS_TYPES, RDFS.Datatype, OWL.Ontology)
        evidence: list[Evidence] = [(iri, _USED, DATA if is_value else OBJECT) for iri, is_value in uses]
        evidence += (one for tree in axioms for one in self._evidence(tree))
        best: dict[NamedNode, tuple[int, int]] = {}
        for iri, rank, type in evidence:
            if isinstance(iri, NamedNode):
                best[iri] = min(best.get(iri, (_USED + 1, 0)), (rank, _ORDER.index(type)))
        self._types = {iri: _ORDER[index] for iri, (_, index) in best.items()} | BUILT_IN_PROPERTIES
        self._spread([one for one in axioms if one.predicate in (RDFS.subPropertyOf, OWL.equivalentProperty)])

    def of(self, iri: NamedNode) -> NamedNode:
        return self._types.get(iri, OBJECT)

    def is_datatype(self, node: Node | None) -> bool:
        if isinstance(node, Tree):
            return node.get(RDF.type) in (RDFS.Datatype, OWL.DataRange)
        return isinstance(node, NamedNode) and (node in self.datatypes or node.value.startswith(XSD.iri))

    def _evidence(self, tree: Tree) -> Iterator[Evidence]:
        subject, on = tree.subject, tree.get(OWL.onProperty)
        for predicate, end in tree.properties:
            if predicate == RDF.type and end in _ORDER:
                yield subject, _DECLARED, _ORDER[_ORDER.index(end)]
            elif predicate == OWL.propertyChainAxiom or (predicate == RDF.type and end in FOR_OBJECTS_ONLY):
                yield subject, _IN_AXIOM, OBJECT
            elif predicate == OWL.inverseOf:
                yield from ((one, _IN_AXIOM, OBJECT) for one in (subject, end))
            elif predicate in (
                RDFS.range,
                OWL.someValuesFrom,
                OWL.allValuesFrom,
                OWL.onClass,
                OWL.onDataRange,
            ):
                if end != RDFS.Resource:
                    yield on or subject, _IN_AXIOM, DATA if self.is_datatype(end) else OBJECT
            elif predicate == OWL.hasValue:
                yield on, _IN_AXIOM, DATA if isinstance(end, Literal) else OBJECT
            elif not is_reserved(predicate):
                if subject in self._terms or tree.annotated or predicate.value.startswith(SKOS.iri):
                    yield predicate, _ON_TERM, ANNOTATION
                yield predicate, _USED, DATA if isinstance(end, Literal) else OBJECT
            for below in end.items if isinstance(end, Items) else [end]:
                if isinstance(below, Tree):
                    yield from self._evidence(below)

    def _spread(self, links: list[Tree]) -> None:
        """A property of which nothing is known is like those that it is under, above or equivalent to."""
        pairs = [
            (one.subject, one.object)
            for one in links
            if isinstance(one.subject, NamedNode) and isinstance(one.object, NamedNode)
        ]
        pairs += [(second, first) for first, second in pairs]
        while new := {
            other: self._types[known]
            for known, other in pairs
            if known in self._types and other not in self._types
        }:
            self._types |= new
