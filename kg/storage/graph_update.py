"""Writes a delta to Oxigraph, which offers Python no transactions."""

from collections.abc import Iterable
from io import BytesIO

from pyoxigraph import BlankNode, Quad, RdfFormat, Store, serialize

from kg.storage import graphs
from kg.storage.delta import Delta
from kg.storage.graphs import BOOKKEEPING, DIRECTORY
from kg.storage.heap import release_freed_memory

_QUADS_PER_UPDATE = 2_000
_QUADS_WORTH_BULK = 10_000
"""From here on, writing RocksDB's files directly is about three times as fast as going through its log."""
_QUADS_PER_EXTEND = 50_000
"""`bulk_extend` holds up all other threads, for about half a second over so many."""
_QUADS_PER_LOAD = 400_000
"""Each takes about a kilobyte of memory. After every second load, RocksDB rewrites much of what it has."""
_QUADS_PER_SERIALISATION = 2_000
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
        _add(store, free)
        added = atomic
    store.update(f"DELETE DATA {{ {_as_data(removed)} }}; INSERT DATA {{ {_as_data(added)} }}")


def _add(store: Store, quads: list[Quad]) -> None:
    if len(quads) <= _QUADS_PER_EXTEND:
        (store.bulk_extend if len(quads) > _QUADS_WORTH_BULK else store.extend)(quads)
        return
    loader = BulkLoader(store)
    for quad in quads:
        loader.add([quad], with_blank_nodes=has_blank_node(quad))
    loader.write()


class BulkLoader:
    """`bulk_load` lets other threads run, but would rename blank nodes."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._text, self._named, self._blank = BytesIO(), list[Quad](), list[Quad]()
        self._count = 0

    def add(self, quads: list[Quad], *, with_blank_nodes: bool) -> None:
        (self._blank if with_blank_nodes else self._named).extend(quads)
        self._count += len(quads)
        if len(self._named) >= _QUADS_PER_SERIALISATION:
            self._serialise()
        if self._count >= _QUADS_PER_LOAD or len(self._blank) >= _QUADS_PER_EXTEND:
            self.write()

    def _serialise(self) -> None:
        self._text.write(serialize(self._named, format=RdfFormat.N_QUADS) or b"")
        self._named.clear()

    def write(self) -> None:
        self._serialise()
        self._store.bulk_load(self._text.getvalue(), RdfFormat.N_QUADS, lenient=True)
        self._store.bulk_extend(self._blank)
        self._text, self._blank, self._count = BytesIO(), [], 0
        release_freed_memory()


def has_blank_node(quad: Quad) -> bool:
    return isinstance(quad.subject, BlankNode) or isinstance(quad.object, BlankNode)


def is_free_rdf(quad: Quad) -> bool:
    return not str(quad.graph_name).startswith(_ATOMIC_GRAPHS)


def _as_data(quads: Iterable[Quad]) -> str:
    return " ".join([f"GRAPH {quad.graph_name} {{ {quad.triple} }}" for quad in quads])
