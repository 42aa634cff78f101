"""Runs pyshacl on a few triples at a time. Import it late: rdflib and pyshacl take half a second to load."""

import logging
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import rdflib
from pyoxigraph import BlankNode, Literal, NamedNode
from pyshacl import ShapesGraph
from pyshacl.constraints import CONSTRAINT_PARAMETERS_MAP
from pyshacl.errors import ReportableRuntimeError, ShapeRecursionWarning
from pyshacl.pytypes import SHACLExecutor
from rdflib.namespace import RDF, SH
from rdflib.store import Store

from kg.model.terms import XSD, Term
from kg.ontology.evidence import Node, Statement
from kg.ontology.problems import UNCHECKED, Violation

Match = Callable[[Node | None, NamedNode | None, Term | None], Iterable[Statement]]
"""The triples that fit a pattern."""

# rdflib logs a traceback for each ill-formed literal, which here is an ordinary finding.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)
# A cycle in the data under a recursive shape is ordinary too, and pyshacl takes it to conform.
warnings.filterwarnings("ignore", category=ShapeRecursionWarning)

_BEYOND_CORE = {
    rdflib.URIRef(f"{SH}{name}")
    for name in (
        "sparql",
        "js",
        "rule",
        "target",
        "expression",
        "validator",
        "nodeValidator",
        "propertyValidator",
    )
}
"""What runs queries or code. It is taken out before pyshacl sees it."""
_FAULTS = (ReportableRuntimeError, RecursionError, TypeError, ValueError, NotImplementedError, re.error)
_DEEPEST_SUMMARY = 3


@dataclass(frozen=True)
class Targets:
    nodes: frozenset[Term]
    classes: frozenset[Term]
    objects_of: frozenset[Term]
    subjects_of: frozenset[Term]


class Shapes:
    """SHACL Core shapes that are read once. `pyshacl.validate` would read them anew for every focus node."""

    def __init__(self, source: str | rdflib.Graph) -> None:
        graph = _empty().parse(data=source, format="turtle") if isinstance(source, str) else source
        self.terms = frozenset(
            NamedNode(term) for term in graph.all_nodes() if isinstance(term, rdflib.URIRef)
        )
        """Every IRI that the shapes mention. Triples with other predicates matter to a closed shape only."""
        self.unenforced: list[str] = []
        self.roots: list[Root] = []
        for shape in ShapesGraph(graph).shapes:
            if (isinstance(source, str) and isinstance(shape.node, rdflib.URIRef)) or any(
                map(list, shape.target())
            ):
                self._add_root(shape)

    def _add_root(self, shape: Any) -> None:
        try:
            self.roots.append(Root(shape))
        except _FAULTS as error:
            self.unenforced.append(f"the malformed shape {_short(shape.node)} ({_first_line(error)})")

    @classmethod
    def given(cls, statements: Iterable[Statement]) -> Self:
        """Someone else's shapes. What cannot be run safely, or at all, is listed in `unenforced`."""
        graph, left_out = _empty(), []
        for triple in (tuple(map(_converted, statement)) for statement in statements):
            if triple[1] in _BEYOND_CORE or triple[2] == SH.ConstraintComponent:
                left_out.append(f"sh:{triple[1].removeprefix(str(SH))} of {_short(triple[0])}")
            else:
                graph.add(triple)
        try:
            shapes = cls(graph)
        except _FAULTS as error:
            shapes = cls(_empty())
            left_out.append(f"a whole graph of shapes, since one is malformed ({_first_line(error)})")
        shapes.unenforced += [one for one in left_out if not one.startswith(f"sh:{RDF.type}")]
        return shapes

    def violations(
        self, data: Iterable[Statement] | Match, focus: Sequence[Term] | None = None
    ) -> Iterator[Violation]:
        """Check `focus`, or else the shapes' own targets."""
        graph = as_graph(data)
        for root in self.roots:
            yield from root.violations(graph, focus)


