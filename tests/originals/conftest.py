import socket
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from kg.originals import fetching


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.headers["Host"], self.path))
        page = self.server.pages.get(self.path, (404, {}, b""))
        with suppress(OSError):
            if callable(page):
                return page(self.wfile)
            status, headers, body = page
            self.send_response(status)
            for name, value in ({"Content-Length": str(len(body))} | headers).items():
                if value is not None:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
        return None

    def log_message(self, *_):
        pass


class Web(ThreadingHTTPServer):
    """The whole internet: names resolve from a table, and every connection ends at this loopback server."""

    def __init__(self, authority):
        super().__init__(("127.0.0.1", 0), Pages)
        self.authority = authority
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("docs.test", "cdn.test").configure_cert(tls)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.answers = {"docs.test": ["93.184.215.14"], "cdn.test": ["2606:2800:21f::1"]}
        self.pages, self.requests, self.looked_up, self.asked_to_reach = {}, [], [], []

    def serve(self, path, body, content_type="text/plain", **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.pages[path] = 200, {"Content-Type": content_type, **headers}, body

    def redirect(self, path, location):
        self.pages[path] = 302, {"Location": location}, b""

    def resolve(self, host):
        self.looked_up.append(host)
        if host not in self.answers:
            raise socket.gaierror("Name or service not known")
        return self.answers[host]

    def connect(self, address, seconds):
        self.asked_to_reach.append(address)
        return socket.create_connection(self.server_address, seconds)

    def trust(self):
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.authority.configure_trust(tls)
        return tls


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def web(authority, monkeypatch):
    with Web(authority) as server:
        monkeypatch.setattr(
            fetching, "NETWORK", fetching.Network(server.resolve, server.connect, server.trust)
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
