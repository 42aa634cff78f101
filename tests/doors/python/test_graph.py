import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import kg
from kg.model import limits
from tests.support.shell import Shell


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    directory = tmp_path_factory.mktemp("python") / "data"
    with Shell(directory).started("serve", "--port", 0) as server:
        yield {"directory": directory, "url": server.stdout.readline().split()[-1]}


@pytest.fixture(params=["directory", "url"])
def graph(request, store):
    """A project of its own keeps each test's records apart."""
    with kg.open(store[request.param], project=f"größe 東京 {request.node.name}") as opened:
        yield opened


def test_the_package_exports_four_names_and_imports_nothing_until_asked():
    code = "import kg, sys; print(dir(kg), [name for name in sys.modules if name.startswith('kg.')])"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == "['Graph', 'KgError', '__version__', 'open'] []"


def test_what_is_remembered_is_recalled_and_queried(graph):
    written = graph.remember(
        "Ada joined Acme in March.",
        entities=[{"name": "Ada", "kind": "Person"}, {"name": "Acme", "kind": "Organization"}],
        facts=[{"subject": "Ada", "predicate": "works_at", "object": "Acme"}],
    )
    assert written["scope"] == "project"
    assert written.note.ref in [hit.ref for hit in graph.recall("joined in March").hits]
    assert graph.call("get", ref="ada")["kind"] == "Person"
    employers = graph.sparql("SELECT ?name { [] kg:works_at/rdfs:label ?name }")
    assert (employers.rows, list(employers.to_pandas()["name"])) == ([["Acme"]], ["Acme"])


def test_a_project_has_the_same_name_on_both_ways_in(graph, request):
    assert graph.status()["caller"]["project"] == f"größe 東京 {request.node.name}"


def test_a_frame_is_whole_when_the_reply_was_cut(graph):
    reply = graph.sparql("SELECT ?n { VALUES ?n { 1 2 3 } }", limit=1)
    assert reply["truncated"]
    assert reply.to_pandas()["n"].sum() == 6


def test_python_values_become_json(graph):
    noon = datetime(2024, 3, 4, 12, tzinfo=timezone(timedelta(hours=2)))
    metadata = {"file": Path("a/b"), "sizes": np.array([1, 2]), "n": np.int64(3), "price": Decimal("1.5")}
    written = graph.remember(
        "Ana moved.",
        observed_at=noon,
        metadata=metadata,
        entities=({"name": name, "kind": "Person"} for name in ["Ana"]),
        facts=(
            {"subject": "Ana", "predicate": "lives_in", "value": "Porto", "valid_from": date(2024, 1, 2)},
        ),
    )
    note = graph.get(written["note"]["ref"])
    assert note["metadata"] == {"file": "a/b", "sizes": [1, 2], "n": 3, "price": 1.5}
    assert note["observed_at"] == "2024-03-04T10:00:00Z"
    assert graph.list_facts(subject="Ana")["facts"][0]["valid_from"] == "2024-01-02T00:00:00Z"
    assert graph.list_facts(subject="Ana", at=date(2023, 1, 1))["facts"] == []


def endless():
    nested = {}
    nested["again"] = nested
    return nested


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ({"text": "x", "auther": "Ben"}, "E_VALIDATION", "Did you mean author"),
        ({"text": "x", "observed_at": "last spring"}, "E_VALIDATION", "ISO 8601"),
        ({"text": b"bytes"}, "E_VALIDATION", "text: JSON cannot hold the bytes"),
        ({"text": "x", "metadata": {"n": Decimal("0.1000000000000000001")}}, "E_VALIDATION", "metadata.n"),
        ({"text": "x", "metadata": {"n": float("nan")}}, "E_VALIDATION", "JSON"),
        ({"text": "half \ud83d"}, "E_VALIDATION", "surrogate"),
        ({"text": "x", "metadata": endless()}, "E_TOO_LARGE", "nests deeper"),
    ],
)
def test_bad_arguments_raise_the_error_of_every_door(graph, arguments, code, cause):
    before = graph.status()["last_commit"]
    with pytest.raises(kg.KgError, match=cause) as refusal:
        graph.remember(**arguments)
    assert refusal.value.code == code
    assert graph.status()["last_commit"] == before


def test_a_request_over_the_limit_is_refused_before_it_is_sent(graph):
    with pytest.raises(kg.KgError, match=r"E_TOO_LARGE.*64 MiB"):
        graph.import_rdf("#" * limits.REQUEST_BYTES)


def test_threads_share_a_graph(graph):
    with ThreadPoolExecutor(4) as pool:
        refs = list(pool.map(lambda n: graph.remember(f"note {n}")["note"]["ref"], range(12)))
    assert [graph.get(ref)["text"] for ref in refs] == [f"note {n}" for n in range(12)]


def test_the_next_graph_becomes_the_owner_when_the_first_is_closed(directory):
    with kg.open(directory) as first, kg.open(str(directory)) as second:
        ref = second.remember("Kept.")["note"]["ref"]
        first.close()
        assert second.get(ref)["text"] == "Kept."
        with pytest.raises(kg.KgError, match="closed"):
            first.status()


def test_a_forked_child_works_through_its_parent_and_a_graph_left_open_closes_at_exit(directory):
    code = """
import kg, os, sys
graph = kg.open(sys.argv[1])
if os.fork() == 0:
    graph.remember("From the child.")
    graph.close()
    os._exit(0)
os.wait()
print(graph.status().counts.notes)
"""
    assert subprocess.check_output([sys.executable, "-c", code, directory], timeout=120) == b"1\n"
    assert not (directory / "owner.json").exists()


def test_the_url_of_another_door_and_the_variable_name_the_same_server(store, monkeypatch):
    monkeypatch.setenv("KG_URL", store["url"] + "/mcp/")
    with kg.open() as by_variable, kg.open(store["directory"]) as by_path:
        assert by_path.get(by_variable.remember("By variable.").note.ref).text == "By variable."


def test_a_url_that_is_not_a_server_says_so():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        silent = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        with kg.open(silent) as graph, pytest.raises(kg.KgError, match=r"E_UNAVAILABLE.*kg serve"):
            graph.status()
    for url in ("ftp://127.0.0.1", "http://", "http://127.0.0.1:port"):
        with pytest.raises(kg.KgError, match="not a server's URL"):
            kg.open(url)
