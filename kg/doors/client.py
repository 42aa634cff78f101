"""What a door that runs outside the owner's process needs in order to reach a store."""

from typing import Any, Protocol


class Client(Protocol):
    """Several threads may call at once. A refusal is raised as a `KgError`."""

    def call(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]: ...

    def close(self) -> None: ...
