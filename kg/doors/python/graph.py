"""A store, from Python."""

import atexit
import os
from typing import Any, Self

from kg.doors.client import Client
from kg.doors.connect import connect, locate
from kg.doors.local.client import LocalClient
from kg.doors.python.frames import SparqlReply
from kg.doors.python.operations import Operations
from kg.doors.python.values import json_arguments, with_attributes


class Graph(Operations):
    """Each operation is a method that returns a dict or raises `KgError`. Threads may share one graph."""

    def __init__(self, client: Client) -> None:
        self._client = client
        atexit.register(client.close)

    def call(self, operation: str, /, **arguments: Any) -> dict[str, Any]:
        """Run any operation by its name."""
        plain = json_arguments(arguments)
        reply = self._client.call(operation, plain)
        if operation in ("sparql", "run_query"):
            return SparqlReply(reply, lambda **changed: self._client.call(operation, plain | changed))
        return with_attributes(reply)

    def _run(self, operation: str, parameters: dict[str, Any]) -> object:
        given = {name: value for name, value in parameters.items() if name != "self" and value is not None}
        unknown = given.pop("unknown")
        return self.call(operation, **given, **unknown)

    def close(self) -> None:
        atexit.unregister(self._client.close)
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open(
    dir_or_url: str | os.PathLike[str] | None = None, *, project: str | None = None, token: str | None = None
) -> Graph:
    """Open a data directory, which is created if need be, or a server's URL.

    The default is `KG_URL`, then `KG_DATA`, then the user's own store. If no process owns the directory, this
    one does until the graph is closed, and other clients work through it. With `project`, writes go to that
    project's scope instead of `personal`.
    """
    client = connect(locate(dir_or_url), project, token, may_own=True)
    if isinstance(client, LocalClient):
        client.attach()
    return Graph(client)
