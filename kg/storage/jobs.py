"""Slow work that outlives its request and the process: durable, resumable, cancellable, with progress."""

import json
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from kg.model.errors import closing
from kg.model.refs import new_id
from kg.storage.database import open_disposable

log = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE jobs (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, payload TEXT NOT NULL, state TEXT NOT NULL,
    done INTEGER NOT NULL DEFAULT 0, total INTEGER NOT NULL DEFAULT 0, error TEXT, standing INTEGER NOT NULL
);
CREATE INDEX jobs_by_state ON jobs (state, id)
"""
_RETRY_SECONDS = 1.0


class _InterruptedError(Exception):
    pass


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    payload: dict[str, Any]
    state: str
    """queued, running, done, failed or cancelled."""
    done: int
    total: int
    error: str | None
    eta_seconds: float | None


Report = Callable[[int, int], None]
"""Saves how much is done, of how much. It does not return if the job is cancelled or the store closes."""

Handler = Callable[[Job, Report], None]
"""After a restart it is called again with the progress that it last reported."""


def _unknown_kind(job: Job, report: Report) -> None:
    raise LookupError(f"This version of kg cannot run a job of the kind {job.kind!r}.")


class Jobs:
    """Runs one job at a time, oldest first."""

    def __init__(self, path: Path) -> None:
        self._database = open_disposable(path, _SCHEMA, 1)
        self._database.rows("UPDATE jobs SET state = 'queued' WHERE state = 'running'")
        self._changed = threading.Condition()
        self._closing = False
        self._eta: float | None = None
        self._thread: threading.Thread | None = None

    def start(self, handlers: Mapping[str, Handler]) -> None:
        self._thread = threading.Thread(target=self._work, args=(handlers,), name="jobs", daemon=True)
        self._thread.start()

    def enqueue(self, kind: str, payload: dict[str, Any]) -> str:
        id = self._insert(kind, payload, standing=False)
        self._database.rows("PRAGMA wal_checkpoint")  # An fsync, which the other updates can do without.
        return id

    def ensure(self, kind: str) -> None:
        """Queue a standing job, unless one is waiting. It finds its own work and leaves no record."""
        with self._changed:
            if not self._database.rows("SELECT 1 FROM jobs WHERE state = 'queued' AND kind = ?", (kind,)):
                self._database.rows("DELETE FROM jobs WHERE state = 'failed' AND kind = ?", (kind,))
                self._insert(kind, {}, standing=True)

    def _insert(self, kind: str, payload: dict[str, Any], *, standing: bool) -> str:
        id = new_id(datetime.now(UTC))
        with self._changed:
            self._database.rows(
                "INSERT INTO jobs (id, kind, payload, state, standing) VALUES (?, ?, ?, 'queued', ?)",
                (id, kind, json.dumps(payload), standing),
            )
            self._changed.notify_all()
        return id

    def cancel(self, id: str) -> None:
        with self._changed:
            self._database.rows(
                "UPDATE jobs SET state = 'cancelled' WHERE id = ? AND state IN ('queued', 'running')", (id,)
            )
            self._changed.notify_all()

    def in_states(self, *states: str) -> list[Job]:
        rows = self._database.rows(
            "SELECT id, kind, payload, state, done, total, error FROM jobs "
            "WHERE state IN (SELECT value FROM json_each(?)) ORDER BY id",
            (json.dumps(states),),
        )
        return [
            Job(
                id,
                kind,
                json.loads(payload),
                state,
                done,
                total,
                error,
                self._eta if state == "running" else None,
            )
            for id, kind, payload, state, done, total, error in rows
        ]

    def wait_until_idle(self, seconds: float) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._closing or not self.in_states("queued", "running"), seconds)
            if self._closing:
                raise closing()
            return not self.in_states("queued", "running")

    def _work(self, handlers: Mapping[str, Handler]) -> None:
        while not self._closing:
            try:
                if job := self._take():
                    self._run(job, handlers.get(job.kind, _unknown_kind))
            except sqlite3.Error as error:
                log.warning("Jobs cannot be saved: %s", error)
                time.sleep(_RETRY_SECONDS)

    def _take(self) -> Job | None:
        with self._changed:
            # One that is still marked as running could not be marked as finished, on a full disk.
            self._changed.wait_for(lambda: self._closing or self.in_states("queued", "running"))
            if self._closing:
                return None
            job = self.in_states("queued", "running")[0]
            self._database.rows("UPDATE jobs SET state = 'running' WHERE id = ?", (job.id,))
            self._eta = None
            return job

    def _run(self, job: Job, handler: Handler) -> None:
        started = time.monotonic()

        def report(done: int, total: int) -> None:
            still_running = self._database.rows(
                "UPDATE jobs SET done = ?, total = ? WHERE id = ? AND state = 'running' RETURNING 1",
                (done, total, job.id),
            )
            if self._closing or not still_running:
                raise _InterruptedError
            if done > job.done:
                self._eta = (time.monotonic() - started) / (done - job.done) * (total - done)

        try:
            handler(job, report)
        except _InterruptedError:
            return
        except Exception as error:
            log.exception("The %s job %s failed", job.kind, job.id)
            self._finish(job, "failed", str(error))
        else:
            self._finish(job, "done", None)

    def _finish(self, job: Job, state: str, error: str | None) -> None:
        with self._changed, self._database.transaction() as sql:
            sql.execute(
                "UPDATE jobs SET state = ?, error = ? WHERE id = ? AND state = 'running'",
                (state, error, job.id),
            )
            sql.execute("DELETE FROM jobs WHERE id = ? AND state = 'done' AND standing", (job.id,))
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        if self._thread:
            self._thread.join()
        self._database.close()
