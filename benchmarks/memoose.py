"""kg beside Memoose 0.6 at 10,000 facts, in turns: over MCP stdio, and from a shell"""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from mcp import Client, StdioServerParameters

from benchmarks import made_up
from benchmarks.agents import CALLS, WARM_UP_CALLS, call_tool, kg_mcp, recalling_in_turn, remembering_in_turn
from benchmarks.fact_store import fact_store
from benchmarks.figures import Figure, latencies
from benchmarks.scratch import scratch_directory

_MEMOOSE = Path(os.environ.get("BENCH_MEMOOSE", ".venv-memoose/bin/memoose")).absolute()
_KG = Path(sys.executable).with_name("kg")
_FACTS = 10_000
_MEMOOSE_BATCH = 100
_COMMANDS = 40


def measure() -> list[Figure]:
    if not _MEMOOSE.is_file():
        raise SystemExit(f"{_MEMOOSE} is absent. `make bench` installs it.")
    with fact_store(_FACTS) as ours, scratch_directory() as theirs:
        return asyncio.run(_measure(ours, theirs))


async def _measure(directory: Path, memoose_directory: Path) -> list[Figure]:
    # At its fastest: with its hash embedder, and without the model that routes questions.
    settings = {
        "MEMOOSE_DATA_DIR": str(memoose_directory),
        "MEMOOSE_EMBEDDER": "hash",
        "MEMOOSE_DECIDER": "off",
    }
    memoose_server = StdioServerParameters(command=str(_MEMOOSE), args=["serve"], env=settings)
    payloads = made_up.payloads()
    async with Client(kg_mcp(directory)) as agent, Client(memoose_server) as memoose:
        for _ in range(_FACTS // _MEMOOSE_BATCH):
            await call_tool(memoose, "remember", _for_memoose(list(islice(payloads, _MEMOOSE_BATCH))))
        recalls = await recalling_in_turn([agent, memoose], _FACTS)
        commands = _commands_in_turn(os.environ | settings | {"KG_DATA": str(directory)})
        rounds = ((one, _for_memoose([one])) for one in islice(payloads, WARM_UP_CALLS + CALLS))
        writes = await remembering_in_turn([agent, memoose], rounds)
    return [
        *_compared("recall", *recalls, at_most=0.4),
        *_compared("recall from a shell", *commands, at_most=0.4),
        *_compared("remember", *writes, at_most=1),
    ]


def _compared(work: str, ours: Sequence[float], theirs: Sequence[float], at_most: float) -> Iterator[Figure]:
    yield from latencies(f"{work}, kg", ours)
    yield from latencies(f"{work}, Memoose", theirs)
    yield Figure(f"{work}, kg over Memoose", median(ours) / median(theirs), "x", at_most)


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


def _commands_in_turn(environment: dict[str, str]) -> list[list[float]]:
    seconds: list[list[float]] = [[], []]
    # Other questions than the agents', which kg's caches would answer sooner.
    for question in made_up.questions(_FACTS - 1, WARM_UP_CALLS + _COMMANDS):
        for program, taken in zip((_KG, _MEMOOSE), seconds, strict=True):
            started = time.perf_counter()
            printed = subprocess.check_output([program, "recall", question.text], env=environment, text=True)
            taken.append(time.perf_counter() - started)
            question.check(printed)
    return [taken[WARM_UP_CALLS:] for taken in seconds]
