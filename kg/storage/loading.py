"""Fills a new Oxigraph with the state that the journal ends in, without going through its history.

It writes RocksDB's files directly, which is not atomic, so the store is of no use until it is whole.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from pyoxigraph import NamedNode, Quad, Store

from kg.storage import graphs
from kg.storage.bulk import load_in_bulk
from kg.storage.description import Description
from kg.storage.overlaps import Spread
from kg.storage.projection import derived_quads

_QUADS_PER_LOAD = 400_000
"""After every second load, RocksDB rewrites much of what it has."""


def load(store: Store, state: Iterable[list[Quad]], now: datetime, go_on: Callable[[], None]) -> None:
    """Each list is what one graph holds about one subject. `go_on` is called between steps, and may raise."""
    spread = Spread(store)
    load_in_bulk(store, _with_derived(state, spread, now, go_on), _QUADS_PER_LOAD, at_once=1)
    store.extend(list(spread.overlaps()))


def _with_derived(
    state: Iterable[list[Quad]], spread: Spread, now: datetime, go_on: Callable[[], None]
) -> Iterator[Quad]:
    for quads in state:
        go_on()
        graph, subject = quads[0].graph_name, quads[0].subject
        spread.note(subject, graph)
        yield from quads
        if (scopes := graphs.scopes_of_records(graph)) is not None and isinstance(subject, NamedNode):
            for quad in derived_quads(Description.of(subject, scopes, quads), now):
                spread.note(quad.subject, quad.graph_name)
                yield quad
