import os
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from pyoxigraph import Store

from kg.model.errors import KgError
from kg.model.words import index_terms
from tests.support.facts import say
from tests.support.maintained import holders, preserve
from tests.support.memory import Memory
from tests.support.model import need_model
from tests.support.server import Server
from tests.support.shell import Shell
from tests.support.writes import TOUR, WORDS, Words, markdown_folder, outcome

PLACES = (
    *("note", "name", "value", "document", "path", "original", "turn", "handle", "scope", "triple"),
    *("alias", "identifier", "pin", "query", "row", "capture", "description"),
)
# With no run of letters in common, neither RocksDB's compression nor FTS5's prefixes can hide one.
CANARIES = {
    place: f"{first}{''.join(random.Random(place).choices('bcdfghjklmnpqrvwxz', k=14))}Ations"
    for first, place in zip("BCDFGHJKMQLNPRVWX", PLACES, strict=True)
}


def traces(directory):
    """A stem is searched for without its ends, which a neighbour's prefix or the stemmer may have taken."""
    return {place: found for place, word in CANARIES.items() if (found := holders(directory, word[2:15]))}


def plant_and_forget(memory):
    call, word = memory.call, CANARIES
    call("remember", text="The harbour office moves in May.")
    note = call("remember", text=f"The code is {word['note']}.", idempotency_key="one")["note"]["ref"]
    say(memory, word["name"], "mentors", "Ben")
    call("add_identifier", ref=word["name"], value=word["alias"])
    call("add_identifier", ref=word["name"], type="email", value=f"{word['identifier']}@example.org")
    call("import_table", text=f"name,floor\n{word['row']},3\n", kind="Person", key="name")
    others = [
        call("pin", text=f"Always {word['pin']}.")["ref"],
        call("save_query", name="weekly", query=f'ASK {{ ?s ?p "{word["query"]}" }}')["ref"],
        call("capture", uri=f"https://example.org/{word['capture']}", connector="notion", summary="A page.")[
            "ref"
        ],
    ]
    value = {"subject": "Ben", "predicate": "nickname", "value": word["value"]}
    fact = call("remember", facts=[value], idempotency_key="two")["facts"][0]["ref"]
    path = f"{word['path']}/{word['path']}.md"
    document = call("write_document", path=path, body=f"Draft {word['document']}.")["ref"]
    call("write_document", path=path, body="Second draft.", overwrite=True)
    original = preserve(memory, f"Signed by {word['original']}.".encode())["ref"]
    call("session_start", session="monday")
    turn = call("session_add_turn", session="monday", role="user", text=f"Say {word['turn']}.")["ref"]
    quoted = f"The safe behind the painting opens to {word['handle']}."
    pasted = call("remember", text=quoted)["note"]["ref"]
    assert call("compile_context", query="safe", fragments=[f"{quoted} " * 30], budget=1)["handles"]
    call("create_scope", name="secret", description=f"About {word['description']}.", idempotency_key="five")
    call("remember", text=f"Only here: {word['scope']}.", scope="secret", idempotency_key="three")
    triple = f'<urn:example:{word["triple"]}> a <urn:kg:term#Person> ; <urn:p> "{word["triple"]}" .'
    call("import_rdf", text=triple, scope="secret", idempotency_key="four")
    call("sparql", query="SELECT * { ?s ?p ?o }")
    found = traces(memory.directory)
    assert found.keys() == CANARIES.keys()
    assert {name.split("/")[0] for names in found.values() for name in names} >= {
        *("journal", "graph", "index", "blobs", "vault", "state")
    }
    for ref in (note, word["name"], fact, document, original, turn, pasted, word["row"], *others):
        assert call("forget", ref=ref, cascade=True)["found"]
    call("forget_scope", scope="secret", confirm=True)
    call("sparql", query="SELECT * { ?s ?p ?o }")


class Remote:
    def __init__(self, server):
        self.call, self.directory = server.call, server.directory

    def remember(self, **arguments):
        return self.call("remember", **arguments)


@pytest.fixture(scope="module")
def forgotten(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("forgotten") / "data") as memory:
        plant_and_forget(memory)
    return memory.directory


def test_a_scope_that_is_new_or_in_use_again_keeps_its_description(memory):
    for name in ("again", "gone", "new"):
        memory.create_scope(name=name, description="Plans.")
    for name in ("again", "gone"):
        memory.remember(text="Rain.", scope=name)
        memory.forget_scope(scope=name, confirm=True)
    memory.remember(text="Snow.", scope=["again", "personal"])
    memory.compact_store()

    described = {scope["name"]: scope["description"] for scope in memory.list_access()["scopes"]}
    assert described == {"again": "Plans.", "gone": None, "new": "Plans."}


def test_the_search_covers_stems():
    for word in CANARIES.values():
        [stem] = index_terms(word)
        assert word[2:15] in stem != word.lower()


def test_no_canary_outlasts_compaction_under_a_running_server(directory):
    with Server(directory) as server:
        plant_and_forget(Remote(server))
        assert traces(directory)
        server.admin("compact")
        assert traces(directory) == {}
        assert server.call("recall", query="harbour")["hits"]
        server.call("remember", text="Written afterwards.")
        assert server.admin("check")["ok"]
    assert traces(directory) == {}


def test_no_canary_outlasts_compaction_with_the_server_down(forgotten, directory):
    shutil.copytree(forgotten, directory)
    assert traces(directory)
    for leftover in ("owner.log", "owner.log.1", "vault/personal/.kg-draft"):
        (directory / leftover).write_text(CANARIES["note"])
    with Shell(directory) as shell:
        assert shell.json("admin", "compact")["warnings"] == []
        assert traces(directory) == {}
    assert traces(directory) == {}


