"""Start-up of the command line"""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from statistics import median

from benchmarks.figures import Figure
from benchmarks.scratch import KG

_RUNS = 11


def measure() -> Iterator[Figure]:
    yield Figure("kg --help, median", _milliseconds([*KG, "--help"]), "ms")
    yield Figure("Python doing nothing, median", _milliseconds([sys.executable, "-c", ""]), "ms")


def _milliseconds(command: Sequence[str]) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        return time.perf_counter() - started

    return median(once() for _ in range(_RUNS)) * 1000
