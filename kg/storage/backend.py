"""Where the parts of a store lie that cannot be made again: its journal, blobs and users' jobs."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kg.storage.blobs import BlobFolder, Blobs, Naming, stored_blobs
from kg.storage.dumps import Dump
from kg.storage.job_table import JobTable
from kg.storage.journal import Journal
from kg.storage.layers import BLOBS, JOURNAL, STATE


class Backend:
    """In the data directory."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.journal_file = directory / JOURNAL / "journal.sqlite"
        self.jobs_file = directory / STATE / "jobs.sqlite"

    def open_journal(self, base: str | None) -> Journal:
        self.journal_file.parent.mkdir(exist_ok=True)
        return Journal(self.journal_file, base)

    def take_over(self) -> None:
        """Move in the store that lies whole in the directory. Refused if one is here already."""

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
