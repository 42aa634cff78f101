"""Passages by keyword, and entities by near name.

SQLite's FTS5 stores which passage holds which term. Scoring happens outside it, from cached posting lists:
FTS5's own ranking is far slower for common words, and would count hidden passages in its statistics.
"""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from pyoxigraph import NamedNode

from kg.model.names import name_key
from kg.model.scopes import ScopeSet
from kg.model.times import format_time
from kg.model.words import index_terms
from kg.storage.commits import Commit
from kg.storage.database import delete_database, open_disposable
from kg.storage.graphs import scopes_from_key, scopes_key
from kg.storage.journal import Journal
from kg.storage.passages import COLUMNS, Entry, Ids, Passage, PassageTable, Scores

_VERSION = 2
"""Raise it when the schema, the terms or the passages change: the index is then rebuilt."""

# The vectors share this file, so that they and the passages can never disagree after a crash.
_SCHEMA = """
CREATE TABLE progress (number INTEGER, time TEXT, embedder TEXT, embedded_through INTEGER);
INSERT INTO progress VALUES (0, '', '', 0);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, iri TEXT, scopes TEXT, type TEXT, position INTEGER,
    length INTEGER, asks INTEGER, start REAL, end REAL, said REAL, conversation TEXT, subject TEXT,
    predicate TEXT, object TEXT, learned REAL, title_length INTEGER, keys TEXT, text TEXT
);
CREATE INDEX passages_by_record ON passages (iri, scopes);
CREATE VIRTUAL TABLE terms USING fts5 (
    text, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#'"
);
CREATE VIRTUAL TABLE postings USING fts5vocab (terms, instance);
CREATE TABLE names (iri TEXT, scopes TEXT, name TEXT, key TEXT, reversed_key TEXT);
CREATE INDEX names_by_record ON names (iri, scopes);
CREATE INDEX names_by_key ON names (scopes, key);
CREATE INDEX names_by_reversed_key ON names (scopes, reversed_key);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB)
"""
_ROW = ", ".join(["id", "keys", *COLUMNS])
_CACHED_TERMS = 20_000
_NEIGHBOURING_NAMES = 5
_SCAN_PAGE = 256

Postings = tuple[Ids, Scores]


