"""PostgreSQL's tables under a later kg, whose steps these tests stand in for."""

from contextlib import closing

import pytest

from kg.admin.backup.contents import back_up_before_upgrade
from kg.model.errors import KgError
from kg.storage.journal import FORMAT
from kg.storage.migrations import STEPS as LOCAL_STEPS
from kg.storage.postgres.connections import Postgres
from kg.storage.postgres.migrations import STEPS, migrate
from kg.storage.postgres.opening import open_postgres
from tests.storage.test_formats import restore_to
from tests.support.facts import refusal
from tests.support.memory import Memory
from tests.support.postgres import sql, tables_holding


def respell(tables):
    tables.execute("UPDATE edits SET added = replace(added, 'colour', 'hue')")


def fail(tables):
    tables.execute("DROP TABLE absent")


def upgrade(directory, url, *steps):
    with closing(open_postgres(directory, url)) as backend, closing(Postgres(url)) as postgres:
        migrate(backend, postgres, back_up_before_upgrade, [*STEPS, *steps])


def shared_format(url):
    [[format]] = sql(url, "SELECT version FROM kg_format")
    return format


def test_both_back_ends_have_a_step_to_each_later_format():
    assert len(STEPS) == len(LOCAL_STEPS) == FORMAT - 1


def test_a_newer_format_stops_a_running_server_and_is_refused_untouched(tmp_path, database, join):
    server = join("first")
    server.remember(text="Rain.")
    sql(database, "UPDATE kg_format SET version = version + 1")

    assert "Upgrade kg" in refusal(server, "remember", text="Snow.").message
    server.close()
    for name in ("first", "new"):
        with pytest.raises(KgError, match=f"has format {FORMAT + 1}.*Upgrade kg"):
            join(name)
    assert sql(database, "SELECT number FROM commits") == [(1,)]
    assert not (tmp_path / "new" / "journal" / "followed.url").exists()


def test_steps_run_after_a_backup_and_the_server_copies_the_journal_again(tmp_path, database, join):
    first = join("first")
    note = first.remember(text="The colour of the shed.")["note"]["ref"]
    token = first.create_token(user="ada")["token"]
    first.close()

    with pytest.raises(KgError, match="on a data directory that has followed it"):
        upgrade(tmp_path / "new", database, respell)
    with pytest.raises(KgError, match=f"to format {FORMAT + 2}.*unchanged, in format {FORMAT}"):
        upgrade(first.directory, database, respell, fail)
    assert (shared_format(database), tables_holding(database, "hue of")) == (FORMAT, set())

    upgrade(first.directory, database, respell)
    assert shared_format(database) == FORMAT + 1
    sql(database, "UPDATE kg_format SET version = %s", FORMAT)  # Else it would be refused as too new.

    assert [hit["ref"] for hit in join("first").recall(query="hue")["hits"]] == [note]
    restore_to(tmp_path / "old", first.directory / "backups" / f"format-{FORMAT}.kgbackup")
    with Memory(tmp_path / "old") as old:
        assert old.get(ref=note)["text"] == "The colour of the shed."
        assert old.engine.services.access.user_of_token(token) == "ada"
