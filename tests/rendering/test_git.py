"""Rendering a scope, and merging the folder into another store, which has another base."""

import subprocess
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from kg.model.scopes import Caller
from tests.support.facts import fact, periods, propose, refusal, say, values
from tests.support.memory import Memory
from tests.support.shell import Shell


@pytest.fixture
def other(tmp_path):
    with Memory(tmp_path / "other", base="https://example.org/kg/") as opened:
        yield opened


def rendered(memory, scope="personal"):
    folder = memory.directory.with_suffix(".render")
    memory.render(path=str(folder), scope=scope)
    return {one.relative_to(folder).as_posix(): one.read_bytes().decode() for one in folder.rglob("*.*")}


def turtle(memory, **arguments):
    return {path: text for path, text in rendered(memory, **arguments).items() if path.endswith(".ttl")}


def exchange(one, other):
    ours, theirs = turtle(one), turtle(other)
    one.import_rendered(files=theirs)
    other.import_rendered(files=ours)


def person(name, email):
    return {"name": name, "kind": "Person", "identifiers": [{"type": "email", "value": email}]}


def fill(memory):
    memory.define_predicate(name="based_in", description="Where it is.", single_valued=True)
    memory.remember(
        text='Ada said "hello".\r\n=======\nThen left.',
        source="standup",
        metadata={"room": 4},
        entities=[person("Ada", "ada@example.org") | {"properties": {"height": 1.7}, "aliases": ["AK"]}],
        facts=[fact("Ada", "works_at", "Acme", "2019-01-01", object_kind="Organization", confidence=0.8)],
    )
    say(memory, "Shop", "based_in", "Oslo", "2010-01-01")
    say(memory, "Shop", "based_in", "Rome", "2015-01-01")
    memory.retract(ref=say(memory, "Shop", "based_in", "Bern", "2018-01-01")["ref"], wrong=True)
    memory.retract(subject="Ada", predicate="works_at", valid_until="2022-01-01", reason="Left")
    propose(memory, text="A rumour.", facts=[fact("Ada", "likes", "Shop")])
    memory.write_document(path="plans/Plan.md", body="# Plan\nAsk [[Ada]].\n")
    memory.pin(text="Be brief.")
    memory.import_rdf(text='<urn:example:a> <urn:example:b> [ <urn:example:c> "01"^^<urn:example:d> ] .')


def test_another_store_gets_the_same_history_and_renders_the_same_bytes(memory, other):
    fill(memory)
    files = turtle(memory)
    assert other.import_rendered(files=files)["documents"] == 1
    assert periods(other, "Shop", "based_in") == [("Oslo", 2010, 2015), ("Rome", 2015, None)]
    assert periods(other, "Ada", "works_at") == [("Acme", 2019, 2022)]
    assert rendered(other) == rendered(memory)
    assert [one.import_rendered(files=files)["commit"] for one in (memory, other)] == [None, None]


def test_later_changes_follow_and_an_old_render_undoes_none(memory, other):
    fill(memory)
    other.import_rendered(files=(old := turtle(memory)))
    memory.retract(subject="Shop", predicate="based_in", object="Rome", wrong=True)
    memory.update_entity(ref="Acme", name="Acme Ltd", description="Anvils")
    memory.merge(keep="Oslo", drop="Bern")
    memory.write_document(path="plans/Plan.md", body="# Plan\nAsk [[Shop]].\n", overwrite=True)
    other.import_rendered(files=turtle(memory))
    assert values(other, "Shop", "based_in") == ["Oslo"]
    assert rendered(other) == rendered(memory)
    assert [one.import_rendered(files=old)["commit"] for one in (memory, other)] == [None, None]


def test_equal_emails_merge_and_namesakes_go_to_review(memory, other):
    memory.remember(
        text="Same words.", entities=[person("Ada King", "ada@example.org"), person("Ben", "b@x.org")]
    )
    other.remember(
        text="Same words.", entities=[person("Countess", "ADA@example.org"), person("Ben", "c@x.org")]
    )
    exchange(memory, other)
    assert rendered(memory) == rendered(other)
    assert other.get(ref="Countess")["ref"] == other.get(ref="Ada King")["ref"]
    assert "Ben" in str(other.review(type="duplicates"))
    assert sum(path.startswith("notes/") for path in turtle(other)) == 1


def test_of_two_documents_at_one_path_the_later_wins_in_both_stores(memory, other):
    memory.write_document(path="Plan.md", body="First.")
    other.write_document(path="Plan.md", body="Second.")
    exchange(memory, other)
    assert rendered(memory) == rendered(other)
    assert rendered(memory)["documents/Plan.md"].startswith("Second.")


