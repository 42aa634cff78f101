"""A client's end of the owner's socket: a line of JSON out, a line of JSON back."""

import json
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from kg.doors.local.address import Address, read_address
from kg.model.errors import KgError, closing


class Connection:
    def __init__(self, owner: Address, connected: socket.socket) -> None:
        self.owner = owner
        self.socket = connected

    @classmethod
    def to_owner(cls, directory: Path) -> "Connection | None":
        if (owner := read_address(directory)) is None:
            return None
        endpoint = socket.socket(socket.AF_UNIX)
        endpoint.settimeout(None)  # Whatever default the program around us has set.
        if endpoint.connect_ex(owner.socket):
            endpoint.close()
            return None
        return cls(owner, endpoint)

    def ask(self, request: bytes) -> dict[str, Any] | KgError:
        """A refusal is returned and leaves the connection usable. Losing the owner raises `closing`."""
        try:
            self.socket.sendall(request + b"\n")
            with self.socket.makefile("rb") as lines:
                line = lines.readline()
        except OSError:
            raise closing() from None
        if not line.endswith(b"\n"):
            raise closing()
        answer = json.loads(line)
        if "error" not in answer:
            return dict(answer["reply"])
        if (error := KgError.from_json(answer)).details.get("closing"):
            raise error
        return error

    def close(self) -> None:
        hang_up(self.socket)
        self.socket.close()


def hang_up(endpoint: socket.socket) -> None:
    """Unlike closing, this also wakes a thread that is reading."""
    with suppress(OSError):
        endpoint.shutdown(socket.SHUT_RDWR)
