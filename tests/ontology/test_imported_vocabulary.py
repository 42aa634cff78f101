import pytest

from kg.model.scopes import Caller
from kg.model.tokens import estimate_tokens
from kg.model.values import canonical_json
from tests.ontology.zoo import EX, ZOO, load, load_file, ontology, refused, rows
from tests.support.facts import entities, fact

WIDGET = (
    "@prefix {0}: <http://{0}.example/> . <http://{0}.example/> a owl:Ontology . {0}:Widget a owl:Class ."
)


def kinds_written(memory, *kinds):
    named = [{"name": f"Thing {chr(65 + index)}", "kind": kind} for index, kind in enumerate(kinds)]
    return [one["kind"] for one in memory.remember(entities=named, dry_run=True)["entities"]]


def test_classes_become_kinds_and_properties_predicates(memory):
    load(memory, ZOO)
    dog, kept = memory.describe_term(name="dog"), memory.describe_term(name="kept in")
    assert (dog["origin"], dog["parents"], dog["subject_of"]) == ("import", ["Animal"], ["keptIn"])
    assert (kept["single_valued"], sorted(kept["object_kinds"])) == (True, ["Cage", "OpenRange"])
    assert memory.describe_term(name="born")["datatypes"] == ["xsd:date"]
    assert memory.describe_ontology()["prefixes"]["zoo"] == EX
    spellings = ("Tier", "freigehege", "ZOO_0000001", "zoo:Dog", f"{EX}Dog", "Person", "zoo:Person")
    names = ["Animal", "OpenRange", "OpenRange", "Dog", "Dog", "Person", "zoo:Person"]
    assert kinds_written(memory, *spellings) == names


def test_an_agent_writes_against_imported_terms_with_their_datatypes(memory):
    load(memory, ZOO)
    agent = memory.seen_by(Caller("ana"))
    rex = {"name": "Rex", "kind": "Dog", "properties": {"legs": 4, "born": "2020-05-01"}}
    moves = [fact("Rex", "kept_in", "North", "2021"), fact("Rex", "kept_in", "South", "2023")]
    reply = agent.remember(entities=[rex, *entities(North="Cage", South="open range")], facts=moves)
    assert (reply["warnings"], len(reply["facts"][1]["superseded"])) == ([], 1)
    assert (
        len(rows(agent, '?dog zoo:keptIn ?where ; zoo:born ?day FILTER (?day < "2021-01-01"^^xsd:date)')) == 1
    )
    assert agent.remember(entities=[rex])["commit"] is None
    assert len(agent.list_facts(predicate="born", value="2020-05-01")["facts"]) == 1
    assert agent.retract(subject="Rex", predicate="born", value="2020-05-01")["found"]
    assert [one["name"] for one in agent.find(kind="Animal")["items"]] == ["Rex"]


def test_stored_facts_follow_when_an_ontology_makes_their_predicate_functional(memory):
    load(memory, ontology("zoo", "zoo:keptIn a owl:ObjectProperty ."))
    moves = [fact("Rex", "keptIn", "North", "2021"), fact("Rex", "keptIn", "South", "2023")]
    memory.remember(entities=entities(Rex="Concept", North="Place", South="Place"), facts=moves)
    for types, count in (("owl:FunctionalProperty", 1), ("owl:ObjectProperty", 2)):
        load(memory, ontology("zoo", f"zoo:keptIn a {types} ."))
        assert len(memory.list_facts(subject="Rex")["facts"]) == count


def test_a_name_that_two_ontologies_bring_is_refused_with_names_that_work(memory):
    load(memory, WIDGET.format("one"))
    load(memory, WIDGET.format("two"))
    with refused("names 2 terms: one:Widget, two:Widget") as error:
        kinds_written(memory, "Widget")
    names = [one["name"] for one in error.value.details["candidates"]]
    assert kinds_written(memory, *names) == names


def test_a_name_in_use_keeps_its_meaning(memory):
    load(memory, WIDGET.format("one"))
    memory.remember(entities=[{"name": "Cog", "kind": "Widget", "properties": {"teeth": 12}}])
    reply = load(memory, WIDGET.format("two") + " two:teeth a owl:ObjectProperty .")
    assert "keep their meaning: Widget" in reply["warnings"][0]
    memory.restart()
    assert kinds_written(memory, "Widget", "one:Widget", "two:Widget") == ["Widget", "Widget", "two:Widget"]
    assert memory.remember(entities=[{"name": "Cog", "properties": {"teeth": 12}}])["commit"] is None
    assert memory.describe_term(name="two:teeth")["name"] == "two:teeth"


def test_an_imported_kind_is_reused_or_linked_to_its_near_duplicate(memory):
    load(memory, ZOO)
    memory.remember(entities=entities(Rex="Dog"))
    assert memory.define_kind(name="dog", description="Barks.")["iri"] == f"{EX}Dog"
    forced = memory.define_kind(name="Dog", description="Barks.", force=True)
    assert (forced["name"], forced["close_match"]) == ("kg:Dog", "Dog")
    assert memory.describe_term(name="Dog")["close_matches"] == ["kg:Dog"]


def test_an_ontology_in_a_scope_or_one_that_was_dropped_is_no_vocabulary(memory):
    load(memory, ZOO, scope="personal")
    with refused("no kind 'Dog'"):
        kinds_written(memory, "Dog")
    load(memory, ZOO)
    load(memory, ontology("zoo", "zoo:Cat a owl:Class ."))
    with refused("no kind 'Dog'"):
        kinds_written(memory, "Cat", "Dog")


def test_an_imported_axiom_can_be_added_to_but_not_changed_from_outside(memory):
    load(memory, ZOO)
    assert memory.define_predicate(name="parent", description="Bore it.", object_kinds=["Animal"])["commit"]
    assert memory.describe_term(name="parent")["origin"] == "import"
    with refused("comes from an imported ontology", "E_CONFLICT"):
        memory.define_predicate(name="keptIn", description="Its home.", single_valued=False)


def test_foaf_s_person_is_kg_s_person(memory, test_data):
    load_file(memory, test_data / "ontologies" / "foaf.rdf")
    people = entities(Ada="Person", Ben="foaf:Person", Acme="Organization")
    memory.remember(entities=people, facts=[fact("Ada", "knows", "Ben"), fact("Ben", "works_at", "Acme")])
    assert [memory.count(kind=kind)["count"] for kind in ("Person", "foaf:Person", "Agent")] == [2, 2, 3]


@pytest.mark.slow
def test_all_published_ontologies_load_together_and_every_name_leads_back(memory, test_data):
    for path in sorted((test_data / "ontologies").iterdir()):
        assert load_file(memory, path)["commit"]
    assert estimate_tokens(canonical_json(memory.describe_ontology())) <= 8_000
    whole = memory.describe_ontology(budget=1_000_000)
    names = [one["name"] for one in whole["kinds"]]
    assert len(set(names)) == len(names) > 300
    assert [kinds_written(memory, name)[0] for name in names[::7]] == names[::7]
    assert memory.describe_term(name="material entity")["iri"].endswith("BFO_0000040")
