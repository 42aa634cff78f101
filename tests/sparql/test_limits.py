"""A query cannot reach the network, and cannot take the server down."""

import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from kg.model.errors import KgError
from kg.model.scopes import Caller
from kg.operations.call import Call
from kg.storage.workers import Deadline
from tests.support.memory import Memory

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"


@pytest.fixture(scope="module")
def memory(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("limits")) as opened:
        yield opened


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


def refusal(memory, query):
    with pytest.raises(KgError) as raised:
        memory.sparql(query=query)
    return raised.value


def workers_of(memory):
    """Those that hold a snapshot of this store."""
    return [
        child
        for child in psutil.Process().children()
        if any(file.path.startswith(str(memory.directory)) for file in child.open_files())
    ]


def wait_for_workers(memory, count):
    for _ in range(600):
        if len(found := workers_of(memory)) == count:
            return found
        time.sleep(0.05)
    pytest.fail(f"there never were {count} workers")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "SELECT * { sErViCe silent <URL> { ?s ?p ?o } }",
        "SELECT * {SERVICESILENT<URL>{?s ?p ?o}}",
        "SELECT * {OPTIONAL{?s ?p 1SERVICE<URL>{?s ?p ?o}}}",
        "PREFIX : <URL> SELECT * {SERVICE:x{?s ?p ?o}}",
        "PREFIX : <URL> PREFIX trueSEJJJCE: <a:> SELECT * {?s ?p trueSERVICE:x{?s ?p ?o}}",
        "ASK FROM <a:g> { FILTER EXISTS { SERVICE <URL> {} } }",
        "SELECT * { \\u0053ERVICE <URL> { ?s ?p ?o } }",
        "LOAD <URL>",
    ],
)
def test_service_and_load_send_no_request(memory, listener, query):
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    assert refusal(memory, query.replace("URL", url)).code == "E_VALIDATION"
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_from_fetches_nothing(memory, listener):
    query = f"SELECT * FROM <http://127.0.0.1:{listener.getsockname()[1]}/> {{ ?s ?p ?o }}"
    assert memory.sparql(query=query)["rows"] == []
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_the_refusal_names_service_and_its_place(memory, listener):
    error = refusal(memory, f"SELECT * {{\n  SERVICE <http://127.0.0.1:{listener.getsockname()[1]}/> {{}} }}")
    assert "SERVICE is refused" in error.message and error.details == {"line": 2, "column": 3}


def test_the_word_service_is_fine_anywhere_else(memory):
    query = """PREFIX service: <urn:service:>  # no SERVICE here
        SELECT ?service ?Service {
          BIND ("a SERVICE <x> {}" AS ?service) BIND (service:Service AS ?Service) }"""
    assert memory.sparql(query=query)["rows"] == [["a SERVICE <x> {}", "urn:service:Service"]]


@pytest.mark.parametrize(
    "query",
    ["ASK " + "{" * 50_000 + "}" * 50_000, "ASK { FILTER " + "(" * 50_000],
    ids=["braces", "brackets"],
)
def test_a_deeply_nested_query_is_refused_and_the_next_one_runs(memory, query):
    error = refusal(memory, query)
    assert error.code == "E_VALIDATION" and "flatten" in error.message
    assert memory.sparql(query="ASK {}")["boolean"]


def test_a_runaway_query_times_out_and_its_process_ends(directory):
    with Memory(directory, query_timeout=3) as memory:
        error = refusal(memory, ENDLESS)
        assert error.code == "E_TIMEOUT" and "query_timeout" in error.message
        assert workers_of(memory) == [] and list(directory.glob("workers/*")) == []
        assert memory.sparql(query="ASK {}")["boolean"]


def test_a_query_that_fills_memory_is_stopped(directory):
    with Memory(directory, worker_memory_mb=128) as memory:
        error = refusal(memory, "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l } ORDER BY ?a")
        assert error.code == "E_TOO_LARGE" and "worker_memory_mb" in error.message


def test_writes_go_on_during_a_query_and_closing_ends_it(directory):
    with ThreadPoolExecutor() as pool:
        with Memory(directory) as memory:
            running = pool.submit(refusal, memory, ENDLESS)
            [worker] = wait_for_workers(memory, 1)
            assert memory.remember(text="Written meanwhile")["commit"]
            assert memory.sparql(query='ASK { ?note kgs:text "Written meanwhile" }')["boolean"]
        assert running.result().details == {"closing": True}
        assert not worker.is_running()


def test_an_abandoned_query_is_stopped(memory):
    gone = threading.Event()
    gone.set()
    with pytest.raises(KgError, match="client left"):
        memory.engine.run(
            "sparql", {"query": ENDLESS}, Call(memory.engine.services, Caller.owner(), abandoned=gone)
        )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has seccomp")
def test_a_worker_cannot_open_a_socket_even_past_the_check_for_service(memory, listener):
    deadline = Deadline("test", "none", 60)
    lease = memory.engine.services.workers.lease(deadline)
    with lease as worker, pytest.raises(RuntimeError, match="PermissionError"):
        worker.run(deadline, socket.create_connection, listener.getsockname())
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_forgetting_leaves_no_checkpoint_in_an_idle_or_a_busy_worker(directory):
    with Memory(directory) as memory:
        note = memory.remember(text="The vault code is 4711.")["note"]["ref"]
        memory.sparql(query="ASK {}")
        with memory.engine.services.workers.lease(Deadline("test", "none", 60)) as busy:
            memory.sparql(query="ASK {}")
            assert len(list(directory.glob("workers/*/*"))) == 2
            memory.forget(ref=note)
            assert list(directory.glob("workers/*")) == [busy.folder]
        assert workers_of(memory) == [] and list(directory.glob("workers/*")) == []


@pytest.mark.parametrize("times", [{}, {"include_inactive": True}, {"at": "2020"}])
def test_a_second_query_on_an_unchanged_store_takes_no_new_checkpoint(memory, times):
    def checkpoints():
        memory.sparql(query="ASK {}", **times)
        return set(memory.directory.glob("workers/*/*"))

    assert checkpoints() == checkpoints() != set()
