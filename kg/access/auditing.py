"""The commits and the audit log as one stream."""

import heapq
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from kg.model.times import format_time
from kg.operations.arguments import (
    Prose,
    Reply,
    Request,
    Time,
    foreign_cursor,
    make_cursor,
    optional,
    read_cursor,
)
from kg.operations.call import Call
from kg.operations.declaration import Effect, operation
from kg.storage.audit import Event
from kg.storage.commits import Commit

_PAGE = 2_000


class ReadAudit(Request):
    since: Time | None = optional("Only what happened at or after this time.")
    cursor: Prose | None = optional("The last page's next_cursor.")


class AuditPage(Reply):
    lines: list[dict[str, Any]]
    next_cursor: str | None


class _Line(NamedTuple):
    time: datetime
    source: str
    number: int
    fields: dict[str, Any]


@operation(group="system", effect=Effect.OPERATOR)
def read_audit(call: Call, request: ReadAudit) -> AuditPage:
    """Read the commits, refusals and operator actions, oldest first."""
    read = _position(request.cursor)
    commits = call.services.store.layers.journal.commits_after(read["commits"], _PAGE)
    events = call.services.audit.after(read["events"], _PAGE)
    merged = heapq.merge(map(_commit_line, commits), map(_event_line, events), key=lambda line: line.time)
    page = list(islice(merged, _PAGE))
    read |= {line.source: line.number for line in page}
    return AuditPage(
        lines=[
            {"time": format_time(line.time), **line.fields}
            for line in page
            if request.since is None or line.time >= request.since
        ],
        next_cursor=make_cursor(*map(str, read.values())) if len(page) == _PAGE else None,
    )


def _position(cursor: str | None) -> dict[str, int]:
    commits, events = read_cursor(cursor, 2) if cursor else ("0", "0")
    if not all(part.isdecimal() and len(part) < 19 for part in (commits, events)):
        raise foreign_cursor()
    return {"commits": int(commits), "events": int(events)}


def _commit_line(commit: Commit) -> _Line:
    fields = {"user": commit.actor, "operation": commit.operation, "commit": f"commits/{commit.number}"}
    return _Line(commit.time, "commits", commit.number, {"event": "commit", **fields})


def _event_line(event: Event) -> _Line:
    return _Line(
        event.time, "events", event.number, {"event": event.event, "user": event.user, **event.fields}
    )
