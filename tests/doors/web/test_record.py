import hashlib
import random
import re
from string import ascii_lowercase
from urllib.parse import quote, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP, NARROW_AND_DARK, Visit
from tests.support.server import Server


def card(visit, title):
    return visit.main.get_by_role("region", name=title, exact=True)


def title(visit):
    return visit.main.get_by_role("heading", level=1)


def test_an_entity_shows_its_facts_both_ways_and_its_timeline_leads_into_the_past(visit):
    visit.open("Ledger")
    facts, timeline = card(visit, "Facts"), card(visit, "Timeline")
    expect(facts).to_contain_text("owned by Carmen Ruiz")
    expect(facts).to_contain_text("Antwerp launch depends on Ledger")
    expect(facts).not_to_contain_text("MongoDB")
    expect(timeline.get_by_role("listitem").filter(has_text="MongoDB")).to_contain_text("to 2024-09-16")
    expect(card(visit, "Notes that mention it")).to_contain_text("by Maren Holt")
    visit.picture("entity")
    timeline.get_by_text("What has pointed to it").click()
    expect(timeline.get_by_role("listitem").filter(has_text="Antwerp launch")).to_contain_text("2025-03-03")

    timeline.get_by_role("link", name="start of: Ledger depends on MongoDB").click()
    expect(facts).to_contain_text("owned by Idris Bello")
    expect(card(visit, "Graph")).to_contain_text("MongoDB")
    expect(visit.main.get_by_role("button", name="Forget")).to_be_disabled()
    visit.page.get_by_role("button", name="Switch between light and dark").click()
    visit.picture("entity-past")

    visit.page.get_by_role("link", name="As known then, at commits/1", exact=True).click()
    expect(facts).to_contain_text("owned by Carmen Ruiz")
    expect(facts).not_to_contain_text("Handbook")


def test_the_graph_expands_by_a_click_and_by_keyboard(visit):
    visit.open("Rotterdam")
    graph = card(visit, "Graph")
    graph.get_by_text("The 3 nodes as a list").press("Enter")
    (button := graph.get_by_role("button", name="Expand Tidewater Parcel")).press("Enter")
    expect(graph.get_by_role("link", name="Yuki Sato")).to_be_visible()
    expect(button).to_be_focused()

    where = "(box, ref) => box._cyreg.cy.$id(ref).renderedPosition()"
    picture, yuki = graph.get_by_role("img"), visit.server.call("get", ref="Yuki Sato")["ref"]
    picture.click(position=picture.evaluate(where, yuki))
    expect(graph.get_by_role("status")).to_contain_text("Yuki Sato has 3 neighbours")
    expect(graph.get_by_role("link", name="Dispatch")).to_be_visible()
    visit.picture("entity-expanded")


def test_a_fact_leads_to_its_note_and_its_commit_and_markup_stays_text_on_a_narrow_window(browser, demo):
    name = f"Wombat {MARKUP}"
    identifiers = [{"type": "site", "value": "javascript:wasRun=1"}]
    written = demo.call(
        "remember",
        text=f"Seen: {MARKUP}",
        author="Yuki Sato",
        metadata={"seen": MARKUP},
        entities=[{"name": name, "kind": "Topic", "identifiers": identifiers, "properties": {"a": MARKUP}}],
        facts=[
            {"subject": name, "predicate": "related_to", "object": "Redis", "evidence": f"Seen: {MARKUP}"}
        ],
    )
    with Visit(browser, demo, **NARROW_AND_DARK) as visit:

        def arrives_at(heading, picture):
            expect(title(visit)).to_contain_text(heading)
            expect(visit.settled()).to_contain_text(MARKUP)
            expect(visit.main.locator("a[href^='javascript']")).to_have_count(0)
            visit.assert_fits()
            visit.picture(picture)

        visit.open(quote(written["entities"][0]["iri"]))
        arrives_at(name, "entity-narrow")
        card(visit, "Timeline").get_by_role("link", name="Redis", exact=True).click()
        arrives_at("related to", "fact-narrow")
        expect(visit.main.get_by_label("Evidence")).to_have_text(f"Seen: {MARKUP}")
        card(visit, "Why it is believed").get_by_role("link", name="Seen:").click()
        arrives_at("A note by Yuki Sato", "note-narrow")
        expect(card(visit, "Facts stated with it")).to_contain_text("related to Redis")
        card(visit, "Details").get_by_role("link", name=written["commit"]).click()
        arrives_at("Commit", "commit-narrow")


