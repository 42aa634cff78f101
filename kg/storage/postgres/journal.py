"""A journal that PostgreSQL orders and keeps. Each server reads from a copy that is level with its graph."""

import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import psycopg
from pyoxigraph import Quad

from kg.model.errors import KgError, conflict
from kg.storage.access import Access
from kg.storage.commits import BEFORE_ANY_COMMIT, Commit, microseconds
from kg.storage.database import Database, UnreachableError
from kg.storage.delta import Delta, Edits, net_effect
from kg.storage.edit_rows import as_edit
from kg.storage.erasure import Erasure
from kg.storage.journal import FORMAT, Journal, NotCopiedError, identify, write_commit
from kg.storage.postgres.connections import Postgres, Transaction, explained
from kg.storage.postgres.schema import newer_format
from kg.storage.postgres.vacuum import vacuum
from kg.storage.receipts import Receipt

_EDITS = "SELECT number, graph, subject, removed, added FROM edits"
_IN_ORDER = "ORDER BY number, position"
_ADD_EDIT = "INSERT INTO edits VALUES (?, ?, ?, ?, ?)"
WRITE_LOCK = "SELECT pg_advisory_xact_lock('commits'::regclass::oid::int, 0)"

Row = tuple[Any, ...]


class _Enclosures(threading.local):
    def __init__(self) -> None:
        self.statements: list[tuple[str, Row]] = []


class SharedJournal(Journal):
    is_shared = True

    def __init__(self, path: Path, base: str | None, postgres: Postgres) -> None:
        self._postgres = postgres
        self._turn: Transaction | None = None
        self._enclosures = _Enclosures()
        self._appending = 0
        """The number of this server's commit that PostgreSQL may have before the copy does."""
        super().__init__(path, base)
        self._record, self.access = postgres, Access(postgres, postgres)
        try:
            if not self.last_commit().number:
                self.follow(lambda _: None)
        except BaseException:
            self.close()
            raise

    def _identify(self, base: str | None) -> tuple[str, str]:
        identity = identify(self._postgres, base)
        if not self._database.rows("SELECT id FROM store"):
            self._database.rows("INSERT INTO store VALUES (?, ?, 0)", identity)
        return identity

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._postgres.locked(WRITE_LOCK) as self._turn:
            try:
                yield
            finally:
                self._turn, self._appending = None, 0

    @contextmanager
    def enclosing(self, statement: str, parameters: Row) -> Iterator[None]:
        """The statement is part of any commit that this thread appends inside the block."""
        self._enclosures.statements.append((statement, parameters))
        try:
            yield
        finally:
            self._enclosures.statements.pop()

    def in_turn(self, statement: str, parameters: Row) -> None:
        """End the turn with this statement instead of a commit. It fails if the lock has been lost."""
        assert self._turn is not None
        self._turn.execute(statement, parameters)
        self._turn.commit()

    def append(
        self, commit: Commit, edits: Edits, receipt: Receipt | None, erasure: Erasure | None = None
    ) -> None:
        sql = self._turn
        assert sql is not None
        if rewritten := write_commit(sql, commit, edits, receipt, erasure):
            marking = "UPDATE commits SET rewritten_by = ? WHERE number = ANY(?)"
            sql.execute(marking, (commit.number, sorted(rewritten)))
        for statement in self._enclosures.statements if edits else ():
            sql.execute(*statement)
        self._appending = commit.number if edits else 0
        try:
            sql.commit()
        except psycopg.OperationalError as error:
            raise _in_doubt(explained(error)) from None
        try:
            super().append(commit, edits, None, erasure)
        except sqlite3.OperationalError as error:
            raise NotCopiedError(error) from None

    def is_behind(self) -> bool:
        """A commit of its own does not count, or a large one would make this server look unready."""
        latest = latest_commit(self._postgres, self.store_id, last_held(self._reader))
        return latest > self._appending and latest > last_held(self._reader).number

    def follow(self, erasing: Callable[[list[Quad]], None]) -> Delta | None:
        held, erased_through = self.last_commit().number, self.erased_through
        with self._postgres.snapshot() as shared, self._database.transaction() as sql:
            erased = None
            if (latest_erasure := shared.value("SELECT erased_through FROM store")) > erased_through:
                erased = _copy_again(shared, sql, held, erasing)
                sql.execute("UPDATE store SET erased_through = ?", (latest_erasure,))
            commits = "SELECT number, time, actor, operation FROM commits WHERE number > ? ORDER BY number"
            sql.executemany("INSERT INTO commits VALUES (?, ?, ?, ?)", shared.stream(commits, (held,)))
            sql.executemany(_ADD_EDIT, shared.stream(f"{_EDITS} WHERE number > ? {_IN_ORDER}", (held,)))
        return erased

    def faults(self) -> list[str]:
        return super().faults() or [
            f"commit {number} differs between PostgreSQL and this server's copy" for number in self._unequal()
        ]

    def _unequal(self) -> list[int]:
        held = self.last_commit().number
        counts = dict(
            self._reader.rows("SELECT number, count(*) FROM edits WHERE number <= ? GROUP BY 1", (held,))
        )
        unequal = set[int]()
        with self._postgres.snapshot() as shared:
            for number, rows in _by_commit(shared.stream(f"{_EDITS} WHERE number <= ? {_IN_ORDER}", (held,))):
                counts.pop(number, None)
                if set(rows) != set(self._reader.rows(f"{_EDITS} WHERE number = ?", (number,))):
                    unequal.add(number)
        erased_meanwhile = self._postgres.rows("SELECT number FROM commits WHERE rewritten_by > ?", (held,))
        return sorted((unequal | counts.keys()) - {number for [number] in erased_meanwhile})

    def compact(self) -> None:
        super().compact()
        vacuum(self._postgres)


