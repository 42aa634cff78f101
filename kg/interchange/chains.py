"""OWL 2 DL's restrictions on properties that carry along a chain."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from kg.interchange.property_types import typed
from kg.interchange.trees import Items, Node, Tree
from kg.model.terms import OWL, RDFS

Edges = Mapping[Node, set[Node]]


class Chains:
    def __init__(self, axioms: Sequence[Tree]) -> None:
        self._feeds: defaultdict[Node, set[Node]] = defaultdict(set)
        above: defaultdict[Node, set[Node]] = defaultdict(set)
        chained: set[Node] = {*typed(axioms, OWL.TransitiveProperty)}
        for one in axioms:
            subject = one.subject if one.predicate else _named(one)
            for predicate, end in one.properties:
                if predicate == OWL.propertyChainAxiom and isinstance(end, Items):
                    chained.add(subject)
                    for link in _inner_links(subject, end.items):
                        self._feeds[link].add(subject)
                elif predicate in (RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf):
                    for edges in [above] if predicate == OWL.inverseOf else [above, self._feeds]:
                        edges[subject].add(_named(end))
                        edges[_named(end)].update([] if predicate == RDFS.subPropertyOf else [subject])
        self.composite = _reached(chained, above)
        """No axiom may count their values."""

    def is_regular(self, result: Node, chain: Sequence[Node]) -> bool:
        """False if chains and the hierarchy lead from the result back into this one."""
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
