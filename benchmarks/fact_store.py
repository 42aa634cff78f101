"""Stores of the made-up organisation, fully embedded and cleanly stopped.

A large one takes many minutes to write, so each size is built once in a process. With BENCH_STORES naming a
folder, it is built once there and kept for later runs.
"""

import atexit
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import kg
from benchmarks import made_up
from benchmarks.scratch import scratch_directory
from benchmarks.servers import announced_server, repeat_until_idle
from kg.model import limits

_MANY = int(os.environ.get("BENCH_FACTS", "100000"))
SIZES = (_MANY // 10, _MANY)
MANY_TRIPLES = _MANY * 10

_SCRATCH = ExitStack()
atexit.register(_SCRATCH.close)


@contextmanager
def fact_store(size: int, triples: int = 0) -> Iterator[Path]:
    """A copy, free to be changed, of the store that holds the first `size` payloads and a catalogue."""
    with scratch_directory() as directory:
        shutil.copytree(_loaded(size, triples), directory, dirs_exist_ok=True)
        os.sync()  # Else the first fsync that is timed would pay for the copy.
        yield directory


@cache
def _shelf() -> Path:
    return Path(os.environ.get("BENCH_STORES") or _SCRATCH.enter_context(scratch_directory()))


def _loaded(size: int, triples: int) -> Path:
    store = _shelf() / (f"facts-{size}-triples-{triples}" if triples else f"facts-{size}")
    if not store.exists():
        draft = store.with_suffix(".loading")
        shutil.rmtree(draft, ignore_errors=True)
        if triples:
            shutil.copytree(_loaded(size, 0), draft)
        with announced_server(draft), kg.open(draft) as graph:
            if triples:
                graph.import_rdf(made_up.catalogue(triples))
            else:
                remember_all(graph, islice(made_up.payloads(), size))
            repeat_until_idle(graph.wait_for_idle)
        draft.rename(store)
    return store


def remember_all(graph: kg.Graph, payloads: Iterator[dict[str, Any]]) -> None:
    while batch := list(islice(payloads, limits.LIST_ITEMS)):
        graph.call("remember_batch", items=batch)
