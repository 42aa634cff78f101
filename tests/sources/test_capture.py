from datetime import UTC, datetime, timedelta

import pytest

from kg.model.scopes import Caller
from tests.sources.outside import texts
from tests.support.facts import refusal

PAGE = {"uri": "https://notion.example/roadmap", "connector": "notion", "summary": "Billing ships in May."}


def days_from_now(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def test_a_capture_is_proposed_personal_and_attributed(memory):
    reply = memory.seen_by(Caller.owner("web")).capture(**PAGE, content_hash="v1")

    [hit] = memory.recall(query="when does billing ship")["hits"]
    assert (reply["scope"], reply["outcome"]) == ("personal", "created")
    assert (hit["ref"], hit["trust"], hit["source"]) == (reply["ref"], "proposed", PAGE["uri"])
    source = memory.get(ref=memory.get(ref=hit["ref"])["provenance"]["sources"][0]["ref"])
    assert (source["connector"], source["url"], source["content_hash"]) == ("notion", PAGE["uri"], "v1")


def test_an_equal_hash_is_a_no_op_within_the_shelf_life_and_renews_it_afterwards(memory):
    first = memory.capture(**PAGE, fetched_at=days_from_now(-8))
    assert memory.recall(query="billing")["hits"][0]["freshness"] == "stale"

    renewed, again = memory.capture(**PAGE), memory.capture(**PAGE)

    assert (renewed["ref"], renewed["outcome"]) == (first["ref"], "refreshed")
    assert (again["outcome"], again["commit"]) == ("unchanged", None)
    freshness = [
        memory.recall(query="billing", at=days_from_now(days))["hits"][0]["freshness"] for days in (6, 8)
    ]
    assert freshness == ["fresh", "stale"]


def test_another_hash_takes_the_place_of_the_former_version(memory):
    first = memory.capture(**PAGE)

    second = memory.capture(**PAGE | {"summary": "Billing ships in June."})

    assert (second["outcome"], second["superseded"]) == ("updated", [first["ref"]])
    assert [hit["ref"] for hit in memory.recall(query="billing ships")["hits"]] == [second["ref"]]
    memory.capture(**PAGE)
    assert texts(memory) == [PAGE["summary"]]


@pytest.mark.parametrize("state", ["deleted", "access_revoked"])
def test_a_withdrawal_takes_every_version_and_no_other_item(memory, state):
    memory.capture(**PAGE | {"summary": "Billing ships in April."})
    memory.capture(**PAGE)
    twin = memory.capture(**PAGE | {"uri": "https://notion.example/copy"})

    assert memory.capture(**PAGE, state=state)["outcome"] == "withdrawn"

    assert [hit["ref"] for hit in memory.recall(query="billing", include_inactive=True)["hits"]] == [
        twin["ref"]
    ]
    assert memory.capture(uri=PAGE["uri"], connector="notion", state=state)["commit"] is None
    assert memory.capture(**PAGE)["outcome"] == "created"


def test_a_promoted_capture_is_neither_superseded_nor_withdrawn(memory):
    memory.promote(ref=memory.capture(**PAGE)["ref"])

    memory.capture(**PAGE | {"summary": "Billing is cancelled."})
    withdrawn = memory.capture(**PAGE, state="deleted")

    assert texts(memory) == [PAGE["summary"]]
    assert "was promoted" in withdrawn["warnings"][0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"connector": "Gmail"}, "age too fast"),
        ({"connector": "google_calendar"}, "age too fast"),
        ({"connector": "slack"}, "age too fast"),
        ({"connector": "notoin"}, "Did you mean notion"),
        ({"scope": "project"}, "never goes into a project"),
        ({"scope": ["team", "project:api"]}, "never goes into a project"),
        ({"summary": None}, "summary is missing"),
        ({"uri": "roadmap"}, "scheme"),
        ({"fetched_at": "2999"}, "lies ahead"),
    ],
)
def test_what_cannot_be_captured_is_refused(memory, arguments, words):
    assert words in refusal(memory.seen_by(Caller.owner("web")), "capture", **PAGE | arguments).message


def test_history_shows_the_note_and_not_the_bookkeeping(memory):
    memory.capture(**PAGE)

    assert sorted(one["type"] for one in memory.history()["commits"][0]["changes"]) == ["note", "source"]


def test_a_withdrawal_may_give_an_empty_summary(memory):
    item = {"uri": "https://notion.so/plan", "connector": "notion"}
    memory.capture(**item, summary="Billing ships in May.")
    assert memory.capture(**item, summary="", state="deleted")["outcome"] == "withdrawn"
