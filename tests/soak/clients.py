"""Clients that write and read through a door each, and hold the server to what it has told them."""

import random
from collections import Counter
from contextlib import contextmanager, nullcontext

from anyio.from_thread import start_blocking_portal
from mcp import Client

import kg
from tests.soak.ledger import Ledger, Writes, rows_in


def _over_rest(server):
    return nullcontext(server.call)


@contextmanager
def _from_python(server):
    with kg.open(server.url) as graph:
        yield graph.call


@contextmanager
def _over_mcp(server):
    def call(operation, **arguments):
        result = portal.call(client.call_tool, operation, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(f"{server.url}/mcp?tools=all")) as client,
    ):
        yield call


DOORS = {"rest": _over_rest, "python": _from_python, "mcp": _over_mcp}


class Writer:
    """It has a scope to itself, so that it knows exactly what must be there."""

    def __init__(self, door, seed):
        self.scope, self._door = door, DOORS[door]
        self.ledger, self.acknowledged, self.cut_off = Ledger(), Counter(), Counter()
        self._chance, self._note_refs = random.Random(f"{seed} reads {door}"), {}
        self._writes = Writes(random.Random(f"{seed} writes {door}"), self._note_refs)
        self._in_flight = None

    def work(self, server, stop):
        """A failure counts only if it came before `stop` was set, as it is just before a kill."""
        try:
            with self._door(server) as call:
                while not stop.is_set():
                    self._in_flight = self._writes.next(self.ledger)
                    self._send(call)
                    if self._chance.random() < 0.3:
                        self._chance.choice([self._recall, self._query])(call)
        except Exception:
            if not stop.is_set():
                raise

    def _send(self, call):
        operation, arguments, after = self._in_flight
        key = f"{self.scope}-{self.acknowledged.total()}"
        reply = call(operation, **arguments, scope=self.scope, idempotency_key=key)
        assert reply["commit"], (operation, arguments, reply)
        if "text" in arguments:
            self._note_refs[after.notes[-1]] = reply["note"]["ref"]
        self.ledger, self._in_flight = after, None
        self.acknowledged[operation] += 1

    def _recall(self, call):
        for words, is_there in ((self.ledger.notes, True), (self.ledger.forgotten, False)):
            for word in words[-1:]:
                hits = call("recall", query=word)["hits"]
                assert any(word in hit["text"] for hit in hits) == is_there, (word, hits)

    def _query(self, call):
        query = "SELECT ?name { [] a kg:Person ; rdfs:label ?name }"
        rows = call("sparql", query=query, scopes=[self.scope])["rows"]
        assert sorted(name for [name] in rows) == sorted(self.ledger.people)

    def settle(self, server):
        """After a start. A write with no reply is there whole or not at all, and its retry counts once."""
        if self._in_flight:
            found = rows_in(server, self.scope)
            was_kept = found == self._in_flight.after.rows()
            assert was_kept or found == self.ledger.rows(), self._in_flight[:2]
            self.cut_off["kept" if was_kept else "absent"] += 1
            self._send(server.call)
        assert rows_in(server, self.scope) == self.ledger.rows()
        self._recall(server.call)
