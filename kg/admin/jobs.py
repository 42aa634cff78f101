"""The caller's own jobs."""

from kg.memory.job_records import JobRow, job_named, job_row
from kg.model.errors import conflict
from kg.operations.arguments import (
    Limit,
    Name,
    Prose,
    Reply,
    Request,
    make_cursor,
    optional,
    read_cursor,
    required,
)
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage.job_table import JobState


class ListJobs(Request):
    state: JobState | None = optional("Only those in this state.")
    limit: Limit = optional("Items in one page.", 50)
    cursor: Prose | None = optional("The last page's next_cursor.")


class JobRequest(Request):
    ref: Name = required("The job's ref.")


class JobList(Reply):
    jobs: list[JobRow]
    next_cursor: str | None


@operation(group="system", effect=Effect.READ, positional=["state"])
def list_jobs(call: Call, request: ListJobs) -> JobList:
    """List your jobs, newest first. get reads one with its result."""
    before = read_cursor(request.cursor, 1)[0] if request.cursor else None
    jobs = call.services.jobs.newest(call.caller.user, request.state, before, request.limit + 1)
    page = jobs[: request.limit]
    cursor = make_cursor(page[-1].id) if len(jobs) > len(page) else None
    return JobList(jobs=list(map(job_row, page)), next_cursor=cursor)


@operation(group="system", effect=Effect.WRITE)
def cancel_job(call: Call, request: JobRequest) -> JobRow:
    """Stop a job of yours that is queued or running. One that has ended stays as it is."""
    call.services.jobs.cancel(job_named(call, request.ref).id)
    return job_row(job_named(call, request.ref))


@operation(group="system", effect=Effect.WRITE)
def retry_job(call: Call, request: JobRequest) -> JobRow:
    """Queue a failed or cancelled job of yours again."""
    job = job_named(call, request.ref)
    if job.state == "done":
        raise conflict(
            f"{job_row(job).ref} is done, so there is nothing to retry. {job.kind} starts a new one."
        )
    call.services.jobs.retry(job.id, call.caller)
    return job_row(job_named(call, request.ref))
