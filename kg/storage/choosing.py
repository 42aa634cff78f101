"""Which back end a data directory has. One that has followed PostgreSQL goes on doing so."""

from pathlib import Path

from kg.storage.backend import Backend
from kg.storage.layers import FOLLOWED
from kg.storage.postgres.opening import open_postgres


def open_backend(directory: Path, journal: str | None) -> Backend:
    if journal is None and (directory / FOLLOWED).exists():
        journal = (directory / FOLLOWED).read_text(encoding="utf-8").strip()
    if journal is None:
        return Backend(directory)
    return open_postgres(directory, journal)
