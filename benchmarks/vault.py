"""A folder of linked notes through `kg import`, without the embedder"""

import os
import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import kg
from benchmarks.figures import Figure, latencies
from benchmarks.scratch import KG, scratch_directory

_NOTES = int(os.environ.get("BENCH_NOTES", "2000"))
_QUESTIONS = 50
_WORDS = [f"{start}{end}" for start in ("ba", "ko", "mi", "su", "te") for end in range(400)]


def write_notes(folder: Path, count: int) -> None:
    """Each has a hundred words, a tag, an observation and four links, of which one leads to a hub."""
    chance = random.Random(0)
    for number in range(count):
        first, second, third = (f"[[Note {chance.randrange(count)}]]" for _ in range(3))
        body = (
            f"---\ntags: [topic{number % 20}]\n---\n# Note {number}\n\n"
            f"{' '.join(chance.choices(_WORDS, k=100))} marker{number}x.\n"
            f"See {first}, {second} and [[Note 0]].\n\n"
            f"- [idea] {' '.join(chance.choices(_WORDS, k=6))}\n- depends_on {third}\n"
        )
        file = folder / f"part {number % 10}" / f"Note {number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(body)


def _run(count: int) -> tuple[float, list[float], float]:
    """Seconds for the import, for each question and for the lint."""
    with scratch_directory() as directory:
        (directory / "kg.toml").write_text('embedder = "none"')
        write_notes(directory / "notes", count)
        with kg.open(directory) as graph:
            graph.remember("Start-up is not part of the time.")
            started = time.perf_counter()
            command = [*KG, "import", directory / "notes", "--data", directory, "--project", ""]
            subprocess.run(command, capture_output=True, check=True)
            importing, recalling = time.perf_counter() - started, []
            for number in range(0, count, max(count // _QUESTIONS, 1)):
                started = time.perf_counter()
                hits = graph.recall(f"marker{number}x").hits
                recalling.append(time.perf_counter() - started)
                assert hits[0].title == f"Note {number}"
            started = time.perf_counter()
            counts = graph.lint_documents().counts
            assert (counts["documents"], counts["dead_links"]) == (count, 0)
            return importing, recalling, time.perf_counter() - started


def measure() -> Iterator[Figure]:
    totals = []
    for count in (_NOTES // 10, _NOTES):
        importing, recalling, linting = _run(count)
        totals.append(importing + sum(recalling) + linting)
        yield Figure(f"import of {count:,} notes", importing, "s")
        yield from latencies("recall among them", recalling)
        yield Figure("lint of them", linting, "s")
    yield Figure("ten times the notes, time for all three", totals[1] / totals[0], "x", at_most=12)
