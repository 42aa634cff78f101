"""Every layer but the journal is disposable."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from kg.model.errors import KgError
from kg.storage.graphs import OVERLAPS
from kg.storage.journal import FORMAT
from kg.storage.replay import graph_beside
from tests.storage import workload
from tests.support.memory import Memory

WRITES = 20


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("original")) as memory:
        workload.run(memory, range(WRITES))
        memory.restart()  # RocksDB moves its log into table files.
        return memory.directory, contents(memory)


@pytest.fixture
def copy(original, directory):
    return shutil.copytree(original[0], directory)


def contents(memory):
    return {
        "now": memory.list_facts(limit=1000),
        "earlier": memory.list_facts(at="1990", as_of="commits/8"),
        "ontology": memory.describe_ontology(),
        "recall": [hit["ref"] for hit in memory.recall(query="Person 7 took over")["hits"][:1]],
        **workload.derived_layers(memory),
    }


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def overwrite(path):
    path.write_bytes(b"\xa5" * path.stat().st_size)


def overwrite_the_second_half(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\xa5"))


def delete(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.mark.parametrize(
    ("pattern", "harm"),
    [
        ("graph", delete),
        ("index", delete),
        ("[gis]*", delete),
        ("graph/*.sst", delete),
        ("graph/*.sst", cut_in_half),
        ("graph/MANIFEST*", delete),
        ("graph/MANIFEST*", cut_in_half),
        ("graph/*", overwrite),
        ("index/*", cut_in_half),
        ("index/*", overwrite),
        ("index/*", overwrite_the_second_half),
        ("state/*", overwrite),
    ],
)
def test_the_store_comes_back_the_same_from_the_journal(original, copy, pattern, harm):
    assert [harm(path) for path in list(copy.glob(pattern))]
    with Memory(copy) as memory:
        assert contents(memory) == original[1]
        workload.run(memory, [WRITES])


def test_damage_that_only_a_read_finds_is_repaired_while_serving(original, copy):
    memory = Memory(copy)
    for table in copy.glob("graph/*.sst"):
        with table.open("r+b") as file:
            file.write(b"\xa5" * (table.stat().st_size // 2))
    with memory:
        with pytest.raises(KgError, match=r"E_UNAVAILABLE.*damaged. Try again"):
            memory.list_facts()
        assert contents(memory) == original[1]


@pytest.mark.parametrize("stale", [["graph"], ["index"], ["graph", "index"]])
def test_a_layer_that_lost_its_last_commits_catches_up(original, copy, stale):
    with Memory(copy) as memory:
        workload.run(memory, range(WRITES, WRITES + 4))
        expected = contents(memory)
    for layer in stale:
        delete(copy / layer)
        shutil.copytree(original[0] / layer, copy / layer)
    with Memory(copy) as memory:
        assert contents(memory) == expected


def test_loading_at_once_gives_what_applying_each_commit_gave(directory):
    many = "".join(
        f"<urn:test:{number}> <urn:test:next> <urn:test:{number + 1}> .\n" for number in range(2500)
    )
    with Memory(directory) as memory:
        workload.run(memory, range(10))
        for update in (
            "INSERT DATA { GRAPH <urn:test:a> { <urn:test:s> <urn:test:p> 01, 2, 02, 3 } }",
            "INSERT DATA { GRAPH <urn:test:b> { <urn:test:s> <urn:test:p> 1, 2, 3 } }",
            "DELETE DATA { GRAPH <urn:test:b> { <urn:test:s> <urn:test:p> 3 } }",
        ):
            memory.sparql_update(update=update)
        memory.import_rdf(text=many)
        memory.engine.services.store.layers.backlog.finish()
        before = workload.derived_layers(memory)
        assert any(quad.graph_name == OVERLAPS and quad.object.value == "1" for quad in before["quads"])

        memory.restart(lambda: [delete(directory / layer) for layer in ("graph", "index")])
        memory.engine.services.store.layers.backlog.finish()

        assert workload.derived_layers(memory) == before


def test_a_load_that_is_stopped_leaves_nothing_behind(copy):
    def stop():
        raise InterruptedError

    with Memory(copy) as memory:
        store = memory.engine.services.store
        with (
            pytest.raises(InterruptedError),
            graph_beside(copy, store.layers.journal, WRITES, store.now(), stop),
        ):
            pass
        assert not (copy / "replay").exists()


def test_the_layers_follow_an_older_journal_that_is_put_back(original, copy):
    with Memory(copy) as memory:
        workload.run(memory, [WRITES])
    shutil.copytree(original[0] / "journal", copy / "journal", dirs_exist_ok=True)
    with Memory(copy) as memory:
        assert contents(memory) == original[1]


@pytest.mark.parametrize(
    ("harm", "expected"), [(delete, "Put the journal back"), (overwrite, "cannot be opened")]
)
def test_without_its_journal_the_store_refuses_to_start_and_keeps_the_rest(original, copy, harm, expected):
    harm(copy / "journal" / "journal.sqlite")
    for _ in range(2):
        with pytest.raises(KgError, match=expected):
            Memory(copy)
    assert list(copy.glob("graph/*.sst"))
    shutil.copytree(original[0] / "journal", copy / "journal", dirs_exist_ok=True)
    with Memory(copy) as memory:
        assert contents(memory) == original[1]


def test_a_journal_of_a_newer_format_is_refused_untouched(copy):
    def files():
        return {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()}

    with closing(sqlite3.connect(copy / "journal" / "journal.sqlite")) as journal:
        journal.executescript(f"PRAGMA journal_mode = DELETE; PRAGMA user_version = {FORMAT + 1}")
    before = files()
    with pytest.raises(KgError, match=f"format {FORMAT + 1}.*Upgrade kg"):
        Memory(copy)
    assert files() == before


def test_a_store_keeps_the_base_that_it_was_created_with(directory):
    with Memory(directory, base="https://example.org/memory/") as memory:
        [ada] = memory.remember(entities=[{"name": "Ada", "kind": "Person"}])["entities"]
    assert ada["iri"] == f"https://example.org/memory/{ada['ref']}"
    with pytest.raises(KgError, match="was created with the base"):
        Memory(directory, base="urn:other:")
    with Memory(directory) as memory:
        workload.assert_a_rebuild_gives_the_same(memory)
        assert memory.sparql(query="SELECT * { ?who a kg:Person }")["rows"] == [[ada["iri"]]]
