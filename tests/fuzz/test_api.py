"""Generated and spoiled requests: none gives a 500 or hangs, and each reply fits the OpenAPI document."""

import json
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from random import Random

import pytest

from tests.fuzz.confined_server import confined_server
from tests.fuzz.spoiled_requests import SAMPLES, spoiled
from tests.fuzz.valid_calls import valid_calls
from tests.support.writes import TOUR

_FULL = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with confined_server(tmp_path_factory.mktemp("fuzzed")) as running:
        yield running


@pytest.mark.parametrize("each", [4, pytest.param(60, marks=_FULL)])
def test_spoiled_requests_to_the_other_routes_are_answered(server, each):
    server.call("save_query", name="names", query="SELECT ?n { ?s rdfs:label ?n }")
    for sample in SAMPLES:
        assert server.request(*sample).status < 300, sample
        random = Random(f"{sample.method} {sample.target}")
        for request in (spoiled(random, sample) for _ in range(each)):
            response = server.request(*request)
            assert response.status < 500 and b"E_INTERNAL" not in response.body, (request, response.body)


def _send_requests(*arguments):
    return import_module("tests.fuzz.generated_requests").send_requests(*arguments)


def check_generated_requests(server, examples, steps=TOUR, only=None, seed=1):
    calls = valid_calls(lambda name, given: server.post(name, **given).json, server.ingest_root, steps)
    valid = {f"/api/v1/{name}": calls[name] for name in only or calls}
    document = server.get("/api/v1/openapi.json").json
    paths = document["paths"]
    order = [*(path for path in paths if not only and path not in valid), *valid]
    document |= {"paths": {path: paths[path] for path in order}, "security": []}
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        sending = process.submit(_send_requests, server.url, document, valid, examples, seed)
        faults, succeeded = sending.result()
    assert not faults, json.dumps(faults, indent=1)
    # Some of the tour's writes cannot succeed twice, but a fuzzer that is refused everywhere tries nothing.
    never_succeeded = [path for path in valid if not succeeded[path]]
    assert len(never_succeeded) <= len(valid) // 8, never_succeeded


def test_generated_requests_to_a_few_operations_are_answered_as_documented(server):
    check_generated_requests(server, 6, TOUR[:1], only=["list_facts", "create_entity"])


@_FULL
def test_generated_requests_to_every_operation_are_answered_as_documented(server):
    check_generated_requests(server, 6)
