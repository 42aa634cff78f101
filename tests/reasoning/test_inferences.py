import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest

from kg.model import limits
from kg.model.scopes import Caller, Role
from kg.model.terms import OWL, RDFS
from tests.support.facts import entities, fact, plain_values, propose, say
from tests.support.inference import EX, count, delete, insert

A_PERSON = "?p a <https://schema.org/Person>"


@pytest.fixture
def nested(memory):
    memory.define_predicate(name="inside", description="What holds it.", transitive=True, inverse="holds")
    return memory


def around(memory, name, **read):
    return plain_values(memory, name, "inside", **read)


def chain(links):
    return " ".join(f":n{number} kg:inside :n{number + 1} ." for number in range(links))


def test_an_entity_is_of_the_kinds_above_and_equal_to_its_own(memory):
    memory.define_kind(name="Engineer", description="Builds systems.", parent="Person")
    memory.remember(entities=entities(Ada="Engineer"))
    assert (count(memory, "?p a kg:Person"), count(memory, A_PERSON)) == (1, 1)
    [[graph]] = memory.sparql(query="SELECT ?g { GRAPH ?g { ?p a kg:Person } }")["rows"]
    assert graph == "urn:kg:graph/inferred/personal:owner"

    memory.update_entity(ref="Ada", kind="Place")
    assert count(memory, A_PERSON) == 0


def test_nothing_follows_from_bookkeeping_or_proposed_facts(nested):
    insert(nested, "prov:Activity rdfs:subClassOf :Doing . rdfs:label rdfs:subPropertyOf :name")
    nested.remember(text="A key.", entities=entities(Key="Concept", Box="Concept"))
    propose(nested, facts=[fact("Key", "inside", "Box")])
    assert count(nested, "GRAPH ?g { ?s ?p ?o } FILTER CONTAINS(STR(?g), '/inferred/')") == 0

    nested.promote(ref=nested.list_facts(subject="Key")["facts"][0]["ref"])
    assert plain_values(nested, "Box", "holds") == ["Key"]


def test_a_triple_that_is_stated_or_inferred_twice_is_counted_once(nested):
    for scope in ("a", "b"):
        nested.remember(entities=entities(Ada="Person"), scope=scope)
    say(nested, "Key", "inside", "Box", scope="a")
    assert count(nested, "?s kg:holds ?o") == 1
    say(nested, "Box", "holds", "Key", scope="b")
    for pattern in (A_PERSON, "?s kg:holds ?o", "?s kg:inside ?o"):
        assert [count(nested, pattern, scopes=scopes) for scopes in ("a", "b", "a,b")] == [1, 1, 1]
        assert count(nested, f"{pattern} FILTER EXISTS {{ GRAPH ?g {{}} }}") == 1


@pytest.mark.parametrize(
    "take_away",
    [
        lambda memory, link: memory.retract(ref=link),
        lambda memory, link: memory.retract(ref=link, wrong=True),
        lambda memory, link: memory.forget(ref=link),
        lambda memory, _: memory.forget(ref="Box", cascade=True),
        lambda memory, _: memory.forget_scope(scope="b", confirm="b"),
        lambda memory, _: say(memory, "Box", "inside", "Van", scope="b", replace=True),
        lambda memory, _: memory.define_predicate(name="inside", description="Held.", transitive=False),
    ],
    ids=["retract", "withdraw", "forget", "forget the middle", "forget_scope", "supersede", "redefine"],
)
def test_an_inference_goes_with_a_premise(nested, take_away):
    say(nested, "Key", "inside", "Box", scope="a")
    link = say(nested, "Box", "inside", "Shed", scope="b")["ref"]
    assert around(nested, "Key") == ["Box", "Shed"]
    take_away(nested, link)
    assert "Shed" not in around(nested, "Key")
    assert "Key" not in plain_values(nested, "Shed", "holds")


def test_inferences_follow_a_merge_and_its_undoing(nested):
    say(nested, "Key", "inside", "Box")
    say(nested, "Crate", "inside", "Shed")
    crate = nested.get(ref="Crate")["ref"]
    assert around(nested, "Key") == ["Box"]
    nested.merge(keep="Box", drop="Crate")
    assert (around(nested, "Key"), plain_values(nested, "Shed", "holds")) == (["Box", "Shed"], ["Box", "Key"])
    nested.unmerge(ref=crate)
    assert around(nested, "Key") == ["Box"]


def test_inferences_follow_the_clock(nested):
    say(nested, "Key", "inside", "Box")
    assert around(nested, "Key") == ["Box"]
    end = datetime.now(UTC) + timedelta(seconds=2)
    say(nested, "Box", "inside", "Shed", valid_until=end.isoformat())
    say(nested, "Box", "inside", "Van", valid_from=end.isoformat())
    assert around(nested, "Key") == ["Box", "Shed"] or datetime.now(UTC) > end
    time.sleep(max(0, (end - datetime.now(UTC)).total_seconds()))
    assert around(nested, "Key") == ["Box", "Van"]


def test_another_time_has_its_own_inferences(memory):
    say(memory, "Key", "inside", "Box", "2019")
    say(memory, "Box", "inside", "Shed", "2020", "2022")
    say(memory, "Box", "inside", "Van", "2022")
    before = f"commits/{memory.last_commit}"
    memory.define_predicate(name="inside", description="What holds it.", transitive=True)
    memory.remember(entities=entities(Ada="Person"))

    assert around(memory, "Key") == ["Box", "Van"]
    assert around(memory, "Key", at="2021") == ["Box", "Shed"]
    assert (around(memory, "Key", as_of=before), count(memory, A_PERSON, as_of=before)) == (["Box"], 0)


