from pyoxigraph import RdfFormat, parse

from kg.model.scopes import Caller
from tests.support.facts import entities, refusal, say

SCHEMA = {"type": "object", "properties": {"level": {"type": "integer", "minimum": 1}}}


def shape_terms(term):
    return {quad.predicate.value.rpartition("#")[2] for quad in parse(term["shape"], RdfFormat.TURTLE)}


def test_a_kind_comes_with_its_family_its_shape_and_its_counts(memory):
    memory.define_kind(name="Engineer", description="Builds.", parent="Person", property_schema=SCHEMA)
    memory.remember(entities=entities(Ada="Engineer", Ben="Person"))
    person, engineer = memory.describe_term(name="person"), memory.describe_term(name="kg:Engineer")

    assert (person["type"], person["children"], person["shape"]) == ("kind", ["Engineer"], None)
    assert (person["count"], person["count_with_children"]) == (1, 2)
    assert "https://schema.org/Person" in person["equivalents"]
    assert (engineer["parents"], engineer["subject_of"]) == (["Person"], ["works_at"])
    assert engineer["property_schema"] == SCHEMA and "minInclusive" in shape_terms(engineer)


def test_a_predicate_comes_with_its_rules(memory):
    memory.define_predicate(name="contains", description="Holds.", inverse="inside", transitive=True)
    say(memory, "Box", "contains", "Pen", "2020", "2022")
    works_at, contains = (
        memory.describe_term(name="worksAt"),
        memory.describe_term(name="contains", at="2021"),
    )

    assert (works_at["cardinality"], works_at["object_kinds"]) == ("single", ["Organization"])
    assert {"targetSubjectsOf", "class"} <= shape_terms(works_at)
    assert (contains["inverse"], contains["transitive"], contains["count"]) == ("inside", True, 1)
    assert memory.describe_term(name="contains")["count"] == 0


def test_a_used_predicate_exists_only_for_those_who_see_a_use(memory):
    say(memory, "Ada", "admires", "Ben")
    assert memory.describe_term(name="Admires")["origin"] == "used"
    error = refusal(memory.seen_by(Caller("guest")), "describe_term", name="admire")
    assert error.code == "E_NOT_FOUND" and "admires" not in error.message


def test_the_capital_tells_a_kind_from_a_predicate_and_near_names_are_offered(memory):
    say(memory, "Ada", "role", "Lead")
    assert [memory.describe_term(name=name)["type"] for name in ("Role", "role")] == ["kind", "predicate"]
    assert "Person" in refusal(memory, "describe_term", name="Persn").message


def test_the_rules_of_a_term_are_put_into_words(memory):
    memory.import_rdf(
        text="""@prefix : <http://example.org/fleet#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
        :Bike a owl:Class . :driver a owl:ObjectProperty . :VanShape a sh:NodeShape ; sh:targetClass :Van .
        :Van a owl:Class ; owl:disjointWith :Bike ;
            rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :driver ; owl:maxCardinality 2 ] ."""
    )

    assert memory.describe_term(name="Van")["rules"] == [
        "It cannot also be of kind Bike.",
        "It may have at most 2 driver.",
        "An imported SHACL shape VanShape applies to it.",
    ]
    assert memory.describe_term(name="works_at")["rules"] == [
        "The subject must be of kind Person.",
        "The object must be of kind Organization.",
        "A subject has one value at a time.",
    ]
    assert memory.describe_term(name="Topic")["rules"] == []
