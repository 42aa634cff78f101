"""Agents on MCP stdio, and what their calls and their servers cost."""

import json
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import psutil
from mcp import Client, StdioServerParameters

from benchmarks import made_up
from benchmarks.scratch import KG
from kg.doors.local.address import read_address

CALLS, WARM_UP_CALLS = 200, 10


def kg_mcp(directory: Path) -> StdioServerParameters:
    """With no project, so that it writes to the scope that holds the store's facts."""
    python, *arguments = [*KG, "mcp", "--data", str(directory), "--project", ""]
    return StdioServerParameters(command=python, args=arguments, env=dict(os.environ))


async def call_tool(agent: Client, tool: str, arguments: dict[str, Any]) -> tuple[float, str]:
    """The seconds that it took, and what it answered."""
    started = time.perf_counter()
    result = await agent.call_tool(tool, arguments)
    seconds = time.perf_counter() - started
    if result.is_error:
        raise SystemExit(f"{tool} {json.dumps(arguments)} failed: {result.content}")
    return seconds, str(result.content)


async def recalling_in_turn(agents: Sequence[Client], facts: int) -> list[list[float]]:
    """Each agent's times for the same questions about the first `facts` payloads."""
    seconds: list[list[float]] = [[] for _ in agents]
    for question in made_up.questions(facts, WARM_UP_CALLS + CALLS):
        for agent, taken in zip(agents, seconds, strict=True):
            time_taken, reply = await call_tool(agent, "recall", {"query": question.text})
            question.check(reply)
            taken.append(time_taken)
    return [taken[WARM_UP_CALLS:] for taken in seconds]


async def remembering_in_turn(
    agents: Sequence[Client], rounds: Iterable[Sequence[dict[str, Any]]]
) -> list[list[float]]:
    """Each agent's times. A round has a payload for each agent."""
    seconds: list[list[float]] = [[] for _ in agents]
    for payloads in rounds:
        for agent, payload, taken in zip(agents, payloads, seconds, strict=True):
            taken.append((await call_tool(agent, "remember", payload))[0])
    return [taken[WARM_UP_CALLS:] for taken in seconds]


def resident_megabytes(directory: Path) -> float:
    """Of the directory's owner and its workers."""
    address = read_address(directory)
    assert address is not None
    owner, total = psutil.Process(address.pid), 0
    for process in (owner, *owner.children(recursive=True)):
        try:
            total += process.memory_info().rss
        except psutil.NoSuchProcess:
            continue
    return total / 1e6
