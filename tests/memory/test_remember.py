import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.model.scopes import Caller
from tests.support.facts import entities, fact, periods, refusal, say, values
from tests.support.memory import Memory

STANDUP = {
    "text": "Ada joined Acme in March.",
    "author": "Ben",
    "conversation": "standup-12",
    "source": "https://wiki.example.org/standup",
    "observed_at": "2024-03-04T09:00:00Z",
    "metadata": {"ticket": 41},
    "entities": [
        {
            "name": "Ada",
            "kind": "Person",
            "aliases": ["A. King"],
            "properties": {"desk": 14},
            "identifiers": [{"type": "email", "value": "ada@example.org"}],
        },
        {"name": "Acme", "kind": "Organization"},
    ],
    "facts": [
        fact("Ada", "works_at", "Acme", "2024-03-01"),
        {"subject": "Ada", "predicate": "prefers", "value": "short commits"},
    ],
}


def test_one_commit_holds_the_note_the_entities_and_the_facts_with_their_lineage(memory):
    written = memory.remember(**STANDUP)

    assert (written["commit"], written["scope"]) == ("commits/1", "personal")
    ada = memory.get(ref="a. king")
    assert (ada["name"], ada["kind"], ada["properties"]) == ("Ada", "Person", {"desk": 14})
    assert ada["identifiers"] == [{"type": "email", "value": "ada@example.org"}]
    starts = {row["predicate"]: row["valid_from"] for row in ada["facts"]}
    assert (starts["works_at"], starts["prefers"]) == ("2024-03-01T00:00:00Z", "2024-03-04T09:00:00Z")
    assert [row["subject"]["name"] for row in memory.get(ref="Acme")["facts"]] == ["Ada"]
    job = memory.get(ref=written["facts"][0]["ref"])
    assert (job["type"], job["source"], job["provenance"]["actor"]) == ("fact", STANDUP["source"], "owner")
    note = memory.get(ref=job["provenance"]["sources"][0]["ref"])
    assert (note["text"], note["author"], note["metadata"]) == (STANDUP["text"], "Ben", {"ticket": 41})


def test_the_same_payload_again_writes_nothing(memory):
    first, second = memory.remember(**STANDUP), memory.remember(**STANDUP)

    assert second["commit"] is None
    assert second["note"] == {"ref": first["note"]["ref"], "outcome": "unchanged"}
    assert {one["outcome"] for one in second["entities"]} == {"reused"}
    assert [(one["ref"], one["outcome"]) for one in second["facts"]] == [
        (one["ref"], "unchanged") for one in first["facts"]
    ]


def test_a_note_is_the_same_only_with_the_same_author_conversation_time_and_scope(memory):
    ref = memory.remember(text="Rex is a dog")["note"]["ref"]

    assert memory.remember(text="Rex is a dog")["note"] == {"ref": ref, "outcome": "unchanged"}
    assert memory.remember(text="Rex is a dog", metadata={"a": 1})["note"] == {
        "ref": ref,
        "outcome": "updated",
    }
    for difference in ({"author": "Ben"}, {"conversation": "c"}, {"observed_at": "2020"}, {"scope": "team"}):
        assert memory.remember(text="Rex is a dog", **difference)["note"]["outcome"] == "created"


def test_a_new_source_attaches_to_an_unchanged_fact(memory):
    job = memory.remember(**STANDUP)["facts"][0]["ref"]

    again = memory.remember(text="Ada is still at Acme.", facts=[fact("Ada", "works at", "Acme")])

    assert again["facts"] == [{"ref": job, "outcome": "unchanged", "superseded": []}]
    assert len(memory.get(ref=job)["provenance"]["sources"]) == 2


def test_facts_with_different_predicates_both_hold(memory):
    memory.remember(
        entities=entities(Ana="Person", Acme="Organization", AcmeGit="System"),
        facts=[fact("Ana", "works_at", "Acme"), fact("Ana", "administers", "AcmeGit")],
    )

    assert [row["predicate"] for row in memory.get(ref="Ana")["facts"]] == ["works_at", "administers"]


@pytest.mark.parametrize("value", [0, 1.5, -7, False, "", "14", [1, "a"], {"a": {"b": None}}, 10**30])
def test_a_value_keeps_its_json_type(memory, value):
    memory.remember(
        entities=entities(Box="Concept"), facts=[{"subject": "Box", "predicate": "has", "value": value}]
    )
    memory.restart()

    [stored] = values(memory, "Box", "has")
    assert (stored, type(stored)) == (value, type(value))


def test_a_property_replaces_its_former_value_and_null_ends_it(memory):
    for year, desk in (("2020", 14), ("2022", 15)):
        memory.remember(
            observed_at=year, entities=[{"name": "Ada", "kind": "Person", "properties": {"desk": desk}}]
        )

    assert memory.get(ref="Ada")["properties"] == {"desk": 15}
    assert memory.get(ref="Ada", at="2021")["properties"] == {"desk": 14}
    memory.remember(observed_at="2024", entities=[{"name": "Ada", "properties": {"desk": None}}])
    assert periods(memory, "Ada", "desk") == [(14, 2020, 2022), (15, 2022, 2024)]


def test_a_property_comes_back_under_the_key_that_it_was_last_given(memory):
    for key, desk in (("deskNumber", 14), ("Desk number", 15)):
        memory.remember(entities=[{"name": "Ada", "kind": "Person", "properties": {key: desk}}])

        assert memory.get(ref="Ada")["properties"] == {key: desk}
        assert values(memory, "Ada", "desk_number") == [desk]


