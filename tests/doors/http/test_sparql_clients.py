"""Tools that analysts already use, with nothing but the endpoint's URL."""

import json
import shutil
import subprocess
from urllib.parse import urlencode

import pandas
import pytest
from rdflib import RDFS, Graph, Literal, Namespace, URIRef
from rdflib.plugins.stores.sparqlstore import SPARQLUpdateStore
from SPARQLWrapper import CSV, JSON, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper

from tests.support.needs import CHECKOUT, need

EX = Namespace("http://example.org/clients/")
HOMES = f"""PREFIX rdfs: <{RDFS}> PREFIX kg: <urn:kg:term#>
    SELECT ?town {{ ?who rdfs:label "Noor" ; kg:lives_in ?home . ?home rdfs:label ?town }}"""


@pytest.fixture(scope="module")
def endpoint(server):
    server.call(
        "remember",
        entities=[{"name": "Noor", "kind": "Person"}, {"name": "Malmö", "kind": "Place"}],
        facts=[{"subject": "Noor", "predicate": "lives_in", "object": "Malmö"}],
    )
    return f"{server.url}/sparql"


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("way", [URLENCODED, POSTDIRECTLY])
def test_sparqlwrapper_updates_and_queries(endpoint, way):
    client = SPARQLWrapper(endpoint, returnFormat=JSON)
    client.setMethod(POST)
    client.setRequestMethod(way)
    client.setQuery(f'INSERT DATA {{ <{EX[way]}> <{EX.says}> "héllo" }}')
    client.query().response.close()
    client.setQuery(f"SELECT ?said {{ <{EX[way]}> <{EX.says}> ?said }}")
    assert client.queryAndConvert()["results"]["bindings"] == [
        {"said": {"type": "literal", "value": "héllo"}}
    ]


@pytest.mark.parametrize(
    ("format", "media_type"),
    [(JSON, "application/sparql-results+json"), (XML, "application/sparql-results+xml"), (CSV, "text/csv")],
)
def test_sparqlwrappers_extra_format_parameters_never_bring_html(endpoint, format, media_type):
    client = SPARQLWrapper(endpoint, returnFormat=format)
    client.setQuery(HOMES)
    with client.query().response as response:
        assert all(f"{name}={format}" in response.url for name in ("format", "output", "results"))
        assert response.headers.get_content_type() == media_type and "Malmö".encode() in response.read()


@pytest.mark.parametrize("autocommit", [True, False])
def test_rdflib_keeps_a_graph_in_the_store(endpoint, autocommit):
    store = SPARQLUpdateStore(endpoint, endpoint, autocommit=autocommit)
    graph = Graph(store, URIRef(f"urn:rdflib:{autocommit}"))
    store.add_graph(graph)
    graph.addN((EX.a, EX.n, Literal(number), graph) for number in (1, 2, 3))
    graph.set((EX.b, EX.says, Literal('two\nlines; "quoted" }', lang="en")))
    graph.remove((EX.a, EX.n, Literal(3)))
    graph.update("DELETE { ?s ex:n 1 } INSERT { ?s ex:n 10 } WHERE { ?s ex:n 1 }", initNs={"ex": EX})
    store.commit()
    assert {end.toPython() for end in graph.objects()} == {2, 10, 'two\nlines; "quoted" }'}
    assert len(graph) == 3 and graph.identifier in store.contexts()
    assert [str(town) for [town] in store.query(HOMES)] == ["Malmö"]
    store.remove_graph(graph)
    store.commit()
    assert len(graph) == 0


def test_pandas_reads_a_query_url(endpoint):
    frame = pandas.read_csv(f"{endpoint}?{urlencode({'query': HOMES, 'format': 'csv'})}")
    assert frame.to_dict("list") == {"town": ["Malmö"]}


def test_curl_uploads_updates_and_queries(server, endpoint, tmp_path):
    need(shutil.which("curl"), "curl is not installed")
    curl = ["curl", "--silent", "--show-error", "--fail", "--noproxy", "*"]
    file, graph = tmp_path / "data.ttl", f"{server.url}/store?graph=urn:curl:g"
    file.write_text(f"<{EX.c}> <{EX.n}> 1 .")
    output(*curl, "--upload-file", file, graph)
    file.write_text(f"<{EX.c}> <{EX.n}> 2 .")
    output(*curl, "--form", f"file=@{file}", graph)
    output(*curl, endpoint, "--data-urlencode", f"update=INSERT DATA {{ <{EX.c}> <{EX.n}> 3 }}")
    query = f"query=SELECT (SUM(?n) AS ?sum) {{ <{EX.c}> <{EX.n}> ?n }}"
    assert output(*curl, endpoint, "--header", "Accept: text/csv", "--data-urlencode", query) == "sum\n6\n"


@pytest.mark.slow
def test_comunica_discovers_the_endpoint_then_updates_and_joins(server, endpoint):
    program = CHECKOUT / "tests/clients/comunica/node_modules/@comunica/query-sparql/bin/query.js"
    is_new = shutil.which("node") and int(output("node", "--version")[1:].split(".")[0]) >= 22
    need(
        is_new and program.exists(),
        "Comunica needs Node 22 and `npm install --prefix tests/clients/comunica`",
    )
    assert json.loads(output("node", program, endpoint, HOMES)) == [{"town": '"Malmö"'}]
    output("node", program, endpoint, f'INSERT DATA {{ <{EX.d}> <{EX.visits}> "Malmö" }}')
    joined = f"SELECT ?who {{ ?who <{EX.visits}> ?town . ?place <{RDFS.label}> ?town }}"
    # With a second source Comunica does the join itself, asking for one pattern at a time.
    second = f"{server.url}/store?graph=urn:kg:graph/default/personal:owner"
    assert {
        row["who"] for row in json.loads(output("node", program, endpoint, f"file@{second}", joined))
    } == {str(EX.d)}
