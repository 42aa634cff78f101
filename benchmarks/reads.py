"""Exact reads as the store grows tenfold, through the Python API and without the embedder"""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from statistics import median
from typing import Any

import kg
from benchmarks import made_up
from benchmarks.figures import Figure
from benchmarks.scratch import scratch_directory
from kg.model import limits

_MANY_FACTS = int(os.environ.get("BENCH_FACTS", "100000"))
_SIZES = (_MANY_FACTS // 10, _MANY_FACTS)
_HUB_FACTS = _SIZES[0]
_CALLS, _WARM_UP_CALLS = 200, 10

_READS: dict[str, Callable[[kg.Graph, str], list[Any]]] = {
    "get": lambda graph, person: graph.call("get", ref=person)["facts"],
    "list_facts": lambda graph, person: graph.call("list_facts", subject=person)["facts"],
    "neighbors": lambda graph, person: graph.call("neighbors", ref=person)["neighbors"],
    "find by name": lambda graph, person: graph.call("find", filter=f'name = "{person}"')["items"],
}


def measure() -> Iterator[Figure]:
    with scratch_directory() as directory:
        (directory / "kg.toml").write_text('embedder = "none"')
        payloads, stored, medians = made_up.payloads(), 0, []
        with kg.open(directory) as graph:
            for size in _SIZES:
                _load(graph, islice(payloads, size - stored))
                stored = size
                asked = made_up.questions(size, _WARM_UP_CALLS + _CALLS)
                medians.append(_medians(graph, [person for _, person in asked]))
                yield from (Figure(f"{name} at {size:,} facts", ms, "ms") for name, ms in medians[-1].items())
            for name in _READS:
                yield Figure(f"{name}, growth of the median", medians[1][name] / medians[0][name], "x", 2)
            yield from _hub(graph)


def _load(graph: kg.Graph, payloads: Iterable[dict[str, Any]]) -> None:
    payloads = iter(payloads)
    while batch := list(islice(payloads, limits.LIST_ITEMS)):
        graph.call("remember_batch", items=batch)


def _medians(graph: kg.Graph, people: list[str]) -> dict[str, float]:
    milliseconds: dict[str, list[float]] = {name: [] for name in _READS}
    for person in people:
        for name, read in _READS.items():
            started = time.perf_counter()
            if not read(graph, person):
                raise SystemExit(f"{name} found nothing for {person}.")
            milliseconds[name].append((time.perf_counter() - started) * 1000)
    return {name: median(taken[_WARM_UP_CALLS:]) for name, taken in milliseconds.items()}


def _hub(graph: kg.Graph) -> Iterator[Figure]:
    graph.remember(entities=[{"name": "Hub", "kind": "System"}])
    readings = ({"subject": "Hub", "predicate": "reading", "value": value} for value in range(_HUB_FACTS))
    _load(graph, ({"facts": [fact]} for fact in readings))
    started = time.perf_counter()
    page = graph.call("get", ref="Hub")["facts"]
    yield Figure(f"get of an entity with {_HUB_FACTS:,} facts", (time.perf_counter() - started) * 1000, "ms")
    yield Figure("facts in that reply", len(page), "", 100)
