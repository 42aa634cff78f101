"""The journal, blobs and users' jobs in PostgreSQL."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psycopg

from kg.storage.backend import Backend, BackUp
from kg.storage.blobs import Blobs, Naming
from kg.storage.dumps import Dump, Row
from kg.storage.job_table import JobTable
from kg.storage.layers import FOLLOWED
from kg.storage.postgres.blobs import SharedBlobs
from kg.storage.postgres.connections import Postgres, explained
from kg.storage.postgres.joining import join
from kg.storage.postgres.journal import SharedJournal
from kg.storage.postgres.migrations import migrate

_ORDERS = {"commits": "ORDER BY number", "edits": "ORDER BY number, position"}


class SharedJobs(JobTable):
    """A job stays with the server that queued it, whose files it may read, while that one is connected."""

    _IS_OURS = "server = current_setting('application_name')"
    # Just after a restart of PostgreSQL, a server that is alive may not have connected again yet.
    _MAY_BE_OURS = f"""({_IS_OURS} OR pg_postmaster_start_time() < now() - interval '3 seconds'
        AND NOT EXISTS (SELECT 1 FROM pg_stat_activity WHERE application_name = server))"""
    _MAKING_OURS = f", {_IS_OURS}"


class SharedDump(Dump):
    """PostgreSQL's rows in the layout of the SQLite file, so that a backup is the same from either."""

    def __init__(self, path: Path, postgres: Postgres) -> None:
        super().__init__(path)
        super().close()
        with ExitStack() as opened:
            self._snapshot = opened.enter_context(postgres.snapshot())
            self._snapshot.execute("SELECT 1")  # The first query fixes the snapshot.
            self._opened = opened.pop_all()

    def rows(self, table: str, condition: str = "TRUE") -> Iterator[Row]:
        columns = ", ".join(self.layout.tables[table])
        return self.stream(f"SELECT {columns} FROM {table} WHERE {condition} {_ORDERS.get(table, '')}")

    def value(self, sql: str) -> Any:
        [[value]] = self.stream(sql)
        return value

    def stream(self, sql: str, page: int = 2_000) -> Iterator[tuple[Any, ...]]:
        try:
            yield from self._snapshot.stream(sql, page=page)
        except psycopg.Error as error:
            raise explained(error) from None

    def close(self) -> None:
        self._opened.close()


class PostgresBackend(Backend):
    def __init__(self, directory: Path, url: str) -> None:
        super().__init__(directory)
        self._local, self._url, self._postgres = Backend(directory), url, Postgres(url)

    def upgrade(self, back_up: BackUp) -> None:
        migrate(self, self._postgres, back_up)
        if not (self.directory / FOLLOWED).exists():  # A store of its own is about to move in.
            self._local.upgrade(back_up)

    def open_journal(self, base: str | None) -> SharedJournal:
        join(self._local, self._postgres, self._url, base)
        self._journal = SharedJournal(self.journal_file, base, self._postgres)
        return self._journal

    def move_in(self) -> None:
        """The store that lies whole in the directory goes to the database, which must hold none."""
        join(self._local, self._postgres, self._url, None, only_if_empty=True)

    def open_blobs(self, reserve: int, naming: Naming) -> Blobs:
        return SharedBlobs(self._postgres, self._journal, naming)

    def shared_jobs(self) -> JobTable:
        return SharedJobs(self._postgres)

    def dump(self, file: Path) -> Dump:
        return SharedDump(file, self._postgres)

    def blobs_of(self, journal: Dump) -> Iterator[tuple[str, bytes]]:
        assert isinstance(journal, SharedDump)
        return journal.stream("SELECT digest, content FROM blobs", page=1)

    def stop_waiting(self) -> None:
        self._postgres.stop_waiting()

    def close(self) -> None:
        self._postgres.close()
