import sqlite3
from contextlib import closing

import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller, Role
from tests.support.recalling import texts

ANA = {"name": "Ana", "kind": "Person"}


def move(memory, place, **times):
    fact = {"subject": "Ana", "predicate": "lives_in", "object": place, **times}
    return memory.remember(entities=[ANA, {"name": place, "kind": "Place"}], facts=[fact])


def test_an_empty_store_has_no_hits(memory):
    assert memory.recall(query="anything") == {"hits": [], "degraded": []}


def test_a_note_comes_back_with_all_that_was_said_about_it(memory):
    written = memory.remember(
        text="Deploys are frozen on Fridays.",
        author="Ben",
        source="standup",
        observed_at="2024-03-04",
        metadata={"ticket": 41},
    )
    [hit] = memory.recall(query="deploy freeze")["hits"]
    assert hit.pop("score") > 0
    assert hit == {
        "ref": written["note"]["ref"],
        "type": "note",
        "text": "Deploys are frozen on Fridays.",
        "scope": "personal",
        "metadata": {"ticket": 41},
        "evidence": None,
        "valid_from": "2024-03-04T00:00:00Z",
        "valid_until": None,
        "trust": "asserted",
        "source": "standup",
        "freshness": None,
        "author": "Ben",
    }


def test_a_fact_names_both_its_ends_and_gives_its_evidence(memory):
    written = move(memory, "Porto", valid_from="2024", evidence="I finally moved north")
    [hit] = memory.recall(query="moved", types=["fact"])["hits"]
    assert (hit["ref"], hit["text"]) == (written["facts"][0]["ref"], "Ana lives in Porto")
    assert (hit["evidence"], hit["valid_from"]) == ("I finally moved north", "2024-01-01T00:00:00Z")


def test_an_entity_is_found_by_alias_and_identifier_once_whatever_its_scopes(memory):
    identifiers = [{"type": "email", "value": "aq@example.org"}]
    memory.remember(entities=[ANA | {"aliases": ["Nita"], "identifiers": identifiers}])
    memory.remember(entities=[ANA], scope="team")
    for query in ("Ana", "nita", "aq@example.org"):
        assert texts(memory, query) == ["Ana (Person), also Nita"]


def test_the_rarer_word_counts_for_more(memory):
    memory.remember_batch(items=[{"text": f"The service {name} restarted."} for name in "bcde"])
    memory.remember(text="The ledger is slow.")
    memory.remember(text="Lunch is at noon.")
    found = texts(memory, "ledger service")
    assert (found[0], len(found)) == ("The ledger is slow.", 5)


def test_both_clocks_choose_the_value(memory):
    first = move(memory, "Lisbon", valid_from="2020")
    move(memory, "Porto", valid_from="2024")

    def homes(**arguments):
        return sorted(texts(memory, "Where does Ana live?", types=["fact"], **arguments))

    assert homes() == ["Ana lives in Porto"]
    assert homes(at="2022") == homes(as_of=first["commit"]) == ["Ana lives in Lisbon"]
    assert homes(at="2019") == []
    assert homes(include_inactive=True) == ["Ana lives in Lisbon", "Ana lives in Porto"]
    assert texts(memory, "Porto", as_of=first["commit"]) == []


def test_a_fact_is_absent_during_a_hole_in_it(memory):
    move(memory, "Lisbon", valid_from="2020")
    move(memory, "Oslo", valid_from="2021", valid_until="2022")
    assert texts(memory, "lives", at="2021-06") == ["Ana lives in Oslo"]
    assert memory.recall(query="lives")["hits"][0]["valid_from"] == "2022-01-01T00:00:00Z"


def test_records_that_do_not_hold_take_no_slot(memory):
    early = [{"text": f"A long report, number {n}, on the backup.", "observed_at": "2020"} for n in range(8)]
    late = [{"text": f"Backup {n}", "observed_at": "2024"} for n in range(60)]
    memory.remember_batch(items=early + late)
    found = texts(memory, "backup", at="2021", limit=5)
    assert len(found) == 5
    assert all(text.startswith("A long report") for text in found)


def test_expired_and_superseded_notes_are_left_out_unless_asked_for(memory):
    memory.remember(text="The door code is 1111.", observed_at="2020", expires_at="2021")
    old = memory.remember(text="The door code is 2222.")["note"]["ref"]
    memory.remember(text="The door code is 3333.", links=[{"predicate": "supersedes", "object": old}])
    assert texts(memory, "door code", types=["note"]) == ["The door code is 3333."]
    assert len(texts(memory, "door code", types=["note"], include_inactive=True)) == 3


