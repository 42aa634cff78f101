"""A user's SELECT on a private SQLite database in memory. This runs in a worker."""

import math
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from kg.model import limits
from kg.model.errors import KgError, invalid, too_large
from kg.model.sql_columns import SQL_COLUMNS

Tables = Mapping[str, Sequence[Sequence[Any]]]

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_REFUSED_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_ONLY_SELECT = "sql runs one SELECT, and cannot write, attach, use pragmas or load extensions."
_PUNCTUATION_PER_CELL = 3


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[list[Any]]
    truncated: bool


def run_select(query: str, tables: Tables, most_rows: int, most_characters: int) -> Result:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        _fill(database, tables)
        _lock(database)
        try:
            cursor = database.execute(query.removeprefix("\ufeff"))
            if cursor.description is None:
                raise invalid(_ONLY_SELECT)
            rows, truncated = _bounded(cursor, most_rows, most_characters)
            return Result([column[0] for column in cursor.description], rows, truncated)
        except (sqlite3.DataError, MemoryError):
            raise too_large("The query made a value that is too large. Make it smaller.") from None
        except (sqlite3.Error, ValueError) as error:
            raise _refusal(str(error)) from None


def _fill(database: sqlite3.Connection, tables: Tables) -> None:
    database.execute("PRAGMA temp_store = MEMORY")  # A large sort would otherwise spill into a file.
    database.execute("BEGIN")
    for name, columns in SQL_COLUMNS.items():
        # With no type, `value` keeps the number 3 and the text "3" apart.
        database.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
        database.executemany(
            f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", tables.get(name, ())
        )
    database.execute("COMMIT")


def _lock(database: sqlite3.Connection) -> None:
    # SQLite declares these tables at their first use, which the authorizer would take for a write.
    database.execute("SELECT 1 FROM json_each('1'), json_tree('1')").fetchall()
    database.execute("PRAGMA query_only = ON")
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.REQUEST_BYTES)
    database.set_authorizer(_authorize)
    database.text_factory = lambda raw: raw.decode(errors="replace")


def _authorize(action: int, _: str | None, name: str | None, *__: str | None) -> int:
    is_refused = action == sqlite3.SQLITE_FUNCTION and name in _REFUSED_FUNCTIONS
    return sqlite3.SQLITE_OK if action in _READING and not is_refused else sqlite3.SQLITE_DENY


def _bounded(rows: Iterable[Sequence[Any]], most_rows: int, room: int) -> tuple[list[list[Any]], bool]:
    kept: list[list[Any]] = []
    for row in ([_cell(value) for value in values] for values in rows):
        size = sum(len(str(cell)) + _PUNCTUATION_PER_CELL for cell in row)
        if size > room and not kept:  # No row at all would say nothing.
            share = room // len(row)
            return [
                [one[:share] + "…" if isinstance(one, str) and len(one) > share else one for one in row]
            ], True
        if len(kept) == most_rows or size > room:
            return kept, True
        room -= size
        kept.append(row)
    return kept, False


def _cell(value: Any) -> Any:
    """JSON has no bytes and no infinity."""
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _refusal(reason: str) -> KgError:
    tables = "; ".join(f"{name}({', '.join(columns)})" for name, columns in SQL_COLUMNS.items())
    return invalid(
        f"SQLite refused the query: {reason[:300].rstrip('.')}. {_ONLY_SELECT} The tables are {tables}."
    )
