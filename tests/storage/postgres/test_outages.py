"""What goes on while PostgreSQL is down, and what goes on afterwards."""

import base64
import hashlib
from contextlib import contextmanager

import psycopg
import pytest

from kg.model.errors import KgError
from tests.support.facts import refusal
from tests.support.postgres import sql
from tests.support.shell import eventually

pytestmark = pytest.mark.slow


@contextmanager
def outage(postgres, *servers):
    postgres.crash()
    try:
        eventually(lambda: not any(server.engine.services.store.is_current for server in servers))
        yield
    finally:
        postgres.start()


def test_a_project_is_read_through_its_last_known_mapping(join, postgres):
    server = join("only")
    access = server.engine.services.access
    server.create_scope(name="eng")
    access.map_project("billing", "team:eng")
    assert server.seen_by(access.owner("billing")).remember(text="Invoices go out in May.")["scope"] == "eng"

    with outage(postgres, server):
        in_project = server.seen_by(access.owner("billing"))
        assert [hit["text"] for hit in in_project.recall(query="invoices")["hits"]] == [
            "Invoices go out in May."
        ]
        status = in_project.status()
        assert (status["counts"]["notes"], "left out: PostgreSQL" in status["degraded"][-1]) == (1, True)
        assert refusal(in_project, "remember", text="Rain.").code == "E_UNAVAILABLE"


def test_a_conversion_that_could_not_be_queued_is_made_after_the_outage(join, postgres, database):
    server = join("only")
    sql(database, "ALTER TABLE jobs ADD CONSTRAINT takes_none CHECK (FALSE)")
    content = b"The lease ends in May."
    upload = {"filename": "lease.txt", "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
    sent = {
        "ticket": server.preserve(upload=upload)["ticket"],
        "content_base64": base64.b64encode(content).decode(),
    }
    with pytest.raises(KgError, match="takes_none"):
        server.upload_original(**sent)
    sql(database, "ALTER TABLE jobs DROP CONSTRAINT takes_none")
    assert [one["conversion"] for one in server.list_originals()["originals"]] == ["pending"]

    with outage(postgres, server):
        pass
    eventually(lambda: server.list_originals()["originals"][0]["conversion"] == "converted")


def test_an_extraction_that_loses_its_connection_is_tried_again(join, database):
    server = join("only", extract_every_note=True)
    jobs = server.engine.services.jobs
    with psycopg.connect(database, autocommit=True) as holder:
        holder.execute("BEGIN; LOCK jobs")
        server.remember(text="Billing\n  owned_by:: [[Ana]]")
        holder.execute("SELECT pg_advisory_lock('commits'::regclass::oid::int, 0); COMMIT")
        waiting = "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
        eventually(lambda: sql(database, waiting))

    assert jobs.wait_until_idle(30)
    assert [job.state for job in jobs.of("owner")] == ["done"]
