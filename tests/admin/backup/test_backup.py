import base64
import hashlib
import json
import os
import sqlite3
import stat
import threading
import zipfile
from contextlib import closing

import pytest

from kg.admin.backup import contents
from kg.admin.backup.restore import opened_backup, restore
from kg.model.errors import KgError
from kg.storage.backend import Backend
from kg.storage.jobs import Jobs
from tests.support.facts import fact
from tests.support.memory import Memory
from tests.support.server import Server
from tests.support.shell import Shell, eventually

PDF = b"The lease ends in May."


def restored(file, directory):
    directory.mkdir()
    with opened_backup(file) as reader:
        restore(reader, directory)
    return directory


def preserve(memory, content=PDF):
    upload = {"filename": "lease.txt", "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    ticket = memory.preserve(upload=upload, text="A lease.")["ticket"]
    return memory.upload_original(ticket=ticket, content_base64=base64.b64encode(content).decode())["ref"]


def keep_writing(server, writer, stop, done):
    while not stop.wait(0.05):
        step = len(done)
        people = [
            {"name": "Ada", "kind": "Person"},
            {"name": f"Firm {writer} {step}", "kind": "Organization"},
        ]
        server.call("remember", entities=people, facts=[fact("Ada", "works_at", people[1]["name"], "2020")])
        server.call("write_document", path=f"{writer}/{step % 3}.md", body=f"Step {step}", overwrite=True)
        done.append(step)


def answers(server, **clock):
    queries = (
        "SELECT ?s ?p ?o { ?s ?p ?o } ORDER BY ?s ?p ?o",
        "SELECT ?name { ?ada kg:works_at/rdfs:label ?name } ORDER BY ?name",
    )
    return [
        *(server.call("sparql", query=query, **clock)["rows"] for query in queries),
        server.call("list_facts", subject="Ada", **clock)["facts"],
        *(server.call("read_document", path=f"{one}/0.md", **clock)["body"] for one in "ab"),
    ]


def test_a_backup_taken_under_writes_answers_as_the_original_did_at_its_commit(directory, tmp_path):
    stop, done = threading.Event(), {"a": [], "b": []}
    with Server(directory) as server:
        writers = [threading.Thread(target=keep_writing, args=(server, one, stop, done[one])) for one in done]
        for writer in writers:
            writer.start()
        try:
            eventually(lambda: all(done.values()))
            commit = server.admin("backup", str(tmp_path / "kg.backup"))["commit"]
            steps = len(done["a"])
            eventually(lambda: len(done["a"]) > steps + 1)
        finally:
            stop.set()
            for writer in writers:
                writer.join()
        expected = answers(server, as_of=commit)
        assert all(expected)
        assert expected != answers(server)

    assert Shell(tmp_path / "copy").json("admin", "restore", "kg.backup")["commit"] == commit
    with Server(tmp_path / "copy") as copy:
        assert answers(copy) == expected
        assert copy.admin("backup", str(tmp_path / "kg.backup"))["commit"] == commit


def test_writes_and_erasures_during_the_copy_neither_wait_nor_get_in(memory, tmp_path):
    """The settings are a pipe here, which stalls the copy halfway."""
    for name in ("kept", "edited", "forgotten"):
        memory.write_document(path=f"{name}.md", body=f"Before: {name}")
    original, commit = preserve(memory), memory.last_commit
    os.mkfifo(settings := memory.directory / contents.SETTINGS)
    copying = threading.Thread(target=memory.backup, kwargs={"file": str(tmp_path / "b")})
    copying.start()
    with settings.open("w"):
        memory.write_document(path="edited.md", body="After", overwrite=True)
        memory.write_document(path="new.md", body="After")
        memory.forget(ref=memory.read_document(path="forgotten.md")["ref"], cascade=True)
        memory.forget(ref=original)
        assert not (tmp_path / "b").exists()
    copying.join()

    assert list((memory.directory / "blobs").iterdir()) == []
    with Memory(restored(tmp_path / "b", tmp_path / "copy")) as copy:
        copy.engine.services.vault.notice(None)
        files = {path.stem: path.read_text() for path in (copy.directory / "vault").rglob("*.md")}
        assert files == {name: f"Before: {name}" for name in ("kept", "edited", "forgotten")}
        assert copy.last_commit == commit
        assert [path.read_bytes() for path in (copy.directory / "blobs").iterdir()] == [PDF]


def test_a_forgotten_blob_stays_until_the_copy_has_passed_it(memory):
    original = preserve(memory)
    with memory.engine.services.blobs.keeping_all():
        memory.forget(ref=original)
        assert len(list((memory.directory / "blobs").iterdir())) == 1
    assert list((memory.directory / "blobs").iterdir()) == []


def test_a_file_that_lags_behind_its_document_does_not_revert_it(memory, tmp_path):
    memory.write_document(path="plan.md", body="Old")
    (memory.directory / "vault" / "personal" / ".kg-draft").mkdir()  # No file can be written now.
    memory.write_document(path="plan.md", body="New", overwrite=True)
    assert (memory.directory / "vault" / "personal" / "plan.md").read_text() == "Old"
    memory.backup(file=str(tmp_path / "b"))

    with Memory(restored(tmp_path / "b", tmp_path / "copy")) as copy:
        assert (copy.read_document(path="plan.md")["body"], copy.last_commit) == ("New", memory.last_commit)


def test_tokens_settings_audit_attachments_and_unsaved_edits_come_back(memory, tmp_path):
    token, vault = memory.create_token(user="ada")["token"], memory.directory / "vault" / "personal"
    (memory.directory / "kg.toml").write_text("strict = false\n")
    memory.write_document(path="plan.md", body="Old")
    (vault / "plan.md").write_text("Edited outside")
    (vault / "plán 1.png").write_bytes(b"\x89PNG")
    (vault / "link.md").symlink_to(memory.directory / "kg.toml")
    reply = memory.backup(file=str(tmp_path / "new" / "b"))

    assert reply["warnings"] == ["'vault/personal/link.md' is left out, since it is not a plain file."]
    assert stat.S_IMODE((tmp_path / "new" / "b").stat().st_mode) == 0o600
    directory = restored(tmp_path / "new" / "b", tmp_path / "copy")
    files = {path.name: path.read_bytes() for path in (directory / "vault" / "personal").iterdir()}
    assert files == {"plan.md": b"Edited outside", "plán 1.png": b"\x89PNG"}
    assert (directory / "kg.toml").read_text() == "strict = false\n"
    with Memory(directory) as copy:
        assert copy.engine.services.access.user_of_token(token) == "ada"
        assert copy.read_document(path="plan.md")["body"] == "Edited outside"
        assert f"commits/{copy.last_commit}" == reply["commit"]
        actions = [one["operation"] for one in copy.read_audit()["lines"] if one["event"] == "operator"]
        assert actions == ["create_token", "restore"]


def test_only_the_unfinished_jobs_of_users_are_kept(directory, tmp_path):
    Memory(directory).close()
    with closing(Jobs(directory / "state" / "jobs.sqlite")) as jobs:
        waiting = jobs.enqueue("extract", {"note": "n"}, "ada")
        jobs.cancel(jobs.enqueue("extract", {}, "ada"))
        jobs.ensure("embed")
    copy = restored(contents.back_up_before_upgrade(Backend(directory), 1), tmp_path / "copy")

    with closing(Jobs(copy / "state" / "jobs.sqlite")) as jobs:
        assert [(one.id, one.payload) for one in jobs.in_states("queued", "cancelled")] == [
            (waiting, {"note": "n"})
        ]


def test_the_journal_is_kept_as_plain_rows(memory, tmp_path):
    memory.remember(text="Zoë\r\nleft.")
    memory.backup(file=str(tmp_path / "b"))

    with (
        zipfile.ZipFile(tmp_path / "b") as archive,
        closing(sqlite3.connect(memory.directory / "journal" / "journal.sqlite")) as journal,
    ):
        rows = [tuple(json.loads(line)) for line in archive.open("journal/journal/edits.jsonl")]
        assert rows == journal.execute("SELECT * FROM edits").fetchall() != []


def test_a_damaged_blob_is_reported(memory, tmp_path):
    preserve(memory)
    next((memory.directory / "blobs").iterdir()).write_bytes(b"rot")

    [warning] = memory.backup(file=str(tmp_path / "b"))["warnings"]

    assert "is damaged" in warning


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("data/journal/journal.sqlite", "E_VALIDATION"),
        ("thesis.txt", "E_CONFLICT"),
        (".", "E_CONFLICT"),
        ("thesis.txt/b", "E_UNAVAILABLE"),
    ],
)
def test_a_backup_overwrites_nothing_else(memory, tmp_path, name, code):
    (tmp_path / "thesis.txt").write_text("Years of work")

    with pytest.raises(KgError, match=code):
        memory.backup(file=str(tmp_path / name))

    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "thesis.txt"]
    assert (tmp_path / "thesis.txt").read_text() == "Years of work"
