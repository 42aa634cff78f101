"""A `kg serve` to fuzz. Generated input names no host; were one to slip through, it would not be called."""

import sys
from contextlib import contextmanager

import pytest

from tests.sources.outside import Granola, serving
from tests.support.server import Server
from tests.support.writes import markdown_folder

# Workers need no hook: kg takes their sockets away.
_CONFINED_KG = """
import sys
from kg.doors.cli.main import main

attempts, mock = sys.argv.pop(1), ("127.0.0.1", int(sys.argv.pop(1)))

def refuse_other_addresses(event, given):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        address = given[:2] if event.startswith("socket.get") else given[1]
        if isinstance(address, tuple) and address != mock:
            with open(attempts, "a") as file:
                print(event, ascii(address), file=file)
            raise PermissionError(event)

sys.addaudithook(refuse_other_addresses)
main()
"""


@contextmanager
def confined_server(folder):
    """Its Granola is a mock on loopback, and it may read `server.ingest_root`. It has no other API."""
    (attempts := folder / "attempts").touch()
    root = markdown_folder(folder / "in")
    with serving(Granola()) as granola, pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRANOLA_API_KEY", granola.key)
        kg = [sys.executable, "-c", _CONFINED_KG, str(attempts), str(granola.server_port)]
        settings = {"granola_url": granola.url, "ingest_roots": root, "query_timeout": 20}
        with Server(folder / "data", kg=kg, **settings) as server:
            server.ingest_root = root
            yield server
            assert server.call("wait_for_idle")["idle"]
            assert server.admin("check")["problems"] == []
    assert attempts.read_text() == ""
