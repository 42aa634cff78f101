import csv
import json
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP, NARROW_AND_DARK, Visit
from tests.support.server import Server

OWNER = 'SELECT ?owner ?name { [] rdfs:label "Ledger" ; kg:owned_by ?owner . ?owner rdfs:label ?name }'


def place(query, **parameters):
    return f"sparql?{urlencode({'query': query, **parameters})}"


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def write(visit, query):
    visit.main.get_by_role("textbox", name="SPARQL query").focus()
    visit.page.keyboard.press("Control+a")
    visit.page.keyboard.insert_text(query)


def run(visit, query=None):
    if query:
        write(visit, query)
    button(visit.main, "Run").click()
    return visit.settled().get_by_role("region", name="Results")


def download(visit, label):
    with visit.page.expect_download() as started:
        button(visit.main, label).click()
    return started.value.path().read_text(encoding="utf-8")


def test_a_linked_query_waits_for_run_follows_the_clocks_and_links_to_records(visit, demo):
    expect(visit.open(place(OWNER))).to_contain_text("Run the query to see")
    expect(visit.main.locator(".parseErrorIcon")).to_have_count(0)
    results = run(visit)
    expect(results).to_contain_text("Carmen Ruiz")

    visit.page.evaluate("location.hash += '&at=2024-06'")
    expect(results).to_contain_text("Idris Bello")
    assert "Idris Bello" in download(visit, "CSV")
    ref = demo.call("get", ref="Idris Bello")["ref"]
    expect(results.get_by_role("link", name=ref)).to_have_attribute("href", f"#/{ref}?at=2024-06")
    for view in ("Search", "SPARQL"):
        visit.page.get_by_role("link", name=view, exact=True).click()
        expect(visit.main.get_by_role("heading", level=1)).to_have_text(view)
    expect(results).to_contain_text("Idris Bello")

    visit.main.get_by_role("link", name="Employment history").click()
    expect(results.get_by_role("columnheader")).to_have_text(["person", "employer", "from", "until"])
    visit.picture("sparql")
    assert visit.page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_the_editor_completes_from_the_store_and_lets_tab_leave(visit, demo):
    turtle = "@prefix zoo: <http://zoo.example/> . zoo:Okapi a <http://www.w3.org/2002/07/owl#Class> ."
    demo.call("import_rdf", text=turtle)
    main, keyboard = visit.open("sparql"), visit.page.keyboard
    expect(run(visit)).to_contain_text("Carmen Ruiz")
    write(visit, "SELECT * { ?s a")
    for typed, completed in [(" kg:Sys", "kg:System"), (" ; kg:owned", "kg:owned_by")]:
        keyboard.type(typed)
        expect(main.get_by_role("option").first).to_have_text(completed)
        visit.picture("sparql-completion")
        keyboard.press("Enter")
    keyboard.type(" [] }")
    keyboard.press("Control+Enter")
    expect(main.get_by_role("region", name="Results")).to_contain_text("3 rows")
    keyboard.press("Tab")
    expect(button(main, "Run")).to_be_focused()

    write(visit, "ASK { ?s a")
    keyboard.type(" zoo:O")
    expect(main.get_by_role("option")).to_have_text(["zoo:Okapi"])
    expect(main.locator(".CodeMirror")).to_contain_text("PREFIX zoo: <http://zoo.example/>")


def test_the_editor_works_before_the_vocabulary_arrives(visit, demo):
    held = []
    visit.page.route("**/describe_ontology", lambda route: held.append(route))
    visit.page.goto(f"{demo.url}/#/sparql")
    write(visit, "SELECT * { ?s rdfs:label ?name ; a kg:Person }")
    expect(visit.main.locator(".CodeMirror")).to_contain_text("kg:Person")
    expect(visit.main.locator(".parseErrorIcon")).to_have_count(0)
    button(visit.main, "Run").click()
    [route] = held
    route.continue_()
    expect(visit.settled().get_by_role("region", name="Results")).to_contain_text("Carmen Ruiz")
    write(visit, "SELECT * { ?s a")
    visit.page.keyboard.type(" kg:Sys")
    expect(visit.main.get_by_role("option").first).to_have_text("kg:System")


def test_results_and_errors_are_text_and_downloads_are_safe(browser, demo):
    with Visit(browser, demo, **NARROW_AND_DARK) as visit:
        values = f'{json.dumps(MARKUP)} <javascript:wasRun=1> "=1+1" "chat"@fr "https://a.example/"'
        visit.open(place(f"SELECT * {{ VALUES ?x {{ {values} }} }}"))
        results = run(visit)
        cells = [MARKUP, "javascript:wasRun=1", "=1+1", "chat @fr", "https://a.example/"]
        expect(results.get_by_role("cell")).to_have_text(cells)
        expect(results.get_by_role("link")).to_have_count(0)
        visit.assert_fits()
        visit.picture("sparql-narrow")
        assert ["'=1+1"] in csv.reader(download(visit, "CSV").splitlines())
        assert len(json.loads(download(visit, "JSON"))["results"]["bindings"]) == len(cells)

        run(visit, "CONSTRUCT WHERE { ?s kg:owned_by ?o }")
        assert "owned_by" in download(visit, "Turtle")
        expect(run(visit, "ASK { ?s a kg:Person }")).to_contain_text("Yes")
        expect(run(visit, "SELECT * { ?s a kg:Unicorn }")).to_contain_text("Nothing matches")

        visit.refusals.add(400)
        alert = run(visit, "SELECT * {\n  ?s nope:p ?o }").get_by_role("alert")
        expect(alert).to_contain_text("line 2, column 6")
        expect(visit.main.locator(".fault")).to_have_text("nope:p")
        visit.page.set_viewport_size({"width": 1280, "height": 860})
        visit.picture("sparql-error")
        expect(run(visit, 'ASK { ?s ?p "<b id=planted>')).to_contain_text("<b id=planted>")


