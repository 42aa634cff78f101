"""What feature code builds in order to write: quads to add and remove, and who, when and why."""

import itertools
from collections.abc import Iterable, Mapping

from pyoxigraph import Literal, NamedNode, Quad

from kg.model.refs import new_id
from kg.model.scopes import STORE_WIDE, Caller, Role, ScopeSet
from kg.model.terms import KGS, PROV, RDF, Term
from kg.model.values import to_literal
from kg.storage import graphs
from kg.storage.commits import Commit
from kg.storage.delta import Delta, Place
from kg.storage.draft import Draft
from kg.storage.erasure import Erasure
from kg.storage.graphs import UserGraph
from kg.storage.layers import Layers
from kg.storage.view import Clocks, View

Properties = Mapping[NamedNode, object]
"""Each value is a term, a Python value for a literal, None for nothing, or a list or tuple of several."""


class Change:
    """Its `view` sees the draft so far, except through `select` and the indexes; `before` does not."""

    def __init__(self, layers: Layers, caller: Caller, scopes: ScopeSet, commit: Commit) -> None:
        self._layers = layers
        self._sequence = itertools.count()
        self._new_user_graphs: list[UserGraph] = []
        self._touched: set[ScopeSet] = set()
        self.draft = Draft()
        self.erasure = Erasure()
        self.caller = caller
        self.scopes = scopes
        self.commit = commit
        self.iri = layers.iris.record("commits", commit.number)
        self.warnings: list[str] = []
        self.see(None)

    def see(self, scope_names: list[str] | None) -> None:
        """Let the view hold what a read with this `scopes` argument would, and the scopes being written."""
        self._view_of(self.caller.readable(self._layers.quads.scope_sets, scope_names))

    def write_to(self, scopes: ScopeSet) -> None:
        """Let what follows go to other scopes, in the same commit."""
        if scopes != self.scopes:
            self.caller.require(Role.EDITOR, scopes)
            self.scopes = scopes
            self.see(None)

    def see_everything(self) -> None:
        """For consequences that hold in every scope. Nothing seen may reach the reply."""
        self._view_of(self._layers.quads.scope_sets)

    def _view_of(self, scope_sets: Iterable[ScopeSet]) -> None:
        visible = {*scope_sets, *self._touched, self.scopes, STORE_WIDE}
        self.view = View(self._layers, self.caller, visible, Clocks(self.commit.time), self.draft)
        self.before = View(self._layers, self.caller, visible, Clocks(self.commit.time))

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def mint(self, collection: str) -> NamedNode:
        return self.view.iris.record(collection, new_id(self.commit.time, next(self._sequence)))

    def create(self, collection: str, properties: Properties, scopes: ScopeSet) -> NamedNode:
        """A new record, attributed to this commit."""
        iri = self.mint(collection)
        self.add(iri, {**properties, PROV.wasGeneratedBy: self.iri}, scopes)
        return iri

    def add(self, iri: NamedNode, properties: Properties, scopes: ScopeSet) -> bool:
        """Add beside the values that are there. True if anything was new."""
        return self._edit(iri, scopes, properties, replace=False)

    def set(self, iri: NamedNode, properties: Properties, scopes: ScopeSet) -> bool:
        """Make these the only values of their properties. True if that changed anything."""
        return self._edit(iri, scopes, properties, replace=True)

    def _edit(self, iri: NamedNode, scopes: ScopeSet, properties: Properties, *, replace: bool) -> bool:
        if scopes not in self.view.scope_sets:
            raise LookupError("A change can only write where its view reads")
        description, graph, edit = self.view.describe(iri, scopes), graphs.records_graph(scopes), Delta()
        for predicate, value in properties.items():
            wanted, present = _terms(value), description.terms(predicate)
            for term in wanted:
                if term not in present:
                    edit.added[Quad(iri, predicate, term, graph)] = None
            for term in present if replace else ():
                if term not in wanted:
                    edit.removed[Quad(iri, predicate, term, graph)] = None
        if edit:
            self.draft.edit(description, edit)
            self._touched.add(scopes)
        return bool(edit)

    def remove(self, iri: NamedNode, scopes: ScopeSet) -> None:
        """Take a record out of the present. An earlier `as_of` still shows it."""
        self.set(iri, dict.fromkeys(self.view.describe(iri, scopes).properties), scopes)

    def erase(self, iri: NamedNode, scopes: ScopeSet) -> None:
        """Take a record out of the present and out of every past."""
        self.remove(iri, scopes)
        self.erasure.places.add(Place(graphs.records_graph(scopes), iri))

    def erase_property(
        self, iri: NamedNode, predicate: NamedNode, term: Term | None, scopes: ScopeSet
    ) -> None:
        """The same for one value of a property, or with None for all."""
        kept = [one for one in self.view.describe(iri, scopes).terms(predicate) if term not in (None, one)]
        self.set(iri, {predicate: kept}, scopes)
        self.erasure.properties[Place(graphs.records_graph(scopes), iri)].add((predicate, term))

    def erase_scope_set(self, scopes: ScopeSet) -> None:
        """The same for all its records and user graphs. The view goes on showing them."""
        quads, edit = self._layers.quads, Delta()
        stored = [
            one.stored_as for one in (*quads.user_graphs, *quads.dropped_graphs) if one.scopes == scopes
        ]
        for graph in stored:
            edit.remove(quads.match(graph, None, None, graphs.DIRECTORY))
            self.erasure.places.add(Place(graphs.DIRECTORY, graph))
        for graph in (graphs.records_graph(scopes), *stored):
            edit.remove(quads.match(None, None, None, graph))
            self.erasure.graphs.add(graph)
        self.draft.include(edit)

    def define(self, term: NamedNode, properties: Properties) -> bool:
        """Make these the only values of their properties in the vocabulary. True if that changed anything."""
        present = {
            quad
            for quad in self.view.vocabulary_quads(term)
            if quad.graph_name == graphs.VOCABULARY and quad.predicate in properties
        }
        wanted = [
            Quad(term, predicate, end, graphs.VOCABULARY)
            for predicate, value in properties.items()
            for end in _terms(value)
        ]
        edit = Delta()
        edit.remove(present.difference(wanted))
        edit.add(quad for quad in wanted if quad not in present)
        if edit:
            self.edit_vocabulary(edit)
        return bool(edit)

    def edit_vocabulary(self, edit: Delta) -> None:
        """`edit` adds only what the vocabulary graph lacks and removes only what it has."""
        self.draft.include(edit)
        self._note_in_vocabulary(edit)

    def _note_in_vocabulary(self, edit: Delta) -> None:
        self.draft.vocabulary.follow_with(edit)
        self.draft.built_from_vocabulary.clear()
        self._touched.add(STORE_WIDE)

    def user_graph(self, name: NamedNode) -> UserGraph:
        """The graph of that name in the scopes being written. It is registered when it is first written."""
        known = [*self._layers.quads.user_graphs, *self._layers.quads.dropped_graphs, *self._new_user_graphs]
        for graph in known:
            if (graph.name, graph.scopes) == (name, self.scopes):
                return graph
        taken = any(graph.stored_as == name for graph in known)
        return UserGraph(name, self.scopes, graphs.stand_in_graph(name, self.scopes) if taken else name)

    def write_user_graph(self, graph: UserGraph, quads: Iterable[Quad], *, replace: bool) -> Delta:
        """Add `quads`, which are in `graph.stored_as`. Returns what that changes."""
        exists = graph in self._layers.quads.user_graphs
        present = self._layers.journal.quads_as_given(graph.stored_as) if exists else set()
        edit = Delta(added=dict.fromkeys(quads))
        for quad in present:
            if quad in edit.added:
                del edit.added[quad]
            elif replace:
                edit.removed[quad] = None
        if edit:
            self.edit_user_graph(graph, edit)
        return edit

    def edit_user_graph(self, graph: UserGraph, edit: Delta) -> None:
        """`edit` adds only what the graph lacks and removes only what it has. An empty one creates it."""
        self.draft.include(edit)
        self.draft.user_edits[graph].follow_with(edit)
        if graph.scopes == STORE_WIDE and edit:
            self._note_in_vocabulary(edit)
        self._touched.add(graph.scopes)
        if graph not in self._layers.quads.user_graphs:
            self._register(graph)

    def drop_user_graph(self, graph: UserGraph) -> None:
        """For one that this change has emptied. An earlier `as_of` still shows it."""
        self.draft.delta.add([_dropped(graph, self.commit.number)])
        self._touched.add(graph.scopes)

    def _register(self, graph: UserGraph) -> None:
        if number := self._layers.quads.dropped_graphs.get(graph):
            self.draft.delta.remove([_dropped(graph, number)])
            return
        self._new_user_graphs.append(graph)
        entry: list[tuple[NamedNode, Term]] = [(KGS.name, graph.name)]
        entry += [(KGS.scope, Literal(scope)) for scope in sorted(graph.scopes)]
        self.draft.delta.add(
            Quad(graph.stored_as, predicate, end, graphs.DIRECTORY) for predicate, end in entry
        )

    def check_permission(self) -> None:
        for scopes in self._touched:
            self.caller.require(Role.EDITOR, scopes)
        if STORE_WIDE in self._touched:
            self.caller.require_curator()

    def describe_commit(self) -> None:
        """The commit is a record of each scope set that it changes, so it is no more visible than they."""
        activity = {
            RDF.type: PROV.Activity,
            PROV.wasAssociatedWith: self.view.iris.agent(self.caller.user),
            PROV.endedAtTime: self.commit.time,
            KGS.operation: self.commit.operation,
            KGS.number: self.commit.number,
        }
        for scopes in list(self._touched):
            self.add(self.iri, activity, scopes)


def _dropped(graph: UserGraph, commit: int) -> Quad:
    return Quad(graph.stored_as, KGS.droppedBy, to_literal(commit), graphs.DIRECTORY)


def _terms(value: object) -> list[Term]:
    values = value if isinstance(value, list | tuple) else [value]
    return [
        one if isinstance(one, NamedNode | Literal) else to_literal(one) for one in values if one is not None
    ]
