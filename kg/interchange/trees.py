"""RDF cut into axioms: a triple with the blank nodes below it, or a blank node that nothing names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Context, Decimal
from functools import cached_property

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from kg.model import limits
from kg.model.terms import OWL, RDF, RDFS, XSD, Term

SYMMETRIC = {
    *(OWL.equivalentClass, OWL.equivalentProperty, OWL.disjointWith, OWL.propertyDisjointWith),
    *(OWL.inverseOf, OWL.sameAs, OWL.differentFrom),
}
_UNORDERED = {
    *(OWL.unionOf, OWL.intersectionOf, OWL.oneOf, OWL.members, OWL.hasKey),
    *(OWL.disjointUnionOf, OWL.withRestrictions),
}
_IMPLIED_TYPES = {OWL.Class, RDFS.Class, OWL.Restriction, RDFS.Datatype, OWL.DataRange, RDF.List}
_NUMBERS = {XSD.integer, XSD.int, XSD.nonNegativeInteger, XSD.decimal, XSD.double, XSD.float}
_REIFYING = (OWL.annotatedSource, OWL.annotatedProperty, OWL.annotatedTarget)


@dataclass(frozen=True)
class Items:
    """An RDF list."""

    items: tuple["Node", ...]
    cells: tuple[BlankNode, ...]
    cell_type: NamedNode | None = None


@dataclass(frozen=True)
class Tree:
    """An axiom about a named subject has exactly one property."""

    subject: NamedNode | BlankNode
    properties: tuple[tuple[NamedNode, "Node"], ...]

    @property
    def predicate(self) -> NamedNode | None:
        return self.properties[0][0] if isinstance(self.subject, NamedNode) else None

    @property
    def object(self) -> "Node":
        return self.properties[0][1]

    def get(self, predicate: NamedNode) -> "Node | None":
        return next((end for one, end in self.properties if one == predicate), None)

    @cached_property
    def key(self) -> str:
        """Equal for two spellings of one axiom, such as kg's and the one that an editor saves."""
        if isinstance(self.subject, BlankNode):
            said = (
                f"{predicate} {_key(end, predicate)}"
                for one, end in self.properties
                if one != RDF.type or end not in _IMPLIED_TYPES
                for predicate in [OWL.members if one == OWL.distinctMembers else one]
            )
            return f"[{'; '.join(sorted(said))}]"
        ends = [str(self.subject), _key(self.object, self.predicate)]
        first, second = sorted(ends) if self.predicate in SYMMETRIC else ends
        return f"{first} {self.predicate} {second}"

    @property
    def annotated(self) -> "Tree | None":
        """The axiom that this one annotates, if it is about a named subject."""
        match [self.get(predicate) for predicate in _REIFYING]:
            case [NamedNode() as subject, NamedNode() as predicate, end] if end is not None:
                return axiom(subject, predicate, end)
        return None

    def triples(self) -> Iterator[Triple]:
        for predicate, end in self.properties:
            yield Triple(self.subject, predicate, _term(end))
            yield from _triples_below(end)

    def names(self) -> set[NamedNode]:
        return {term for triple in self.triples() for term in triple if isinstance(term, NamedNode)}

    def mapped(self, change: Callable[[Term], Term]) -> "Tree":
        """With `change` applied to each term."""
        return _mapped(self, change)  # type: ignore[return-value]

    def renamed(self, names: Mapping[NamedNode, NamedNode]) -> "Tree":
        if not names:
            return self
        return self.mapped(lambda term: names.get(term, term) if isinstance(term, NamedNode) else term)


Node = Term | Tree | Items


def axiom(subject: NamedNode, predicate: NamedNode, end: Node) -> Tree:
    return Tree(subject, ((predicate, end),))


def union_of(classes: Iterable[NamedNode]) -> Tree:
    members = tuple(sorted(classes, key=str))
    items = Items(members, tuple(BlankNode() for _ in members))
    return Tree(BlankNode(), ((RDF.type, OWL.Class), (OWL.unionOf, items)))


