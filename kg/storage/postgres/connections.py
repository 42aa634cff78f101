"""Connections to PostgreSQL, and its failures as kg's errors."""

import secrets
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from kg.model.errors import KgError, closing, invalid, unavailable
from kg.storage.database import UnreachableError

Connection = psycopg.Connection[tuple[Any, ...]]

_MOST_CONNECTIONS = 12
_SECONDS_FOR_A_CONNECTION = 30
_PATIENCE_MINUTES = 15
_PATIENCE = f"SET lock_timeout = '{_PATIENCE_MINUTES}min'"
_DEFAULTS = {
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
"""So that a network that drops packets fails a request in seconds. The URL may say otherwise."""
# The keepalives end the session of a server that has vanished, which frees the write lock and its jobs.
_SESSION = f"""
SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
SET statement_timeout = 0; {_PATIENCE}; SET idle_in_transaction_session_timeout = 0;
SET default_transaction_isolation = 'read committed';
SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def execute(self, sql: str, parameters: Sequence[Any] = (), /) -> psycopg.Cursor[tuple[Any, ...]]:
        return self.connection.execute(_marked(sql), parameters or None)

    def executemany(self, sql: str, rows: Iterable[Sequence[Any]], /) -> None:
        self.connection.cursor().executemany(_marked(sql), rows)

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        cursor = self.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def stream(
        self, sql: str, parameters: Sequence[Any] = (), page: int = 2_000
    ) -> Iterator[tuple[Any, ...]]:
        """For more rows than memory should hold."""
        self.execute(
            f"DECLARE {(name := f'kg_{secrets.token_hex(8)}')} NO SCROLL CURSOR FOR {sql}", parameters
        )
        while rows := self.rows(f"FETCH {page} FROM {name}"):
            yield from rows
            if len(rows) < page:
                return

    def copy(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        with self.connection.cursor().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def commit(self) -> None:
        self.connection.execute("COMMIT")


class Postgres:
    """psycopg_pool backs off after an outage, and would go on refusing requests when PostgreSQL is back."""

    def __init__(self, url: str) -> None:
        # The name tells the other servers that this one is alive.
        ours = {"application_name": f"kg {secrets.token_hex(8)}", "client_encoding": "UTF8"}
        self._options: dict[str, Any] = {**_DEFAULTS, **_parameters(url), **ours}
        self._idle: list[Connection] = []
        self._lock = threading.Lock()
        self._room = threading.Semaphore(_MOST_CONNECTIONS)
        self._is_stopping = False

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._connection() as connection:
            return Transaction(connection).rows(sql, parameters)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        with self._connection() as connection:
            return Transaction(connection).value(sql, parameters)

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        with self.uncommitted() as transaction:
            yield transaction
            transaction.commit()

    @contextmanager
    def uncommitted(self, mode: str = "") -> Iterator[Transaction]:
        """It is rolled back unless the block commits it."""
        with self._connection(f"BEGIN {mode}") as connection:
            yield Transaction(connection)

    @contextmanager
    def locked(self, taking: str) -> Iterator[Transaction]:
        """Like `uncommitted`, once this statement has got the write lock."""
        for _ in self.attempts("another server to give up the write lock"):
            with self.uncommitted() as transaction:
                try:
                    wait = "50ms" if self._is_stopping else "2s"
                    transaction.execute(f"SET LOCAL lock_timeout = '{wait}'; {taking}; {_PATIENCE}")
                except psycopg.errors.LockNotAvailable:
                    continue
                yield transaction
                return

    @contextmanager
    def impatient(self, milliseconds: int) -> Iterator[Transaction]:
        """Outside any transaction. A statement waits only so long for a lock."""
        with self._connection(f"SET lock_timeout = {milliseconds}") as connection:
            try:
                yield Transaction(connection)
            finally:
                connection.execute(_PATIENCE)

    def attempts(self, awaited: str) -> Iterator[None]:
        """A long wait is made of short ones, so that the server can stop meanwhile. It ends by raising."""
        deadline = time.monotonic() + _PATIENCE_MINUTES * 60
        while time.monotonic() < deadline:
            yield
            if self._is_stopping:
                raise closing()
        raise unavailable(
            f"kg has waited {_PATIENCE_MINUTES} minutes in PostgreSQL for {awaited}. "
            "Find that session in pg_stat_activity, and try again when it has ended."
        )

    def stop_waiting(self) -> None:
        self._is_stopping = True

    def snapshot(self) -> AbstractContextManager[Transaction]:
        return self.uncommitted("ISOLATION LEVEL REPEATABLE READ READ ONLY")

    @contextmanager
    def _connection(self, opening: str = "") -> Iterator[Connection]:
        if not self._room.acquire(timeout=_SECONDS_FOR_A_CONNECTION):
            raise _unreachable("every connection to it is busy")
        try:
            connection = self._live_connection(opening)
            try:
                yield connection
            finally:
                self._put_back(connection)
        except psycopg.Error as error:
            raise explained(error) from None
        finally:
            self._room.release()

    def _live_connection(self, opening: str) -> Connection:
        """The first statement finds out whether PostgreSQL has restarted since a connection was used."""
        while connection := self._take_idle():
            try:
                connection.execute(opening)
                return connection
            except psycopg.OperationalError:
                connection.close()
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **self._options)
        try:
            connection.execute(_SESSION)
            connection.execute(opening)
        except BaseException:
            connection.close()
            raise
        return connection

    def _take_idle(self) -> Connection | None:
        with self._lock:
            return self._idle.pop() if self._idle else None

    def _put_back(self, connection: Connection) -> None:
        if connection.info.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
            with suppress(psycopg.Error):
                connection.execute("ROLLBACK")
        if connection.info.transaction_status == TransactionStatus.IDLE:
            with self._lock:
                self._idle.append(connection)
        else:
            connection.close()

    def close(self) -> None:
        while connection := self._take_idle():
            connection.close()


def _parameters(url: str) -> dict[str, Any]:
    """A bare @ or / puts part of the password into the host, the port or the database, which errors quote."""
    with suppress(psycopg.Error):  # Its message may quote the password too.
        address = url.partition("://")[2].partition("?")[0]
        if address.count("@") <= 1 and "@" not in address.partition("/")[2]:
            return conninfo_to_dict(url)
    raise invalid(
        "The journal's URL cannot be read. Write it as postgresql://user:password@host/database, "
        "with special characters percent-encoded."
    )


def _marked(sql: str) -> str:
    return sql.replace("?", "%s")


def explained(error: psycopg.Error) -> KgError:
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    if isinstance(error, psycopg.DataError | psycopg.errors.ProgramLimitExceeded):
        return invalid(f"PostgreSQL cannot take this value: {cause}.")
    if isinstance(error, psycopg.OperationalError | psycopg.errors.ReadOnlySqlTransaction):
        return _unreachable(cause)
    return UnreachableError(
        "E_UNAVAILABLE",
        f"PostgreSQL refused a statement: {cause}. Check the database and the role's privileges.",
    )


def _unreachable(cause: str) -> UnreachableError:
    return UnreachableError(
        "E_UNAVAILABLE",
        f"PostgreSQL, which holds the journal, is not available ({cause}). Try again when it is.",
    )
