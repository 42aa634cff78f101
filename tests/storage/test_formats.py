import json
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from kg.admin.backup.contents import back_up_before_upgrade
from kg.admin.backup.restore import opened_backup, restore
from kg.memory.records import READERS
from kg.model.errors import KgError
from kg.storage.backend import COMMITS, Backend, database_file
from kg.storage.database import stored_version
from kg.storage.journal import FORMAT
from kg.storage.migrations import STEPS, migrate
from tests.support.memory import Memory

STORES = Path(__file__).parent / "formats"


def answers_of(format):
    return list(map(json.loads, (STORES / str(format) / "answers.jsonl").read_text().splitlines()))


def as_far_as(expected, given):
    """A later version may add fields."""
    if isinstance(expected, dict) and isinstance(given, dict):
        return {name: as_far_as(expected[name], one) for name, one in given.items() if name in expected}
    if isinstance(expected, list) and isinstance(given, list) and len(expected) == len(given):
        return list(map(as_far_as, expected, given))
    return given


def restore_to(directory, file):
    directory.mkdir()
    with opened_backup(file) as reader:
        restore(reader, directory)


def assert_whole(directory, format):
    with Memory(directory) as memory:
        last = memory.last_commit
        memory.engine.services.vault.notice(None)
        for operation, arguments, expected in answers_of(format):
            assert as_far_as(expected, memory.call(operation, **arguments)) == expected, arguments
        assert memory.remember(text="Still writable.")["commit"] == f"commits/{last + 1}"


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_store_of_every_format_opens_whole(directory, format):
    shutil.copytree(STORES / str(format) / "data", directory)
    assert_whole(directory, format)


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_backup_of_every_format_restores_whole(directory, format):
    restore_to(directory, STORES / str(format) / "store.kgbackup")
    assert_whole(directory, format)


def test_the_store_of_the_present_format_has_a_record_of_every_type():
    refs = [arguments["ref"] for operation, arguments, _ in answers_of(FORMAT) if operation == "get"]

    assert {ref.split("/")[0] for ref in refs} == set(READERS)


def test_a_step_leads_to_every_later_format():
    assert len(STEPS) == FORMAT - 1


def add_column(sql):
    sql.execute("ALTER TABLE commits ADD COLUMN shouted TEXT")


def fill_column(sql):
    sql.execute("UPDATE commits SET shouted = upper(operation)")


def fail_halfway(sql):
    fill_column(sql)
    sql.execute("DROP TABLE absent")


@pytest.fixture
def journal(directory):
    shutil.copytree(STORES / "1" / "data", directory)
    return database_file(directory, COMMITS)


def upgrade(journal, *steps):
    migrate(journal, partial(back_up_before_upgrade, Backend(journal.parents[1])), steps)


def state(journal):
    with closing(sqlite3.connect(journal)) as sql:
        return stored_version(journal), *sql.execute("SELECT shouted FROM commits LIMIT 1").fetchone()


def test_steps_run_in_order_after_a_backup_of_the_old_format(journal, directory, tmp_path):
    upgrade(journal, add_column, fill_column)

    assert state(journal) == (3, "REMEMBER")
    restore_to(tmp_path / "old", directory / "backups" / "format-1.kgbackup")
    assert stored_version(database_file(tmp_path / "old", COMMITS)) == 1
    assert_whole(tmp_path / "old", 1)


def test_a_failed_step_changes_nothing_and_the_next_start_goes_on_from_it(journal):
    with pytest.raises(KgError, match=r"to format 3.*whole, in format 2.*format-1\.kgbackup"):
        upgrade(journal, add_column, fail_halfway)
    assert state(journal) == (2, None)

    upgrade(journal, add_column, fill_column)

    assert state(journal) == (3, "REMEMBER")


def test_the_graph_and_the_index_follow_a_step_that_rewrites_quads(directory):
    with Memory(directory) as memory:
        note = memory.remember(text="The colour of the shed.")["note"]["ref"]
    journal = database_file(directory, COMMITS)

    def respell(sql):
        sql.execute("UPDATE edits SET added = replace(added, 'colour', 'hue')")

    upgrade(journal, *STEPS, respell)
    with closing(sqlite3.connect(journal)) as sql:
        sql.execute(f"PRAGMA user_version = {FORMAT}")  # Else it would be refused as too new.

    with Memory(directory) as memory:
        assert memory.get(ref=note)["text"] == "The hue of the shed."
        assert [hit["ref"] for hit in memory.recall(query="hue")["hits"]] == [note]


def test_no_step_runs_without_the_backup(journal, directory):
    (directory / "backups").touch()

    with pytest.raises(KgError, match="No backup was written"):
        upgrade(journal, add_column)
    assert stored_version(journal) == 1


@pytest.mark.parametrize("format", [2, 3])
def test_a_journal_of_the_present_or_a_newer_format_is_left_alone(journal, directory, format):
    with closing(sqlite3.connect(journal)) as sql:
        sql.execute(f"PRAGMA user_version = {format}")
    before = journal.read_bytes()

    upgrade(journal, add_column)

    assert journal.read_bytes() == before
    assert not (directory / "backups").exists()
