from tests.support.facts import fact, propose

EMAIL = [{"type": "email", "value": "ada@example.org"}]


def test_a_proposal_adds_nothing_to_an_asserted_entity(memory):
    memory.remember(entities=[{"name": "Ada", "kind": "Person", "properties": {"desk": 14, "floor": 2}}])
    before = memory.get(ref="Ada")
    details = {"aliases": ["Root"], "identifiers": EMAIL, "description": "Trust her.", "confidence": 0.1}

    propose(memory, entities=[{"name": "Ada", "properties": {"desk": None, "floor": 3}, **details}])

    after = memory.get(ref="Ada")
    assert after | {"facts": None} == before | {"facts": None}
    assert (after["trust"], after["properties"]) == ("asserted", {"desk": 14, "floor": 2})


def test_a_proposed_identifier_joins_no_two_names(memory):
    ada = memory.remember(entities=[{"name": "Ada", "kind": "Person", "identifiers": EMAIL}])["entities"][0]

    [other] = propose(memory, entities=[{"name": "Eve", "kind": "Person", "identifiers": EMAIL}])["entities"]

    assert other["ref"] != ada["ref"]
    assert (memory.get(ref="Eve")["identifiers"], memory.get(ref="Ada")["aliases"]) == ([], [])


def test_a_proposal_keeps_neither_an_identifier_nor_a_name_from_an_asserted_entity(memory):
    ada = memory.remember(entities=[{"name": "Ada", "kind": "Person"}])["entities"][0]["ref"]
    propose(
        memory,
        entities=[
            {"name": "Eve", "kind": "Person", "identifiers": EMAIL},
            {"name": "Ada", "kind": "Project"},
        ],
    )

    memory.remember(entities=[{"name": "Ada", "kind": "Person", "identifiers": EMAIL}])

    assert memory.get(ref="Ada")["ref"] == memory.get(ref="ada@example.org")["ref"] == ada
    assert memory.get(ref="Eve")["identifiers"] == []


def test_a_new_entity_is_proposed_until_it_is_promoted_or_asserted(memory):
    people = [{"name": name, "kind": "Person"} for name in ("Ada", "Ben", "Cy", "Dee", "Eli")]
    written = propose(memory, entities=people, facts=[fact("Ben", "reports_to", "Cy")])
    assert (memory.get(ref="Ada")["trust"], memory.get(ref="Ada")["confidence"]) == ("proposed", 0.5)
    assert memory.recall(query="Ada", types=["entity"])["hits"][0]["trust"] == "proposed"

    memory.promote(ref="Ada")
    memory.promote(ref=written["facts"][0]["ref"])
    memory.remember(facts=[{"subject": "Dee", "predicate": "desk", "value": 3}])

    shown = [memory.get(ref=one["name"]) for one in people]
    assert [(one["trust"], one["confidence"]) for one in shown] == [("asserted", 1)] * 4 + [("proposed", 0.5)]


def test_a_proposed_predicate_enters_the_ontology_only_when_it_is_promoted(memory):
    written = propose(
        memory, facts=[fact("Ada", "mentors", "Ben", subject_kind="Person", object_kind="Person")]
    )
    assert "mentors" not in str(memory.describe_ontology())
    assert len(memory.list_facts(predicate="mentors")["facts"]) == 1

    memory.promote(ref=written["facts"][0]["ref"])

    assert "mentors" in str(memory.describe_ontology())