def test_only_an_automatic_backup_from_before_a_forget_is_deleted(memory):
    backups, secret = memory.directory / "backups", memory.remember(text="A secret.")["note"]["ref"]
    for name in ("format-1.kgbackup", "mine.kgbackup"):
        memory.backup(file=str(backups / name))
    (backups / ".kg-backup-draft").write_text("A secret.")
    assert memory.compact_store()["warnings"] == []
    memory.forget(ref=secret)
    memory.backup(file=str(backups / "format-2.kgbackup"))
    deleted, kept = memory.compact_store()["warnings"]
    assert "format-1" in deleted and "mine" in kept
    assert sorted(path.name for path in backups.iterdir()) == ["format-2.kgbackup", "mine.kgbackup"]


def test_compaction_waits_for_a_backup_that_holds_forgotten_bytes(memory, tmp_path):
    original = preserve(memory, CANARIES["original"].encode())["ref"]
    os.mkfifo(settings := memory.directory / "kg.toml")  # The backup stalls as it reads this.
    with ThreadPoolExecutor() as threads:
        backup = threads.submit(memory.backup, file=str(tmp_path / "kg.backup"))
        with settings.open("w"):
            memory.forget(ref=original)
            compaction = threads.submit(memory.compact_store)
            assert not wait([compaction], timeout=1).done
        assert backup.result()["commit"] and compaction.result()["commit"]
    assert traces(memory.directory) == {}


def test_no_file_of_the_former_graph_stays(forgotten, directory):
    """Its tables are compressed, so a byte search alone could miss what they hold."""
    shutil.copytree(forgotten, directory)
    Store(directory / "graph").flush()
    with Memory(directory) as memory:
        memory.sparql(query="SELECT * { ?s ?p ?o }")
        former = {path.read_bytes() for path in directory.rglob("*.sst")}
        memory.compact_store()
        assert former and former.isdisjoint(path.read_bytes() for path in directory.rglob("*.sst"))


def test_history_and_retries_are_as_before(memory):
    first = say(memory, "Ada", "mentors", "Ben")
    written = memory.remember(text="The quay floods.", idempotency_key="quay")
    memory.retract(ref=first["ref"])
    memory.forget(ref=memory.remember(text="A secret.", idempotency_key="a-secret")["note"]["ref"])
    before = memory.history(), memory.get(ref=first["ref"], as_of=written["commit"])
    memory.compact_store()
    assert (memory.history(), memory.get(ref=first["ref"], as_of=written["commit"])) == before
    assert memory.remember(text="The quay floods.", idempotency_key="quay") == written
    assert not holders(memory.directory, "a-secret")
    memory.compact_store()
    with pytest.raises(KgError, match="since been forgotten"):
        memory.remember(text="A secret.", idempotency_key="a-secret")


def test_reads_and_writes_that_race_with_compaction_all_succeed(memory):
    memory.remember(text="The harbour office moves in May.")
    done, results = threading.Event(), []

    def work():
        while not done.is_set():
            results.append(False)
            memory.remember(text=f"Crate {len(results)} is packed.")
            rows = memory.sparql(query="SELECT * { ?s ?p ?o } LIMIT 1")["rows"]
            results[-1] = bool(rows and memory.recall(query="harbour")["hits"])

    thread = threading.Thread(target=work)
    thread.start()
    try:
        for _ in range(3):
            memory.compact_store()
    finally:
        done.set()
        thread.join()
    assert results and all(results) and memory.check_store()["ok"]


def test_the_vectors_of_what_stays_are_kept_and_the_others_go(directory):
    with Memory(directory, embedder=need_model()) as memory:
        services = memory.engine.services
        gone = memory.remember(text="The cat sleeps on the sofa.")["note"]["ref"]
        kept = memory.remember(text="Invoices are paid monthly.")["note"]["ref"]
        assert services.embeddings.wait_until_loaded(120) and services.jobs.wait_until_idle(120)
        layers = services.store.layers
        (_, vector), stays = layers.text.database.rows("SELECT * FROM vectors ORDER BY id")
        memory.forget(ref=gone)
        memory.compact_store()
        assert layers.text.database.rows("SELECT * FROM vectors") == [stays]
        assert layers.vectors.held == 1
        assert not any(vector[:64] in path.read_bytes() for path in (directory / "index").iterdir())
        assert memory.recall(query="how often do we settle bills")["hits"][0]["ref"] == kept


def test_a_kill_between_the_two_renames_leaves_a_sound_store(forgotten, directory):
    shutil.copytree(forgotten, directory)
    (directory / "replay").mkdir()
    (directory / "graph").rename(directory / "replay" / "replaced")
    with Memory(directory) as memory:
        assert not (directory / "replay").exists()
        assert memory.check_store()["ok"] and memory.recall(query="harbour")["hits"]


def test_nothing_that_any_write_left_in_a_scope_outlasts_it(tmp_path):
    planted = dict(zip(("own", "topic", "page", "alpha"), CANARIES.values(), strict=False))
    words = Words(WORDS, **planted, scope="eng", elsewhere="wide", folder=markdown_folder(tmp_path / "in"))
    with Memory(tmp_path / "data", ingest_roots=[words["folder"]]) as memory:
        for step in TOUR:
            if not step.curates and step.operation != "create_scope":  # Terms and scopes' names stay.
                words.learn(step, outcome(memory, step.operation, words.arguments(step)))
        assert len(traces(memory.directory)) == len(planted)
        for scope in [one["name"] for one in memory.list_scopes()["scopes"]]:
            memory.forget_scope(scope=scope, confirm=True)
        memory.compact_store()
        assert traces(memory.directory) == {}