def documents(memory):
    """The first letter of each body by its file's name, which the vault's folder must agree with."""
    files = {path: text for path, text in rendered(memory).items() if path.startswith("documents/")}
    found = {Path(path).stem: text[0] for path, text in files.items()}
    assert {one.stem: one.read_text() for one in memory.directory.rglob("*.md")} == found
    return found


def test_documents_may_trade_places_and_two_at_one_path_both_stay(memory, other):
    for name in "ABC":
        memory.write_document(path=f"{name}.md", body=name)
    exchange(memory, other)
    for path, to in ("AT", "BA", "TB"):
        memory.move_document(path=f"{path}.md", to=f"{to}.md")
    memory.move_document(path="C.md", to="D.md")
    other.write_document(path="D.md", body="N")
    exchange(memory, other)
    assert documents(memory) == documents(other) == {"A": "B", "B": "A", "D": "C", "D 2": "N"}
    assert rendered(memory) == rendered(other)


@pytest.mark.parametrize(("ours", "theirs"), [(["XY"], "YX"), (["XY", "ZX"], "YZ")])
def test_merges_that_form_a_ring_leave_its_oldest_entity(memory, other, ours, theirs):
    for name in "XYZ":
        say(memory, name, "sells", "Tea")
    exchange(memory, other)
    for keep, drop in ours:
        memory.merge(keep=keep, drop=drop)
    other.merge(keep=theirs[0], drop=theirs[1])
    exchange(memory, other)
    exchange(memory, other)
    assert {other.get(ref=name)["name"] for name in "".join(ours)} == {"X"}
    assert rendered(memory) == rendered(other)


def test_an_unmerge_of_equal_usernames_reaches_the_store_that_never_merged_them(memory, other):
    for store, name in ((memory, "Ada"), (other, "Adam")):
        store.create_entity(name=name, kind="Person", identifiers=[{"type": "username", "value": "ada"}])
    assert other.import_rendered(files=turtle(memory))["merged"] == 1
    other.unmerge(ref="Adam")
    exchange(memory, other)
    exchange(memory, other)
    assert [one.get(ref="Adam")["name"] for one in (memory, other)] == ["Adam", "Adam"]


STEP = st.tuples(
    st.booleans(), st.sampled_from(["say", "say", "end", "wrong", "describe", "swap"]), st.integers(0, 5)
)


