import json
import zipfile

import pytest

from tests.sources.outside import finished, texts


def sync(memory, root, **arguments):
    report = memory.connect(connector="markdown", path=str(root), **arguments)
    assert report["state"] == "done", report
    return report


def facts(memory):
    return sorted((one["subject"]["name"], one["object"]["name"]) for one in memory.list_facts()["facts"])


def test_a_changed_file_is_superseded_with_its_facts_and_a_removed_one_ends(memory, root):
    (root / "a.md").write_text(
        "# Queues\n- Type Decision\n- depends_on [System] Kafka\n- depends_on [System] Redis"
    )
    (root / "b.md").write_text("Lunch is at noon.")
    (root / "c.md").write_text("Lunch is at noon.")
    sync(memory, root)
    (root / "a.md").write_text("# Queues\n- Type Decision\n- depends_on [System] Kafka")
    (root / "b.md").unlink()

    report = sync(memory, root)

    assert [report[name] for name in ("created", "updated", "unchanged", "ended")] == [0, 1, 1, 1]
    assert texts(memory) == [(root / "a.md").read_text(), "Lunch is at noon."]
    assert facts(memory) == [("Queues", "Kafka")]
    assert sync(memory, root)["commit"] is None
    (root / "b.md").write_text("Lunch is at noon.")
    assert sync(memory, root)["created"] == 1


def test_a_promoted_fact_outlives_its_file(memory, root):
    (root / "a.md").write_text("Ada:Person --works_at--> Acme:Organization")
    sync(memory, root)
    memory.promote(ref=memory.list_facts()["facts"][0]["ref"])
    (root / "a.md").write_text("")

    assert sync(memory, root)["ended"] == 1

    assert (texts(memory), facts(memory)) == ([], [("Ada", "Acme")])


def test_a_forgotten_item_stays_out_even_when_it_changes_and_leaves_no_name(memory, root):
    (root / "salary.md").write_text("The salary is secret.")
    sync(memory, root)
    memory.forget(ref=memory.find(type="note")["items"][0]["ref"])
    (root / "salary.md").write_text("The salary is still secret.")

    assert sync(memory, root)["forgotten"] == 1

    assert memory.sparql(query='SELECT * { ?s ?p ?o FILTER CONTAINS(STR(?o), "salary") }')["rows"] == []


def test_a_forget_leaves_no_name_in_a_syncs_warnings_then_or_later(memory, root, directory):
    (root / "salary.md").write_text("The pay is secret.")
    sync(memory, root)
    (root / "salary.md").write_bytes(b"\0\1\2")
    warned = sync(memory, root)
    assert "salary" in warned["warnings"][0]

    memory.forget(ref=memory.find(type="note")["items"][0]["ref"])

    assert "cleared by a forget" in memory.get(ref=warned["job"])["result"]["warnings"][0]
    later = sync(memory, root)
    assert (later["forgotten"], later["warnings"]) == (1, [])
    assert not [file for file in (directory / "state").iterdir() if b"salary" in file.read_bytes()]


def test_a_forget_takes_only_the_warnings_about_what_it_erased(memory, root, directory):
    (root / "salary.md").write_text("The pay is secret.")
    sync(memory, root)
    [note] = memory.find(type="note")["items"]
    for name in ("salary.md", "photo.md"):
        (root / name).write_bytes(b"\0\1\2")
    warned = sync(memory, root)

    def warnings():
        return memory.get(ref=warned["job"])["result"]["warnings"]

    memory.forget(ref=memory.remember(text="Unrelated.")["note"]["ref"])
    assert warnings() == warned["warnings"]
    memory.forget(ref=note["ref"])
    assert ["photo" in one or "salary" in one for one in warnings()] == [True, False]
    memory.forget_scope(scope="personal", confirm=True)
    assert not [file for file in (directory / "state").iterdir() if b"photo" in file.read_bytes()]


def test_the_same_idempotency_key_gives_the_first_report(memory, root):
    (root / "a.md").write_text("Lunch is at noon.")
    first = sync(memory, root, idempotency_key="k")
    (root / "b.md").write_text("Tea is at four.")

    assert sync(memory, root, idempotency_key="k") == first


def test_jobs_are_listed_a_page_at_a_time(memory, root):
    refs = [sync(memory, root)["job"] for _ in range(3)]

    first = memory.list_jobs(limit=2)
    last = memory.list_jobs(limit=2, cursor=first["next_cursor"], state="done")

    assert [job["ref"] for job in first["jobs"] + last["jobs"]] == refs[::-1]
    assert (last["next_cursor"], memory.list_jobs(state="failed")["jobs"]) == (None, [])


