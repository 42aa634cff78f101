"""Comparing the servers of one store."""

from kg.storage.graphs import BOOKKEEPING
from tests.support.shell import eventually


def level(*servers):
    """Wait until each has, unasked, applied every commit that any of them made."""
    last = max(server.last_commit for server in servers)
    for server in servers:
        store = server.engine.services.store
        eventually(lambda store=store: store.layers.text.commit >= last)
        store.follow()


def graph_of(memory):
    store = memory.engine.services.store
    store.infer(lambda: None)
    return {
        quad
        for quad in store.layers.quads
        if quad.graph_name != BOOKKEEPING
        and "reasoned" not in str(quad)
        and "overlaps" not in str(quad.graph_name)
    }
