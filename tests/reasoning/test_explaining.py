import pytest

from kg.model.scopes import Caller, Role
from tests.support.facts import entities, say
from tests.support.inference import EX, insert


@pytest.fixture
def nested(memory):
    memory.define_predicate(name="inside", description="What holds it.", transitive=True, inverse="holds")
    say(memory, "Key", "inside", "Box", "2019", scope="a")
    say(memory, "Box", "inside", "Shed", "2020", "2022", scope="a")
    say(memory, "Van", "holds", "Box", "2022", scope="b")
    return memory


def why(memory, subject, predicate, end, **read):
    return memory.why(triple={"subject": subject, "predicate": predicate, "object": end}, **read)


def inferred(reply):
    rows = reply.get("inferred", ())
    return sorted(
        (row["subject"]["name"], row["predicate"], row["object"]["name"], row["rule"]) for row in rows
    )


def test_why_gives_the_rule_the_facts_and_the_axioms(nested):
    reply = why(nested, "Key", "inside", "Van")
    assert (reply["rule"], reply["match"]["type"], reply["match"]["scope"]) == (
        "transitive",
        "inference",
        ["a", "b"],
    )
    first, second, *axioms = reply["premises"]
    assert [first["text"], second["text"]] == ["Key inside Box", "Van holds Box"]
    assert nested.get(ref=first["ref"])["type"] == "fact"
    assert {one["operation"] for one in axioms} == {"define_predicate"}
    assert axioms[-1]["text"] == "inside type TransitiveProperty"
    assert why(nested, "Van", "holds", "Key")["rule"] == "inverse"
    assert "rule" not in why(nested, "Key", "inside", "Box")


def test_why_keeps_to_the_time_and_the_scopes(nested):
    reader = nested.seen_by(Caller("reader", grants={"team:a": Role.READER}))
    van = nested.get(ref="Van")["iri"]
    assert not why(reader, "Key", "inside", van)["found"]
    assert not why(nested, "Key", "inside", "Shed")["found"]
    assert not why(nested, "Key", "inside", "Van", at="2021")["found"]
    assert why(reader, "Key", "inside", "Shed", at="2021")["rule"] == "transitive"


def test_why_explains_a_class_through_the_hierarchy(memory):
    memory.define_kind(name="Engineer", description="Builds systems.", parent="Person")
    memory.remember(entities=entities(Ada="Engineer"))
    reply = why(memory, "Ada", "a", "https://schema.org/Person")
    assert reply["rule"] == "equivalent_class"
    graphs = [one["graph"].split("/")[1] for one in reply["premises"]]
    assert graphs == ["records", "vocabulary", "core"]


def test_why_explains_a_triple_of_a_user_graph_through_an_unnamed_property(memory):
    insert(memory, ":owns rdfs:subPropertyOf [ owl:inverseOf :keeper ] . :ann :owns :rex")
    reply = why(memory, EX.rex, EX.keeper, EX.ann)
    assert (reply["rule"], len(reply["premises"]), reply["premises"][0]["operation"]) == (
        "inverse",
        3,
        "sparql_update",
    )


def test_get_and_list_facts_show_inferences_apart_from_the_facts(nested):
    key = nested.get(ref="Key")
    assert len(key["facts"]) == 1
    assert inferred(key) == [
        ("Box", "holds", "Key", "inverse"),
        ("Key", "inside", "Van", "transitive"),
        ("Van", "holds", "Key", "inverse"),
    ]
    in_van = nested.list_facts(predicate="inside", object="Van")
    assert (in_van["facts"], [row[0] for row in inferred(in_van)]) == ([], ["Box", "Key"])
    assert nested.list_facts(predicate="inside", object="Van", limit=1)["more_inferred"]
    assert inferred(nested.list_facts(subject="Key", at="2021")) == [("Key", "inside", "Shed", "transitive")]
    assert "inferred" not in nested.list_facts(subject="Key", scopes="a")


def test_what_is_stated_is_not_listed_as_inferred(memory):
    memory.define_predicate(name="borders", description="Lies next to.", symmetric=True)
    say(memory, "Spain", "borders", "France")
    assert inferred(memory.list_facts(subject="France")) == [("France", "borders", "Spain", "symmetric")]
    say(memory, "France", "borders", "Spain")
    assert "inferred" not in memory.get(ref="France")