@pytest.mark.slow
def test_a_query_is_saved_and_run_with_parameters(visit):
    main = visit.open(place("SELECT ?name { $system kg:owned_by/rdfs:label ?name }"))
    button(main, "Save…").click()
    dialog = visit.page.get_by_role("dialog")
    dialog.get_by_label("Name", exact=True).fill(f"owner {MARKUP}")
    dialog.get_by_label("Type of system").select_option("ref")
    visit.picture("sparql-save")
    button(dialog, "Save").click()

    expect(main.get_by_role("navigation", name="Saved queries")).to_contain_text(f"owner {MARKUP}")
    main.get_by_label("$system").fill("Ledger")
    expect(run(visit).get_by_role("cell")).to_have_text(["Carmen Ruiz"])
    assert download(visit, "CSV").splitlines() == ['\ufeff"name"', '"Carmen Ruiz"']
    visit.picture("sparql-saved")
    visit.page.reload()
    expect(main.get_by_label("$system")).to_have_value("Ledger")
    main.get_by_role("link", name="owners", exact=True).click()
    expect(main.get_by_role("columnheader")).to_have_text(["system", "owner"])


@pytest.mark.slow
def test_an_update_runs_only_after_a_confirmation_and_only_now(visit, demo):
    update = "INSERT DATA { <urn:a> <urn:b> 1 }"
    visit.open(place(update, at="2024"))
    expect(run(visit)).to_contain_text("Go back to now")
    main, dialog = visit.open(place(update)), visit.page.get_by_role("dialog")
    for choice, said, is_there in [("Cancel", "was not run", False), ("Update", "Added 1 triple", True)]:
        run(visit)
        expect(dialog).to_contain_text("adds 1 triple and removes 0")
        button(dialog, choice).click()
        expect(main).to_contain_text(said)
        assert demo.call("sparql", query="ASK { <urn:a> <urn:b> 1 }")["boolean"] is is_there


@pytest.mark.parametrize("digits", [4, pytest.param(5, marks=pytest.mark.slow)])
def test_a_huge_result_is_capped_and_says_so_but_its_download_is_whole(visit, digits):
    tables = " ".join(f"VALUES ?d{n} {{ 0 1 2 3 4 5 6 7 8 9 }}" for n in range(digits))
    visit.open(place(f"SELECT * {{ {tables} }}"))
    results = run(visit)

    expect(results).to_contain_text("Only the first 1,000 rows")
    expect(results.locator("tbody tr")).to_have_count(100)
    button(results, "Show more").click()
    expect(results.locator("tbody tr")).to_have_count(200)
    assert len(download(visit, "CSV").splitlines()) == 1 + 10**digits


@pytest.mark.slow
def test_the_token_goes_along_and_nothing_is_left_after_signing_out(browser, directory):
    with Server(directory, auth=True) as server, Visit(browser, server) as visit:
        token = server.user("ada").token
        visit.open("sparql").get_by_label("Token").fill(token)
        visit.page.keyboard.press("Enter")
        expect(run(visit, 'SELECT ("quokka" AS ?x) {}')).to_contain_text("quokka")
        assert "quokka" in download(visit, "CSV")
        assert token not in visit.page.evaluate("JSON.stringify([localStorage, location.href])")

        button(visit.page, "Sign out").click()
        expect(visit.main).to_contain_text("You have signed out")
        left = visit.page.evaluate("JSON.stringify([localStorage, sessionStorage, location.href])")
        assert "quokka" not in left


@pytest.mark.slow
def test_a_query_reads_an_earlier_commit_and_one_that_is_stopped_shows_nothing(visit):
    depots = "SELECT ?name { [] kg:located_in [] ; rdfs:label ?name } ORDER BY ?name"
    visit.open(place(depots, as_of="commits/1"))
    expect(run(visit).get_by_role("cell")).to_have_text(["Tidewater Parcel"])
    assert "Waalhaven" not in download(visit, "CSV")

    main = visit.open(place(depots))
    visit.page.route("**/api/v1/sparql", lambda _: None, times=1)  # It is never answered.
    button(main, "Run").click()
    button(main, "Stop").click()
    expect(main).to_contain_text("Stopped.")
    expect(run(visit).get_by_role("cell")).to_have_text(["Tidewater Parcel", "Waalhaven depot"])
