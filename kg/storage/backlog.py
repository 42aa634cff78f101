"""The subjects of large imports, which are indexed after the commit: by a job, or when a read needs them."""

import sqlite3
import threading
from collections.abc import Callable, Iterable
from contextlib import nullcontext

from pyoxigraph import NamedNode

from kg.model.errors import unavailable
from kg.storage import graphs
from kg.storage.delta import Delta, Edits, Place
from kg.storage.gate import Gate
from kg.storage.journal import Journal
from kg.storage.passages import Entry
from kg.storage.text_index import TextIndex

_INDEXED_AT_ONCE = 100
_SLICE = 250
_LONGEST_WAITED_FOR = 10_000


class Backlog:
    """It grows only while readers are kept out, so whoever has seen it empty may read the index freely.

    A short one is finished by whoever needs the index. A long one would hold a read up for minutes, so
    until it is empty readers take the index as it is, and each slice is stored while they are kept out.
    """

    def __init__(self, text: TextIndex, journal: Journal, gate: Gate) -> None:
        self._text, self._journal, self._gate = text, journal, gate
        self.is_long = False
        self.working = threading.Lock()
        """Whoever reads the index without finishing a short backlog holds this meanwhile."""
        self.entries_for: Callable[[Edits], Iterable[Entry]] = lambda _: ()
        self.open()

    def open(self) -> None:
        self._text.database.rows(
            "CREATE TABLE IF NOT EXISTS backlog (graph, iri, PRIMARY KEY (graph, iri)) WITHOUT ROWID"
        )
        self._count()

    def _count(self) -> None:
        self.size: int = self._text.database.value("SELECT count(*) FROM backlog")
        self.is_long = self.size > (0 if self.is_long else _LONGEST_WAITED_FOR)

    def holds_any(self, stored_as: Iterable[NamedNode]) -> bool:
        """Whether one of these user graphs is still to be indexed."""
        query = "SELECT 1 FROM backlog WHERE graph = ? LIMIT 1"
        return self.size > 0 and any(self._text.database.rows(query, (graph.value,)) for graph in stored_as)

    def put_off(self, edits: Edits) -> Edits:
        """Returns what is to be indexed now. A removal never waits, since it may be an erasure."""
        free = [
            place
            for place in edits
            if isinstance(place.subject, NamedNode) and graphs.is_user_graph(place.graph)
        ]
        later = {place for place in free if not edits[place].removed}
        if len(later) <= _INDEXED_AT_ONCE:
            later = set()
        if later or (free and self.size):
            with self._text.database.transaction() as sql:
                sql.executemany("INSERT OR IGNORE INTO backlog VALUES (?, ?)", _rows(later))
                _delete(sql, _rows(place for place in free if place not in later))
            self._count()
        return {place: edit for place, edit in edits.items() if place not in later} if later else edits

    def work(self) -> None:
        """Index one slice. The caller keeps commits out: if the backlog is long, with the write lock."""
        with nullcontext() if self.is_long else self.working:
            rows = self._text.database.rows(f"SELECT graph, iri FROM backlog LIMIT {_SLICE}")
            edits = {Place(NamedNode(graph), NamedNode(iri)): Delta() for graph, iri in rows}
            entries = list(self.entries_for(edits))
            with self._gate.alone() if self.is_long else nullcontext():
                self._store(entries, rows)

    def _store(self, entries: list[Entry], rows: list[tuple[str, str]]) -> None:
        if rows and self._text.commit:
            self._text.apply(entries, self._journal.commit_for(self._text.commit))
        with self._text.database.transaction() as sql:
            _delete(sql, rows)
        self.size = max(self.size - len(rows), 0) if rows else 0
        self.is_long &= self.size > 0

    def finish(self) -> None:
        try:
            while self.size:
                self.work()
        except sqlite3.OperationalError as error:
            raise unavailable(
                f"Imported data cannot be indexed ({error}). Free disk space and try again."
            ) from None


def _rows(places: Iterable[Place]) -> list[tuple[str, str]]:
    return sorted((graph.value, subject.value) for graph, subject in places)


def _delete(sql: sqlite3.Connection, rows: Iterable[tuple[str, str]]) -> None:
    sql.executemany("DELETE FROM backlog WHERE graph = ? AND iri = ?", rows)
