"""What every connector gives."""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from pathlib import Path

from kg.model.settings import Settings
from kg.sources.interruption import Interruption
from kg.sources.items import Item


@dataclass(frozen=True)
class Reading:
    """What a connector is given for one run."""

    settings: Settings
    path: Path
    """Permitted, and after symlinks. It means nothing to a connector that takes none."""
    watermark: str | None
    warn: Callable[[str], None]
    skip: Callable[[str, str], None]
    """Takes the id of an item that cannot be read, and why."""
    interruption: Interruption


@dataclass(frozen=True)
class Feed:
    items: Iterable[Item]
    """From the watermark on, in an order that is the same every time. Each is read when it is reached."""
    total: int
    present: Container[str] | None = None
    """The ids of all that the stream holds, if that can be known. The rest has left it."""


@dataclass(frozen=True)
class Connector:
    name: str
    description: str
    path_help: str | None
    """What its path names; None if it takes none."""
    check: Callable[[Settings, Path], object]
    """Raises at once what a job would fail on, as far as that is quick to find."""
    read: Callable[[Reading], Feed]
    ids_are_global: bool = False
    """Then the same item in another export is known again."""
