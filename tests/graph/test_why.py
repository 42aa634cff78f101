import pytest

from kg.model.scopes import Caller, Role
from tests.support.facts import entities, fact, refusal, say

CITY = """@prefix : <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:rome a :City ; :name "Roma"@it ; :hills "07"^^xsd:int ; :in :italy ."""


def names(reply):
    return [(one["name"], one["hops"]) for one in reply["entities"]]


@pytest.fixture
def decided(memory):
    memory.remember(
        text="We chose Postgres, since the ledger needs transactions.",
        source="standup-12",
        entities=entities(Postgres="Decision", Transactions="Requirement"),
        facts=[fact("Postgres", "because", "Transactions", evidence="the ledger needs transactions")],
    )
    say(memory, "Audit", "because", "Law", "2020")
    memory.remember(facts=[fact("Transactions", "because", "Audit")])
    law = memory.reference(uri="https://example.org/act", label="The act")["ref"]
    memory.remember(facts=[fact("Law", "has_primary_source", law)])
    return memory


def test_reasons_are_followed_as_far_as_hops_says(decided):
    near, far = decided.why(ref="Postgres", hops=1), decided.why(ref="Postgres", hops=4)

    assert names(near) == [("Transactions", 1)]
    assert names(far) == [("Transactions", 1), ("Audit", 2), ("Law", 3)]
    assert [one["label"] for one in far["sources"]] == ["standup-12", "The act"]
    assert near["facts"][0]["evidence"] == "the ledger needs transactions"
    assert near["notes"][0]["text"].startswith("We chose Postgres")
    assert near["notes"][0]["supports"] == near["match"]["ref"]


def test_a_question_that_matches_a_note_gets_the_reasons_of_what_it_mentions(decided):
    reply = decided.why(query="chose ledger")
    assert reply["match"]["type"] == "note"
    assert ("Audit", 1) in names(reply)
    assert decided.why(query="capital of Peru")["found"] is False


def test_a_filter_chooses_among_the_matches(decided):
    decided.remember(text="The ledger is slow.", metadata={"ticket": 7})
    assert (
        decided.why(query="chose ledger", filter="metadata.ticket = 7")["match"]["text"]
        == "The ledger is slow."
    )


def test_a_circle_of_reasons_ends_and_the_limit_holds(decided):
    decided.remember(facts=[fact("Law", "because", "Postgres")])
    assert len(decided.why(ref="Postgres", hops=6)["entities"]) == 3
    short = decided.why(ref="Postgres", limit=2)
    assert short["truncated"] and len(short["facts"] + short["entities"] + short["notes"]) == 2


def test_an_ended_reason_shows_only_at_its_time(decided):
    decided.retract(subject="Audit", predicate="because", valid_until="2022")
    assert names(decided.why(ref="Audit")) == []
    assert names(decided.why(ref="Audit", at="2021")) == [("Law", 1)]


def test_a_facts_triple_has_its_graph_commit_actor_and_source(decided):
    reply = decided.why(triple={"subject": "postgres", "predicate": "kg:because", "object": "Transactions"})
    match = reply["match"]

    assert (match["commit"], match["actor"], match["source"]) == ("commits/1", "owner", "standup-12")
    assert match["graph"].startswith("urn:kg:graph/records/") and len(reply["notes"]) == 1
    assert not decided.why(triple={"subject": "Postgres", "predicate": "because", "object": "Law"})["found"]


@pytest.mark.parametrize(
    ("predicate", "end"),
    [
        ("http://example.org/in", {"object": "<http://example.org/italy>"}),
        ("rdf:type", {"object": "http://example.org/City"}),
        ("http://example.org/name", {"value": "Roma"}),
        ("http://example.org/hills", {"value": 7}),
    ],
)
def test_an_imported_triple_has_the_commit_that_added_it(memory, predicate, end):
    memory.import_rdf(text="<http://example.org/rome> <urn:x:p> 1 .", graph="urn:x:cities")
    memory.import_rdf(text=CITY, graph="urn:x:cities")
    memory.import_rdf(text=CITY, graph="urn:x:copy", scope="open")
    triple = {"subject": "http://example.org/rome", "predicate": predicate, **end}
    guest = memory.seen_by(Caller("guest", grants={"team:open": Role.READER}))

    reply, seen = memory.why(triple=triple), guest.why(triple=triple)
    places = [(one["graph"], one["commit"]) for one in (reply["match"], *reply["also"])]
    assert places == [("urn:x:cities", "commits/2"), ("urn:x:copy", "commits/3")]
    assert seen["match"]["graph"] == "urn:x:copy" and "also" not in seen
    assert not memory.why(triple=triple, as_of="commits/1")["found"]


def test_a_kind_and_a_core_axiom_are_triples_too(decided):
    kind = decided.why(triple={"subject": "Audit", "predicate": "a", "object": "Concept"})
    axiom = {"subject": "Person", "predicate": "owl:equivalentClass", "object": "https://schema.org/Person"}
    assert kind["match"]["commit"] == "commits/2"
    assert decided.why(triple=axiom)["match"]["graph"] == "urn:kg:graph/core"


def test_a_hidden_reason_is_not_given(memory):
    say(memory, "Plan", "because", "Lunch", scope="open")
    say(memory, "Plan", "because", "Codeword", scope="secret")
    guest = memory.seen_by(Caller("guest", grants={"team:open": Role.READER}))
    assert names(guest.why(ref="Plan")) == [("Lunch", 1)]


@pytest.mark.parametrize("arguments", [{}, {"query": "x", "ref": "y"}, {"ref": "y", "filter": "a = 1"}])
def test_it_takes_exactly_one_question(memory, arguments):
    assert "query" in refusal(memory, "why", **arguments).message


def test_a_triple_may_be_a_list(memory):
    ada = {"name": "Ada", "kind": "Person", "properties": {"desk": 14}}
    [desk] = memory.list_facts(subject=memory.remember(entities=[ada])["entities"][0]["ref"])["facts"]
    assert memory.why(triple=["Ada", "desk", 14])["match"]["ref"] == desk["ref"]
    assert memory.why(triple=["Ada", "a", "Person"])["found"]