def test_a_fact_is_retracted_and_then_forgotten_from_its_page(visit, demo):
    stated = {"subject": "Redis", "predicate": "has_status", "value": "on trial", "valid_from": "2024"}
    [fact] = demo.call("remember", facts=[stated])["facts"]
    dialog = visit.page.get_by_role("dialog")
    visit.open(fact["ref"]).get_by_role("button", name="Retract").click()
    dialog.get_by_label("Ended on").fill("2024-06-01")
    dialog.get_by_role("button", name="Retract").click()
    expect(card(visit, "Details")).to_contain_text("2024-01-01 to 2024-06-01")

    visit.settled().get_by_role("button", name="Forget").click()
    dialog.get_by_role("button", name="Forget for good").click()
    expect(title(visit)).to_have_text("Search")
    assert demo.post("get", ref=fact["ref"]).status == 404


@pytest.mark.slow
def test_a_record_that_is_not_there_says_why(visit, demo):
    visit.refusals |= {400, 404}
    expect(visit.open("Waalhaven%20depot?as_of=commits/1")).to_contain_text("was not in the memory")
    visit.picture("record-not-yet")
    visit.main.get_by_role("link", name="Show it as first known").click()
    expect(card(visit, "Properties")).to_contain_text("12")
    expect(visit.open("Ledger?as_of=commits/9999")).to_contain_text("There is no commits/9999")
    expect(visit.open("Ledgr")).to_contain_text("Did you mean Ledger?")

    demo.call("remember", entities=[{"name": "Numbat", "kind": kind} for kind in ("Topic", "Project")])
    expect(visit.open("Numbat").get_by_role("listitem")).to_have_count(2)
    note = demo.call("remember", text="A numbat's secret")["note"]["ref"]
    demo.call("forget", ref=note, reason="It was private")
    expect(visit.open(note)).to_contain_text("The reason given: It was private")
    query = "SELECT ?it { ?it kgs:forgot [] ; kgs:reason 'It was private' }"
    [[tombstone]] = demo.call("sparql", query=query)["rows"]
    expect(visit.open(quote(tombstone))).to_contain_text("This is all that is left of it")
    visit.picture("tombstone")


@pytest.mark.slow
def test_documents_sessions_sources_and_imported_things_have_pages(visit, demo):
    demo.call("session_start", session="bilby")
    demo.call("session_add_turn", session="bilby", role="user", text=MARKUP)
    visit.open("bilby")
    expect(card(visit, "Turns")).to_contain_text(MARKUP)
    visit.picture("session")
    source = demo.call("record_source", ref="Redis", connector="wiki", url="https://wiki.example/redis")
    expect(visit.open(source["ref"]).get_by_role("link", name="wiki.example/redis").first).to_be_visible()
    visit.picture("source")

    turtle = "@prefix : <http://zoo.example/#> . :bo a :Bilby ; :weighs 2 ; :eats :seed . :seed a :Food ."
    demo.call("import_rdf", text=turtle, format="turtle")
    visit.open(quote("http://zoo.example/#bo"))
    expect(card(visit, "Facts")).to_contain_text("eats seed imported")
    expect(card(visit, "Properties")).to_contain_text("weighs")
    visit.picture("entity-imported")
    link = visit.open("Handbook").get_by_role("link", name="Read the document")
    expect(link).to_have_attribute("href", re.compile(r"^#/documents\?ref=entities"))


@pytest.mark.slow
def test_an_original_is_only_a_download_and_that_carries_the_token(browser, directory):
    content = MARKUP.encode()
    upload = {"filename": "page.html", "media_type": "text/html", "size": len(content)}
    with Server(directory, auth=True) as server, Visit(browser, server) as visit:
        ada = server.user("ada")
        ticket = ada.call("preserve", upload=upload | {"sha256": hashlib.sha256(content).hexdigest()})
        ref = ada.request("PUT", urlsplit(ticket["upload_url"]).path, content).json["ref"]
        visit.open(ref).get_by_label("Token").fill(ada.token)
        visit.page.keyboard.press("Enter")
        with visit.page.expect_download() as saved:
            visit.main.get_by_role("button", name="Download").click()

        assert (saved.value.suggested_filename, saved.value.path().read_bytes()) == ("page.html", content)
        visit.picture("original")


