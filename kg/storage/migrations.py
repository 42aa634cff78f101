"""Bringing a journal of an older format up to date, one format at a time."""

import logging
import shutil
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from kg.model.atomic import sync
from kg.model.errors import unavailable
from kg.storage.database import Database, stored_version
from kg.storage.layers import GRAPH, INDEX

log = logging.getLogger(__name__)

Step = Callable[[sqlite3.Connection], object]
"""It runs inside a transaction, so it must not commit, which `executescript` does."""

STEPS: Sequence[Step] = ()
"""The first takes format 1 to 2, and so on. One that has been released never changes."""


def migrate(path: Path, back_up: Callable[[int], Path], steps: Sequence[Step] = STEPS) -> None:
    """`back_up` is given the present format. Each step commits together with the format that it reaches."""
    found = format_of(path)
    if not 0 < found <= len(steps):
        return
    backup = back_up(found)
    drop_layers(path.parents[1])
    with closing(Database(path, durable=True)) as database:
        for reached, step in enumerate(steps[found - 1 :], found + 1):
            try:
                with database.transaction() as sql:
                    step(sql)
                    sql.execute(f"PRAGMA user_version = {reached}")
            except Exception as error:
                raise unavailable(
                    f"{path} cannot be upgraded to format {reached}: {error}. It is whole, in format "
                    f"{reached - 1}. Start kg again, or restore {backup} with the version of kg that you had."
                ) from error
    log.warning("The journal went from format %d to %d. Delete %s once all is well", found, reached, backup)


def drop_layers(directory: Path) -> None:
    """A step may rewrite quads. They go first, so that no crash leaves them beside an upgraded journal."""
    try:
        for layer in (GRAPH, INDEX):
            with suppress(FileNotFoundError):
                shutil.rmtree(directory / layer)
        sync(directory)
    except OSError as error:
        raise unavailable(
            f"The journal was not upgraded, since the graph and the index in {directory} cannot be deleted "
            f"to be made anew: {error}. Check their permissions, and start kg again."
        ) from error


def format_of(path: Path) -> int:
    """0 also for a file that cannot be read: opening it as a journal says what is wrong."""
    try:
        return stored_version(path) if path.exists() else 0
    except sqlite3.DatabaseError:
        return 0
