from base64 import b64encode

import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller
from tests.support.shell import Shell

NOTE = (
    "---\ntitle: Zoë\ntype: dog breeder\npermalink: main/zoe\n---\n- [home] Porto #place\n- knows [[Ben]]\n"
)
NOTHING = {"notes": 0, "entities": 0, "facts": 0, "commit": None}


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    with Shell(tmp_path_factory.mktemp("import") / "data") as opened:
        yield opened


def test_a_folder_comes_in_once_however_its_files_were_saved(shell, tmp_path):
    folder = tmp_path / "notes"
    forms = {
        "plain.md": NOTE.encode(),
        "bom.md": NOTE.encode("utf-8-sig"),
        "deep/wide.md": NOTE.encode("utf-16"),
        "crlf.MD": NOTE.replace("\n", "\r\n").encode(),
    }
    others = {"Ben.md": b"", ".obsidian/x.md": b"x", "logo.png": b"x", "binary.md": b"\0\1"}
    for name, content in (forms | others).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (tmp_path / "secret.md").write_text("xyzzy")
    (folder / "link.md").symlink_to(tmp_path / "secret.md")
    (folder / "up").symlink_to(tmp_path)

    report = shell.json("import", folder, "--scope", "saved")

    assert report["documents"] == {"created": 5, "updated": 0, "unchanged": 0, "skipped": 3}
    assert (report["notes"], report["entities"], report["facts"], len(report["warnings"])) == (5, 6, 13, 4)
    assert {shell.json("read-document", name)["body"] for name in forms} == {NOTE}
    assert shell.json("get", "Zoë")["kind"] == "DogBreeder"
    assert NOTHING.items() <= shell.json("import", folder, "--scope", "saved").items()


def test_a_note_that_basic_memory_wrote_is_read(shell, test_data):
    shell.json("import", test_data / "peer-files" / "basic-memory-note.md", "--scope", "peer")
    shell.json("write-document", "Acme.md", "A firm.", "--scope", "peer")

    read = shell.json("read-document", "main/people/alice-ng")
    assert [one["category"] for one in read["observations"]] == ["home", "preference"]
    assert shell.json("list-facts", "--predicate", "works_at")["facts"][0]["subject"]["name"] == "Alice Ng"


def test_a_folder_without_markdown_is_refused(shell, tmp_path):
    assert "no Markdown" in shell.error("import", tmp_path)["message"]


def imported(memory, body, **arguments):
    report = memory.import_documents(documents=[{"path": "a.md", "body": body}], **arguments)
    return [outcome for outcome, count in report["documents"].items() if count], memory.get(ref="a")["body"]


def test_another_run_follows_the_file_and_never_undoes_an_edit_in_kg(memory):
    assert imported(memory, "one") == (["created"], "one")
    assert imported(memory, "two") == (["updated"], "two")
    memory.edit_document(path="a", old="two", new="ours")

    assert imported(memory, "two") == (["unchanged"], "ours")
    assert imported(memory, "theirs") == (["skipped"], "ours")
    assert imported(memory, "theirs", overwrite=True) == (["updated"], "theirs")


def test_a_bad_file_or_a_missing_role_stops_no_other_file(memory):
    files = {"../a.md": "", "b.md": NOTE, "B.md": "twin", "c.md": "x" * 1_000_001}

    report = memory.seen_by(Caller("guest")).import_documents(
        documents=[{"path": path, "body": body} for path, body in files.items()]
    )

    assert (report["notes"], report["documents"]["skipped"], len(report["warnings"])) == (1, 3, 4)


def test_a_file_sent_as_bytes_is_read_however_it_was_saved(memory):
    forms = {
        "bom.md": NOTE.replace("\n", "\r\n").encode("utf-8-sig"),
        "wide.md": NOTE.encode("utf-16"),
        "latin.md": NOTE.encode("cp1252"),
    }
    files = forms | {"empty.md": b"", "binary.md": b"\0\1"}
    sent = [{"path": path, "content_base64": b64encode(content).decode()} for path, content in files.items()]

    reply = memory.import_documents(documents=sent)

    assert {memory.read_document(path=path)["body"] for path in forms} == {NOTE}
    assert reply["documents"] == {"created": 4, "updated": 0, "unchanged": 0, "skipped": 1}
    assert "Latin-1" in reply["warnings"][0] and "not text" in reply["warnings"][1]
    with pytest.raises(KgError, match="either body or content_base64"):
        memory.import_documents(documents=[{"path": "neither.md"}])
