import json
from itertools import product

import pytest

from kg.model.scopes import Caller
from kg.model.tokens import estimate_tokens
from tests.support.facts import say

STARTER_KINDS = (
    "Person Organization Place Project Area Event Document ExternalRef Product System Component Technology "
    "Concept Decision Requirement Issue Role Topic Status Rule Preference Lesson Procedure"
)
SINGLE_VALUED = "works_at lives_in born_in located_in owned_by reports_to has_status"


def by_name(ontology):
    return {term["name"]: term for term in ontology["kinds"] + ontology["predicates"]}


def test_the_starter_vocabulary_fits_the_default_budget(memory):
    ontology = memory.describe_ontology()
    assert {kind["name"] for kind in ontology["kinds"]} == set(STARTER_KINDS.split())
    assert {one["name"] for one in ontology["predicates"] if one["single_valued"]} == set(
        SINGLE_VALUED.split()
    )
    assert {term["origin"] for term in by_name(ontology).values()} == {"core"}
    assert (ontology["prefixes"]["kg"], "omitted" in ontology) == ("urn:kg:term#", False)


def test_counts_follow_both_clocks(memory):
    for name, until in (("Ana", "2022"), ("Ben", None)):
        fact = {"subject": name, "predicate": "lives_in", "value": "Porto", "valid_from": "2020"}
        memory.remember(entities=[{"name": name, "kind": "Person"}], facts=[{**fact, "valid_until": until}])

    def counts(**clocks):
        terms = by_name(memory.describe_ontology(**clocks))
        return terms["Person"]["count"], terms["lives_in"]["count"]

    assert (counts(), counts(at="2021"), counts(at="2021", as_of="commits/1")) == ((2, 1), (2, 2), (1, 1))


def test_a_predicate_counts_the_periods_that_list_facts_shows(memory):
    for town, start, scope in (("Porto", "2020", None), ("Faro", "2022", None), ("Beja", "2999", "team")):
        say(memory, "Ana", "stays_in", town, start, "2022" if town == "Porto" else None, scope=scope)
    memory.retract(ref=say(memory, "Ben", "stays_in", "Porto", "2021")["ref"])
    seen = set()
    for at, commit, inactive in product(("2019", "2020", "2022", "2999"), range(1, 6), (False, True)):
        clocks = {"at": at, "as_of": f"commits/{commit}", "include_inactive": inactive}
        count = by_name(memory.describe_ontology(**clocks))["stays_in"]["count"]
        assert count == len(memory.list_facts(predicate="stays_in", **clocks)["facts"]), clocks
        seen.add(count)
    assert seen == {0, 1, 2, 3, 4}


def test_what_another_user_wrote_shows_in_no_count_predicate_or_import(memory):
    ana, ben = memory.seen_by(Caller("ana")), memory.seen_by(Caller("ben"))
    before = ben.describe_ontology()
    ana.remember(entities=[{"name": "Ana", "kind": "Person", "properties": {"secret_plan": 1}}])
    ana.import_rdf(text="<urn:x:cy> a <urn:kg:term#Person> .", graph="urn:x:people")
    seen = ana.describe_ontology()
    assert (by_name(seen)["secret_plan"]["origin"], by_name(seen)["Person"]["count"]) == ("used", 2)
    assert seen["imports"] == [{"graph": "urn:x:people", "scope": "personal", "triples": 1}]
    assert ben.describe_ontology() == before


def test_a_query_matches_names_aliases_and_descriptions(memory):
    for query, name in (("worksAt", "works_at"), ("organisation", "Organization"), ("manager", "reports_to")):
        found = by_name(memory.describe_ontology(query=query))
        assert name in found
        assert len(found) < 5


@pytest.mark.parametrize("budget", [60, 300, 1_001, 1_500])
def test_a_budget_holds_and_the_reply_counts_what_it_left_out(memory, budget):
    memory.remember(entities=[{"name": "Kafka", "kind": "Technology"}])
    reply = memory.describe_ontology(budget=budget)
    assert estimate_tokens(json.dumps(reply, ensure_ascii=False)) <= budget
    left_out = len(by_name(memory.describe_ontology())) - len(by_name(reply))
    assert reply["omitted"] == f"{left_out} more. Pass a query or a larger budget."
    assert list(by_name(reply))[:1] == ([] if budget == 60 else ["Technology"])
