"""Where the parts of a store lie that cannot be made again: its journal, blobs and users' jobs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from kg.storage.blobs import BlobFolder, Blobs, Naming, stored_blobs
from kg.storage.dumps import Dump
from kg.storage.job_table import JobTable
from kg.storage.journal import Journal
from kg.storage.layers import BLOBS, JOURNAL, STATE
from kg.storage.migrations import migrate

COMMITS, AUDIT, JOBS = f"{JOURNAL}/journal", f"{JOURNAL}/audit", f"{STATE}/jobs"
"""Databases, by their paths in the data directory without `.sqlite`, which are their names in a backup."""

BackUp = Callable[["Backend", int], Path]
"""Backs up a store of this format that nothing has open, and returns the file."""


def database_file(directory: Path, database: str) -> Path:
    return directory / f"{database}.sqlite"


class Backend:
    """In the data directory."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.journal_file = database_file(directory, COMMITS)
        self.audit_file = database_file(directory, AUDIT)
        self.jobs_file = database_file(directory, JOBS)

    def upgrade(self, back_up: BackUp) -> None:
        """Bring a journal of an older format up to date, before it is opened."""
        migrate(self.journal_file, partial(back_up, self))

    def open_journal(self, base: str | None) -> Journal:
        self.journal_file.parent.mkdir(exist_ok=True)
        return Journal(self.journal_file, base)

    def open_blobs(self, reserve: int, naming: Naming) -> Blobs:
        return BlobFolder(self.directory / BLOBS, reserve, naming)

    def shared_jobs(self) -> JobTable | None:
        return None

    def dump(self, file: Path) -> Dump:
        """Of the journal's file or the jobs'."""
        return Dump(file)

    def blobs_of(self, journal: Dump) -> Iterator[tuple[str, bytes]]:
        """At least those that it names, with their digests, provided that none was swept since."""
        for digest in stored_blobs(self.directory / BLOBS):
            with suppress(FileNotFoundError):
                yield digest, (self.directory / BLOBS / digest).read_bytes()

    def stop_waiting(self) -> None:
        """This server is about to stop, so whatever waits for another server is to fail."""

    def close(self) -> None:
        pass
