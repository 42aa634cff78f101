import pytest

from kg.model.scopes import Caller, Role
from tests.support.facts import entities, fact, periods, plain_values, refusal, say, values


def test_a_retracted_fact_stays_in_history_and_the_former_value_does_not_return(memory):
    say(memory, "Billing", "owned_by", "Ana", "2020")
    ben = say(memory, "Billing", "owned_by", "Ben", "2022")["ref"]

    reply = memory.retract(subject="billing", predicate="ownedBy", valid_until="2024", reason="He left.")

    assert (reply["found"], reply["retracted"]) == (True, [ben])
    assert periods(memory, "Billing", "owned_by") == [("Ana", 2020, 2022), ("Ben", 2022, 2024)]
    assert plain_values(memory, "Billing", "owned_by") == []
    assert values(memory, "Billing", "owned_by", as_of="commits/2") == ["Ben"]
    assert memory.get(ref=ben)["reason"] == "He left."


def test_withdrawing_a_mistake_brings_back_what_it_displaced(memory):
    say(memory, "Billing", "owned_by", "Ana", "2020")
    mistake = say(memory, "Billing", "owned_by", "Ben", "2022")["ref"]

    memory.retract(subject="Billing", predicate="owned_by", object="Ben", wrong=True)

    assert periods(memory, "Billing", "owned_by") == [("Ana", 2020, None)]
    assert values(memory, "Billing", "owned_by", as_of="commits/2") == ["Ben"]
    assert memory.get(ref=mistake)["state"] == "withdrawn"


def test_with_nothing_to_end_nothing_is_found_or_written(memory):
    ref = say(memory, "Ana", "uses", "Go", "2020")["ref"]
    memory.retract(ref=ref)
    missing = "facts/01ARZ3NDEKTSV4RRFFQ69G5FAV"

    for again in ({"ref": ref}, {"ref": missing}, {"subject": "Nobody", "predicate": "uses"}):
        reply = memory.retract(**again)
        assert (reply["found"], reply["commit"]) == (False, None)


def test_one_of_several_values_is_ended_by_naming_it(memory):
    tags = [{"subject": "Box", "predicate": "tag", "value": value} for value in (0, "0", False)]
    memory.remember(entities=entities(Box="Concept"), facts=tags)

    memory.retract(subject="Box", predicate="tag", value=False)

    assert values(memory, "Box", "tag") == [0, "0"]


def test_a_planned_fact_can_be_called_off(memory):
    say(memory, "Ana", "lives_in", "Lisbon", "2020")
    say(memory, "Ana", "lives_in", "Porto", "2999")

    memory.retract(subject="Ana", predicate="lives_in", object="Porto")

    assert values(memory, "Ana", "lives_in", at="3000") == ["Lisbon"]


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({"valid_until": "2023"}, [("Go", 2020, 2023), ("Zig", 2023, None)]),
        ({"wrong": True}, [("Zig", 2020, None)]),
    ],
)
def test_replaced_by_states_the_new_object_from_where_the_old_one_stops(memory, how, expected):
    old = say(memory, "Ana", "uses", "Go", "2020")["ref"]
    memory.remember(entities=entities(Zig="Technology"))

    reply = memory.retract(ref=old, replaced_by="Zig", **how)

    assert periods(memory, "Ana", "uses") == expected
    assert memory.get(ref=memory.get(ref=old)["replaced_by"])["ref"] == reply["replaced_by"]


def test_replaced_by_can_point_at_a_newer_note(memory):
    old, new = (
        memory.remember(text=text)["note"]["ref"] for text in ("Deploy on Monday.", "Deploy on Friday.")
    )

    memory.retract(ref=old, replaced_by=new)

    assert [hit["ref"] for hit in memory.recall(query="deploy")["hits"]] == [new]
    assert len(memory.recall(query="deploy", include_inactive=True)["hits"]) == 2
    assert (memory.get(ref=old)["state"], memory.get(ref=old)["replaced_by"]) == ("ended", new)


@pytest.mark.parametrize("wrong", [False, True])
def test_a_retracted_note_takes_only_the_facts_that_rest_on_it_alone(memory, wrong):
    note = memory.remember(
        text="Ana uses Go and Zig.",
        observed_at="2020",
        entities=entities(Ana="Person", Go="Technology", Zig="Technology"),
        facts=[fact("Ana", "uses", "Go"), fact("Ana", "uses", "Zig")],
    )["note"]["ref"]
    memory.remember(facts=[fact("Ana", "uses", "Zig")])

    assert len(memory.retract(ref=note, wrong=wrong)["retracted"]) == 2

    assert values(memory, "Ana", "uses") == ["Zig"]
    assert values(memory, "Ana", "uses", at="2021") == (["Zig"] if wrong else ["Go", "Zig"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "Give the ref"),
        ({"ref": "Ana"}, "neither a fact nor a note"),
        ({"subject": "Ana", "predicate": "uses", "object": "Go", "valid_until": "2019"}, "pass wrong"),
        ({"subject": "Ana", "predicate": "uses", "wrong": True, "valid_until": "2021"}, "never held"),
        ({"subject": "Ana", "predicate": "uses", "replaced_by": "Goo"}, "replaced_by"),
    ],
)
def test_a_bad_retraction_names_its_cause(memory, arguments, words):
    say(memory, "Ana", "uses", "Go", "2020")

    assert words in refusal(memory, "retract", **arguments).message


