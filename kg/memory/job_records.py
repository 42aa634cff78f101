"""A job as its owner sees it. To anyone else it does not exist."""

from collections.abc import Callable
from typing import Any, Literal

from kg.memory.records import Record
from kg.model.errors import not_found, quoted
from kg.model.refs import BARE_ID
from kg.operations.arguments import Reply, Time
from kg.operations.call import Call
from kg.storage.job_table import Job, JobState, Result
from kg.storage.view import View

_COLLECTION = "jobs"

RESULT_READERS: dict[str, Callable[[View, Result], Reply]] = {}
"""By kind of job. A stored result holds IRIs only, and is put into words for whoever may still read them."""


class Progress(Reply):
    done: int
    total: int


class JobRow(Reply):
    ref: str
    kind: str
    state: JobState
    created_at: Time
    progress: Progress
    eta_seconds: float | None
    """None unless it is running and has got somewhere."""
    error: str | None


class JobRecord(JobRow, Record):
    type: Literal["job"] = "job"
    result: dict[str, Any] | None


def find_job(call: Call, text: str) -> Job | None:
    iris = call.services.store.layers.iris
    iri = iris.from_ref(f"{_COLLECTION}/{text}" if BARE_ID.fullmatch(text) else text)
    if iri is None or iris.collection(iri) != _COLLECTION:
        return None
    return call.services.jobs.owned(call.caller.user, iri.value.rpartition("/")[2])


def job_named(call: Call, text: str) -> Job:
    if job := find_job(call, text):
        return job
    raise not_found(f"You have no job {quoted(text)}. list_jobs gives the refs of yours.")


def job_row(job: Job) -> JobRow:
    return JobRow(
        ref=f"{_COLLECTION}/{job.id}",
        kind=job.kind,
        state=job.state,
        created_at=job.created_at,
        progress=Progress(done=job.done, total=job.total),
        eta_seconds=job.eta_seconds and round(job.eta_seconds, 1),
        error=job.error,
    )


def job_record(view: View, job: Job) -> JobRecord:
    result = None if job.result is None else RESULT_READERS[job.kind](view, job.result)
    return JobRecord(
        **dict(job_row(job)),
        iri=view.iris.record(_COLLECTION, job.id).value,
        scope="personal",
        provenance=None,
        result=result.model_dump(mode="json") if result else None,
    )
