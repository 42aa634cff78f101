"""Mixed reads and writes against a real server that is killed again and again. See `make soak`."""

import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.soak.clients import DOORS, Writer
from tests.soak.moments import Moments, assert_check_is_clean, operate
from tests.support.embedding_api import running_api
from tests.support.maintained import holders
from tests.support.server import Server
from tests.support.shell import eventually

KILLS = int(os.environ.get("SOAK_KILLS", "100"))
SEED = int(os.environ.get("SOAK_SEED", "0"))
SHARES = {"writing": 2, "compaction": 1, "reembedding": 1}


@pytest.fixture
def apis(directory, monkeypatch):
    """Two embedders to move between. The store starts with the first."""
    with running_api() as first, running_api() as second:
        first.size, second.size, second.seed = 64, 48, 1
        for api in (first, second):
            slow_down(api)
        directory.mkdir()
        (directory / "kg.toml").write_text(f'embedder = "first"\nembedder_url = "{first.url}"\n')
        monkeypatch.delenv("KG_EMBEDDER")
        yield {"first": first, "second": second}


def slow_down(api):
    """So that re-embedding a small store lasts long enough to be killed."""
    api.seconds, reply = 0.05, api.reply

    def reply_slowly(texts):
        time.sleep(api.seconds)
        return reply(texts)

    api.reply = reply_slowly


def work_until_killed(server, writers, threads, chance, wait_for_moment):
    def acknowledged():
        return sum(writer.acknowledged.total() for writer in writers)

    stop, enough = threading.Event(), acknowledged() + chance.randint(5, 25)
    working = [threads.submit(writer.work, server, stop) for writer in writers]
    try:
        eventually(lambda: acknowledged() >= enough or any(one.done() for one in working))
        return wait_for_moment()
    finally:
        stop.set()
        server.process.kill()
        server.stop()
        for one in working:
            one.result()


def assert_nothing_forgotten_is_on_disk(server, writers):
    operate(server.directory, "compact_store")
    for writer in writers:
        assert {
            word: found for word in writer.ledger.forgotten if (found := holders(server.directory, word))
        } == {}
        assert all(holders(server.directory, word) for word in writer.ledger.notes[-1:])
        writer.settle(server)


@pytest.mark.parametrize("kills", [3, pytest.param(KILLS, marks=pytest.mark.slow)], ids=["short", "long"])
def test_kills_lose_nothing_acknowledged_and_bring_back_nothing_forgotten(directory, apis, kills):
    chance, met = random.Random(SEED), Counter(dict.fromkeys(SHARES, 0))
    writers = [Writer(door, SEED) for door in DOORS]
    with ThreadPoolExecutor(len(writers) + 1) as threads, ExitStack() as servers:
        moments, server = Moments(directory, chance, apis, threads), servers.enter_context(Server(directory))
        while met.total() < kills or not all(met.values()):
            assert met.total() < kills + 20, f"Some moment is never met: {met}"
            moment = min(SHARES, key=lambda name: (met[name] / SHARES[name], chance.random()))
            was_met = work_until_killed(server, writers, threads, chance, getattr(moments, moment))
            server = servers.enter_context(Server(directory))
            met[moment if was_met() else "writing"] += 1
            print(f"Kill {met.total()}: {dict(met)}")
            assert not (directory / "replay").exists()
            for writer in writers:
                writer.settle(server)
        # A kill inside a forget costs the index, and with it the record of the last re-embedding.
        assert eventually(lambda: operate(directory, "show_reembedding")["state"] in ("done", "none"))
        assert server.call("wait_for_idle")["idle"] and not server.call("status")["degraded"]
        assert_check_is_clean(directory)
        assert_nothing_forgotten_is_on_disk(server, writers)
    print(f"{met.total()} kills with the seed {SEED}, during: {dict(met)}")
    print(f"Acknowledged: {dict(sum((writer.acknowledged for writer in writers), Counter()))}")
    print(f"Writes that a kill cut off: {dict(sum((writer.cut_off for writer in writers), Counter()))}")
