"""What goes in comes out, as judged by the OWL API and by isomorphism."""

import pytest
import rdflib
from pyoxigraph import RdfFormat, parse

from kg.model.errors import KgError
from tests.interchange.files import EVERYTHING, PREFIXES, canonical, exported, upload

SMALL = ["bfo-core.ofn", "oeo-social.omn", "foaf.rdf"]
OTHERS = ["bfo-core.ttl", "dcat3.jsonld", "gistCore.ttl", "org.ttl", "ro.owl", "vast.owx", "wine.rdf"]
RDF_FORMATS = {".ttl": "turtle", ".rdf": "xml", ".owl": "xml", ".jsonld": "json-ld"}


def lost_and_gained(before, after):
    """In RDF every term must be declared, so declarations may be gained."""
    return list(before - after), [one for one in after - before if not one.startswith("Declaration(")]


def read_by_rdflib(path, monkeypatch):
    """A parser that shares nothing with kg's."""
    monkeypatch.setattr(rdflib, "NORMALIZE_LITERALS", False)
    return rdflib.Graph().parse(
        data=path.read_bytes(), format=RDF_FORMATS[path.suffix], publicID=path.as_uri()
    )


def test_the_lists_name_every_published_ontology(test_data):
    assert {path.name for path in (test_data / "ontologies").iterdir()} == {*SMALL, *OTHERS}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", [*SMALL, *(pytest.param(name, marks=pytest.mark.slow) for name in OTHERS)])
def test_a_published_ontology_comes_back_whole_and_loads_only_once(
    memory, judge, test_data, monkeypatch, name
):
    original = path = test_data.resolve() / "ontologies" / name
    graph = upload(memory, path.read_bytes(), base=path.as_uri())["graph"]
    if path.suffix in RDF_FORMATS:
        theirs = read_by_rdflib(path, monkeypatch)
        triples = theirs.serialize(format="nt")
        for format in ("turtle", "rdfxml", "jsonld"):
            assert exported(memory, graph, format) == canonical(parse(triples, RdfFormat.N_TRIPLES))
        original = theirs.serialize(format="xml") if path.suffix == ".jsonld" else path
    after = judge.axioms(memory.export_rdf(graph=graph, format="rdfxml")["text"])
    assert lost_and_gained(judge.axioms(original), after) == ([], [])
    assert upload(memory, path.read_bytes(), base=path.as_uri())["commit"] is None


@pytest.mark.parametrize("format", ["functional", "owlxml", "rdfxml", "turtle"])
def test_every_axiom_of_owl_and_atom_of_swrl_survives_each_syntax(memory, judge, format):
    text = EVERYTHING.read_text() if format == "functional" else judge.save(EVERYTHING, format)
    graph = memory.import_rdf(text=text, scope="personal")["graph"]
    after = judge.axioms(memory.export_rdf(graph=graph)["text"])
    assert lost_and_gained(judge.axioms(EVERYTHING), after) == ([], [])


def test_manchester_syntax_gives_all_that_the_owl_api_wrote_in_it(memory, judge):
    graph = memory.import_rdf(text=judge.save(EVERYTHING, "manchester"), scope="personal")["graph"]
    after = judge.axioms(memory.export_rdf(graph=graph)["text"])
    lost, gained = lost_and_gained(judge.axioms(EVERYTHING), after)
    # Its writer leaves out general class axioms, and the annotations of these three.
    unannotated = ["DLSafeRule", "DisjointUnion"]
    assert sorted(one.partition("(")[0] for one in lost) == [
        *unannotated[:1],
        "Declaration",
        unannotated[1],
        "SubClassOf",
    ]
    assert sorted(one.partition("(")[0] for one in gained) == unannotated
    assert all("Annotation(" in one for one in lost)


@pytest.mark.parametrize("format", ["rdfxml", "turtle"])
def test_a_long_list_of_values_is_read_though_the_owl_api_nests_it(memory, judge, format):
    values = " ".join(f'"v{number}"' for number in range(250))
    axioms = f"Declaration(DataProperty(<urn:d>)) DataPropertyRange(<urn:d> DataOneOf({values}))"
    memory.import_rdf(text=judge.save(f"Ontology(<urn:o> {axioms})", format))
    assert '"v249"' in memory.export_rdf(ontology=True)["text"]


