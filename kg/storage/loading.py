"""Fills a new Oxigraph with the state that the journal ends in, without going through its history.

It writes RocksDB's files directly, which is not atomic, so the store is of no use until it is whole.
"""

from collections.abc import Callable, Iterable
from datetime import datetime

from pyoxigraph import NamedNode, Quad, Store

from kg.storage import graphs
from kg.storage.description import Description
from kg.storage.graph_update import BulkLoader, has_blank_node
from kg.storage.overlaps import Spread
from kg.storage.projection import derived_quads


def load(store: Store, state: Iterable[list[Quad]], now: datetime, go_on: Callable[[], None]) -> None:
    """Each list is what one graph holds about one subject. `go_on` is called between steps, and may raise."""
    spread, loader = Spread(store), BulkLoader(store)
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
