import gzip
import io
import subprocess
from urllib.parse import urlencode

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from kg.doors.http.negotiation import acceptable
from kg.sparql.formats import GRAPH_FORMATS, TABLE_FORMATS
from tests.support.server import KG

HOME = 'SELECT ?name { [] rdfs:label "Inês" ; kg:lives_in/rdfs:label ?name } ORDER BY ?name'
BUILT = 'CONSTRUCT { <http://example.org/s> <http://example.org/p> "Évora" } {}'
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
DIRECT = {"Content-Type": "application/sparql-query; charset=UTF-8"}


@pytest.fixture(scope="module")
def commits(server):
    return [
        server.call(
            "remember",
            entities=[{"name": "Inês", "kind": "Person"}, {"name": place, "kind": "Place"}],
            facts=[{"subject": "Inês", "predicate": "lives_in", "object": place, "valid_from": start}],
        )["commit"]
        for place, start in (("Braga", "2020"), ("Évora", "2024"))
    ]


def values(response):
    assert response.status == 200, response.body
    format = QueryResultsFormat.from_media_type(response.headers["Content-Type"])
    return [row[0].value for row in parse_query_results(response.body, format)]


def test_a_query_goes_by_get_by_form_or_as_the_body(server, commits):
    assert values(server.get("/sparql", query=HOME)) == ["Évora"]
    assert values(server.request("POST", "/sparql", urlencode({"query": HOME}), FORM)) == ["Évora"]
    assert values(server.request("POST", "/sparql", HOME.encode(), DIRECT)) == ["Évora"]
    assert values(server.get("/sparql", query=HOME + " " * 200_000)) == ["Évora"]


def test_time_and_scopes_are_parameters(server, commits):
    assert values(server.get("/sparql", query=HOME, at="2022")) == ["Braga"]
    assert values(server.request("POST", f"/sparql?as_of={commits[0]}", HOME.encode(), DIRECT)) == ["Braga"]
    assert values(server.get("/sparql", query=HOME, include_inactive="true")) == ["Braga", "Évora"]
    assert values(server.get("/sparql", query=HOME, scopes="elsewhere")) == []


def test_the_dataset_parameters_win_over_from(server):
    for number in (1, 2):
        server.call("import_rdf", text=f"<urn:x:s> <urn:x:n> 0, {number} .", graph=f"urn:g:{number}")
    query = "SELECT ?n FROM <urn:g:1> { ?s <urn:x:n> ?n } ORDER BY ?n"
    assert values(server.get("/sparql", query=query, **{"default-graph-uri": ""})) == ["0", "1"]
    assert values(server.get("/sparql", query=query, **{"default-graph-uri": "urn:g:2"})) == ["0", "2"]
    assert values(
        server.get("/sparql", query="SELECT * { GRAPH ?g {} }", **{"named-graph-uri": "urn:g:2"})
    ) == ["urn:g:2"]


@pytest.mark.parametrize("media_type", TABLE_FORMATS)
def test_each_result_format_comes_under_its_own_type(server, commits, media_type):
    response = server.get("/sparql", {"Accept": media_type}, query=HOME)
    assert response.headers.get_content_type() == media_type
    assert (
        response.body == "name\r\nÉvora\r\n".encode()
        if media_type == "text/csv"
        else values(response) == ["Évora"]
    )


@pytest.mark.parametrize("media_type", GRAPH_FORMATS)
def test_each_graph_format_comes_under_its_own_type(server, media_type):
    response = server.get("/sparql", {"Accept": media_type}, query=BUILT)
    assert response.headers.get_content_type() == media_type
    assert [quad.object.value for quad in parse(response.body, RdfFormat.from_media_type(media_type))] == [
        "Évora"
    ]


@pytest.mark.parametrize(
    ("accept", "query", "chosen"),
    [
        ("*/*", "ASK {}", "application/sparql-results+json"),
        ("application/json", "ASK {}", "application/sparql-results+json"),
        ("*/*, TEXT/CSV; charset=utf-8", "ASK {}", "text/csv"),
        ("text/csv;q=0.5, application/sparql-results+xml;q=0.9", "ASK {}", "application/sparql-results+xml"),
        ("application/sparql-results+json;q=0, */*", "ASK {}", "application/sparql-results+xml"),
        ("text/html, image/gif, *; q=.2", "ASK {}", "application/sparql-results+json"),
        ("application/sparql-results+json, */*;q=0.1", BUILT, "text/turtle"),
    ],
)
def test_the_accept_header_is_weighed(server, accept, query, chosen):
    assert server.get("/sparql", {"Accept": accept}, query=query).headers.get_content_type() == chosen


@given(st.lists(st.sampled_from([*TABLE_FORMATS, "*/*", ",", ";", "q=", "0", ".5", "nan", " "])).map("".join))
def test_any_accept_header_gives_each_offered_type_at_most_once(accept):
    ranked = acceptable(accept)
    assert len(set(ranked)) == len(ranked) and set(ranked) <= {*TABLE_FORMATS, *GRAPH_FORMATS}


def test_a_graph_asked_for_as_a_table_gets_a_helpful_406(server):
    response = server.get("/sparql", {"Accept": "application/sparql-results+json"}, query=BUILT)
    assert response.status == 406 and "text/turtle" in response.message


@pytest.mark.parametrize(
    "query", ['SELECT ("\\u001b[0m" AS ?x) {}', "CONSTRUCT { <a:s> <http://example.org/123> 1 } {}"]
)
def test_what_xml_cannot_hold_is_refused_rather_than_sent_broken(server, query):
    assert server.get("/sparql", query=query, format="xml").status == 406
    assert server.get("/sparql", query=query).status == 200


