"""Making a data directory one of the servers of a database. An empty database takes over its store."""

import shutil
from contextlib import closing

from kg.model.atomic import replace_file, sync
from kg.model.errors import conflict
from kg.storage.backend import Backend
from kg.storage.database import Database, delete_database, stored_version
from kg.storage.dumps import Dump, Row
from kg.storage.journal import FORMAT, identify, too_new
from kg.storage.layers import BLOBS, FOLLOWED, JOURNAL
from kg.storage.postgres.connections import Postgres, Transaction
from kg.storage.postgres.journal import last_held, latest_commit
from kg.storage.postgres.schema import NOT_COPIED, create_tables, shared_format

_JOINING = f"{JOURNAL}/joining"
"""It is there until the directory has given up what only PostgreSQL may keep."""


def join(local: Backend, postgres: Postgres, url: str, base: str | None, only_if_empty: bool = False) -> None:
    """After a failure or a crash, the directory and the database each hold a whole store or none."""
    marker = local.directory / FOLLOWED
    marker.parent.mkdir(exist_ok=True)
    has_store = _has_store(local)
    with postgres.transaction() as sql:
        if shared_format(sql):
            if only_if_empty:
                raise conflict("The database already holds a store. Restore into a new, empty database.")
            if has_store:
                refuse_unless_part_of(sql, local)
        elif marker.exists() and has_store:
            raise conflict(
                f"{local.directory} followed a journal in PostgreSQL, but this database holds no store. "
                "Name the right one, or restore a backup with `kg admin restore FILE --journal URL`."
            )
        else:
            create_tables(sql)
            if has_store:
                _move_in(sql, local)
            identify(sql, base)
    if not has_store:
        delete_database(local.journal_file)
    unfinished = local.directory / _JOINING
    if has_store and not marker.exists():
        unfinished.touch()
    if not marker.exists() or marker.read_bytes() != url.encode():
        replace_file(marker, url.encode())
        sync(marker.parent)
    if has_store and unfinished.exists():
        _drop_what_is_shared(local)
    unfinished.unlink(missing_ok=True)


def _has_store(local: Backend) -> bool:
    """A command such as `kg status` leaves a journal with nothing in it, which counts as none."""
    if not local.journal_file.exists() or not (format := stored_version(local.journal_file)):
        return False
    if format > FORMAT:
        raise too_new(local.journal_file, format)
    with closing(Dump(local.journal_file)) as dump:
        return any(dump.value(f"SELECT EXISTS (SELECT 1 FROM {table})") for table in ("commits", *NOT_COPIED))


def refuse_unless_part_of(sql: Transaction, local: Backend) -> None:
    with closing(Database(local.journal_file, durable=True)) as journal:
        latest_commit(sql, journal.value("SELECT id FROM store"), last_held(journal))


def _move_in(sql: Transaction, local: Backend) -> None:
    with closing(Dump(local.journal_file)) as journal:
        for table, columns in journal.layout.tables.items():
            rows = journal.rows(table)
            sql.copy(table, columns, map(_without_nul, rows) if table in NOT_COPIED else rows)
        sql.copy("blobs", ("digest", "content"), local.blobs_of(journal))
    # Which commits were rewritten is not known, so a server that lacks the last erasure copies them all.
    sql.execute("UPDATE commits SET rewritten_by = erased_through FROM store WHERE number < erased_through")
    if local.jobs_file.exists():
        with closing(Dump(local.jobs_file)) as jobs:
            sql.copy("jobs", jobs.layout.tables["jobs"], jobs.rows("jobs", "NOT standing"))


def _without_nul(row: Row) -> Row:
    """PostgreSQL's text cannot hold one. Commits escape it, but descriptions and labels are as given."""
    return [value.replace("\0", " ") if isinstance(value, str) else value for value in row]


def _drop_what_is_shared(local: Backend) -> None:
    """No later forget or revocation would reach these."""
    with closing(Database(local.journal_file, durable=True)) as journal, journal.transaction() as sql:
        for table in NOT_COPIED:
            sql.execute(f"DELETE FROM {table}")
    shutil.rmtree(local.directory / BLOBS, ignore_errors=True)
    delete_database(local.jobs_file)
