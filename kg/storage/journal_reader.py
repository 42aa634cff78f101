"""The questions that the journal answers about its commits and their edits."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from pyoxigraph import BlankNode, NamedNode, Quad

from kg.model.errors import not_found
from kg.storage.commits import BEFORE_ANY_COMMIT, Commit, microseconds
from kg.storage.database import Database
from kg.storage.delta import Delta, Place, net_effect
from kg.storage.edit_rows import as_edit, as_place, as_quads, left_by

_EDITS_PER_READ = 2_000


@dataclass(frozen=True)
class Part:
    """The edits that some commits made to some graphs, about some subjects or about all."""

    IN_GRAPHS = "graph IN (SELECT value FROM json_each(?))"

    after: int
    through: int
    graphs: Iterable[NamedNode]
    subjects: Iterable[NamedNode | BlankNode] | None = None

    def condition(self) -> tuple[str, list[str | int]]:
        where = f"number > ? AND number <= ? AND {self.IN_GRAPHS}"
        parameters: list[str | int] = [self.after, self.through, json.dumps(list(map(str, self.graphs)))]
        if self.subjects is None:
            return where, parameters
        subjects = json.dumps(list(map(str, self.subjects)))
        return f"{where} AND subject IN (SELECT value FROM json_each(?))", [*parameters, subjects]


class JournalReader:
    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def erased_through(self) -> int:
        """The last commit that rewrote the past. A layer that lacks it cannot catch up, and starts anew."""
        return int(self._database.value("SELECT erased_through FROM store"))

    def last_commit(self) -> Commit:
        return self._commit("ORDER BY number DESC") or BEFORE_ANY_COMMIT

    def commit(self, number: int) -> Commit | None:
        return self._commit("WHERE number = ?", number)

    def commit_at(self, moment: datetime) -> Commit:
        """The last one made at or before `moment`."""
        return self._commit("WHERE time <= ? ORDER BY time DESC", microseconds(moment)) or BEFORE_ANY_COMMIT

    def commit_for(self, point: datetime | int) -> Commit:
        """The commit of that number, or the last one made by that time, dated to that time."""
        if isinstance(point, datetime):
            last = self.commit_at(point)
            return Commit(last.number, point, last.actor, last.operation)
        if commit := self.commit(point):
            return commit
        raise not_found(f"There is no commits/{point}. Give a commit that a write returned, or a time.")

    def numbers(self, part: Part, limit: int) -> list[int]:
        """Of the latest commits that edited `part`, newest first."""
        where, parameters = part.condition()
        if part.subjects is None:  # One edit settles it, however large the commit.
            query = f"""SELECT number FROM commits WHERE number > ? AND number <= ?
                AND EXISTS (SELECT 1 FROM edits WHERE edits.number = commits.number AND {part.IN_GRAPHS})"""
        else:
            query = f"SELECT DISTINCT number FROM edits WHERE {where}"
        rows = self._database.rows(f"{query} ORDER BY number DESC LIMIT ?", (*parameters, limit))
        return [number for [number] in rows]

    def places(self, part: Part) -> list[Place]:
        """What was edited in `part`, leaving out blank nodes."""
        where, parameters = part.condition()
        rows = self._database.rows(
            f"SELECT DISTINCT graph, subject FROM edits WHERE {where} AND subject LIKE '<%'", parameters
        )
        return [as_place(*row) for row in rows]

    def sizes(self, part: Part) -> dict[NamedNode, tuple[int, int]]:
        """How many triples were added to and removed from each graph of `part`."""
        where, parameters = part.condition()
        lines = "SUM(length({0}) - length(replace({0}, char(10), '')) + ({0} != ''))".format
        rows = self._database.rows(
            f"SELECT graph, {lines('added')}, {lines('removed')} FROM edits WHERE {where} GROUP BY graph",
            parameters,
        )
        return {NamedNode(graph[1:-1]): (added, removed) for graph, added, removed in rows}

    def added_in(self, part: Part) -> dict[Quad, int]:
        """The quads that stand at the end of `part`, as given, each with the commit that added it."""
        where, parameters = part.condition()
        standing: dict[Quad, int] = {}
        for number, graph, subject, removed, added in self._database.rows(
            f"SELECT number, graph, subject, removed, added FROM edits WHERE {where} ORDER BY number",
            parameters,
        ):
            for quad in as_quads(graph, subject, removed):
                standing.pop(quad, None)
            standing |= dict.fromkeys(as_quads(graph, subject, added), number)
        return standing

    def _commit(self, clause: str, *parameters: int) -> Commit | None:
        return next(iter(self._commits(f"{clause} LIMIT 1", *parameters)), None)

    def commits_after(self, number: int, limit: int) -> list[Commit]:
        return self._commits("WHERE number > ? ORDER BY number LIMIT ?", number, limit)

    def _commits(self, clause: str, *parameters: int) -> list[Commit]:
        rows = self._database.rows(f"SELECT * FROM commits {clause}", parameters)
        return [Commit.from_row(*row) for row in rows]

    def batches(self, after: int, through: int) -> Iterator[tuple[int, Delta]]:
        """The net effect of a few whole commits at a time, each with the last number that it includes."""
        for start, end in self._spans(after, through):
            yield end, net_effect(self._edits("number > ? AND number <= ?", start, end))

    def edited_places(self, through: int) -> Iterator[tuple[int, list[Place]]]:
        """Like `batches` from the first commit on, but only which IRIs they edited, which spares parsing."""
        query = (
            "SELECT graph, subject FROM edits WHERE number > ? AND number <= ? AND subject LIKE '<%' "
            "ORDER BY number"
        )
        for start, end in self._spans(0, through):
            yield end, [as_place(*row) for row in dict.fromkeys(self._database.rows(query, (start, end)))]

    def _spans(self, after: int, through: int) -> Iterator[tuple[int, int]]:
        while after < through:
            filled_by = self._database.value(
                "SELECT number FROM edits WHERE number > ? ORDER BY number LIMIT 1 OFFSET ?",
                (after, _EDITS_PER_READ),
            )
            end = min(filled_by or through, through)
            yield after, end
            after = end

    def state_at(self, commit: int) -> Iterator[list[Quad]]:
        """What each graph holds about each subject, as given. A few subjects are read at a time."""
        after = ""
        while last := self._database.value(
            "SELECT max(subject) FROM (SELECT subject FROM edits WHERE subject > ? ORDER BY subject LIMIT ?)",
            (after, _EDITS_PER_READ),
        ):
            histories = defaultdict[tuple[str, str], list[tuple[str, str]]](list)
            for graph, subject, removed, added in self._database.rows(
                "SELECT graph, subject, removed, added FROM edits "
                "WHERE subject > ? AND subject <= ? AND number <= ? ORDER BY subject, number",
                (after, last, commit),
            ):
                histories[graph, subject].append((removed, added))
            for place, history in histories.items():
                if quads := left_by(*place, history):
                    yield quads
            after = last

    def undoing(self, place: Place, after: int) -> Delta:
        """What takes one subject in one graph back to how it was at commit `after`."""
        edits = self._edits(
            "subject = ? AND graph = ? AND number > ?", str(place.subject), str(place.graph), after
        )
        return net_effect(edit.inverse() for edit in reversed(edits))

    def edited_after(self, graph: NamedNode, iris: Iterable[NamedNode], commit: int) -> dict[NamedNode, bool]:
        """Those that a later commit edited in this graph, each with whether an earlier one had too."""
        rows = self._database.rows(
            "SELECT subject, min(number) <= ? FROM edits WHERE subject IN (SELECT value FROM json_each(?)) "
            "AND graph = ? GROUP BY subject HAVING max(number) > ?",
            (commit, json.dumps(list(map(str, iris))), str(graph), commit),
        )
        return {NamedNode(subject[1:-1]): bool(existed) for subject, existed in rows}

    def places_that_lost(self, predicate: NamedNode, after: int) -> list[Place]:
        """At least all from which a commit later than `after` removed a value of this property."""
        rows = self._database.rows(
            "SELECT DISTINCT graph, subject FROM edits WHERE number > ? AND instr(removed, ?) "
            "AND subject LIKE '<%'",
            (after, str(predicate)),
        )
        return [as_place(*row) for row in rows]

    def undoing_graphs(self, graphs: Iterable[NamedNode], after: int, through: int) -> Delta:
        edits = self._edits(
            "number > ? AND number <= ? AND graph IN (SELECT value FROM json_each(?))",
            after,
            through,
            json.dumps([str(graph) for graph in graphs]),
        )
        return net_effect(edit.inverse() for edit in reversed(edits))

    def quads_as_given(self, graph: NamedNode) -> set[Quad]:
        """A graph's content with its literals untouched, which Oxigraph cannot give."""
        return set(net_effect(self._edits("graph = ?", str(graph))).added)

    def said_about(self, place: Place) -> Iterable[Quad]:
        """What one graph holds about one subject, as given."""
        query = "SELECT removed, added FROM edits WHERE graph = ? AND subject = ? ORDER BY number"
        graph, subject = map(str, place)
        return left_by(graph, subject, self._database.rows(query, (graph, subject)))

    def _edits(self, condition: str, *parameters: str | int) -> list[Delta]:
        rows = self._database.rows(
            f"SELECT graph, subject, removed, added FROM edits WHERE {condition} ORDER BY number", parameters
        )
        return [as_edit(*row) for row in rows]
