import io
import shutil
import sys
from functools import cache

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter

from kg.model.errors import KgError
from kg.originals.conversion import NOTE_CHARACTERS, note_sized
from kg.originals.converters import convert
from kg.originals.media_types import PDF, Format, recognise
from tests.originals.files import blobs, bytes_of, converted, docx, pdf, recalled, text_of, upload
from tests.support.memory import Memory
from tests.support.shell import eventually

SENTENCE = "The café’s lease ends in May."
PAGE = f"<html><style>p {{}}</style><script>hidden()</script><h1>Terms</h1><p><a href=x>{SENTENCE}</a>"


@cache
def endless():
    return pdf("again", repeat=1_500_000)


@pytest.mark.parametrize(
    ("filename", "content", "text"),
    [
        ("a.txt", SENTENCE.encode(), SENTENCE),
        ("a.pdf", pdf("Terms", SENTENCE), f"Terms\n\n{SENTENCE}"),
        ("a.docx", docx(SENTENCE, row=["Rent", "900"]), f"{SENTENCE}\n\n| Rent | 900 |\n| --- | --- |"),
        ("a.html", PAGE.encode(), f"# Terms\n\n{SENTENCE}"),
    ],
    ids=["text", "pdf", "docx", "html"],
)
def test_a_document_becomes_a_recallable_note(memory, filename, content, text):
    original = converted(memory, content, filename)

    [hit] = memory.recall(query="when does the lease end")["hits"]
    assert (hit["text"], hit["trust"], hit["source"]) == (text, "asserted", filename)
    assert memory.get(ref=hit["ref"])["provenance"]["sources"][0]["ref"] == original["ref"]
    assert memory.get(ref=memory.list_jobs()["jobs"][0]["ref"])["result"]["notes"] == original["text_notes"]
    assert bytes_of(memory, original["ref"]) == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("name", "form"), [("A.TXT", "{}\n\nEnd\n"), ("a.htm", "<p>{}</p>\n<p>End</p>\n")])
def test_text_reads_the_same_however_it_was_saved(encoding, newline, name, form):
    content = form.format(SENTENCE).replace("\n", newline).encode(encoding)

    assert convert(content, recognise(content, name, None)) == f"{SENTENCE}\n\nEnd"


def test_a_declared_charset_is_used_unless_the_text_is_utf8():
    page = "<meta charset=shift_jis><p>賃貸契約"

    assert convert(page.encode("shift_jis"), Format("text/html")) == "賃貸契約"
    assert convert(page.encode(), Format("text/html")) == "賃貸契約"
    assert convert("Аренда".encode("koi8-r"), Format("text/plain", "koi8-r")) == "Аренда"


def test_a_page_that_never_closes_its_tags_is_still_read():
    assert convert(b"<font>" * 2000 + b"Deep", Format("text/html")) == "Deep"


@given(st.text("ab \n"), st.integers(2, 20))
def test_long_text_is_cut_into_notes_without_loss(text, most):
    parts = list(note_sized(text, most))

    assert all(0 < len(part) <= most for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_a_stray_nul_does_not_make_a_text_file_binary():
    content = b"Half\0way there."

    assert convert(content, recognise(content, "a.txt", "text/plain")) == "Halfway there."


def test_a_long_text_that_is_stopped_halfway_ends_with_each_part_once(memory):
    text = "\n".join(f"Line {number} of the ledger." for number in range(NOTE_CHARACTERS // 6))
    reply = upload(memory, text.encode())
    eventually(lambda: memory.get(ref=reply["job"])["progress"]["done"])

    memory.restart()
    memory.wait_for_idle()

    original = memory.get(ref=reply["ref"])
    assert (original["conversion"], len(original["text_notes"])) == ("converted", 6)
    assert text_of(memory, original).splitlines() == text.splitlines()


def test_converted_text_declares_nothing(memory):
    text = "# Use queues\n- Type Decision\n- depends_on [System] Billing"

    original = converted(memory, text.encode(), "decision.md", text=text)

    assert text_of(memory, original) == text
    assert (memory.count()["count"], memory.list_facts()["facts"]) == (0, [])


def locked_pdf():
    writer = PdfWriter(clone_from=io.BytesIO(pdf("Secret")))
    writer.encrypt("password")
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "state"),
    [(pdf(""), "no_text"), (b"%PDF-1.4\ntorn", "failed"), (locked_pdf(), "failed")],
    ids=["scan", "torn", "locked"],
)
def test_what_gives_no_text_is_still_found_by_name_and_description(memory, content, state):
    original = converted(memory, content, "mortgage.pdf", text="Signed at the notary.")

    assert (original["conversion"], "conversion_error" in original) == (state, state == "failed")
    assert recalled(memory, "mortgage") == recalled(memory, "notary") == ["Signed at the notary."]


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)

    with pytest.raises(KgError, match=r"kg-server\[convert\]"):
        convert(pdf("a"), Format(PDF))


def test_a_converter_that_dies_fails_only_its_own_job(memory):
    others = set(psutil.Process().children())
    job = upload(memory, endless(), "a.pdf")["job"]
    [converter] = eventually(lambda: set(psutil.Process().children()) - others)
    converter.kill()

    assert converted(memory, b"Fine.")["conversion"] == "converted"
    assert "crashed its converter" in memory.get(ref=job)["error"]


def test_a_converter_that_hangs_is_stopped(directory):
    with Memory(directory, convert_timeout=2) as memory:
        assert "convert_timeout" in converted(memory, endless(), "a.pdf")["conversion_error"]
        assert [job["state"] for job in memory.list_jobs()["jobs"]] == ["failed"]


def test_a_failed_conversion_can_be_retried(directory):
    with Memory(directory, convert_timeout=0.001) as memory:
        original = converted(memory, pdf(SENTENCE), "a.pdf")
        assert original["conversion"] == "failed"
    with Memory(directory) as memory:
        memory.retry_job(ref=memory.list_jobs()["jobs"][0]["ref"])
        memory.wait_for_idle()

        assert recalled(memory, "lease") == [SENTENCE]
        assert "conversion_error" not in memory.get(ref=original["ref"])


@pytest.mark.parametrize("jobs_are_lost", [False, True])
def test_a_waiting_conversion_survives_a_restart_and_runs_once(memory, jobs_are_lost):
    blocker = upload(memory, endless(), "a.pdf")
    upload(memory, SENTENCE.encode())
    memory.forget(ref=blocker["ref"])

    memory.restart(lambda: jobs_are_lost and shutil.rmtree(memory.directory / "state"))
    memory.wait_for_idle()

    assert recalled(memory, "lease") == [SENTENCE]


def test_a_file_that_is_forgotten_before_its_job_leaves_no_text(memory):
    blocker, waiting = upload(memory, endless(), "a.pdf"), upload(memory, SENTENCE.encode())
    memory.forget(ref=waiting["ref"])
    memory.cancel_job(ref=blocker["job"])
    memory.wait_for_idle()

    assert (recalled(memory, "lease"), blobs(memory)) == ([], [blocker["sha256"]])
    assert memory.get(ref=waiting["job"])["result"]["original"] is None