def test_literals_and_prefixes_come_back_as_they_were_given(memory):
    text = f'{PREFIXES} :a :p "7"^^xsd:int, "07"^^xsd:int, 1.50, "2020-01-01T00:00:00+00:00"^^xsd:dateTime .'
    graph = memory.import_rdf(text=text)["graph"]
    memory.restart()
    for format in ("turtle", "ntriples", "nquads", "trig", "rdfxml", "jsonld"):
        assert exported(memory, graph, format) == canonical(parse(text, RdfFormat.TURTLE))
    assert "@prefix : <http://example.org/>" in memory.export_rdf()["text"]
    assert 'xmlns="http://example.org/"' in memory.export_rdf(format="RDF/XML")["text"]


def test_an_xsd_int_conforms_to_a_shape_that_asks_for_one_and_comes_back_the_same(memory):
    shape = ":S a sh:NodeShape ; sh:targetSubjectsOf :p ; sh:property [ sh:path :p ; sh:datatype xsd:int ] ."
    memory.import_rdf(text=f"@prefix sh: <http://www.w3.org/ns/shacl#> . {PREFIXES} {shape}")
    memory.import_rdf(text=f'{PREFIXES} :a :p "7"^^xsd:int .')
    assert memory.validate()["conforms"]
    assert '"7"^^xsd:int' in memory.export_rdf()["text"]
    with pytest.raises(KgError, match="E_VALIDATION"):
        memory.import_rdf(text=f'{PREFIXES} :b :p "seven" .')


def test_an_iri_with_a_space_is_refused_when_written_so_an_export_always_loads(memory):
    spaced = "http://example.org/a b"
    memory.remember(entities=[{"name": "A <b> c", "kind": "Person", "properties": {"shoe size/EU": 42}}])
    for operation, arguments in (
        ("import_rdf", {"text": f"Ontology(Declaration(Class(<{spaced}>)))"}),
        ("define_kind", {"name": "Pet", "description": "An animal.", "same_as": [spaced]}),
        ("add_identifier", {"ref": "A <b> c", "type": "iri", "value": spaced}),
        ("remember", {"facts": [{"subject": "A <b> c", "predicate": spaced, "value": 1}]}),
    ):
        with pytest.raises(KgError, match=r"E_VALIDATION.*IRI"):
            memory.call(operation, **arguments)
    assert memory.import_rdf(text=memory.export_rdf(individuals=True)["text"])["commit"] is None


def test_an_earlier_state_of_a_graph_can_be_exported(memory):
    first = memory.import_rdf(text=f"{PREFIXES} :a :p 1 .")["commit"]
    memory.import_rdf(text=f"{PREFIXES} :a :p 2 .")
    assert [memory.export_rdf(**when)["triples"] for when in ({"as_of": first}, {})] == [1, 2]


def test_what_rdf_xml_cannot_hold_is_named_and_turtle_is_offered(memory):
    memory.import_rdf(text=f"{PREFIXES} :a a <http://example.org/123> .")
    assert exported(memory, None, "rdfxml") == exported(memory, None)
    for graph, triple, named in (
        ("urn:g1", ":a <http://example.org/123> 1", "<http://example.org/123>"),
        ("urn:g2", ':a :p "\\u0001"', "control character"),
    ):
        memory.import_rdf(text=f"{PREFIXES} {triple} .", graph=graph)
        with pytest.raises(KgError, match=f"E_VALIDATION.*{named}.*Turtle"):
            memory.export_rdf(graph=graph, format="rdfxml")


def test_an_export_that_cannot_be_made_says_what_can(memory):
    memory.import_rdf(text=f"{PREFIXES} :a :p 1 .", graph="http://example.org/pets")
    assert "http://example.org/pets" in memory.export_rdf()["warnings"][0]
    for arguments, expected in (
        ({"graph": "http://example.org/pet"}, "E_NOT_FOUND.*Did you mean http://example.org/pets"),
        ({"format": "omn"}, "does not write it"),
        ({"graph": "urn:g", "ontology": True}, "not both"),
    ):
        with pytest.raises(KgError, match=expected):
            memory.export_rdf(**arguments)
