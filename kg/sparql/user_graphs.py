"""Edits user graphs by the names that a caller knows. Updates and the Graph Store both end here."""

from collections.abc import Collection, Iterable, Iterator
from typing import cast

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Store

from kg.model.errors import invalid
from kg.model.scopes import STORE_WIDE
from kg.model.terms import XSD
from kg.operations.arguments import Written
from kg.sparql.graph_names import USE_AN_OPERATION, is_kgs_own, may_edit, not_editable, refuse_own_graph
from kg.sparql.ontology_graphs import changes_the_vocabulary, is_vocabulary
from kg.storage import graphs
from kg.storage.change import Change
from kg.storage.delta import Delta
from kg.storage.graphs import UserGraph
from kg.storage.log import Log

Subject = NamedNode | BlankNode


class Edited(Written):
    graphs: list[str]
    """Those that were created, changed or dropped."""
    added: int
    removed: int


class _Copy:
    """One graph as the request has left it so far. A subject is read from the journal when first needed."""

    def __init__(self, graph: UserGraph, log: Log, *, exists: bool) -> None:
        self.graph = graph
        self.existed = self.exists = exists
        self._log = log
        self._is_whole = not exists
        self._before: dict[Subject, set[Quad]] = {}
        self._now: dict[Subject, dict[Quad, None]] = {}

    def _about(self, quad: Quad) -> dict[Quad, None]:
        subject = cast(Subject, quad.subject)
        if subject not in self._now:
            self._now[subject] = (
                {} if self._is_whole else dict.fromkeys(self._log.as_given(self.graph, subject))
            )
            self._before[subject] = set(self._now[subject])
        return self._now[subject]

    def quads(self) -> list[Quad]:
        if not self._is_whole:
            known, self._is_whole = set(self._now), True
            for quad in self._log.as_given(self.graph):
                if quad.subject not in known:
                    self._about(quad)[quad] = None
                    self._before[cast(Subject, quad.subject)].add(quad)
        return [quad for quads in self._now.values() for quad in quads]

    def clear(self) -> None:
        self.quads()
        for quads in self._now.values():
            quads.clear()

    def add(self, quads: Iterable[Quad]) -> None:
        for quad in _moved(quads, self.graph.stored_as):
            self._about(quad)[quad] = None

    def remove(self, quads: Collection[Quad]) -> list[Quad]:
        """Removes every spelling that a query shows as one of them. Returns those that it never held."""
        unwanted = dict(zip(_moved(quads, self.graph.stored_as), quads, strict=True))
        held = {quad.subject: self._about(quad) for quad in unwanted}
        same_value, gone = Store(), Store()
        same_value.extend(filter(_has_spellings, unwanted))
        found = {
            quad
            for about in held.values()
            for quad in about
            if quad in unwanted or (_has_spellings(quad) and quad in same_value)
        }
        gone.extend(filter(_has_spellings, found))
        for quad in found:
            del held[quad.subject][quad]
        return [given for quad, given in unwanted.items() if quad not in found and quad not in gone]

    @property
    def is_ontology(self) -> bool:
        return self.graph.scopes == STORE_WIDE

    def ever_about(self, quad: Quad) -> list[Quad]:
        """Its subject's quads before the request, and now."""
        return [*self._about(quad), *self._before[cast(Subject, quad.subject)]]

    def net_edit(self) -> Delta:
        edit = Delta()
        for subject, now in self._now.items():
            before = self._before[subject]
            edit.added.update((quad, None) for quad in now if quad not in before)
            edit.removed.update((quad, None) for quad in before if quad not in now)
        return edit


