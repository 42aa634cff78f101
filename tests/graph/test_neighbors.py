import pytest

from kg.model.scopes import Caller, Role
from tests.support.facts import entities, fact, refusal, say

FAMILY = """@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:ann a :Human ; rdfs:label "Ann" ; :parent :bob . :bob a :Human ; :parent :cy . :dee a :Human ."""


def around(memory, ref, **read):
    rows = memory.neighbors(ref=ref, **read)["neighbors"]
    return [(row["entity"]["name"], row["direction"], row["hops"]) for row in rows]


@pytest.fixture
def chain(memory):
    say(memory, "A", "depends_on", "B", "2020")
    say(memory, "C", "part_of", "B", "2020")
    say(memory, "C", "depends_on", "D", "2021", "2023")
    say(memory, "C", "depends_on", "E", "2020")
    return memory


def test_the_walk_goes_both_ways_nearest_first(chain):
    assert around(chain, "A") == [("B", "out", 1)]
    assert around(chain, "A", hops=6) == [("B", "out", 1), ("C", "in", 2), ("E", "out", 3)]


def test_via_is_the_fact_that_led_there(chain):
    via = chain.neighbors(ref="A", hops=2)["neighbors"][1]["via"]
    assert via["ref"] == chain.list_facts(predicate="part_of")["facts"][0]["ref"]
    assert (via["subject"]["name"], via["predicate"], via["object"]["name"]) == ("C", "part_of", "B")


@pytest.mark.parametrize(
    ("read", "names"),
    [
        ({}, "BE"),
        ({"at": "2022"}, "BDE"),
        ({"include_inactive": True}, "BDE"),
        ({"as_of": "commits/2"}, "B"),
        ({"as_of": "commits/1"}, ""),
        ({"predicates": ["dependsOn"]}, "E"),
    ],
)
def test_times_and_predicates_choose_the_links(chain, read, names):
    assert "".join(name for name, _, _ in around(chain, "C", **read)) == names


def test_a_misspelt_predicate_is_warned_of_and_seven_hops_are_refused(chain):
    assert "depends_on" in chain.neighbors(ref="C", predicates=["depend_on"])["warnings"][0]
    assert refusal(chain, "neighbors", ref="C", hops=7).code == "E_VALIDATION"


def test_values_loops_and_second_links_add_no_neighbor(chain):
    chain.remember(facts=[{"subject": "A", "predicate": "size", "value": 3}, fact("A", "related_to", "A")])
    say(chain, "B", "related_to", "A")
    assert around(chain, "A") == [("B", "out", 1)]


def test_the_limit_bounds_the_whole_walk_and_a_hub_is_not_read_whole(memory):
    parts = {f"Part{number}": "Component" for number in range(300)}
    memory.remember(
        entities=entities(Hub="System", **parts), facts=[fact(one, "part_of", "Hub") for one in parts]
    )

    reply = memory.neighbors(ref="Part0", hops=3, limit=10, explain=True)
    whole = memory.neighbors(ref="Hub", limit=300)

    assert (len(reply["neighbors"]), reply["truncated"]) == (10, True)
    assert [query.split()[-1] for query in reply["explain"]["queries"]] == ["128", "128"]
    assert ({row["entity"]["name"] for row in whole["neighbors"]}, whole["truncated"]) == (set(parts), False)


def test_merges_are_followed_and_unmerging_gives_the_same_answer_again(chain):
    before = chain.neighbors(ref="A", hops=3)
    chain.merge(keep="B", drop="C")
    assert around(chain, "A", hops=3) == [("B", "out", 1), ("E", "out", 2)]
    assert around(chain, "C") == around(chain, "B")
    chain.unmerge(ref="C")
    assert chain.neighbors(ref="A", hops=3) == before


def test_a_hidden_link_is_neither_shown_nor_crossed(memory):
    say(memory, "A", "depends_on", "B", scope="open")
    say(memory, "B", "depends_on", "C", scope="secret")
    say(memory, "C", "depends_on", "D", scope="open")
    guest = memory.seen_by(Caller("guest", grants={"team:open": Role.READER}))

    assert around(guest, "A", hops=6) == [("B", "out", 1)]
    assert guest.neighbors(ref="A", hops=6, limit=1)["truncated"] is False
    assert guest.path(start="A", end="D")["found"] is False
    assert memory.path(start="A", end="D")["hops"] == 3


def test_imported_triples_are_walked_but_not_through_their_class(memory):
    memory.import_rdf(text=FAMILY, graph="http://example.org/family")
    memory.import_rdf(text="<http://example.org/ann> <http://example.org/knows> <http://example.org/eve> .")
    ann = "http://example.org/ann"

    assert around(memory, ann, hops=6, as_of="commits/1") == [("bob", "out", 1), ("cy", "out", 2)]
    assert len(around(memory, ann, hops=6)) == 3
    [link] = memory.path(start="http://example.org/bob", end=ann)["facts"]
    assert (link["ref"], link["subject"]["name"], link["graph"]) == (None, "Ann", "http://example.org/family")


def test_a_note_can_be_a_neighbor(chain):
    chain.remember(text="B is slow.", links=[{"predicate": "related_to", "object": "A"}])
    note = chain.neighbors(ref="A")["neighbors"][1]["entity"]
    assert (note["name"], note["kind"]) == ("B is slow.", "Note")
