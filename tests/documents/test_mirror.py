import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.documents.paths import folder_name
from kg.documents.scribe import writing
from kg.model.errors import KgError
from kg.model.scopes import Caller
from kg.storage.store import Intent
from tests.support.shell import eventually


def bodies(memory):
    rows = memory.list_documents()["documents"]
    return {row["path"]: memory.read_document(ref=row["ref"])["body"] for row in rows}


def test_an_outside_edit_is_a_revision_before_any_operation_touches_the_file(memory, vault):
    memory.write_document(path="a.md", body="one")
    (vault / "a.md").write_text("two")

    memory.write_document(path="a.md", body="three", overwrite=True)
    (vault / "a.md").write_text("three four")
    memory.edit_document(path="a.md", old="four", new="five")

    revisions = [memory.read_document(path="a", revision=number)["body"] for number in range(1, 6)]
    assert revisions == ["one", "two", "three", "three four", "three five"]
    assert [commit["actor"] for commit in memory.history(ref="a")["commits"]][:2] == ["owner", "vault"]


def test_a_new_file_is_found_soon_without_any_document_operation(memory, vault):
    vault.mkdir(parents=True)
    (vault / "New.MD").write_bytes("A zeppelin\r\n".encode("utf-16"))

    eventually(lambda: memory.recall(query="zeppelin")["hits"])

    assert bodies(memory) == {"New.MD": "A zeppelin\r\n"}


def test_a_new_file_is_not_overwritten_by_a_write_to_its_path(memory, vault):
    vault.mkdir(parents=True)
    (vault / "Plan.md").write_text("Theirs")

    with pytest.raises(KgError, match="E_CONFLICT"):
        memory.write_document(path="plan", body="Ours")


def test_a_deletion_is_a_revision_and_ends_the_links(memory, vault):
    ref = memory.write_document(path="a.md", body="zeppelin")["ref"]
    memory.write_document(path="b.md", body="[[a]]")
    (vault / "a.md").unlink()

    assert bodies(memory) == {"b.md": "[[a]]"}
    assert memory.list_facts()["facts"] == memory.recall(query="zeppelin")["hits"] == []
    assert memory.read_document(path="a.md", revision=1)["body"] == "zeppelin"
    assert memory.write_document(path="a.md", body="back")["ref"] == ref
    assert len(memory.list_facts()["facts"]) == 1


def test_a_file_that_is_renamed_keeps_its_document(memory, vault):
    ref = memory.write_document(path="a.md", body="text")["ref"]
    (vault / "a.md").rename(vault / "b.md")

    assert memory.read_document(ref=ref)["path"] == "b.md"


def test_a_move_that_only_changes_case_renames_the_file(memory, vault):
    memory.write_document(path="a.md", body="text")
    memory.move_document(path="a.md", to="A.md")

    assert ([file.name for file in vault.iterdir()], bodies(memory)) == (["A.md"], {"A.md": "text"})


def test_what_was_done_while_the_server_was_down_comes_in(memory, vault):
    for name in "abc":
        memory.write_document(path=f"{name}.md", body=name)

    def meanwhile():
        (vault / "a.md").write_text("edited")
        (vault / "b.md").unlink()
        (vault / "d.md").write_text("new")

    memory.restart(meanwhile)

    assert bodies(memory) == {"a.md": "edited", "c.md": "c", "d.md": "new"}


def die_before_mirroring(memory, write, meanwhile=lambda: None):
    """The files and their ledger are as they were before `write`."""
    parts, kept = ("vault", "state"), memory.directory.parent / "kept"
    memory.restart(lambda: [shutil.copytree(memory.directory / part, kept / part) for part in parts])
    write()

    def put_back():
        for part in parts:
            shutil.rmtree(memory.directory / part)
            shutil.copytree(kept / part, memory.directory / part)
        meanwhile()

    memory.restart(put_back)


def test_a_mirror_that_lags_is_written_at_start(memory, vault):
    for name in "ab":
        memory.write_document(path=f"{name}.md", body="one")

    def write():
        memory.edit_document(path="a.md", old="one", new="two")
        memory.write_document(path="c.md", body="new")
        memory.forget(ref="b.md")

    die_before_mirroring(memory, write)

    assert bodies(memory) == {"a.md": "two", "c.md": "new"}
    assert {file.name: file.read_text() for file in vault.iterdir()} == bodies(memory)


