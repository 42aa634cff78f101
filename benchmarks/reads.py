"""Exact reads as the store grows tenfold, through the Python API, in turns"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from statistics import median
from typing import Any

import kg
from benchmarks import made_up
from benchmarks.fact_store import SIZES, fact_store, remember_all
from benchmarks.figures import Figure
from benchmarks.servers import announced_server

_HUB_FACTS = SIZES[0]
_CALLS, _WARM_UP_CALLS = 200, 10

_READS: dict[str, Callable[[kg.Graph, str], list[Any]]] = {
    "get": lambda graph, person: graph.call("get", ref=person)["facts"],
    "list_facts": lambda graph, person: graph.call("list_facts", subject=person)["facts"],
    "neighbors": lambda graph, person: graph.call("neighbors", ref=person)["neighbors"],
    "find by name": lambda graph, person: graph.call("find", filter=f'name = "{person}"')["items"],
}


def measure() -> Iterator[Figure]:
    with ExitStack() as stack:
        graphs = {}
        for size in SIZES:
            directory = stack.enter_context(fact_store(size))
            stack.enter_context(announced_server(directory))
            graphs[size] = stack.enter_context(kg.open(directory))
        medians = _medians(graphs)
        yield from (Figure(f"{name} at {size:,} facts", ms, "ms") for (name, size), ms in medians.items())
        for name in _READS:
            small, large = (medians[name, size] for size in SIZES)
            yield Figure(f"{name}, growth of the median", large / small, "x", 2)
        yield from _hub(graphs[SIZES[1]])


def _medians(graphs: dict[int, kg.Graph]) -> dict[tuple[str, int], float]:
    milliseconds = defaultdict(list)
    for questions in zip(*(made_up.questions(size, _WARM_UP_CALLS + _CALLS) for size in graphs), strict=True):
        for name, read in _READS.items():
            for (size, graph), (_, person) in zip(graphs.items(), questions, strict=True):
                started = time.perf_counter()
                if not read(graph, person):
                    raise SystemExit(f"{name} found nothing for {person}.")
                milliseconds[name, size].append((time.perf_counter() - started) * 1000)
    return {measured: median(taken[_WARM_UP_CALLS:]) for measured, taken in milliseconds.items()}


def _hub(graph: kg.Graph) -> Iterator[Figure]:
    graph.remember(entities=[{"name": "Hub", "kind": "System"}])
    readings = ({"subject": "Hub", "predicate": "reading", "value": value} for value in range(_HUB_FACTS))
    remember_all(graph, ({"facts": [fact]} for fact in readings))
    started = time.perf_counter()
    page = graph.call("get", ref="Hub")["facts"]
    yield Figure(f"get of an entity with {_HUB_FACTS:,} facts", (time.perf_counter() - started) * 1000, "ms")
    yield Figure("facts in that reply", len(page), "", 100)
