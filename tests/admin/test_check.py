import json
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest
from pyoxigraph import Literal, NamedNode, Quad, Store

from kg.model.errors import KgError
from kg.model.terms import KGS, RDFS
from kg.storage import graphs
from tests.support.facts import say
from tests.support.inference import count, insert
from tests.support.maintained import preserve
from tests.support.memory import Memory
from tests.support.shell import Shell
from tests.support.writes import TOUR, UNDOING, WORDS, Words, markdown_folder, outcome

STAFF = NamedNode("urn:example:staff")


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("filled") / "data") as memory:
        memory.remember(text="The harbour office moves in May.")
        say(memory, "Ada", "mentors", "Ben")
        memory.import_rdf(text=f'<urn:example:cy> {RDFS.label} "Cy", 01 ; <urn:p> [] .', graph=STAFF.value)
        memory.write_document(path="Plan.md", body="Pack the crates.")
        preserve(memory, b"The lease ends.")
        assert memory.engine.services.jobs.wait_until_idle(60)
    return memory.directory


@pytest.fixture
def memory(filled, directory):
    shutil.copytree(filled, directory)
    with Memory(directory) as opened:
        yield opened


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute(statement)


def faults(memory):
    reply = memory.check_store()
    assert reply["ok"] == (not reply["problems"])
    return [f"{one['layer']}: {one['what']}" for one in reply["problems"]]


def answers(memory):
    return (
        [hit["ref"] for word in ("harbour", "Ada", "crates") for hit in memory.recall(query=word)["hits"]],
        memory.sparql(query="SELECT * { ?s ?p ?o } ORDER BY ?s ?p ?o", limit=1000)["rows"],
    )


def test_an_empty_store_is_checked_rebuilt_and_compacted(tmp_path):
    with Memory(tmp_path / "empty") as memory:
        assert memory.rebuild_store()["ok"]
        assert memory.compact_store()["commit"] is None
        assert memory.check_store() == {"ok": True, "commit": None, "problems": [], "warnings": []}
        assert memory.remember(text="First.")["commit"] == "commits/1"


@pytest.mark.parametrize("every", [1000, pytest.param(1, marks=pytest.mark.slow)])
def test_no_write_leaves_a_layer_unlike_the_journal(tmp_path, every):
    words = Words(WORDS, scope="eng", elsewhere="wide", folder=markdown_folder(tmp_path / "in"))
    with Memory(tmp_path / "data", ingest_roots=[words["folder"]]) as memory:
        for number, step in enumerate([*TOUR, *UNDOING]):
            words.learn(step, outcome(memory, step.operation, words.arguments(step)))
            if number % every == 0 or step is TOUR[-1] or step is UNDOING[-1]:
                assert memory.check_store()["problems"] == [], step


def _lose(predicate, graph=None):
    return lambda store: store.remove(next(store.quads_for_pattern(None, predicate, None, graph)))


def _invent_plain_triple(store):
    graph = next(one for one in store.named_graphs() if one.value.startswith(graphs.CURRENT))
    store.add(Quad(STAFF, RDFS.label, Literal("stray"), graph))


@pytest.mark.parametrize(
    ("harm", "named"),
    [
        (_lose(KGS.text), "the records that lack"),
        (_lose(RDFS.label, STAFF), "user graphs that lack"),
        (_invent_plain_triple, "the plain triples with"),
    ],
)
def test_a_graph_that_differs_is_named_and_mended(memory, harm, named):
    before = answers(memory)
    memory.restart(lambda: harm(Store(memory.directory / "graph")))
    [fault] = faults(memory)
    assert fault.startswith("graph") and named in fault
    assert memory.rebuild_store()["ok"]
    assert (faults(memory), answers(memory)) == ([], before)


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("DELETE FROM passages WHERE type = 'note'", "no passages"),
        ("UPDATE passages SET text = 'other words' WHERE type = 'note'", "other text"),
        ("UPDATE passages SET text = 'other words' WHERE type = 'fact'", "wrong keywords"),
        ("UPDATE passages SET end = 0 WHERE type = 'fact'", "other times"),
        ("UPDATE passages SET scopes = 'team:x' WHERE type = 'fact'", "journal does not have"),
        ("INSERT INTO terms (terms) VALUES ('delete-all')", "wrong keywords"),
        ("INSERT INTO terms (rowid, text) VALUES (999, 'ghost')", "wrong keywords"),
        ("DELETE FROM names", "other names"),
        ("INSERT INTO vectors VALUES (999, x'0000803f')", "passages that are gone"),
        ("UPDATE progress SET embedded_through = 1", "vector is missing"),
    ],
)
def test_an_index_that_differs_is_named_and_mended(memory, statement, named):
    before = memory.recall(query="harbour Ada")["hits"]
    sql(memory.directory / "index" / "index.sqlite", statement)
    assert any(fault.startswith("index") and named in fault for fault in faults(memory))
    assert memory.rebuild_store()["ok"]
    assert faults(memory) == []
    assert {hit["ref"] for hit in memory.recall(query="harbour Ada")["hits"]} == {
        one["ref"] for one in before
    }


