"""Giving up on a call from another thread. The client hangs up, and the server then stops its query."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kg.model.errors import unavailable


class Cancellation:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cancelled = False
        self._socket: socket.socket | None = None

    def cancel(self) -> None:
        with self._lock, suppress(OSError):
            self._cancelled = True
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def check(self) -> None:
        if self._cancelled:
            raise unavailable("The call was cancelled.")

    @contextmanager
    def watching(self, connected: socket.socket) -> Iterator[None]:
        with self._lock:
            self.check()
            self._socket = connected
        try:
            yield
        finally:
            with self._lock:
                self._socket = None
