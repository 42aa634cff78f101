"""Real servers on one PostgreSQL, racing, being killed and losing it."""

import itertools
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPException

import psycopg
import pytest

from tests.support.postgres import sql
from tests.support.server import Server
from tests.support.shell import eventually

EVERYTHING = "SELECT ?g ?s ?p ?o { GRAPH ?g { ?s ?p ?o } } ORDER BY ?g ?s ?p ?o"


@pytest.fixture
def serve(tmp_path, database):
    with ExitStack() as opened:
        yield lambda name, **settings: opened.enter_context(
            Server(tmp_path / name, journal=database, **settings)
        )


def graph(server):
    return server.get("/sparql", {"Accept": "text/csv"}, query=EVERYTHING).body


def assert_alike(*servers):
    eventually(lambda: len({server.call("status")["last_commit"] for server in servers}) == 1)
    assert len(set(map(graph, servers))) == 1


def notes(server):
    found = server.get(
        "/sparql", {"Accept": "text/csv"}, query="SELECT ?text { GRAPH ?g { ?n kgs:text ?text } }"
    )
    return set(found.body.decode().split()[1:])


class Load:
    """Writes to one server without a pause, and keeps what it was told."""

    _numbers = itertools.count()

    def __init__(self, server, threads):
        self.server, self.acknowledged, self.refusals = server, [], []
        self._stop = threading.Event()
        self._working = threads.submit(self._work)

    def _work(self):
        while not self._stop.is_set():
            try:
                response = self.server.post("remember", text=(text := f"n{next(self._numbers)}"))
            except (OSError, HTTPException):
                self._stop.wait(0.05)
            else:
                self.acknowledged.append(text) if response.status == 200 else self.refusals.append(
                    response.refusal
                )

    def goes_on(self, writes=5):
        enough = len(self.acknowledged) + writes
        eventually(lambda: len(self.acknowledged) >= enough)

    def stop(self):
        self._stop.set()
        self._working.result()


def test_servers_that_race_on_a_single_valued_fact_agree_and_share_their_tokens(serve):
    with ThreadPoolExecutor(8) as threads:
        started = list(threads.map(lambda name: serve(name, auth=True), ["first", "second"]))
        token = started[0].admin("token", "create", "ada")["token"]
        servers = [server.with_token(token) for server in started]

        def move(number):
            kinds = {"subject_kind": "Person", "object_kind": "Place"}
            fact = {"subject": "Ana", "predicate": "lives_in", "object": f"Town {number}", **kinds}
            return servers[number % 2].call("remember", facts=[fact])["commit"]

        commits = list(threads.map(move, range(16)))

    assert len(set(commits)) == 16
    assert_alike(*servers)
    for server in servers:
        assert server.call("count", kind="Person")["count"] == 1
        [fact] = server.call("list_facts", subject="Ana", predicate="lives_in")["facts"]
        assert fact["object"]["name"] == f"Town {commits.index('commits/16')}"
    started[1].admin("token", "revoke", token)
    assert servers[0].post("status").status == 401


@pytest.mark.parametrize("rounds", [1, pytest.param(12, marks=pytest.mark.slow)], ids=["short", "long"])
def test_no_acknowledged_write_is_lost_when_a_server_or_postgresql_dies(serve, postgres, rounds):
    chance = random.Random(0)
    with ThreadPoolExecutor(2) as threads, ExitStack() as stopping:
        loads = [Load(server, threads) for server in list(threads.map(serve, ["first", "second"]))]
        for load in loads:
            stopping.callback(load.stop)
        for _ in range(rounds):
            victim, survivor = chance.sample(loads, 2)
            victim.goes_on(chance.randint(3, 20))
            victim.server.process.kill()
            survivor.goes_on()
            victim.server.stop()
            if chance.random() < 0.5:
                shutil.rmtree(victim.server.directory)
            victim.server = serve(victim.server.directory.name)
            victim.goes_on()
            assert [load.refusals for load in loads] == [[], []]

            postgres.crash()
            try:
                eventually(
                    lambda: all(load.refusals and load.server.get("/health").status == 503 for load in loads)
                )
                assert "PostgreSQL" in survivor.server.call("recall", query="n1")["degraded"][0]
                assert "PostgreSQL" in survivor.server.call("status")["degraded"][-1]
            finally:
                postgres.start()
            for load in loads:
                assert load.server.post("pin", text="Back.").status == 200
                load.goes_on()
                assert set(load.refusals) == {(503, "E_UNAVAILABLE")}
                load.refusals.clear()

    servers = [load.server for load in loads]
    assert_alike(*servers)
    assert notes(servers[0]) >= {text for load in loads for text in load.acknowledged}
    assert [server.get("/health").status for server in servers] == [200, 200]
    assert servers[1].admin("check")["ok"]


@pytest.mark.slow
def test_a_server_stops_cleanly_while_its_writes_wait_for_the_lock(serve, database):
    server = serve("only")
    with ThreadPoolExecutor(1) as threads, psycopg.connect(database) as holder:
        holder.execute("SELECT pg_advisory_xact_lock('commits'::regclass::oid::int, 0)")
        write = threads.submit(server.post, "remember", text="Rain.")
        eventually(lambda: sql(database, "SELECT 1 FROM pg_locks WHERE NOT granted"))

        assert server.stop() == 0
        assert write.result().refusal == (503, "E_UNAVAILABLE")