def test_a_retraction_acts_wherever_the_caller_may_write_unless_scope_narrows_it(memory):
    for scope in ("red", "green", "blue"):
        say(memory, "Ana", "uses", "Go", "2020", scope=scope)
    grants = {"team:red": Role.EDITOR, "team:green": Role.EDITOR, "team:blue": Role.READER}
    ben, triple = memory.seen_by(Caller("ben", grants=grants)), {"subject": "Ana", "predicate": "uses"}

    assert ben.retract(**triple, scope="green")["scope"] == "green"
    assert ben.retract(**triple)["scope"] == "red"

    assert [row["scope"] for row in memory.list_facts(subject="Ana")["facts"]] == ["blue"]
    assert refusal(ben, "retract", **triple).code == "E_PERMISSION"


@pytest.mark.parametrize("predicate", ["lives_in", "uses"])
@pytest.mark.parametrize(
    ("how", "expected"),
    [({"wrong": True}, []), ({"valid_until": "2021"}, [("Porto", 2020, 2021), ("Porto", 2022, 2022)])],
)
def test_a_triple_means_the_value_also_when_its_start_was_back_filled(memory, predicate, how, expected):
    say(memory, "Ana", predicate, "Porto", "2022")
    say(memory, "Ana", predicate, "Porto", "2020")

    memory.retract(subject="Ana", predicate=predicate, object="Porto", **how)

    assert periods(memory, "Ana", predicate) == expected
    assert plain_values(memory, "Ana", predicate) == []


def test_a_wrong_triple_goes_although_it_was_said_of_both_halves_of_a_merge(memory):
    say(memory, "Bob", "uses", "Go", "2020")
    say(memory, "Robert", "uses", "Go", "2020")
    memory.merge(keep="Bob", drop="Robert")

    reply = memory.retract(subject="Bob", predicate="uses", object="Go", wrong=True)

    assert (len(reply["retracted"]), values(memory, "Bob", "uses")) == (2, [])


def test_an_earlier_stay_of_the_same_value_is_not_withdrawn_with_a_later_one(memory):
    for city, since in (("Porto", "2018"), ("Faro", "2020"), ("Porto", "2022")):
        say(memory, "Ana", "lives_in", city, since)

    memory.retract(subject="Ana", predicate="lives_in", object="Porto", wrong=True)

    assert periods(memory, "Ana", "lives_in") == [("Porto", 2018, 2020), ("Faro", 2020, None)]


def test_a_ref_means_one_statement_and_the_reply_names_the_one_that_takes_over(memory):
    later = say(memory, "Ana", "uses", "Go", "2022")["ref"]
    earlier = say(memory, "Ana", "uses", "Go", "2020")["ref"]

    assert earlier in memory.retract(ref=later, wrong=True, dry_run=True)["warnings"][0]
    assert earlier in memory.forget(ref=later)["remaining"]


def test_an_end_before_the_start_is_refused_also_when_no_object_is_named(memory):
    say(memory, "Ana", "lives_in", "Porto", "2020")

    error = refusal(memory, "retract", subject="Ana", predicate="lives_in", valid_until="2019")

    assert "starts at 2020" in error.message


def test_an_object_that_names_no_entity_is_taken_as_a_value(memory):
    memory.remember(facts=[{"subject": "self", "predicate": "prefers", "value": "tabs"}])

    assert "no entity" in memory.retract(subject="self", predicate="prefers", object="tab")["warnings"][0]
    assert "prefers" in memory.retract(subject="self", predicate="preferz", value="tabs")["warnings"][0]
    assert memory.retract(subject="self", predicate="prefers", object="tabs")["found"]


def versions(memory, count):
    written = (memory.remember(text=f"Draft {n}", source="plan.md", refresh=True) for n in range(count))
    return [reply["note"]["ref"] for reply in written]


def test_withdrawing_a_note_brings_back_the_one_that_it_superseded(memory):
    first, second = versions(memory, 2)

    memory.retract(ref=second, wrong=True)

    assert memory.get(ref=first)["state"] == "active"


@pytest.mark.parametrize(("operation", "how"), [("retract", {"wrong": True}), ("forget", {})])
def test_the_oldest_version_stays_superseded_when_one_in_between_goes(memory, operation, how):
    first, second, third = versions(memory, 3)

    getattr(memory, operation)(ref=second, **how)

    assert memory.get(ref=first)["superseded_by"] == [third]


def test_a_value_that_ends_nothing_is_answered_with_those_in_force(memory):
    [desk] = memory.remember(facts=[{"subject": "self", "predicate": "desk", "value": 14}])["facts"]

    reply = memory.retract(subject="self", predicate="desk", value="14")

    assert (reply["found"], reply["commit"]) == (False, None)
    assert reply["warnings"] == [f"No fact has that object or value. In force: 14 ({desk['ref']})."]
