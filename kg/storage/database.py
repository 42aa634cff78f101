"""An SQLite file that several threads share."""

import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

from kg.model.errors import KgError

log = logging.getLogger(__name__)

_PRIMARY_CODE = 0xFF
_ROWS_PER_SCAN = 2_000
_FAULTS_LISTED = 5
_ALWAYS_CHECKED_BYTES = 16 * 1024 * 1024


class UnreachableError(KgError):
    """The shared database does not answer."""


DATABASE_ERRORS = (sqlite3.Error, UnreachableError)


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...


class Sql(Protocol):
    """A transaction. Its statements mark their parameters with `?`."""

    def execute(self, sql: str, parameters: Sequence[Any] = ..., /) -> Cursor: ...

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> object: ...


class Rows(Protocol):
    def rows(self, sql: str, parameters: Sequence[Any] = ...) -> list[Any]: ...

    def value(self, sql: str, parameters: Sequence[Any] = ...) -> Any: ...


class Tables(Rows, Protocol):
    """An SQLite file or a PostgreSQL database. Whoever takes one writes SQL that both understand."""

    def transaction(self) -> AbstractContextManager[Sql]: ...


class Database:
    """`durable` means an fsync for each transaction. Without it a power cut can lose the last few."""

    def __init__(self, path: Path, *, durable: bool) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._durable = durable
        self._connect()

    def _connect(self) -> None:
        durable = self._durable
        self._connection = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        try:
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._connection.execute("PRAGMA secure_delete = ON")
            self._connection.execute(f"PRAGMA fullfsync = {int(durable)}")
            self._connection.execute(f"PRAGMA journal_size_limit = {16 * 1024 * 1024}")
        except sqlite3.Error:
            self._connection.close()
            raise

    def create(self, schema: str, version: int) -> None:
        with self._lock:
            self._connection.executescript(f"BEGIN; {schema}; PRAGMA user_version = {version}; COMMIT")

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield self._connection
                self._connection.execute("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self._connection.execute("ROLLBACK")

    def scan(self, table: str, columns: str) -> Iterator[list[Any]]:
        """A page at a time, so that other threads get their turns."""
        query, last = f"SELECT rowid, {columns} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?", 0
        while rows := self.rows(query, (last, _ROWS_PER_SCAN)):
            last = rows[-1][0]
            yield from (list(row[1:]) for row in rows)

    @contextmanager
    def starting_anew(self) -> Iterator[None]:
        """Puts an empty file in place of a damaged one. Other threads wait until the block has filled it."""
        with self._lock:
            self._connection.close()
            self.path.parent.mkdir(exist_ok=True)
            delete_database(self.path)
            self._connect()
            yield

    def compact(self) -> None:
        """Leave no deleted bytes in the file or its log. Each of the two steps is atomic."""
        self.rows("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise sqlite3.OperationalError("a reader, such as a backup, still uses the write-ahead log")

    def close(self) -> None:
        with self._lock:
            self._connection.close()


def stored_version(path: Path) -> int:
    """0 for a new file. Unlike opening a `Database`, asking changes nothing in it."""
    with closing(sqlite3.connect(path)) as connection:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])


def open_disposable(path: Path, schema: str, version: int) -> Database:
    """Open a file that holds nothing irreplaceable. One that is damaged or of another version starts anew."""
    path.parent.mkdir(exist_ok=True)
    check = "PRAGMA quick_check(sqlite_schema)" if _is_large_and_closed(path) else "PRAGMA quick_check(1)"
    try:
        with closing(sqlite3.connect(path)) as probe:
            [verdict] = probe.execute(check).fetchone()
        if verdict != "ok":
            log.warning("%s is damaged (%s) and will be made again", path, verdict)
        elif stored_version(path) == version:
            return Database(path, durable=False)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & _PRIMARY_CODE not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        log.warning("%s is damaged (%s) and will be made again", path, error)
    delete_database(path)
    database = Database(path, durable=False)
    database.create(schema, version)
    return database


def _is_large_and_closed(path: Path) -> bool:
    """Reading all of such a file would make every start slower as the store grows. A crash leaves the log."""
    is_large = path.exists() and path.stat().st_size > _ALWAYS_CHECKED_BYTES
    return is_large and not path.with_name(f"{path.name}-wal").exists()


def faults_in(path: Path) -> list[str]:
    """What SQLite finds wrong. A new connection reads the disk, where an open one has pages cached."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            verdicts = connection.execute(f"PRAGMA integrity_check({_FAULTS_LISTED})").fetchall()
    except sqlite3.DatabaseError as error:
        return [str(error)]
    return [verdict for [verdict] in verdicts if verdict != "ok"]


def delete_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
