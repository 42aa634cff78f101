import os
import shutil
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

import kg
from kg.doors.client import encode
from kg.doors.local.client import LocalClient
from kg.doors.local.connection import Connection
from tests.support.shell import Shell, eventually

ENDLESS = (
    "SELECT (COUNT(*) AS ?n) { " + " ".join(f"VALUES ?v{n} {{1 2 3 4 5 6 7 8 9}}" for n in range(14)) + "}"
)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def request(operation, retry_key="key", **arguments):
    return encode({"operation": operation, "arguments": arguments, "project": None, "retry_key": retry_key})


def test_commands_share_one_private_background_owner_until_it_is_stopped(shell):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda n: shell.text("remember", f"note {n}"), range(3)))
    owner = shell.owner
    assert (shell.directory / "owner.log").read_text().count(" owns ") == 1
    assert stat.S_IMODE(Path(owner.socket).parent.stat().st_mode) == 0o700
    assert stat.S_IMODE(shell.directory.stat().st_mode) == 0o700

    assert shell.json("stop") == {"stopped": True}
    assert shell.owner is None
    assert not Path(owner.socket).parent.exists()
    assert shell.json("stop") == {"stopped": False}
    eventually(lambda: has_ended(owner.pid))


def test_stopping_creates_no_directory(shell):
    assert "No process owns" in shell.text("stop")
    assert not shell.directory.exists()


def test_an_idle_owner_exits_but_not_while_a_client_is_attached(shell, monkeypatch):
    monkeypatch.setenv("KG_IDLE_TIMEOUT", "0.5")
    with closing(LocalClient(shell.directory)) as client:
        client.attach()
        owner = shell.owner
        with pytest.raises(psutil.TimeoutExpired):
            psutil.Process(owner.pid).wait(1.2)
        assert shell.owner == owner
    eventually(lambda: has_ended(owner.pid))
    assert "idle for 0.5 seconds" in (shell.directory / "owner.log").read_text()


def test_an_owner_exits_when_its_directory_is_deleted_and_does_not_bring_it_back(shell):
    with closing(LocalClient(shell.directory)) as client:
        client.attach()
        pid = shell.owner.pid
        shutil.rmtree(shell.directory)
        eventually(lambda: has_ended(pid))
    assert not shell.directory.exists()


def test_a_request_asked_again_of_the_next_owner_gets_the_first_reply(shell):
    shell.text("status")
    with closing(Connection.to_owner(shell.directory)) as connection:
        first = connection.ask(request("remember", text="Written once."))
    pid = shell.owner.pid
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: has_ended(pid))
    shell.text("status")
    with closing(Connection.to_owner(shell.directory)) as connection:
        assert connection.ask(request("remember", text="Written once.")) == first
    assert first["note"]["outcome"] == "created"


def test_a_query_is_stopped_when_its_client_hangs_up(directory, monkeypatch):
    monkeypatch.setenv("KG_WORKERS", "1")
    monkeypatch.setenv("KG_QUERY_TIMEOUT", "600")
    earlier = psutil.Process().children()
    with kg.open(directory) as graph, ThreadPoolExecutor() as pool:
        with kg.open(directory) as impatient:
            asked = pool.submit(impatient.sparql, ENDLESS)
            (worker,) = eventually(lambda: [one for one in psutil.Process().children() if one not in earlier])
        with pytest.raises(kg.KgError, match="closed"):
            asked.result()
        eventually(lambda: has_ended(worker.pid))
        assert len(graph.sparql("SELECT * { VALUES ?x { 1 } }")["rows"]) == 1


def test_serve_takes_over_from_a_background_owner_whose_clients_go_on(shell):
    with closing(LocalClient(shell.directory)) as client:
        client.call("remember", {"text": "Before the server."})
        background = shell.owner
        with shell.started("serve", "--port", 0) as server:
            url = server.stdout.readline().split()[-1]
            client.call("remember", {"text": "Through the server."})
            assert (shell.owner.pid, shell.owner.role) == (server.pid, "server")
            assert shell.json("status", "--url", url)["counts"]["notes"] == 2
            eventually(lambda: has_ended(background.pid))

            assert f"process {server.pid}" in shell.error("stop")["message"]
            assert "already running" in shell.run("serve", "--port", 0).stderr
        assert server.returncode == 0
        assert shell.owner is None


def test_serve_takes_over_from_a_program_which_takes_the_directory_back_afterwards(shell):
    with kg.open(shell.directory) as graph:
        graph.remember("Before the server.")
        graph.sparql("ASK {}")
        assert "kg.open" in shell.error("stop")["message"]
        with shell.started("serve", "--port", 0) as server:
            server.stdout.readline()
            graph.remember("Through the server.")
            assert shell.owner.pid == server.pid
        assert graph.status()["counts"]["notes"] == 2
        assert shell.owner.pid == os.getpid()


def test_a_path_too_long_for_a_socket_works(tmp_path):
    directory = tmp_path / ("長い" * 30) / "with space"
    with kg.open(directory) as graph:
        graph.remember("Deep down.")
        assert Shell(directory).json("status")["counts"]["notes"] == 1


def test_a_copy_of_a_running_directory_is_a_store_of_its_own(directory, tmp_path):
    with kg.open(directory) as original:
        (tmp_path / "copy").mkdir()
        for name in ("owner.json", "owner.lock"):
            shutil.copy(directory / name, tmp_path / "copy")
        with kg.open(tmp_path / "copy") as copy:
            copy.remember("Only in the copy.")
        assert original.status()["counts"]["notes"] == 0


@pytest.mark.parametrize(
    ("settings", "cause"), [("strict = ", "not TOML"), ("query_timeot = 3", "Did you mean query_timeout")]
)
def test_a_background_owner_that_cannot_start_says_why(shell, settings, cause):
    shell.directory.mkdir()
    (shell.directory / "kg.toml").write_text(settings)
    error = shell.error("status")
    assert error["code"] == "E_VALIDATION"
    assert cause in error["message"]


def test_a_failed_start_leaves_the_directory_free(directory):
    directory.mkdir()
    (directory / "kg.toml").write_text("workers = 0")
    with pytest.raises(kg.KgError, match="workers"):
        kg.open(directory)
    (directory / "kg.toml").unlink()
    with kg.open(directory) as graph:
        assert graph.status()["counts"]["notes"] == 0


def test_a_file_is_refused_as_the_data_directory(shell):
    shell.directory.write_text("not a folder")
    assert "it is a file" in shell.error("status")["message"]
    assert shell.directory.read_text() == "not a folder"


def test_a_request_that_the_owner_cannot_read_is_refused_and_the_connection_lives(directory):
    with kg.open(directory), closing(Connection.to_owner(directory)) as connection:
        assert connection.ask(b"{not json").code == "E_VALIDATION"
        assert "kg stop" in connection.ask(b'{"verb": "status"}').message
        assert connection.ask(request("status"))["counts"]["notes"] == 0
