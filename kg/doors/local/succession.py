"""Finding a directory's owner, becoming it, and replacing it."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from kg.doors.client import encode
from kg.doors.local.address import Address, read_address
from kg.doors.local.connection import Connection
from kg.doors.local.locks import Ownership, changing_owner
from kg.model.errors import KgError, conflict, unavailable

T = TypeVar("T")
_PATIENCE_SECONDS = 120
_POLL_SECONDS = 0.02


def attach(directory: Path, start: Callable[[Ownership], None]) -> Connection:
    """Connect to the owner. If there is none, `start` is given the lock and must make one."""
    if connection := Connection.to_owner(directory):
        return connection
    with changing_owner(directory):
        while isinstance(found := _owner_or_vacancy(directory), Ownership):
            start(found)
        return found


def take_over(directory: Path, start: Callable[[Ownership], T]) -> T:
    """Replace any owner but another server. Its clients wait meanwhile, and then find the new one."""
    with changing_owner(directory):
        while isinstance(found := _owner_or_vacancy(directory), Connection):
            with closing(found):
                if found.owner.role == "server":
                    raise conflict(
                        f"`kg serve` is already running on {directory}, as process {found.owner.pid}. "
                        "Use that server, end it, or name another directory with --data."
                    )
                _ask_to_stop(found)
        return start(found)


def stop_background_owner(directory: Path) -> Address | None:
    """Returns the owner that was stopped, once it has let go of the directory."""
    if not directory.is_dir():
        return None
    stopped = None
    with changing_owner(directory):
        while isinstance(found := _owner_or_vacancy(directory), Connection):
            with closing(found):
                if found.owner.role != "background":
                    holder = "`kg serve`" if found.owner.role == "server" else "a program that called kg.open"
                    raise conflict(
                        f"{directory} is owned by {holder}, process {found.owner.pid}. "
                        "`kg stop` ends only background owners: end that one where you started it."
                    )
                _ask_to_stop(found)
                stopped = found.owner
        found.release()
    return stopped


def _ask_to_stop(connection: Connection) -> None:
    with suppress(KgError):  # It answers by hanging up.
        connection.ask(encode({"command": "stop"}))


def _owner_or_vacancy(directory: Path) -> Connection | Ownership:
    """An owner that is starting or closing holds the lock but does not listen, so wait for it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if ownership := Ownership.try_to_take(directory):
            if killed := read_address(directory):
                killed.remove_socket()
            return ownership
        if connection := Connection.to_owner(directory):
            return connection
        time.sleep(_POLL_SECONDS)
    raise unavailable(
        f"Another process holds {directory} and has not answered for {_PATIENCE_SECONDS} seconds. "
        "It may be rebuilding a large store, so try again; owner.log there says what it is doing."
    )
