"""Writes a delta to Oxigraph, which offers Python no transactions."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from pyoxigraph import Quad, Store

from kg.storage import graphs
from kg.storage.bulk import QUADS_PER_EXTEND, has_blank_node, load_in_bulk
from kg.storage.delta import Delta
from kg.storage.graphs import BOOKKEEPING, DIRECTORY

_QUADS_PER_UPDATE = 2_000
_QUADS_WORTH_BULK = 10_000
"""From here on, writing RocksDB's files directly is about three times as fast as going through its log."""
_QUADS_PER_LOAD = 100_000
"""Smaller loads would run side by side sooner, but each adds files that every look-up has to search."""
_ATOMIC_GRAPHS = (f"<{graphs.PREFIX}records/", f"<{graphs.PREFIX}current/", str(BOOKKEEPING), str(DIRECTORY))


def write_delta(store: Store, delta: Delta) -> int:
    """One atomic update. Returns how many of its quads RocksDB now holds in memory.

    An update cannot name blank nodes and is slow to parse when large, so the content of user graphs
    and of the vocabulary goes first, through the quad API. Should the process die between the two,
    the commit number has not moved, and applying the commit again is harmless.
    """
    removed, added, in_files = list(delta.removed), list(delta.added), 0
    if len(delta) > _QUADS_PER_UPDATE or any(map(has_blank_node, (*removed, *added))):
        for quad in filter(is_free_rdf, removed):
            store.remove(quad)
        free: list[Quad] = []
        removed, atomic = [quad for quad in removed if not is_free_rdf(quad)], list[Quad]()
        for graph, quads in groupby(added, attrgetter("graph_name")):
            (free if _is_free(graph) else atomic).extend(quads)
        in_files = _add(store, free)
        added = atomic
    store.update(f"DELETE DATA {{ {_as_data(removed)} }}; INSERT DATA {{ {_as_data(added)} }}")
    return len(delta) - in_files


def _add(store: Store, quads: list[Quad]) -> int:
    """Returns how many went straight into files."""
    if len(quads) <= _QUADS_WORTH_BULK:
        store.extend(quads)
        return 0
    if len(quads) <= QUADS_PER_EXTEND:
        store.bulk_extend(quads)
    else:
        load_in_bulk(store, quads, _QUADS_PER_LOAD, at_once=2)
    return len(quads)


def is_free_rdf(quad: Quad) -> bool:
    return _is_free(quad.graph_name)


def _is_free(graph: object) -> bool:
    return not str(graph).startswith(_ATOMIC_GRAPHS)


def _as_data(quads: Iterable[Quad]) -> str:
    return " ".join([f"GRAPH {quad.graph_name} {{ {quad.triple} }}" for quad in quads])
