"""`kg serve --auth`: who gets in."""

import base64
import json
from urllib.request import HTTPBasicAuthHandler, HTTPPasswordMgrWithDefaultRealm, build_opener

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.datastructures import Headers

from kg.doors.http.credentials import token_of
from kg.doors.http.server import check_address
from kg.model import limits
from kg.model.errors import KgError
from tests.originals.files import declared

UNAUTHENTICATED = 401, "E_UNAUTHENTICATED"
CLOSED = [
    "/api/v1/status",
    "/api/v1/remember",
    "/api/v1/commits/1",
    "/api/v1/originals/1/content",
    "/api/v1/openapi.json/../status",
    "/health/../api/v1/status",
    "/sparql",
    "/store?default",
    "/store/a",
    "/ontology",
    "/queries/a.csv",
    "/mcp",
    "/uploads/a/b",
    "/a-route-of-next-year",
]


def basic(text):
    return "Basic " + base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize("path", CLOSED)
def test_a_route_is_closed_and_offers_both_schemes(guarded, path):
    for method in ("GET", "POST", "PUT", "DELETE", "OPTIONS"):
        response = guarded.request(method, path)
        assert response.refusal == UNAUTHENTICATED
        offered = [one.split()[0] for one in response.headers.get_all("WWW-Authenticate")]
        assert sorted(offered) == ["Basic", "Bearer"]
        assert path != "/mcp" or offered[0] == "Bearer"


def test_health_and_descriptions_are_open_only_to_reading(guarded):
    assert guarded.get("/health").status == 200
    assert guarded.get("/.well-known/oauth-protected-resource").refusal == (404, "E_NOT_FOUND")
    described = guarded.get("/api/v1/openapi.json").json
    assert described["security"] == [{name: []} for name in described["components"]["securitySchemes"]]
    assert guarded.request("POST", "/api/v1/openapi.json").refusal == UNAUTHENTICATED


def test_a_token_goes_as_a_bearer_or_as_a_password(guarded, ada):
    for header in (f"bearer  {ada.token}", basic(f":{ada.token}"), basic(f"ben:zoë:{ada.token}")):
        assert guarded.get("/api/v1/status", {"Authorization": header}).json["caller"]["user"] == "ada"


def test_nothing_else_counts_as_a_token_and_no_refusal_repeats_it(guarded, ada):
    token = ada.token
    wrong = ["", "Bearer", token, f"Bearer {token}x", f"Digest {token}", f"Basic {token}", basic(token)]
    for header in [*wrong, basic(f"{token}:"), basic("ada:é"), "Bearer é", "Bearer a.b.c"]:
        response = guarded.get("/api/v1/status", {"Authorization": header})
        assert response.refusal == UNAUTHENTICATED and token not in response.message
    assert guarded.get("/api/v1/status", access_token=token).refusal == UNAUTHENTICATED


@given(st.sampled_from([b"", b"Basic ", b"Bearer "]), st.binary(max_size=20), st.booleans())
def test_any_header_is_a_token_or_a_clear_refusal(scheme, rest, encoded):
    header = scheme + (base64.b64encode(b":" + rest) if encoded else rest)
    try:
        token = token_of(Headers(raw=[(b"authorization", header)]))
    except KgError as error:
        assert error.status == 401
    else:
        assert token and token.isascii()


def test_a_client_that_waits_for_the_basic_challenge_gets_in(ada):
    passwords = HTTPPasswordMgrWithDefaultRealm()
    passwords.add_password(None, ada.url, "anyone", ada.token)
    client = build_opener(HTTPBasicAuthHandler(passwords))
    with client.open(f"{ada.url}/ontology") as ontology:
        assert b"Person" in ontology.read()
    with client.open(f"{ada.url}/sparql", b"query=ASK{}") as answer:
        assert json.load(answer)["boolean"]


def test_a_strangers_body_is_not_waited_for(guarded):
    promised = {"Content-Length": str(limits.REQUEST_BYTES)}
    assert guarded.request("POST", "/api/v1/remember", headers=promised).refusal == UNAUTHENTICATED
    assert guarded.request("PUT", "/uploads/unknown", headers=promised).refusal == (404, "E_NOT_FOUND")
    assert guarded.get("/health", promised).status == 200
    assert guarded.request("PUT", "/store?default", b" " * 8 * limits.MIB).refusal == UNAUTHENTICATED


def test_an_allowed_page_gets_its_preflight_and_can_read_the_challenge(guarded):
    page = {"Origin": "https://tools.example"}
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = guarded.request("OPTIONS", "/sparql", headers=page | asking)
    assert preflight.status == 200 and "authorization" in preflight.headers["Access-Control-Allow-Headers"]
    refused = guarded.get("/sparql", page)
    assert refused.status == 401 and refused.headers["Access-Control-Allow-Origin"] == page["Origin"]
    assert "WWW-Authenticate" in refused.headers["Access-Control-Expose-Headers"]


def test_behind_a_proxy_the_public_name_is_served_and_used_in_urls(ada):
    proxied = {"Host": "kg.example", "X-Forwarded-Proto": "https", "Origin": "https://kg.example"}
    issued = ada.post("preserve", headers=proxied, upload=declared(b"Proxied")).json
    assert issued["upload_url"].startswith("https://kg.example/uploads/")
    assert b"https://kg.example/sparql" in ada.get("/sparql", proxied).body
    assert ada.get("/sparql", proxied | {"Host": "kg.example:443"}).status == 200
    assert ada.get("/sparql", {"Host": "other.example"}).refusal == (403, "E_PERMISSION")


def test_a_ticket_needs_no_token_and_ends_with_the_role_or_the_token_behind_it(guarded):
    cy = guarded.user("cy", eng="editor")

    def upload(ticket):
        return guarded.request("PUT", f"/uploads/{ticket}", b"Minutes")

    used, in_team, personal = (
        cy.call("preserve", upload=declared(b"Minutes"), scope=scope)["ticket"]
        for scope in ("personal", "eng", "personal")
    )
    assert cy.get(f"/api/v1/{upload(used).json['ref']}/content").body == b"Minutes"
    guarded.admin("revoke", "cy", "eng")
    assert upload(in_team).refusal == (403, "E_PERMISSION")
    guarded.admin("token", "revoke", cy.token)
    assert upload(personal).status == 404 and cy.post("status").refusal == UNAUTHENTICATED


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1", "kg.example"])
def test_another_address_than_loopback_needs_auth(host):
    check_address(host, auth=True)
    with pytest.raises(KgError, match="--auth"):
        check_address(host, auth=False)
