from collections.abc import Iterator
from typing import Any

from kg.doors.cli.terminal import outline


def lay_out(operation: str, reply: dict[str, Any]) -> Iterator[str]:
    return outline(reply)