@settings(max_examples=2, phases=[Phase.generate])
@given(steps=st.lists(STEP, min_size=5, max_size=10))
def test_stores_that_exchange_renders_converge(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("pair")
    with Memory(folder / "a") as one, Memory(folder / "b") as other:
        one.define_predicate(name="based_in", description="Where it is.", single_valued=True)
        for city in range(3):
            say(one, "Shop", "based_in", f"City {city}", f"200{city}-01-01")
        exchange(one, other)
        for is_first, action, number in steps:
            store, slot = one if is_first else other, {"subject": "Shop", "predicate": "based_in"}
            if action == "say":
                say(store, "Shop", "based_in", f"City {number % 3}", f"201{number % 2}-01-01")
            elif action == "describe":
                store.update_entity(ref="Shop", description="x" * number)
            elif action == "swap":
                exchange(one, other)
            else:
                store.retract(**slot, object=f"City {number % 3}", wrong=action == "wrong")
        exchange(one, other)
        exchange(one, other)
        assert rendered(one) == rendered(other)


def test_what_was_forgotten_leaves_the_folder_and_does_not_return(memory):
    said = memory.remember(text="Zephyr is secret.", entities=[person("Zephyr", "z@example.org")])
    say(memory, "Shop", "sells", "Tea")
    old, own = turtle(memory), memory.directory.with_suffix(".render") / "entities" / "mine.md"
    own.write_text("Mine.")
    memory.forget(ref="Zephyr", cascade=True)
    memory.forget(ref=said["note"]["ref"])
    assert "zephyr" not in str(rendered(memory)).lower()
    assert own.read_text() == "Mine."
    assert memory.import_rendered(files=old)["commit"] is None


def test_what_was_forgotten_does_not_return_under_a_ref_that_it_once_had(memory, other):
    note = memory.remember(text="Zephyr is secret.")["note"]["ref"]
    other.remember(text="Zephyr is secret.")
    say(other, "Zephyr", "knows", "Zephyr Two")
    memory.import_rendered(files=(old := turtle(other)))
    memory.merge(keep="Zephyr", drop="Zephyr Two")
    memory.forget(ref="Zephyr", cascade=True)
    memory.forget(ref=note)
    assert memory.import_rendered(files=old)["commit"] is None


def test_a_forgotten_scope_returns_only_if_that_is_asked_for(memory, other):
    fill(memory)
    other.import_rendered(files=(old := turtle(memory)))
    memory.forget_scope(scope="personal", confirm=True)
    assert memory.import_rendered(files=old)["commit"] is None
    other.remember(text="Said since.")
    assert memory.import_rendered(files=turtle(other))["notes"] == 1
    memory.import_rendered(files=old, include_forgotten=True)
    assert rendered(memory) == rendered(other)


def test_a_render_holds_nothing_of_other_scopes_and_can_go_into_one(memory):
    memory.remember(text="Canary.", entities=[person("Ada", "canary@example.org")])
    memory.remember(text="Ada joined.", entities=[{"name": "Ada", "kind": "Person"}], scope="eng")
    files = rendered(memory, scope="eng")
    assert "canary" not in str(files).lower()
    sent = turtle(memory, scope="eng")
    assert memory.import_rendered(files=sent, scope="ops")["notes"] == 1
    assert memory.import_rendered(files=sent, scope="ops")["commit"] is None
    assert rendered(memory, scope="ops") == files
    assert (
        refusal(memory, "render", path=str(memory.directory.parent / "x"), scope="egn").code == "E_NOT_FOUND"
    )


def test_a_render_needs_its_scope_and_warns_when_it_removes_records(memory, other):
    memory.remember(text="Not imported yet.")
    folder = str(memory.directory.parent / "shared")
    assert memory.render(path=folder, scope="personal")["warnings"] == []
    assert "scope" in refusal(other, "render", path=folder).message
    assert "import it" in other.render(path=folder, scope="personal")["warnings"][0]


def test_a_file_that_kg_did_not_render_is_never_replaced(memory, tmp_path):
    (folder := tmp_path / "repository").mkdir()
    (folder / "MEMORY.md").write_text("Mine.")
    assert refusal(memory, "render", path=str(folder), scope="personal").code == "E_CONFLICT"
    assert [one.read_text() for one in folder.iterdir()] == ["Mine."]


def test_only_a_curator_brings_in_the_vocabulary(memory, other):
    fill(memory)
    reply = other.seen_by(Caller("sam")).import_rendered(files=turtle(memory))
    assert (reply["terms"], reply["notes"], "curator" in reply["warnings"][0]) == (0, 2, True)


def test_a_damaged_record_is_refused_with_its_file(memory, other):
    say(memory, "Shop", "sells", "Tea", "2010-01-01")
    files = turtle(memory)
    for damage in [
        ("2010-01-01T", "soon"),
        ("kgs:statedFrom", "kgs:period"),
        ("rdfs:label", "rdfs:label 1,"),
    ]:
        damaged = {path: text.replace(*damage) for path, text in files.items()}
        assert "entities/" in refusal(other, "import_rendered", files=damaged).message
    assert "is empty" in refusal(other, "import_rendered", files=files | {"notes/a.ttl": ""}).message


def test_through_git_and_the_command_line(tmp_path):
    def git(*words):
        settings = ["-c", "user.name=kg", "-c", "user.email=kg@example.org", "-C", tmp_path / "repo"]
        return subprocess.run(["git", *settings, *words], check=True, capture_output=True, text=True).stdout

    with Shell(tmp_path / "a") as one, Shell(tmp_path / "b") as other:
        one.text("remember", "--fact", "Ada:Person --works_at--> Acme:Organization")
        one.text("admin", "render", "repo", "--scope", "personal")
        git("init"), git("add", "."), git("commit", "-m", "Render")
        one.text("remember", "--fact", "Ada --likes--> Acme")
        assert one.json("admin", "render", "repo", "--scope", "personal")["written"] == 2
        counts = [line.split()[:2] for line in git("diff", "--numstat").splitlines()]
        assert sorted(counts) == [["1", "0"], ["4", "0"]]
        git("commit", "-am", "One fact"), git("clone", "-c", "core.autocrlf=true", ".", "../clone")
        assert b"\r\n" in (tmp_path / "clone/ontology.ttl").read_bytes()
        assert other.json("import", "clone")["facts"] == 2
        (around := tmp_path / "around").mkdir()
        (tmp_path / "repo").rename(around / "memory")
        assert other.json("import", "around")["documents"]["created"] == 0
        with (tmp_path / "clone/ontology.ttl").open("a") as file:
            file.write("<<<<<<< HEAD\n=======\n>>>>>>> theirs\n")
        assert "conflict marker" in other.error("import", "clone")["message"]
