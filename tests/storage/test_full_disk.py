import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import kg
from kg.model.errors import KgError
from tests.storage import workload
from tests.storage.owner_process import OwnerProcess
from tests.support.memory import Memory
from tests.support.needs import need

REFUSAL = r"E_UNAVAILABLE: Nothing was written.*Free disk space"


def write_until_refused(store, count):
    """Returns how many writes the store has acknowledged in all."""
    with pytest.raises(KgError, match=REFUSAL):
        for number in range(count, count + 500):
            workload.run(store, [number])
            count += 1
    return count


@contextmanager
def server_on_a_small_disk(folder, **environment):
    """Gives its URL, and its private tmpfs as this process can reach it."""
    in_namespace = [
        "unshare",
        "-rm",
        "sh",
        "-c",
        'mount -t tmpfs -o size=64m tmpfs "$0" && exec "$@"',
        folder,
    ]
    can_mount = shutil.which("unshare") and subprocess.run([*in_namespace, "true"]).returncode == 0
    need(can_mount, "a private tmpfs cannot be mounted here")
    serve = [sys.executable, "-m", "kg", "serve", "--port", "0", "--data", folder / "data"]
    with subprocess.Popen(
        [*in_namespace, *serve], stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as server:
        try:
            yield server.stdout.readline().split()[-1], Path(f"/proc/{server.pid}/root{folder}")
        finally:
            server.kill()


def fill(path, leaving):
    with suppress(OSError), path.open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 20))
    os.truncate(path, path.stat().st_size - leaving)


@pytest.mark.parametrize("reserve_mb", ["8", "0"])
def test_on_a_full_disk_the_server_refuses_writes_answers_reads_and_recovers(tmp_path, reserve_mb):
    (tmp_path / "disk").mkdir()
    with (
        server_on_a_small_disk(tmp_path / "disk", KG_DISK_RESERVE_MB=reserve_mb) as (url, disk),
        kg.open(url) as graph,
    ):
        workload.run(graph, range(3))
        fill(disk / "filler", leaving=300_000)
        count = write_until_refused(graph, 3)
        fill(disk / "more filler", leaving=0)
        assert write_until_refused(graph, count) == count
        assert graph.get("Person 1").name == "Person 1"
        assert graph.recall("Person 2 took over billing").hits
        assert graph.status()
        for filler in disk.glob("*filler"):
            filler.unlink()
        workload.run(graph, range(count, count + 3))
        shutil.copytree(disk / "data", tmp_path / "copy", ignore=shutil.ignore_patterns("*.sock"))
    with Memory(tmp_path / "copy") as memory:
        workload.assert_holds_exactly(memory, count + 3)
        workload.assert_a_rebuild_gives_the_same(memory)


@pytest.mark.parametrize("size", [0, 300_000, 700_000])
def test_whichever_file_cannot_grow_no_acknowledged_write_is_lost(directory, size):
    with OwnerProcess(directory) as owner:
        workload.run(owner, range(2))
        owner.limit_files_to(size)
        count = write_until_refused(owner, 2)
        assert owner.call("get", ref="Person 1")["name"] == "Person 1"
        owner.limit_files_to(None)
        workload.run(owner, [count])
    with Memory(directory) as memory:
        workload.assert_holds_exactly(memory, count + 1)
        workload.assert_a_rebuild_gives_the_same(memory)


def test_a_write_that_would_eat_the_reserve_is_refused_before_it_starts(directory):
    with Memory(directory, disk_reserve_mb=2**40) as memory:
        assert write_until_refused(memory, 0) == memory.last_commit == 0