class UserGraphs:
    """A graph is edited wherever it is and the caller may write, or if `narrowed` in the change's scopes.

    Nothing reaches the change before `finish`, so what a request adds and removes again leaves no trace.
    """

    def __init__(self, change: Change, *, narrowed: bool) -> None:
        self.default = graphs.default_user_graph(change.scopes)
        self._change, self._view, self._narrowed = change, change.before, narrowed
        self._copies: dict[NamedNode, list[_Copy]] = {}
        log = self._view.log
        for graph in self._view.user_graphs:
            self._copies.setdefault(graph.name, []).append(_Copy(graph, log, exists=True))

    def _visible(self, name: NamedNode) -> list[_Copy]:
        refuse_own_graph(name)
        return [copy for copy in self._copies.get(name, ()) if copy.exists]

    def _in_reach(self, name: NamedNode) -> list[_Copy]:
        scopes = self._change.scopes
        return [copy for copy in self._visible(name) if not self._narrowed or copy.graph.scopes == scopes]

    def _may_write(self, copy: _Copy) -> bool:
        return may_edit(self._change.caller, copy.graph)

    def _writable(self, name: NamedNode) -> list[_Copy]:
        """That of the scopes being written comes first."""
        copies = self._in_reach(name)
        if copies and not any(map(self._may_write, copies)):
            raise not_editable(self._change.caller, copies[0].graph)
        return sorted(
            filter(self._may_write, copies), key=lambda one: one.graph.scopes != self._change.scopes
        )

    def _target(self, name: NamedNode) -> _Copy:
        if writable := self._writable(name):
            return writable[0]
        copies = self._copies.setdefault(name, [])
        # One that this request has dropped comes back where it was.
        dropped = [copy for copy in copies if not copy.exists]
        if not dropped:
            if graphs.is_default_user_graph(name) and name != self.default:
                raise invalid(f"{name} is named like another scope's default graph. Pass that scope instead.")
            dropped = [_Copy(self._change.user_graph(name), self._view.log, exists=False)]
            copies += dropped
        dropped[0].exists = True
        return dropped[0]

    def names(self) -> list[NamedNode]:
        """Of the graphs that may be written, less the ontologies."""
        return [
            name
            for name in self._copies
            if any(self._may_write(copy) and not copy.is_ontology for copy in self._in_reach(name))
        ]

    def exists(self, name: NamedNode) -> bool:
        """Where it would be edited."""
        return name == self.default or bool(self._in_reach(name))

    def is_readable(self, name: NamedNode) -> bool:
        return name == self.default or bool(self._visible(name))

    def quads(self, name: NamedNode) -> list[Quad]:
        return [quad for copy in self._visible(name) for quad in copy.quads()]

    def insert(self, name: NamedNode, quads: Collection[Quad]) -> None:
        """Creates the graph, even with no quads."""
        if quads or name != self.default:
            self._target(name).add(quads)

    def delete(self, name: NamedNode, quads: Collection[Quad]) -> None:
        absent = set(quads)
        for copy in self._writable(name):
            absent.intersection_update(copy.remove(quads))
        if name == self.default:
            self._account_for(absent)

    def _account_for(self, absent: Iterable[Quad]) -> None:
        """A query's default graph shows far more than the one that an update deletes from."""
        for quad in absent:
            for holder in self._view.graphs_holding(quad):
                if is_kgs_own(holder):
                    raise invalid(
                        f"The update would delete {str(quad.triple)[:300]}, which is part of the memory or "
                        f"the vocabulary. {USE_AN_OPERATION} CLEAR DEFAULT empties your default graph."
                    )
                for copy in self._copies[holder]:
                    if copy.is_ontology:
                        self._refuse_vocabulary(copy, [quad])
                if holder != self.default:
                    self._change.warn(
                        f"Triples to delete from the default graph were left in {holder}. "
                        "To delete them there, name it with GRAPH or WITH."
                    )

    def clear(self, name: NamedNode, *, drop: bool) -> None:
        writable = self._writable(name)
        cleared = [copy for copy in writable if not copy.is_ontology] or writable
        for copy in cleared:
            copy.clear()
            copy.exists = not drop
        if any(copy.is_ontology and copy not in cleared for copy in self._in_reach(name)):
            self._change.warn(f"What an imported ontology holds under the name {name} stays.")

    def _refuse_vocabulary(self, copy: _Copy, quads: Iterable[Quad]) -> None:
        for subject, quad in {quad.subject: quad for quad in quads}.items():
            if is_vocabulary(self._view, copy.ever_about(quad)):
                raise changes_the_vocabulary(copy.graph, subject)

    def finish(self) -> Edited:
        reply, scope_sets = Edited(graphs=[], added=0, removed=0), set()
        for copy in (copy for copies in self._copies.values() for copy in copies):
            edit = copy.net_edit()
            if copy.is_ontology and edit:
                self._refuse_vocabulary(copy, [*edit.removed, *edit.added])
                self._change.warn(f"{copy.graph.name} is an imported ontology, which every user reads.")
            if edit or copy.exists != copy.existed:
                self._change.edit_user_graph(copy.graph, edit)
                if not copy.exists:
                    self._change.drop_user_graph(copy.graph)
                scope_sets.add(copy.graph.scopes)
                reply.graphs.append(copy.graph.name.value)
                reply.added += len(edit.added)
                reply.removed += len(edit.removed)
        if len(scope_sets) == 1 and STORE_WIDE not in scope_sets:
            reply.scope = self._change.caller.label(*scope_sets)
        return reply


def _moved(quads: Iterable[Quad], graph: NamedNode) -> Iterator[Quad]:
    return (
        quad if quad.graph_name == graph else Quad(quad.subject, quad.predicate, quad.object, graph)
        for quad in quads
    )


def _has_spellings(quad: Quad) -> bool:
    """Oxigraph holds `01`, `1` and `"1"^^xsd:int` as one term."""
    return isinstance(term := quad.object, Literal) and not term.language and term.datatype != XSD.string
