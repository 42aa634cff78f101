"""Sixteen clients reading and writing at once, then reads beside the import of a million triples"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import median

import kg
from benchmarks import made_up
from benchmarks.agents import resident_megabytes
from benchmarks.fact_store import MANY_TRIPLES, SIZES, fact_store
from benchmarks.figures import Figure, latencies
from benchmarks.servers import announced_server
from kg.memory.resolving import STILL_INDEXING

_FACTS = SIZES[0]
_CLIENTS, _SECONDS = 16, 60
_PAUSE_SECONDS = 0.05
_LONGEST_READ_SECONDS = 3

Times = defaultdict[str, list[float]]


def measure() -> Iterator[Figure]:
    with fact_store(_FACTS) as directory, announced_server(directory) as (url, _):
        yield from _crowding(url)
        yield from _reading_beside_an_import(url, directory)


def _reads(graph: kg.Graph, question: made_up.Question) -> dict[str, Callable[[], object]]:
    jobs = (
        f'SELECT ?name {{ ?who rdfs:label "{question.subject}" ; kg:works_at ?org . ?org rdfs:label ?name }}'
    )
    return {
        "recall": lambda: question.check(str(graph.recall(question.text))),
        "get": lambda: graph.get(question.subject),
        "sparql": lambda: graph.sparql(jobs).rows[0],
    }


def _time(times: Times, calls: dict[str, Callable[[], object]]) -> None:
    for name, call in calls.items():
        started = time.perf_counter()
        try:
            call()
        except kg.KgError as error:
            print(f"  {name} failed: {error}")
            name = "failed"
        times[name].append(time.perf_counter() - started)


def _crowding(url: str) -> Iterator[Figure]:
    times, until = Times(list), time.monotonic() + _SECONDS

    def work(client: int) -> None:
        payloads = made_up.payloads(_FACTS * (client + 1))
        with kg.open(url) as graph:
            for question in cycle(made_up.questions(_FACTS - client, 200)):
                if time.monotonic() > until:
                    return
                _time(
                    times, {"remember": lambda: graph.remember(**next(payloads)), **_reads(graph, question)}
                )

    with ThreadPoolExecutor(_CLIENTS) as clients:
        list(clients.map(work, range(_CLIENTS)))
    with kg.open(url) as graph:
        lost = _FACTS + len(times["remember"]) - graph.count(type="fact").count
        graph.wait_for_idle()
    yield Figure(f"{_CLIENTS} clients, calls in {_SECONDS} s", sum(map(len, times.values())), "")
    yield Figure("failed calls", len(times.pop("failed", ())), "", at_most=0)
    yield Figure("lost writes", abs(lost), "", at_most=0)
    for name, seconds in times.items():
        yield from latencies(name, seconds)


def _reading_beside_an_import(url: str, directory: Path) -> Iterator[Figure]:
    """It lasts until the individuals are indexed. They are embedded after that."""
    catalogue = made_up.catalogue(MANY_TRIPLES)
    times, megabytes, indexed = Times(list), [0.0], threading.Event()

    def read() -> None:
        with kg.open(url) as graph:
            for question in cycle(made_up.questions(_FACTS, 200)):
                _time(times, _reads(graph, question))
                megabytes.append(resident_megabytes(directory))
                if indexed.wait(_PAUSE_SECONDS):
                    return

    with ThreadPoolExecutor(1) as reader, kg.open(url) as graph:
        reading, started = reader.submit(read), time.perf_counter()
        try:
            graph.import_rdf(catalogue)
            answered = time.perf_counter()
            while STILL_INDEXING in graph.recall("article").degraded:
                time.sleep(1)
        finally:
            indexed.set()
        reading.result()
    yield Figure("the import, answered after", answered - started, "s")
    yield Figure("and indexed after", time.perf_counter() - started, "s")
    yield Figure("most resident meanwhile", max(megabytes), "MB", at_most=2000)
    yield Figure("failed reads meanwhile", len(times.pop("failed", ())), "", at_most=0)
    for name, seconds in times.items():
        yield Figure(f"{name} meanwhile, median", median(seconds) * 1000, "ms")
        yield Figure(f"{name} meanwhile, longest of {len(seconds)}", max(seconds), "s", _LONGEST_READ_SECONDS)
