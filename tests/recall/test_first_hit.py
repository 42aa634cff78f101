"""What comes first, and what only gets in the way."""

import json
from importlib.resources import files

from tests.support.recalling import fact, state, texts


def live_a_life(memory):
    def own(predicate, name, kind, start):
        about = {"subject": "self", "predicate": predicate, "object": name, "object_kind": kind}
        memory.remember(facts=[about | {"valid_from": start}])

    own("lives_in", "Lisbon", "Place", "2018")
    own("lives_in", "Porto", "Place", "2024")
    own("works_at", "Acme", "Organization", "2017")
    own("plays", "Cello", "Concept", "2016")
    memory.remember(facts=[fact("Ines lives_in Oslo", valid_from="2015")])


def test_a_fact_that_is_only_led_to_stays_behind_the_answer(either):
    either.remember(
        facts=[
            fact(sentence, valid_from="2020")
            for sentence in ("Tom lives_in Oslo", "Tom works_at Acme", "Tom reports_to Lars")
        ]
    )
    assert texts(either, "Who lived in Oslo in 2022?")[0] == "Tom lives in Oslo"


def test_a_question_about_oneself_is_not_flooded_with_all_of_ones_facts(either):
    live_a_life(either)
    assert texts(either, "Where did I live in 2020?")[0].endswith("lives in Lisbon")
    assert texts(either, "Who was my employer in 2019?")[0].endswith("works at Acme")
    assert not any("Cello" in text for text in texts(either, "Where do I live?", limit=2))


def test_a_question_about_what_came_before_gets_the_former_value_first(either):
    live_a_life(either)
    for question in ("Where did I live before Porto?", "Where did I use to live?", "Where I lived formerly"):
        assert texts(either, question)[0].endswith("lives in Lisbon")
    assert texts(either, "When did I start to live in Porto?")[0].endswith("lives in Porto")


def test_a_refreshed_note_answers_with_the_version_of_the_time_asked_and_nothing_else(memory):
    versions = {"2021": "The rate limit is 100.", "2023": "The rate limit is 500.", "2025": "No rate limit."}
    for year, text in versions.items():
        memory.remember(text=text, observed_at=year, source="wiki/limits", refresh=True)
    assert texts(memory, "What is the rate limit?") == [versions["2025"]]
    assert texts(memory, "What was the rate limit in 2022?") == [versions["2021"]]
    assert texts(memory, "What was the rate limit in 2024?") == [versions["2023"]]


def test_a_contradiction_shows_on_its_facts_and_is_no_hit_of_its_own(memory):
    first, second = (one["ref"] for one in state(memory, "Ana likes Ben", "Ana avoids Ben")["facts"])
    memory.mark_contradiction(first=first, second=second, reason="Both cannot be true.")
    hits = memory.recall(query="Ana", types=["fact"])["hits"]
    assert {hit["ref"]: hit["contested_by"] for hit in hits} == {first: [second], second: [first]}


def test_that_one_entity_supersedes_another_is_a_hit(memory):
    state(memory, "gateway supersedes proxy")
    assert texts(memory, "What supersedes proxy?")[0] == "gateway supersedes proxy"


def test_the_dropped_name_finds_the_facts_of_both_after_a_merge(either):
    state(either, "Robert lives_in Oslo", "Bob works_at Acme", "Ana lives_in Porto")
    either.merge(keep="Robert", drop="Bob")
    assert texts(either, "Where does Bob live?")[0] == "Robert lives in Oslo"
    assert texts(either, "Where does Bob work?")[0] == "Robert works at Acme"


def test_equal_hits_keep_their_order_when_one_is_indexed_again(memory):
    state(memory, *(f"{name} works_at Acme" for name in ("Ana", "Ben", "Cleo", "Dan")), "Eve likes Fay")

    def answers():
        return [texts(memory, "Who works at Acme?", limit=limit) for limit in (1, 2, 10)]

    before = answers()
    memory.merge(keep="Eve", drop="Ana")
    memory.unmerge(ref="Ana")
    assert answers() == before


def test_the_demo_explains_its_decision_among_the_first_hits(either):
    either.remember_batch(**json.loads((files("kg.doors.cli") / "demo_memory.json").read_text()))
    found = texts(either, "why did we move the ledger to PostgreSQL?", limit=3)
    assert any(text.startswith("We will move the ledger to PostgreSQL, because") for text in found)