def test_a_chain_across_scopes_needs_them_all(nested):
    insert(nested, ":key kg:inside :box", scope="a")
    insert(nested, ":box kg:inside :shed", scope="b")
    insert(nested, ":shed kg:inside :yard", scope="a")

    def seen(*scopes):
        reader = nested.seen_by(Caller("reader", grants={f"team:{one}": Role.READER for one in scopes}))
        graphs = reader.sparql(query="SELECT ?g { GRAPH ?g {} FILTER CONTAINS(STR(?g), 'team:b') }")["rows"]
        return count(reader, "?s kg:inside ?o"), bool(graphs)

    assert [seen(), seen("a"), seen("b"), seen("a", "b")] == [(0, False), (2, False), (1, True), (6, True)]


def test_an_axiom_of_a_scope_governs_that_scope_alone(memory):
    insert(memory, ":Dog rdfs:subClassOf :Animal . :rex a :Dog", scope="a")
    insert(memory, ":fido a :Dog", scope="b")
    insert(memory, ":spot a :Dog", scope="a,b")
    assert (count(memory, "?x a :Animal"), count(memory, ":fido a :Animal")) == (2, 0)
    delete(memory, ":Dog rdfs:subClassOf :Animal", scope="a")
    assert count(memory, "?x a :Animal") == 0


def test_values_and_unnamed_terms_pass_through_the_rules(memory):
    insert(
        memory,
        """:nick rdfs:subPropertyOf :name ; owl:inverseOf :nickOf . :rex :nick "Rex" ; :age "07"^^xsd:int .
        :age rdfs:subPropertyOf :figure . :owns rdfs:subPropertyOf [ owl:inverseOf :keeper ] . [] :owns :rex .
        :Dog rdfs:subClassOf [ rdfs:subClassOf :Animal ] . :rex a :Dog""",
    )
    assert count(memory, ':rex :name "Rex" ; :figure 7 ; :keeper ?who ; a :Animal') == 1
    assert (count(memory, ":rex a ?kind"), count(memory, "?s :nickOf ?o")) == (2, 0)
    delete(memory, ':rex :age "07"^^xsd:int')
    assert count(memory, "?s :figure ?o") == 0


def test_inferences_are_not_journalled_and_come_back_after_a_rebuild(nested):
    nested.remember(entities=entities(Ada="Person"))
    insert(nested, chain(5), scope="a")
    query = "SELECT * { GRAPH ?g { ?s ?p ?o } FILTER CONTAINS(STR(?g), '/inferred/') } ORDER BY ?g ?s ?p ?o"
    commit, before = nested.last_commit, nested.sparql(query=query)["rows"]
    nested.restart(lambda: shutil.rmtree(nested.directory / "graph"))
    assert (nested.sparql(query=query)["rows"], len(before), nested.last_commit) == (before, 27, commit)


def test_what_was_noted_but_lost_in_a_crash_is_made_up_for(nested, tmp_path):
    insert(nested, chain(3))
    assert count(nested, "?s kg:inside ?o") == 6
    delete(nested, ":n1 kg:inside :n2")
    quads, graph = nested.engine.services.store.layers.quads, nested.directory / "graph"
    quads.inferences.premises.store.backup(tmp_path / "as it was")

    def put_back():
        shutil.rmtree(graph)
        shutil.move(tmp_path / "as it was", graph)

    nested.restart(put_back)
    assert count(nested, "?s kg:inside ?o") == 2


def test_too_many_chains_are_left_out_with_a_warning_for_those_who_can_read_them(nested):
    links = int((2 * limits.TRANSITIVE_PAIRS) ** 0.5) + 10
    insert(nested, ":key kg:inside :box . :box kg:inside :shed", scope="small")
    assert count(nested, "?s kg:inside ?o") == 3
    insert(nested, chain(links), scope="large")

    reply = nested.sparql(query=f"SELECT (COUNT(*) AS ?n) {{ <{EX.n0}> kg:inside+ ?o }}")
    assert reply["rows"] == [[links]]
    assert "<urn:kg:term#inside>+" in reply["warnings"][0]
    assert count(nested, "?s kg:holds ?o") == links + 2
    small = nested.sparql(query="SELECT * { ?s kg:inside ?o }", scopes="small")
    assert (len(small["rows"]), small.get("warnings")) == (3, None)

    nested.forget_scope(scope="large", confirm="large")
    assert count(nested, "?s kg:inside ?o") == 3


def test_an_imported_ontology_governs_every_scope_until_it_is_replaced(memory):
    header = f"@prefix : <{EX}> . @prefix owl: <{OWL.iri}> . @prefix rdfs: <{RDFS.iri}> ."
    ontology = header + ": a owl:Ontology . :Dog a owl:Class . :Animal a owl:Class ."
    memory.import_rdf(text=header + ":rex a :Dog .", scope="a")
    assert count(memory, "?x a :Animal") == 0
    memory.import_rdf(text=ontology + ":Dog rdfs:subClassOf :Animal .")
    memory.import_rdf(text=header + ":fido a :Dog .", scope="b")
    assert count(memory, "?x a :Animal") == 2
    memory.import_rdf(text=ontology)
    assert count(memory, "?x a :Animal") == 0
