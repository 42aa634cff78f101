import gzip
import time

import pytest

from kg.model import limits
from kg.model.errors import KgError
from kg.originals.fetching import Target, fetch
from tests.originals.files import blobs, bytes_of, pdf, recalled

# No test here can reach the real resolver or connector.
pytestmark = pytest.mark.usefixtures("web")


def refusal(uri, seconds=30):
    with pytest.raises(KgError) as raised:
        fetch(Target.of(uri), seconds)
    return raised.value


def test_a_page_is_fetched_once_from_the_checked_address_and_its_text_is_proposed(memory, web, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test:3128")
    web.serve("/a/caf%C3%A9%20lease.pdf?v=1", content := pdf("The rent is due in May."), "text/html")

    reply = memory.preserve(uri="HTTPS://Docs.Test:443/a/café lease.pdf?v=1#page=2")
    memory.wait_for_idle()

    assert (web.looked_up, web.asked_to_reach) == (["docs.test"], [("93.184.215.14", 443)])
    assert web.requests == [("docs.test", "/a/caf%C3%A9%20lease.pdf?v=1")]
    assert (reply["filename"], reply["media_type"]) == ("café lease.pdf", "application/pdf")
    assert bytes_of(memory, reply["ref"]) == content
    [hit] = memory.recall(query="rent due")["hits"]
    assert (hit["trust"], hit["source"]) == ("proposed", reply["uri"])


def test_the_same_uri_later_is_a_new_revision_only_if_it_has_changed(memory, web):
    replies = []
    for price in (b"ten", b"ten", b"twenty", b"ten"):
        web.serve("/", b"The toll costs %s coins." % price)
        replies.append(memory.preserve(uri="https://docs.test"))
        memory.wait_for_idle()
        assert recalled(memory, "toll") == [f"The toll costs {price.decode()} coins."]

    outcomes = [(reply["outcome"], reply["revision"]) for reply in replies]
    assert outcomes == [("created", 1), ("unchanged", 1), ("created", 2), ("created", 3)]
    assert memory.get(ref=replies[0]["ref"])["revisions"] == [replies[n]["ref"] for n in (0, 2, 3)]
    assert bytes_of(memory, replies[2]["ref"]) == b"The toll costs twenty coins."
    assert len(blobs(memory)) == 2
    assert [one["ref"] for one in memory.list_originals()["originals"]] == [replies[3]["ref"]]


def test_a_new_revision_does_not_end_text_that_was_promoted(memory, web):
    web.serve("/", b"The toll costs ten coins.")
    ref = memory.preserve(uri="https://docs.test")["ref"]
    memory.wait_for_idle()
    assert memory.promote(ref=ref)["outcome"] == "promoted"
    web.serve("/", b"The toll is abolished.")
    memory.preserve(uri="https://docs.test")
    memory.wait_for_idle()

    trust = {hit["text"]: hit["trust"] for hit in memory.recall(query="toll")["hits"]}
    assert trust == {"The toll costs ten coins.": "asserted", "The toll is abolished.": "proposed"}


def test_a_repeated_key_fetches_nothing_and_a_dry_run_keeps_nothing(memory, web):
    web.serve("/a", b"Words.")
    assert memory.preserve(uri="https://docs.test/a", dry_run=True)["commit"] is None
    assert (blobs(memory), memory.list_jobs()["jobs"]) == ([], [])

    first, again = (memory.preserve(uri="https://docs.test/a", idempotency_key="k") for _ in range(2))

    assert (again["ref"], again["commit"], len(web.requests)) == (first["ref"], first["commit"], 2)


@pytest.mark.parametrize(
    "uri",
    [
        "http://docs.test/",
        "file:///notes.txt",
        "docs.test/a",
        "https://",
        "https://[::1/",
        "https://docs.test:99999/",
        "https://ada:secret@docs.test/",
        "https://127.0.0.1/",
        "https://2130706433/",
        "https://0x7f.1/",
        "https://１２７。０。０。１/",
        "https://[::ffff:10.0.0.1]/",
        "https://[fe80::1%25eth0]/",
        "https://inside.test/",
        "https://mixed.test/",
    ],
)
def test_what_is_not_public_https_is_never_connected_to_even_after_a_redirect(web, uri):
    web.answers |= {"inside.test": ["10.0.0.7"], "mixed.test": ["93.184.215.14", "::1"]}
    error = refusal(uri)
    assert (error.code, web.asked_to_reach) == ("E_VALIDATION", [])
    assert "secret" not in error.message

    if "://" in uri and uri != "https://":  # The others are relative, as a Location.
        web.redirect("/out", uri.encode().decode("latin-1"))
        assert refusal("https://docs.test/out").code == "E_VALIDATION"
        assert web.asked_to_reach == [("93.184.215.14", 443)]


def test_a_name_that_turns_private_between_two_redirects_is_refused(web):
    def turn(reply):
        web.answers["docs.test"] = ["192.168.0.1"]
        reply.write(b"HTTP/1.1 302 Found\r\nLocation: /again\r\n\r\n")

    web.pages["/"] = turn

    assert "not a public address" in refusal("https://docs.test/").message
    assert len(web.asked_to_reach) == 1


def test_a_few_redirects_are_followed_and_no_more(web):
    web.redirect("/a", "b")
    web.redirect("/b", "//cdn.test:8443/c")
    web.serve("/c", b"Here.")
    web.redirect("/loop", "/loop")

    assert fetch(Target.of("https://docs.test/a"), 30).content == b"Here."
    assert (web.asked_to_reach[-1], web.requests[-1]) == (("2606:2800:21f::1", 8443), ("cdn.test:8443", "/c"))
    assert "redirects more than" in refusal("https://docs.test/loop").message


def test_the_certificate_must_be_for_the_name(web):
    web.answers["other.test"] = ["93.184.215.14"]

    assert "mismatch" in refusal("https://other.test/").message
    assert web.requests == []


def test_the_size_is_bounded_however_it_comes(web):
    most = b"a" * limits.ORIGINAL_BYTES
    web.serve("/fits", gzip.compress(most), Content_Encoding="gzip")
    web.serve("/announced", b"", Content_Length=str(len(most) + 1))
    web.serve("/unannounced", most + b"a", Content_Length=None)
    web.serve("/zipped", gzip.compress(most + b"a"), Content_Encoding="gzip")

    assert fetch(Target.of("https://docs.test/fits"), 30).content == most
    for path in ("announced", "unannounced", "zipped"):
        assert refusal(f"https://docs.test/{path}").code == "E_TOO_LARGE"


def test_a_reply_that_is_missing_or_not_whole_is_not_kept(web):
    web.serve("/cut", b"Half", Content_Length="8")
    web.serve("/torn", gzip.compress(b"Whole")[:-6], Content_Encoding="gzip")

    codes = [refusal(f"https://docs.test/{path}").code for path in ("cut", "torn", "absent")]

    assert codes == ["E_UNAVAILABLE", "E_UNAVAILABLE", "E_NOT_FOUND"]
    assert refusal("https://unknown.test/").code == "E_UNAVAILABLE"


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_drips_is_cut_off(web, start):
    def drip(reply):
        reply.write(start)
        while True:
            reply.write(b"a")
            time.sleep(0.02)

    web.pages["/"] = drip

    assert refusal("https://docs.test/", seconds=0.4).code == "E_TIMEOUT"
