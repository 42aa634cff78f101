"""What a forget takes out of the jobs of `extract` and `sync`, whose errors and warnings can quote it."""

import threading
from contextlib import suppress

from pyoxigraph import NamedNode

from kg.model.errors import KgError
from kg.model.scopes import EVERYTHING, Caller
from kg.sources.connections import SYNC, Connection
from kg.sources.extraction import EXTRACT
from kg.sources.sync_report import WARNINGS_CLEARED, Progress
from kg.storage.database import DATABASE_ERRORS
from kg.storage.jobs import Jobs
from kg.storage.store import Store
from kg.storage.view import View

_CLEARED = (
    "Its reason was cleared by a forget, since it might quote what was erased. retry_job runs it again."
)
saving_reports = threading.Lock()
"""Taken inside a view, so that no report from before a forget is saved after that was cleared."""


def clear_reasons(jobs: Jobs, store: Store) -> None:
    """Never raises, since the erasure is durable by now."""
    with suppress(*DATABASE_ERRORS, KgError):
        for kind in (EXTRACT, SYNC):
            jobs.replace_errors(kind, _CLEARED)
        if store.behind:
            _clear_warnings(jobs, None)
        else:
            with store.reading(Caller.owner(), [EVERYTHING]) as view:
                _clear_warnings(jobs, view)
        jobs.drop_overwritten()


def _clear_warnings(jobs: Jobs, view: View | None) -> None:
    """All of a job's go if its connection has, or if no view can tell which items were forgotten."""
    with saving_reports:
        for job in jobs.with_results(SYNC):
            if not (job.result and job.result["warnings"]):
                continue
            progress = Progress(**job.result)
            if view and (records := view.descriptions(NamedNode(job.payload["connection"]))):
                progress.leave_out_forgotten(view, Connection.of(records[0]).ledger)
            else:
                progress.warnings, progress.skipped = [WARNINGS_CLEARED], {}
            if (result := progress.model_dump()) != job.result:
                jobs.revise_result(job.id, result)
