import json
import shlex
from itertools import takewhile
from urllib.request import ProxyHandler, build_opener

from kg.doors.cli.demo import MEMORY_FILE
from tests.support.shell import Shell


def test_the_demo_serves_what_it_says_to_try_and_leaves_the_users_store_alone(tmp_path):
    user = Shell(tmp_path / "mine", XDG_DATA_HOME=str(tmp_path))
    with user.started("demo", "--port", 0) as demo:
        lines = takewhile(lambda line: "Ctrl-C" not in line, demo.stdout)
        setting, recall, query = (line.strip() for line in lines if line.startswith("  "))
        url = json.loads(setting)["mcpServers"]["kg"]["url"].removesuffix("/mcp")
        with build_opener(ProxyHandler({})).open(f"{url}/health") as health:
            assert health.status == 200
        assert "A worker timed out" in Shell(user.directory, shlex.split(recall)).text()
        owners = Shell(user.directory, shlex.split(query)).text()
    assert "Carmen Ruiz" in owners
    assert "Idris Bello" not in owners
    assert [folder.name for folder in tmp_path.iterdir()] == ["kg-demo"]


def test_the_demo_is_refused_the_users_own_store(tmp_path):
    user = Shell(tmp_path / "mine")
    assert "your own store" in user.run("demo", "--data", user.directory).stderr
    assert not user.directory.exists()


def test_the_demo_memory_has_history_and_loading_it_twice_adds_nothing(memory):
    items = json.loads(MEMORY_FILE.read_bytes())["items"]
    assert memory.remember_batch(items=items)["warnings"] == []
    assert memory.remember_batch(items=items)["commit"] is None
    (owner,) = memory.list_facts(subject="Ledger", predicate="owned_by", at="2024-06")["facts"]
    assert owner["object"]["name"] == "Idris Bello"
