"""Every commit's quads, exactly as given. All other layers can be rebuilt from this one."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

from pyoxigraph import Quad

from kg.model.errors import KgError, conflict, invalid, quoted, unavailable
from kg.model.refs import DEFAULT_BASE, new_id, parse_iri
from kg.storage.access import ACCESS_SCHEMA, Access
from kg.storage.commits import Commit
from kg.storage.database import Database, Rows, Sql, Tables, faults_in, stored_version
from kg.storage.delta import Delta, Edits
from kg.storage.edit_rows import as_text
from kg.storage.erasure import Erasure
from kg.storage.journal_reader import JournalReader
from kg.storage.receipts import Receipt, expire_receipts, find_receipt, keep_receipt

FORMAT = 1

# `removed` and `added` are Turtle predicate-object lists. Times are microseconds since 1970.
_SCHEMA = f"""
CREATE TABLE store (id TEXT NOT NULL, base TEXT NOT NULL, erased_through INTEGER NOT NULL);
CREATE TABLE commits (
    number INTEGER PRIMARY KEY, time INTEGER NOT NULL UNIQUE, actor TEXT NOT NULL, operation TEXT NOT NULL
);
CREATE TABLE edits (
    number INTEGER NOT NULL, graph TEXT NOT NULL, subject TEXT NOT NULL,
    removed TEXT NOT NULL, added TEXT NOT NULL
);
CREATE INDEX edits_by_commit ON edits (number);
CREATE INDEX edits_by_subject ON edits (subject, number);
CREATE TABLE receipts (
    actor TEXT NOT NULL, key TEXT NOT NULL, request TEXT NOT NULL, reply TEXT NOT NULL, time INTEGER NOT NULL,
    PRIMARY KEY (actor, key)
);
CREATE INDEX receipts_by_time ON receipts (time);
{ACCESS_SCHEMA}
"""


class NotCopiedError(Exception):
    """A commit is durable in the shared journal, but this server could not take its own copy of it."""


class Journal(JournalReader):
    """In one SQLite file, which only this process writes."""

    is_shared = False

    def __init__(self, path: Path, base: str | None = None) -> None:
        try:
            if (version := stored_version(path)) > FORMAT:
                raise too_new(path, version)
            super().__init__(Database(path, durable=not self.is_shared))
            self._reader = Database(path, durable=True)
        except sqlite3.DatabaseError as error:
            raise unavailable(
                f"The journal {path} cannot be opened: {error}. Check the disk, or restore it from a copy."
            ) from None
        try:
            if version == 0:
                self._database.create(_SCHEMA, FORMAT)
            self.store_id, self.base = self._identify(base)
            self.access = Access(self._reader, self._database)
        except BaseException:
            self.close()
            raise
        self._record: Tables = self._database
        """Where a commit must be to be durable."""

    def _identify(self, base: str | None) -> tuple[str, str]:
        return identify(self._database, base)

    def turn(self) -> AbstractContextManager[None]:
        """No other server commits until the block ends, or until it has appended its one commit."""
        return nullcontext()

    def is_behind(self) -> bool:
        """Whether other servers have made commits that `follow` would bring."""
        return False

    def follow(self, erasing: Callable[[list[Quad]], None]) -> Delta | None:
        """Take in other servers' commits. If they erased anything, returns what that takes from the earlier.

        `erasing` is given the quads that are about to leave the past.
        """
        return None

    def append(
        self, commit: Commit, edits: Edits, receipt: Receipt | None, erasure: Erasure | None = None
    ) -> None:
        """Durable on return. With no edits only the receipt is kept, and the commit number stays unused."""
        with self._database.transaction() as sql:
            write_commit(sql, commit, edits, receipt, erasure)

    def receipt(self, actor: str, key: str) -> Receipt | None:
        return find_receipt(self._record, actor, key)

    def faults(self) -> list[str]:
        if damage := faults_in(self._database.path):
            return damage
        strays = "SELECT DISTINCT number FROM edits WHERE number NOT IN (SELECT number FROM commits) LIMIT 1"
        if (number := self._reader.value(strays)) is not None:
            return [f"commit {number} has edits but is missing"]
        count, last = self._reader.rows("SELECT count(*), coalesce(max(number), 0) FROM commits")[0]
        return [f"{last - count} of {last} commits are missing"] if count != last else []

    def compact(self) -> None:
        """Erasure has taken out the rows. This drops expired receipts, free pages and the log."""
        with self._record.transaction() as sql:
            expire_receipts(sql, datetime.now(UTC))
        self._database.compact()

    def close(self) -> None:
        self._reader.close()
        self._database.close()


def too_new(journal: object, format: int) -> KgError:
    return conflict(f"{journal} has format {format}, and this kg reads up to format {FORMAT}. Upgrade kg.")


def identify(tables: Rows, base: str | None) -> tuple[str, str]:
    """The store's id and base. A journal without them gets them now."""
    if not tables.rows("SELECT id FROM store"):
        if (base and not parse_iri(base).value.endswith(("/", ":"))) or "#" in (base or ""):
            raise invalid(f"The setting base must end in '/' or ':' and hold no '#', unlike {quoted(base)}.")
        tables.rows("INSERT INTO store VALUES (?, ?, 0)", (new_id(datetime.now(UTC)), base or DEFAULT_BASE))
    [(store_id, stored_base)] = tables.rows("SELECT id, base FROM store")
    if base and base != stored_base:
        raise conflict(f"This store was created with the base {stored_base}. Remove the setting base.")
    return store_id, stored_base


def write_commit(
    sql: Sql, commit: Commit, edits: Edits, receipt: Receipt | None, erasure: Erasure | None
) -> set[int]:
    """Returns the numbers of the earlier commits that it rewrote."""
    rewritten = set[int]()
    if erasure:
        sql.execute("UPDATE store SET erased_through = ?", (commit.number,))
        rewritten = erasure.rewrite(sql)
        edits = {place: left for place, edit in edits.items() if (left := erasure.left_of(place, edit))}
    if edits:
        sql.execute("INSERT INTO commits VALUES (?, ?, ?, ?)", commit.row)
        sql.executemany(
            "INSERT INTO edits VALUES (?, ?, ?, ?, ?)",
            (
                (commit.number, str(graph), str(subject), as_text(edit.removed), as_text(edit.added))
                for (graph, subject), edit in edits.items()
            ),
        )
    if receipt:
        keep_receipt(sql, commit, receipt)
    return rewritten
