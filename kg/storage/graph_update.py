"""Writes a delta to Oxigraph, which offers Python no transactions."""

from collections.abc import Iterable

from pyoxigraph import BlankNode, Quad, Store

from kg.storage import graphs
from kg.storage.delta import Delta
from kg.storage.graphs import BOOKKEEPING, DIRECTORY

_QUADS_PER_UPDATE = 2_000
_QUADS_WORTH_BULK = 10_000
"""From here on, writing RocksDB's files directly is about three times as fast as going through its log."""
_ATOMIC_GRAPHS = (f"<{graphs.PREFIX}records/", f"<{graphs.PREFIX}current/", str(BOOKKEEPING), str(DIRECTORY))


def write_delta(store: Store, delta: Delta) -> None:
    """One atomic update.

    An update cannot name blank nodes and is slow to parse when large, so the content of user graphs
    and of the vocabulary goes first, through the quad API. Should the process die between the two,
    the commit number has not moved, and applying the commit again is harmless.
    """
    removed, added = list(delta.removed), list(delta.added)
    if len(delta) > _QUADS_PER_UPDATE or any(map(has_blank_node, (*removed, *added))):
        for quad in filter(is_free_rdf, removed):
            store.remove(quad)
        free: list[Quad] = []
        removed, atomic = [quad for quad in removed if not is_free_rdf(quad)], list[Quad]()
        for quad in added:
            (free if is_free_rdf(quad) else atomic).append(quad)
        (store.bulk_extend if len(free) > _QUADS_WORTH_BULK else store.extend)(free)
        added = atomic
    store.update(f"DELETE DATA {{ {_as_data(removed)} }}; INSERT DATA {{ {_as_data(added)} }}")


def has_blank_node(quad: Quad) -> bool:
    return isinstance(quad.subject, BlankNode) or isinstance(quad.object, BlankNode)


def is_free_rdf(quad: Quad) -> bool:
    return not str(quad.graph_name).startswith(_ATOMIC_GRAPHS)


def _as_data(quads: Iterable[Quad]) -> str:
    return " ".join([f"GRAPH {quad.graph_name} {{ {quad.triple} }}" for quad in quads])
