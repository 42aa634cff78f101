"""Runs pyshacl on a few triples at a time. Import it late: rdflib and pyshacl take half a second to load."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import rdflib
from pyoxigraph import BlankNode, Literal, NamedNode
from pyshacl import ShapesGraph
from pyshacl.constraints import CONSTRAINT_PARAMETERS_MAP
from pyshacl.pytypes import SHACLExecutor
from rdflib.namespace import SH

from kg.model.terms import XSD, Term

Statement = tuple[NamedNode | BlankNode, NamedNode, Term]


@dataclass(frozen=True)
class Violation:
    focus: str
    path: str | None
    value: str | None
    component: str
    message: str


class Shapes:
    """SHACL Core shapes that are read once. `pyshacl.validate` would read them anew for every focus node."""

    def __init__(self, turtle: str) -> None:
        graph = rdflib.Graph(bind_namespaces="none").parse(data=turtle, format="turtle")
        self.terms = frozenset(
            NamedNode(term) for term in graph.all_nodes() if isinstance(term, rdflib.URIRef)
        )
        """Every IRI that the shapes mention. Triples with other predicates matter to a closed shape only."""
        self._roots = [
            (shape, list(_checks(shape)))
            for shape in ShapesGraph(graph).shapes
            if isinstance(shape.node, rdflib.URIRef)
        ]

    def violations(
        self, data: Iterable[Statement], focus: Sequence[NamedNode] | None = None
    ) -> Iterator[Violation]:
        """Check `focus`, or else the shapes' own targets."""
        graph = rdflib.Graph(store="SimpleMemory", bind_namespaces="none")
        for subject, predicate, end in data:
            graph.store.add((_converted(subject), _converted(predicate), _converted(end)), graph)
        executor = SHACLExecutor()
        for root, checks in self._roots:
            nodes = list(root.focus_nodes(graph) if focus is None else map(_converted, focus))
            for shape, constraints in checks if nodes else ():
                values = shape.value_nodes(graph, nodes)
                for constraint in constraints:
                    _, results = constraint.evaluate(executor, graph, values, [shape, constraint])
                    yield from (_violation(triples) for _, _, triples in results)


def _checks(shape: Any) -> Iterator[tuple[Any, list[Any]]]:
    """A node shape and its property shapes, each with pyshacl's components for its constraints."""
    if shape.deactivated:
        return
    parameters = {parameter for parameter, _ in shape.sg.predicate_objects(shape.node)}
    if not shape.is_property_shape:
        parameters.discard(SH.property)
        for node in shape.objects(SH.property):
            yield from _checks(shape.get_other_shape(node))
    components = dict.fromkeys(kind for key, kind in CONSTRAINT_PARAMETERS_MAP.items() if key in parameters)
    if components:
        yield shape, [component(shape) for component in components]


def _violation(triples: Iterable[tuple[Any, Any, Any]]) -> Violation:
    # pyshacl gives a node from one of the two graphs as a pair of that graph and the node.
    said = {predicate: str(end[1] if isinstance(end, tuple) else end) for _, predicate, end in triples}
    component = said[SH.sourceConstraintComponent].removeprefix(str(SH)).removesuffix("ConstraintComponent")
    return Violation(
        said[SH.focusNode],
        said.get(SH.resultPath),
        said.get(SH.value),
        component,
        said.get(SH.resultMessage, ""),
    )


def _converted(term: Term) -> Any:
    if isinstance(term, Literal) and len(term.value) > 200:
        return _convert.__wrapped__(term)
    return _convert(term)


@lru_cache(maxsize=4096)
def _convert(term: Term) -> Any:
    if isinstance(term, NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, BlankNode):
        return rdflib.BNode(term.value)
    assert isinstance(term, Literal)
    if term.language or term.datatype == XSD.string:
        return rdflib.Literal(term.value, lang=term.language)
    return rdflib.Literal(term.value, datatype=rdflib.URIRef(term.datatype.value), normalize=False)
