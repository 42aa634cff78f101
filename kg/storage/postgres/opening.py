"""The way into this package, which can be imported without psycopg."""

from pathlib import Path
from typing import TYPE_CHECKING

from kg.model.errors import invalid, unavailable

if TYPE_CHECKING:
    from kg.storage.postgres.backend import PostgresBackend


def open_postgres(directory: Path, url: str) -> "PostgresBackend":
    if not url.startswith(("postgresql://", "postgres://")):
        raise invalid("The journal must be a URL such as postgresql://kg@db.example.org/kg.")
    try:
        from kg.storage.postgres.backend import PostgresBackend
    except ImportError as error:
        raise unavailable(
            f"A journal in PostgreSQL needs psycopg ({error}). Install kg with its postgres extra."
        ) from None
    return PostgresBackend(directory, url)
