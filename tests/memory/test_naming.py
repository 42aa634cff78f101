from kg.model.scopes import Caller, Role
from tests.support.facts import entities, fact, refusal, values

EMAIL = [{"type": "email", "value": "ada@example.org"}]


def name(memory, text, kind, **more):
    return memory.remember(entities=[{"name": text, "kind": kind, **more}])["entities"][0]


def test_case_spacing_and_hyphens_do_not_make_a_second_entity_but_signs_do(memory):
    roadmap = name(memory, "Site Roadmap", "Project")

    assert name(memory, "site-roadmap", "project") == roadmap | {"outcome": "reused"}
    assert len({name(memory, language, "Technology")["ref"] for language in ("C", "C++", "C#")}) == 3


def test_a_name_never_changes_kind_silently(memory):
    technology = name(memory, "Kafka", "Technology")

    written = memory.remember(entities=entities(Kafka="Person"))

    assert written["entities"][0]["outcome"] == "created"
    assert [one["ref"] for one in written["entities"][0]["candidates"]] == [technology["ref"]]
    assert "two entities named 'Kafka'" in written["warnings"][0]
    assert memory.get(ref="kafka", kind="Technology")["ref"] == technology["ref"]
    assert len(refusal(memory, "get", ref="Kafka").details["candidates"]) == 2


def test_a_payloads_own_entity_wins_over_its_namesakes(memory):
    name(memory, "Kafka", "Technology")

    written = memory.remember(
        entities=entities(Kafka="Person", Prague="Place"), facts=[fact("Kafka", "born_in", "Prague")]
    )

    assert values(memory, written["entities"][0]["ref"], "born_in") == ["Prague"]


def test_a_near_name_is_listed_and_never_merged(memory):
    name(memory, "postgres 15", "Technology")

    newer = name(memory, "postgres 16", "Technology")

    assert (newer["outcome"], [one["name"] for one in newer["candidates"]]) == ("created", ["postgres 15"])


def test_a_known_identifier_reuses_the_entity_under_another_name(memory):
    ada = name(memory, "Ada", "Person", identifiers=EMAIL)

    again = name(memory, "Ada King", "Person", identifiers=[{"type": "email", "value": "ADA@example.org"}])

    assert (again["ref"], again["outcome"]) == (ada["ref"], "reused")
    record = memory.get(ref="ada@example.org")
    assert (record["aliases"], record["identifiers"]) == (["Ada King"], EMAIL)


def test_identifiers_of_two_entities_conflict(memory):
    badge = [{"type": "badge", "value": 7}]
    name(memory, "Ada", "Person", identifiers=EMAIL)
    name(memory, "Ben", "Person", identifiers=badge)

    both = [{"name": "Ada", "kind": "Person", "identifiers": EMAIL + badge}]
    assert refusal(memory, "remember", entities=both).code == "E_CONFLICT"


def test_a_ref_argument_takes_a_ref_an_id_an_iri_or_a_name(memory):
    ada = name(memory, "Ada", "Person")

    for text in (ada["ref"], ada["ref"].split("/")[1].lower(), ada["iri"], "ADA"):
        assert memory.get(ref=text)["ref"] == ada["ref"]


def test_self_is_each_callers_own_entity(memory):
    guest = memory.seen_by(Caller("guest"))
    for caller, drink in ((memory, "tea"), (guest, "mate")):
        caller.remember(facts=[{"subject": "self", "predicate": "prefers", "value": drink}])

    assert (values(memory, "self", "prefers"), values(guest, "self", "prefers")) == (["tea"], ["mate"])


def test_an_entity_shadows_a_document_of_its_name(memory):
    document = name(memory, "Apollo", "Document")
    name(memory, "Apollo", "Project")

    found = memory.get(ref="Apollo")

    assert (found["kind"], [one["ref"] for one in found["shadowed"]]) == ("Project", [document["ref"]])
    assert memory.get(ref="Apollo", kind="Document")["ref"] == document["ref"]


def test_an_imported_resource_can_be_an_end_of_a_fact(memory):
    memory.import_rdf(text='<http://example.org/b> <http://www.w3.org/2000/01/rdf-schema#label> "The Band" .')

    memory.remember(facts=[fact("self", "likes", "http://example.org/b")])

    assert values(memory, "self", "likes") == ["The Band"]
    assert memory.get(ref="http://example.org/b")["facts"][0]["predicate"] == "likes"


def test_only_the_kind_and_the_name_cross_into_another_scope(memory):
    ada = name(memory, "Ada", "Person", identifiers=EMAIL, description="Leaving soon.", aliases=["Countess"])
    memory.remember(scope="team", facts=[{"subject": "Countess", "predicate": "desk", "value": 14}])

    colleague = memory.seen_by(Caller("ben", grants={"team:team": Role.READER}))

    seen = colleague.get(ref="Ada")
    assert (seen["ref"], seen["description"], seen["aliases"], seen["identifiers"]) == (
        ada["ref"],
        None,
        [],
        [],
    )
    assert refusal(colleague, "get", ref="Countess").code == "E_NOT_FOUND"


def test_what_is_hidden_looks_like_what_does_not_exist(memory):
    guest = memory.seen_by(Caller("guest"))
    before = refusal(guest, "get", ref="Secret Plan").message

    written = memory.remember(text="Hush.", entities=[{"name": "Secret Plan", "kind": "Project"}])

    assert refusal(guest, "get", ref="Secret Plan").message == before
    for ref in (written["note"]["ref"], written["commit"], written["entities"][0]["iri"]):
        assert refusal(guest, "get", ref=ref).code == "E_NOT_FOUND"
    assert name(guest, "Secret Plans", "Project")["candidates"] == []


def test_a_project_reads_its_own_scope_and_the_personal_one_but_no_other_project(memory):
    web, api = (memory.seen_by(Caller.owner(project)) for project in ("web", "api"))
    name(memory, "Ada", "Person")

    assert web.remember(entities=entities(Header="Component"))["scope"] == "project"

    assert api.get(ref="Ada")["scope"] == "personal"
    assert refusal(api, "get", ref="Header").code == "E_NOT_FOUND"
    assert api.get(ref="Header", scopes="*")["scope"] == "project:web"
