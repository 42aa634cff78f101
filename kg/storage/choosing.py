"""Which back end a data directory has. One that has followed PostgreSQL goes on doing so."""

from pathlib import Path

from kg.model.errors import invalid, unavailable
from kg.storage.backend import Backend
from kg.storage.layers import FOLLOWED


def open_backend(directory: Path, journal: str | None) -> Backend:
    if journal is None and (directory / FOLLOWED).exists():
        journal = (directory / FOLLOWED).read_text(encoding="utf-8").strip()
    if journal is None:
        return Backend(directory)
    if not journal.startswith(("postgresql://", "postgres://")):
        raise invalid("The journal must be a URL such as postgresql://kg@db.example.org/kg.")
    try:
        from kg.storage.postgres.backend import PostgresBackend
    except ImportError as error:
        raise unavailable(
            f"A journal in PostgreSQL needs psycopg ({error}). Install kg with its postgres extra."
        ) from None
    return PostgresBackend(directory, journal)
