"""A store in a process of its own, which a test can starve of disk."""

import json
import resource
import subprocess
import sys
from pathlib import Path

from kg.model.errors import KgError
from tests.support.memory import Memory
from tests.support.needs import CHECKOUT


class OwnerProcess:
    def __init__(self, directory):
        command = [sys.executable, "-m", __name__, directory]
        self._process = subprocess.Popen(
            command, cwd=CHECKOUT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

    def call(self, operation, /, **arguments):
        self._process.stdin.write(json.dumps([operation, arguments]).encode() + b"\n")
        self._process.stdin.flush()
        reply = json.loads(self._process.stdout.readline())
        if "error" in reply:
            raise KgError.from_json(reply)
        return reply

    def limit_files_to(self, size):
        """The kernel then fails any write past that offset, as it would on a full disk."""
        self.call("limit", size=resource.RLIM_INFINITY if size is None else size)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.__exit__(*error)


def _serve(memory):
    for operation, arguments in map(json.loads, sys.stdin):
        try:
            if operation == "limit":
                resource.setrlimit(resource.RLIMIT_FSIZE, (arguments["size"], resource.RLIM_INFINITY))
                reply = {}
            else:
                reply = memory.call(operation, **arguments)
        except KgError as error:
            reply = error.to_json()
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve(Memory(Path(sys.argv[1])))