@pytest.mark.parametrize("layer", ["graph", "index"])
@pytest.mark.parametrize("harm", ["deleted", "overwritten"])
def test_files_that_are_ruined_under_a_running_server_are_named_and_mended(memory, layer, harm):
    before = memory.recall(query="harbour")["hits"][0]["ref"]
    memory.compact_store()
    if harm == "deleted":
        shutil.rmtree(memory.directory / layer)
    for path in (memory.directory / layer).glob("*.s[sq]*[te]"):
        path.write_bytes(b"\xff" * path.stat().st_size)
    assert any(fault.startswith(layer) for fault in faults(memory))
    assert memory.rebuild_store()["ok"]
    memory.remember(text="Written afterwards.")
    assert faults(memory) == []
    assert memory.recall(query="harbour")["hits"][0]["ref"] == before


def test_an_altered_original_is_named_and_a_rebuild_says_that_it_stays_so(memory):
    [blob] = (memory.directory / "blobs").iterdir()
    blob.write_bytes(b"The lease never ends.")
    [problem] = memory.check_store()["problems"]
    assert problem["layer"] == "blobs" and problem["examples"][0].startswith("originals/")
    assert memory.rebuild_store()["problems"] == [problem]


def test_an_edited_file_is_taken_in_and_one_that_cannot_be_is_named(memory):
    file = memory.directory / "vault" / "personal" / "Plan.md"
    file.write_text("Unpack the crates.")
    assert faults(memory) == []
    file.write_bytes(b"\0\1\2")
    [problem] = memory.check_store()["problems"]
    assert (problem["layer"], problem["examples"]) == ("vault", ["personal/Plan.md"])


def test_nothing_is_rebuilt_from_a_damaged_journal(memory):
    before = answers(memory)
    sql(memory.directory / "journal" / "journal.sqlite", "DELETE FROM commits WHERE number = 2")
    assert faults(memory) == ["journal: The journal is damaged"]
    for operation in (memory.rebuild_store, memory.compact_store):
        with pytest.raises(KgError, match="Restore a backup"):
            operation()
    assert memory.sparql(query="SELECT * { ?s ?p ?o } ORDER BY ?s ?p ?o", limit=1000)["rows"] == before[1]


def test_reads_go_on_while_the_journal_is_replayed_and_a_write_waits(memory):
    with memory.engine.services.store.maintaining(lambda: None) as maintenance:
        writer = threading.Thread(target=lambda: memory.remember(text="The quay floods."))
        writer.start()
        assert memory.recall(query="harbour")["hits"]
        maintenance.renew()
        assert not memory.recall(query="quay")["hits"]
    writer.join()
    assert memory.recall(query="quay")["hits"] and faults(memory) == []


def test_the_command_fails_on_a_fault_and_is_in_the_audit(filled, directory):
    shutil.copytree(filled, directory)
    sql(directory / "index" / "index.sqlite", "DELETE FROM names")
    with Shell(directory) as shell:
        told, as_json = shell.run("admin", "check"), shell.run("admin", "check", "--json")
        assert (told.returncode, as_json.returncode, json.loads(as_json.stdout)["ok"]) == (1, 1, False)
        assert told.stdout.startswith("index: ") and "kg admin rebuild" in told.stdout
        shell.text("admin", "rebuild")
        assert "agrees" in shell.text("admin", "check")
        assert "rebuild_store" in shell.text("admin", "audit")


def test_a_replay_that_the_disk_has_no_room_for_is_refused(directory):
    with Memory(directory, disk_reserve_mb=2**40) as memory:
        for operation in ("check_store", "rebuild_store", "compact_store"):
            with pytest.raises(KgError, match=r"E_UNAVAILABLE.*Free disk space"):
                memory.call(operation)


def test_a_rebuild_keeps_what_reason_inferred(memory):
    insert(memory, ":uncle owl:propertyChainAxiom (:parent :brother) . :ann :parent :bo . :bo :brother :cy .")
    memory.reason()
    memory.wait_for_idle()
    memory.rebuild_store()

    assert count(memory, ":ann :uncle :cy") == 1
