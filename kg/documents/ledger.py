"""What each file held when it last agreed with its document. It tells which side has changed since."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from kg.model.scopes import ScopeSet
from kg.storage.database import open_disposable
from kg.storage.graphs import scopes_from_key, scopes_key

_VERSION = 1
_SCHEMA = """
CREATE TABLE store (id TEXT, last_commit INTEGER);
INSERT INTO store VALUES ('', 0);
CREATE TABLE files (
    scopes TEXT, key TEXT, file TEXT, path TEXT, iri TEXT, digest TEXT, stamp TEXT, PRIMARY KEY (scopes, key)
)
"""


class Agreed(NamedTuple):
    file: str
    """As it is spelt on the disk, which may differ from the document's `path` in case."""
    path: str
    iri: str
    digest: str
    stamp: str


class Ledger:
    """Callers take turns."""

    def __init__(self, path: Path, store_id: str, last_commit: int) -> None:
        self._database = open_disposable(path, _SCHEMA, _VERSION)
        self._store_id = store_id
        self._unsaved: dict[tuple[ScopeSet, str], Agreed | None] = {}
        [(known_id, known_commit)] = self._database.rows("SELECT id, last_commit FROM store")
        # With another journal, or an older copy, a file whose document is missing is the only copy left.
        if known_id and (known_id != store_id or known_commit > last_commit):
            self._database.rows("DELETE FROM files")
        self.files: defaultdict[ScopeSet, dict[str, Agreed]] = defaultdict(dict)
        for scopes, key, *agreed in self._database.rows("SELECT * FROM files"):
            self.files[scopes_from_key(scopes)][key] = Agreed(*agreed)

    def note(self, scopes: ScopeSet, key: str, agreed: Agreed | None) -> None:
        if self.files[scopes].get(key) != agreed:
            self._unsaved[scopes, key] = agreed
            if agreed:
                self.files[scopes][key] = agreed
            else:
                del self.files[scopes][key]

    def save(self, last_commit: int) -> None:
        if not self._unsaved:
            return
        with self._database.transaction() as sql:
            sql.execute("UPDATE store SET id = ?, last_commit = ?", (self._store_id, last_commit))
            for (scopes, key), agreed in self._unsaved.items():
                sql.execute("DELETE FROM files WHERE scopes = ? AND key = ?", (scopes_key(scopes), key))
                if agreed:
                    sql.execute(
                        "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", (scopes_key(scopes), key, *agreed)
                    )
        self._unsaved.clear()

    def close(self) -> None:
        self._database.close()
