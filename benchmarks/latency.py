"""One call at a time over MCP stdio, with the embedder, as the store grows"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from mcp import Client

from benchmarks import made_up
from benchmarks.agents import (
    CALLS,
    WARM_UP_CALLS,
    kg_mcp,
    recalling_in_turn,
    remembering_in_turn,
    resident_megabytes,
)
from benchmarks.fact_store import MANY_TRIPLES, SIZES, fact_store
from benchmarks.figures import Figure, latencies

_FEWEST = SIZES[0] // 10


class _Store(NamedTuple):
    name: str
    facts: int
    triples: int
    megabytes_at_most: int


class _Measured(NamedTuple):
    remember: list[float]
    recall: list[float]
    megabytes: float


def measure() -> Iterator[Figure]:
    small, usual, *large = stores = [
        _Store(f"{_FEWEST:,} facts", _FEWEST, 0, 500),
        _Store(f"{SIZES[0]:,} facts", SIZES[0], 0, 500),
        _Store(f"{SIZES[1]:,} facts", SIZES[1], 0, 2000),
        _Store(f"{MANY_TRIPLES:,} triples", SIZES[0], MANY_TRIPLES, 2000),
    ]
    with ExitStack() as stack:
        directories = [stack.enter_context(fact_store(one.facts, one.triples)) for one in stores]
        measured = dict(zip(stores, asyncio.run(_in_turns(stores, directories)), strict=True))
    for store, figures in measured.items():
        yield from latencies(f"remember at {store.name}", figures.remember)
        yield from latencies(f"recall at {store.name}", figures.recall)
        yield Figure(f"resident at {store.name}", figures.megabytes, "MB", store.megabytes_at_most)
    for before, after in ((small, usual), *((usual, store) for store in large)):
        for work, at_most in (("remember", 2), ("recall", 5)):
            first, second = (median(getattr(measured[store], work)) for store in (before, after))
            yield Figure(f"{work}, {after.name} over {before.name}", second / first, "x", at_most)


async def _in_turns(stores: Sequence[_Store], directories: Sequence[Path]) -> list[_Measured]:
    async with AsyncExitStack() as stack:
        agents = [await stack.enter_async_context(Client(kg_mcp(directory))) for directory in directories]
        recalls = await recalling_in_turn(agents, _FEWEST)
        unwritten = (islice(made_up.payloads(store.facts), WARM_UP_CALLS + CALLS) for store in stores)
        writes = await remembering_in_turn(agents, zip(*unwritten, strict=True))
        return list(map(_Measured, writes, recalls, map(resident_megabytes, directories)))
