"""What the indexes hold for a record, and the table of it that searches filter on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import NamedNode

from kg.model.scopes import ScopeSet
from kg.model.timeline import Interval
from kg.storage.graphs import scopes_key

Ids = NDArray[np.int64]
Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Entry:
    """One record in one scope set. With no texts and no names it is taken out of the indexes."""

    iri: NamedNode
    scopes: ScopeSet
    type: str = ""
    texts: Sequence[str] = ()
    names: Sequence[str] = ()
    span: Interval | None = None
    """From its first active instant to its last; None if time does not limit it."""


@dataclass(frozen=True)
class Passage:
    id: int
    iri: NamedNode
    scopes: ScopeSet
    position: int
    text: str


_COLUMNS = np.dtype(
    [("record", "i8"), ("scopes", "i4"), ("type", "i4"), ("length", "f4"), ("start", "f8"), ("end", "f8")]
)
PassageRow = tuple[int, str, str, str, int, float, float]


class PassageTable:
    """The passages' attributes in memory, one row for each id. A row whose `scopes` is 0 is vacant."""

    def __init__(self) -> None:
        self.rows = np.zeros(1024, _COLUMNS)
        self._codes: dict[str, int] = {}

    def put(self, rows: Iterable[PassageRow]) -> None:
        for id, iri, scopes, type, length, start, end in rows:
            if id >= len(self.rows):
                self.rows = np.concatenate([self.rows, np.zeros(id, _COLUMNS)])
            self.rows[id] = (hash(iri), self._code(scopes), self._code(type), length, start, end)

    def vacate(self, ids: Sequence[int]) -> None:
        self.rows["scopes"][list(ids)] = 0

    def select(
        self, scope_sets: Iterable[ScopeSet], types: Iterable[str] | None, during: Interval | None
    ) -> Ids:
        chosen = self._among("scopes", map(scopes_key, scope_sets))
        if types is not None:
            chosen &= self._among("type", types)
        if during is not None:
            chosen &= (self.rows["start"] <= during.end.timestamp()) & (
                self.rows["end"] >= during.start.timestamp()
            )
        return np.flatnonzero(chosen)

    def count_records(self, ids: Ids) -> int:
        return len(np.unique(self.rows["record"][ids]))

    def _among(self, column: str, values: Iterable[str]) -> NDArray[np.bool_]:
        wanted = np.zeros(len(self._codes) + 1, np.bool_)
        wanted[[self._codes[value] for value in values if value in self._codes]] = True
        return wanted.take(self.rows[column])

    def _code(self, value: str) -> int:
        return self._codes.setdefault(value, len(self._codes) + 1)