def test_differing_values_in_two_scopes_are_contested(memory):
    porto = move(memory, "Porto")["facts"][0]["ref"]
    fact = {"subject": "Ana", "predicate": "lives_in", "object": "Oslo"}
    memory.remember(entities=[{"name": "Oslo", "kind": "Place"}], facts=[fact], scope="team")
    hit = memory.recall(query="Oslo", types=["fact"])["hits"][0]
    assert (hit["scope"], hit["contested_by"]) == ("team", [porto])


def test_hidden_notes_change_neither_hits_nor_scores(memory):
    memory.remember(text="The merger is public.", scope="news")
    reader = memory.seen_by(Caller("reader", grants={"team:news": Role.READER}))
    before = reader.recall(query="merger", explain=True)
    memory.remember_batch(items=[{"text": f"Secret merger {n}"} for n in range(5)], scope="board")
    assert reader.recall(query="merger", explain=True, scopes="*") == before
    assert len(before["hits"]) == 1
    assert memory.recall(query="merger", explain=True, scopes="news") == before


def test_a_long_note_is_one_hit_that_shows_the_passage(memory):
    filler = "The runbook goes on and on. " * 300
    memory.remember(text=f"{filler}Rotate the quartz key yearly. {filler}", title="Ops", metadata={"v": 2})
    [hit] = memory.recall(query="runbook quartz")["hits"]
    assert "Rotate the quartz key yearly." in hit["text"]
    assert len(hit["text"]) <= 1_000
    assert (hit["truncated"], hit["title"], hit["metadata"]) == (True, "Ops", {"v": 2})


def test_a_long_value_is_cut_but_keeps_its_subject(memory):
    value = "plain words " * 2_000 + "quartz"
    memory.remember(entities=[ANA], facts=[{"subject": "Ana", "predicate": "prefers", "value": value}])
    [text] = texts(memory, "quartz")
    assert text.startswith("Ana prefers") and text.endswith("quartz") and len(text) < 1_300


@pytest.mark.parametrize(
    ("note", "query"),
    [
        ("我住在北京", "北京"),
        ("猫が好きです", "猫"),
        ("Café Zürich", "cafe zurich"),
        ("Мы живём в Москве", "МОСКВЕ"),
        ("मैं दिल्ली में हूँ", "दिल्ली"),
        ("ذَهَبَ الوَلَدُ", "الولد"),
        ("It failed with ERR_CONN_RESET", "err_conn_reset"),
        ("See src/billing/invoice.py", "invoice.py"),
        ("We use C++", "c++"),
        ("The Who", "the who"),
        ('say "NEAR(x y)" {now}*', '"NEAR(x* OR {'),
    ],
)
def test_keywords_work_in_any_script(memory, note, query):
    memory.remember_batch(items=[{"text": note}, {"text": "C# and C differ"}])
    assert texts(memory, query) == [note]


def test_a_note_written_after_a_search_is_found_and_so_after_a_restart(memory):
    memory.remember(text="First kiwi")
    assert texts(memory, "kiwi") == ["First kiwi"]
    memory.remember_batch(items=[{"text": f"Kiwi {n}"} for n in range(1_000)])
    memory.remember_batch(items=[{"text": f"Another kiwi {n}"} for n in range(100)])
    before = memory.recall(query="another first kiwi", limit=200)
    memory.restart()
    assert len(before["hits"]) == 200
    assert memory.recall(query="another first kiwi", limit=200) == before


def test_types_narrow_in_any_spelling_and_recall_commits_nothing(memory):
    memory.remember(text="Ana is here.", entities=[ANA])
    commit = memory.last_commit
    assert texts(memory, "Ana", types=["Entities"]) == ["Ana (Person)"]
    assert texts(memory, "Ana", types="note") == ["Ana is here."]
    assert memory.last_commit == commit


@pytest.mark.parametrize(
    ("arguments", "code", "named"),
    [
        ({"query": " "}, "E_VALIDATION", "blank"),
        ({"query": "x" * 20_001}, "E_TOO_LARGE", "20000"),
        ({"query": "x", "limit": 0}, "E_VALIDATION", "limit"),
        ({"query": "x", "types": ["person"]}, "E_VALIDATION", "'entity'"),
        ({"query": "x", "at": "last spring"}, "E_VALIDATION", "ISO 8601"),
    ],
)
def test_a_bad_question_is_refused_with_the_cause(memory, arguments, code, named):
    with pytest.raises(KgError) as refusal:
        memory.recall(**arguments)
    assert refusal.value.code == code
    assert named in refusal.value.message


def test_only_the_records_that_were_returned_count_as_recalled(memory):
    kiwi = memory.remember(text="Kiwi")["note"]["ref"]
    memory.remember(text="A longer note about a kiwi")
    for _ in range(2):
        memory.recall(query="kiwi", limit=1)
    memory.restart()
    with closing(sqlite3.connect(memory.directory / "state" / "usage.sqlite")) as usage:
        assert usage.execute("SELECT iri, count FROM recalled").fetchall() == [(f"urn:kg:{kiwi}", 2)]
