import json

import pytest

from kg.model.scopes import Caller, Role
from tests.support.facts import entities, fact, propose, refusal, say


def told(memory, ref=None, **read):
    commits = memory.history(ref=ref, **read)["commits"]
    return [[(one["action"], one["text"]) for one in commit["changes"]] for commit in commits]


def numbers(memory, ref=None, **read):
    return [int(one["ref"].removeprefix("commits/")) for one in memory.history(ref=ref, **read)["commits"]]


@pytest.fixture
def moves(memory):
    say(memory, "Ana", "lives_in", "Lisbon", "2020")
    porto = say(memory, "Ana", "lives_in", "Porto", "2024")
    say(memory, "Ben", "lives_in", "Rome")
    memory.retract(ref=porto["ref"], wrong=True, reason="That was her sister.")
    return memory


def test_an_entity_has_the_commits_that_touched_its_facts_newest_first(moves):
    assert told(moves, "Ana") == [
        [("restored", "Ana lives in Lisbon"), ("withdrawn", "Ana lives in Porto")],
        [("ended", "Ana lives in Lisbon"), ("created", "Ana lives in Porto")],
        [("created", "Ana"), ("created", "Ana lives in Lisbon")],
    ]
    latest, move, _ = moves.history(ref="Ana")["commits"]
    assert (latest["ref"], latest["actor"], latest["operation"]) == ("commits/4", "owner", "retract")
    assert latest["changes"][1]["reason"] == "That was her sister."
    assert move["changes"][0]["valid_until"] == "2024-01-01T00:00:00Z"
    assert numbers(moves, move["changes"][1]["ref"]) == [4, 2]


def test_since_until_and_as_of_include_their_own_commit(moves):
    second = moves.get(ref="commits/2")["time"]
    assert numbers(moves, since="commits/2", until="commits/3") == [3, 2]
    assert numbers(moves, since=second, until=second) == [2]
    assert numbers(moves, "Ana", as_of="commits/2") == [2, 1]
    assert numbers(moves, since="0001", until="9999") == [4, 3, 2, 1]
    assert numbers(moves, until="2001") == []
    assert numbers(moves, "commits/3") == [3]


def test_pages_follow_each_other(moves):
    first = moves.history(ref="Ana", limit=2)
    rest = moves.history(ref="Ana", limit=2, cursor=first["next_cursor"])
    assert first["commits"] + rest["commits"] == moves.history(ref="Ana")["commits"]
    assert rest["next_cursor"] is None
    assert "cursor" in refusal(moves, "history", cursor="abc").message


def test_a_merge_and_its_undoing_both_stay_in_the_history_of_both(memory):
    say(memory, "PostgreSQL", "related_to", "SQL")
    say(memory, "Postgres", "related_to", "Billing")
    memory.merge(keep="PostgreSQL", drop="Postgres")
    assert numbers(memory, "PostgreSQL") == [3, 2, 1]
    memory.unmerge(ref="Postgres")

    steps = [[("unmerged", "Postgres from PostgreSQL")], [("merged", "Postgres into PostgreSQL")]]
    assert told(memory, "PostgreSQL")[:2] == told(memory, "Postgres")[:2] == steps
    assert (numbers(memory, "PostgreSQL"), numbers(memory, "Postgres")) == ([4, 3, 1], [4, 3, 2])


def test_notes_names_terms_and_graphs_are_told_in_words(memory):
    memory.remember(text="Ada likes tea.", entities=entities(Ada="Person"))
    memory.remember(text="Ada likes tea.", metadata={"ticket": 4})
    memory.update_entity(ref="Ada", name="Ada King")
    memory.define_kind(name="Teapot", description="A pot.")
    memory.import_rdf(text='<urn:x:a> <urn:x:p> "one\\ntwo", 2 . [] <urn:x:p> 3 .')

    assert told(memory) == [
        [("written", "3 triples added, 0 removed")],
        [("defined", "Teapot")],
        [("renamed", "Ada to Ada King")],
        [("updated", "Ada likes tea.")],
        [("created", "Ada"), ("created", "Ada likes tea.")],
    ]
    assert memory.history(ref="commits/2")["commits"][0]["changes"][0]["fields"] == ["metadata"]
    assert told(memory, "urn:x:a") == [[("written", "2 triples added, 0 removed")]]


def test_a_large_commit_is_summarised(memory):
    parts = {f"Part{number}": "Component" for number in range(100)}
    memory.remember(
        entities=entities(Hub="System", **parts), facts=[fact(one, "fits", "Hub") for one in parts]
    )

    [commit] = memory.history()["commits"]
    assert (len(commit["changes"]), commit["more"]) == (20, {"entity": 81, "fact": 100})
    assert len(told(memory, "commits/1", changes=1000)[0]) == 201
    assert told(memory, "Part7") == [[("created", "Part7"), ("created", "Part7 fits Hub")]]


def test_hidden_commits_and_graphs_are_neither_shown_nor_counted(memory):
    say(memory, "Plan", "related_to", "Lunch", scope="open")
    say(memory, "Plan", "related_to", "Codeword", scope="secret")
    memory.import_rdf(text="<urn:x:a> <urn:x:p> 1 .", scope="secret")
    guest = memory.seen_by(Caller("guest", grants={"team:open": Role.READER}))

    assert numbers(guest) == numbers(guest, "Plan") == [1]
    assert guest.history(limit=1)["next_cursor"] is None
    assert refusal(guest, "history", ref="commits/2").code == "E_NOT_FOUND"


def test_of_a_forgotten_record_only_who_when_and_why_remain(memory):
    say(memory, "Plan", "related_to", "Lunch")
    note = memory.remember(text="The word is xyzzy.", entities=entities(Plan="Concept"))["note"]["ref"]
    memory.forget(ref=note, reason="A secret.")

    for ref in (note, note.removeprefix("notes/")):
        [commit] = memory.history(ref=ref)["commits"]
        [change] = commit["changes"]
        assert (commit["actor"], commit["operation"]) == ("owner", "forget")
        assert (change["action"], change["ref"], change["reason"]) == ("forgotten", note, "A secret.")
    assert "xyzzy" not in json.dumps([memory.history(), memory.history(ref="Plan", as_of="commits/2")])


def test_a_proposal_and_its_promotion_are_told_apart(memory):
    say(memory, "Ana", "lives_in", "Lisbon", "2020")
    [porto] = propose(memory, facts=[fact("Ana", "lives_in", "Porto", "2024", object_kind="Place")])["facts"]
    memory.promote(ref=porto["ref"])

    assert told(memory, "Ana")[:2] == [
        [("ended", "Ana lives in Lisbon"), ("promoted", "Ana lives in Porto")],
        [("proposed", "Ana lives in Porto")],
    ]


def test_a_forgotten_scope_leaves_its_name_alone(memory):
    say(memory, "Plan", "related_to", "Codeword", scope="secret")
    memory.forget_scope(scope="secret", confirm="secret")
    assert told(memory) == [[("forgotten", "secret")]]


@pytest.mark.parametrize(("earlier", "later"), [("2020", "2999"), ("commits/1", "commits/2")])
def test_bounds_in_the_wrong_order_are_refused(memory, earlier, later):
    for text in ("One.", "Two."):
        memory.remember(text=text)

    assert len(told(memory, since=earlier, until=later)) == 2
    assert "later than until" in refusal(memory, "history", since=later, until=earlier).message
