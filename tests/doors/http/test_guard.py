"""Every request here goes to the test's own server; the foreign names are only header values."""

import pytest

from kg.model import limits

ROUTES = ["/health", "/api/v1/status", "/api/v1/openapi.json", "/sparql?query=ASK%7B%7D", "/mcp", "/nowhere"]


@pytest.mark.parametrize("path", ROUTES)
@pytest.mark.parametrize("method", ["GET", "POST", "OPTIONS"])
def test_every_route_refuses_a_foreign_host_or_origin(server, method, path):
    for headers in ({"Host": "evil.example"}, {"Origin": "https://evil.example"}):
        assert server.request(method, path, headers=headers).refusal == (403, "E_PERMISSION")


@pytest.mark.parametrize(
    "host",
    [
        "",
        "localhost.evil.example",
        "127.0.0.1.evil.example",
        "evil.example@localhost",
        "localhost/x",
        "localhost:x",
        "[::1",
    ],
)
def test_a_host_that_only_looks_like_ours_is_refused(server, host):
    assert server.get("/health", {"Host": host}).refusal == (403, "E_PERMISSION")


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST:8710", "[::1]:8710", "kg.example", "kg.example:443"]
)
def test_loopback_and_allowed_hosts_are_served(server, host):
    assert server.get("/health", {"Host": host}).status == 200


def test_only_our_own_pages_and_allowed_origins_may_call(server):
    for origin in (server.url, f"http://localhost:{server.port}", "https://tools.example"):
        assert server.get("/health", {"Origin": origin}).status == 200
    for origin in (
        "null",
        "",
        f"http://127.0.0.1:{server.port + 1}",
        "http://tools.example",
        f"{server.url}.example",
    ):
        response = server.post("remember", headers={"Origin": origin}, text="Planted wombat")
        assert response.refusal == (403, "E_PERMISSION") and "allowed_origins" in response.message
    assert server.call("recall", query="wombat")["hits"] == []


@pytest.mark.parametrize("path", ["/api/v1/remember", "/sparql", "/mcp"])
def test_a_body_that_is_declared_too_large_is_refused_unread(server, path):
    response = server.request("POST", path, headers={"Content-Length": str(limits.REQUEST_BYTES + 1)})
    assert response.refusal == (413, "E_TOO_LARGE")


@pytest.mark.parametrize("declared", [{}, {"Content-Length": str(limits.REQUEST_BYTES + 8 * limits.MIB)}])
def test_a_client_that_sends_too_much_still_gets_to_read_the_error(server, declared):
    chunks = (b" " * limits.MIB for _ in range(limits.REQUEST_BYTES // limits.MIB + 8))
    assert server.request("POST", "/api/v1/remember", chunks, declared).refusal == (413, "E_TOO_LARGE")
