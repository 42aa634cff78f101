import itertools
import threading

import pytest

from kg.model.errors import KgError
from tests.support.facts import refusal, say, values
from tests.support.following import graph_of, level
from tests.support.maintained import holders, preserve
from tests.support.postgres import sql, tables_holding
from tests.support.shell import eventually
from tests.support.writes import FORGET_SCOPE, TOUR, UNDOING, WORDS, Words, markdown_folder, outcome

CANARY = "zanzibarquokka"
TEXT = f"The door code of the harbour office is {CANARY}."


def texts(memory, query):
    return [hit["text"] for hit in memory.recall(query=query)["hits"]]


def test_every_kind_of_write_leaves_all_servers_with_the_same_graph(join, tmp_path, caplog):
    folder = markdown_folder(tmp_path / "minutes")
    servers = [join(name, ingest_roots=[folder]) for name in ("first", "second")]
    servers[0].register_scope(name="eng")
    servers[1].register_scope(name="wide")
    words, turns = Words(WORDS, scope="eng", elsewhere="wide", folder=folder), itertools.cycle(servers)
    server = None
    for steps in ([*TOUR, *UNDOING], [FORGET_SCOPE]):
        for step in steps:
            server = server if step.operation == "upload_original" else next(turns)
            level(*servers)
            reply = outcome(server, step.operation, words.arguments(step))
            assert not reply.get("error") or step.operation.endswith("_job"), (step.operation, reply)
            words.learn(step, reply)
        level(*servers)
        newcomer = join(f"after {len(steps)}")
        assert graph_of(servers[0]) == graph_of(servers[1]) == graph_of(newcomer)
        assert [server.check_store()["problems"] for server in (*servers, newcomer)] == [[], [], []]
    assert "Rebuilding" not in caplog.text


def test_a_write_is_decided_on_what_the_other_server_has_just_written(join):
    first, second = join("first"), join("second")
    second.engine.services.store.follower.close()
    say(first, "Billing", "owned_by", "Ana", "2020")

    assert len(say(second, "Billing", "owned_by", "Ben", "2024")["superseded"]) == 1
    assert second.count(kind="Concept")["count"] == 3


def test_an_idempotency_key_holds_across_servers(join):
    first, second = join("first"), join("second")
    reply = first.pin(text="Ask first.", idempotency_key="once")

    assert second.pin(text="Ask first.", idempotency_key="once") == reply
    assert refusal(second, "pin", text="Ask later.", idempotency_key="once").code == "E_CONFLICT"


@pytest.mark.parametrize("is_running", [True, False], ids=["running", "stopped"])
def test_a_forget_reaches_every_copy_on_another_server(join, database, caplog, is_running):
    first, second = join("first"), join("second")
    note = first.remember(text=TEXT)["note"]["ref"]
    document = first.write_document(path="Codes.md", body=TEXT)["ref"]
    original = preserve(first, TEXT.encode())["ref"]
    first.remember(text="The harbour office moves in May.")
    assert first.wait_for_idle()["idle"]
    level(first, second)
    [handle] = second.compile_context(query="x", fragments=[{"content": TEXT * 50}], budget=60)["handles"]
    eventually(lambda: "vault/personal/Codes.md" in holders(second.directory, CANARY))
    assert tables_holding(database, CANARY) == {"edits", "blobs"}

    def forget_all():
        for ref in (note, document, original):
            first.forget(ref=ref, cascade=True)

    forget_all() if is_running else second.restart(forget_all)
    level(first, second)

    assert texts(second, "harbour office") == ["The harbour office moves in May."]
    assert refusal(second, "get", ref=note, as_of="commits/1").code == "E_NOT_FOUND"
    assert refusal(second, "retrieve_fragment", handle=handle).code == "E_NOT_FOUND"
    assert "Rebuilding" not in caplog.text
    eventually(lambda: not (second.directory / "vault/personal/Codes.md").exists())
    for server in (first, second):
        server.compact_store()
        assert holders(server.directory, CANARY) == set()
    assert tables_holding(database, CANARY) == set()


def test_a_document_edited_in_one_vault_appears_in_the_other(join):
    first, second = join("first"), join("second")
    first.write_document(path="Plan.md", body="Monday.")
    here, there = (server.directory / "vault/personal/Plan.md" for server in (first, second))
    eventually(there.exists)
    there.write_text("Tuesday.")

    eventually(lambda: here.read_text() == "Tuesday.")
    assert first.read_document(path="Plan.md", revision=1)["body"] == "Monday."


def test_an_original_is_read_on_any_server_and_mended_by_preserving_it_again(join, database):
    first = join("first")
    digest = preserve(first, b"The lease ends in May.")["sha256"]
    second = join("second")
    assert second.engine.services.blobs.read(digest) == b"The lease ends in May."

    sql(database, "UPDATE blobs SET content = 'rot'")
    assert [problem["layer"] for problem in second.check_store()["problems"]] == ["blobs"]
    preserve(second, b"The lease ends in May.")
    assert first.engine.services.blobs.read(digest) == b"The lease ends in May."


def test_check_finds_a_copy_that_differs_from_postgresql(join, database):
    server = join("only")
    server.remember(text="Rain.")
    sql(database, "UPDATE edits SET added = replace(added, 'Rain', 'Snow')")

    [problem] = server.check_store()["problems"]
    assert problem["examples"] == ["commit 1 differs between PostgreSQL and this server's copy"]


def test_a_server_stops_writing_when_postgresql_has_lost_one_of_its_commits(join, database):
    server = join("only")
    for owner in ("Ana", "Ben"):
        say(server, "Billing", "owned_by", owner)
    sql(database, "DELETE FROM edits WHERE number = 2; DELETE FROM commits WHERE number = 2")

    assert "holds commits/2, which PostgreSQL lacks" in refusal(server, "remember", text="Rain.").message
    assert values(server, "Billing", "owned_by") == ["Ben"]
    eventually(lambda: not server.engine.services.store.is_current)


def test_a_waiting_writer_goes_on_when_the_holder_of_the_lock_is_cut_off(join, database):
    first, second = join("first"), join("second")
    waiter = threading.Thread(target=lambda: second.remember(text="Second."))
    with pytest.raises(KgError) as caught, first.engine.services.store.between_writes():
        waiter.start()
        eventually(
            lambda: sql(database, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted")
        )
        sql(
            database, "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND granted"
        )
        waiter.join()
        first.engine.services.store.layers.journal.in_turn("DELETE FROM edits", ())

    assert caught.value.code == "E_UNAVAILABLE"
    assert first.remember(text="First.")["commit"] == "commits/2"
