"""Notices triples that stand in several graphs.

Oxigraph matches such a triple once for each graph in a query's default graph. Knowing the few that
overlap lets a snapshot drop the repeats without comparing whole graphs.
"""

from collections import Counter
from collections.abc import Mapping

from pyoxigraph import Quad, Store

from kg.storage.delta import Delta, Place
from kg.storage.graphs import BOOKKEEPING, DIRECTORY, OVERLAPS


def track_overlaps(store: Store, edits: Mapping[Place, Delta]) -> Delta:
    """The change to the overlaps graph that goes with `edits`, which are not applied yet."""
    edits = {place: edit for place, edit in edits.items() if place.graph not in (BOOKKEEPING, DIRECTORY)}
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
