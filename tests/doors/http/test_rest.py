from urllib.parse import quote

import jsonschema
import pytest
from openapi_spec_validator import validate

from kg.doors.catalog import catalog

NAME = 'Zoë "}{" 北京 & Co/1?'


@pytest.fixture(scope="module")
def written(server):
    return server.call(
        "remember",
        text="The quokka joined in March.",
        entities=[{"name": NAME, "kind": "Organization"}],
        facts=[{"subject": NAME, "predicate": "founded_in", "value": 1999}],
    )


def test_health_answers(server):
    assert server.get("/health").json["status"] == "ok"


def test_a_read_gives_the_same_by_get_and_by_post(server, written):
    arguments = {"subject": NAME, "limit": 5, "include_inactive": True, "scopes": ["personal", "other"]}
    reply = server.get("/api/v1/list_facts", **arguments).json
    assert reply == server.call("list_facts", **arguments)
    assert [fact["value"] for fact in reply["facts"]] == [1999]


def test_a_record_is_at_its_ref_its_iri_and_its_name(server, written):
    entity = written["entities"][0]
    for ref in (entity["ref"], entity["iri"], quote(NAME)):
        assert server.get(f"/api/v1/{ref}").json["name"] == NAME
    for ref in (written["note"]["ref"], written["facts"][0]["ref"], written["commit"]):
        assert server.get(f"/api/v1/{ref}").json["ref"] == ref
    assert server.get(f"/api/v1/{entity['ref']}", as_of="2001").refusal == (404, "E_NOT_FOUND")


def test_the_project_header_chooses_the_scope_in_either_encoding(server):
    reply = server.post("remember", headers={"KG-Project": "café".encode()}, text="The axolotl is here.").json
    assert reply["scope"] == "project"
    assert (
        server.get("/api/v1/recall", {"KG-Project": "café"}, query="axolotl").json["hits"][0]["scope"]
        == "project"
    )
    assert server.get("/api/v1/recall", {"KG-Project": "other"}, query="axolotl").json["hits"] == []


def test_an_argument_in_the_url_of_a_post_counts(server):
    assert server.post("remember?dry_run=true", text="Only a rehearsal").json["commit"] is None


def test_a_body_with_a_bom_or_no_body_is_fine(server):
    assert server.request("POST", "/api/v1/status").status == 200
    assert server.request("POST", "/api/v1/list-facts", b'\xef\xbb\xbf{"limit": 1}\r\n').status == 200


@pytest.mark.parametrize(
    ("method", "path", "body", "refusal", "said"),
    [
        ("POST", "/api/v1/remember", b'{"text": "x",\n}', (400, "E_VALIDATION"), "line"),
        ("POST", "/api/v1/remember", b'["x"]', (400, "E_VALIDATION"), "JSON object"),
        ("POST", "/api/v1/remember", b'{"text": "\xff"}', (400, "E_VALIDATION"), "UTF-8"),
        ("POST", "/api/v1/remember", b'{"text": "\\ud800"}', (400, "E_VALIDATION"), "Unicode"),
        ("POST", "/api/v1/remember", b'{"\\ud800": 1}', (400, "E_VALIDATION"), "Unicode"),
        ("POST", "/api/v1/remember", b'{"txet": "x"}', (400, "E_VALIDATION"), "text"),
        (
            "POST",
            "/api/v1/remember",
            b'{"text": "x", "observed_at": "May"}',
            (400, "E_VALIDATION"),
            "ISO 8601",
        ),
        ("POST", "/api/v1/remember?text=y", b'{"text": "x"}', (400, "E_VALIDATION"), "twice"),
        pytest.param("POST", "/api/v1/remember", b"[" * 100_000, (413, "E_TOO_LARGE"), "nests", id="deep"),
        ("POST", "/api/v1/remeber", b"{}", (404, "E_NOT_FOUND"), "remember"),
        ("GET", "/api/v1/recal?query=x", None, (404, "E_NOT_FOUND"), "recall"),
        ("GET", "/api/v1/recall?query=%FF", None, (400, "E_VALIDATION"), "UTF-8"),
        ("GET", "/api/v1/recall?query=x&limit=many", None, (400, "E_VALIDATION"), "limit"),
        ("GET", "/api/v1/", None, (404, "E_NOT_FOUND"), "list_operations"),
        ("GET", "/api/v1/facts/01ARZ3NDEKTSV4RRFFQ69G5FAV", None, (404, "E_NOT_FOUND"), "01ARZ3"),
        ("GET", "/api/v1/remember?text=x", None, (405, "E_VALIDATION"), "POST"),
        ("GET", "/api/v1/call_operation?name=status", None, (405, "E_VALIDATION"), "POST"),
        ("DELETE", "/api/v1/status", None, (405, "E_VALIDATION"), "POST"),
        ("GET", "/mcp", None, (405, "E_VALIDATION"), "POST"),
        ("GET", "/nowhere", None, (404, "E_NOT_FOUND"), "/sparql"),
    ],
)
def test_a_bad_request_gets_the_documented_error_and_changes_nothing(
    server, method, path, body, refusal, said
):
    commits = "SELECT (COUNT(*) AS ?n) { ?commit kgs:number ?number }"
    before = server.call("sparql", query=commits)
    response = server.request(method, path, body)
    assert response.refusal == refusal and said in response.message
    assert set(response.json["error"]) == {"code", "message", "details"}
    assert server.call("sparql", query=commits) == before


def test_the_openapi_document_is_valid_and_has_every_operation(server):
    document = server.get("/api/v1/openapi.json").json
    validate(document)
    for entry in catalog().values():
        methods = {"read": {"get", "post"}, "operator": set()}.get(entry.effect, {"post"})
        assert set(document["paths"].get(f"/api/v1/{entry.name}", ())) == methods


def test_real_replies_conform_to_the_openapi_document(server, written):
    document = server.get("/api/v1/openapi.json").json
    replies = [
        ("remember", written),
        ("get", server.call("get", ref=NAME)),
        ("get", server.call("get", ref=written["note"]["ref"])),
        ("list_facts", server.call("list_facts", subject=NAME)),
        ("recall", server.call("recall", query="quokka")),
        ("sparql", server.call("sparql", query="ASK {}")),
        ("describe_ontology", server.call("describe_ontology")),
        ("list_operations", server.call("list_operations")),
        ("status", server.call("status")),
    ]
    for operation, reply in replies:
        content = document["paths"][f"/api/v1/{operation}"]["post"]["responses"]["200"]["content"]
        jsonschema.validate(
            reply, content["application/json"]["schema"] | {"components": document["components"]}
        )
