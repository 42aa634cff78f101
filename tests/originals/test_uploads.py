import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.model import limits
from kg.model.errors import KgError
from kg.model.scopes import Caller, Role
from kg.originals.media_types import DOCX, PDF, check_declared, recognise
from kg.originals.requests import plain_filename
from tests.originals.files import PNG, blobs, bytes_of, converted, declared, docx, pdf, recalled, send, upload
from tests.support.memory import Memory
from tests.support.reads import every_read

WORDS = b"The boiler is serviced in October."


def code(action, *arguments, **named):
    try:
        action(*arguments, **named)
    except KgError as error:
        return error.code
    return None


def test_a_ticket_takes_the_declared_bytes_once(memory):
    ticket = memory.preserve(upload=declared(WORDS))["ticket"]

    for other in (WORDS[:-1], WORDS + b"!", WORDS.upper(), b""):
        assert code(send, memory, ticket, other) == "E_VALIDATION"
    assert (memory.last_commit, blobs(memory)) == (0, [])
    assert bytes_of(memory, send(memory, ticket, WORDS)["ref"]) == WORDS
    assert code(send, memory, ticket, WORDS) == "E_CONFLICT"
    assert code(send, memory, "0" * 64, WORDS) == "E_NOT_FOUND"


def test_of_several_uploads_at_once_one_wins(memory):
    ticket = memory.preserve(upload=declared(PNG))["ticket"]
    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(lambda _: code(send, memory, ticket, PNG), range(8)))

    assert (codes.count(None), codes.count("E_CONFLICT"), memory.last_commit) == (1, 7, 1)


def test_a_ticket_expires(directory):
    with Memory(directory, upload_timeout=0.05) as memory:
        ticket = memory.preserve(upload=declared(WORDS))["ticket"]
        time.sleep(0.06)

        assert code(send, memory, ticket, WORDS) == "E_NOT_FOUND"


def test_a_key_gives_the_same_ticket_and_a_dry_run_none(memory):
    first, again = (memory.preserve(upload=declared(WORDS), idempotency_key="k") for _ in range(2))

    assert first == again
    assert code(memory.preserve, upload=declared(PNG), idempotency_key="k") == "E_CONFLICT"
    assert "ticket" not in memory.preserve(upload=declared(WORDS), dry_run=True)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"size": limits.ORIGINAL_BYTES + 1}, "E_TOO_LARGE"),
        ({"size": 0}, "E_VALIDATION"),
        ({"sha256": "../journal"}, "E_VALIDATION"),
        ({"media_type": "text/plain\r\nX-Extra: 1"}, "E_VALIDATION"),
    ],
)
def test_a_bad_declaration_gets_no_ticket(memory, change, expected):
    assert code(memory.preserve, upload=declared(WORDS) | change) == expected


