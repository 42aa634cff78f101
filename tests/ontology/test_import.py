import base64
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import CanonicalizationAlgorithm, Dataset, NamedNode, Quad, RdfFormat, parse

from kg.model.errors import KgError
from kg.model.scopes import Caller
from kg.ontology.rdf_files import read_rdf

PREFIXES = """@prefix : <http://example.org/> . @prefix kg: <urn:kg:term#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
PETS = f"""{PREFIXES}
:rex :name "Rex"@en, "雷克斯" ;
    :age "07"^^xsd:int ; :weight 1.50 ; :born "2020-01-01T00:00:00+00:00"^^xsd:dateTime ;
    :likes [ :name "a ball" ], (1 2) .
"""
ONTOLOGY = f"{PREFIXES} :pets a owl:Ontology ."
GRAPH = "http://example.org/pets"


def upload(memory, content, **arguments):
    return memory.import_rdf(content_base64=base64.encodebytes(content).decode(), **arguments)


def canonical(quads):
    dataset = Dataset(Quad(*quad.triple) for quad in quads)
    dataset.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(dataset)


def journalled(memory, graph):
    return canonical(memory.engine.services.store.layers.journal.quads_as_given(NamedNode(graph)))


def matches(memory, pattern):
    return len(memory.sparql(query=f"PREFIX : <http://example.org/> SELECT * {{ {pattern} }}")["rows"])


def test_the_journal_keeps_each_term_as_given_and_sparql_finds_it_by_value(memory):
    reply = memory.import_rdf(text=PETS, graph=GRAPH)
    assert (reply["graph"], reply["triples"], reply["warnings"]) == (GRAPH, 12, [])
    assert journalled(memory, GRAPH) == canonical(parse(PETS, RdfFormat.TURTLE))
    assert matches(memory, ':rex :age 7 ; :likes ?toy . ?toy :name "a ball" FILTER isBlank(?toy)') == 1


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(PETS.encode("utf-8-sig"), id="BOM"),
        pytest.param(PETS.encode("utf-16"), id="UTF-16"),
        pytest.param(PETS.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(f"# A comment\n{PETS}".rstrip().encode(), id="comment"),
        pytest.param(gzip.compress(PETS.encode("utf-8-sig")), id="gzip"),
        pytest.param(read_rdf(PETS.encode(), None, None).triples, id="N-Triples"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert read_rdf(content, None, None) == read_rdf(PETS.encode(), "TTL", None)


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


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"{PREFIXES}:a :b :c .\n:a :b .".encode(), "line 4, column 7"),
        (f'{PREFIXES}:a :b "cut off'.encode(), "line 3"),
        (f"{PREFIXES}:a :b <http://example.org/a b> .".encode(), "line 3, column 7"),
        (b"<a> <b> <c> .", "line 1, column 1.*Give a base"),
        (f'{PREFIXES}:a :b "café" .'.encode("latin-1"), "Line 3 is not UTF-8"),
        (gzip.compress(PETS.encode())[:-20], "damaged or cut off"),
        (b'<?xml version="1.0"?><rdf:RDF/>', "save the file as Turtle"),
        (f"{PREFIXES}:a <urn:kg:system#trust> 1 .".encode(), "kg's own terms"),
        (f"{PREFIXES}:a :b <<( :c :d :e )>> .".encode(), "RDF 1.2"),
        (f'{PREFIXES}:a :b "c"@en--ltr .'.encode(), "RDF 1.2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_refused_with_its_position_or_cause(content, expected):
    with pytest.raises(KgError, match=f"E_VALIDATION.*{expected}"):
        read_rdf(content, None, None)


def test_a_refused_import_changes_nothing(memory):
    for arguments, expected in (
        ({"text": f"{PETS} :a :b ."}, "line 7"),
        ({"text": PETS, "format": "ntriples"}, "line 1"),
        ({"text": PETS, "format": "csv"}, "Use turtle or ntriples"),
        ({"text": PETS, "graph": "urn:kg:graph/vocabulary"}, "kg's own graphs"),
        ({"text": PETS, "graph": "my graph"}, "not an absolute IRI"),
        ({"content_base64": "not base64!"}, "not base64"),
        ({}, "either text or content_base64"),
    ):
        with pytest.raises(KgError, match=f"E_VALIDATION.*{expected}"):
            memory.import_rdf(**arguments)
    assert memory.last_commit == 0


@given(st.integers(0, len(PETS)), st.integers(0, 9), st.binary(max_size=3))
def test_a_mangled_file_gives_triples_or_a_validation_error(start, cut, noise):
    content = PETS.encode()
    try:
        file = read_rdf(content[:start] + noise + content[start + cut :], None, None)
    except KgError as error:
        assert error.code == "E_VALIDATION"
    else:
        assert len(list(parse(file.triples, RdfFormat.N_TRIPLES))) == file.triples.count(b"\n")


@pytest.mark.parametrize("name", ["org.ttl", "gistCore.ttl", "bfo-core.ttl"])
def test_a_published_ontology_is_kept_exactly_and_loads_only_once(memory, test_data, name):
    content = (test_data / "ontologies" / name).read_bytes()
    reply = upload(memory, content)
    assert journalled(memory, reply["graph"]) == canonical(parse(content, RdfFormat.TURTLE))
    assert upload(memory, content)["commit"] is None


def test_the_music_graph_loads_whole(memory, test_data):
    assert upload(memory, (test_data / "instances" / "music.ttl.gz").read_bytes())["triples"] == 41_099
    assert [one["triples"] for one in memory.describe_ontology()["imports"]] == [41_099]
