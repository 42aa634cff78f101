"""A store's ways into PostgreSQL and out of it, and the joins that are refused."""

import shutil
import stat
import zipfile

import pytest

from kg.model.errors import KgError
from tests.storage.test_formats import STORES, assert_whole, restore_to
from tests.support.facts import refusal
from tests.support.following import level
from tests.support.maintained import holders, preserve
from tests.support.memory import Memory
from tests.support.postgres import PASSWORD, sql
from tests.support.shell import Shell


def refused(directory, url):
    with pytest.raises(KgError) as caught:
        Memory(directory, journal=url)
    assert PASSWORD not in caught.value.message
    return caught.value.message


def test_a_backup_moves_a_store_into_postgresql_and_out_again(tmp_path, database, join):
    shell, backup = Shell(tmp_path / "restored"), STORES / "1" / "store.kgbackup"
    shell.text("admin", "restore", backup, "--journal", database)
    shutil.rmtree(shell.directory)
    server = join("empty")
    (server.directory / "kg.toml").write_text(f'journal = "{database}"\nworkers = 3\n')
    server.backup(file=str(tmp_path / "moved.kgbackup"))
    restore_to(tmp_path / "alone", tmp_path / "moved.kgbackup")

    assert (tmp_path / "alone" / "kg.toml").read_text() == "workers = 3\n"
    assert holders(tmp_path / "alone", PASSWORD) == set()
    with zipfile.ZipFile(backup) as before, zipfile.ZipFile(tmp_path / "moved.kgbackup") as after:
        for name in before.namelist():
            if name.startswith(("journal/journal/", "blobs/")):
                assert sorted(after.read(name).splitlines()) == sorted(before.read(name).splitlines()), name
    assert_whole(tmp_path / "alone", 1)
    server.close()
    assert_whole(server.directory, 1)
    error = shell.error("admin", "restore", backup, "--journal", database)
    assert ("already holds a store" in error["message"], shell.directory.exists()) == (True, False)


def test_an_empty_database_takes_over_the_store_of_a_directory(tmp_path, join):
    with Memory(tmp_path / "first") as alone:
        digest = preserve(alone, b"The lease ends in May.")["sha256"]
        token = alone.create_token(user="ada")["token"]
        alone.create_scope(name="eng", description="Build\0ers")
    first, second = join("first"), join("second")

    assert second.engine.services.blobs.read(digest) == b"The lease ends in May."
    assert second.engine.services.access.user_of_token(token) == "ada"
    assert second.engine.services.access.scopes()["team:eng"].description == "Build ers"
    assert not (first.directory / "blobs").exists()


def test_a_server_that_missed_a_forget_learns_of_it_after_the_store_has_moved(tmp_path, join):
    with Memory(tmp_path / "first") as alone:
        note = alone.remember(text="The code is zanzibar.")["note"]["ref"]
        alone.restart(lambda: shutil.copytree(tmp_path / "first", tmp_path / "second"))
        alone.forget(ref=note)
    level(join("first"), second := join("second"))

    assert refusal(second, "get", ref=note, as_of="commits/1").code == "E_NOT_FOUND"


def test_a_directory_goes_on_following_without_being_told(tmp_path, join):
    first = join("first")
    join("second").close()
    with Memory(tmp_path / "second") as untold:
        untold.remember(text="Rain.")
        level(first, untold)
        assert PASSWORD not in str(untold.show_settings()) + str(first.show_settings())

    assert first.count(type="note")["count"] == 1
    assert stat.S_IMODE((tmp_path / "second" / "journal" / "followed.url").stat().st_mode) == 0o600


def test_a_later_start_rewrites_nothing_but_finishes_a_move_that_was_cut_short(join):
    (server := join("first")).remember(text="Rain.")
    server.close()
    marker, blobs = server.directory / "journal" / "followed.url", server.directory / "blobs"
    written = marker.stat().st_mtime_ns
    blobs.mkdir()
    marker.with_name("joining").touch()
    join("first")

    assert marker.stat().st_mtime_ns == written
    assert (blobs.exists(), marker.with_name("joining").exists()) == (False, False)


def test_two_stores_are_never_mixed(tmp_path, postgres, database, join):
    join("first").remember(text="Shared.")
    with Memory(tmp_path / "own") as own:
        own.remember(text="Mine.")

    assert "holds another store" in refused(tmp_path / "own", database)
    with Memory(tmp_path / "own") as own:
        assert own.remember(text="Still mine.")["commit"] == "commits/2"
    join("second").close()
    assert "this database holds no store" in refused(tmp_path / "second", empty := postgres.new_database())
    assert sql(empty, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'") == []


def test_a_journal_that_cannot_be_used_is_named_without_its_password(directory, postgres, database):
    latin = postgres.new_database("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    sql(database, "CREATE TABLE commits (id INTEGER)")

    assert "is in LATIN1" in refused(directory, latin)
    assert 'relation "commits" already exists' in refused(directory, database)
    assert 'database "absent" does not exist' in refused(directory, postgres.url("absent"))
    assert "password authentication failed" in refused(directory, database.replace("@", "x@"))
    assert "cannot be read" in refused(directory, database.replace("@", "%zz@"))
    assert "cannot be read" in refused(directory, database.replace("kg:", "kg:a@"))
    assert "cannot be read" in refused(directory, database.replace("@", "/a@"))
    assert "must be a URL such as" in refused(directory, database.replace("postgresql", "mysql"))
    with Memory(directory) as alone:
        assert not alone.engine.services.store.layers.journal.is_shared