def last_held(copy: Database) -> Commit:
    rows = copy.rows("SELECT * FROM commits ORDER BY number DESC LIMIT 1")
    return Commit.from_row(*rows[0]) if rows else BEFORE_ANY_COMMIT


def latest_commit(postgres: Postgres | Transaction, store_id: str, held: Commit) -> int:
    """The number of PostgreSQL's last. `held` must be one of its own.

    Every write and every poll asks, so a server stops once a later kg has upgraded the tables under it.
    """
    [(format, id, latest, time)] = postgres.rows(
        "SELECT (SELECT version FROM kg_format), id, (SELECT coalesce(max(number), 0) FROM commits), "
        "(SELECT time FROM commits WHERE number = ?) FROM store",
        (held.number,),
    )
    if format > FORMAT:
        raise newer_format(format)
    if id != store_id:
        raise conflict(
            "PostgreSQL holds another store than this data directory does. Give each server of a shared "
            "store an empty directory, or name an empty database to move this store there."
        )
    if held.number and time != microseconds(held.time):
        raise conflict(
            f"This data directory holds commits/{held.number}, which PostgreSQL lacks or has otherwise. If "
            "PostgreSQL went back to an earlier state, keep the directory aside and start with an empty one."
        )
    return int(latest)


def _copy_again(
    shared: Transaction, sql: sqlite3.Connection, held: int, erasing: Callable[[list[Quad]], None]
) -> Delta:
    """The commits that have been rewritten since `held`. Returns what that takes out of the graph."""
    query = "SELECT number FROM commits WHERE rewritten_by > ? AND number <= ?"
    numbers = [number for [number] in shared.rows(query, (held, held))]
    fresh = shared.rows(f"{_EDITS} WHERE number = ANY(?) {_IN_ORDER}", (numbers,))
    stale = {row for number in numbers for row in sql.execute(f"{_EDITS} WHERE number = ?", (number,))}
    places = sorted({(graph, subject) for _, graph, subject, _, _ in stale.difference(fresh)})
    before = _history(sql, places)
    sql.executemany("DELETE FROM edits WHERE number = ?", [(number,) for number in numbers])
    sql.executemany(_ADD_EDIT, fresh)
    after = _history(sql, places)
    kept = {quad for edit in after for quad in edit.added}
    erasing([quad for edit in before for quad in edit.added if quad not in kept])
    standing = net_effect(after).added
    return Delta(removed={quad: None for quad in net_effect(before).added if quad not in standing})


def _history(sql: sqlite3.Connection, places: Iterable[tuple[str, str]]) -> list[Delta]:
    query = f"{_EDITS} WHERE graph = ? AND subject = ? ORDER BY number"
    return [as_edit(*row[1:]) for place in places for row in sql.execute(query, place)]


def _by_commit(rows: Iterable[Row]) -> Iterator[tuple[int, Iterator[Row]]]:
    return groupby(rows, itemgetter(0))


def _in_doubt(error: KgError) -> UnreachableError:
    return UnreachableError(
        error.code,
        f"{error.message} This write may have been saved; its idempotency_key makes a repeat safe.",
    )
