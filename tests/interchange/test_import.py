import gzip

import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller
from tests.interchange.files import PREFIXES, RDFS, matches, upload

PETS = f"""{PREFIXES}
:rex :name "Rex"@en, "雷克斯" ;
    :age "07"^^xsd:int ; :weight 1.50 ; :born "2020-01-01T00:00:00+00:00"^^xsd:dateTime ;
    :likes [ :name "a ball" ], (1 2) .
"""
ONTOLOGY = f"{PREFIXES} :pets a owl:Ontology ."
GRAPH = "http://example.org/pets"


def test_sparql_finds_an_imported_term_by_its_value(memory):
    reply = memory.import_rdf(text=PETS, graph=GRAPH)
    assert (reply["graph"], reply["triples"], reply["warnings"]) == (GRAPH, 12, [])
    assert matches(memory, ':rex :age 7 ; :likes ?toy . ?toy :name "a ball" FILTER isBlank(?toy)') == 1


def test_data_is_added_once_and_two_files_share_no_blank_node(memory):
    memory.import_rdf(text=f'{PREFIXES} _:it :name "a b" .')
    assert upload(memory, gzip.compress(f'{PREFIXES} _:it :name "a b" .'.encode()))["commit"] is None
    memory.import_rdf(text=f'{PREFIXES} _:it :name "ab" .')
    assert matches(memory, "?it :name ?name") == 2
    assert matches(memory, '?it :name "a b", "ab"') == 0


def test_the_same_ontology_again_replaces_its_graph(memory):
    memory.import_rdf(text=f"{ONTOLOGY} :Dog :is [ :old true ] ; :legs 04, 4 .")
    reply = memory.import_rdf(text=f"{ONTOLOGY} :Dog :legs 4 . :Cat :is [ :new true ] .")
    assert (reply["graph"], reply["triples"], reply["added"], reply["removed"]) == (GRAPH, 4, 2, 3)
    assert [matches(memory, f"?s :{name} ?o") for name in ("old", "new", "legs")] == [0, 1, 1]


def test_an_import_that_is_not_loaded_is_named_and_never_fetched(memory):
    text = f"{PREFIXES} :zoo a owl:Ontology ; owl:imports :pets ."
    assert [GRAPH in warning for warning in memory.import_rdf(text=text)["warnings"]] == [True]
    memory.import_rdf(text=ONTOLOGY)
    assert memory.import_rdf(text=text)["warnings"] == []


def test_a_base_resolves_relative_iris_and_an_empty_file_writes_nothing(memory):
    memory.import_rdf(text="<rex> <age> 7 .", base="http://example.org/")
    assert matches(memory, ":rex :age 7") == 1
    reply = memory.import_rdf(text="")
    assert (reply["commit"], reply["warnings"]) == (None, ["The file holds no triples."])


def test_two_users_keep_apart_graphs_of_one_name(memory):
    users = {name: memory.seen_by(Caller(name)) for name in ("ana", "ben")}
    for name, user in users.items():
        assert user.import_rdf(text=f"{ONTOLOGY} :{name} :was :here .")["removed"] == 0
    memory.restart()
    for name in users:
        user = memory.seen_by(Caller(name))
        assert matches(user, "?who :was :here") == matches(user, f"GRAPH :pets {{ :{name} :was :here }}") == 1


def test_imported_triples_are_held_to_domain_and_range_through_equivalent_classes(memory):
    text = f"{PREFIXES} :ada a <https://schema.org/Person> ; kg:works_at :acme . :acme a kg:%s ."
    with pytest.raises(KgError, match="must be of kind Organization"):
        memory.import_rdf(text=text % "Place")
    assert memory.import_rdf(text=text % "Organization")["commit"] == "commits/1"


def test_a_refused_import_changes_nothing(memory):
    for arguments, expected in (
        ({"text": f"{PETS} :a :b ."}, "line 7"),
        ({"text": PETS, "format": "ntriples"}, "line 1"),
        ({"text": PETS, "format": "csv"}, "Use one of turtle"),
        ({"text": PETS, "graph": "urn:kg:graph/vocabulary"}, "kg's own graphs"),
        ({"text": PETS, "graph": "my graph"}, "not an absolute IRI"),
        ({"content_base64": "not base64!"}, "not base64"),
        ({}, "either text or content_base64"),
    ):
        with pytest.raises(KgError, match=f"E_VALIDATION.*{expected}"):
            memory.import_rdf(**arguments)
    assert memory.last_commit == 0


def test_the_music_graph_loads_whole(memory, test_data):
    assert upload(memory, (test_data / "instances" / "music.ttl.gz").read_bytes())["triples"] == 41_099
    assert [one["triples"] for one in memory.describe_ontology()["imports"]] == [41_099]


