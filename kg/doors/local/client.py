"""A client of whichever process owns a data directory at the moment."""

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.doors.cancellation import Cancellation
from kg.doors.client import encode_request
from kg.doors.local.connection import Connection
from kg.doors.local.locks import Ownership
from kg.doors.local.succession import attach
from kg.model.errors import KgError, unavailable

if TYPE_CHECKING:
    from kg.doors.local.owner import Owner

_OWNERS_TRIED = 8


class LocalClient:
    """It uses the socket even if the owner is in this process, so Ctrl-C cannot land inside a commit."""

    def __init__(self, directory: Path, project: str | None = None, *, may_own: bool = False) -> None:
        self._directory = directory
        self._project = project
        self._may_own = may_own
        self._closed = False
        self._begin()

    def _begin(self) -> None:
        self._pid = os.getpid()
        self._lock = threading.Lock()
        self._idle: list[Connection] = []
        self._in_use: set[Connection] = set()
        self._owner: Owner | None = None

    def attach(self) -> None:
        """Find or start the owner now, instead of on the first call."""
        self._put_back(self._take())

    def call(
        self, operation: str, arguments: dict[str, Any], cancellation: Cancellation | None = None
    ) -> dict[str, Any]:
        # An owner may die after a commit and before its reply. With the key, the next one gives that reply.
        key = f"retry-{os.urandom(16).hex()}"
        request = encode_request(
            {"operation": operation, "arguments": arguments, "project": self._project, "retry_key": key}
        )
        cancellation = cancellation or Cancellation()
        for _ in range(_OWNERS_TRIED):
            cancellation.check()
            answer = self._ask(request, cancellation)
            if isinstance(answer, KgError):
                raise answer
            if answer is not None:
                return answer
        raise unavailable(
            f"The owner of {self._directory} ended {_OWNERS_TRIED} times during this request. "
            "owner.log there may say why."
        )

    def _ask(self, request: bytes, cancellation: Cancellation) -> dict[str, Any] | KgError | None:
        """None if the owner was lost."""
        connection = self._take()
        try:
            with cancellation.watching(connection.socket):
                answer = connection.ask(request)
        except KgError:
            self._discard(connection)
            return None
        except BaseException:
            self._discard(connection)
            raise
        self._put_back(connection)
        return answer

    def _take(self) -> Connection:
        self._leave_parent()
        with self._lock:
            if self._closed:
                raise unavailable("This graph is closed. Open it again with kg.open.")
            connection = self._idle.pop() if self._idle else None
        connection = connection or attach(self._directory, self._start_owner)
        with self._lock:
            self._in_use.add(connection)
        return connection

    def _put_back(self, connection: Connection) -> None:
        with self._lock:
            self._in_use.discard(connection)
            self._idle.append(connection)
        if self._closed:
            self.close()

    def _discard(self, broken: Connection) -> None:
        """The idle connections to the same owner go too, or each would cost a retry."""
        with self._lock:
            self._in_use.discard(broken)
            stale = [connection for connection in self._idle if connection.owner == broken.owner]
            self._idle = [connection for connection in self._idle if connection not in stale]
        for connection in (broken, *stale):
            connection.close()

    def _start_owner(self, ownership: Ownership) -> None:
        # Imported here because a client that finds an owner needs neither.
        if self._may_own:
            from kg.doors.local.owner import Owner

            self._owner = Owner(ownership, "program")
        else:
            from kg.doors.local.background import start_in_background

            start_in_background(ownership)

    def _leave_parent(self) -> None:
        """A forked child has none of its parent's threads, so it keeps off its connections and its store."""
        if self._pid != os.getpid():
            self._may_own = False
            self._begin()

    def close(self) -> None:
        self._leave_parent()
        with self._lock:
            self._closed = True
            connections, self._idle, self._in_use = [*self._idle, *self._in_use], [], set()
        for connection in connections:
            connection.close()
        if self._owner:
            self._owner.close()