def test_files_read_as_people_save_them_and_a_bad_one_holds_up_no_other(memory, root, tmp_path):
    for name, encoding in {"bom.md": "utf-8-sig", "wide.MD": "utf-16", "old.markdown": "cp1252"}.items():
        (root / name).write_bytes("Café\r\nopen".encode(encoding))
    (root / "binary.md").write_bytes(b"\0\1\2")
    (root / "refused.md").write_text("Acme:Organization --works_at--> Ada:Person")
    (root / ".obsidian").mkdir()
    (root / ".obsidian" / "hidden.md").write_text("Hidden")
    (tmp_path / "outside.md").write_text("Outside")
    (root / "link.md").symlink_to(tmp_path / "outside.md")
    (root / "folder").symlink_to(tmp_path)

    report = sync(memory, root)

    assert texts(memory) == ["Acme:Organization --works_at--> Ada:Person", *["Café\nopen"] * 3]
    assert (report["notes"], report["entities"], memory.count()["count"]) == (4, 0, 0)
    expected = ("not text", "outside the folders", "without its entities")
    assert all(words in warning for words, warning in zip(expected, report["warnings"], strict=True))


def test_max_extractions_bounds_the_jobs_that_follow(memory, root):
    for number in range(3):
        (root / f"{number}.md").write_text(f"Note {number}")

    finished(memory, sync(memory, root, max_extractions=2))

    assert [(job["kind"], job["state"]) for job in memory.list_jobs()["jobs"]][:-1] == [
        ("extract", "done")
    ] * 2


def message(uuid, sender, text, **fields):
    return {"uuid": uuid, "sender": sender, "text": text, "created_at": "2024-03-04T09:00:00.1Z", **fields}


BLOCKS = [
    {"type": "thinking", "thinking": "Hmm."},
    {"type": "text", "text": "Use Postgres."},
    {"type": "tool_use"},
]
CHAT = {
    "uuid": "c1",
    "name": "Databases",
    "chat_messages": [
        message("m1", "human", "Which database? \ud83d", content=[]),
        message("m2", "assistant", "Hmm. Use Postgres.", content=BLOCKS),
        message("m3", "human", ""),
    ],
}


def test_a_later_export_in_any_form_adds_only_what_is_new(memory, root):
    (root / "conversations.json").write_text(json.dumps([CHAT, {"name": "No messages"}]), "utf-8-sig")
    first = memory.connect(connector="claude_chats", path=str(root))
    later = CHAT | {"chat_messages": [*CHAT["chat_messages"], message("m4", "human", "Thanks.")]}
    with zipfile.ZipFile(root / "later.zip", "w") as archive:
        archive.writestr("data/conversations.json", json.dumps([later]))

    second = memory.connect(connector="claude_chats", path=str(root / "later.zip"))

    assert (first["created"], len(first["warnings"]), second["created"], second["unchanged"]) == (2, 1, 1, 2)
    assert texts(memory) == ["Thanks.", "Use Postgres.", "Which database? ?"]
    hit = memory.recall(query="Postgres")["hits"][0]
    assert (hit["author"], hit["source"], hit["trust"]) == ("Claude", "https://claude.ai/chat/c1", "proposed")


def test_a_sender_is_read_in_any_case_and_an_unreadable_time_is_reported(memory, root):
    chat = CHAT | {"chat_messages": [message("m1", " HUMAN", "Use Postgres?", created_at="03/04/2024")]}
    (root / "conversations.json").write_text(json.dumps([chat]))

    [warning] = memory.connect(connector="claude_chats", path=str(root))["warnings"]

    assert "created_at" in warning
    assert memory.recall(query="Postgres")["hits"][0]["author"] == "User"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.json", "\n", "is empty"),
        ("a.json", '[{"uuid": ', "line 1"),
        ("a.json", '{"a": 1}', "no conversation"),
        ("a.zip", "PK", "cannot be read"),
    ],
)
def test_what_is_no_export_fails_its_job_with_the_reason(memory, root, name, content, words):
    (root / name).write_text(content)

    report = memory.connect(connector="claude_chats", path=str(root / name))

    assert (report["state"], words in report["error"], texts(memory)) == ("failed", True, [])
