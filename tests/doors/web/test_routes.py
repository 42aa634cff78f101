import re
from contextlib import closing

import pytest

from kg.model import limits
from tests.support.issuer import KeyServer
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("routes") / "data", auth=True) as started:
        yield started


def policy(response):
    directives = map(str.split, response.headers["Content-Security-Policy"].split(";"))
    return {name: sources for name, *sources in directives}


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/", "text/html"),
        ("/static/app.js", "text/javascript"),
        ("/static/vendor/cytoscape/cytoscape.esm.min.mjs", "text/javascript"),
        ("/static/styles/base.css", "text/css"),
        ("/static/icon.svg", "image/svg+xml"),
    ],
)
def test_the_page_and_its_files_need_no_token_and_carry_the_policy(server, path, media_type):
    response, head = server.get(path), server.request("HEAD", path)

    assert (response.status, response.headers.get_content_type()) == (200, media_type)
    assert policy(response)["script-src"] == policy(response)["connect-src"] == ["'self'"]
    assert policy(response)["default-src"] == policy(response)["frame-ancestors"] == ["'none'"]
    assert (head.status, int(head.headers["Content-Length"])) == (200, len(response.body))
    assert policy(head) == policy(response)


def test_the_page_has_no_inline_script(server):
    page = server.get("/").body.decode()
    assert re.findall(r"<script[^>]*>(.*?)</script>", page, re.DOTALL) == [""]
    assert not re.search(r"\son\w+=", page)


def test_the_settings_say_only_how_to_sign_in_and_how_much_may_be_sent(server):
    sizes = {"request_bytes": limits.REQUEST_BYTES, "original_bytes": limits.ORIGINAL_BYTES}
    assert server.get("/static/settings.json").json == {"auth": True, "oidc": None, "limits": sizes}


@pytest.mark.parametrize(
    "path",
    [
        "../routes.py",
        "%2e%2e/routes.py",
        "..%2froutes.py",
        "..%5croutes.py",
        "views/../../routes.py",
        "",
        "views",
        "app.js%00",
        "x" * 5000,
        f"/{__file__}",
        __file__,
    ],
    ids=lambda path: path[-24:],
)
def test_a_path_that_is_no_file_inside_static_is_not_found(server, path):
    assert server.get(f"/static/{path}").refusal == (404, "E_NOT_FOUND")


@pytest.mark.parametrize("path", ["/", "/static/app.js", "/static/settings.json", "/health"])
def test_a_get_with_a_body_is_answered_and_so_is_the_next_request(server, path):
    with server.connect() as connection:
        for body in (b"x" * 300_000, None):
            connection.request("GET", path, body)
            response = connection.getresponse()
            assert (response.status, bool(response.read())) == (200, True)


def test_the_policy_gains_only_the_origins_of_the_issuers_usable_endpoints(directory):
    with closing(KeyServer()) as issuer, closing(KeyServer()) as tokens:
        issuer.metadata |= {
            "authorization_endpoint": f"{issuer.url}/authorize",
            "token_endpoint": f"{tokens.url}/token",
            "registration_endpoint": "https://*; script-src 'unsafe-inline'",
            "revocation_endpoint": "http://unencrypted.invalid/revoke",
            "userinfo_endpoint": "https://uncalled.invalid/me",
        }
        with Server(directory, auth=True, oidc=issuer.url) as server:
            pages = [server.get("/") for _ in range(5)]
            metadata = server.get("/static/settings.json").json["oidc"]["metadata"]

    assert set(policy(pages[-1])["connect-src"]) == {"'self'", issuer.url, tokens.url}
    assert policy(pages[-1])["script-src"] == ["'self'"]
    assert not {"registration_endpoint", "revocation_endpoint"} & metadata.keys()
    assert issuer.asked == ["/.well-known/openid-configuration"]


@pytest.mark.slow
def test_the_page_is_served_while_the_issuer_is_down(directory):
    with closing(KeyServer()) as issuer:
        issuer.status = 503
        with Server(directory, auth=True, oidc=issuer.url) as server:
            assert policy(server.get("/"))["connect-src"] == ["'self'", issuer.url]
            assert server.get("/static/settings.json").json["oidc"]["metadata"] is None
