"""Adds and removes whole axioms in the vocabulary and in user graphs."""

from collections.abc import Iterable, Mapping

from pyoxigraph import BlankNode, NamedNode, Quad

from kg.interchange.trees import Forest, Tree
from kg.model.terms import Term
from kg.storage.change import Change
from kg.storage.delta import Delta
from kg.storage.graphs import VOCABULARY, UserGraph


class GraphEdit:
    """It starts from the graph as the change has left it so far, and reaches the change with `finish`."""

    def __init__(self, change: Change, graph: UserGraph | None) -> None:
        """None stands for the vocabulary that curators defined."""
        self._change, self._graph = change, graph
        self._name = graph.stored_as if graph else VOCABULARY
        drafted, log = change.draft.delta, change.before.log
        quads = [
            quad for quad in (log.as_given(graph) if graph else log.defined()) if quad not in drafted.removed
        ]
        quads += (quad for quad in drafted.added if quad.graph_name == self._name)
        self._before = Forest(quads).axioms
        self._removed: set[str] = set()
        self._added: dict[str, Tree] = {}
        self.keys = {one.key for one in self._before}
        self._about: dict[Term, list[Tree]] = {}
        for one in self._before:
            self._about.setdefault(one.subject, []).append(one)

    def about(self, subject: Term) -> list[Tree]:
        """As it was at the start."""
        return self._about.get(subject, [])

    def remove(self, axiom: Tree) -> None:
        self._removed.add(axiom.key)
        self._added.pop(axiom.key, None)

    def rename(self, names: Mapping[NamedNode, NamedNode]) -> None:
        for one in self._before if names else ():
            if not names.keys().isdisjoint(one.names()):
                self.remove(one)
                self.add(one.renamed(names))

    def add(self, axiom: Tree) -> None:
        """Its blank nodes get new names, since those of a file may be in use here already."""
        self._removed.discard(axiom.key)
        if axiom.key not in self.keys:
            fresh: dict[BlankNode, BlankNode] = {}
            self._added[axiom.key] = axiom.mapped(
                lambda term: fresh.setdefault(term, BlankNode()) if isinstance(term, BlankNode) else term
            )

    def finish(self) -> Delta:
        # Two axioms can share a blank node, which must stay while either does.
        kept = self._quads(one for one in self._before if one.key not in self._removed)
        dropped = self._quads(one for one in self._before if one.key in self._removed)
        edit = Delta(
            added=self._quads(self._added.values()),
            removed={quad: None for quad in dropped if quad not in kept},
        )
        if edit and self._graph:
            self._change.edit_user_graph(self._graph, edit)
        elif edit:
            self._change.edit_vocabulary(edit)
        return edit

    def _quads(self, axioms: Iterable[Tree]) -> dict[Quad, None]:
        name: NamedNode = self._name
        return {
            Quad(one.subject, one.predicate, one.object, name): None
            for tree in axioms
            for one in tree.triples()
        }
