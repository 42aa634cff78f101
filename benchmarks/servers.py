"""kg and the bare Oxigraph server, each on a free loopback port, and the music graph to load into them."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from http.client import HTTPConnection
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.scratch import KG

DATA = Path(__file__).resolve().parents[1] / os.environ.get("KG_TEST_DATA", "../shared/data")
MUSIC = DATA / "instances" / "music.ttl.gz"
_START_SECONDS = 300


def send(server: HTTPConnection, method: str, path: str, turtle: bytes | None = None) -> bytes:
    headers = {"Content-Type": "text/turtle"} if turtle else {"Accept": "application/sparql-results+json"}
    server.request(method, path, turtle, headers)
    response = server.getresponse()
    body = response.read()
    if response.status >= 300:
        raise SystemExit(f"{method} {path} got HTTP {response.status}: {body[:300]!r}")
    return body


@contextmanager
def kg_server(directory: Path) -> Iterator[HTTPConnection]:
    """With its defaults, once the embedder has loaded."""
    port = _free_port()
    with _serving([*KG, "serve", "--data", directory, "--port", str(port)], port) as server:
        wait_until_idle(server)
        yield server


def wait_until_idle(server: HTTPConnection) -> None:
    repeat_until_idle(lambda: json.loads(send(server, "GET", "/api/v1/wait_for_idle")))


def repeat_until_idle(wait_for_idle: Callable[[], Mapping[str, Any]]) -> None:
    while not (reply := wait_for_idle())["idle"]:
        if "still going on" not in reply["reason"]:
            raise SystemExit(f"These figures need the embedder. {reply['reason']}")


@contextmanager
def team_server(directory: Path) -> Iterator[str]:
    """The URL of `kg serve --auth`, with the embedder."""
    with announced_server(directory, "--auth") as (url, _):
        yield url


@contextmanager
def announced_server(directory: Path, *options: str) -> Iterator[tuple[str, int]]:
    """The URL and the process id of `kg serve`, as soon as it says that it answers. It is stopped cleanly."""
    command = [*KG, "serve", *options, "--data", str(directory), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout is not None
            if (url := re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())) is None:
                raise SystemExit(f"{command} did not start.")
            yield url[0], process.pid
        finally:
            process.terminate()


def bare_server(directory: Path) -> AbstractContextManager[HTTPConnection]:
    port = _free_port()
    return _serving(
        [_oxigraph(), "serve", "--location", directory / "oxigraph", "--bind", f"127.0.0.1:{port}"], port
    )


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
