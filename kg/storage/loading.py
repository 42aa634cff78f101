"""Fills a new Oxigraph with the state that the journal ends in, without going through its history.

It writes RocksDB's files directly, which is not atomic, so the store is of no use until it is whole.
"""

from collections.abc import Callable, Iterable
from datetime import datetime
from io import BytesIO

from pyoxigraph import NamedNode, Quad, RdfFormat, Store, serialize

from kg.storage import graphs
from kg.storage.description import Description
from kg.storage.graph_update import has_blank_node
from kg.storage.heap import release_freed_memory
from kg.storage.overlaps import Spread
from kg.storage.projection import derived_quads

_QUADS_PER_LOAD = 400_000
"""Each takes about a kilobyte of memory. After every second load, RocksDB rewrites much of what it has."""
_QUADS_PER_SERIALISATION = 2_000


def load(store: Store, state: Iterable[list[Quad]], now: datetime, go_on: Callable[[], None]) -> None:
    """Each list is what one graph holds about one subject. `go_on` is called between steps, and may raise."""
    spread, loader = Spread(store), _Loader(store)
    for quads in state:
        go_on()
        graph, subject = quads[0].graph_name, quads[0].subject
        spread.note(subject, graph)
        if (scopes := graphs.scopes_of_records(graph)) is not None and isinstance(subject, NamedNode):
            derived = derived_quads(Description.of(subject, scopes, quads), now)
            for quad in derived:
                spread.note(quad.subject, quad.graph_name)
            loader.add(quads + derived, with_blank_nodes=False)
        else:
            loader.add(quads, with_blank_nodes=any(map(has_blank_node, quads)))
    loader.write()
    store.extend(list(spread.overlaps()))


class _Loader:
    """`bulk_load` would rename blank nodes. `bulk_extend` keeps them, but holds up all other threads."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._text, self._named, self._blank = BytesIO(), list[Quad](), list[Quad]()
        self._count = 0

    def add(self, quads: list[Quad], *, with_blank_nodes: bool) -> None:
        (self._blank if with_blank_nodes else self._named).extend(quads)
        self._count += len(quads)
        if len(self._named) >= _QUADS_PER_SERIALISATION:
            self._serialise()
        if self._count >= _QUADS_PER_LOAD:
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
