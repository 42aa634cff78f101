"""`recall` over MCP stdio beside Memoose 0.6's, asked in turn"""

import asyncio
import os
import time
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from mcp import Client, StdioServerParameters

from benchmarks import made_up
from benchmarks.figures import Figure, latencies
from benchmarks.latency import call_tool, kg_server, load
from benchmarks.scratch import scratch_directory

_MEMOOSE = Path(os.environ.get("BENCH_MEMOOSE", ".venv-memoose/bin/memoose"))
_FACTS = 10_000
_MANY_FACTS = int(os.environ.get("BENCH_FACTS", "100000"))
_CALLS, _WARM_UP_CALLS = 200, 10
_MEMOOSE_BATCH = 100


def measure() -> list[Figure]:
    if not _MEMOOSE.is_file():
        raise SystemExit(f"{_MEMOOSE} is absent. `make bench-memoose` installs it.")
    with scratch_directory() as ours, scratch_directory() as theirs:
        return asyncio.run(_measure(ours, theirs))


async def _measure(directory: Path, memoose_directory: Path) -> list[Figure]:
    payloads = made_up.payloads()
    first = list(islice(payloads, _FACTS))
    async with Client(kg_server(directory)) as agent:
        await call_tool(agent, "status", {})  # The owner is then a process of its own, not this one.
        load(directory, first)
        async with Client(_memoose_server(memoose_directory)) as memoose:
            for start in range(0, _FACTS, _MEMOOSE_BATCH):
                await call_tool(memoose, "remember", _for_memoose(first[start : start + _MEMOOSE_BATCH]))
            ours, theirs = await _timed_in_turn([agent, memoose], _FACTS)
        figures = [
            *latencies(f"kg at {_FACTS:,} facts", ours),
            *latencies(f"Memoose at {_FACTS:,} facts", theirs),
            Figure("kg's median as a share of Memoose's", 100 * median(ours) / median(theirs), "%", 40),
        ]
        if _MANY_FACTS <= _FACTS:
            return figures
        load(directory, list(islice(payloads, _MANY_FACTS - _FACTS)))
        [grown] = await _timed_in_turn([agent], _MANY_FACTS)
    growth = Figure("kg, growth of the median", median(grown) / median(ours), "x", 5)
    return [*figures, *latencies(f"kg at {_MANY_FACTS:,} facts", grown), growth]


def _memoose_server(directory: Path) -> StdioServerParameters:
    """At its fastest: with its hash embedder, and without the model that routes questions."""
    settings = {"MEMOOSE_DATA_DIR": str(directory), "MEMOOSE_EMBEDDER": "hash", "MEMOOSE_DECIDER": "off"}
    return StdioServerParameters(command=str(_MEMOOSE.absolute()), args=["serve"], env=settings)


def _for_memoose(payloads: list[dict[str, Any]]) -> dict[str, Any]:
    kinds = {entity["name"]: entity["kind"] for payload in payloads for entity in payload["entities"]}
    return {
        "entities": [{"name": name, "type": kind} for name, kind in kinds.items()],
        "relations": [
            {"source": fact["subject"], "name": fact["predicate"], "target": fact["object"]}
            for payload in payloads
            for fact in payload["facts"]
        ],
    }


async def _timed_in_turn(servers: list[Client], facts: int) -> list[list[float]]:
    """A server that does not find the person asked about has not done the work, and ends the run."""
    seconds: list[list[float]] = [[] for _ in servers]
    for question, person in made_up.questions_with_subjects(facts, _WARM_UP_CALLS + _CALLS):
        for server, taken in zip(servers, seconds, strict=True):
            started = time.perf_counter()
            result = await server.call_tool("recall", {"query": question})
            taken.append(time.perf_counter() - started)
            if result.is_error or str(result.content).count(person) <= str(result.content).count(question):
                raise SystemExit(f"{question} was not answered: {result.content}")
    return [taken[_WARM_UP_CALLS:] for taken in seconds]
