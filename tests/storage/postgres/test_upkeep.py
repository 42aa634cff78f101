"""Backups and compaction on one server while others work, and servers that have missed much."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.storage.test_formats import restore_to
from tests.support.following import graph_of, level
from tests.support.maintained import holders, preserve
from tests.support.memory import Memory
from tests.support.postgres import sql
from tests.support.writes import FORGET_SCOPE, TOUR, UNDOING, WORDS, Words, markdown_folder, outcome

pytestmark = pytest.mark.slow

CANARY = "zanzibarquokka"


def is_in_postgresqls_tables(postgres, database):
    sql(database, "CHECKPOINT")
    [[oid]] = sql(database, "SELECT oid FROM pg_database WHERE datname = current_database()")
    return bool(holders(postgres.folder / "data" / "base" / str(oid), CANARY))


def test_compaction_waits_for_another_servers_backup_and_holds_up_no_write(join, postgres, database):
    first, second = join("first"), join("second")
    note = first.remember(text=f"The code is {CANARY}.")["note"]["ref"]
    sql(database, "ANALYZE")
    backend = second.engine.services.store.backend
    assert is_in_postgresqls_tables(postgres, database)

    with ThreadPoolExecutor(1) as threads:
        with closing(backend.dump(backend.journal_file)):
            second.forget(ref=note)
            compaction = threads.submit(first.compact_store)
            time.sleep(2)
            assert second.remember(text="Rain.")["commit"]
            assert not compaction.done()
        compaction.result()

    assert not is_in_postgresqls_tables(postgres, database)


def test_compaction_first_takes_in_a_forget_that_its_server_has_not_seen(join):
    first, second = join("first"), join("second")
    note = second.remember(text=f"The code is {CANARY}.")["note"]["ref"]
    second.engine.services.store.follower.close()
    first.forget(ref=note)
    second.compact_store()

    assert holders(second.directory, CANARY) == set()


def test_a_backup_is_of_one_commit_while_another_server_writes_and_compacts(join, tmp_path):
    first, second = join("first"), join("second")

    def write():
        for number in range(12):
            first.write_document(path="Count.md", body=f"It is {number}.", overwrite=True)
            preserve(first, f"Lease {number}.".encode())
            if number % 5 == 2:
                first.compact_store()

    with ThreadPoolExecutor(1) as threads:
        writing, backups = threads.submit(write), []
        while not writing.done():
            backups.append(second.backup(file=str(tmp_path / f"{len(backups)}.kgbackup")))
            time.sleep(0.2)
        writing.result()

    for number, backup in enumerate([backups[len(backups) // 2], backups[-1]]):
        restore_to(tmp_path / f"restored {number}", Path(backup["file"]))
        with Memory(tmp_path / f"restored {number}") as restored:
            assert restored.check_store()["problems"] == []
            then = first.read_document(path="Count.md", as_of=backup["commit"])
            assert restored.read_document(path="Count.md")["body"] == then["body"]
            journal = restored.engine.services.store.layers.journal
            since = journal.commits_after(int(backup["commit"].split("/")[1]), 100)
            assert {commit.operation for commit in since} <= {"convert"}  # Its queued jobs go on.


@pytest.mark.parametrize("missed", [7, 1_000])
def test_a_server_that_misses_many_commits_and_erasures_ends_with_the_same_graph(join, tmp_path, missed):
    folder = markdown_folder(tmp_path / "minutes")
    writer, late = (join(name, ingest_roots=[folder]) for name in ("writer", "late"))
    late.engine.services.store.follower.close()
    writer.register_scope(name="eng")
    writer.register_scope(name="wide")
    words, count = Words(WORDS, scope="eng", elsewhere="wide", folder=folder), itertools.count(1)
    triples = "".join(f'<urn:x:{n}> <urn:x:p> "{CANARY} {n}" .\n' for n in range(2_500))
    bulk = {"text": triples, "graph": "urn:x:bulk", "scope": "eng"}
    writer.import_rdf(**bulk)
    for steps in (TOUR, UNDOING, [FORGET_SCOPE]):
        for step in steps:
            words.learn(step, outcome(writer, step.operation, words.arguments(step)))
            if next(count) % missed == 0:
                late.engine.services.store.follow()
        assert writer.wait_for_idle() == {"idle": True}
        late.engine.services.store.follow()
        level(writer, late)
        assert graph_of(late) == graph_of(writer)
        assert late.check_store()["problems"] == []
    late.compact_store()
    assert holders(late.directory, CANARY) == set()