def test_an_undefined_predicate_is_accepted_in_any_spelling_with_a_warning(memory):
    memory.remember(entities=entities(Ada="Person", Acme="Organization"))

    written = memory.remember(facts=[fact("Ada", "workedAt", "Acme")])

    assert "works_at" in written["warnings"][0]
    assert memory.remember(facts=[fact("Ada", "WORKEDAT", "Acme")])["facts"][0]["outcome"] == "unchanged"
    assert values(memory, "Ada", "worked at") == ["Acme"]


def test_a_likely_contradiction_is_warned_of(memory):
    liked = say(memory, "Ada", "likes", "Tea")["ref"]

    warnings = memory.remember(facts=[fact("Ada", "dislikes", "Tea")])["warnings"]

    assert any("contradict" in warning and liked in warning for warning in warnings)


def test_a_note_can_be_either_end_of_a_fact(memory):
    note = memory.remember(
        text="Use queues.",
        entities=entities(Billing="System"),
        links=[{"predicate": "mentions", "object": "Billing"}],
    )["note"]["ref"]
    memory.remember(facts=[fact("Billing", "because", note)])

    ends = [(row["subject"]["name"], row["object"]["name"]) for row in memory.get(ref=note)["facts"]]
    assert ends == [("Use queues.", "Billing"), ("Billing", "Use queues.")]


@pytest.mark.parametrize(
    ("payload", "code", "words"),
    [
        ({}, "E_VALIDATION", "nothing to remember"),
        ({"text": " "}, "E_VALIDATION", "blank"),
        ({"text": "x" * 1_000_001}, "E_TOO_LARGE", "text"),
        ({"txet": "a"}, "E_VALIDATION", "Did you mean text"),
        ({"text": "a", "ttl_seconds": 0}, "E_VALIDATION", "ttl_seconds"),
        ({"text": "a", "entities": entities(Bo="Persn")}, "E_VALIDATION", "Person"),
        ({"text": "a", "entities": [{"name": "Bo"}]}, "E_NOT_FOUND", "kind"),
        ({"text": "a", "facts": [fact("Ada", "works_at", "Acmee")]}, "E_NOT_FOUND", "'Acme'"),
        ({"text": "a", "facts": [fact("Acme", "works_at", "Ada")]}, "E_VALIDATION", "must be of kind Person"),
        ({"facts": [fact("Ada", "works_at", "Acme", "last spring")]}, "E_VALIDATION", "2024-03-04"),
        ({"facts": [fact("Ada", "works_at", "Acme", "03/04/2024")]}, "E_VALIDATION", "ISO 8601"),
        ({"facts": [fact("Ada", "works_at", "Acme", "2024", "2023")]}, "E_VALIDATION", "later than"),
        ({"facts": [fact("Ada", "knows", "Acme", value=1)]}, "E_VALIDATION", "either object"),
        ({"facts": [fact("Ada", "rdf:type", "Acme")]}, "E_VALIDATION", "of your own"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(memory, payload, code, words):
    memory.remember(entities=entities(Ada="Person", Acme="Organization"))

    error = refusal(memory, "remember", **payload)

    assert error.code == code
    assert words in error.message


def test_a_batch_is_one_commit_and_later_items_see_earlier_ones(memory):
    items = [
        {"entities": entities(Ana="Person", Lisbon="Place", Porto="Place")},
        {"facts": [fact("Ana", "lives_in", "Porto", "2024")]},
        {"facts": [fact("Ana", "lives_in", "Lisbon", "2020")]},
        {"text": "Kept apart.", "scope": "team"},
    ]

    written = memory.remember_batch(items=items)

    assert (written["commit"], memory.last_commit) == ("commits/1", 1)
    assert [item["scope"] for item in written["items"]] == ["personal"] * 3 + ["team"]
    assert periods(memory, "Ana", "lives_in") == [("Lisbon", 2020, 2024), ("Porto", 2024, None)]


def test_a_batch_with_one_bad_item_writes_nothing_and_says_which(memory):
    error = refusal(memory, "remember_batch", items=[{"text": "Fine."}, {"facts": [fact("No", "is", "One")]}])

    assert error.message.startswith("items[1]: facts[0]")


def test_a_batch_item_cannot_reach_a_scope_that_the_caller_may_not_write(memory):
    guest = memory.seen_by(Caller("guest"))

    assert refusal(guest, "remember_batch", items=[{"text": "Hi.", "scope": "team"}]).code == "E_PERMISSION"


def test_any_text_in_a_name_or_a_value_stays_text(tmp_path):
    hostile = st.sampled_from(
        ['"} DROP ALL #', "a\\u0022b", "$limit", "<a> ?x", "北京", "x\ny", "'''", "\x00"]
    )
    with Memory(tmp_path) as memory:

        @settings(max_examples=40)
        @given(st.lists(hostile | st.text(max_size=5), min_size=1, max_size=3).map("".join))
        def round_trip(text):
            name = f"N{text}N"
            written = memory.remember(
                text=name,
                entities=[{"name": name, "kind": "Concept"}],
                facts=[{"subject": name, "predicate": "says", "value": text}],
            )
            assert memory.get(ref=name)["ref"] == written["entities"][0]["ref"]
            assert [row["value"] for row in memory.list_facts(subject=name, value=text)["facts"]] == [text]
            assert memory.get(ref=written["note"]["ref"])["text"] == name

        round_trip()


@pytest.mark.parametrize("pair", [("uses", "does_not_use"), ("does_not_depend_on", "depends_on")])
def test_a_verb_and_its_does_not_form_are_opposites(memory, pair):
    memory.remember(entities=[{"name": name, "kind": "System"} for name in ("Ledger", "Redis")])
    for predicate in pair:
        memory.remember(facts=[fact("Ledger", predicate, "Redis")])
    [item] = memory.review(type="contradictions")["items"]
    assert {one["predicate"] for one in item["facts"]} == set(pair)
