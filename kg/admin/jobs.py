"""The caller's own jobs."""

from kg.memory.job_records import JobRow, job_named, job_row
from kg.model.errors import conflict
from kg.operations.arguments import Name, Reply, Request, optional, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage.jobs import JobState


class ListJobs(Request):
    state: JobState | None = optional("Only those in this state.")


class JobRequest(Request):
    ref: Name = required("The job's ref.")


class JobList(Reply):
    jobs: list[JobRow]


@operation(group="system", effect=Effect.READ, positional=["state"])
def list_jobs(call: Call, request: ListJobs) -> JobList:
    """List your jobs, newest first. get reads one with its result."""
    jobs = reversed(call.services.jobs.of(call.caller.user))
    return JobList(jobs=[job_row(job) for job in jobs if request.state in (None, job.state)])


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
    call.services.jobs.retry(job.id)
    return job_row(job_named(call, request.ref))
