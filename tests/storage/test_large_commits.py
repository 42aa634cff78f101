"""Reads go on while a large import is applied and indexed."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from kg.memory.resolving import STILL_INDEXING
from kg.model.errors import KgError
from kg.model.scopes import Caller, Role
from kg.storage.gate import Gate
from kg.storage.layers import REPLAY
from kg.storage.replay import standing_in
from tests.support.memory import Memory

SHEEP, TRIPLES_EACH = 10_300, 5
PREFIXES = "PREFIX : <http://example.org/> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>\n"
HERD = PREFIXES + "".join(
    f':s{n} a :Sheep ; rdfs:label "Sheep {n}" ; :brand "brand{n}x" ; :fleece [ :grade {n % 7} ] .\n'
    for n in range(SHEEP)
)
COUNT = PREFIXES + "SELECT (COUNT(*) AS ?n) { ?sheep a :Sheep ; :fleece/:grade ?grade }"


@pytest.fixture
def farm(tmp_path):
    with Memory(tmp_path) as memory:
        memory.remember(text="The shearer comes in May.")
        memory.import_rdf(text=PREFIXES + ":dolly a :Sheep ; :fleece [ :grade 1 ] .")
        yield memory


def test_a_large_import_shows_whole_or_not_at_all_and_keeps_no_read_waiting(farm):
    store, counts, answered_meanwhile = farm.engine.services.store, set(), 0
    with ThreadPoolExecutor(1) as importer:
        importing = importer.submit(farm.import_rdf, text=HERD)
        while not importing.done():
            was_applying = store.last_commit.number > store.layers.quads.commit
            assert "shearer" in farm.recall(query="shearer")["hits"][0]["text"]
            answered_meanwhile += was_applying and (store.directory / REPLAY).exists()
            counts.add(farm.sparql(query=COUNT)["rows"][0][0])
        assert importing.result()["added"] == SHEEP * TRIPLES_EACH
    assert answered_meanwhile > 1
    assert counts <= {1, SHEEP + 1}
    assert not (store.directory / REPLAY).exists()

    with store.between_writes():  # Keeps the job from indexing the rest.
        assert farm.sparql(query=COUNT)["rows"] == [[SHEEP + 1]]
        assert farm.recall(query="shearer")["degraded"][0] == STILL_INDEXING
        assert farm.get(ref="Sheep 9999")["ref"] == "http://example.org/s9999"
        with pytest.raises(KgError, match="still being indexed"):
            farm.get(ref="sheep-9999")
        stranger = farm.seen_by(Caller("ben", grants={"user:ben": Role.ADMIN}))
        assert STILL_INDEXING not in stranger.recall(query="shearer")["degraded"]

    written = farm.remember(facts=[{"subject": "sheep-9999", "predicate": "grazes", "value": "uphill"}])
    assert written["facts"][0]["outcome"] == "created"
    found = farm.recall(query="brand9999x")
    assert found["hits"][0]["ref"] == "http://example.org/s9999"
    assert STILL_INDEXING not in found["degraded"]


def test_a_read_left_unfinished_on_one_copy_spoils_neither_the_next_nor_a_check(farm):
    store, unfinished = farm.engine.services.store, []
    for text in ("Lambing starts.", "Lambing ends."):
        farm.remember(text=text)
        with store.between_writes(), standing_in(store.directory, store.layers.quads, Gate()) as copy:
            assert copy.commit == farm.last_commit
            unfinished.append(iter(copy))
    assert farm.check_store()["ok"]


@pytest.mark.slow
def test_a_large_import_spoils_no_reasoning_and_is_indexed_though_its_job_fails(farm):
    services = farm.engine.services
    layers, live = services.store.layers, services.store.layers.quads
    with ThreadPoolExecutor(1) as importer:
        importing = importer.submit(farm.import_rdf, text=HERD, scope=farm.create_scope(name="herd")["name"])
        while layers.quads is live and not importing.done():
            time.sleep(0.002)
        with pytest.raises(KgError, match="still being applied"):
            farm.count(as_of=f"commits/{farm.last_commit}")
        reasoning = farm.reason(scopes=["personal"])
        importing.result()

    services.jobs.wait_for(reasoning["ref"].removeprefix("jobs/"), 60)
    assert farm.get(ref=reasoning["ref"])["result"]["graph"]

    index = layers.text.database
    index.rows("PRAGMA query_only = ON")  # As on a full disk.
    assert services.jobs.wait_until_idle(60)
    index.rows("PRAGMA query_only = OFF")
    assert layers.backlog.is_long
    assert farm.wait_for_idle(timeout=120)["idle"]
    assert farm.recall(query="brand9999x")["hits"][0]["ref"] == "http://example.org/s9999"
