import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.memory.declarations import declarations
from tests.support.facts import entities, fact, periods, plain_values, refusal, values
from tests.support.memory import Memory

ON_CALL = {
    "text": "Ana is on call.",
    "observed_at": "2020",
    "entities": entities(Ana="Person", Pager="Status"),
    "facts": [fact("Ana", "has_status", "Pager")],
}


def recalled(memory, query, **read):
    return [hit["text"] for hit in memory.recall(query=query, types=["note"], **read)["hits"]]


def test_a_note_that_expires_takes_its_facts_with_it_and_both_stay_in_history(memory):
    memory.remember(**ON_CALL, expires_at="2022")

    assert recalled(memory, "call") == plain_values(memory, "Ana", "has_status") == []
    assert recalled(memory, "call", at="2021") == ["Ana is on call."]
    assert periods(memory, "Ana", "has_status") == [("Pager", 2020, 2022)]


def test_a_new_expiry_updates_the_note_and_moves_the_end_of_its_facts(memory):
    first = memory.remember(**ON_CALL, expires_at="2022")

    second = memory.remember(**ON_CALL, expires_at="2024")

    assert second["note"] == first["note"] | {"outcome": "updated"}
    assert periods(memory, "Ana", "has_status") == [("Pager", 2020, 2024)]
    assert periods(memory, "Ana", "has_status", as_of="commits/1") == [("Pager", 2020, 2022)]


def test_a_fact_with_a_lasting_source_outlives_an_expiring_one(memory):
    memory.remember(**ON_CALL, ttl_seconds=3600)
    assert values(memory, "Ana", "has_status", at="2999") == []

    again = memory.remember(**ON_CALL | {"text": "Ana carries the pager."})

    assert again["facts"][0]["outcome"] == "unchanged"
    assert values(memory, "Ana", "has_status", at="2999") == ["Pager"]


def test_refresh_leaves_one_current_note_of_a_source_also_when_an_old_text_returns(memory):
    memory.remember(text="The port is 22.", source="ssh.md")
    for port in (80, 443, 80, 80):
        memory.remember(text=f"The port is {port}.", source="web.md", refresh=True)

        assert sorted(recalled(memory, "port")) == ["The port is 22.", f"The port is {port}."]
    assert len(recalled(memory, "port", include_inactive=True)) == 3


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_text_declares_its_own_title_kind_and_facts(memory, line_end):
    lines = ["\ufeff# Use queues", "- Type Decision", "#project: Apollo", "- depends_on [System] Billing"]
    lines += ["```", "- owned_by [Person] Nobody", "```", "- [ ] a task", "- see [docs](https://example.org)"]

    written = memory.remember(text=line_end.join(lines))

    assert written["warnings"] == []
    assert memory.get(ref=written["note"]["ref"])["title"] == "Use queues"
    decision = memory.get(ref="Use queues")
    assert decision["kind"] == "Decision"
    assert [(row["predicate"], row["object"]["name"]) for row in decision["facts"]] == [
        ("related_to", "Apollo"),
        ("depends_on", "Billing"),
    ]


def test_a_tag_that_names_the_title_gives_it_its_kind(memory):
    [entity] = memory.remember(text="# Apollo\n#project: apollo")["entities"]

    assert (entity["name"], entity["kind"], memory.list_facts()["facts"]) == ("Apollo", "Project", [])


def test_prose_that_only_looks_like_a_declaration_is_kept_with_a_warning(memory):
    written = memory.remember(text="# Plan\n#todo: call the bank")

    assert (written["note"]["outcome"], written["entities"]) == ("created", [])
    assert "'todo'" in written["warnings"][0]


@given(
    st.lists(st.sampled_from(["# ", "#", "- ", "Type ", "[", "] ", ":", "a", " ", "\n", "```", "é", "\r"]))
)
def test_whatever_is_declared_stands_in_the_text(pieces):
    text = "".join(pieces)

    found = declarations(text)

    parts = [*found.types, *(part for link in (*found.tags, *found.links) for part in (link.kind, link.name))]
    assert all(part.strip() and part in text for part in parts)
    assert (found.title or "") in text


def test_anchors_record_hashes_of_files_under_a_permitted_root(tmp_path):
    root = tmp_path / "code"
    root.mkdir()
    (root / "app.py").write_text("one")
    (tmp_path / "secret").write_text("two")
    (root / "link").symlink_to(tmp_path / "secret")
    note = {"text": "The app starts here.", "anchor_root": str(root)}
    with Memory(tmp_path / "data", ingest_roots=[str(root)]) as memory:
        ref = memory.remember(**note, anchors=["./app.py"])["note"]["ref"]
        assert list(memory.get(ref=ref)["anchors"]) == ["app.py"]
        assert memory.remember(**note, anchors=["app.py"])["note"]["outcome"] == "unchanged"
        (root / "app.py").write_text("changed")
        assert memory.remember(**note, anchors=["app.py"])["note"]["outcome"] == "updated"

        for path in ("../secret", "link", str(tmp_path / "secret")):
            assert refusal(memory, "remember", **note, anchors=[path]).code == "E_PERMISSION"
        assert "not a file" in refusal(memory, "remember", **note, anchors=["gone.py"]).message
        assert refusal(memory, "remember", **note, anchors=["app.py"] * 9).code == "E_TOO_LARGE"
        outside = note | {"anchor_root": str(tmp_path), "anchors": ["secret"]}
        assert "ingest_roots" in refusal(memory, "remember", **outside).message


def test_the_words_of_a_superseded_note_do_not_return_through_the_fact_that_supersedes_it(memory):
    memory.remember(text="The price is forty euros.", source="prices")
    memory.remember(text="The price is sixty euros.", source="prices", refresh=True)

    texts = " ".join(hit["text"] for hit in memory.recall(query="price forty euros")["hits"])

    assert "sixty" in texts
    assert "forty" not in texts


def test_an_entity_says_when_it_has_more_notes_than_it_lists(memory):
    mentions = [{"text": f"Day {day}", "entities": [{"name": "Mill", "kind": "Place"}]} for day in range(11)]
    memory.remember_batch(items=mentions[:10])
    assert "more_notes" not in memory.get(ref="Mill")
    memory.remember(**mentions[10])
    mill = memory.get(ref="Mill")
    assert (len(mill["notes"]), mill["more_notes"]) == (10, True)
