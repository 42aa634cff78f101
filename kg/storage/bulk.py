"""Many quads, written straight into RocksDB's files. That is not atomic."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import filterfalse, islice

from pyoxigraph import BlankNode, Quad, RdfFormat, Store, serialize

from kg.storage.heap import release_freed_memory

_QUADS_PER_SERIALISATION = 2_000
QUADS_PER_EXTEND = 50_000


def load_in_bulk(store: Store, quads: Iterable[Quad], per_load: int, at_once: int) -> None:
    """A load takes about a kilobyte of memory for each quad.

    `bulk_load` lets other threads run, but would rename blank nodes. `bulk_extend` keeps them, but holds up
    all other threads, for about half a second over `QUADS_PER_EXTEND`.
    """
    rest, blank, running = iter(quads), list[Quad](), deque[Future[None]]()
    with ThreadPoolExecutor(at_once, "bulk") as loaders:
        while parts := list(_as_text(islice(rest, per_load), blank)):
            if len(running) == at_once:
                running.popleft().result()
            running.append(loaders.submit(_load, store, b"".join(parts)))
            del parts
            while len(blank) >= QUADS_PER_EXTEND:
                store.bulk_extend(blank[:QUADS_PER_EXTEND])
                del blank[:QUADS_PER_EXTEND]
        for load in running:
            load.result()
    store.bulk_extend(blank)
    release_freed_memory()


def _load(store: Store, text: bytes) -> None:
    store.bulk_load(text, RdfFormat.N_QUADS, lenient=True)


def _as_text(quads: Iterator[Quad], blank: list[Quad]) -> Iterator[bytes]:
    """N-Quads, less the quads with blank nodes, which go to `blank`."""
    while some := list(islice(quads, _QUADS_PER_SERIALISATION)):
        text = serialize(some, format=RdfFormat.N_QUADS) or b""
        if b"_:" in text:  # Far quicker than asking each quad.
            blank += filter(has_blank_node, some)
            text = serialize(filterfalse(has_blank_node, some), format=RdfFormat.N_QUADS) or b""
        yield text


def has_blank_node(quad: Quad) -> bool:
    return isinstance(quad.subject, BlankNode) or isinstance(quad.object, BlankNode)
