"""The live export, and importing it again once the OWL API has edited and saved it."""

import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller
from tests.interchange.files import EVERYTHING, PREFIXES, RDFS, matches, upload
from tests.interchange.test_round_trip import OTHERS, SMALL
from tests.support.facts import entities, fact

KG = "urn:kg:term#"


@pytest.fixture
def team(memory):
    memory.define_kind(name="Squad", description="A small team.", parent="Organization")
    memory.define_kind(name="Tool", description="Something to work with.", property_schema={"type": "object"})
    memory.define_predicate(name="leads", description="What one is in charge of.", object_kinds=["Squad"])
    memory.define_predicate(name="backs", description="Support.", subject_kinds=["Person", "Organization"])
    memory.remember(
        text="Ada leads Core.",
        entities=[
            {
                "name": "Ada",
                "kind": "Person",
                "aliases": ["Countess"],
                "properties": {"desk": 14, "load": 1.0},
            },
            {"name": "Ben", "kind": "Person", "properties": {"home": {"city": "Porto"}, "remote": True}},
            *entities(Core="Squad", Acme="Organization", Apollo="Project"),
        ],
        facts=[
            fact("Ada", "leads", "Core", "2020"),
            fact("Ada", "knows", "Ben", "2020"),
            fact("Ada", "works_at", "Acme", "2022"),
            fact("Ada", "likes", "Ben", "2020"),
            {"subject": "Ben", "predicate": "likes", "value": "tea"},
            {"subject": "Ben", "predicate": "has_status", "value": "away"},
        ],
        links=[{"predicate": "mentions", "object": "Ada"}],
    )
    return memory


def live(memory, **arguments):
    return memory.export_rdf(ontology=True, **arguments)["text"]


def iri(memory, name):
    return f"<{memory.get(ref=name)['iri']}>"


def objects(memory, subject, predicate):
    facts = memory.list_facts(subject=subject, predicate=predicate)["facts"]
    return sorted(one["object"]["name"] if "object" in one else one["value"] for one in facts)


def test_an_empty_store_exports_owl_2_dl(memory, judge):
    assert judge.violations(live(memory)) == []


@pytest.mark.parametrize("format", ["turtle", "rdfxml"])
def test_what_agents_define_and_assert_is_owl_2_dl(team, judge, format):
    reply = team.export_rdf(individuals=True, format=format)
    assert (judge.violations(reply["text"]), reply["warnings"]) == ([], [])
    assert "urn:kg:system" not in reply["text"]
    ada, ben = iri(team, "Ada"), iri(team, "Ben")
    assert judge.axioms(reply["text"]).keys() >= {
        f"ObjectPropertyAssertion(<{KG}knows> {ada} {ben})",
        f'DataPropertyAssertion(<{KG}desk> {ada} "14"^^xsd:integer)',
        f"ObjectPropertyAssertion(<{KG}likes> {ada} {ben})",
        f'DataPropertyAssertion(<{KG}likes--value> {ben} "tea"^^xsd:string)',
        f"FunctionalDataProperty(<{KG}has_status>)",
        f"ObjectPropertyDomain(<{KG}backs> ObjectUnionOf(<{KG}Organization> <{KG}Person>))",
        f"ClassAssertion(<{KG}Person> {ada})",
    }


def test_individuals_are_those_that_the_caller_may_read_at_that_time(team):
    assert "Ada" not in live(team)
    hidden = live(team.seen_by(Caller("eve")), individuals=True)
    assert "Ada" not in hidden and "knows" not in hidden
    works_at = f"<{KG}works_at> {iri(team, 'Acme')}"
    found = [works_at in live(team, individuals=True, format="nt", at=at) for at in ("2021", "2023")]
    assert found == [False, True]
    assert "Tool" not in live(team, as_of="commits/1")


@pytest.mark.parametrize(
    "name", ["foaf.rdf", *(pytest.param(n, marks=pytest.mark.slow) for n in SMALL[:2] + OTHERS)]
)
def test_the_export_stays_in_the_profile_with_a_published_ontology_and_saving_it_edits_nothing(
    team, judge, test_data, name
):
    path = test_data / "ontologies" / name
    upload(team, path.read_bytes(), base=path.as_uri())
    text = live(team, individuals=True)
    assert judge.violations(text) == []
    reply = team.import_rdf(text=judge.save(text))
    assert (reply["added"], reply["removed"], reply["commit"], reply["warnings"]) == (0, 0, None, [])


