import gzip
import random
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pyoxigraph import RdfFormat, parse

from kg.model import limits
from tests.support.browser import MARKUP, NARROW_AND_DARK, Visit
from tests.support.server import Server

PREFIXES = """@prefix : <http://example.org/fleet#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
FLEET = f"""{PREFIXES}<http://example.org/fleet> a owl:Ontology ; owl:imports <http://example.org/roads> .
:Vehicle a owl:Class ; rdfs:comment '{MARKUP}' . :Van rdfs:subClassOf :Vehicle .
:Cooler rdfs:subClassOf :Van . :Hen rdfs:subClassOf :Egg . :Egg rdfs:subClassOf :Hen . :frosty a :Cooler .
"""


def give(visit, name, content):
    """The outcome of importing this file."""
    file = content if isinstance(content, Path) else {"name": name, "mimeType": "", "buffer": content}
    visit.main.locator("input[type=file]").set_input_files(file)
    expect(outcome := visit.main.get_by_role("article", name=name)).to_be_visible()
    visit.settled()
    return outcome


def link(visit, name):
    return visit.main.get_by_role("link", name=name, exact=True)


def test_an_ontology_is_dropped_in_and_its_tree_is_walked_by_keyboard(visit):
    main = visit.open("ontology?tab=import")
    dropped = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'fleet.ttl')); return d }"
    main.locator(".drop").dispatch_event("drop", {"dataTransfer": visit.page.evaluate_handle(dropped, FLEET)})
    expect(main.get_by_role("article")).to_contain_text("Imported into the vocabulary")
    expect(main.get_by_role("article")).to_contain_text("http://example.org/roads")
    expect(main.get_by_role("list", name="Graphs")).to_contain_text("example.org/fleet vocabulary")
    visit.picture("ontology-import")

    link(visit, "See the kinds").click()
    vehicle = main.locator(".kind", has=visit.page.get_by_role("link", name="Vehicle", exact=True))
    expect(vehicle).to_contain_text(MARKUP)
    expect(vehicle).to_contain_text("1 entity")
    for name, times in {"Hen": 1, "Egg": 1, "Cooler": 0}.items():
        expect(link(visit, name)).to_have_count(times)
    (toggle := main.get_by_role("button", name="Kinds of Van")).press("ArrowRight")
    expect(link(visit, "Cooler")).to_be_visible()
    visit.picture("ontology")
    toggle.press("Enter")
    expect(toggle).to_have_attribute("aria-expanded", "false")
    expect(toggle).to_be_focused()

    main.get_by_role("searchbox").press_sequentially("cool")
    expect(main.get_by_role("listitem")).to_have_count(1)
    link(visit, "Cooler").click()
    expect(main.get_by_role("heading", level=1)).to_have_text("Cooler")
    visit.page.go_back()
    expect(main.get_by_role("searchbox")).to_have_value("cool")
    link(visit, "1 entity").click()
    expect(main.get_by_role("listitem")).to_contain_text("frosty")


@pytest.mark.slow
def test_a_file_goes_into_a_scope_or_is_only_checked_or_is_refused_with_its_line(visit, demo):
    visit.refusals.add(400)
    main, data = visit.open("ontology?tab=import"), f"{PREFIXES}:Barge a owl:Class ."
    expect(give(visit, "bad.ttl", f"{data}\n:a :b .".encode()).get_by_role("alert")).to_contain_text("line 4")
    main.get_by_label("Only check it").check()
    expect(give(visit, MARKUP, data.encode())).to_contain_text("Nothing was changed")
    main.get_by_label("Only check it").uncheck()
    main.get_by_label("Where it goes").select_option("personal")

    outcome = give(visit, "barge.ttl.gz", gzip.compress(data.encode("utf-16")))
    expect(outcome).to_contain_text("Imported into the scope personal")
    expect(outcome).to_contain_text("1 triple: 1 added")
    assert demo.post("describe_term", name="Barge").status == 404


def test_a_term_shows_its_family_and_its_shape_in_words(visit, demo):
    schema = {"properties": {"level": {"type": "integer", "minimum": 1}}, "required": ["level"]}
    demo.call("define_kind", name="Courier", description=MARKUP, parent="Person", property_schema=schema)
    main = visit.open("ontology?term=Courier")
    expect(main).to_contain_text(MARKUP)
    expect(main.get_by_role("list", name="Rules")).to_contain_text("level integer, minimum 1 required")
    visit.picture("ontology-kind")
    visit.page.set_viewport_size(NARROW_AND_DARK["viewport"])
    main.get_by_text("As SHACL").click()
    visit.assert_fits()
    link(visit, "Person").click()
    expect(main).to_contain_text("https://schema.org/Person")
    link(visit, "works_at").click()
    expect(main).to_contain_text("The object must be of kind Organization.")
    link(visit, "All predicates").click()
    expect(main.get_by_role("row", name="works_at")).to_contain_text("Person → Organization")
    visit.refusals.add(404)
    expect(visit.open("ontology?term=Persno").get_by_role("alert")).to_contain_text("Person")


def test_the_export_is_saved_in_the_chosen_format_and_has_an_address(visit, demo):
    main = visit.open("ontology?tab=export")
    main.get_by_label("Format").select_option("RDF/XML")
    for individuals in (False, True):
        main.get_by_label("With individuals").set_checked(individuals)
        with visit.page.expect_download() as saving:
            main.get_by_role("button", name="Download").click()
        objects = {str(quad.object) for quad in parse(path=saving.value.path(), format=RdfFormat.RDF_XML)}
        served = demo.get(main.get_by_label("Open from URL").input_value().removeprefix(demo.url))

        assert saving.value.suggested_filename == "ontology.owl" and served.status == 200
        assert ('"Ledger"' in objects) == (b'"Ledger"' in served.body) == individuals
    visit.picture("ontology-export")


def test_violations_are_capped_and_lead_to_their_records(visit, demo):
    names = [f"Crate {number} {MARKUP}" for number in range(3)]
    facts = [{"subject": name, "predicate": "steers", "object": "Ledger"} for name in names]
    demo.call("remember", entities=[{"name": name, "kind": "Product"} for name in names], facts=facts)
    expect(visit.open("ontology?tab=validation")).to_contain_text("fits the vocabulary's rules")
    demo.call("define_predicate", name="steers", description="Is at the helm of.", subject_kinds=["Person"])

    main = visit.open("ontology?tab=validation&limit=2")
    expect(main).to_contain_text("3 violations")
    expect(main).to_contain_text("Showing the first 2")
    visit.picture("ontology-validation")
    link(visit, "Show more").click()
    expect(main.get_by_role("listitem")).to_have_count(3)
    ref = demo.call("get", ref=names[0])["ref"]
    expect(link(visit, names[0])).to_have_attribute("href", f"#/{ref}")
    link(visit, "See the rule").first.click()
    expect(main.get_by_role("heading", level=1)).to_have_text("steers")


@pytest.mark.slow
def test_every_part_fits_a_narrow_window(browser, demo):
    with Visit(browser, demo, **NARROW_AND_DARK) as visit:
        main = visit.open("ontology")
        for tab in ("Kinds", "Predicates", "Import", "Export", "Validation"):
            (chosen := main.get_by_role("navigation").get_by_role("link", name=tab)).click()
            expect(chosen).to_have_attribute("aria-current", "page")
            visit.settled()
            visit.assert_fits()
            visit.picture(f"ontology-narrow-{tab.lower()}")


@pytest.mark.slow
def test_a_file_over_the_request_limit_is_gzipped_or_else_refused(visit, tmp_path):
    size = limits.REQUEST_BYTES * 3 // 4
    (roomy := tmp_path / "roomy.nt").write_text("# padding\n" * (size // 10) + "<urn:a> <urn:b> <urn:c> .")
    (dense := tmp_path / "dense.nt").write_bytes(random.Random(0).randbytes(size))
    visit.open("ontology?tab=import")

    expect(give(visit, roomy.name, roomy)).to_contain_text("1 triple: 1 added")
    expect(give(visit, dense.name, dense)).to_contain_text(f"one import takes {size / limits.MIB:.1f} MiB")


@pytest.mark.slow
def test_real_ontologies_are_shown_whole_a_page_at_a_time(browser, directory, test_data):
    with Server(directory) as server, Visit(browser, server) as visit:
        main = visit.open("ontology?tab=import")
        for name in ("ro.owl", "gistCore.ttl"):
            expect(give(visit, name, test_data / "ontologies" / name)).to_contain_text("into the vocabulary")
        visit.picture("ontology-large-import")
        expect(visit.open("ontology")).not_to_contain_text("too large")
        main.get_by_role("button", name="Kinds of Category").click()
        visit.picture("ontology-large")
        expect(visit.open("ontology?tab=predicates")).to_contain_text("Showing the first 100 of")
        main.get_by_role("searchbox").fill("RO_0002211")
        link(visit, "regulates").click()
        expect(link(visit, "positively_regulates")).to_be_visible()
        visit.picture("ontology-large-term")


@pytest.mark.slow
def test_a_vocabulary_too_large_to_load_says_so_and_is_searched_on_the_server(browser, directory):
    comment = "One of very many sorts of vehicle, each of which has a long description. " * 2
    classes = "".join(f':Sort{number}x a owl:Class ; rdfs:comment "{comment}" .' for number in range(4_000))
    with Server(directory) as server, Visit(browser, server) as visit:
        server.call("import_rdf", text=f"{PREFIXES}{classes} :Zeppelin a owl:Class .")
        expect(main := visit.open("ontology?filter=zeppelin")).to_contain_text("too large to load at once")
        expect(link(visit, "Zeppelin")).to_have_count(0)
        main.get_by_role("button", name="Search all terms").click()
        expect(link(visit, "Zeppelin")).to_be_visible()