@pytest.mark.slow
def test_an_entity_with_ten_thousand_neighbours_is_paged_and_capped_and_says_so(browser, directory):
    with Server(directory) as server, Visit(browser, server) as visit:
        server.call("remember", entities=[{"name": "Hub", "kind": "Project"}])
        chance = random.Random(0)
        for _ in range(20):  # Names that are alike would each be compared with the others.
            names = ["".join(chance.choices(ascii_lowercase, k=10)).title() for _ in range(500)]
            server.call(
                "remember",
                entities=[{"name": name, "kind": "Person"} for name in names],
                facts=[{"subject": name, "predicate": "member_of", "object": "Hub"} for name in names],
            )
        visit.open("Hub")
        facts, graph = card(visit, "Facts"), card(visit, "Graph")
        expect(graph).to_contain_text("Capped at 16 neighbours of Hub, which has more")
        expect(card(visit, "History")).to_contain_text("and 497 more")
        for listing in (facts, card(visit, "History")):
            listing.get_by_role("button", name="Show more").click()
        expect(card(visit, "History")).to_contain_text("Showing the first 8")
        expect(facts).to_contain_text("Showing the first 24")

        graph.get_by_text("nodes as a list").click()
        for shown in (*range(32, 120, 16), 119):
            graph.get_by_role("button", name="Expand Hub").click()
            expect(graph).to_contain_text(f"Capped at {shown} neighbours")
        expect(graph).to_contain_text("The picture is capped at 120 nodes")
        expect(graph.get_by_role("listitem")).to_have_count(120)
        visit.picture("entity-hub")


@pytest.mark.slow
def test_odd_names_and_iris_lead_to_their_pages_under_another_base(browser, directory):
    with Server(directory, base="https://kg.example/team/") as server, Visit(browser, server) as visit:
        names = ["What? #1 50% a/b", "100%25", "status"]
        written = server.call("remember", entities=[{"name": name, "kind": "Topic"} for name in names])
        server.call("import_rdf", text="<http://z.example/a?b=%20#c> a <urn:Odd> ; <urn:size> 1 .")
        places = {name: name for name in names[:2]} | {"http://z.example/a?b=%20#c": "c"}
        for place, heading in (places | {written["entities"][2]["iri"]: "status"}).items():
            visit.open(quote(place))
            expect(title(visit)).to_have_text(heading)

        visit.refusals.add(404)
        visit.open("statu").get_by_role("link", name="Did you mean status?").click()
        expect(title(visit)).to_have_text("status")
        visit.open(quote("https://kg.example/team/term#works_at"))
        expect(title(visit)).to_have_text("works_at")


@pytest.mark.slow
def test_pins_insights_summaries_and_queries_name_what_they_are_about_and_can_be_forgotten(visit, demo):
    said = f"Mind the quoll. {MARKUP}"
    pages = [
        (demo.call("pin", text=said), {}),
        (demo.call("add_insight", text=said, sources=["Tracker"]), {"It rests on": "Tracker"}),
        (demo.call("set_summary", ref="Redis", text=said), {"About": "Redis"}),
        (demo.call("save_query", name="quoll", description=said, query="ASK {}"), {}),
    ]
    for written, links in pages:
        expect(visit.open(written["ref"])).to_contain_text(said)
        for heading, name in links.items():
            expect(card(visit, heading).get_by_role("link")).to_have_text(name)
        visit.picture(written["ref"].split("/")[0])
        visit.main.get_by_role("button", name="Forget").click()
        visit.page.get_by_role("button", name="Forget for good").click()
        expect(title(visit)).to_have_text("Search")
        assert demo.post("get", ref=written["ref"]).status == 404


@pytest.mark.slow
def test_a_proposal_is_promoted_from_its_page(visit, demo):
    ref = demo.call("review", type="proposed")["items"][0]["ref"]
    (promote := visit.open(ref).get_by_role("button", name="Promote")).click()
    expect(promote).to_have_count(0)
    expect(visit.settled().locator(".record-heading")).to_contain_text("asserted")
    assert demo.call("get", ref=ref)["trust"] == "asserted"
