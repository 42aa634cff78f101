"""Runs a query on the snapshot that this worker holds."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pyoxigraph import QueryBoolean, QuerySolutions, QueryTriples

from kg.model.errors import invalid, unavailable
from kg.sparql.outline import Query
from kg.sparql.pruning import graphs_that_can_match
from kg.sparql.syntax import explain
from kg.storage.snapshot import Dataset, Snapshot

T = TypeVar("T")
Results = QuerySolutions | QueryBoolean | QueryTriples

_held: list[Snapshot] = []


def open_snapshot(path: Path, dataset: Dataset, undo: tuple[list[str], list[str]], keep_graphs: bool) -> None:
    while _held:
        shutil.rmtree(_held.pop().path)
    try:
        _held.append(Snapshot(path, dataset, undo, keep_graphs=keep_graphs))
    except OSError as error:
        raise unavailable(f"The query's snapshot cannot be opened ({error}). Free disk space.") from None


def held_snapshot() -> Snapshot:
    [snapshot] = _held
    return snapshot


def evaluate(query: Query, consume: Callable[[Results], T]) -> T:
    """Results are lazy and cannot leave their thread, so `consume` turns them into something that can."""
    if query.searches:
        raise invalid("kgs:matches works in queries only. Query for the records first, and name them here.")
    snapshot = held_snapshot()
    default = named = snapshot.named_graphs
    if query.graphs:
        visible = set(named)
        default = [graph for graph in query.graphs.default if graph in visible]
        named = [graph for graph in query.graphs.named if graph in visible]
    merged = snapshot.merge(default)
    relevant = graphs_that_can_match(snapshot.store, merged, query.text, query.prefixes)
    try:
        # With only one of the two graph arguments, Oxigraph lets the query read other graphs.
        return consume(
            snapshot.store.query(
                query.text,
                base_iri=query.base,
                prefixes=query.prefixes,
                default_graph=[*relevant],
                named_graphs=[*named],
            )
        )
    except SyntaxError as error:
        raise explain(query.text, error, query.prefixes) from None
    except RuntimeError as error:
        raise invalid(f"The query cannot be run: {str(error)[:300]}. Rewrite that part.") from None
