import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller, Role
from tests.support.facts import entities, fact


def refusal(call, **arguments):
    with pytest.raises(KgError) as raised:
        call(**arguments)
    return raised.value.code


def recalled(memory, query, **arguments):
    return [(hit["ref"], hit["text"]) for hit in memory.recall(query=query, **arguments)["hits"]]


@pytest.fixture
def note(memory):
    return memory.remember(text="The standup is at nine.")["note"]["ref"]


def test_unpinning_retires_a_pin_and_keeps_its_history(memory):
    pinned = memory.pin(text="Use metric units.")
    ref = pinned["ref"]
    again = memory.pin(text="Use  metric units.")
    assert (again["ref"], again["outcome"], again["commit"]) == (ref, "unchanged", None)
    assert recalled(memory, "metric") == [(ref, "Use metric units.")]

    assert [memory.unpin(ref=ref)["outcome"] for _ in range(2)] == ["retired", "unchanged"]

    assert "metric" not in memory.brief()["markdown"] and recalled(memory, "metric") == []
    assert "metric" in memory.brief(as_of=pinned["commit"])["markdown"]
    assert memory.get(ref=ref.partition("/")[2])["state"] == "retired"
    assert len(memory.history(ref=ref)["commits"]) == 2
    assert memory.sparql(query="ASK { [] a kgs:Pin ; kgs:endedAt [] }")["boolean"]
    assert memory.pin(text="Use metric units.")["ref"] != ref


def test_find_and_count_list_pins(memory, note):
    first, second = (memory.pin(text=text)["ref"] for text in ("Alpha", "Beta"))
    correction = memory.correct(ref=note, text="At ten.")
    memory.unpin(ref=first)

    def found(**arguments):
        return [item["ref"] for item in memory.find(type="pin", **arguments)["items"]]

    assert found() == [second, correction["ref"]] == found(order_by="recency")[::-1]
    assert found(filter='text:"bet"') == [second] and found(filter=f'corrects="{note}"') == [
        correction["ref"]
    ]
    assert found(limit=1, cursor=memory.find(type="pin", limit=1)["next_cursor"]) == [correction["ref"]]
    counts = [memory.count(type="pin", **when)["count"] for when in ({}, {"as_of": correction["commit"]})]
    assert counts == [2, 3] and len(found(include_inactive=True)) == 3


def test_the_latest_correction_stands_in_for_its_item_whichever_words_are_asked(memory, note):
    first = memory.correct(ref=note, text="The standup is at ten.")["ref"]
    latest = memory.correct(ref=first, text="The standup is at eleven.")["ref"]

    for query in ("standup", "nine", "eleven"):
        assert recalled(memory, query) == [(note, "The standup is at eleven.")]
        assert memory.brief(query=query)["markdown"].count("standup") == 1
    assert recalled(memory, "ten") == [] and memory.get(ref=first)["state"] == "outranked"
    assert memory.brief()["items"] == [{"ref": note, "section": "corrections", "corrected_by": latest}]
    assert recalled(memory, "standup", filter='NOT text:"nine"') == []
    assert memory.get(ref=note)["text"] == "The standup is at nine."

    memory.unpin(ref=latest)
    assert recalled(memory, "standup") == [(note, "The standup is at ten.")]
    assert memory.unpin(ref=note)["retired"] == [first]
    assert recalled(memory, "standup") == [(note, "The standup is at nine.")]


def test_rules_facts_pins_and_documents_are_corrected_in_place(memory):
    written = memory.remember(
        entities=entities(Ada="Person", Acme="Organization", **{"Use wrong tabs": "Rule"}),
        facts=[fact("Ada", "works_at", "Acme", "2020")],
    )
    refs = [
        memory.pin(text="A wrong pin")["ref"],
        "use wrong tabs",
        memory.write_document(path="Plan.md", body="A wrong plan")["ref"],
        written["facts"][0]["ref"],
    ]
    for number, ref in enumerate(refs):
        memory.correct(ref=ref, text=f"Right {number}")

    brief = memory.brief()["markdown"]

    assert [word for word in brief.split() if word.isdigit()] == ["0", "1", "2", "3"]
    assert not any(words in brief for words in ("wrong", "works at", "## Corrections"))


def test_a_correction_leaves_with_its_item(memory, note):
    correction = memory.correct(ref=note, text="At eleven.")
    memory.retract(ref=note)
    assert recalled(memory, "eleven") == memory.brief()["items"] == []

    memory.forget(ref=note)

    assert refusal(memory.get, ref=correction["ref"], as_of=correction["commit"]) == "E_NOT_FOUND"


def test_a_correction_follows_a_merge(memory):
    memory.remember(entities=entities(Postgres="Technology", PostgreSQL="Technology"))
    memory.correct(ref="Postgres", text="Our main database.")
    memory.merge(keep="PostgreSQL", drop="Postgres")

    assert recalled(memory, "main database") == [(memory.get(ref="PostgreSQL")["ref"], "Our main database.")]


def test_a_correction_lives_with_its_item_and_is_never_more_visible(memory, note):
    reader = memory.seen_by(Caller("guest", grants={"team:ops": Role.READER}))
    shared = memory.remember(text="The retro is on Monday.", scope="ops")["note"]["ref"]

    assert memory.seen_by(Caller.owner("apollo")).correct(ref=note, text="At ten.")["scope"] == "personal"
    assert memory.correct(ref=note, text="At noon.", scope="ops")["scope"] == ["ops", "personal"]
    assert memory.correct(ref=shared, text="Private view.", scope="personal")["scope"] == ["ops", "personal"]
    assert recalled(reader, "retro") == [(shared, "The retro is on Monday.")]
    assert reader.count(type="pin")["count"] == 0
    assert refusal(reader.correct, ref=shared, text="x") == "E_PERMISSION"
    assert refusal(reader.unpin, ref=memory.pin(text="Ours", scope="ops")["ref"]) == "E_PERMISSION"


def test_mistakes_are_refused(memory, note):
    assert refusal(memory.pin, text=" ") == refusal(memory.unpin, ref=note) == "E_VALIDATION"
    assert refusal(memory.correct, ref="commits/1", text="x") == "E_VALIDATION"
    assert (
        refusal(memory.correct, ref="nobody", text="x")
        == refusal(memory.unpin, ref="pins/1")
        == "E_NOT_FOUND"
    )


def test_a_pin_is_retired_by_the_words_that_the_brief_shows(memory):
    for _ in range(2):
        ref = memory.pin(text="Use metric units.")["ref"]
        reply = memory.unpin(ref="Use  metric units.")
        assert (reply["ref"], reply["retired"]) == (ref, [ref])

    assert "metric" not in memory.brief()["markdown"]
    assert refusal(memory.unpin, ref="Use imperial units.") == "E_NOT_FOUND"
