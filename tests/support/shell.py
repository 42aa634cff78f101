"""The `kg` command as a user runs it, in a process of its own."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

from kg.doors.local.address import read_address
from kg.doors.local.succession import stop_background_owner

KG = [sys.executable, "-m", "kg"]


class Shell:
    """Commands run beside the data directory, outside any git work tree."""

    def __init__(self, directory, command=KG, **variables):
        self.directory = directory
        self.command = command
        self.variables = {"KG_DATA": str(directory), **variables}

    def _setting(self, cwd=None, **variables):
        environment = os.environ | self.variables | variables
        return {"cwd": cwd or self.directory.parent, "env": environment, "encoding": "utf-8"}

    def run(self, *words, input="", **setting):
        command = [*self.command, *map(str, words)]
        return subprocess.run(
            command, input=input, capture_output=True, timeout=120, **self._setting(**setting)
        )

    def text(self, *words, **setting):
        done = self.run(*words, **setting)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *words, **setting):
        return json.loads(self.text("--json", *words, **setting))

    def error(self, *words, **setting):
        done = self.run("--json", *words, **setting)
        assert (done.returncode != 0, done.stdout) == (True, "")
        return json.loads(done.stderr)["error"]

    @contextmanager
    def started(self, *words):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([*self.command, *map(str, words)], **pipes, **self._setting()) as process:
            try:
                yield process
            finally:
                process.terminate()

    @property
    def owner(self):
        return read_address(self.directory)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        stop_background_owner(self.directory)


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
