"""The one process that has a data directory open, and answers for it on a local socket."""

import os
import sqlite3
import sys
import threading
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any

from kg.doors.local.address import Address, Role, withdraw_address
from kg.doors.local.listener import Listener
from kg.doors.local.locks import Ownership, explaining_failure
from kg.model.errors import closing, invalid, unavailable
from kg.model.settings import load_settings
from kg.storage.heap import collect_garbage_less_often

if TYPE_CHECKING:
    from kg.engine import Engine

_SWITCH_SECONDS = 0.001
"""Beside a busy thread, a read waits this long after each call into SQLite. Python's default is 5 ms."""


class Owner:
    """It takes charge of the lock, and releases it on closing or on failing to start."""

    def __init__(self, ownership: Ownership, role: Role, journal: str | None = None) -> None:
        self._ownership = ownership
        self._closing = threading.Lock()
        self.closed = threading.Event()
        with explaining_failure(ownership.directory), ExitStack() as opened:
            opened.callback(ownership.release)
            self.engine = _open_engine(ownership, journal)
            opened.callback(self.engine.close)
            self._listener = Listener(ownership.directory, self._answer)
            opened.callback(self._listener.close)
            self._address = Address(os.getpid(), role, str(self._listener.path), ownership.identity)
            opened.callback(self.withdraw)
            self._address.publish(ownership.directory)
            self._opened = opened.pop_all()
        if role != "program":
            collect_garbage_less_often()
            sys.setswitchinterval(_SWITCH_SECONDS)

    @property
    def idle_seconds(self) -> float:
        return self._listener.idle_seconds

    @property
    def is_reachable(self) -> bool:
        return self._ownership.is_current and self._listener.path.exists()

    def _answer(self, request: dict[str, Any], abandoned: threading.Event) -> dict[str, Any]:
        from kg.operations.call import Call

        if not self._ownership.is_current:
            raise closing()
        match request:
            case {"command": "stop"}:
                self.withdraw()
                threading.Thread(target=self.close, name="closing").start()
                raise closing()
            case {
                "operation": str(name),
                "arguments": dict(arguments),
                "project": str() | None as project,
                "retry_key": str(key),
            }:
                services = self.engine.services
                caller = services.access.owner(project)
                call = Call(services, caller, key, abandoned, self.engine.url, is_local=True)
                return self.engine.run(name, arguments, call)
        raise invalid("The owner does not understand this request. After upgrading kg, run `kg stop`.")

    def withdraw(self) -> None:
        """Be found no more. If the directory was replaced, what lies in it now is another owner's."""
        is_ours = self._ownership.is_current
        if is_ours:
            with suppress(OSError):
                withdraw_address(self._ownership.directory)
        if is_ours or not self._listener.path.is_relative_to(self._ownership.directory):
            self._address.remove_socket()

    def close(self) -> None:
        with self._closing:
            try:
                self._opened.close()
            finally:
                self.closed.set()


def _open_engine(ownership: Ownership, journal: str | None) -> "Engine":
    directory = ownership.directory
    settings = load_settings(directory, {**os.environ, "KG_JOURNAL": journal} if journal else os.environ)
    from kg.engine import Engine  # Slow, so a mistake in the settings is reported first.

    if not ownership.is_current:
        raise unavailable(f"{directory} was deleted while it was being opened. Try again.")
    try:
        return Engine(directory, settings)
    except sqlite3.Error as error:
        raise unavailable(
            f"The store in {directory} cannot be opened: {error}. "
            "Check the disk and the files' permissions, or restore the directory from a backup."
        ) from error
