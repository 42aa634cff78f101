"""/sparql beside the bare Oxigraph server on the music graph, in turns, over one connection each"""

import gzip
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from importlib.metadata import version
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks.figures import Figure
from benchmarks.scratch import KG, scratch_directory

_CHECKOUT = Path(__file__).resolve().parents[1]
_MUSIC = _CHECKOUT / os.environ.get("KG_TEST_DATA", "../shared/data") / "instances" / "music.ttl.gz"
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
_START_SECONDS = 60


def measure() -> Iterator[Figure]:
    if not _MUSIC.is_file():
        print("  Skipped: the public test data is absent. Set KG_TEST_DATA.")
        return
    turtle = gzip.decompress(_MUSIC.read_bytes())
    with scratch_directory() as directory, _kg(directory, turtle) as ours, _bare(directory, turtle) as bare:
        for name, (query, runs) in _QUERIES.items():
            parameters = urlencode({"query": _PROLOGUE + query})
            turns = (bare, f"/query?{parameters}"), (ours, f"/sparql?{parameters}")
            expected, found = (_rows(_send(server, "GET", path)) for server, path in turns)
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
    _send(server, "GET", path)
    return (time.perf_counter() - started) * 1000


def _send(server: HTTPConnection, method: str, path: str, turtle: bytes | None = None) -> bytes:
    headers = {"Content-Type": "text/turtle"} if turtle else {"Accept": "application/sparql-results+json"}
    server.request(method, path, turtle, headers)
    response = server.getresponse()
    body = response.read()
    if response.status >= 300:
        raise SystemExit(f"{method} {path} got HTTP {response.status}: {body[:300]!r}")
    return body


@contextmanager
def _kg(directory: Path, turtle: bytes) -> Iterator[HTTPConnection]:
    (directory / "kg.toml").write_text('embedder = "none"')
    port = _free_port()
    with _serving([*KG, "serve", "--data", directory, "--port", str(port)], port) as server:
        _send(server, "PUT", "/store?default", turtle)
        yield server


@contextmanager
def _bare(directory: Path, turtle: bytes) -> Iterator[HTTPConnection]:
    port = _free_port()
    command = [_oxigraph(), "serve", "--location", directory / "oxigraph", "--bind", f"127.0.0.1:{port}"]
    with _serving(command, port) as server:
        _send(server, "PUT", "/store?default", turtle)
        yield server


def _oxigraph() -> Path:
    """The release of the library that kg runs on, in an environment of its own."""
    release = version("pyoxigraph")
    environment = Path(sys.prefix) / f"oxigraph-{release}"
    if not (program := environment / "bin" / "oxigraph").exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
        subprocess.run([environment / "bin" / "pip", "install", "-q", f"oxigraph=={release}"], check=True)
    return program


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _serving(command: list[str | Path], port: int) -> Iterator[HTTPConnection]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with closing(HTTPConnection("127.0.0.1", port, timeout=_START_SECONDS)) as server:
                _connect(server, process)
                yield server
        finally:
            process.terminate()


def _connect(server: HTTPConnection, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return server.connect()
        except ConnectionRefusedError:
            time.sleep(0.1)
    raise SystemExit(f"{process.args} did not start.")
