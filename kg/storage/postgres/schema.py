"""The tables in PostgreSQL: those of the SQLite journal and jobs, with a few more columns, and the blobs."""

from kg.model.errors import KgError, conflict
from kg.storage.access import ACCESS_SCHEMA, ACCESS_TABLES
from kg.storage.job_table import JOBS_SCHEMA
from kg.storage.journal import FORMAT, too_new
from kg.storage.postgres.connections import Transaction

NOT_COPIED = ("receipts", *ACCESS_TABLES)
"""The journal's tables that stay empty in a server's copy of it."""

# `rewritten_by` is the last commit that erased something from this one, so servers know what to copy again.
# The subjects have a hash index because an IRI can be too long for a B-tree.
# ANALYZE would copy sample values into pg_statistic, where no forget reaches them.
_SCHEMA = f"""
CREATE TABLE kg_format (version INTEGER NOT NULL);
INSERT INTO kg_format VALUES ({FORMAT});
CREATE TABLE store (id TEXT NOT NULL, base TEXT NOT NULL, erased_through BIGINT NOT NULL);
CREATE TABLE commits (
    number BIGINT PRIMARY KEY, time BIGINT NOT NULL UNIQUE, actor TEXT NOT NULL, operation TEXT NOT NULL,
    rewritten_by BIGINT
);
CREATE INDEX rewritten_commits ON commits (rewritten_by) WHERE rewritten_by IS NOT NULL;
CREATE TABLE edits (
    number BIGINT NOT NULL, graph TEXT NOT NULL, subject TEXT NOT NULL, removed TEXT NOT NULL,
    added TEXT NOT NULL, position BIGINT GENERATED ALWAYS AS IDENTITY, PRIMARY KEY (number, position)
);
CREATE INDEX edits_by_subject ON edits USING hash (subject);
CREATE TABLE receipts (
    actor TEXT NOT NULL, key TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL, time BIGINT NOT NULL,
    PRIMARY KEY (actor, key)
);
CREATE INDEX receipts_by_time ON receipts (time);
CREATE TABLE blobs (digest TEXT PRIMARY KEY, content BYTEA NOT NULL);
{ACCESS_SCHEMA};
{JOBS_SCHEMA};
ALTER TABLE jobs ADD server TEXT NOT NULL DEFAULT current_setting('application_name');
ALTER TABLE edits ALTER graph SET STATISTICS 0, ALTER subject SET STATISTICS 0,
    ALTER removed SET STATISTICS 0, ALTER added SET STATISTICS 0;
ALTER TABLE receipts ALTER reply SET STATISTICS 0;
ALTER TABLE scopes ALTER description SET STATISTICS 0;
ALTER TABLE blobs ALTER content SET STATISTICS 0;
ALTER TABLE jobs ALTER payload SET STATISTICS 0, ALTER error SET STATISTICS 0, ALTER result SET STATISTICS 0
"""
_SCHEMA_LOCK = int.from_bytes(b"kg store")


def shared_format(sql: Transaction) -> int:
    """0 if it holds no store. No other server can make or upgrade one until the transaction ends."""
    sql.execute("SELECT pg_advisory_xact_lock(?)", (_SCHEMA_LOCK,))
    listed = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'kg_format'"
    if not sql.rows(listed):
        return 0
    if (format := int(sql.value("SELECT version FROM kg_format"))) > FORMAT:
        raise newer_format(format)
    return format


def newer_format(format: int) -> KgError:
    return too_new("The journal in PostgreSQL", format)


def create_tables(sql: Transaction) -> None:
    if (encoding := sql.value("SHOW server_encoding")) not in ("UTF8", "SQL_ASCII"):
        raise conflict(f"The database is in {encoding}, which cannot hold all text. Create one in UTF8.")
    sql.execute(_SCHEMA)
