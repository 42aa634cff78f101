"""What a door that runs outside the owner's process needs in order to reach a store."""

import json
from typing import Any, Protocol

from kg.doors.cancellation import Cancellation
from kg.model import limits
from kg.model.json_text import request_too_large


class Client(Protocol):
    """Several threads may call at once. A refusal is raised as a `KgError`."""

    def call(
        self, operation: str, arguments: dict[str, Any], cancellation: Cancellation | None = None
    ) -> dict[str, Any]: ...

    def close(self) -> None: ...


def encode(message: dict[str, Any]) -> bytes:
    """One line of JSON. Broken Unicode travels too, so that the server can say where it is."""
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def encode_request(message: dict[str, Any]) -> bytes:
    if len(request := encode(message)) > limits.REQUEST_BYTES:
        raise request_too_large()
    return request