def test_when_both_sides_changed_both_texts_stay(memory, vault):
    memory.write_document(path="a.md", body="one")

    die_before_mirroring(
        memory,
        lambda: memory.edit_document(path="a.md", old="one", new="ours"),
        lambda: (vault / "a.md").write_text("theirs"),
    )

    [(aside, theirs), ours] = sorted(bodies(memory).items())
    assert (aside.startswith("a (conflict "), theirs, ours) == (True, "theirs", ("a.md", "ours"))


def test_a_writer_that_did_not_look_first_overwrites_no_edit(memory, vault):
    memory.write_document(path="a.md", body="one")

    def build(change):
        (vault / "a.md").write_text("theirs")
        with writing(change) as scribe:
            scribe.write("a.md", "ours", overwrite=True)
        return {}

    memory.engine.services.store.write(Intent(memory.caller, "sync", memory.caller.write_scopes(None)), build)

    assert sorted(bodies(memory).values()) == ["ours", "theirs"]


@pytest.mark.parametrize("lost", ["vault", "vault/personal", "state", "journal graph"])
def test_losing_one_folder_loses_no_document(memory, vault, lost):
    memory.write_document(path="a/b.md", body="text")

    memory.restart(lambda: [shutil.rmtree(memory.directory / part) for part in lost.split()])

    assert (bodies(memory), (vault / "a/b.md").read_text()) == ({"a/b.md": "text"}, "text")


@pytest.mark.parametrize(
    "path",
    [
        "../a",
        "a/../../b",
        "/a.md",
        "C:/a",
        "a\\..\\b",
        "a//b",
        "a/",
        ".git/a",
        "NUL",
        "x/con.md",
        "a\0",
        "a.md/b",
        "é" * 130,
    ],
)
def test_a_path_that_could_lead_elsewhere_is_refused(memory, path):
    memory.write_document(path="ok.md", body="")

    for operation, arguments in (
        ("write_document", {"path": path, "body": ""}),
        ("move_document", {"path": "ok", "to": path}),
    ):
        with pytest.raises(KgError, match="E_VALIDATION"):
            memory.call(operation, **arguments)


def test_no_link_is_followed_in_either_direction(memory, vault, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "secret.md").write_text("xyzzy")
    vault.mkdir(parents=True)
    (vault / "out").symlink_to(outside)
    (vault / "link.md").symlink_to(outside / "secret.md")
    os.mkfifo(vault / "pipe.md")
    assert bodies(memory) == {}

    for path in ("out/new.md", "out/secret.md", "link.md", "pipe.md"):
        memory.write_document(path=path, body="ours")

    assert set(bodies(memory).values()) == {"ours"}
    assert len(memory.status()["degraded"]) == 4
    memory.forget(ref="out/secret.md")
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"secret.md": "xyzzy"}


def test_a_file_that_cannot_come_in_is_left_alone_and_reported(memory, vault):
    vault.mkdir(parents=True)
    for name, content in {"a.md": b"\0\1", "aux.md": b"x", "c.md": b"fine", "C.md": b"fine"}.items():
        (vault / name).write_bytes(content)

    assert list(bodies(memory).values()) == ["fine"]
    assert len(memory.status()["degraded"]) == 3
    assert memory.seen_by(Caller("guest")).status()["degraded"] == []
    for name in ("a.md", "aux.md", "c.md"):
        (vault / name).unlink()
    assert (list(bodies(memory)), memory.status()["degraded"]) == (["C.md"], [])


@given(st.sets(st.frozensets(st.text("aA./~ ", min_size=1, max_size=3).map("team:{}".format), min_size=1)))
def test_each_scope_set_has_a_plain_folder_of_its_own(scope_sets):
    names = {folder_name(scopes).casefold() for scopes in scope_sets}

    assert len(names) == len(scope_sets)
    assert not any("/" in name or "." in name for name in names)


def test_the_vault_is_a_permitted_root_only_where_the_caller_reads(memory, vault):
    memory.write_document(path="a.md", body="text")
    anchored = {"text": "About a.", "anchors": ["a.md"], "anchor_root": str(vault)}

    assert memory.remember(**anchored)["commit"]
    for caller, root in ((Caller("guest"), vault), (memory.caller, vault.parent)):
        with pytest.raises(KgError, match="E_PERMISSION"):
            memory.seen_by(caller).remember(**anchored | {"anchor_root": str(root)})
