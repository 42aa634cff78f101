"""What names a term goes on working when the term is renamed or merged."""

import pytest

from tests.ontology.zoo import EX, ZOO, load, ontology, refused, rows
from tests.support.facts import entities, fact


@pytest.fixture
def boxes(memory):
    memory.define_kind(name="Box", description="It holds things.")
    memory.define_predicate(name="inside", description="What holds it.")
    memory.remember(entities=entities(A="Box", B="Box", C="Box"), facts=[fact("A", "inside", "B")])
    return memory


def test_imported_shapes_follow_a_rename(boxes):
    load(boxes, "zoo:S sh:targetClass kg:Box ; sh:property [ sh:path kg:inside ; sh:maxCount 1 ] .")
    boxes.rename_term(name="Box", to="Crate")
    boxes.rename_term(name="inside", to="within")
    with refused("at most 1"):
        boxes.remember(facts=[fact("A", "within", "C")])


def test_imported_axioms_follow_a_rename_and_its_undoing(boxes):
    axioms = "zoo:Cage rdfs:subClassOf kg:Box . kg:inside a owl:SymmetricProperty . zoo:one a zoo:Cage ."
    load(boxes, ontology("cages", axioms))
    for kind, predicate in (("Crate", "within"), ("Box", "inside")):
        assert len(rows(boxes, "?it a ?kind . VALUES ?kind { kg:Box kg:Crate }")) == 4
        boxes.rename_term(name="Box" if kind == "Crate" else "Crate", to=kind)
        boxes.rename_term(name="inside" if predicate == "within" else "within", to=predicate)
        assert len(rows(boxes, f"?it a kg:{kind}")) == boxes.count(kind=kind)["count"] == 4
        assert len(rows(boxes, f"?a kg:{predicate} ?b")) == 2
        assert boxes.describe_term(name="Box")["name"] == kind
        assert boxes.describe_term(name=kind)["children"] == ["Cage"]


def test_the_export_ties_a_former_term_to_its_successor_and_imports_unchanged(boxes):
    load(boxes, ontology("cages", "zoo:Cage rdfs:subClassOf kg:Box . zoo:in rdfs:subPropertyOf kg:inside ."))
    boxes.rename_term(name="Box", to="Crate")
    boxes.rename_term(name="inside", to="within")
    text = boxes.export_rdf(ontology=True, format="ntriples")["text"]
    for old, relation, new in (("Box", "Class", "Crate"), ("inside", "Property", "within")):
        assert f"#{old}> <http://www.w3.org/2002/07/owl#equivalent{relation}> <urn:kg:term#{new}>" in text
    assert boxes.import_rdf(text=text)["commit"] is None
    without_ties = "\n".join(
        line for line in text.splitlines() if "#Box> <http://www.w3.org/2002" not in line
    )
    assert boxes.import_rdf(text=without_ties)["commit"] is None


def test_reason_applies_imported_axioms_to_a_renamed_term(boxes):
    load(boxes, ontology("cages", "kg:inside rdfs:range zoo:Cage ."))
    boxes.rename_term(name="inside", to="within")
    job = boxes.reason()["ref"]
    boxes.wait_for_idle()
    assert boxes.get(ref=job)["state"] == "done"
    assert len(rows(boxes, "?it a zoo:Cage")) == 1


def test_the_children_of_a_merged_imported_kind_are_inferred_to_be_of_the_kept_one(boxes):
    boxes.import_rdf(text=f"{ZOO} zoo:rex a zoo:Dog .")
    assert rows(boxes, "?it a zoo:Animal") == [[f"{EX}rex"]]
    boxes.define_kind(name="Creature", description="Any living thing.")
    boxes.merge_terms(keep="Creature", drop="Animal")
    assert (rows(boxes, "?it a kg:Creature"), rows(boxes, "?it a zoo:Animal")) == ([[f"{EX}rex"]], [])
    why = boxes.why(triple={"subject": f"{EX}rex", "predicate": "rdf:type", "object": "Creature"})
    assert (why["rule"], len(why["premises"])) == ("subclass", 2)


def test_a_saved_query_follows_renames_at_any_time_and_another_query_is_told(boxes):
    query = "SELECT ?a { ?a a kg:Box. ?a <urn:kg:term#inside> ?b FILTER (STR(?b) != 'kg:Box') }"
    commits = [boxes.save_query(name="held", query=query)["commit"]]
    for name, to in (("Box", "Crate"), ("inside", "within"), ("Crate", "Chest")):
        commits.append(boxes.rename_term(name=name, to=to)["commit"])
    for as_of in (None, *commits):
        reply = boxes.run_query(name="held", as_of=as_of)
        assert (len(reply["rows"]), reply.get("warnings")) == (1, None)
    assert "kg:Box was renamed" in boxes.sparql(query=query)["warnings"][0]
