"""The operations that run connectors."""

from typing import Annotated, Any

from pydantic import AfterValidator

from kg.memory.job_records import job_named, job_row
from kg.model import limits
from kg.model.errors import did_you_mean, forbidden, invalid, not_found, quoted
from kg.model.names import near_names, snake_case
from kg.model.terms import KGS, PROV
from kg.operations.arguments import Answer, Name, Read, Reply, TermName, Written, optional, rare, required
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.sources.capture import SHELF_LIVES
from kg.sources.connections import (
    CONNECTORS,
    SYNC,
    Connection,
    ConnectionRow,
    connection_row,
    connections,
    path_for,
)
from kg.sources.destination import OutsideWrite, mandate
from kg.sources.items import digest
from kg.sources.sync_report import SyncReport, report_in
from kg.sources.syncing import Run
from kg.storage.change import Change
from kg.storage.job_table import JobState
from kg.storage.view import View


def _known(text: str) -> str:
    if (name := snake_case(text)) not in CONNECTORS:
        near = did_you_mean(near_names(name, CONNECTORS))
        others = " capture keeps its items one by one." if name in SHELF_LIVES else ""
        raise ValueError(
            f"There is no connector {quoted(text)} to run.{near}{others} "
            f"The connectors are {', '.join(CONNECTORS)}."
        )
    return name


class Connect(OutsideWrite):
    connector: Annotated[TermName, AfterValidator(_known)] = required(f"{', '.join(CONNECTORS)}.")
    path: Name | None = optional("On the server, within the setting ingest_roots. granola takes none.")
    max_items: int = optional("New and changed items to take in this run.", 5_000, ge=1, le=limits.SYNC_ITEMS)
    max_extractions: int | None = optional(
        "How many of them to extract. Default: all under the setting extract_every_note, else none.",
        ge=0,
        le=limits.SYNC_ITEMS,
    )
    wait: float = rare("Seconds to wait for the job before answering.", 20, ge=0, le=limits.WAIT_SECONDS)


class Synced(SyncReport, Written):
    connector: str
    path: str | None
    job: str | None = None
    """None in a dry run."""
    state: JobState = "done"
    """The counts are those so far unless it is `done`."""
    error: str | None = None


class _Connected(Written):
    pass


@operation(group="sources", effect=Effect.WRITE, positional=["connector", "path"])
def connect(call: Call, request: Connect) -> Synced:
    """Bring in a git history, a Claude export, Granola meetings or a Markdown folder, as proposed notes.

    It runs as a job, and goes on from where the last run stopped.
    """
    connector = CONNECTORS[request.connector]
    path = path_for(call.services.settings, connector, request.path)
    return _start(call, "connect", request, Connection(connector, path, request.destination(call.caller)))


@operation(group="sources", effect=Effect.WRITE, positional=["connector", "path"])
def sync(call: Call, request: Connect) -> Synced:
    """Bring in what is new or changed since connect. With one connection, path can be left out."""
    connector = CONNECTORS[request.connector]
    path = path_for(call.services.settings, connector, request.path) if request.path else None
    scopes = request.destination(call.caller) if request.scope else None
    with call.services.store.reading(call.caller) as view:
        known = [Connection.of(one) for one in connections(view) if one.text(KGS.syncedBy) == connector.name]
    known = [one for one in known if path in (None, one.path) and scopes in (None, one.scopes)]
    if len(known) > 1:
        shown = "; ".join(
            f"{one.path or connector.name} in {call.caller.label(one.scopes)}" for one in known[:10]
        )
        raise invalid(f"{connector.name} has {len(known)} connections: {shown}. Give path or scope.")
    if known:
        return _start(call, SYNC, request, known[0])
    if path is None and connector.path_help is not None:
        raise not_found(f"{connector.name} is not connected yet. Run connect with a path.")
    return _start(call, SYNC, request, Connection(connector, path, request.destination(call.caller)))


def _start(call: Call, name: str, request: Connect, connection: Connection) -> Synced:
    settings, caller = call.services.settings, call.caller
    if connection.connector.path_help is None and not caller.holds_every_role:
        raise forbidden(
            f"{connection.connector.name} uses the server's own key, so only its owner may run it."
        )
    connection.connector.check(settings, connection.real_path(settings))
    extractions = request.max_extractions
    if extractions is None:
        extractions = request.max_items if settings.extract_every_note else 0
    about: dict[str, Any] = {"connector": connection.connector.name, "path": connection.path}
    about["scope"] = caller.label(connection.scopes)
    if request.dry_run:
        bounds = request.max_items, extractions
        run = Run(call.services.store, settings, caller, connection, *bounds, None)
        return Synced(**dict(run.run()), **about)

    def register(change: Change) -> _Connected:
        change.write_to(connection.scopes)
        if not (record := connection.record(change.view)):
            change.add(record.iri, connection.properties | {PROV.wasGeneratedBy: change.iri}, change.scopes)
        return _Connected()

    names = [caller.scope_name(scope) for scope in sorted(connection.scopes)]
    commit = call.write(name, request.model_copy(update={"scope": names}), register)["commit"]
    id = _job(call, connection, request, extractions)
    call.services.jobs.wait_for(id, request.wait)
    job = job_named(call, id)
    so_far = dict(report_in(job.result or {}))
    reply = Synced(**so_far, **about, job=job_row(job).ref, state=job.state, error=job.error)
    reply.commit = reply.commit or commit
    return reply


def _job(call: Call, connection: Connection, request: Connect, max_extractions: int) -> str:
    """A repeated request gets its first job. An equal one that is still queued will do the same work."""
    jobs, user = call.services.jobs, call.caller.user
    key = {"key": digest(request.idempotency_key)} if request.idempotency_key else {}
    if key and (first := jobs.find(SYNC, user, key)):
        return first
    with call.services.store.reading(call.caller) as view:
        payload = mandate(view, connection.scopes) | {
            "connection": connection.record(view).iri.value,
            "max_items": request.max_items,
            "max_extractions": max_extractions,
            **key,
        }
    waiting = (
        job.id for job in jobs.of(user) if (job.kind, job.state, job.payload) == (SYNC, "queued", payload)
    )
    return next(waiting, None) or jobs.enqueue(SYNC, payload, user)


class CapturedSystem(Reply):
    name: str
    shelf_life_days: float


class ConnectorRow(Reply):
    name: str
    description: str
    path_help: str | None
    """What its path names; None if it takes none."""
    connections: list[ConnectionRow]


class Connectors(Answer):
    connectors: list[ConnectorRow]
    captures: list[CapturedSystem]


@operation(group="sources", effect=Effect.READ)
def list_connectors(view: View, request: Read) -> Connectors:
    """List the connectors with their connections and watermarks, and the systems that capture takes."""
    rows = [connection_row(view, one) for one in connections(view)]
    return Connectors(
        connectors=[
            ConnectorRow(
                name=one.name,
                description=one.description,
                path_help=one.path_help,
                connections=[row for row in rows if row.connector == one.name],
            )
            for one in CONNECTORS.values()
        ],
        captures=[CapturedSystem(name=name, shelf_life_days=life.days) for name, life in SHELF_LIVES.items()],
    )
