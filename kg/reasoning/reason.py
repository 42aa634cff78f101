"""The `reason` operation and its job."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager

from kg.memory.job_records import JobRow, job_named, job_row
from kg.model import limits
from kg.model.errors import KgError
from kg.model.scopes import EVERYTHING, Caller, Role
from kg.model.settings import Settings
from kg.operations.arguments import Request, ScopeNames, rare
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.reasoning.closure import Closure, close_snapshot
from kg.reasoning.report import REASON, still_known
from kg.storage.job_table import Job, Result
from kg.storage.jobs import Report
from kg.storage.store import Store
from kg.storage.view import View
from kg.storage.workers import JobDeadline, WorkerPool

log = logging.getLogger(__name__)

_UNREADABLE = "owlrl failed, as it does on a malformed list or cardinality. The server's log says where."
_STAGES = 3
"""Taking a snapshot, the closure, and keeping it. owlrl cannot tell how far it is."""


class Reason(Request):
    scopes: ScopeNames | None = rare("The scopes to read; * for all. Default: all but other projects.")


class Started(JobRow):
    job: str
    """The same as `ref`."""


@operation(group="ontology", effect=Effect.WRITE)
def reason(call: Call, request: Reason) -> Started:
    """Start a job that finds the full OWL 2 RL closure, its inconsistencies and likely duplicates.

    wait_for_idle waits for it, and get reads its result. Nothing is merged.
    """
    jobs, user = call.services.jobs, call.caller.user
    with call.services.store.reading(call.caller, request.scopes) as view:
        payload = {"scopes": sorted(view.premises.scopes), **call.caller.for_job}
    waiting = (
        job.id for job in jobs.of(user) if (job.kind, job.state, job.payload) == (REASON, "queued", payload)
    )
    row = job_row(job_named(call, next(waiting, None) or jobs.enqueue(REASON, payload, user)))
    return Started(**dict(row), job=row.ref)


def run_reason(store: Store, settings: Settings, job: Job, report: Report) -> Result:
    deadline = JobDeadline(
        "closure", "reason_timeout", settings.reason_timeout, report=lambda: report(0, _STAGES)
    )
    store.infer(deadline.check)
    # A pool of its own takes no worker from the queries, and gives owlrl's memory back at the end.
    pool = WorkerPool(store.directory / "workers" / REASON, 1, settings.worker_memory_mb)
    with closing(pool), pool.lease(deadline) as worker:
        path = worker.folder / "snapshot"
        with store.between_writes(), _reading(store, job) as view:  # A copy's stamp would never match.
            dataset = view.dataset()
            view.checkpoint(path)
            stamp = store.layers.quads.inferences.reasoned.stamp(dataset.scopes)
        deadline.report = lambda: report(1, _STAGES)
        try:
            closure = worker.run(deadline, close_snapshot, path, dataset)
        except RuntimeError as error:
            log.exception("The closure failed")
            # Its text can quote the data, which must not stay in the job.
            raise KgError("E_INTERNAL", _UNREADABLE) from error
    report(2, _STAGES)
    with store.between_writes(), _reading(store, job) as view:  # Or it might go into a copy of the graph.
        inferences = store.layers.quads.inferences
        graph = None
        if inferences.reasoned.stamp(dataset.scopes) == stamp:
            with inferences.up_to_date():
                graph = inferences.reasoned.keep(inferences.premises, closure.scopes, closure.inferred).value
        result = still_known(view, _result(closure, graph))
    report(_STAGES, _STAGES)
    return result


@contextmanager
def _reading(store: Store, job: Job) -> Iterator[View]:
    """The scopes that were asked for and no others, for as long as whoever asked may read them."""
    scopes = frozenset(job.payload["scopes"])
    roles = dict.fromkeys(scopes, Role.READER)
    store.access.narrowed(Caller.of_job(job.owner or "", job.payload, roles)).require(Role.READER, scopes)
    with store.reading(Caller("", grants=roles), [EVERYTHING]) as view:
        yield view


def _result(closure: Closure, graph: str | None) -> Result:
    return {
        "consistent": not closure.inconsistencies,
        "premises": closure.premises,
        "inferred": len(closure.inferred),
        "graph": graph if closure.inferred else None,
        "inconsistencies": closure.inconsistencies[: limits.FINDINGS],
        "duplicates": closure.duplicates[: limits.FINDINGS],
        "truncated": max(len(closure.inconsistencies), len(closure.duplicates)) > limits.FINDINGS,
    }
