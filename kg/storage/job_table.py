"""Jobs as they are saved, in SQL that SQLite and PostgreSQL both take."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from ulid import ULID

from kg.storage.database import Tables

JOBS_SCHEMA = """
CREATE TABLE jobs (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, payload TEXT NOT NULL, state TEXT NOT NULL,
    done INTEGER NOT NULL DEFAULT 0, total INTEGER NOT NULL DEFAULT 0, error TEXT, standing INTEGER NOT NULL,
    owner TEXT, result TEXT
);
CREATE INDEX jobs_by_state ON jobs (state, id)
"""
UNFINISHED = "state IN ('queued', 'running')"
USERS_UNFINISHED = f"owner IS NOT NULL AND {UNFINISHED}"
_FINISHED_KEPT = 1_000
_ALL = 2**31 - 1

JobState = Literal["queued", "running", "done", "failed", "cancelled"]
Result = dict[str, Any]


@dataclass(frozen=True)
class Job:
    id: str
    kind: str
    payload: dict[str, Any]
    state: JobState
    done: int
    total: int
    error: str | None
    owner: str | None
    """None for the store's own work."""
    result: Result | None
    eta_seconds: float | None = None

    @property
    def created_at(self) -> datetime:
        return ULID.from_str(self.id).datetime


class JobTable:
    """Of one server. In a table that several share, each job is one server's at a time."""

    _IS_OURS = "TRUE"
    _MAY_BE_OURS = "TRUE"
    _MAKING_OURS = ""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def insert(self, id: str, kind: str, payload: dict[str, Any], owner: str | None, standing: bool) -> None:
        self._tables.rows(
            "INSERT INTO jobs (id, kind, payload, state, standing, owner) VALUES (?, ?, ?, 'queued', ?, ?)",
            (id, kind, json.dumps(payload), int(standing), owner),
        )

    def drop_failed(self, kind: str) -> None:
        self._tables.rows("DELETE FROM jobs WHERE state = 'failed' AND kind = ?", (kind,))

    def drop_oldest_finished(self, owner: str | None) -> None:
        self._tables.rows(
            f"DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE owner = ? AND NOT {UNFINISHED} "
            "ORDER BY id DESC LIMIT ? OFFSET ?)",
            (owner, _ALL, _FINISHED_KEPT),
        )

    def cancel(self, id: str) -> None:
        self._tables.rows(f"UPDATE jobs SET state = 'cancelled' WHERE id = ? AND {UNFINISHED}", (id,))

    def queue_again(self, id: str, payload: dict[str, Any]) -> None:
        self._tables.rows(
            f"UPDATE jobs SET state = 'queued', error = NULL, payload = ? {self._MAKING_OURS} "
            f"WHERE id = ? AND NOT {UNFINISHED}",
            (json.dumps(payload), id),
        )

    def revise_result(self, id: str, result: Result) -> None:
        self._tables.rows("UPDATE jobs SET result = ? WHERE id = ?", (json.dumps(result), id))

    def replace_errors(self, kind: str, error: str) -> None:
        self._tables.rows("UPDATE jobs SET error = ? WHERE kind = ? AND error != ?", (error, kind, error))

    def where(self, condition: str, *parameters: object, order: str = "ASC", limit: int = _ALL) -> list[Job]:
        rows = self._tables.rows(
            "SELECT id, kind, payload, state, done, total, error, owner, result FROM jobs "
            f"WHERE {condition} ORDER BY id {order} LIMIT ?",
            (*parameters, limit),
        )
        return [
            Job(
                id, kind, json.loads(payload), state, done, total, error, owner, result and json.loads(result)
            )
            for id, kind, payload, state, done, total, error, owner, result in rows
        ]

    def having(
        self, column: Literal["state", "kind"], values: Collection[str], also: str = "TRUE"
    ) -> list[Job]:
        return (
            self.where(f"{column} IN ({', '.join('?' * len(values))}) AND {also}", *values) if values else []
        )

    def next_of_each_owner(self, standing: bool) -> list[Job]:
        """One that is still marked as running has lost its server, or could not be marked as finished."""
        waiting = f"{UNFINISHED} AND standing = ? AND {self._MAY_BE_OURS}"
        return self.where(f"id IN (SELECT min(id) FROM jobs WHERE {waiting} GROUP BY owner)", int(standing))

    def claim(self, id: str) -> bool:
        return bool(
            self._tables.rows(
                f"UPDATE jobs SET state = 'running' {self._MAKING_OURS} "
                f"WHERE id = ? AND {UNFINISHED} AND {self._MAY_BE_OURS} RETURNING 1",
                (id,),
            )
        )

    def save_progress(self, id: str, done: int, total: int) -> bool:
        """False if it is no longer to be run here."""
        statement = f"UPDATE jobs SET done = ?, total = ? WHERE {self._running} RETURNING 1"
        return bool(self._tables.rows(statement, (done, total, id)))

    def finish(self, id: str, state: JobState, error: str | None, result: Result | None) -> None:
        storable = error and error.replace("\0", " ").encode(errors="backslashreplace").decode()
        with self._tables.transaction() as sql:
            sql.execute(
                f"UPDATE jobs SET state = ?, error = ?, result = coalesce(?, result) WHERE {self._running}",
                (state, storable, None if result is None else json.dumps(result), id),
            )
            sql.execute("DELETE FROM jobs WHERE id = ? AND state = 'done' AND standing = 1", (id,))

    @property
    def _running(self) -> str:
        return f"id = ? AND state = 'running' AND {self._IS_OURS}"
