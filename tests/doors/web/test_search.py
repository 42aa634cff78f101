import re

from playwright.sync_api import expect

from tests.support.browser import MARKUP, Visit
from tests.support.server import Server


def ask(visit, question):
    visit.page.get_by_role("searchbox").fill(question)
    visit.page.keyboard.press("Enter")
    visit.page.wait_for_url(lambda url: "q=" in url)
    return visit.settled().get_by_role("list", name="Hits").get_by_role("listitem")


def test_a_hit_shows_its_scope_date_trust_source_and_why_it_matched(visit):
    visit.open()
    visit.picture("search-start")
    hit = (hits := ask(visit, "Belgian rate for parcels")).first

    for part in ("tax adviser", "personal", "2025-04-14", "asserted", "wiki.tidewater.example", "its words"):
        expect(hit).to_contain_text(part)
    expect(hits.filter(has_text="Antwerp launch (Project)")).to_contain_text(re.compile(r"recorded \d{4}-"))
    hit.get_by_text("Matched by").click()
    expect(hit.get_by_text("% of its score").first).to_be_visible()
    visit.picture("search")


def test_a_question_is_answered_at_the_time_in_the_address(visit):
    expect(visit.open("search?q=who+owns+Ledger")).to_contain_text("Ledger owned by Carmen Ruiz")
    main = visit.open("search?q=who+owns+Ledger&at=2024-06")

    expect(main.get_by_role("link", name="Ledger owned by Idris Bello")).to_be_visible()
    expect(main).not_to_contain_text("owned by Carmen")


def test_hits_are_capped_and_say_so(visit):
    main = visit.open("search?q=Ledger&limit=2")
    expect(main.get_by_role("listitem")).to_have_count(2)
    expect(main).to_contain_text("Showing the best 2")
    main.get_by_role("link", name="Show more").click()
    expect(main.get_by_role("listitem")).to_have_count(6)


def test_a_newcomer_browses_by_kind_and_pages_through_the_notes(visit):
    main = visit.open()
    expect(main).to_contain_text("Showing the first 6")
    main.get_by_role("button", name="Show more").click()
    expect(main).to_contain_text("Tidewater Parcel runs last-mile delivery")
    main.get_by_role("link", name="System 3").click()
    expect(main.get_by_role("listitem")).to_contain_text(["Dispatch", "Ledger", "Tracker"])


def test_markup_in_a_note_a_name_a_source_or_a_question_is_text(visit, demo):
    entities = [{"name": f"Quokka {MARKUP}", "kind": "Topic", "description": MARKUP}]
    demo.call(
        "remember", text=f"quokka {MARKUP}", author=MARKUP, source="javascript:wasRun=1", entities=entities
    )
    visit.open()
    hits = ask(visit, f"quokka {MARKUP}")

    expect(hits.filter(has_text=f"by {MARKUP}")).to_contain_text("from javascript:wasRun=1")
    expect(visit.main.locator("a[href^='javascript']")).to_have_count(0)
    expect(visit.open("search?kind=Topic")).to_contain_text(f"Quokka {MARKUP}")


def test_an_empty_store_says_what_to_do_and_a_stopped_server_is_named(browser, directory):
    with Server(directory) as server, Visit(browser, server) as visit:
        expect(visit.open()).to_contain_text("No notes yet")
        ask(visit, "anything")
        expect(visit.main).to_contain_text("Nothing in the memory answers this")
        visit.refusals.add(400)
        expect(visit.open("search?q=x&at=last+spring").get_by_role("alert")).to_contain_text("ISO 8601")
        visit.refusals.add("ERR_CONNECTION_REFUSED")
        server.stop()
        visit.page.get_by_role("button", name="Try again").click()
        expect(visit.main.get_by_role("alert")).to_contain_text("The server does not answer")
