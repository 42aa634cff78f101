"""One call at a time over MCP stdio, with the embedder"""

import asyncio
import json
import os
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from mcp import Client, StdioServerParameters

import kg
from benchmarks import made_up
from benchmarks.figures import Figure, latencies
from benchmarks.scratch import KG, scratch_directory
from kg.doors.local.address import read_address
from kg.model import limits

_SIZES = (1_000, 10_000)
_CALLS = 200
_WARM_UP_CALLS = 10


def measure() -> list[Figure]:
    with scratch_directory() as directory:
        return asyncio.run(_measure(directory))


async def _measure(directory: Path) -> list[Figure]:
    payloads, stored, figures, medians = made_up.payloads(), 0, [], []
    async with Client(kg_server(directory)) as agent:
        await call_tool(agent, "status", {})  # The owner is then a process of its own, not this one.
        for size in _SIZES:
            load(directory, list(islice(payloads, size - stored)))
            writes = await _timed(agent, "remember", islice(payloads, _WARM_UP_CALLS + _CALLS))
            stored = size + _WARM_UP_CALLS + _CALLS
            load(directory, [])
            asked = [{"query": question} for question in made_up.questions(size, _WARM_UP_CALLS + _CALLS)]
            figures += latencies(f"remember at {size:,} facts", writes)
            figures += latencies(f"recall at {size:,} facts", await _timed(agent, "recall", asked))
            figures.append(Figure(f"idle owner at {size:,} facts, resident", _resident(directory), "MB", 500))
            medians.append(median(writes))
    return [*figures, Figure("remember, growth of the median", medians[-1] / medians[0], "x", 2)]


def kg_server(directory: Path) -> StdioServerParameters:
    python, *arguments = [*KG, "mcp", "--data", str(directory), "--project", "bench"]
    return StdioServerParameters(command=python, args=arguments, env=dict(os.environ))


def load(directory: Path, payloads: list[dict[str, Any]]) -> None:
    """Returns once all of the store is embedded."""
    with kg.open(directory, project="bench") as graph:
        for start in range(0, len(payloads), limits.LIST_ITEMS):
            graph.call("remember_batch", items=payloads[start : start + limits.LIST_ITEMS])
        graph.wait_for_idle(timeout=limits.WAIT_SECONDS)
        if degraded := graph.status().degraded:
            raise SystemExit(f"These figures need the embedder. {' '.join(degraded)}")


async def call_tool(agent: Client, tool: str, arguments: dict[str, Any]) -> None:
    result = await agent.call_tool(tool, arguments)
    if result.is_error:
        raise SystemExit(f"{tool} {json.dumps(arguments)} failed: {result.content}")


async def _timed(agent: Client, tool: str, calls: Iterable[dict[str, Any]]) -> list[float]:
    seconds = []
    for arguments in calls:
        started = time.perf_counter()
        await call_tool(agent, tool, arguments)
        seconds.append(time.perf_counter() - started)
    return seconds[_WARM_UP_CALLS:]


def _resident(directory: Path) -> float:
    address = read_address(directory)
    assert address is not None
    owner = psutil.Process(address.pid)
    return sum(process.memory_info().rss for process in (owner, *owner.children(recursive=True))) / 1e6
