"""The one read gate: the store as one caller may see it, at two times."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar, cast

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, QuerySolution

from kg.model.scopes import STORE_WIDE, Caller, ScopeSet
from kg.model.terms import Term
from kg.model.timeline import Interval
from kg.storage import graphs, queries
from kg.storage.commits import Commit
from kg.storage.delta import Place
from kg.storage.description import Description
from kg.storage.draft import Draft
from kg.storage.layers import Layers
from kg.storage.log import Log
from kg.storage.premise_view import PremiseView
from kg.storage.searchable import Searchable
from kg.storage.snapshot import Dataset, Past
from kg.storage.text_index import TextIndex

T = TypeVar("T")
_RARE_PROPERTY = 2_000


@dataclass(frozen=True)
class Clocks:
    now: datetime
    asked_at: datetime | None = None
    as_of: Commit | None = None
    include_inactive: bool = False

    @property
    def at(self) -> datetime:
        """The time in the world. A question about an earlier belief is by default about then."""
        return self.asked_at or (self.as_of.time if self.as_of else self.now)

    @property
    def are_present(self) -> bool:
        """Whether they show just the plain triples as they are stored."""
        return not (self.asked_at or self.as_of or self.include_inactive)


class View:
    """Whatever lies outside `scope_sets` looks exactly as if it did not exist."""

    def __init__(
        self,
        layers: Layers,
        caller: Caller,
        scope_sets: Iterable[ScopeSet],
        clocks: Clocks,
        draft: Draft | None = None,
    ) -> None:
        self._layers = layers
        self._draft = draft
        self.caller = caller
        self.scope_sets = sorted(set(scope_sets), key=sorted)
        self.clocks = clocks
        self.iris = layers.iris
        self.queries_run: list[str] = []
        self._visible = {graphs.records_graph(scopes): scopes for scopes in self.scope_sets}

    @property
    def last_commit(self) -> int:
        return self.clocks.as_of.number if self.clocks.as_of else self._layers.quads.commit

    @property
    def user_graphs(self) -> list[graphs.UserGraph]:
        return self._user_graphs_since(self.last_commit)

    def _user_graphs_since(self, commit: int) -> list[graphs.UserGraph]:
        quads = self._layers.quads
        dropped_later = [graph for graph, dropped_by in quads.dropped_graphs.items() if dropped_by > commit]
        return [
            graph
            for graph in (*quads.user_graphs, *dropped_later)
            if graphs.records_graph(graph.scopes) in self._visible
        ]

    def graphs_holding(self, quad: Quad) -> list[NamedNode]:
        """The visible graphs that have its triple as last committed, under the names that users know."""
        own = [graphs.CORE, graphs.VOCABULARY, *self._visible, *map(graphs.current_graph, self.scope_sets)]
        names: dict[object, NamedNode] = {graph: graph for graph in own}
        names |= {graph.stored_as: graph.name for graph in self.user_graphs}
        found = self._layers.quads.match(cast(NamedNode, quad.subject), quad.predicate, quad.object, None)
        return [names[one.graph_name] for one in found if one.graph_name in names]

    def with_clocks(self, clocks: Clocks) -> "View":
        """The same scopes at other times."""
        other = View(self._layers, self.caller, self.scope_sets, clocks, self._draft)
        other.queries_run = self.queries_run
        return other

    def within(self, scope_sets: Iterable[ScopeSet]) -> "View":
        """Only those of its scope sets, at the same times."""
        kept = set(scope_sets).intersection(self.scope_sets)
        return View(self._layers, self.caller, kept, self.clocks, self._draft)

    def without_inactive(self) -> "View":
        return self.with_clocks(replace(self.clocks, include_inactive=False))

    def shows(self, interval: Interval) -> bool:
        return self.clocks.include_inactive or self.clocks.at in interval

    def describe(self, iri: NamedNode, scopes: ScopeSet) -> Description:
        """Empty, and so false, if the record is not described in that scope set."""
        graph = graphs.records_graph(scopes)
        if graph not in self._visible:
            return Description(iri, scopes, {})
        if self._draft and (drafted := self._draft.descriptions.get((iri, scopes))) is not None:
            return drafted
        description = self._layers.quads.describe(iri, scopes)
        if self.clocks.as_of:
            return description.after(
                self._layers.journal.undoing(Place(graph, iri), self.clocks.as_of.number)
            )
        return description

    def descriptions(self, iri: NamedNode) -> list[Description]:
        return [description for scopes in self.scope_sets if (description := self.describe(iri, scopes))]

    def having(
        self, predicate: NamedNode, term: Term, scopes: ScopeSet | None = None
    ) -> Iterator[Description]:
        """The records with this property. Under `as_of`, use it for properties that are never removed."""
        graph = None if scopes is None else graphs.records_graph(scopes)
        drafted = list(self._draft.pointing_at.get((predicate, term), ())) if self._draft else []
        for iri, owner in drafted:
            if scopes in (None, owner) and term in (description := self.describe(iri, owner)).terms(
                predicate
            ):
                yield description
        seen = set(drafted)
        for quad in self._layers.quads.pointing_at(predicate, term, graph):
            subject, found_in = quad.subject, self._visible.get(cast(NamedNode, quad.graph_name))
            if found_in is None or not isinstance(subject, NamedNode) or (subject, found_in) in seen:
                continue
            if term in (description := self.describe(subject, found_in)).terms(predicate):
                yield description

    def subjects(self, predicate: NamedNode, term: Term) -> Iterator[NamedNode]:
        """The records that have this property as last committed, without the cost of describing them."""
        for quad in self._layers.quads.match(None, predicate, term, None):
            if quad.graph_name in self._visible and isinstance(subject := quad.subject, NamedNode):
                yield subject

    def every(self, predicate: NamedNode) -> Iterator[tuple[NamedNode, Term, ScopeSet]]:
        """Each value of a property, with its record. Only under `as_of` are the records described."""
        match = self._layers.quads.match
        found = (
            (cast(NamedNode, quad.subject), quad.object, scopes)
            for graph, scopes in self._visible.items()
            for quad in match(None, predicate, None, graph)
        )
        if not self.clocks.as_of:
            return found
        records = dict.fromkeys([*((iri, scopes) for iri, _, scopes in found), *self.revised(predicate)])
        return (
            (iri, term, scopes)
            for iri, scopes in records
            for term in self.describe(iri, scopes).terms(predicate)
        )

    def plain_triples(self, scopes: ScopeSet) -> Iterable[Quad]:
        """The asserted facts of one of its scope sets that are true now, whatever its clocks say."""
        is_visible = scopes in self.scope_sets
        return self._layers.quads.match(None, None, None, graphs.current_graph(scopes)) if is_visible else ()

    def revised(self, predicate: NamedNode) -> list[tuple[NamedNode, ScopeSet]]:
        """The records that at `as_of` may have had a value of this property that they no longer have."""
        return [
            (cast(NamedNode, subject), self._visible[graph])
            for graph, subject in self._layers.journal.places_that_lost(predicate, self.last_commit)
            if graph in self._visible
        ]

    def edited_later(self, iris: Iterable[NamedNode], scopes: ScopeSet) -> dict[NamedNode, bool]:
        """The records that changed after `as_of`, each with False if it cannot have existed by then."""
        graph = graphs.records_graph(scopes)
        is_visible = graph in self._visible
        return self._layers.journal.edited_after(graph, iris, self.last_commit) if is_visible else {}

    def imported(self, iri: NamedNode) -> list[Description]:
        """What each user graph says of it."""
        found = []
        for graph in self.user_graphs:
            if self.clocks.as_of:
                quads = self.log.as_given(graph, iri)
            else:
                quads = self._layers.quads.match(iri, None, None, graph.stored_as)
            found.append(Description.of(iri, graph.scopes, quads))
        return list(filter(None, found))

    def imported_called(self, name: str, scopes: ScopeSet | None = None) -> list[NamedNode]:
        """The resources that the user graphs of one scope set, or of all, give this name or alias today."""
        among = {graph.scopes for graph in self.user_graphs if scopes in (None, graph.scopes)}
        found = [iri for one in among for iri in self._indexed_text.called(name, one)]
        if self.is_being_indexed:  # Exact spellings, and more than names: the caller checks each.
            spelt = islice(self.user_triples(None, None, Literal(name)), _RARE_PROPERTY)
            found += [
                quad.subject
                for quad, graph in spelt
                if graph.scopes in among and isinstance(quad.subject, NamedNode)
            ]
        return [iri for iri in found if not self.iris.collection(iri)]

    @property
    def is_being_indexed(self) -> bool:
        """Whether searches may miss some of a large import that it sees."""
        backlog = self._layers.backlog
        return backlog.is_long and backlog.holds_any(graph.stored_as for graph in self.user_graphs)

    @property
    def _indexed_text(self) -> TextIndex:
        """A write waits even for a large import, or it might create an entity that is there already."""
        if not self._layers.backlog.is_long or (self._draft and self.is_being_indexed):
            self._layers.backlog.finish()
        return self._layers.text

    def records(self, collection: str, start: str = "") -> Iterator[Description]:
        """Every record of a searchable collection, oldest first, from the IRI `start` on."""
        for iri in self._layers.text.records(self.iris.record(collection, "").value, self.scope_sets, start):
            yield from self.descriptions(iri)

    def latest_records(self, collection: str, before: str = "") -> Iterator[NamedNode]:
        """Those of `records` as last committed, newest first, from below the IRI `before`."""
        prefix = self.iris.record(collection, "").value
        return self._layers.text.latest_records(prefix, self.scope_sets, before)

    def records_having(
        self, collection: str, predicate: NamedNode, term: Term, start: str = ""
    ) -> Iterator[Description]:
        """Those of `records` with this property. A rare one is looked up, a common one met on the way."""
        describe_today = self._layers.quads.describe if self.clocks.as_of else self.describe
        quads = list(islice(self._layers.quads.match(None, predicate, term, None), _RARE_PROPERTY))
        if len(quads) < _RARE_PROPERTY:
            iris = sorted({cast(NamedNode, quad.subject).value for quad in quads})
            found = (one for iri in iris if iri >= start for one in self.descriptions(NamedNode(iri)))
        else:
            found = (one for one in self.records(collection, start))
        return (
            one
            for one in found
            if self.iris.collection(one.iri) == collection
            # Under `as_of` it may have had the same term by the name that it had before a rename.
            and (term in one.terms(predicate) or term in describe_today(one.iri, one.scopes).terms(predicate))
        )

    def fragment(self, name: str, **bindings: queries.Binding) -> queries.Sparql:
        """queries/<name>.rq with the view's two times bound."""
        clocks = self.clocks
        return queries.load(
            name,
            at=clocks.at,
            as_of=self.last_commit,
            is_present=clocks.as_of is None,
            include_inactive=clocks.include_inactive,
            **bindings,
        )

    def select(self, name: str, **bindings: queries.Binding) -> list[QuerySolution]:
        """Run queries/<name>.rq on the visible graphs, as last committed."""
        query = self.fragment(name, period_is_shown=self.fragment("period_is_shown"), **bindings)
        self.queries_run.append(query.text)
        return self._layers.quads.select(
            query, [*self._visible, *(graph.stored_as for graph in self.user_graphs)]
        )

    def scopes_of(self, graph: Term) -> ScopeSet:
        """The scopes of a records graph that a query gave."""
        return self._visible[cast(NamedNode, graph)]

    def commit(self, number: int) -> Commit | None:
        """None unless it changed something visible."""
        visible = self.descriptions(self.iris.record("commits", number))
        return self._layers.journal.commit(number) if visible else None

    @property
    def log(self) -> Log:
        """The journal, as far as it is about what this view sees."""
        return Log(self._layers.journal, self._visible, self._user_graphs_since(0), self.last_commit)

    @property
    def premises(self) -> PremiseView:
        return PremiseView(self._layers.quads.inferences, self.scope_sets, self.user_graphs)

    def had_imported(self, quad: Quad) -> bool:
        """Whether a quad of today is one of a user graph that was there at `as_of` already."""
        place = Place(cast(NamedNode, quad.graph_name), cast(NamedNode, quad.subject))
        as_of, undoing = self.clocks.as_of, self._layers.journal.undoing
        is_imported = graphs.scopes_under(graphs.CURRENT, place.graph) is None
        return is_imported and not (as_of and quad in undoing(place, as_of.number).removed)

    def imported_links(
        self, iri: NamedNode, *, outward: bool | None = None
    ) -> Iterator[tuple[Quad, graphs.UserGraph]]:
        """Today's triples of user graphs that have it at either end, less those added after `as_of`."""
        match = self._layers.quads.match
        for graph in self.user_graphs:
            name = graph.stored_as
            starting = match(iri, None, None, name) if outward is not False else ()
            for quad in chain(starting, match(None, None, iri, name) if not outward else ()):
                if not (isinstance(quad.subject, NamedNode) and isinstance(quad.object, NamedNode)):
                    continue
                if self.had_imported(quad):
                    yield quad, graph

    def vocabulary_quads(self, term: NamedNode | None = None) -> list[Quad]:
        """The vocabulary as it is now, whatever `as_of` is: today's names must work for any time."""
        quads = self._layers.quads
        parts = (graphs.CORE, graphs.VOCABULARY, *quads.ontologies)
        stored = [quad for graph in parts for quad in quads.match(term, None, None, graph)]
        if not self._draft or not self._draft.vocabulary:
            return stored
        drafted = [quad for quad in self._draft.vocabulary.added if term in (None, quad.subject)]
        return list(
            dict.fromkeys(quad for quad in stored + drafted if quad not in self._draft.vocabulary.removed)
        )

    def ontologies_as_given(self) -> Iterable[set[Quad]]:
        """The imported parts of the vocabulary as they are now, with their literals untouched."""
        found = {graph: self._layers.journal.quads_as_given(graph) for graph in self._layers.quads.ontologies}
        for graph, edit in self._draft.user_edits.items() if self._draft else ():
            if graph.scopes == STORE_WIDE:
                found[graph.stored_as] = (
                    found.get(graph.stored_as, set()) - edit.removed.keys() | edit.added.keys()
                )
        return found.values()

    def user_triples(
        self, subject: NamedNode | BlankNode | None, predicate: NamedNode | None, end: Term | None
    ) -> Iterator[tuple[Quad, graphs.UserGraph]]:
        """Those of the visible user graphs that fit, as last committed."""
        for graph in self.user_graphs:
            for quad in self._layers.quads.match(subject, predicate, end, graph.stored_as):
                yield quad, graph

    def from_vocabulary(self, build: Callable[["View"], T]) -> T:
        """`build(view)`, shared by all callers until the vocabulary changes. It must read nothing else."""
        keeper = self._draft if self._draft and self._draft.vocabulary else self._layers
        version, built = self._layers.quads.vocabulary_version, keeper.built_from_vocabulary
        if build not in built or built[build][0] != version:
            built[build] = version, build(self)
        return cast(T, built[build][1])

    def names_near(self, name: str) -> list[tuple[str, NamedNode]]:
        return [near for scopes in self.scope_sets for near in self._indexed_text.names_near(name, scopes)]

    def searchable(self) -> Searchable:
        """The visible passages of all times: check each hit's record."""
        return Searchable.within(self._indexed_text, self._layers.vectors, self.scope_sets)

    def count_records(self, type: str) -> int:
        """Of a searchable type, as stored now, whether or not they still hold."""
        with self._layers.backlog.working:
            table = self._layers.text.table
            return table.count_records(table.within(self.scope_sets) & table.equal("type", [type]))

    def dataset(self) -> Dataset:
        """What a user's query may read. Equal for two views exactly when one snapshot serves both."""
        clocks, quads = self.clocks, self._layers.quads
        # With inactive facts included the time changes nothing, and must not call for a new snapshot.
        at = quads.projected_at if clocks.include_inactive else clocks.at
        past = None if clocks.are_present else Past(at, self.last_commit, clocks.include_inactive)
        visible = tuple(self.scope_sets), tuple(self.user_graphs)
        return Dataset(quads.commit, quads.projected_at, *visible, past, quads.inferences.reasoned.version)

    def checkpoint(self, path: Path) -> tuple[list[str], list[str]]:
        """Copy Oxigraph to `path`. Returns the N-Quads to remove and to add there to get back to `as_of`."""
        self._layers.quads.checkpoint(path)
        visible = [*self._visible, graphs.VOCABULARY, *(graph.stored_as for graph in self.user_graphs)]
        undo = self._layers.journal.undoing_graphs(visible, self.last_commit, self._layers.quads.commit)
        return [f"{quad} ." for quad in undo.removed], [f"{quad} ." for quad in undo.added]
