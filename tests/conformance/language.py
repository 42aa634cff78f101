"""The tests of queries, updates, their syntax and the result formats."""

import re

from pyoxigraph import NamedNode, Quad, QueryResultsFormat, RdfFormat, parse
from rdflib import RDFS

from tests.conformance.comparing import assert_same_quads, assert_same_rows, rows_in, rows_in_csv, rows_in_rdf
from tests.conformance.endpoints import succeeded
from tests.conformance.manifests import MF, QT, UT, iri_of, path_of, triples_in

_ENDS_WITH_ORDER = re.compile(r"ORDER\s+BY[^}]*$", re.IGNORECASE)
_LOADED = re.compile(r"(LOAD\s+(?:SILENT\s+)?)<[^>]*>", re.IGNORECASE)


def text_of(file, endpoint):
    """A LOAD is pointed at a missing page of the server under test, so that no run reaches the network."""
    missing = f"<http://127.0.0.1:{endpoint.port}/missing>"
    text = _LOADED.sub(rf"\1{missing}", path_of(file).read_text(encoding="utf-8"))
    return f"BASE <{iri_of(file)}>\n{text}"


def named_graphs(resource):
    return {str(one.value(RDFS.label)): triples_in(one.value(UT.graph)) for one in resource[UT.graphData]}


def check_syntax(endpoint, case, with_dataset):
    file = case.entry.value(MF.action)
    endpoint.hold({})
    kind, parameter = (
        ("update", "using-graph-uri") if path_of(file).suffix == ".ru" else ("query", "default-graph-uri")
    )
    response = endpoint.send(
        kind, text_of(file, endpoint), {parameter: endpoint.default_graph} if with_dataset else {}
    )
    assert b"E_INTERNAL" not in response.body, response.body[:300]
    if case.kind.startswith("Negative"):
        assert response.status == 400, f"{response.status} instead of 400"
    else:
        # Well-formed text may still fail, on a graph or a function that is not there.
        assert response.status != 400 or b"query cannot be run" in response.body, response.body[:300]


def check_query(endpoint, case, with_dataset):
    action, result = case.entry.value(MF.action), case.entry.value(MF.result)
    text = text_of(action.value(QT.query), endpoint)
    named = {iri_of(file): triples_in(file) for file in action[QT.graphData]}
    endpoint.hold({None: [triple for file in action[QT.data] for triple in triples_in(file)], **named})
    dataset = {"default-graph-uri": endpoint.default_graph, "named-graph-uri": [*named]}

    def answer(media_type):
        response = succeeded(endpoint.send("query", text, dataset if with_dataset else {}, media_type))
        assert response.headers.get_content_type() == media_type.partition(";")[0]
        return response.body

    path, ordered = path_of(result), bool(_ENDS_WITH_ORDER.search(text))
    if path.suffix == ".csv":
        assert_same_rows(rows_in_csv(answer("text/csv")), rows_in_csv(path.read_bytes()), ordered=ordered)
    elif format := QueryResultsFormat.from_extension(path.suffix[1:]):
        actual = rows_in(answer(format.media_type), format)
        assert_same_rows(actual, rows_in(path.read_bytes(), format), ordered=ordered)
    elif expected := rows_in_rdf(triples_in(result)):
        format = QueryResultsFormat.JSON
        assert_same_rows(rows_in(answer(format.media_type), format), expected, ordered=False)
    else:
        assert_same_quads(parse(answer("text/turtle"), RdfFormat.TURTLE), triples_in(result))


def check_update(endpoint, case, with_dataset):
    action, result = case.entry.value(MF.action), case.entry.value(MF.result)
    before, after = (
        {None: [triple for file in one[UT.data] for triple in triples_in(file)], **named_graphs(one)}
        for one in (action, result)
    )
    endpoint.hold(before)
    text = text_of(action.value(UT.request), endpoint)
    dataset = {
        "using-graph-uri": endpoint.default_graph,
        "using-named-graph-uri": [*filter(None, before | after)],
    }
    succeeded(endpoint.send("update", text, dataset if with_dataset else {}))
    expected = [
        Quad(one.subject, one.predicate, one.object, name and NamedNode(name))
        for name, triples in after.items()
        for one in triples
    ]
    assert_same_quads(endpoint.quads(), expected)
