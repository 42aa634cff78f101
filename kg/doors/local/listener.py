"""The owner's end of the socket. Each connection has a thread, and carries one request at a time."""

import os
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from kg.doors.client import encode
from kg.doors.local.connection import hang_up
from kg.model import limits
from kg.model.errors import KgError, closing
from kg.model.json_text import parse_object, request_too_large

Answerer = Callable[[dict[str, Any], threading.Event], dict[str, Any]]
"""Given a request, and an event that is set if its client hangs up."""

_SOCKET_NAME = "owner.sock"
_TICK_SECONDS = 0.25
_GRACE_SECONDS = 2


class Listener:
    def __init__(self, directory: Path, answer: Answerer) -> None:
        self._answer = answer
        self._socket, self.path = _listen(directory)
        self._changed = threading.Condition()
        self._clients: set[socket.socket] = set()
        self._running: dict[socket.socket, threading.Event] = {}
        self._last_left = time.monotonic()
        self._closing = False
        self._accepting = threading.Thread(target=self._accept, name="listener", daemon=True)
        self._accepting.start()

    @property
    def idle_seconds(self) -> float:
        with self._changed:
            return 0 if self._clients else time.monotonic() - self._last_left

    def _accept(self) -> None:
        while not self._closing:
            try:
                client, _ = self._socket.accept()
            except TimeoutError:
                pass
            except OSError:  # Out of descriptors, or closing.
                with self._changed:
                    self._changed.wait_for(lambda: self._closing, _TICK_SECONDS)
            else:
                client.settimeout(None)
                with self._changed:
                    self._clients.add(client)
                threading.Thread(target=self._serve, args=(client,), name="client", daemon=True).start()
            self._notice_hang_ups()

    def _notice_hang_ups(self) -> None:
        with self._changed:
            for client, abandoned in self._running.items():
                if _has_hung_up(client):
                    abandoned.set()

    def _serve(self, client: socket.socket) -> None:
        try:
            with suppress(OSError), client.makefile("rb") as lines:
                while (line := lines.readline(limits.REQUEST_BYTES + 1)).endswith(b"\n"):
                    self._respond(client, line)
                if len(line) > limits.REQUEST_BYTES:
                    client.sendall(encode(request_too_large().to_json()) + b"\n")
        finally:
            with self._changed:
                self._clients.discard(client)
                self._last_left = time.monotonic()
            client.close()

    def _respond(self, client: socket.socket, line: bytes) -> None:
        with self._changed:
            abandoned = self._running[client] = threading.Event()
        try:
            client.sendall(encode(self._response(line, abandoned)) + b"\n")
        finally:
            with self._changed:
                del self._running[client]
                self._changed.notify_all()

    def _response(self, line: bytes, abandoned: threading.Event) -> dict[str, Any]:
        try:
            if self._closing:
                raise closing()
            return {"reply": self._answer(parse_object(line), abandoned)}
        except KgError as error:
            return error.to_json()

    def close(self) -> None:
        """Short requests finish. The clients of longer ones are cut off, and ask the next owner."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        hang_up(self._socket)
        self._accepting.join()
        self._socket.close()
        with self._changed:
            self._changed.wait_for(lambda: not self._running, _GRACE_SECONDS)
            for client in self._clients:
                hang_up(client)
            for abandoned in self._running.values():
                abandoned.set()


def _listen(directory: Path) -> tuple[socket.socket, Path]:
    """The socket's folder keeps other users out, since not every system honours a socket's own mode."""
    folder = directory / "run"
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        return _listen_in(folder)
    except OSError:  # A socket's path holds about 100 bytes, and some file systems have no sockets.
        folder.rmdir()
    short = tempfile.gettempdir() if len(os.fsencode(tempfile.gettempdir())) < 70 else "/tmp"
    return _listen_in(Path(tempfile.mkdtemp(prefix="kg-", dir=short)))


def _listen_in(folder: Path) -> tuple[socket.socket, Path]:
    folder.chmod(0o700)
    path = folder / _SOCKET_NAME
    path.unlink(missing_ok=True)
    endpoint = socket.socket(socket.AF_UNIX)
    try:
        endpoint.bind(os.fspath(path))
        endpoint.listen(socket.SOMAXCONN)
    except OSError:
        endpoint.close()
        raise
    endpoint.settimeout(_TICK_SECONDS)
    return endpoint, path


def _has_hung_up(client: socket.socket) -> bool:
    try:
        return not client.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except BlockingIOError:
        return False
    except OSError:
        return True
