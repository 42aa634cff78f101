import shutil

import pytest

from kg.model.scopes import Caller
from tests.ontology.zoo import EX, ZOO, load, ontology, refused
from tests.support.facts import entities, fact

ANIMALS = """zoo:d1 a owl:NamedIndividual, zoo:Animal, zoo:Dog ; rdfs:label "Rex"@en, "Rexchen"@de ;
    rdfs:comment "Afraid of thunder." ; zoo:legs 4 ; zoo:eats "liver", "kibble" ; zoo:keptIn zoo:North_Cage .
zoo:d2 a zoo:Dog ; foaf:name "Bella" ; zoo:parent zoo:d1 .
zoo:North_Cage a zoo:Cage ."""
HERD = " ".join(f'zoo:s{n} a zoo:Sheep ; rdfs:label "Sheep {n}" ; zoo:mark "brand{n}x" .' for n in range(600))


def recalled(memory, query):
    return [hit["ref"].removeprefix(EX) for hit in memory.recall(query=query)["hits"]]


def found(memory, **arguments):
    return [item["name"] for item in memory.find(**arguments)["items"]]


def test_an_individual_is_an_entity_with_its_triples_both_ways(memory):
    load(memory, ZOO)
    load(memory, ANIMALS)
    rex = memory.get(ref="rexchen", kind="Animal")
    assert (rex["ref"], rex["name"], rex["kind"], rex["description"]) == (
        f"{EX}d1",
        "Rex",
        "Dog",
        "Afraid of thunder.",
    )
    assert (rex["properties"]["legs"], rex["properties"][f"{EX}eats"]) == (4, ["kibble", "liver"])
    links = [(one["subject"]["name"], one["predicate"], one["object"]["name"]) for one in rex["triples"]]
    assert links == [("Rex", "keptIn", "North Cage"), ("Bella", "parent", "Rex")]
    assert memory.get(ref="zoo:d1", limit=1)["more_triples"]
    assert (found(memory, kind="Animal"), found(memory, filter='name="bella"')) == (
        ["Rex", "Bella"],
        ["Bella"],
    )
    assert recalled(memory, "thunder") == recalled(memory, "liver") == ["d1"]


def test_remember_reuses_an_individual_by_name_and_kind(memory):
    load(memory, ZOO)
    load(memory, ANIMALS)
    reply = memory.remember(
        entities=entities(bella="Animal", Rex="Person"), facts=[fact("Bella", "keptIn", "North Cage")]
    )
    assert [one["outcome"] for one in reply["entities"]] == ["reused", "created"]
    assert memory.get(ref="North Cage")["facts"][0]["subject"]["ref"] == f"{EX}d2"
    rex = memory.get(ref="Rex")
    assert (rex["kind"], rex["shadowed"][0]["kind"], memory.get(ref="Rex", kind="Dog")["kind"]) == (
        "Person",
        "Dog",
        "Dog",
    )


def test_individuals_stay_in_their_graph_s_scopes_and_need_no_vocabulary(memory):
    ana, ben = memory.seen_by(Caller("ana")), memory.seen_by(Caller("ben"))
    load(ana, ANIMALS)
    assert found(ana, kind="dog") == ["Rex", "Bella"]
    assert (recalled(ben, "thunder"), found(ben)) == ([], [])
    with refused(r"named 'Rex'\. recall", "E_NOT_FOUND"):
        ben.get(ref="Rex")
    with refused("no kind 'dog'"):
        ben.find(kind="dog")


def test_individuals_leave_the_indexes_with_their_triples(memory):
    load(memory, ontology("zoo", ANIMALS))
    assert recalled(memory.seen_by(Caller("ana")), "thunder") == ["d1"]
    load(memory, ontology("zoo", 'zoo:d1 a zoo:Dog ; rdfs:label "Rover" .'))
    assert (recalled(memory, "thunder"), recalled(memory, "Bella"), recalled(memory, "Rover")) == (
        [],
        [],
        ["d1"],
    )
    with refused("named 'Rex'", "E_NOT_FOUND"):
        memory.get(ref="Rex")


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_large_import_is_found_at_the_next_read_also_after_a_restart(memory, rebuild):
    load(memory, HERD)
    memory.restart(lambda: rebuild and shutil.rmtree(memory.directory / "index"))
    assert recalled(memory, "brand599x")[0] == "s599"
    assert memory.get(ref="sheep 17")["ref"] == f"{EX}s17"


def test_a_forgotten_scope_leaves_no_individual_in_the_index(memory):
    load(memory, HERD, scope="farm")
    memory.forget_scope(scope="farm", confirm="farm")
    assert memory.wait_for_idle()["idle"]
    index = memory.engine.services.store.layers.text.database
    assert [index.value(f"SELECT count(*) FROM {table}") for table in ("passages", "names", "backlog")] == [
        0,
        0,
        0,
    ]
