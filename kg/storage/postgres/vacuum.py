"""Rewriting PostgreSQL's tables, so that their files keep no row that was deleted."""

import time
from contextlib import suppress

from psycopg.errors import LockNotAvailable

from kg.model.errors import conflict
from kg.storage.postgres.connections import Postgres

_WITH_TEXT = ("edits", "receipts", "blobs", "jobs", "scopes")
_OLDER_SNAPSHOTS = """
SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND age(backend_xmin) > age(?::xid)
"""
_PAUSE_SECONDS = 0.5


def vacuum(postgres: Postgres) -> None:
    _outwait_older_snapshots(postgres)
    for table in _WITH_TEXT:
        file = f"SELECT pg_relation_filenode('{table}')"
        before = postgres.value(file)
        _rewrite(postgres, table)
        if postgres.value(file) == before:  # PostgreSQL only warns.
            raise conflict(f"PostgreSQL lets only its owner rewrite the table {table}. Compact as that role.")


def _outwait_older_snapshots(postgres: Postgres) -> None:
    """VACUUM keeps the rows that one of them can still see, and says nothing."""
    now = postgres.value("SELECT pg_current_xact_id()::xid::text")
    for _ in postgres.attempts("a backup or another long transaction to end"):
        if not postgres.rows(_OLDER_SNAPSHOTS, (now,)):
            return
        time.sleep(_PAUSE_SECONDS)


def _rewrite(postgres: Postgres, table: str) -> None:
    """While it waits for a reader, such as a backup, every server waits behind it. So it never waits long."""
    for _ in postgres.attempts(f"the readers of its table {table}"):
        with postgres.impatient(milliseconds=100) as session, suppress(LockNotAvailable):
            session.execute(f"VACUUM FULL {table}")
            return
        time.sleep(_PAUSE_SECONDS)
