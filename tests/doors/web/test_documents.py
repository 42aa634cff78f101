import pytest
from playwright.sync_api import expect

from tests.support.browser import MARKUP, NARROW_AND_DARK, Visit
from tests.support.server import Server

GUIDE = """---
owner: "[[Maren Holt]]"
tags: [guide, field/work]
---
# Field guide

Read [[handbook|the book]], [[Deploying]], [the same](../runbooks/Deploying.md) and [[Monthly billing#Steps]].
Ask [[Dispatch]], not [[Nobody yet]] or [this](gone.md). `[[Tracker]]` is code. Go to [[#The end]].

## Tasks

- [x] **Pack** the van
- [ ] Leave
  1. by the gate

| Stop | Parcels |
|---|--:|
| [[Ledger\\|the bills]] | 12 |

> Mind the step. ![a map](https://maps.example/a.png) https://wiki.example/page Notes.md

```
[[Fenced]]
```

## The end
"""
PAGE = b"<!doctype html><title>Wombat</title><p>Wombats dig.</p><script>window.wasRun = 1</script>"


def open_document(visit, path, body, rest=""):
    ref = visit.server.call("write_document", path=path, body=body, overwrite=True)["ref"]
    return visit.open(f"documents?ref={ref}{rest}").get_by_role("article")


