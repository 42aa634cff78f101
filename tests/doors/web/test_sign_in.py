import json
from contextlib import closing

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.browser import NARROW_AND_DARK, Visit
from tests.support.issuer import Provider, payload
from tests.support.server import Server


@pytest.fixture(scope="module")
def issuer():
    with closing(Provider({}, seconds={})) as started:
        yield started


@pytest.fixture(scope="module")
def server(issuer, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("sign-in") / "data", auth=True, oidc=issuer.url) as started:
        yield started


@pytest.fixture
def visit(browser, server, issuer):
    with Visit(browser, server) as opened:
        opened.origins.append(issuer.url)
        yield opened


def token(issuer, server, user, **claims):
    return issuer.key.sign(payload(issuer, server.url, sub=user, **claims))


def paste(visit, text):
    visit.page.get_by_label("Token").fill(text)
    visit.page.keyboard.press("Enter")


def signed_in(visit, user):
    expect(visit.page.get_by_title("Signed in as")).to_have_text(user)
    return visit.settled()


def log_in(visit, user):
    page = visit.page
    page.get_by_role("button", name="Sign in at 127.0.0.1").click()
    page.get_by_placeholder("Enter any login").fill(user)
    page.get_by_placeholder("and password").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    return signed_in(visit, f"oidc:{user}")


def sign_out(visit):
    visit.page.get_by_role("button", name="Sign out").click()
    expect(visit.main).to_contain_text("You have signed out")


def held(visit):
    return visit.page.evaluate("JSON.parse(sessionStorage.getItem('kg.credential'))")


def make_due(visit):
    due = json.dumps(held(visit) | {"renewAt": 0})
    visit.page.evaluate("(due) => sessionStorage.setItem('kg.credential', due)", due)


def test_a_token_opens_the_page_that_was_asked_for_and_the_next_user_sees_nothing_of_it(visit, server):
    ada, bob = server.user("ada"), server.user("bob")
    ada.call("remember", text="The walrus is called Herbert.")
    visit.open("search?q=walrus")
    visit.picture("sign-in")
    visit.refusals.add(401)
    for text, reason in [("“kg_é”", "That is not a token"), ("kg_mistyped", "unknown or has been revoked")]:
        paste(visit, text)
        expect(visit.main.get_by_role("alert")).to_contain_text(reason)

    paste(visit, f" {ada.token} ")
    expect(signed_in(visit, "ada")).to_contain_text("Herbert")
    visit.picture("signed-in")
    assert ada.token not in visit.page.url + visit.page.evaluate("JSON.stringify(localStorage)")
    visit.page.evaluate("localStorage.setItem('draft', 'Herbert')")
    sign_out(visit)
    assert visit.page.evaluate("Object.keys({ ...localStorage, ...sessionStorage })") == ["kg.ending"]

    visit.open("search?q=walrus")
    paste(visit, bob.token)
    expect(signed_in(visit, "bob")).to_contain_text("Nothing in the memory answers this")

    server.admin("token", "revoke", "bob")
    visit.page.get_by_role("link", name="Review").click()
    expect(visit.main.get_by_role("alert")).to_contain_text("You were signed out. This token is unknown")
    assert held(visit) is None


@pytest.mark.slow
def test_a_readers_change_is_refused_with_the_role_that_it_needs(visit, server, issuer):
    lead = server.with_token(token(issuer, server, "lead"))
    lead.call("create_scope", name="eng")
    notes = [lead.call("remember", text=text, scope="eng")["note"]["ref"] for text in ("It is up.", "Down.")]
    lead.call("mark_contradiction", first=notes[0], second=notes[1], reason="Not both.")
    visit.open("review?queue=contradictions")
    paste(visit, token(issuer, server, "guest", kg_scopes=["eng:reader"]))

    visit.refusals.add(403)
    signed_in(visit, "oidc:guest").get_by_role("button", name="Forget").first.click()
    expect(visit.page.locator("#toasts")).to_contain_text("editor")
    visit.picture("review-refused")
    assert [lead.post("get", ref=note).status for note in notes] == [200, 200]


def test_the_issuer_signs_a_user_in_renews_their_token_and_revokes_it_at_sign_out(visit, server, issuer):
    server.with_token(token(issuer, server, "grace")).call("remember", text="The heron is called Agnes.")
    visit.open("search?q=heron")
    expect(log_in(visit, "grace")).to_contain_text("Agnes")
    assert visit.page.url == f"{server.url}/#/search?q=heron"

    first = held(visit)
    make_due(visit)
    expect(visit.open("search")).to_contain_text("Agnes")
    renewed = held(visit)
    assert renewed["token"] != first["token"]

    sign_out(visit)
    grant = {"grant_type": "refresh_token", "client_id": renewed["clientId"]}
    grant["refresh_token"] = renewed["refreshToken"]
    assert httpx2.post(f"{issuer.url}/token", data=grant, trust_env=False).json()["error"] == "invalid_grant"
    expect(log_in(visit, "alan")).to_contain_text("No notes yet")


@pytest.mark.slow
def test_with_a_named_client_each_failure_leads_back_to_sign_in_with_its_reason(browser, issuer, directory):
    with (
        Server(directory, auth=True, oidc=issuer.url, oidc_client_id="kg-cli") as server,
        Visit(browser, server, **NARROW_AND_DARK) as visit,
    ):
        visit.origins.append(issuer.url)
        visit.refusals.update([400, 401])
        alert = visit.main.get_by_role("alert")
        visit.page.goto(f"{server.url}/?code=unasked&state=unasked")
        expect(alert).to_contain_text("not started in this tab")

        visit.open("review").get_by_role("button", name="Sign in at").click()
        visit.page.get_by_role("link", name="Cancel").click()
        expect(alert).to_contain_text("End-User aborted")
        visit.assert_fits()
        visit.picture("sign-in-narrow")
        paste(visit, token(issuer, server, "late", exp=1))
        expect(alert).to_contain_text("has expired")

        expect(log_in(visit, "edith").get_by_role("heading", level=1)).to_have_text("Review")
        visit.assert_fits()
        visit.picture("signed-in-narrow")
        revoked = {"client_id": "kg-cli", "token": held(visit)["refreshToken"]}
        httpx2.post(f"{issuer.url}/token/revocation", data=revoked, trust_env=False).raise_for_status()
        make_due(visit)
        visit.page.get_by_role("link", name="Proposed").click()
        expect(alert).to_contain_text("You were signed out. The issuer gives no token")
