"""Loading and rebuilding in process, without the embedder"""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from itertools import islice

import kg
from benchmarks import made_up
from benchmarks.fact_store import remember_all
from benchmarks.figures import Figure
from benchmarks.scratch import KG, scratch_directory

_FACTS = int(os.environ.get("BENCH_FACTS", "10000"))


def measure() -> Iterator[Figure]:
    with scratch_directory() as directory:
        (directory / "kg.toml").write_text('embedder = "none"')
        payloads = islice(made_up.payloads(), _FACTS)
        with kg.open(directory) as graph:
            started = time.perf_counter()
            remember_all(graph, payloads)
            yield Figure(f"remember_batch of {_FACTS:,} facts", time.perf_counter() - started, "s")
        for layer in ("graph", "index"):
            shutil.rmtree(directory / layer)
        started = time.perf_counter()
        with kg.open(directory) as graph:
            graph.status()
            yield Figure("rebuild of them from the journal", time.perf_counter() - started, "s")
        for command in ("check", "compact"):
            started = time.perf_counter()
            subprocess.run([*KG, "admin", command, "--data", directory], capture_output=True, check=True)
            yield Figure(f"kg admin {command} of them", time.perf_counter() - started, "s")
