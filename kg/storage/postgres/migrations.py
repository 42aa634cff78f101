"""Bringing PostgreSQL's tables of an older format up to date."""

import logging
from collections.abc import Callable, Sequence

from kg.model.errors import conflict, unavailable
from kg.storage.backend import Backend, BackUp
from kg.storage.database import delete_database
from kg.storage.layers import FOLLOWED
from kg.storage.migrations import drop_layers, format_of
from kg.storage.postgres.connections import Postgres, Transaction
from kg.storage.postgres.joining import refuse_unless_part_of
from kg.storage.postgres.journal import WRITE_LOCK
from kg.storage.postgres.schema import shared_format

log = logging.getLogger(__name__)

Step = Callable[[Transaction], object]

STEPS: Sequence[Step] = ()
"""One for each step of the SQLite journal. One that has been released never changes."""


def migrate(backend: Backend, postgres: Postgres, back_up: BackUp, steps: Sequence[Step] = STEPS) -> None:
    """A server's copy of an older format is not migrated, but taken again."""
    copied = format_of(backend.journal_file) if (backend.directory / FOLLOWED).exists() else 0
    with postgres.transaction() as sql:
        if not (found := shared_format(sql)):
            return
        if is_stale := 0 < copied <= len(steps):
            refuse_unless_part_of(sql, backend)
        if found <= len(steps):
            if copied != found:
                raise _cannot_back_up(found)
            sql.execute(WRITE_LOCK)  # So that the backup lacks no commit.
            _run(steps, sql, found, str(back_up(backend, found)))
    if is_stale:
        drop_layers(backend.directory)
        delete_database(backend.journal_file)


def _run(steps: Sequence[Step], sql: Transaction, found: int, backup: str) -> None:
    """All in one transaction: no version of kg can serve, or back up, a format in between."""
    for reached, step in enumerate(steps[found - 1 :], found + 1):
        try:
            step(sql)
        except Exception as error:
            raise unavailable(
                f"The journal in PostgreSQL cannot be upgraded to format {reached}: {error}. It is "
                f"unchanged, in format {found}. Start kg again, or go on with the version that you had."
            ) from error
    sql.execute("UPDATE kg_format SET version = ?", (reached,))
    log.warning("PostgreSQL goes from format %d to %d. Delete %s once all is well", found, reached, backup)


def _cannot_back_up(found: int) -> Exception:
    """A backup takes its layout from a server's copy."""
    return conflict(
        f"The journal in PostgreSQL has the older format {found}. Start this kg first on a data directory "
        "that has followed it, which backs it up and upgrades it. Or back it up with the former kg, and "
        "restore that into a new database."
    )