class Root:
    """A shape that is checked for its own sake, not only because another refers to it."""

    def __init__(self, shape: Any) -> None:
        self._shape, self._checks = shape, list(_checks(shape))
        self.name = str(shape.node) if isinstance(shape.node, rdflib.URIRef) else ""
        nodes, classes, implicit, objects_of, subjects_of = (
            frozenset(map(_term, one)) for one in shape.target()
        )
        self.targets = Targets(nodes, classes | implicit, objects_of, subjects_of)

    def violations(self, graph: rdflib.Graph, focus: Sequence[Term] | None) -> Iterator[Violation]:
        nodes = list(self._shape.focus_nodes(graph) if focus is None else map(_converted, focus))
        executor = SHACLExecutor()
        for shape, constraints in self._checks if nodes else ():
            try:
                values = shape.value_nodes(graph, nodes)
                results = [
                    triples
                    for constraint in constraints
                    for _, _, triples in constraint.evaluate(executor, graph, values, [shape, constraint])[1]
                ]
            except _FAULTS as error:
                yield Violation(
                    _term(nodes[0]), None, None, UNCHECKED, _first_line(error), self.name, "", "Warning"
                )
            else:
                yield from map(self._violation, results)

    def _violation(self, triples: Iterable[tuple[Any, Any, Any]]) -> Violation:
        # pyshacl gives a node from one of the two graphs as a pair of that graph and the node.
        said = {predicate: end[1] if isinstance(end, tuple) else end for _, predicate, end in triples}
        component = (
            said[SH.sourceConstraintComponent].removeprefix(str(SH)).removesuffix("ConstraintComponent")
        )
        shapes, source, path = self._shape.sg.graph, said[SH.sourceShape], said.get(SH.resultPath)
        parameter = rdflib.URIRef(f"{SH}{component[0].lower()}{component[1:]}")
        messages = sorted(
            shapes.objects(source, SH.message), key=lambda one: getattr(one, "language", "") != "en"
        )
        return Violation(
            _term(said[SH.focusNode]),
            None
            if path is None
            else str(path)
            if isinstance(path, rdflib.URIRef)
            else _summary(shapes, path),
            _term(said[SH.value]) if SH.value in said else None,
            component,
            str(messages[0]) if messages else "",
            self.name,
            ", ".join(_summary(shapes, one) for one in shapes.objects(source, parameter)),
            said[SH.resultSeverity].removeprefix(str(SH)),
        )


def _checks(shape: Any) -> Iterator[tuple[Any, list[Any]]]:
    """A node shape and its property shapes, each with pyshacl's components for its constraints."""
    if shape is None:
        raise ValueError("an sh:property has no sh:path")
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


class _Asking(Store):
    """Lets pyshacl follow paths of any length through data that is never copied whole."""

    def __init__(self, match: Match) -> None:
        super().__init__()
        self._match = match

    def triples(self, triple_pattern: Any, context: Any = None) -> Iterator[Any]:
        subject, predicate, end = (None if one is None else _term(one) for one in triple_pattern)
        if isinstance(subject, Node | None) and isinstance(predicate, NamedNode | None):
            for statement in self._match(subject, predicate, end):
                yield tuple(map(_converted, statement)), iter(())


def as_graph(data: Iterable[Statement] | Match) -> rdflib.Graph:
    if callable(data):
        return rdflib.Graph(store=_Asking(data), bind_namespaces="none")
    graph = rdflib.Graph(store="SimpleMemory", bind_namespaces="none")
    for subject, predicate, end in data:
        graph.store.add((_converted(subject), _converted(predicate), _converted(end)), graph)
    return graph


def _empty() -> rdflib.Graph:
    return rdflib.Graph(bind_namespaces="none")


def _summary(graph: rdflib.Graph, node: Any, depth: int = 0) -> str:
    if not isinstance(node, rdflib.BNode):
        return _short(node)
    if depth > _DEEPEST_SUMMARY:
        return "…"
    if (node, RDF.first, None) in graph:
        return f"({', '.join(_summary(graph, item, depth + 1) for item in graph.items(node))})"
    parts = (f"{_short(key)} {_summary(graph, end, depth + 1)}" for key, end in graph.predicate_objects(node))
    return f"[{'; '.join(sorted(parts))}]"


def _short(node: Any) -> str:
    if isinstance(node, rdflib.BNode):
        return "an unnamed shape"
    if not isinstance(node, rdflib.URIRef):
        return str(node)
    return (
        str(node).replace(XSD.iri, "xsd:") if XSD.iri in node else re.split(r"[#/:]", node.rstrip("#/"))[-1]
    )


def _first_line(error: Exception) -> str:
    return str(getattr(error, "message", error)).partition("\n")[0].rstrip(".")[:200]


def _term(node: Any) -> Term:
    if isinstance(node, rdflib.URIRef):
        return NamedNode(str(node))
    if isinstance(node, rdflib.BNode):
        return BlankNode(str(node))
    if node.language:
        return Literal(str(node), language=node.language)
    return Literal(str(node), datatype=NamedNode(str(node.datatype)) if node.datatype else XSD.string)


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
