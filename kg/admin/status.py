"""How the store and the server are doing, as far as the caller may know."""

import numpy as np

from kg import __version__
from kg.memory.scope_rows import ScopeRow, scope_rows
from kg.model.scopes import EVERYTHING, Caller
from kg.operations.arguments import Reply, Request, optional, unless_empty
from kg.operations.call import Call, Services
from kg.operations.declaration import Effect, operation
from kg.storage.database import UnreachableError
from kg.storage.graphs import records_graph
from kg.storage.job_table import Job
from kg.storage.journal_reader import Part
from kg.storage.layers import BLOBS, GRAPH, INDEX, JOURNAL, VAULT, bytes_under
from kg.storage.view import View

_SCOPES_SHOWN = 50
_JOBS_SHOWN = 20


class AskStatus(Request):
    days: int = optional("Days of usage to count.", 7, ge=1, le=3_660)


class CallerStatus(Reply):
    user: str
    project: str | None
    curator: bool


class Counts(Reply):
    """Of all that the caller may read, whether or not it still holds."""

    entities: int
    facts: int
    notes: int
    user_graphs: int
    scopes: int


class Models(Reply):
    embedder: str | None
    reranker: str | None = unless_empty()


class JobStatus(Reply):
    kind: str
    state: str
    done: int
    total: int
    eta_seconds: float | None
    error: str | None = unless_empty()
    by_server: bool | None = unless_empty()
    """True for upkeep that no user started, which list_jobs leaves out."""


class Queues(Reply):
    passages_to_embed: int
    jobs: list[JobStatus]
    more_jobs: int | None = unless_empty()


class UsageStatus(Reply):
    days: int
    calls: dict[str, int]


class Latency(Reply):
    """Of the caller's latest calls since the server started."""

    p50: float
    p95: float
    p99: float


class Status(Reply):
    version: str
    caller: CallerStatus
    scopes: list[ScopeRow]
    counts: Counts
    last_commit: str | None
    models: Models
    degraded: list[str]
    queues: Queues
    usage: UsageStatus
    recall_latency_ms: Latency | None
    cache_hit_rate: float | None
    """Of everyone's reads, so only the owner is told."""
    disk_bytes: dict[str, int]


@operation(group="system", effect=Effect.READ, listed=True)
def status(call: Call, request: AskStatus) -> Status:
    """Show who you are, your scopes, counts, models, queues, usage and anything degraded."""
    services, caller = call.services, call.caller
    try:
        jobs, outage = services.jobs.in_states("running", "queued", "failed"), []
    except UnreachableError as error:
        jobs, outage = [], [f"Jobs, empty scopes and members are left out: {caller.told(error.message)}"]
    with services.store.reading(caller, [EVERYTHING]) as view:
        scopes = scope_rows(view, None if outage else services.access)
        counts = _counts(view, len(scopes))
        last_commit = _last_commit(services, view)
    return Status(
        version=__version__,
        caller=CallerStatus(user=caller.user, project=caller.project, curator=caller.curator),
        scopes=scopes[:_SCOPES_SHOWN],
        counts=counts,
        last_commit=last_commit,
        models=Models(embedder=services.embeddings.model, reranker=services.reranker.model),
        degraded=services.degraded(caller) + outage + services.vault.degraded(call.caller),
        queues=_queues(services, caller, jobs),
        usage=UsageStatus(days=request.days, calls=services.usage.calls(caller.user, request.days)),
        recall_latency_ms=_latency(services.usage.durations(caller.user, "recall")),
        cache_hit_rate=_cache_hit_rate(services) if caller.holds_every_role else None,
        disk_bytes={
            name: bytes_under(services.store.directory / name)
            for name in (JOURNAL, GRAPH, INDEX, BLOBS, VAULT)
        },
    )


def _last_commit(services: Services, view: View) -> str | None:
    """The latest that the caller can read."""
    number = view.last_commit
    if not view.caller.holds_every_role:
        visible = Part(0, number, list(map(records_graph, view.scope_sets)))
        number = next(iter(services.store.layers.journal.numbers(visible, 1)), 0)
    return view.iris.ref(view.iris.record("commits", number)) if number else None


def _counts(view: View, scopes: int) -> Counts:
    return Counts(
        entities=view.count_records("entity"),
        facts=view.count_records("fact"),
        notes=view.count_records("note"),
        user_graphs=len(view.user_graphs),
        scopes=scopes,
    )


def _queues(services: Services, caller: Caller, of_everyone: list[Job]) -> Queues:
    jobs = [
        JobStatus(
            kind=job.kind,
            state=job.state,
            done=job.done,
            total=job.total,
            eta_seconds=job.eta_seconds and round(job.eta_seconds, 1),
            error=job.error,
            by_server=job.owner is None or None,
        )
        for job in sorted(of_everyone, key=lambda one: one.owner is not None)
        if job.owner == caller.user or (job.owner is None and caller.holds_every_role)
    ]
    return Queues(
        passages_to_embed=services.embeddings.backlog(caller),
        jobs=jobs[:_JOBS_SHOWN],
        more_jobs=len(jobs[_JOBS_SHOWN:]) or None,
    )


def _latency(seconds: list[float]) -> Latency | None:
    if not seconds:
        return None
    p50, p95, p99 = (np.percentile(seconds, [50, 95, 99]) * 1_000).round(2).tolist()
    return Latency(p50=p50, p95=p95, p99=p99)


def _cache_hit_rate(services: Services) -> float | None:
    quads = services.store.layers.quads
    reads = quads.cache.hits + quads.cache.misses
    return round(quads.cache.hits / reads, 3) if reads else None
