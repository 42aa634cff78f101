"""What check, rebuild and compact share: a replay of the journal, if the disk has room for one."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from kg.model import limits
from kg.model.errors import unavailable
from kg.operations.call import Call, Services
from kg.storage.layers import GRAPH, INDEX, JOURNAL, bytes_under
from kg.storage.maintenance import Maintenance


def maintaining(call: Call) -> AbstractContextManager[Maintenance]:
    def go_on() -> None:
        if call.abandoned.is_set():
            raise unavailable(
                "It was stopped, since its client left or the server is stopping. Run it again."
            )

    _require_room(call.services)
    return call.services.store.maintaining(go_on)


def _require_room(services: Services) -> None:
    directory = services.store.directory
    needed = services.settings.disk_reserve_mb * limits.MIB
    needed += max(bytes_under(directory / layer) for layer in (GRAPH, INDEX, JOURNAL))
    if (free := shutil.disk_usage(directory).free) < needed:
        raise unavailable(
            f"Nothing was changed: this needs {needed // 1024} KiB on the disk, and {free // 1024} KiB are "
            "free. Free disk space and try again."
        )


@contextmanager
def reporting_disk_errors(task: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise unavailable(
            f"The {task} did not finish ({error}). Nothing is lost: remove the cause and run it again."
        ) from error


def last_commit(services: Services) -> str | None:
    number = services.store.last_commit.number
    return f"commits/{number}" if number else None
