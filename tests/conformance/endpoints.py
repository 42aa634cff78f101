"""The two servers that the suite is run against, each on a loopback port."""

import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from pyoxigraph import RdfFormat, parse, serialize

from tests.support.server import Response, Server

OXIGRAPH = Path(sys.executable).with_name("oxigraph")


@dataclass(frozen=True)
class Endpoint:
    port: int
    default_graph: str | None
    """The name of the graph that /store?default writes, where a query's default graph holds more."""

    def request(self, method, path, body=None, headers=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def send(self, kind, text, parameters=None, accept="*/*"):
        """`kind` is query or update."""
        headers = {"Content-Type": f"application/sparql-{kind}", "Accept": accept}
        return self.request(
            "POST", f"/sparql?{urlencode(parameters or {}, doseq=True)}", text.encode(), headers
        )

    def hold(self, graphs):
        """Makes these its only graphs. None names the default one."""
        succeeded(self.send("update", "DROP ALL"))
        for name, triples in graphs.items():
            body = serialize(triples, format=RdfFormat.N_TRIPLES)
            path = f"/store?{urlencode({'graph': name}) if name else 'default'}"
            succeeded(self.request("PUT", path, body, {"Content-Type": "application/n-triples"}))

    def quads(self):
        response = succeeded(self.request("GET", "/store", headers={"Accept": "application/n-quads"}))
        return list(parse(response.body, RdfFormat.N_QUADS))


def succeeded(response):
    assert response.status < 300, f"{response.status} {response.body[:300]}"
    return response


@contextmanager
def kg_endpoint(directory):
    with Server(directory, embedder="none") as server:
        yield Endpoint(server.port, "urn:kg:graph/default/personal:owner")


@contextmanager
def oxigraph_endpoint(directory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [OXIGRAPH, "serve", "--location", directory, "--bind", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while not _listens(port):
                assert process.poll() is None, "oxigraph serve did not start"
                time.sleep(0.05)
            yield Endpoint(port, None)
        finally:
            process.terminate()


def _listens(port):
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