def upload(visit, files):
    chosen = [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    visit.page.get_by_label("Drop files here").set_input_files(chosen)
    return visit.page.get_by_role("list", name="Uploads").get_by_role("listitem")


def test_the_list_is_paged_and_narrowed_by_folder_tag_and_pin(visit, demo):
    pages = [{"path": f"log/day {day}.md", "body": "#daily"} for day in range(26)]
    demo.call("import_documents", documents=pages)
    main = visit.open("documents?prefix=log/")
    rows = main.get_by_role("list", name="Documents").get_by_role("listitem")
    expect(main).to_contain_text("Showing the first 25")
    main.get_by_role("button", name="Show more").click()
    expect(rows).to_have_count(26)

    main.get_by_label("Path starts with").fill("")
    main.get_by_label("Pinned").check()
    expect(rows).to_have_count(1)
    main.get_by_role("link", name="#onboarding").click()
    expect(main.get_by_label("Tag")).to_have_value("onboarding")
    expect(rows).to_contain_text(["Handbook"])
    expect(visit.open("documents?tag=none")).to_contain_text("No document matches")


def test_a_document_is_rendered_and_its_links_lead_where_the_server_says(visit, demo):
    article = open_document(visit, "guides/Field guide.md", GUIDE)
    deploying = demo.call("read_document", path="Deploying")["ref"].replace("/", "%2F")
    visit.picture("document")

    for name in ("Deploying", "the same"):
        expect(article.get_by_role("link", name=name)).to_have_attribute(
            "href", f"#/documents?ref={deploying}"
        )
    for name, entity in {"Maren Holt": "Maren Holt", "the bills": "Ledger"}.items():
        address = f"#/{demo.call('get', ref=entity)['ref']}"
        expect(article.get_by_role("link", name=name)).to_have_attribute("href", address)
    expect(article.locator(".unresolved")).to_have_text(["Nobody yet", "this"])
    expect(article.locator("code")).to_have_text(["[[Tracker]]", "[[Fenced]]"])
    expect(article.locator("a[target]")).to_have_text(["Image: a map", "https://wiki.example/page"])
    assert [box.is_checked() for box in article.get_by_role("checkbox").all()] == [True, False]
    expect(visit.page.locator("h1")).to_have_text(["Field guide"])

    article.get_by_role("link", name="The end").click()
    expect(article.get_by_role("heading", name="The end")).to_be_focused()
    article.get_by_role("link", name="the book").click()
    expect(visit.page.locator("h1")).to_have_text("Handbook")
    expect(visit.main.get_by_role("region", name="Backlinks")).to_contain_text("Field guide")


def test_markup_and_other_schemes_in_a_document_are_text(visit):
    links = (
        "[a](javascript:wasRun=1) [b](ftp://x.example/) [c](//x.example) <mailto:a@x.example> ![d](/x.png)"
    )
    article = open_document(
        visit, "odd.md", f"---\ntitle: '{MARKUP}'\n---\n{MARKUP}\n\n[[x|{MARKUP}]] {links}"
    )

    expect(article.locator(".prose p").first).to_have_text(MARKUP)
    expect(article.locator("a, img, script")).to_have_count(0)
    expect(visit.open("documents?prefix=odd")).to_contain_text(MARKUP)


@pytest.mark.slow
def test_an_earlier_revision_is_read_and_a_document_is_forgotten(visit, demo):
    demo.call("write_document", path="Draft.md", body="First thoughts")
    article = open_document(visit, "Draft.md", "Second thoughts")
    visit.main.get_by_role("link", name="Revision 1").click()
    expect(article).to_have_text("First thoughts")
    expect(visit.main).to_contain_text("This is revision 1 of 2")

    visit.main.get_by_role("button", name="Forget").click()
    visit.page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    expect(visit.page.locator("h1")).to_have_text("Documents")
    assert demo.post("read_document", path="Draft.md").status == 404


@pytest.mark.parametrize("lines", [2_000, pytest.param(24_000, marks=pytest.mark.slow)])
def test_a_long_document_comes_in_portions(visit, lines):
    body = "".join(f"- Parcel {line} was left at the *door*\n" for line in range(lines)) + "\n## Last\n"
    article = open_document(visit, f"long {lines}.md", body)
    assert 0 < article.locator("li").count() < 2_000
    article.get_by_role("button", name="Show all").click()
    expect(article.locator("li")).to_have_count(lines)

    article = open_document(visit, f"long {lines}.md", body, "&heading=last")
    expect(article.locator("h3")).to_be_in_viewport()


@pytest.mark.slow
def test_markdown_becomes_a_document_and_replacing_one_asks_first(visit, demo):
    demo.call("create_scope", name="field")
    main, dialog = visit.open("documents"), visit.page.get_by_role("dialog")
    main.get_by_label("Into the scope").select_option("field")
    main.get_by_label("Folder for Markdown").fill("trips/")

    def stored():
        return demo.call("read_document", path="trips/Zoë.md", scopes=["field"])["body"]

    rows = upload(visit, {"Zoë.md": "# Zoë\r\n".encode("cp1252"), "binary.md": b"\0\1", "empty.txt": b""})
    expect(rows).to_contain_text(["Latin-1", "It is not text", "This file is empty"])
    expect(main.get_by_role("list", name="Documents")).to_contain_text("trips/Zoë.md")
    visit.picture("documents")
    expect(upload(visit, {"Zoë.md": "# Zoë\n".encode("utf-16")}).first).to_contain_text("already here")

    for answer, outcome, body in [
        ("Cancel", "not replaced", "# Zoë\n"),
        ("Replace", "new revision", "Other"),
    ]:
        upload(visit, {"Zoë.md": b"Other"})
        dialog.get_by_role("button", name=answer).click()
        expect(rows.first).to_contain_text(outcome)
        assert stored() == body


def test_a_page_with_a_script_is_kept_and_only_ever_downloaded(visit, demo):
    main = visit.open("documents")
    expect(upload(visit, {"wombat.html": PAGE})).to_contain_text("text is searchable")
    expect(main.get_by_role("list", name="Originals")).to_contain_text("text is searchable")
    visit.picture("documents-original")
    [url] = [
        one["download_url"] for one in demo.call("list_originals")["originals"] if one["size"] == len(PAGE)
    ]

    for start in (
        main.get_by_role("button", name="Download wombat.html").click,
        lambda: visit.page.evaluate("url => { location.href = url }", url),
    ):
        with visit.page.expect_download() as download:
            start()
        assert (download.value.suggested_filename, download.value.path().read_bytes()) == (
            "wombat.html",
            PAGE,
        )
        expect(visit.page.locator("h1")).to_have_text("Documents")


@pytest.mark.slow
def test_without_a_secure_address_only_markdown_is_taken_and_it_says_why(visit):
    visit.page.add_init_script("delete Crypto.prototype.subtle")  # As on plain http beyond loopback.
    expect(visit.open("documents")).to_contain_text("over https or on localhost")
    rows = upload(visit, {"plain.md": b"Plain", "plain.txt": b"Plain"})
    expect(rows).to_contain_text(["added as a document", "over https or on localhost"])


@pytest.mark.slow
def test_it_fits_a_narrow_dark_window(browser, demo):
    with Visit(browser, demo, **NARROW_AND_DARK) as visit:
        open_document(visit, "guides/Field guide.md", GUIDE)
        visit.assert_fits()
        visit.picture("document-narrow")
        visit.open("documents?prefix=runbooks/")
        visit.assert_fits()
        visit.picture("documents-narrow")


@pytest.mark.slow
def test_with_a_token_a_dropped_file_goes_in_and_comes_back(browser, directory):
    dragged = """() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array([0, 1, 255])], "scan.bin"));
        return transfer;
    }"""
    with Server(directory, auth=True) as server, Visit(browser, server) as visit:
        main = visit.open("documents")
        main.get_by_label("Token").fill(server.user("ada").token)
        visit.page.keyboard.press("Enter")
        expect(main).to_contain_text("No documents yet")
        main.locator(".drop").dispatch_event("drop", {"dataTransfer": visit.page.evaluate_handle(dragged)})
        expect(main.get_by_role("list", name="Uploads")).to_contain_text("found by name only")

        with visit.page.expect_download() as download:
            main.get_by_role("button", name="Download scan.bin").click()
        assert download.value.path().read_bytes() == b"\0\1\xff"
