import gzip

import pytest
from pyoxigraph import RdfFormat, parse

from kg.sparql.formats import GRAPH_FORMATS

TURTLE = {"Content-Type": "text/turtle"}
UPDATE = {"Content-Type": "application/sparql-update"}
XSD = "http://www.w3.org/2001/XMLSchema#"
SPELLINGS = f'<urn:x:s> <http://example.org/n> 01, 1.50, "1"^^<{XSD}int>, "Évora"@pt .'


def objects(response):
    assert response.status == 200, response.body
    format = RdfFormat.from_media_type(response.headers["Content-Type"])
    return sorted(str(quad.object) for quad in parse(response.body, format))


def put(server, graph, text, method="PUT", headers=TURTLE):
    return server.request(method, f"/store?graph={graph}", text.encode(), headers)


@pytest.mark.parametrize("media_type", GRAPH_FORMATS)
def test_terms_come_back_as_they_were_given(server, media_type):
    put(server, "urn:store:given", SPELLINGS)
    response = server.get("/store", {"Accept": media_type}, graph="urn:store:given")
    assert response.headers.get_content_type() == media_type
    assert objects(response) == sorted(str(quad.object) for quad in parse(SPELLINGS, RdfFormat.TURTLE))


def test_an_update_keeps_terms_as_given_too(server):
    text = f"INSERT DATA {{ GRAPH <urn:old> {{ {SPELLINGS} }} }} ; MOVE <urn:old> TO <urn:store:to>"
    assert server.request("POST", "/sparql", text.encode(), UPDATE).json["graphs"] == ["urn:store:to"]
    assert objects(server.get("/store", graph="urn:store:to")) == sorted(
        str(quad.object) for quad in parse(SPELLINGS, RdfFormat.TURTLE)
    )


def test_put_replaces_post_adds_and_delete_leaves_only_the_past(server):
    graph = "urn:store:life"
    first = put(server, graph, '<urn:x:s> <urn:x:p> "a" .')
    assert first.status == 201
    assert put(server, graph, '<urn:x:s> <urn:x:p> "b" .').status == 200
    assert put(server, graph, '<urn:x:s> <urn:x:p> "c" .', "POST").status == 200
    assert objects(server.get("/store", graph=graph)) == ['"b"', '"c"']
    assert put(server, graph, "").status == 200
    assert objects(server.get("/store", graph=graph)) == []
    assert [server.request("DELETE", f"/store?graph={graph}").status for _ in range(2)] == [200, 404]
    assert server.get("/store", graph=graph).status == 404
    assert objects(server.get("/store", graph=graph, as_of=first.json["commit"])) == ['"a"']


def test_each_scope_has_a_default_graph_of_its_own(server):
    for scope in ("store-one", "store-two"):
        server.request("PUT", f"/store?default&scope={scope}", f'<urn:x:s> <urn:x:p> "{scope}" .', TURTLE)
    assert objects(server.get("/store?default&scope=store-one")) == ['"store-one"']
    assert objects(server.get("/store?default", {"KG-Project": "without-a-graph"})) == []


def test_a_posted_graph_is_found_at_its_location(server):
    location = server.request(
        "POST", "/store", gzip.compress(b"\xef\xbb\xbf<#s> <urn:x:p> <#o> .\r\n")
    ).headers["Location"]
    assert objects(server.get(location.removeprefix(server.url))) == [f"<{location}#o>"]
    assert f"<{location}> .".encode() in server.get("/store", {"Accept": "application/n-quads"}).body


def test_a_dataset_posted_to_the_store_keeps_its_graphs_and_fits_no_single_one(server):
    text, trig = '<urn:store:one> { <urn:x:s> <urn:x:p> "1" }', {"Content-Type": "application/trig"}
    assert put(server, "urn:store:other", text, headers=trig).status == 400
    response = server.request("POST", "/store", text, trig)
    assert response.json["graphs"] == ["urn:store:one"] and "Location" not in response.headers
    assert objects(server.get("/store", graph="urn:store:one")) == ['"1"']


@pytest.mark.parametrize(
    ("media_type", "text"),
    [
        ("application/n-triples", '<urn:x:s> <urn:x:p> "v" .'),
        ("application/ld+json", '{"@id": "urn:x:s", "urn:x:p": "v"}'),
        (
            "application/rdf+xml",
            '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:x:">'
            '<rdf:Description rdf:about="urn:x:s"><p>v</p></rdf:Description></rdf:RDF>',
        ),
    ],
)
def test_each_syntax_is_read_and_a_cut_file_changes_nothing(server, media_type, text):
    graph, headers = "urn:store:syntaxes", {"Content-Type": media_type}
    put(server, graph, "")
    assert put(server, graph, text, headers=headers).status == 200
    assert put(server, graph, text.replace("v", "w")[:-10], headers=headers).status == 400
    assert objects(server.get("/store", graph=graph)) == ['"v"']


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "status", "said"),
    [
        ("PUT", "/store?graph=urn:kg:graph/core", b"", TURTLE, 400, "define_kind"),
        ("DELETE", "/store?graph=urn:kg:graph/current/personal:owner", None, {}, 400, "forget"),
        ("GET", "/store?graph=urn:kg:graph/directory", None, {}, 400, "kg's own"),
        ("PUT", "/store?default", b"<urn:x:s> <urn:kg:system#text> 1 .", TURTLE, 400, "remember"),
        ("PUT", "/store?default", b"<urn:x:s> <urn:kg:term#works_at> 1 .", TURTLE, 400, "works_at"),
        ("PUT", "/store?default", b"\n<urn:x:s> <urn:x:p>", TURTLE, 400, "line 2"),
        ("PUT", "/store?default", b"a,b", {"Content-Type": "text/csv"}, 415, "text/turtle"),
        (
            "POST",
            "/store?default",
            b"--x\r\n\r\n",
            {"Content-Type": "multipart/form-data; boundary=x"},
            400,
            "cut off",
        ),
        ("PUT", "/store?default&graph=urn:x:g", b"", TURTLE, 400, "one graph"),
        ("PUT", "/store?default&as_of=2020", b"", TURTLE, 400, "as_of"),
        ("PUT", "/store?graph=no+iri", b"", TURTLE, 400, "IRI"),
        ("DELETE", "/store", None, {}, 400, "needs a graph"),
        ("GET", "/store?default", None, {"Accept": "text/csv"}, 406, "text/turtle"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(server, method, path, body, headers, status, said):
    response = server.request(method, path, body, headers)
    assert response.status == status and said in response.message


def test_rdf_xml_is_written_as_an_export_is(server):
    xml = {"Accept": "application/rdf+xml"}
    put(server, "urn:store:xml", '<urn:x:s> a <http://example.org/1> ; <http://example.org/n> "a\\rb" .')
    assert objects(server.get("/store", xml, graph="urn:store:xml")) == ['"a\\rb"', "<http://example.org/1>"]
    put(server, "urn:store:xml", "<urn:x:s> <http://example.org/123> 1 .")
    response = server.get("/store", xml, graph="urn:store:xml")
    assert response.status == 406 and "<http://example.org/123>" in response.message


def test_an_imported_graph_comes_with_its_files_prefixes(server):
    server.call("import_rdf", text="@prefix pet: <urn:pet:> . pet:rex pet:age 7 .", graph="urn:store:pets")
    assert b"pet:rex pet:age 7" in server.get("/store", graph="urn:store:pets").body