def _key(node: Node, predicate: NamedNode | None) -> str:
    if isinstance(node, Tree):
        return node.key
    if isinstance(node, Items):
        keys = [_key(item, None) for item in node.items]
        return f"({' '.join(sorted(set(keys)) if predicate in _UNORDERED else keys)})"
    if isinstance(node, Literal) and node.datatype in _NUMBERS:
        with suppress(ArithmeticError):
            return str(Decimal(node.value).normalize(Context(prec=len(node.value) or 1)))
    return str(node)


def _term(node: Node) -> Term:
    if isinstance(node, Items):
        return node.cells[0]
    return node.subject if isinstance(node, Tree) else node


def _triples_below(node: Node) -> Iterator[Triple]:
    if isinstance(node, Tree):
        yield from node.triples()
    elif isinstance(node, Items):
        rests: list[Term] = [*node.cells[1:], RDF.nil]
        for cell, item, rest in zip(node.cells, node.items, rests, strict=True):
            if node.cell_type:
                yield Triple(cell, RDF.type, node.cell_type)
            yield from (Triple(cell, RDF.first, _term(item)), Triple(cell, RDF.rest, rest))
            yield from _triples_below(item)


def _mapped(node: Node, change: Callable[..., Term]) -> Node:
    def each(*nodes: Node) -> tuple:  # type: ignore[type-arg]
        return tuple(_mapped(one, change) for one in nodes)

    if isinstance(node, Tree):
        return Tree(each(node.subject)[0], tuple(each(*pair) for pair in node.properties))
    if isinstance(node, Items):
        return Items(each(*node.items), each(*node.cells), node.cell_type)
    return change(node)


class _NotATreeError(Exception):
    pass


class Forest:
    """`tangled` counts the axioms whose blank nodes form a cycle or nest too deep. They are left out."""

    def __init__(self, quads: Iterable[Quad]) -> None:
        self._about: defaultdict[Term, list[tuple[NamedNode, Term]]] = defaultdict(list)
        named = set()
        for quad in quads:
            self._about[quad.subject].append((quad.predicate, quad.object))
            if quad.predicate != OWL.annotatedSource:
                named.add(quad.object)
        self.axioms: list[Tree] = []
        self.tangled = 0
        for subject, said in list(self._about.items()):
            if isinstance(subject, NamedNode):
                for pair in said:
                    self._plant(subject, [pair])
            elif isinstance(subject, BlankNode) and subject not in named:
                self._plant(subject, said)

    def _plant(self, subject: NamedNode | BlankNode, said: list[tuple[NamedNode, Term]]) -> None:
        try:
            self.axioms.append(self._tree(subject, said, Counter(), 0))
        except _NotATreeError:
            self.tangled += 1

    def _tree(
        self,
        subject: NamedNode | BlankNode,
        said: list[tuple[NamedNode, Term]],
        met: Counter[Term],
        depth: int,
    ) -> Tree:
        return Tree(subject, tuple((predicate, self._node(end, met, depth + 1)) for predicate, end in said))

    def _node(self, term: Term, met: Counter[Term], depth: int) -> Node:
        if not isinstance(term, BlankNode):
            return term
        # An annotation of a general axiom reaches that axiom's target twice.
        met[term] += 1
        if met[term] > 2 or depth > limits.EXPRESSION_DEPTH:
            raise _NotATreeError
        said = self._about[term]
        if all(predicate != RDF.first for predicate, _ in said):
            return self._tree(term, said, met, depth)
        cells: dict[BlankNode, Node] = {}
        cell: Term | None = term
        while cell != RDF.nil:
            if not isinstance(cell, BlankNode) or cell in cells or RDF.first not in dict(self._about[cell]):
                raise _NotATreeError
            parts = dict(self._about[cell])
            cells[cell], cell = self._node(parts[RDF.first], met, depth + 1), parts.get(RDF.rest)
        cell_type = dict(said).get(RDF.type)
        return Items(
            tuple(cells.values()), tuple(cells), cell_type if isinstance(cell_type, NamedNode) else None
        )
