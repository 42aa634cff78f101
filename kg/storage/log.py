"""The journal as one view may read it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

from pyoxigraph import BlankNode, NamedNode, Quad

from kg.model.scopes import STORE_WIDE, ScopeSet
from kg.storage.commits import Commit
from kg.storage.graphs import VOCABULARY, UserGraph
from kg.storage.journal import Journal
from kg.storage.journal_reader import Part

Subjects = Collection[NamedNode] | None
"""None stands for all."""


class Log:
    """It holds the edits of the view's graphs, up to the view's `as_of`."""

    def __init__(
        self,
        journal: Journal,
        records: Mapping[NamedNode, ScopeSet],
        user_graphs: Sequence[UserGraph],
        last: int,
    ) -> None:
        self._journal = journal
        self._records = {**records, VOCABULARY: STORE_WIDE}
        self._user_graphs = {graph.stored_as: graph for graph in user_graphs}
        self._last = last

    def point(self, point: datetime | int) -> Commit:
        """A time or a commit number as `as_of` reads it. Not for replies: the commit may be hidden."""
        return self._journal.commit_for(point)

    def commits(self, after: int, through: int, subjects: Subjects, limit: int) -> list[Commit]:
        """The latest that edited any of `subjects`, newest first."""
        part = self._part(after, through, [*self._records, *self._user_graphs], subjects)
        return [self._journal.commit_for(number) for number in self._journal.numbers(part, limit)]

    def edited(self, after: int, through: int, subjects: Subjects) -> list[tuple[NamedNode, ScopeSet]]:
        """The records and the terms of the vocabulary that those commits edited."""
        places = self._journal.places(self._part(after, through, self._records, subjects))
        return [(iri, self._records[graph]) for graph, iri in places if isinstance(iri, NamedNode)]

    def imported(self, number: int, subjects: Subjects) -> dict[UserGraph, tuple[int, int]]:
        """How many triples one commit added to and removed from each user graph."""
        if not self._user_graphs:
            return {}
        sizes = self._journal.sizes(self._part(number - 1, number, self._user_graphs, subjects))
        return {self._user_graphs[graph]: size for graph, size in sizes.items()}

    def said_about(self, subjects: Collection[NamedNode]) -> list[tuple[Quad, ScopeSet, Commit]]:
        """Their triples as given, each in the graph that users know it by, with the commit that added it."""
        part = self._part(0, self._last, [*self._records, *self._user_graphs], subjects)
        found = []
        for quad, number in self._journal.added_in(part).items():
            name = quad.graph_name
            assert isinstance(name, NamedNode)
            graph = self._user_graphs.get(name)
            name, scopes = (graph.name, graph.scopes) if graph else (name, self._records[name])
            found.append((Quad(quad.subject, quad.predicate, quad.object, name), scopes, self.point(number)))
        return found

    def as_given(self, graph: UserGraph, subject: NamedNode | BlankNode | None = None) -> Iterable[Quad]:
        """A user graph's quads, or those about one subject, with their literals untouched."""
        stored = [graph.stored_as] if graph.stored_as in self._user_graphs else []
        return self._journal.added_in(Part(0, self._last, stored, None if subject is None else [subject]))

    def defined(self) -> Iterable[Quad]:
        """The same for the vocabulary that curators defined."""
        return self._journal.added_in(Part(0, self._last, [VOCABULARY]))

    @property
    def store_id(self) -> str:
        return self._journal.store_id

    def _part(self, after: int, through: int, graphs: Collection[NamedNode], subjects: Subjects) -> Part:
        return Part(after, min(through, self._last), graphs, subjects)
