"""A client of a server's REST door."""

import json
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlsplit

from kg.doors.cancellation import Cancellation
from kg.doors.client import encode_request
from kg.model.errors import KgError, invalid, quoted, unavailable

_CONNECT_SECONDS = 10
_CONNECTIONS: dict[str, type[HTTPConnection]] = {"http": HTTPConnection, "https": HTTPSConnection}
_DOORS = ("/mcp", "/sparql", "/api/v1")


class RemoteClient:
    """It follows no redirect, so a token goes only to the server that was named."""

    def __init__(self, url: str, project: str | None, token: str | None) -> None:
        try:
            parts = urlsplit(url.strip())
            self._connection_type = _CONNECTIONS[parts.scheme]
            self._host, self._port = parts.hostname or "", parts.port or self._connection_type.default_port
        except (KeyError, ValueError):
            raise _not_a_server(url) from None
        if not self._host:
            raise _not_a_server(url)
        self._root = quote(parts.path.rstrip("/"), safe="/%")
        for door in _DOORS:
            self._root = self._root.removesuffix(door)
        self._shown = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{self._root}"
        self._headers = {"Content-Type": b"application/json", "Accept": b"application/json"}
        if project:
            self._headers["KG-Project"] = _header("project", project)
        if token := token or parts.password:
            self._headers["Authorization"] = b"Bearer " + _header("token", token)

    def call(
        self, operation: str, arguments: dict[str, Any], cancellation: Cancellation | None = None
    ) -> dict[str, Any]:
        path = f"{self._root}/api/v1/{quote(operation, safe='')}"
        status, body = self._post(path, encode_request(arguments), cancellation or Cancellation())
        with suppress(ValueError, KeyError, TypeError):
            reply = json.loads(body)
            if status != 200:
                raise KgError.from_json(reply)
            if isinstance(reply, dict):
                return reply
        raise unavailable(f"{self._shown} answered with HTTP {status}, and not as kg does. Check the URL.")

    def _post(self, path: str, body: bytes, cancellation: Cancellation) -> tuple[int, bytes]:
        try:
            with closing(self._connection_type(self._host, self._port, timeout=_CONNECT_SECONDS)) as server:
                server.connect()
                server.sock.settimeout(None)  # The server keeps each operation's deadline.
                with cancellation.watching(server.sock):
                    server.request("POST", path, body, self._headers)
                    response = server.getresponse()
                return response.status, response.read()
        except (OSError, HTTPException, UnicodeError) as error:
            raise unavailable(
                f"There is no answer from {self._shown} ({error}). "
                "Check the URL, and that `kg serve` runs there."
            ) from None

    def close(self) -> None:
        """Each call has a connection of its own, so nothing is left open."""


def _not_a_server(url: str) -> KgError:
    return invalid(f"{quoted(url)} is not a server's URL. Write it like http://127.0.0.1:8710.")


def _header(name: str, value: str) -> bytes:
    if not value.strip().isprintable():
        raise invalid(f"The {name} holds a character that cannot be printed. Remove it.")
    return value.strip().encode()
