"""/sparql beside the bare Oxigraph server on the music graph, in turns, over one connection each"""

import gzip
import json
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from http.client import HTTPConnection
from statistics import median
from urllib.parse import urlencode

from benchmarks.figures import Figure
from benchmarks.scratch import scratch_directory
from benchmarks.servers import MUSIC, bare_server, kg_server, send, wait_until_idle

_PROLOGUE = "PREFIX : <http://stardog.com/tutorial/> "
_QUERIES = {
    "point query": ("SELECT ?p ?o { :Back_Chat ?p ?o }", 500),
    "join": (
        "SELECT ?album ?song ?writer { ?album :artist :The_Beatles ; :track ?song . ?song :writer ?writer }",
        100,
    ),
    "join of the whole graph, grouped": (
        "SELECT ?artist (SUM(?length) AS ?seconds) { ?album :artist ?artist ; :track/:length ?length } "
        "GROUP BY ?artist",
        20,
    ),
}
"""Each with the number of times that it is timed."""
_WARM_UPS = 3
_FACTOR, _ALLOWANCE_MS = 1.5, 3


def measure() -> Iterator[Figure]:
    if not MUSIC.is_file():
        print("  Skipped: the public test data is absent. Set KG_TEST_DATA.")
        return
    turtle = gzip.decompress(MUSIC.read_bytes())
    with (
        scratch_directory() as directory,
        _loaded(kg_server(directory), turtle) as ours,
        _loaded(bare_server(directory), turtle) as bare,
    ):
        wait_until_idle(ours)  # Until the individuals are indexed and embedded.
        bare.close()  # It may have been idle for longer than the server keeps a connection.
        for name, (query, runs) in _QUERIES.items():
            parameters = urlencode({"query": _PROLOGUE + query})
            turns = (bare, f"/query?{parameters}"), (ours, f"/sparql?{parameters}")
            expected, found = (_rows(send(server, "GET", path)) for server, path in turns)
            if found != expected or not found:
                raise SystemExit(
                    f"The {name} gives {len(found)} rows that are not Oxigraph's {len(expected)}."
                )
            times = [[_milliseconds(*turn) for turn in turns] for _ in range(_WARM_UPS + runs)][_WARM_UPS:]
            theirs, mine = map(median, zip(*times, strict=True))
            yield Figure(f"{name}, Oxigraph, median", theirs, "ms")
            yield Figure(f"{name}, kg, median", mine, "ms", round(_FACTOR * theirs + _ALLOWANCE_MS, 1))


def _rows(body: bytes) -> list[str]:
    return sorted(json.dumps(row, sort_keys=True) for row in json.loads(body)["results"]["bindings"])


def _milliseconds(server: HTTPConnection, path: str) -> float:
    started = time.perf_counter()
    send(server, "GET", path)
    return (time.perf_counter() - started) * 1000


@contextmanager
def _loaded(started: AbstractContextManager[HTTPConnection], turtle: bytes) -> Iterator[HTTPConnection]:
    with started as server:
        send(server, "PUT", "/store?default", turtle)
        yield server
