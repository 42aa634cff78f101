"""Matches an update's WHERE clauses on the snapshot that this worker holds."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from pyoxigraph import BlankNode, NamedNode, Quad, QuerySolution, QuerySolutions, Variable

from kg.model.terms import Term
from kg.sparql.evaluation import Results, evaluate, held_snapshot
from kg.sparql.graph_names import refuse_own_graph
from kg.sparql.outline import GraphChoice
from kg.sparql.update_plan import Modify
from kg.sparql.update_steps import Edit, Step
from kg.sparql.update_templates import filled
from kg.storage.graphs import UserGraph
from kg.storage.snapshot import Snapshot


def rehearses(steps: Sequence[Step | Modify]) -> bool:
    """Whether a WHERE clause must see earlier steps, which leaves the snapshot unfit for queries."""
    return any(isinstance(step, Modify) for step in steps[1:])


def match_patterns(
    steps: Sequence[Step | Modify], default: NamedNode, writable: list[UserGraph]
) -> list[Step]:
    rehearsal = _Rehearsal(held_snapshot(), default, writable)
    last = max(index for index, step in enumerate(steps) if isinstance(step, Modify))
    matched: list[Step] = []
    for index, step in enumerate(steps):
        matched.append(_matched(step) if isinstance(step, Modify) else step)
        if index < last:
            matched[-1].apply(rehearsal)
    return matched


def _matched(step: Modify) -> Edit:
    where = step.where
    if step.within:
        where = replace(where, graphs=GraphChoice((step.within,), tuple(held_snapshot().named_graphs)))
    return evaluate(where, partial(_edit, step))


def _edit(step: Modify, solutions: Results) -> Edit:
    assert isinstance(solutions, QuerySolutions)
    deleted: dict[Quad, None] = {}
    inserted: dict[Quad, None] = {}
    store, made = held_snapshot().store, defaultdict[BlankNode, BlankNode](BlankNode)
    makes_nodes = "bnode" in step.where.text.lower()

    def value(solution: QuerySolution, variable: Variable) -> Term | None:
        term: Term | None = solution[variable]
        # Oxigraph gives BNODE("x") the label x, which would be the same node in every update.
        if makes_nodes and isinstance(term, BlankNode):
            uses = store.quads_for_pattern(term, None, None), store.quads_for_pattern(None, None, term)
            return term if any(next(quads, None) for quads in uses) else made[term]
        return term

    for solution in solutions:
        deleted.update(dict.fromkeys(filled(step.delete, partial(value, solution))))
        inserted.update(dict.fromkeys(filled(step.insert, partial(value, solution))))
    return Edit.of(deleted, inserted)


class _Rehearsal:
    """The steps are played on the snapshot only to be seen. What they may really do, the change decides."""

    def __init__(self, snapshot: Snapshot, default: NamedNode, writable: list[UserGraph]) -> None:
        self._snapshot, self._default = snapshot, default
        self._writable = dict.fromkeys(graph.name for graph in writable)
        self._read_only = set(snapshot.named_graphs).difference(self._writable)
        self._ontologies = self._writable.keys() - {graph.name for graph in writable if graph.scopes}

    def names(self) -> list[NamedNode]:
        return [name for name in self._writable if name not in self._ontologies]

    def exists(self, name: NamedNode) -> bool:
        return name == self._default or name in self._writable

    def is_readable(self, name: NamedNode) -> bool:
        return self.exists(name) or name in self._read_only

    def quads(self, name: NamedNode) -> list[Quad]:
        if name not in self._snapshot.named_graphs:
            return []
        return list(self._snapshot.store.quads_for_pattern(None, None, None, name))

    def insert(self, name: NamedNode, quads: Collection[Quad]) -> None:
        refuse_own_graph(name)
        self._writable[name] = None
        self._snapshot.edit(name, [], [Quad(one.subject, one.predicate, one.object, name) for one in quads])

    def delete(self, name: NamedNode, quads: Collection[Quad]) -> None:
        if name in self._writable:
            self._snapshot.edit(name, quads, [])

    def clear(self, name: NamedNode, *, drop: bool) -> None:
        if name in self._writable:
            self._snapshot.hide(name)
            if drop:
                del self._writable[name]
            else:
                self.insert(name, [])
