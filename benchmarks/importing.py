"""import_rdf beside the bare Oxigraph server's load, and remember with large ontologies loaded"""

import base64
import gzip
import json
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from itertools import islice
from statistics import median
from typing import Any

from benchmarks import made_up
from benchmarks.figures import Figure
from benchmarks.scratch import scratch_directory
from benchmarks.servers import DATA, MUSIC, bare_server, kg_server, send, wait_until_idle

_ROUNDS, _COPIES, _WRITES = 9, 10, 300
_NAMESPACE = b"<http://stardog.com/tutorial/>"
_WARM_UP = b"<urn:a> <urn:b> <urn:c> ."


def measure() -> Iterator[Figure]:
    if not MUSIC.is_file():
        print("  Skipped: the public test data is absent. Set KG_TEST_DATA.")
        return
    music = gzip.decompress(MUSIC.read_bytes())
    rounds = [(_bare_load(music), _import(music)) for _ in range(_ROUNDS)]
    theirs, ours = map(median, zip(*rounds, strict=True))
    yield Figure("the music graph, Oxigraph, median", theirs * 1000, "ms")
    yield Figure("the music graph, kg, median", ours * 1000, "ms")
    yield Figure("kg over Oxigraph", ours / theirs, "x", at_most=3)
    copies = b"\n".join(music.replace(_NAMESPACE, b"<http://example.org/%d/>" % n) for n in range(_COPIES))
    tenfold = median(_import(copies) for _ in range(_ROUNDS // 3))
    yield Figure("ten times the triples, over one time", tenfold / ours, "x", at_most=12)
    plain, loaded = _remembering()
    yield Figure("remember, median", plain * 1000, "ms")
    yield Figure("with ro.owl and gistCore.ttl, over without", loaded / plain, "x", at_most=1.5)


def _seconds(server: HTTPConnection, operation: str, arguments: dict[str, Any]) -> float:
    body, started = json.dumps(arguments), time.perf_counter()
    server.request("POST", f"/api/v1/{operation}", body, {"Content-Type": "application/json"})
    response = server.getresponse()
    reply = response.read()
    if response.status != 200:
        raise SystemExit(f"{operation} got HTTP {response.status}: {reply[:300]!r}")
    return time.perf_counter() - started


def _upload(server: HTTPConnection, content: bytes) -> float:
    return _seconds(server, "import_rdf", {"content_base64": base64.b64encode(content).decode()})


def _import(turtle: bytes) -> float:
    with scratch_directory() as directory, kg_server(directory) as server:
        _upload(server, _WARM_UP)
        return _upload(server, turtle)


def _bare_load(turtle: bytes) -> float:
    with scratch_directory() as directory, bare_server(directory) as server:
        send(server, "POST", "/store?default", _WARM_UP)
        started = time.perf_counter()
        send(server, "POST", "/store?default", turtle)
        return time.perf_counter() - started


def _remembering() -> tuple[float, float]:
    """The two servers take each write in turn, so that both meet the same noise."""
    with (
        scratch_directory() as first,
        scratch_directory() as second,
        kg_server(first) as plain,
        kg_server(second) as loaded,
    ):
        for name in ("ro.owl", "gistCore.ttl"):
            _upload(loaded, (DATA / "ontologies" / name).read_bytes())
        wait_until_idle(loaded)
        plain.close()  # It has been idle for longer than the server keeps a connection.
        pairs = [
            (_seconds(plain, "remember", payload), _seconds(loaded, "remember", payload))
            for payload in islice(made_up.payloads(), _WRITES)
        ]
    return median(one for one, _ in pairs), median(one for _, one in pairs)