def test_axioms_outside_the_profile_are_left_out_with_a_warning(judge, memory):
    memory.import_rdf(text=EVERYTHING.read_text().split("SameIndividual(")[0] + ")")
    reply = memory.export_rdf(ontology=True)
    assert "outside OWL 2 DL" in reply["warnings"][0]
    assert judge.violations(reply["text"]) == []


@pytest.mark.parametrize("format", ["rdfxml", "turtle", "owlxml", "functional", "manchester"])
def test_saving_without_an_edit_changes_nothing(team, judge, format):
    reply = team.import_rdf(text=judge.save(live(team, individuals=True), format))
    assert (reply["commit"], reply["warnings"]) == (None, [])


def test_an_agent_writes_under_the_edited_rules_and_what_was_defined_meanwhile_survives(team, judge):
    edited = judge.save(
        live(team),
        add="Declaration(Class(kg:Guild)) SubClassOf(kg:Guild kg:Organization) "
        "Declaration(ObjectProperty(kg:leads)) ObjectPropertyRange(kg:leads kg:Project)",
        remove="ObjectPropertyRange(kg:leads kg:Squad)",
        rename={f"{KG}Squad": f"{KG}Crew"},
    )
    team.define_kind(name="Vendor", description="Someone who sells to us.")
    team.retract(subject="Ada", predicate="leads")
    reply = team.import_rdf(text=edited)
    assert reply["edits"]["renamed"] == {f"{KG}Squad": f"{KG}Crew"}
    assert team.get(ref="Core")["kind"] == "Crew"
    written = team.remember(
        entities=entities(Smiths="Guild", Initech="Vendor", Ops="Squad"),
        facts=[fact("Ben", "leads", "Apollo", "2024")],
    )
    assert [one["kind"] for one in written["entities"]] == ["Guild", "Vendor", "Crew"]
    with pytest.raises(KgError, match="Project"):
        team.remember(facts=[fact("Ben", "leads", "Core", "2024")])
    assert team.import_rdf(text=edited)["commit"] is None
    assert judge.violations(live(team)) == []


def test_a_rename_is_recognised_without_its_id(team):
    lines = live(team, format="nt").replace(f"<{KG}leads>", f"<{KG}heads>").splitlines()
    team.import_rdf(text="\n".join(line for line in lines if "export#id" not in line))
    assert [one["predicate"] for one in team.list_facts(object="Core")["facts"]] == ["heads"]


def test_an_edit_follows_a_term_that_was_renamed_meanwhile(team, judge):
    edited = judge.save(live(team), add="SubClassOf(kg:Tool kg:Product)")
    team.rename_term(name="Tool", to="Utensil")
    team.import_rdf(text=edited)
    assert (matches(team, "kg:Utensil rdfs:subClassOf kg:Product"), matches(team, "kg:Tool a owl:Class")) == (
        1,
        0,
    )


def test_where_both_sides_changed_a_range_the_file_wins(team, judge):
    edits = {
        "add": "ObjectPropertyRange(kg:leads kg:Project)",
        "remove": "ObjectPropertyRange(kg:leads kg:Squad)",
    }
    edited = judge.save(live(team), **edits)
    team.define_predicate(name="leads", description="In charge.", object_kinds=["Squad", "Event"])
    assert "also changed since the export" in str(team.import_rdf(text=edited)["warnings"])
    assert (
        matches(team, "kg:leads rdfs:range|kgs:objectKind ?kind")
        == matches(team, "kg:leads ?p kg:Project")
        == 1
    )
    assert matches(team, "kg:leads rdfs:comment 'In charge.'") == 1


def test_a_dry_run_names_the_terms_that_would_change(team):
    text = live(team, format="nt").replace(f"{KG}Squad>", f"{KG}Crew>").replace("Support.", "Aid.")
    lines = [line for line in text.splitlines() if f"{KG}Tool>" not in line]
    lines.append(f"<{KG}Guild> a <http://www.w3.org/2002/07/owl#Class> .")

    edits = team.import_rdf(text="\n".join(lines), dry_run=True)["edits"]

    assert (edits["defined"], edits["changed"], edits["deleted"]) == (["Guild"], ["backs"], ["Tool"])
    assert edits["renamed"] == {f"{KG}Squad": f"{KG}Crew"}


def test_core_terms_stay_and_a_term_in_use_is_not_deleted(team):
    lines = live(team, format="nt").splitlines()
    kept = [line for line in lines if not any(f"{KG}{name}>" in line for name in ("Tool", "Squad", "Lesson"))]
    warnings = team.import_rdf(text="\n".join(kept))["warnings"]
    assert [("Squad is in use" in one, "edits to Lesson were not" in one) for one in warnings] == [
        (True, False),
        (False, True),
    ]
    assert matches(team, "kg:Tool ?p ?o") == 0
    assert matches(team, "kg:Lesson a owl:Class . kg:Squad a owl:Class . kg:leads rdfs:range kg:Squad") == 1


