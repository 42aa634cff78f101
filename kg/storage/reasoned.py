"""The graphs that hold what `reason` found.

owlrl does not say what an inference rests on. So each graph needs every scope that was read for it, and goes
whole as soon as any triple of those scopes does. Additions leave it true, since OWL is monotonic.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from uuid import uuid4

from pyoxigraph import NamedNode, Quad, Triple

from kg.model.scopes import ScopeSet
from kg.storage import graphs
from kg.storage.delta import Delta
from kg.storage.overlaps import track_overlaps
from kg.storage.premises import Premises


class Reasoned:
    def __init__(self) -> None:
        self._standing: dict[NamedNode, ScopeSet] = {}
        self._outdated: set[NamedNode] = set()
        self._removals: Counter[ScopeSet] = Counter()
        self._opening = uuid4()
        self.version = uuid4()
        """Changes when they do without a commit."""

    @property
    def is_outdated(self) -> bool:
        return bool(self._outdated)

    @property
    def standing(self) -> Mapping[NamedNode, ScopeSet]:
        return self._standing

    def graphs_within(self, readable: ScopeSet) -> dict[NamedNode, ScopeSet]:
        return {graph: scopes for graph, scopes in self._standing.items() if scopes <= readable}

    def stamp(self, scopes: ScopeSet) -> object:
        """Equal at two moments only if no input within these scopes went between them."""
        return self._opening, sum(count for lost_in, count in self._removals.items() if lost_in <= scopes)

    def adopt(self, premises: Premises) -> None:
        self._standing = premises.graphs_under(graphs.REASONED)

    def note_removal(self, premises: Premises, quads: Iterable[Quad]) -> None:
        for lost_in in {scopes for quad in quads if (scopes := premises.scopes_of_input(quad)) is not None}:
            self._removals[lost_in] += 1
            self._outdate({graph for graph, scopes in self._standing.items() if lost_in <= scopes})

    def outdate_all(self, premises: Premises) -> None:
        self._outdate({*self._standing, *premises.graphs_under(graphs.REASONED)})

    def _outdate(self, outdated: set[NamedNode]) -> None:
        self._outdated |= outdated
        self._standing = {graph: scopes for graph, scopes in self._standing.items() if graph not in outdated}

    def drop_outdated(self, premises: Premises) -> None:
        for graph in self._outdated:
            _replace(premises, graph, ())
        self._outdated.clear()

    def keep(self, premises: Premises, scopes: ScopeSet, triples: Iterable[Triple]) -> NamedNode:
        graph = graphs.reasoned_graph(scopes)
        _replace(premises, graph, triples)
        self._standing = {**self._standing, graph: scopes}
        self.version = uuid4()
        return graph


def _replace(premises: Premises, graph: NamedNode, triples: Iterable[Triple]) -> None:
    store = premises.store
    present = set(store.quads_for_pattern(None, None, None, graph))
    wanted = {Quad(one.subject, one.predicate, one.object, graph) for one in triples}
    delta = Delta(added=dict.fromkeys(wanted - present), removed=dict.fromkeys(present - wanted))
    delta.follow_with(track_overlaps(store, delta.by_place()))
    for quad in delta.removed:
        store.remove(quad)
    store.extend(delta.added)