@pytest.mark.parametrize(
    ("content", "filename", "said", "expected"),
    [
        (pdf("a"), "a.txt", None, PDF),
        (docx("a"), "a", "application/octet-stream", DOCX),
        (docx("a"), "a.zip", "application/zip", DOCX),
        (b"# Title", "A.MD", None, "text/markdown"),
        (b"MZ is a postcode", "a", "Text/Plain; charset=UTF-8", "text/plain"),
        (b"<!DOCTYPE html><p>a", "page", None, "text/html"),
        ("a".encode("utf-16"), "a.txt", "text/plain", "text/plain"),
        (b"PK\3\4\0", "a.epub", "application/epub+zip", "application/epub+zip"),
        (b"\x7fELF\0", "a.mp3", "audio/mpeg", "application/x-executable"),
        (b"\0\1", "a.txt", None, "application/octet-stream"),
        (WORDS, "a.pdf", PDF, None),
        (WORDS, "a.png", "image/png", None),
        (pdf("a"), "a.txt", "text/plain", None),
        (b"PK\3\4\0", "a.docx", DOCX, None),
        (b"MZ\x90\0", "a.html", "text/html", None),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_type_is_told_by_content(content, filename, said, expected):
    if expected:
        assert check_declared(content, filename, said).media_type == expected
    else:
        assert code(check_declared, content, filename, said) == "E_VALIDATION"


@given(st.binary(), st.text(), st.text())
def test_whatever_a_file_is_called_its_name_and_type_are_plain(content, filename, said):
    name = plain_filename(filename)
    format = recognise(content, name, said)

    assert name.isprintable() and name.strip(".") and not {"/", "\\"} & set(name)
    assert format.media_type.isascii() and format.media_type.isprintable()


def test_a_file_name_never_reaches_the_disk(memory, tmp_path):
    reply = upload(memory, PNG, "../../..\\escaped.png")

    assert (reply["filename"], blobs(memory)) == ("escaped.png", [reply["sha256"]])
    assert list(tmp_path.rglob("*escaped*")) == []


def test_equal_bytes_are_one_original_found_by_each_name(memory):
    first, again = (upload(memory, PNG, "floor_plan.png") for _ in range(2))
    renamed = upload(memory, PNG, "blueprint.png", text="Where the sockets are.")

    assert [one["outcome"] for one in (first, again, renamed)] == ["created", "unchanged", "updated"]
    assert (first["ref"], first["conversion"], len(blobs(memory))) == (renamed["ref"], "unsupported", 1)
    for query in ("floor plan", "floor_plan.png", "blueprint", "sockets"):
        assert memory.recall(query=query)["hits"][0]["source"] == "floor_plan.png"


def test_neither_a_ref_nor_a_digest_reaches_another_users_file(memory):
    ada, ben = memory.seen_by(Caller("ada")), memory.seen_by(Caller("ben", grants={"team:t": Role.READER}))
    hers = converted(ada, WORDS, "boiler.txt")

    assert code(ben.read_original, ref=hers["ref"]) == code(ben.get, ref=hers["ref"]) == "E_NOT_FOUND"
    assert "October" not in json.dumps(every_read(ben, [hers["ref"], hers["sha256"], "boiler"]))
    assert code(ben.preserve, upload=declared(WORDS), scope="t") == "E_PERMISSION"
    assert code(upload, ben, PNG, note=hers["text_notes"][0]) == "E_NOT_FOUND"

    issued = ben.preserve(upload=declared(WORDS))
    assert issued["outcome"] == "awaiting_upload"
    his = send(ada, issued["ticket"], WORDS)
    assert (his["outcome"], his["conversion"], blobs(memory)) == ("created", "pending", [hers["sha256"]])
    assert code(ada.get, ref=his["ref"]) == "E_NOT_FOUND"

    ada.forget(ref=hers["ref"])
    assert bytes_of(ben, his["ref"]) == WORDS


@pytest.mark.parametrize("way", ["original", "name", "text", "scope"])
def test_forgetting_takes_the_text_and_the_bytes(memory, way):
    original = converted(memory, WORDS, "heating.txt", scope="house")
    kept = upload(memory, PNG, "plan.png")
    refs = dict(zip(("original", "name", "text"), (original["ref"], *original["text_notes"]), strict=True))
    assert "October" in json.dumps(every_read(memory, [*refs.values(), "boiler"]))

    if way == "scope":
        memory.forget_scope(scope="house", confirm="house")
    else:
        assert sorted(memory.forget(ref=refs[way])["erased"]) == sorted(refs.values())

    answers = json.dumps(every_read(memory, [*refs.values(), "boiler"]))
    assert [word for word in ("October", "heating", original["sha256"]) if word in answers] == []
    assert blobs(memory) == [kept["sha256"]]


def test_a_note_that_two_files_hold_goes_with_the_last(memory):
    note = memory.remember(text=WORDS.decode())["note"]["ref"]
    first, second = (upload(memory, WORDS, source=source, note=note)["ref"] for source in ("a", "b"))

    assert memory.forget(ref=first)["erased"] == [first]
    assert memory.forget(ref=second)["erased"] == [second, note]


def test_what_a_crash_leaves_goes_at_the_next_start(memory):
    kept = upload(memory, PNG)

    def litter():
        for name in ("a" * 64, "draft-1"):
            (memory.directory / "blobs" / name).write_bytes(WORDS)

    memory.restart(litter)

    assert (blobs(memory), bytes_of(memory, kept["ref"])) == ([kept["sha256"]], PNG)


def test_damaged_bytes_are_never_served_and_the_same_file_mends_them(memory):
    reply = upload(memory, PNG)
    (memory.directory / "blobs" / reply["sha256"]).write_bytes(PNG[::-1])
    assert code(memory.read_original, ref=reply["ref"]) == "E_UNAVAILABLE"

    upload(memory, PNG)

    assert bytes_of(memory, reply["ref"]) == PNG


def test_originals_are_listed_in_pages(memory):
    refs = [upload(memory, PNG + bytes([number]))["ref"] for number in range(3)]

    first = memory.list_originals(limit=2)
    second = memory.list_originals(limit=2, cursor=first["next_cursor"])

    assert [one["ref"] for one in first["originals"] + second["originals"]] == refs[::-1]
    assert second["next_cursor"] is None


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("sys.exit(b'boiler' not in open(sys.argv[1], 'rb').read())", None),
        ("sys.exit(1)", "E_VALIDATION"),
        ("sys.exit(2)", "E_UNAVAILABLE"),
        ("time.sleep(60)", "E_TIMEOUT"),
        (None, "E_UNAVAILABLE"),
    ],
)
def test_only_a_scanner_that_approves_lets_a_file_in(directory, program, expected):
    scanner = (
        [sys.executable, "-c", f"import sys, time; {program}"] if program else f"'{directory}/absent' -q"
    )
    with Memory(directory, scanner=scanner, scanner_timeout=0.3 if expected == "E_TIMEOUT" else 60) as memory:
        assert code(upload, memory, WORDS) == expected
        assert len(blobs(memory)) == len(recalled(memory, "file.txt")[:1]) == (0 if expected else 1)