def test_a_used_predicate_becomes_defined_and_an_imported_term_is_edited_in_its_graph(team, judge):
    team.import_rdf(text=f"{PREFIXES}{RDFS} :zoo a owl:Ontology . :Dog a rdfs:Class ; rdfs:subClassOf :Cat .")
    dog = "<http://example.org/Dog>"
    edited = judge.save(
        live(team),
        add=f"SymmetricObjectProperty(kg:knows) SubClassOf({dog} ObjectSomeValuesFrom(kg:knows kg:Person))",
        remove=f"SubClassOf({dog} <http://example.org/Cat>)",
    )
    team.import_rdf(text=edited)
    assert matches(team, "kg:knows a owl:ObjectProperty, owl:SymmetricProperty") == 1
    assert matches(team, "GRAPH :zoo { :Dog rdfs:subClassOf ?above }") == 1
    assert matches(team, "GRAPH :zoo { :Dog rdfs:subClassOf [ owl:onProperty kg:knows ] }") == 1


def test_renaming_an_imported_term_changes_its_ontology_and_its_entities(team, judge):
    team.import_rdf(text=f"{PREFIXES}{RDFS} :zoo a owl:Ontology . :Pup a owl:Class ; rdfs:subClassOf :Dog .")
    team.remember(entities=entities(Rex="Pup"))
    team.import_rdf(
        text=judge.save(live(team), rename={"http://example.org/Pup": "http://example.org/Puppy"})
    )
    assert team.get(ref="Rex")["kind"] == "Puppy"
    assert matches(team, "GRAPH :zoo { :Puppy rdfs:subClassOf :Dog }") == 1
    assert "example.org/Pup>" not in live(team, format="nt")


def test_edits_to_individuals_become_dated_facts(team, judge):
    ada, ben = iri(team, "Ada"), iri(team, "Ben")
    edited = judge.save(
        live(team, individuals=True),
        add=f"""Declaration(Class(kg:Intern)) SubClassOf(kg:Intern kg:Person)
            ClassAssertion(kg:Intern kg:Cy_Young)
            ObjectPropertyAssertion(kg:knows {ada} kg:Cy_Young)
            DataPropertyAssertion(kg:desk {ada} "15"^^xsd:integer)
            DataPropertyAssertion(<{KG}likes--value> {ben} "chess")
            AnnotationAssertion(rdfs:label {ben} "Benjamin")""",
        remove=f"""ObjectPropertyAssertion(kg:knows {ada} {ben}) AnnotationAssertion(rdfs:label {ben} "Ben")
            DataPropertyAssertion(kg:desk {ada} "14"^^xsd:integer)""",
    )
    team.retract(subject="Ada", predicate="works_at")
    edits = team.import_rdf(text=edited, filename="team.owl")["edits"]
    assert (edits["entities_created"], edits["facts_stated"], edits["facts_ended"]) == (1, 3, 2)
    assert [objects(team, "Ada", one) for one in ("knows", "desk", "works_at")] == [["Cy Young"], [15], []]
    assert (team.get(ref="Cy Young")["kind"], objects(team, "Benjamin", "likes")) == (
        "Intern",
        ["chess", "tea"],
    )
    assert (
        team.list_facts(subject="Ada", predicate="knows", at="2021")["facts"][0]["object"]["name"]
        == "Benjamin"
    )
    assert team.import_rdf(text=edited, filename="team.owl")["commit"] is None


def test_an_old_export_does_not_bring_back_what_was_forgotten(team):
    text = live(team, individuals=True)
    team.forget(ref="Ben", cascade=True)
    reply = team.import_rdf(text=text)
    assert reply["commit"] is None and "forgotten" in reply["warnings"][0]


def test_only_a_curator_edits_the_vocabulary(team, judge):
    eve = team.seen_by(Caller("eve"))
    with pytest.raises(KgError, match="E_PERMISSION"):
        eve.import_rdf(text=judge.save(live(eve), add="Declaration(Class(kg:Guild))"))


def test_another_stores_export_only_adds(team, tmp_path):
    with type(team)(tmp_path / "other") as other:
        other.define_kind(name="Vendor", description="Someone who sells to us.")
        other.import_rdf(text=live(team, individuals=True))
        assert (objects(other, "Ada", "leads"), objects(other, "Ben", "likes")) == (["Core"], ["tea"])
        assert matches(other, "kg:Vendor a owl:Class . kg:Tool a owl:Class") == 1
