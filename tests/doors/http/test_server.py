import subprocess
import time
from urllib.parse import urlencode

import psutil
import pytest

from kg.doors.http.server import check_address
from kg.model.errors import KgError
from tests.support.server import KG, Server

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"


def start_endless_query(server, connection):
    """Returns the worker, once it has used more CPU than starting takes."""
    connection.request("GET", "/sparql?" + urlencode({"query": ENDLESS}))
    for _ in range(600):
        for child in psutil.Process(server.process.pid).children():
            if child.cpu_times().user > 0.8:
                return child
        time.sleep(0.05)
    pytest.fail("the query never started")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "kg.example"])
def test_only_a_loopback_address_passes(host):
    with pytest.raises(KgError, match="loopback"):
        check_address(host)


def test_a_port_in_use_is_a_clear_error(server, directory):
    command = [*KG, "serve", "--data", str(directory), "--port", str(server.port)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ended.returncode != 0 and "in use" in ended.stderr and "Traceback" not in ended.stderr


def test_a_query_that_runs_out_of_time_midway_is_an_error_and_never_a_cut_body(directory):
    with Server(directory, query_timeout=3) as server:
        some_rows_then_none = f"SELECT * {{ {{ ?s ?p ?o }} UNION {{ {ENDLESS} }} }}"
        assert server.get("/sparql", query=some_rows_then_none).refusal == (504, "E_TIMEOUT")
        assert server.get("/sparql", query="ASK {}").json["boolean"]


def test_a_query_stops_when_its_client_hangs_up_and_when_the_server_does(directory, capfd):
    with Server(directory, query_timeout=600) as server:
        with server.connect() as connection:
            worker = start_endless_query(server, connection)
            assert server.call("remember", text="Written meanwhile")["commit"]
        worker.wait(30)
        with server.connect() as connection:
            worker = start_endless_query(server, connection)
            assert server.stop() == 0
            assert connection.getresponse().status == 503
        assert not worker.is_running()
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.slow
def test_a_worker_does_not_outlive_a_killed_server(directory):
    with Server(directory, query_timeout=600) as server, server.connect() as connection:
        worker = start_endless_query(server, connection)
        server.process.kill()
        for _ in range(600):
            if not any(
                one.pid == worker.pid and one.info["status"] != "zombie"
                for one in psutil.process_iter(["status"])
            ):
                return
            time.sleep(0.05)
        worker.kill()
        pytest.fail("the worker went on")


def test_the_server_starts_without_the_mcp_sdk():
    code = "import sys, kg.doors.http.server; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([KG[0], "-c", code]).returncode == 0
