"""What a commit takes out of the journal's past as well as out of the present."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from pyoxigraph import NamedNode, Quad

from kg.model.terms import Term
from kg.storage.delta import Delta, Place
from kg.storage.edit_rows import as_edit, as_text

_REF = re.compile(r"[a-z_]+/[0-9A-Z]{26}|commits/\d+")


@dataclass
class Erasure:
    graphs: set[NamedNode] = field(default_factory=set)
    places: set[Place] = field(default_factory=set)
    properties: defaultdict[Place, set[tuple[NamedNode, Term | None]]] = field(
        default_factory=lambda: defaultdict(set)
    )
    """Of records that stay. A term of None stands for every value of the property."""

    def __bool__(self) -> bool:
        return bool(self.graphs or self.places or self.properties)

    def left_of(self, place: Place, edit: Delta) -> Delta:
        """What the erasing commit itself may say in the journal: nothing of what it removes."""
        if place.graph in self.graphs or place in self.places:
            return Delta(added=edit.added)
        return self._scrubbed(place, edit)

    def _scrubbed(self, place: Place, edit: Delta) -> Delta:
        if (gone := self.properties.get(place)) is None:
            return edit

        def kept(quads: Iterable[Quad]) -> dict[Quad, None]:
            return {q: None for q in quads if gone.isdisjoint([(q.predicate, None), (q.predicate, q.object)])}

        return Delta(added=kept(edit.added), removed=kept(edit.removed))

    def rewrite(self, sql: sqlite3.Connection) -> None:
        """Take it out of the journal's earlier commits, and out of the replies that are kept for retries."""
        gone = [(str(place.subject), str(place.graph)) for place in self.places]
        sql.executemany("DELETE FROM edits WHERE subject = ? AND graph = ?", gone)
        for graph in map(str, self.graphs):
            gone += sql.execute("DELETE FROM edits WHERE graph = ? RETURNING subject, graph", (graph,))
        for place in self.properties:
            self._scrub_rows(sql, place)
        refs = {ref for subject, _ in gone for ref in _REF.findall(subject)}
        replies = sql.execute("SELECT rowid, reply FROM receipts")
        naming = [(row,) for row, reply in replies if not refs.isdisjoint(_REF.findall(reply))]
        sql.executemany("UPDATE receipts SET reply = 'null' WHERE rowid = ?", naming)

    def _scrub_rows(self, sql: sqlite3.Connection, place: Place) -> None:
        graph, subject = map(str, place)
        rows = "SELECT rowid, removed, added FROM edits WHERE subject = ? AND graph = ?"
        for row, removed, added in sql.execute(rows, (subject, graph)).fetchall():
            if left := self._scrubbed(place, as_edit(graph, subject, removed, added)):
                texts = as_text(left.removed), as_text(left.added)
                sql.execute("UPDATE edits SET removed = ?, added = ? WHERE rowid = ?", (*texts, row))
            else:
                sql.execute("DELETE FROM edits WHERE rowid = ?", (row,))