def test_an_edited_ontology_replaces_only_the_blank_nodes_that_changed(memory):
    restrictions = [f":C{n} :is [ :on :p ; :some [ :union (:A :C{n}) ] ] ." for n in range(20)]
    memory.import_rdf(text=ONTOLOGY + " ".join(restrictions))
    reply = memory.import_rdf(text=f"{ONTOLOGY} :New :is [ :on :q ] . {' '.join(restrictions[1:])}")
    assert (reply["added"], reply["removed"]) == (2, 8)


def test_equal_blank_nodes_of_one_file_stay_apart(memory):
    memory.import_rdf(text=f'{PREFIXES} :a :has [ :name "x _:b0 y" ], [ :name "x _:b0 y" ] .')
    assert matches(memory, ':a :has ?it . ?it :name "x _:b0 y"') == 2


def test_only_a_curators_ontology_without_a_scope_is_for_everyone(memory):
    ana = memory.seen_by(Caller("ana"))
    assert not memory.import_rdf(text=f"{PREFIXES} :Cat a owl:Class .", scope="personal")["vocabulary"]
    reply = memory.seen_by(Caller("ben")).import_rdf(text=f"{PREFIXES} :Eel a owl:Class .")
    assert not reply["vocabulary"] and "Only a curator's" in reply["warnings"][0]
    assert memory.import_rdf(text=f"{PREFIXES} :Dog a owl:Class .")["graph"] == "http://example.org/"
    assert [matches(ana, f":{name} a owl:Class") for name in ("Cat", "Eel", "Dog")] == [0, 0, 1]


def test_an_ontology_in_a_graph_of_another_name_is_replaced_too(memory):
    memory.import_rdf(text=f"{ONTOLOGY} :Dog a owl:Class .", graph="urn:mine")
    assert memory.import_rdf(text=f"{ONTOLOGY} :Cat a owl:Class .", graph="urn:mine")["removed"] == 1


@pytest.mark.parametrize("format", ["trig", "nquads", "jsonld"])
def test_named_graphs_are_kept_and_their_data_stays_in_the_callers_scope(memory, format):
    text = f"{PREFIXES} :a :b 'c d' . :schema {{ :Dog a owl:Class }} :kennel {{ :rex a :Dog ; :says 'a b' }}"
    memory.import_rdf(text=text)
    if format == "jsonld":
        again = '{"@id": "http://example.org/kennel", "@graph": {"@id": "urn:x", "urn:p": 1}}'
    else:
        again = memory.export_rdf(format=format)["text"]
    assert memory.import_rdf(text=again)["added"] == (format == "jsonld")
    assert matches(memory, "GRAPH :kennel { :rex :says 'a b' } GRAPH :schema { :Dog a ?c } :a :b 'c d'") == 1
    ana = memory.seen_by(Caller("ana"))
    assert (matches(ana, ":Dog a owl:Class"), matches(ana, ":rex ?p ?o"), matches(ana, ":a ?p ?o")) == (
        1,
        0,
        0,
    )


def test_given_imports_load_in_the_same_commit_and_are_then_known_by_their_version(memory):
    base = f"{PREFIXES} :base a owl:Ontology ; owl:versionIRI :base2 ; owl:imports :zoo, :gone ."
    given = [{"iri": "http://example.org/base2", "text": base}, {"iri": "urn:unasked", "text": ONTOLOGY}]
    reply = memory.import_rdf(text=f"{PREFIXES} :zoo a owl:Ontology ; owl:imports :base2 .", imports=given)
    assert [one["graph"] for one in reply["graphs"]] == ["http://example.org/zoo", "http://example.org/base"]
    assert ["example.org/gone" in warning for warning in reply["warnings"]] == [True]
    assert memory.last_commit == 1
    assert memory.import_rdf(text=f"{ONTOLOGY} :pets owl:imports :base2 .")["warnings"] == []


def test_why_names_the_file_that_a_triple_came_from(memory):
    for name in ("rex", "tom"):
        memory.import_rdf(text=f"{PREFIXES}{RDFS} :{name} :age 7 .", filename=f"{name}.ttl")
    triple = {"subject": "http://example.org/tom", "predicate": "http://example.org/age", "value": 7}
    assert "tom.ttl" in str(why := memory.why(triple=triple)) and "rex.ttl" not in str(why)


SHAPE = """@prefix : <urn:x:> . @prefix sh: <http://www.w3.org/ns/shacl#> .
:S sh:targetClass <urn:kg:term#Person> ; sh:property [ sh:path :badge ; sh:minInclusive %d ] ."""


def test_shapes_are_met_by_bare_names_and_can_be_replaced_and_removed(memory):
    def give(badge):
        return memory.remember(entities=[{"name": "Ada", "kind": "Person", "properties": {"badge": badge}}])

    graph = memory.import_rdf(text=SHAPE % 100)["graph"]
    with pytest.raises(KgError, match="at least 100"):
        give(50)
    memory.import_rdf(text=SHAPE % 10, replace=True)
    assert give(50)["commit"]
    assert memory.import_rdf(text="", graph=graph, replace=True)["removed"] == 4
    assert give(5)["commit"]
    assert memory.status()["counts"]["user_graphs"] == 0
