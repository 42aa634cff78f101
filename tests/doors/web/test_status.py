import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP, Visit
from tests.support.embedding_api import running_api
from tests.support.server import Server


def card(visit, name):
    return visit.main.get_by_role("region", name=name)


def test_the_owner_sees_what_is_degraded_first_and_then_every_figure(browser, directory):
    with (
        running_api() as api,
        Server(directory, embedder="any-model", embedder_url=api.url) as server,
        Visit(browser, server) as visit,
    ):
        server.call("create_scope", name="depot", description=MARKUP)
        server.call("remember", text="The vans left early.")
        server.call("recall", query="vans")
        server.call("wait_for_idle")
        expect(main := visit.open("status")).to_contain_text("Nothing is degraded")
        expect(main.locator(".tiles")).to_contain_text("Notes1")
        expect(main.get_by_role("row", name="depot")).to_contain_text(f"{MARKUP} admin owner")
        shown = {"Server": "any-model", "Speed": "% of reads", "Disk": "KiB", "Your calls": "remember 1"}
        for name, text in shown.items():
            expect(card(visit, name)).to_contain_text(text)
        visit.picture("status")

        api.next_replies += [(401, {}, {"error": {"message": "no such key"}})] * 100
        server.call("remember", text="The bikes left late.")
        server.call("wait_for_idle")
        main.get_by_role("button", name="Refresh").click()
        expect(main.get_by_role("alert")).to_contain_text("embedding failed")
        visit.picture("status-degraded")
        visit.page.set_viewport_size({"width": 380, "height": 700})
        visit.page.emulate_media(color_scheme="dark")
        visit.assert_fits()
        visit.picture("status-narrow")
        expect(visit.open("jobs").get_by_role("list", name="Queues")).to_contain_text("Index text by meaning")


@pytest.mark.slow
def test_a_reader_sees_their_role_and_no_figure_that_is_only_the_owners(browser, directory):
    with Server(directory, auth=True) as server, Visit(browser, server) as visit:
        server.admin("scope", "create", "depot")
        token = server.user("ada", depot="reader").token
        visit.open("status").locator("input[type=password]").fill(token)
        visit.page.keyboard.press("Enter")

        expect(card(visit, "Scopes").get_by_role("row", name="depot")).to_contain_text("reader ada")
        expect(card(visit, "Speed")).to_contain_text("None since the server started")
        expect(card(visit, "Speed")).not_to_contain_text("Cache")
