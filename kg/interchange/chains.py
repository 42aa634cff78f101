"""OWL 2 DL's restrictions on properties that carry along a chain."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from kg.interchange.property_types import typed
from kg.interchange.trees import Items, Node, Tree
from kg.model.terms import OWL, RDFS

Edges = Mapping[Node, set[Node]]


class Chains:
    def __init__(self, axioms: Sequence[Tree]) -> None:
        above: defaultdict[Node, set[Node]] = defaultdict(set)
        self._feeds: defaultdict[Node, set[Node]] = defaultdict(set)
        chained: set[Node] = {*typed(axioms, OWL.TransitiveProperty)}
        for one in axioms:
            if one.predicate == OWL.propertyChainAxiom and isinstance(one.object, Items):
                chained.add(one.subject)
                for link in _inner_links(one.subject, one.object.items):
                    self._feeds[link].add(one.subject)
            elif one.predicate in (RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf):
                above[one.subject].add(_named(one.object))
                above[_named(one.object)].update([] if one.predicate == RDFS.subPropertyOf else [one.subject])
        self.composite = _reached(chained, above)
        """No axiom may count their values."""

    def is_regular(self, result: Node, chain: Sequence[Node]) -> bool:
        """False if chains lead from the result back into this one."""
        return _reached([result], self._feeds).isdisjoint(_inner_links(result, chain))


def _named(property: Node) -> Node:
    return (property.get(OWL.inverseOf) if isinstance(property, Tree) else None) or property


def _inner_links(result: Node, chain: Sequence[Node]) -> list[Node]:
    """The result itself may stand at one end, or be both links."""
    if tuple(chain) == (result, result):
        return []
    inner = chain[1:] if chain[0] == result else chain[:-1] if chain[-1] == result else chain
    return list(map(_named, inner))


def _reached(start: Iterable[Node], edges: Edges) -> set[Node]:
    found = new = set(start)
    while new := {end for one in new for end in edges.get(one, ())} - found:
        found = found | new
    return found