def test_a_large_result_arrives_whole_and_leaves_no_file(server):
    response = server.get("/sparql", query="SELECT ?a ?d { ?a ?b ?c . ?d ?e ?f } LIMIT 50000", format="csv")
    assert pandas.read_csv(io.BytesIO(response.body)).shape == (50_000, 2)
    assert list(server.directory.glob("workers/*/results")) == []


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "said"),
    [
        ("/sparql", None, {}, 400, "exactly one query"),
        ("/sparql?query=ASK%7B%7D", b"ASK {}", DIRECT, 400, "exactly one query"),
        ("/sparql", b"SELECT {", DIRECT, 400, "line 1"),
        ("/sparql", b"ASK {} # \xff", DIRECT, 400, "UTF-8"),
        ("/sparql?asof=2020", b"ASK {}", DIRECT, 400, "as_of"),
        ("/sparql?at=last+spring", b"ASK {}", DIRECT, 400, "ISO 8601"),
        ("/sparql?default-graph-uri=no+iri", b"ASK {}", DIRECT, 400, "IRI"),
        ("/sparql", b"query=DROP+ALL", FORM, 400, "as update"),
        ("/sparql", b"update=ASK+%7B%7D", FORM, 400, "as query"),
        ("/sparql", b"ASK {}", {"Content-Type": "text/plain"}, 415, "application/sparql-query"),
        pytest.param("/sparql", b"ASK " + b"{" * 50_000, DIRECT, 400, "flatten", id="deep"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(server, path, body, headers, status, said):
    response = server.request("POST", path, body, headers)
    assert response.refusal == (status, "E_VALIDATION") and said in response.message


@pytest.mark.filterwarnings("ignore:ConjunctiveGraph is deprecated")  # SPARQLWrapper uses it.
@pytest.mark.parametrize(
    ("about", "fewest_albums"),
    [(b"The_Beatles", 10), pytest.param(b"", 1000, marks=pytest.mark.slow)],
    ids=["one band", "whole"],
)
def test_sparqlwrapper_queries_the_music_graph_beside_an_agents_facts(
    server, test_data, tmp_path, about, fewest_albums
):
    prefixes, *subjects = gzip.decompress((test_data / "instances" / "music.ttl.gz").read_bytes()).split(
        b"\n\n"
    )
    music = tmp_path / "music.ttl.gz"
    music.write_bytes(gzip.compress(b"\n\n".join([prefixes, *(one for one in subjects if about in one)]), 1))
    command = [*KG, "import", str(music), "--data", str(server.directory)]
    subprocess.run(command, check=True, capture_output=True, cwd=server.directory)
    server.call(
        "remember",
        entities=[{"name": "Rui", "kind": "Person"}],
        facts=[{"subject": "Rui", "predicate": "favourite_album", "value": "Abbey Road"}],
    )
    client = SPARQLWrapper(f"{server.url}/sparql", returnFormat=JSON)
    client.setQuery("""PREFIX : <http://stardog.com/tutorial/>
        SELECT ?fan ?artist { [] rdfs:label ?fan ; kg:favourite_album ?title .
                              [] a :Album ; :name ?title ; :artist/:name ?artist }""")
    [row] = client.queryAndConvert()["results"]["bindings"]
    assert (row["fan"]["value"], row["artist"]["value"]) == ("Rui", "The Beatles")

    client = SPARQLWrapper(f"{server.url}/sparql")
    client.setMethod(POST)
    client.setQuery("PREFIX : <http://stardog.com/tutorial/> CONSTRUCT WHERE { ?album a :Album }")
    triples = parse(gzip.decompress(music.read_bytes()), RdfFormat.TURTLE)
    albums = {quad.subject for quad in triples if quad.object.value == "http://stardog.com/tutorial/Album"}
    assert len(client.queryAndConvert()) == len(albums) > fewest_albums


def test_an_update_goes_by_either_kind_of_post_and_never_by_get(server):
    insert = "INSERT DATA {{ GRAPH <urn:g:posted> {{ <urn:x:s> <urn:x:sent> {} }} }}".format
    direct = {"Content-Type": "application/sparql-update"}
    assert server.request("POST", "/sparql", urlencode({"update": insert(1)}), FORM).json["added"] == 1
    assert server.request("POST", "/sparql", insert(2), direct).json["added"] == 1
    assert server.get("/sparql", update=insert(3)).status == 405
    assert server.request("POST", "/sparql?at=2020", insert(4), direct).status == 400
    assert values(server.get("/sparql", query="SELECT ?n { ?s <urn:x:sent> ?n } ORDER BY ?n")) == ["1", "2"]


def test_the_service_description_lists_only_the_graphs_in_scope(server):
    server.call("import_rdf", text="<urn:x:s> <urn:x:p> 1 .", graph="urn:g:described", scope="described")
    response = server.get("/sparql", {"Accept": "text/html"})
    said = {quad.object.value for quad in parse(response.body, RdfFormat.TURTLE)}
    assert {f"{server.url}/sparql", "urn:g:described"} <= said
    assert b"urn:g:described" not in server.get("/sparql", scopes="personal").body


def test_only_pages_from_an_allowed_origin_may_read_replies(server):
    allowed = {"Origin": "https://tools.example"}
    asking = {"Access-Control-Request-Method": "PUT", "Access-Control-Request-Headers": "content-type"}
    for response in (
        server.request("OPTIONS", "/store", headers=allowed | asking),
        server.get("/sparql", allowed, query="ASK {}"),
        server.get("/sparql", allowed, query="ASK {"),
    ):
        assert response.headers["Access-Control-Allow-Origin"] == "https://tools.example"
    other = server.request("OPTIONS", "/sparql", headers={"Origin": "https://other.example"} | asking)
    assert other.status == 403 and "Access-Control-Allow-Origin" not in other.headers
