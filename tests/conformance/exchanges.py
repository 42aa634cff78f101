"""The tests of the protocol, the Graph Store and the service description."""

from http import HTTPStatus
from urllib.parse import quote

from pyoxigraph import NamedNode, QueryResultsFormat, RdfFormat, parse

from tests.conformance.comparing import assert_same_quads, rows_in
from tests.conformance.endpoints import succeeded
from tests.conformance.language import named_graphs
from tests.conformance.manifests import CNT, HT, MF, members

_SD = "http://www.w3.org/ns/sparql-service-description#"
_STATUS_NAMES = {status.phrase.replace(" ", ""): str(status.value) for status in HTTPStatus}


def check_exchanges(endpoint, case, _with_dataset):
    endpoint.hold(named_graphs(case.entry))
    location = ""
    for request in members(case.entry.value(MF.action), HT.requests):
        path = str(request.value(HT.absolutePath)).replace("/sparql/", "/sparql", 1)
        path = path.replace("/gsp", "/store", path.startswith("/gsp")).replace("$LOCATION$", quote(location))
        response = endpoint.request(
            str(request.value(HT.methodName)), path, _body(request), _headers(request)
        )
        expected = request.value(HT.resp)
        _check_response(response, expected)
        if expected.value(MF.expectedLocation):
            location = response.headers["Location"]


def _body(message):
    body = message.value(HT.body)
    return body and str(body.value(CNT.chars)).encode(str(body.value(CNT.characterEncoding)))


def _headers(message):
    return {
        str(one.value(HT.fieldName)): str(one.value(HT.fieldValue)) for one in members(message, HT.headers)
    }


def _check_response(response, expected):
    names = [status.identifier.fragment for status in expected[MF.expectedStatus]]
    starts = tuple(_STATUS_NAMES.get(name) or name.removeprefix("StatusCode")[0] for name in names)
    assert str(response.status).startswith(starts), f"{response.status}, not {names}: {response.body[:200]}"
    media_type = response.headers.get_content_type()
    if wanted := _headers(expected).get("content-type"):
        assert media_type == wanted.partition(";")[0], f"the reply is {media_type}"
    if body := _body(expected):
        assert_same_quads(parse(response.body, RdfFormat.TURTLE), parse(body, RdfFormat.TURTLE))
    format = str(expected.value(MF.expectedFormat))
    if format == "RDF":
        list(parse(response.body, RdfFormat.from_media_type(media_type)))
    elif format in ("boolean", "tabular"):
        answer = rows_in(response.body, QueryResultsFormat.from_media_type(media_type))
        assert isinstance(answer, bool) == (format == "boolean"), f"the reply is not {format}"
        if (boolean := expected.value(MF.expectedBoolean)) is not None:
            assert answer == boolean.value, f"the answer is {answer}"


def check_service_description(endpoint, case, _with_dataset):
    """The manifest only names these three tests."""
    response = succeeded(endpoint.request("GET", "/sparql", headers={"Accept": "text/turtle"}))
    url = f"http://127.0.0.1:{endpoint.port}/sparql"
    triples = list(parse(response.body, RdfFormat.TURTLE, base_iri=url))
    said = [(one.predicate.value.removeprefix(_SD), one.subject, one.object) for one in triples]
    assert said, "it is empty"
    if case.name.endswith("has-endpoint-triple"):
        assert any((name, end) == ("endpoint", NamedNode(url)) for name, _, end in said), "no sd:endpoint"
    if case.name.endswith("conforms-to-schema"):
        subjects = {name: {subject for other, subject, _ in said if other == name} for name, _, _ in said}
        for link, needed in (("defaultDataset", "defaultGraph"), ("namedGraph", "name")):
            ends = {end for name, _, end in said if name == link}
            assert ends <= subjects.get(needed, set()), f"an sd:{link} lacks its sd:{needed}"
        assert any(end == NamedNode(f"{_SD}Service") for _, _, end in said), "no sd:Service"
