"""Start-up, backup and rebuild as the store grows tenfold, and what it takes of memory and disk"""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.request import urlopen

import psutil

import kg
from benchmarks import made_up
from benchmarks.fact_store import SIZES, fact_store
from benchmarks.figures import Figure
from benchmarks.scratch import KG, scratch_directory
from benchmarks.servers import announced_server
from kg.storage.layers import GRAPH, INDEX, JOURNAL, bytes_under

_STARTS, _BACKUPS = 5, 3
_REBUILDS = int(os.environ.get("BENCH_REBUILDS", "1"))
_QUESTIONS = 50
_MB = 1e6


class Spent(NamedTuple):
    seconds: float
    cpu_seconds: float
    """The server's, which other work on the machine changes far less."""


class Served(NamedTuple):
    size: int
    directory: Path
    url: str
    process: psutil.Process
    started: float

    def since_start(self) -> Spent:
        return Spent(time.perf_counter() - self.started, sum(self.process.cpu_times()[:2]))


def measure() -> Iterator[Figure]:
    with ExitStack() as opened:
        stores = {size: opened.enter_context(fact_store(size)) for size in SIZES}
        yield from _start_ups(stores)
        servers = [opened.enter_context(_serving(*store)) for store in stores.items()]
        for server in servers:
            yield from _room(server)
        backup = opened.enter_context(scratch_directory()) / "store.kgbackup"
        yield from _growth(
            "backup", _in_turns(servers, _BACKUPS, lambda one: _admin(one, "backup", backup)), 12
        )
        yield Figure(f"the backup of {SIZES[-1]:,} facts", backup.stat().st_size / _MB, "MB")
        yield from _growth("rebuild", _in_turns(servers, _REBUILDS, lambda one: _admin(one, "rebuild")), 12)
        for server in servers:
            yield from _peak_memory(server)


@contextmanager
def _serving(size: int, directory: Path) -> Iterator[Served]:
    started = time.perf_counter()
    with announced_server(directory) as (url, pid):
        urlopen(f"{url}/health").close()
        yield Served(size, directory, url, psutil.Process(pid), started)


def _start_ups(stores: dict[int, Path]) -> Iterator[Figure]:
    """The first start of each is left out, so that every other follows a server's own clean stop."""
    ready: list[list[Spent]] = [[] for _ in stores]
    answered: list[list[Spent]] = [[] for _ in stores]
    for _ in range(1 + _STARTS):
        for turn, store in enumerate(stores.items()):
            with _serving(*store) as server:
                ready[turn].append(server.since_start())
                _ask(server, 1)
                answered[turn].append(server.since_start())
    yield from _growth("start-up", [runs[1:] for runs in ready], 2)
    yield from _growth("start-up and first recall", [runs[1:] for runs in answered], None)


def _ask(server: Served, questions: int) -> None:
    with kg.open(server.url) as graph:
        for question, person in made_up.questions(server.size, questions):
            reply = graph.call("recall", query=question)
            if reply["degraded"] or not any(person in hit["text"] for hit in reply["hits"]):
                raise SystemExit(f"{question} was not answered in full: {reply}")


def _room(server: Served) -> Iterator[Figure]:
    _ask(server, _QUESTIONS)
    yield Figure(f"resident at {server.size:,} facts", server.process.memory_info().rss / _MB, "MB")
    for layer in (JOURNAL, GRAPH, INDEX):
        yield Figure(f"{layer}/ at {server.size:,} facts", bytes_under(server.directory / layer) / _MB, "MB")


def _peak_memory(server: Served) -> Iterator[Figure]:
    """Only Linux keeps this figure for a running process."""
    status = Path(f"/proc/{server.process.pid}/status")
    if status.exists():
        kibibytes = int(status.read_text().partition("VmHWM:")[2].split()[0])
        yield Figure(f"peak resident in a rebuild at {server.size:,} facts", kibibytes * 1024 / _MB, "MB")


def _in_turns(servers: list[Served], runs: int, work: Callable[[Served], Spent]) -> list[list[Spent]]:
    rounds = [[work(server) for server in servers] for _ in range(runs)]
    return [list(of_one_size) for of_one_size in zip(*rounds, strict=True)]


def _admin(server: Served, *words: str | Path) -> Spent:
    before = server.since_start()
    subprocess.run([*KG, "admin", *words, "--data", server.directory], stdout=subprocess.DEVNULL, check=True)
    after = server.since_start()
    return Spent(after.seconds - before.seconds, after.cpu_seconds - before.cpu_seconds)


def _growth(name: str, runs_by_size: list[list[Spent]], at_most: float | None) -> Iterator[Figure]:
    medians = [Spent(*map(median, zip(*runs, strict=True))) for runs in runs_by_size]
    for size, spent in zip(SIZES, medians, strict=True):
        yield Figure(f"{name} at {size:,} facts", spent.seconds, "s")
        yield Figure(f"{name} at {size:,} facts, CPU", spent.cpu_seconds, "s")
    small, large = medians
    yield Figure(f"{name}, growth", large.seconds / small.seconds, "x", at_most)
    yield Figure(f"{name}, growth of CPU", large.cpu_seconds / small.cpu_seconds, "x")
