"""What a commit takes out of the journal's past as well as out of the present."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pyoxigraph import NamedNode, Quad

from kg.model.terms import Term
from kg.storage.database import Sql
from kg.storage.delta import Delta, Place
from kg.storage.edit_rows import as_edit, as_text
from kg.storage.receipts import erase_replies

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

    def takes(self, quad: Quad) -> bool:
        """Whether it goes with its graph, its record or its whole property."""
        if not isinstance(quad.graph_name, NamedNode) or not isinstance(quad.subject, NamedNode):
            return False
        place = Place(quad.graph_name, quad.subject)
        lost = self.properties.get(place, ())
        return place.graph in self.graphs or place in self.places or (quad.predicate, None) in lost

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

    def rewrite(self, sql: Sql) -> set[int]:
        """Take it out of the replies kept for retries, and of the commits whose numbers it returns."""
        gone: list[tuple[int, str]] = []
        for graph, subject in self.places:
            statement = "DELETE FROM edits WHERE subject = ? AND graph = ? RETURNING number, subject"
            gone += sql.execute(statement, (str(subject), str(graph)))
        for graph in self.graphs:
            gone += sql.execute("DELETE FROM edits WHERE graph = ? RETURNING number, subject", (str(graph),))
        scrubbed = {number for place in self.properties for number in self._scrub_rows(sql, place)}
        subjects = [*(subject for _, subject in gone), *(str(place.subject) for place in self.places)]
        refs = {ref for subject in subjects for ref in _REF.findall(subject)}
        erase_replies(sql, lambda reply: not refs.isdisjoint(_REF.findall(reply)))
        return scrubbed | {number for number, _ in gone}

    def _scrub_rows(self, sql: Sql, place: Place) -> Iterator[int]:
        graph, subject = map(str, place)
        here = "WHERE subject = ? AND graph = ?"
        rows = list(sql.execute(f"SELECT number, removed, added FROM edits {here}", (subject, graph)))
        for number, removed, added in rows:
            edit, row = as_edit(graph, subject, removed, added), (subject, graph, number)
            if (left := self._scrubbed(place, edit)) == edit:
                continue
            if left:
                texts = as_text(left.removed), as_text(left.added)
                sql.execute(f"UPDATE edits SET removed = ?, added = ? {here} AND number = ?", (*texts, *row))
            else:
                sql.execute(f"DELETE FROM edits {here} AND number = ?", row)
            yield number
