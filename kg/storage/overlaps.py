"""Notices triples that stand in several graphs.

Oxigraph matches such a triple once for each graph in a query's default graph. Knowing the few that
overlap lets a snapshot drop the repeats without comparing whole graphs.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from pyoxigraph import BlankNode, NamedNode, Quad, Store

from kg.storage.delta import Delta, Place
from kg.storage.graphs import BOOKKEEPING, DIRECTORY, OVERLAPS

_NEVER_QUERIED = (BOOKKEEPING, DIRECTORY)


def track_overlaps(store: Store, edits: Mapping[Place, Delta]) -> Delta:
    """The change to the overlaps graph that goes with `edits`, which are not applied yet."""
    edits = {place: edit for place, edit in edits.items() if place.graph not in _NEVER_QUERIED}
    graphs_edited = Counter(place.subject for place in edits)
    holders: dict[Quad, set[object]] = {}
    for (graph, subject), edit in edits.items():
        if graphs_edited[subject] == 1 and next(store.quads_for_pattern(subject, None, None), None) is None:
            continue
        for quad in (*edit.removed, *edit.added):
            marker = Quad(subject, quad.predicate, quad.object, OVERLAPS)
            if marker not in holders:
                found = store.quads_for_pattern(subject, quad.predicate, quad.object)
                holders[marker] = {holder.graph_name for holder in found}
            if quad in edit.added:
                holders[marker].add(graph)
            else:
                holders[marker].discard(graph)
    delta = Delta()
    for marker, graphs in holders.items():
        overlapping = len(graphs - {OVERLAPS}) > 1
        if overlapping != (OVERLAPS in graphs):
            (delta.add if overlapping else delta.remove)([marker])
    return delta


class Spread:
    """For a store that is filled in bulk. Only a subject that stands in several graphs can overlap."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._first_graphs: dict[object, object] = {}
        self._in_several: dict[NamedNode | BlankNode, None] = {}
        for quad in store:
            self.note(quad.subject, quad.graph_name)

    def note(self, subject: object, graph: object) -> None:
        if graph in _NEVER_QUERIED or not isinstance(subject, NamedNode | BlankNode):
            return
        if self._first_graphs.setdefault(subject, graph) != graph:
            self._in_several[subject] = None

    def overlaps(self) -> Iterator[Quad]:
        """The content of the overlaps graph. It asks the store, which takes `01` and `1` for one term."""
        for subject in self._in_several:
            found = self._store.quads_for_pattern(subject, None, None)
            held = Counter(
                quad.triple for quad in found if quad.graph_name not in (*_NEVER_QUERIED, OVERLAPS)
            )
            for triple, count in held.items():
                if count > 1:
                    yield Quad(subject, triple.predicate, triple.object, OVERLAPS)