class TextIndex:
    """Callers keep readers out while `apply` runs."""

    def __init__(self, path: Path, journal: Journal) -> None:
        self.database = open_disposable(path, _SCHEMA, _VERSION)
        [(self.commit, time)] = self.database.rows("SELECT number, time FROM progress")
        known = journal.commit(self.commit)
        follows = known is not None and format_time(known.time) == time
        if self.commit and (not follows or self.commit < journal.erased_through):
            self.database.close()
            delete_database(path)
            self.database, self.commit = open_disposable(path, _SCHEMA, _VERSION), 0
        self._last_id: int = self.database.value("SELECT seq FROM sqlite_sequence") or 0
        self._loading = threading.Lock()
        self._table: PassageTable | None = None
        self._postings: dict[str, Postings] = {}

    @property
    def table(self) -> PassageTable:
        """Loaded at the first search, which keeps start-up independent of the store's size."""
        with self._loading:
            if self._table is None:
                table = PassageTable()
                table.put(self.database.rows(f"SELECT {_ROW} FROM passages"))
                self._table = table
            return self._table

    def apply(self, entries: Iterable[Entry], commit: Commit) -> None:
        try:
            with self.database.transaction() as sql:
                for entry in entries:
                    self._index(sql, entry)
                sql.execute(
                    "UPDATE progress SET number = ?, time = ?", (commit.number, format_time(commit.time))
                )
        except BaseException:
            self._table = None
            self._postings.clear()
            raise
        self.commit = commit.number

    @contextmanager
    def starting_anew(self) -> Iterator[None]:
        """For a damaged file. No id is used again, since a vector may be on its way for any of them."""
        with self.database.starting_anew():
            self.database.create(_SCHEMA, _VERSION)
            self.database.rows("INSERT INTO sqlite_sequence VALUES ('passages', ?)", (self._last_id,))
            self.commit, self._table = 0, None
            self._postings.clear()
            yield

    @contextmanager
    def rewriting(self) -> Iterator[tuple[sqlite3.Connection, Callable[[Entry], None]]]:
        """A transaction that may change any row, with a way to index an entry. What is cached is dropped."""
        self._table = None
        self._postings.clear()
        with self.database.transaction() as sql:
            yield sql, partial(self._index, sql)

    def _index(self, sql: sqlite3.Connection, entry: Entry) -> None:
        self._replace_passages(sql, entry)
        self._replace_names(sql, entry)

    def _replace_passages(self, sql: sqlite3.Connection, entry: Entry) -> None:
        record = (entry.iri.value, scopes_key(entry.scopes))
        traits = entry.traits
        stored = sql.execute(
            "SELECT id, text FROM passages WHERE iri = ? AND scopes = ? ORDER BY id", record
        ).fetchall()
        if [text for _, text in stored] == list(entry.texts):
            changes = ", ".join(f"{column} = ?" for column in traits)
            sql.execute(
                f"UPDATE passages SET {changes} WHERE iri = ? AND scopes = ?", (*traits.values(), *record)
            )
        else:
            for id, text in stored:
                self._delete_passage(sql, id, text)
            for position, text in enumerate(entry.texts):
                row = {"iri": record[0], "scopes": record[1], "position": position, **traits}
                self._insert_passage(sql, row, text)
        if self._table is not None and entry.texts:
            self._table.put(
                sql.execute(f"SELECT {_ROW} FROM passages WHERE iri = ? AND scopes = ?", record).fetchall()
            )

    def _insert_passage(self, sql: sqlite3.Connection, row: dict[str, object], text: str) -> None:
        terms = index_terms(text)
        row |= {"length": len(terms), "asks": "?" in text or "\uff1f" in text, "text": text}
        id = sql.execute(
            f"INSERT INTO passages ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        ).lastrowid
        assert id is not None
        self._last_id = id
        sql.execute("INSERT INTO terms (rowid, text) VALUES (?, ?)", (id, " ".join(terms)))
        self._extend_postings(id, terms)

    def _delete_passage(self, sql: sqlite3.Connection, id: int, text: str) -> None:
        sql.execute(
            "INSERT INTO terms (terms, rowid, text) VALUES ('delete', ?, ?)",
            (id, " ".join(index_terms(text))),
        )
        sql.execute("DELETE FROM passages WHERE id = ?", (id,))
        sql.execute("DELETE FROM vectors WHERE id = ?", (id,))
        if self._table is not None:
            self._table.vacate([id])

    def _extend_postings(self, id: int, terms: Sequence[str]) -> None:
        for term, count in Counter(terms).items():
            if (cached := self._postings.get(term)) is not None:
                self._postings[term] = np.append(cached[0], id), np.append(cached[1], np.float32(count))

    def _replace_names(self, sql: sqlite3.Connection, entry: Entry) -> None:
        record = (entry.iri.value, scopes_key(entry.scopes))
        sql.execute("DELETE FROM names WHERE iri = ? AND scopes = ?", record)
        sql.executemany(
            "INSERT INTO names VALUES (?, ?, ?, ?, ?)",
            [(*record, name, key := name_key(name), key[::-1]) for name in entry.names],
        )

    def postings(self, term: str) -> Postings:
        """The passages that hold a term, and how often. Hidden and deleted ones may be among them."""
        if (postings := self._postings.get(term)) is None:
            listed = self.database.value("SELECT json_group_array(doc) FROM postings WHERE term = ?", (term,))
            ids, counts = np.unique(np.array(json.loads(listed), np.int64), return_counts=True)
            if len(self._postings) >= _CACHED_TERMS:
                self._postings.clear()
            postings = self._postings[term] = ids, counts.astype(np.float32)
        return postings

    def passages(self, ids: Iterable[int]) -> list[Passage]:
        """In the order asked for."""
        rows = self.database.rows(
            "SELECT p.id, iri, scopes, position, text FROM json_each(?) AS asked "
            "JOIN passages AS p ON p.id = asked.value ORDER BY asked.key",
            (json.dumps([int(id) for id in ids]),),
        )
        return [Passage(id, NamedNode(iri), scopes_from_key(key), *rest) for id, iri, key, *rest in rows]

    def called(self, name: str, scopes: ScopeSet) -> list[NamedNode]:
        query = "SELECT DISTINCT iri FROM names WHERE scopes = ? AND key = ?"
        return [NamedNode(iri) for (iri,) in self.database.rows(query, (scopes_key(scopes), name_key(name)))]

    def names_near(self, name: str, scopes: ScopeSet) -> list[tuple[str, NamedNode]]:
        """The names that sort next to this one, read forwards and backwards.

        A slip near either end leaves the other end intact, and the cost does not grow with the store.
        """
        key = name_key(name)
        query = " UNION ".join(
            f"SELECT * FROM (SELECT name, iri FROM names WHERE scopes = ?1 AND {column} {side} {parameter} "
            f"ORDER BY {column} {order} LIMIT {_NEIGHBOURING_NAMES})"
            for column, parameter in (("key", "?2"), ("reversed_key", "?3"))
            for side, order in ((">=", "ASC"), ("<", "DESC"))
        )
        rows = self.database.rows(query, (scopes_key(scopes), key, key[::-1]))
        return [(name, NamedNode(iri)) for name, iri in rows]

    def records(self, prefix: str, scope_sets: Iterable[ScopeSet], start: str) -> Iterator[NamedNode]:
        """The records whose IRIs begin with `prefix`, oldest first, from the IRI `start` on."""
        keys, comparison = json.dumps([scopes_key(scopes) for scopes in scope_sets]), ">="
        start = max(start, prefix)
        while rows := self.database.rows(
            f"SELECT DISTINCT iri FROM passages WHERE iri {comparison} ? AND iri < ? "
            f"AND scopes IN (SELECT value FROM json_each(?)) ORDER BY iri LIMIT {_SCAN_PAGE}",
            (start, prefix + "~", keys),
        ):
            yield from (NamedNode(iri) for (iri,) in rows)
            start, comparison = rows[-1][0], ">"

    def latest_records(self, prefix: str, scope_sets: Iterable[ScopeSet], before: str) -> Iterator[NamedNode]:
        """As `records`, but newest first, and below the IRI `before` if one is given."""
        keys, before = json.dumps([scopes_key(scopes) for scopes in scope_sets]), before or prefix + "~"
        while rows := self.database.rows(
            "SELECT DISTINCT iri FROM passages WHERE iri >= ? AND iri < ? "
            f"AND scopes IN (SELECT value FROM json_each(?)) ORDER BY iri DESC LIMIT {_SCAN_PAGE}",
            (prefix, min(before, prefix + "~"), keys),
        ):
            yield from (NamedNode(iri) for (iri,) in rows)
            before = rows[-1][0]

    def close(self) -> None:
        self.database.close()
