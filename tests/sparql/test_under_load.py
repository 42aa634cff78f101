"""What a real server does while queries run away, pile up or give a great deal."""

import asyncio
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from urllib.parse import urlencode

import psutil
import pytest
from mcp import Client, StdioServerParameters

from kg.model import limits
from tests.support.server import KG, Server

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("load") / "data", query_timeout=600, workers=1) as running:
        yield running


def idle_worker(server):
    server.call("sparql", query="ASK {}")
    [worker] = psutil.Process(server.process.pid).children()
    return worker


def wait_until_busy(worker):
    idle, deadline = worker.cpu_times().user, time.monotonic() + 60
    while worker.cpu_times().user < idle + 0.1:
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_with_the_queue_full_a_query_is_refused_and_memory_still_answers(server):
    worker, clients = idle_worker(server), 1 + limits.WAITING_QUERIES + 1
    with ThreadPoolExecutor(clients) as pool, ExitStack() as stack:
        connections = [stack.enter_context(server.connect()) for _ in range(clients)]
        for connection in connections:
            connection.request("GET", "/sparql?" + urlencode({"query": ENDLESS}))
            stack.callback(hang_up, connection.sock)
        refused = next(as_completed([pool.submit(one.getresponse) for one in connections])).result()
        assert (refused.status, json.load(refused)["error"]["code"]) == (503, "E_UNAVAILABLE")
        assert server.call("remember", text="Written under load")["commit"]
        assert server.call("recall", query="load")["hits"][0]["text"] == "Written under load"
    worker.wait(60)
    assert server.call("sparql", query="ASK {}")["boolean"]


def hang_up(endpoint):
    with suppress(OSError):
        endpoint.shutdown(2)


@pytest.mark.parametrize("way", ["http", "stdio", "stdio to a url"])
def test_cancelling_an_mcp_call_stops_its_query(server, way):
    store = ["--data", str(server.directory)] if way == "stdio" else ["--url", server.url]
    stdio = StdioServerParameters(command=KG[0], args=[*KG[1:], "mcp", *store], env=dict(os.environ))
    worker = idle_worker(server)

    async def session():
        async with Client(f"{server.url}/mcp" if way == "http" else stdio) as client:
            call = asyncio.ensure_future(client.call_tool("sparql", {"query": ENDLESS}))
            await asyncio.to_thread(wait_until_busy, worker)
            call.cancel()
            await asyncio.to_thread(worker.wait, 30)
            return await client.call_tool("sparql", {"query": "ASK {}"})

    assert asyncio.run(session()).structured_content["boolean"]


def test_a_download_that_runs_out_of_time_is_an_error_and_not_a_cut_body(directory):
    with Server(directory, query_timeout=1.5) as server:
        response = server.get("/sparql", query=ENDLESS.replace("(COUNT(*) AS ?n)", "?a"), format="csv")
        assert response.refusal == (504, "E_TIMEOUT")
        assert psutil.Process(server.process.pid).children() == []
        assert list(directory.glob("workers/*")) == []


@pytest.mark.slow
@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_million_rows_download_in_the_default_time_and_constant_memory(directory, format):
    triples = "".join(f'<urn:s{n}> <urn:p> "value {n}" .\n' for n in range(1_000))
    query = "SELECT * { ?a <urn:p> ?b . ?c <urn:p> ?d }"
    with Server(directory) as server, server.connect() as connection:
        server.call("import_rdf", text=triples, format="ntriples")
        server.get("/sparql", query=f"{query} LIMIT 20000", format=format)
        processes = [owner := psutil.Process(server.process.pid), *owner.children()]
        sizes, done = [], threading.Event()

        def watch():
            while not done.is_set():
                sizes.append(sum(one.memory_info().rss for one in processes))
                done.wait(0.05)

        with ThreadPoolExecutor() as pool:
            watching = pool.submit(watch)
            try:
                connection.request("GET", "/sparql?" + urlencode({"query": query, "format": format}))
                response = connection.getresponse()
                row_end = b"\n" if format == "csv" else b"{"
                count = sum(chunk.count(row_end) for chunk in iter(lambda: response.read(limits.MIB), b""))
            finally:
                done.set()
        watching.result()
    assert (response.status, count) == (200, 1_000_001 if format == "csv" else 5_000_003)
    assert max(sizes) - sizes[0] < 20 * limits.MIB
