"""A worker's private copy of Oxigraph, arranged so that a user's query sees one caller's dataset.

The copy is a RocksDB checkpoint, made of hard links, and is thrown away. So it can be taken back in time,
and its graphs renamed, without touching the store.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pyoxigraph import NamedNode, Quad, RdfFormat, Store, parse

from kg.model.scopes import ScopeSet
from kg.model.terms import FIXED_PREFIXES
from kg.storage import graphs, queries
from kg.storage.delta import Delta
from kg.storage.inferences import Inferences, chains_left_out
from kg.storage.premises import Premises


@dataclass(frozen=True)
class Past:
    at: datetime
    as_of: int
    include_inactive: bool


@dataclass(frozen=True)
class Dataset:
    commit: int
    projected_at: datetime
    scope_sets: tuple[ScopeSet, ...]
    user_graphs: tuple[graphs.UserGraph, ...]
    past: Past | None
    reasoned: object = None
    """Differs once `reason` has added to the store, which it does without a commit."""

    @property
    def scopes(self) -> ScopeSet:
        return frozenset().union(*self.scope_sets)


class Snapshot:
    """`named_graphs` are all that is visible. Without `keep_graphs`, they may only be merged all at once.

    Dropping a repeated triple from all graphs but one is cheap. A query that can tell graphs apart needs
    them whole, and so pays for a copy of each graph that has a repeat.
    """

    def __init__(
        self, path: Path, dataset: Dataset, undo: tuple[list[str], list[str]], *, keep_graphs: bool
    ) -> None:
        self.path = path
        self.store = Store.read_only(str(path))
        self._writable = False
        current = [graphs.current_graph(scopes) for scopes in dataset.scope_sets if scopes]
        self.named_graphs = [
            graphs.CORE,
            graphs.VOCABULARY,
            *map(graphs.records_graph, dataset.scope_sets),
            *current,
        ]
        self.too_large: list[object] = []
        """The transitive properties whose chains are missing."""
        suspects = self._take_to_its_time(dataset, undo)
        suspects += self.store.quads_for_pattern(None, None, None, graphs.OVERLAPS)
        for family in (graphs.INFERRED,) if dataset.past else (graphs.INFERRED, graphs.REASONED):
            self.named_graphs += self.premises(dataset).graphs_under(family)
        if dataset.past and len(current) + len(dataset.user_graphs) > 1:
            suspects += [
                quad for graph in current for quad in self.store.quads_for_pattern(None, None, None, graph)
            ]
        if keep_graphs:
            self.named_graphs += self._give_true_names(dataset.user_graphs)
        else:
            self.named_graphs += [graph.stored_as for graph in dataset.user_graphs]
        self._suspects = {quad.triple for quad in suspects}
        self._keep_graphs = keep_graphs
        self._copies = itertools.count()
        self._last_merge: tuple[Sequence[NamedNode], list[NamedNode]] = ([], [])

    def _editable(self) -> Store:
        """Opening for writing is slower, and most snapshots need no edit."""
        if not self._writable:
            self.store, self._writable = Store(self.path), True
        return self.store

    def _update(self, name: str, **bindings: queries.Binding) -> None:
        self._editable().update(queries.load(name, **bindings).text, prefixes=FIXED_PREFIXES)

    def premises(self, dataset: Dataset) -> Premises:
        return Premises(self.store, dataset.user_graphs, dataset.scopes)

    def _take_to_its_time(self, dataset: Dataset, undo: tuple[list[str], list[str]]) -> list[Quad]:
        """Returns the quads that came back. Chains too many for the whole store may fit in this part."""
        left_out = chains_left_out(self.premises(dataset))
        if not dataset.past and all(scopes <= dataset.scopes for scopes in left_out.values()):
            self.too_large = list(left_out)
            return []
        self._editable()
        inferences = Inferences(self.premises(dataset))
        inferences.recheck_chains(left_out)
        back = Delta()
        if dataset.past:
            for edit, lines in zip((back.remove, back.add), undo, strict=True):
                edit(parse("\n".join(lines), RdfFormat.N_QUADS, lenient=True))
            links = inferences.links()
            with inferences.changing(back):
                self._go_back(dataset.scope_sets, dataset.past, back)
            inferences.note(links ^ inferences.links())
        with inferences.up_to_date():
            self.too_large = [*inferences.too_large]
        return list(back.added)

    def _go_back(self, scope_sets: Iterable[ScopeSet], past: Past, back: Delta) -> None:
        for quad in back.removed:
            self.store.remove(quad)
        self.store.extend(back.added)
        for scopes in filter(None, scope_sets):
            self._update(
                "project_plain_triples",
                records=graphs.records_graph(scopes),
                current=graphs.current_graph(scopes),
                at=past.at,
                include_inactive=past.include_inactive,
            )

    def _give_true_names(self, user_graphs: Sequence[graphs.UserGraph]) -> list[NamedNode]:
        """Visible graphs of one name merge under it, and replace a hidden graph that was stored there."""
        stored = {graph.stored_as for graph in user_graphs}
        for graph in user_graphs:
            if graph.stored_as != graph.name:
                if graph.name not in stored:
                    self._editable().clear_graph(graph.name)
                    stored.add(graph.name)
                self._update("copy_graph", source=graph.stored_as, target=graph.name)
        return list(dict.fromkeys(graph.name for graph in user_graphs))

    def edit(self, graph: NamedNode, removed: Iterable[Quad], added: Sequence[Quad]) -> None:
        """Lets an update's later operations see its earlier ones. A hidden graph starts empty."""
        self.merge([])
        store = self._editable()
        if graph not in self.named_graphs:
            store.add_graph(graph)
            store.clear_graph(graph)
            self.named_graphs.append(graph)
        for quad in removed:
            store.remove(quad)
        for quad in added:
            if next(store.quads_for_pattern(quad.subject, quad.predicate, quad.object), None):
                self._suspects.add(quad.triple)
            store.add(quad)

    def hide(self, graph: NamedNode) -> None:
        self.merge([])
        self.named_graphs = [other for other in self.named_graphs if other != graph]

    def merge(self, chosen: Sequence[NamedNode]) -> list[NamedNode]:
        """Graphs that together hold each triple of `chosen` exactly once. They last until the next merge."""
        earlier, stand_ins = self._last_merge
        if chosen != earlier:
            self._last_merge = ([], [])
            for copy in set(stand_ins) - set(earlier):
                self._editable().remove_graph(copy)
            self._last_merge = chosen, self._without_repeats(chosen)
        return self._last_merge[1]

    def _without_repeats(self, chosen: Sequence[NamedNode]) -> list[NamedNode]:
        # User graphs come last and tend to be largest, so they are the ones that keep their triples.
        order: dict[object, int] = {graph: index for index, graph in enumerate(chosen)}
        repeats: list[Quad] = []
        for triple in self._suspects if len(chosen) > 1 else ():
            found = self.store.quads_for_pattern(triple.subject, triple.predicate, triple.object)
            repeats += sorted(
                (quad for quad in found if quad.graph_name in order), key=lambda q: order[q.graph_name]
            )[:-1]
        merged = list(chosen)
        for index in {order[quad.graph_name] for quad in repeats} if self._keep_graphs else ():
            merged[index] = NamedNode(f"{graphs.PREFIX}merged/{next(self._copies)}")
            self._update("copy_graph", source=chosen[index], target=merged[index])
        for quad in repeats:
            graph = merged[order[quad.graph_name]]
            self._editable().remove(Quad(quad.subject, quad.predicate, quad.object, graph))
        return merged
