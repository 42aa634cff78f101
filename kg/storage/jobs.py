"""Slow work that outlives its request and the process: durable, resumable, cancellable, with progress."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from kg.model.errors import KgError, closing
from kg.model.refs import new_id
from kg.model.scopes import Caller
from kg.storage.database import DATABASE_ERRORS, UnreachableError, open_disposable
from kg.storage.job_table import JOBS_SCHEMA, UNFINISHED, Job, JobState, JobTable, Result

log = logging.getLogger(__name__)

EMBED, INDEX_IMPORTS, QUEUE_EXTRACTIONS = "embed", "index", "queue_extractions"
"""Kinds of standing job."""

_RETRY_SECONDS = 1.0
_POLL_SECONDS = 0.25
"""No other server tells this one when it has changed a job."""


class _InterruptedError(Exception):
    pass


Report = Callable[[int, int], None]
"""Saves how much is done, of how much. It does not return if the job is cancelled or the store closes."""

Handler = Callable[[Job, Report], Result | None]
"""After a restart it is called again with the progress that it last reported."""


def _unknown_kind(job: Job, report: Report) -> None:
    raise LookupError(f"This version of kg cannot run a job of the kind {job.kind!r}.")


class Jobs:
    """Runs one job at a time in each of two lanes, so that no standing job waits for a user's.

    Users take turns, each with their oldest job. Theirs go into the `shared` table if there is one, and
    `follow` brings the commits of the servers that queued or ran them. Standing jobs are never shared.
    """

    def __init__(
        self, path: Path, shared: JobTable | None = None, follow: Callable[[], None] = lambda: None
    ) -> None:
        self._database = open_disposable(path, JOBS_SCHEMA, 2)
        self._database.rows("UPDATE jobs SET state = 'queued' WHERE state = 'running'")
        self._own = JobTable(self._database)
        self._users = shared or self._own
        self._follow = follow
        self._changed = threading.Condition()
        self._closing = False
        self._etas: dict[str, float] = {}
        self._last_turn: dict[str | None, float] = {}
        self._threads: list[threading.Thread] = []

    def start(self, handlers: Mapping[str, Handler]) -> None:
        for standing in (True, False):
            thread = threading.Thread(target=self._work, args=(handlers, standing), name="jobs", daemon=True)
            self._threads.append(thread)
            thread.start()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._changed:
            yield
            self._changed.notify_all()

    def enqueue(self, kind: str, payload: dict[str, Any], owner: str | None = None) -> str:
        id = new_id(datetime.now(UTC))
        with self._changing():
            self._users.insert(id, kind, payload, owner, standing=False)
        self._users.drop_oldest_finished(owner)
        self._database.rows("PRAGMA wal_checkpoint")  # An fsync, which the other updates can do without.
        return id

    def ensure(self, kind: str) -> None:
        """Queue a standing job, unless one is waiting. It finds its own work and leaves no record."""
        with self._changed:
            if not self._own.where("state = 'queued' AND kind = ?", kind):
                self._own.drop_failed(kind)
                self._own.insert(new_id(datetime.now(UTC)), kind, {}, None, standing=True)
                self._changed.notify_all()

    def cancel(self, id: str) -> None:
        with self._changing():
            self._users.cancel(id)

    def retry(self, id: str, caller: Caller) -> None:
        """It runs with what `caller` can claim now, which may be less than when it was started."""
        with self._changing():
            for job in self._users.where("id = ? AND state IN ('failed', 'cancelled')", id):
                self._users.queue_again(id, job.payload | caller.for_job)

    def revise_result(self, id: str, result: Result) -> None:
        self._users.revise_result(id, result)

    def replace_errors(self, kind: str, error: str) -> None:
        self._users.replace_errors(kind, error)

    def drop_overwritten(self) -> None:
        """The write-ahead log keeps former versions of rows until it is emptied."""
        self._database.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def find(self, kind: str, owner: str, fields: Mapping[str, str]) -> str | None:
        """The id of a job whose payload has these fields."""
        jobs = self._users.where("kind = ? AND owner = ?", kind, owner)
        return next((job.id for job in jobs if fields.items() <= job.payload.items()), None)

    def in_states(self, *states: str) -> list[Job]:
        jobs = [job for table in {self._own, self._users} for job in table.having("state", states)]
        return self._with_etas(sorted(jobs, key=lambda job: job.id))

    def of(self, owner: str) -> list[Job]:
        return self._with_etas(self._users.where("owner = ?", owner))

    def newest(self, owner: str, state: JobState | None, before: str | None, limit: int) -> list[Job]:
        condition = "owner = ? AND state = coalesce(?, state) AND coalesce(id < ?, TRUE)"
        return self._with_etas(self._users.where(condition, owner, state, before, order="DESC", limit=limit))

    def owned(self, owner: str, id: str) -> Job | None:
        return next(iter(self._with_etas(self._users.where("owner = ? AND id = ?", owner, id))), None)

    def with_results(self, kind: str) -> list[Job]:
        return self._users.where("kind = ? AND result IS NOT NULL", kind)

    def _with_etas(self, jobs: Iterable[Job]) -> list[Job]:
        return [
            replace(job, eta_seconds=self._etas.get(job.id)) if job.state == "running" else job
            for job in jobs
        ]

    def wait_for(self, id: str, seconds: float) -> None:
        """Until it has ended, or the time is up."""
        self._wait(lambda: not self._users.where(f"id = ? AND {UNFINISHED}", id), time.monotonic() + seconds)
        self._follow()

    def wait_until_idle(self, seconds: float, owner: str | None = None, kinds: Collection[str] = ()) -> bool:
        """With an `owner`, only their jobs count, and the standing ones of these `kinds`."""

        def is_idle() -> bool:
            if owner is None:
                return not any(table.where(UNFINISHED, limit=1) for table in {self._own, self._users})
            theirs = self._users.where(f"{UNFINISHED} AND owner = ?", owner, limit=1)
            return not theirs and not self._own.having("kind", kinds, f"{UNFINISHED} AND standing = 1")

        deadline = time.monotonic() + seconds
        if not self._wait(is_idle, deadline):
            return False
        self._follow()  # What other servers wrote may leave work here.
        return self._wait(is_idle, deadline)

    def _wait(self, is_over: Callable[[], bool], deadline: float) -> bool:
        with self._changed:
            while not self._closing:
                if is_over():
                    return True
                if (left := deadline - time.monotonic()) <= 0:
                    return False
                self._changed.wait(min(left, _POLL_SECONDS))
        raise closing()

    def _work(self, handlers: Mapping[str, Handler], standing: bool) -> None:
        table, is_failing = self._own if standing else self._users, False
        while not self._closing:
            try:
                if job := self._take(table, standing):
                    self._run(table, job, handlers.get(job.kind, _unknown_kind))
                is_failing = False
            except (*DATABASE_ERRORS, KgError) as error:
                if not is_failing and not self._closing:
                    log.warning("Jobs have to wait: %s", error)
                is_failing = True
                time.sleep(_RETRY_SECONDS)

    def _take(self, table: JobTable, standing: bool) -> Job | None:
        with self._changed:
            if self._closing:
                return None
            if not (waiting := table.next_of_each_owner(standing)):
                self._changed.wait(None if table is self._own else _POLL_SECONDS)
                return None
            job = min(waiting, key=lambda one: self._last_turn.get(one.owner, 0))
            self._last_turn[job.owner] = time.monotonic()
            if not table.claim(job.id):
                return None
        if not standing:
            self._follow()
        return job

    def _run(self, table: JobTable, job: Job, handler: Handler) -> None:
        started, first = time.monotonic(), job.done

        def report(done: int, total: int) -> None:
            nonlocal first
            if not table.save_progress(job.id, done, total) or self._closing:
                raise _InterruptedError
            first = min(first, done)  # A resumed job may count from nothing again.
            if done > first:
                self._etas[job.id] = (time.monotonic() - started) / (done - first) * max(total - done, 0)

        def finish(state: JobState, error: str | None = None, result: Result | None = None) -> None:
            with self._changing():
                table.finish(job.id, state, error, result)

        try:
            result = handler(job, report)
        except _InterruptedError:
            return
        except UnreachableError:
            raise  # It stays unfinished, and goes on when the database is back.
        except KgError as error:
            if not self._closing:
                finish("failed", error=error.message)
        except Exception as error:
            log.exception("The %s job %s failed", job.kind, job.id)
            finish("failed", error=str(error))
        else:
            finish("done", result=result)
        finally:
            self._etas.pop(job.id, None)

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()
        self._database.close()
