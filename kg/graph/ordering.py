"""`order_by`, and cursors that keep their place while records come and go."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, total_ordering

from pyoxigraph import Literal, NamedNode

from kg.filters.checks import Held
from kg.filters.fields import Field, Holds
from kg.filters.population import RecordType
from kg.filters.sources import Reader
from kg.graph.selecting import named_field, own_values, plain
from kg.model.errors import invalid, quoted
from kg.model.names import name_key
from kg.model.values import time_of
from kg.operations.arguments import foreign_cursor

Rank = tuple[float, float, str]
"""Numbers come before text, and each is compared with its like."""
Position = tuple[tuple[Rank | None, ...], str]

_TERM = re.compile(r"(?P<minus>-)?(?P<name>\S.*?)(?:\s+(?P<way>asc|desc))?", re.IGNORECASE | re.DOTALL)
_RECENCY = {"recency", "recent"}
_LATEST_FIRST = {"recency", "recency desc", "recorded_at desc"}
_RECALLED = {"timesrecalled", "recalled", "recallcount"}
_MOST_TERMS = 5
_RANKED_CHARACTERS = 200  # A cursor holds them.


@total_ordering
@dataclass(frozen=True)
class _Reversed:
    key: Rank | str

    def __lt__(self, other: "_Reversed") -> bool:
        return (other.key,) < (self.key,)


@dataclass(frozen=True)
class _Term:
    field: Field | None
    """None for the times recalled."""
    is_descending: bool


def is_latest_first(type: RecordType, text: str) -> bool:
    """True if ids alone give this order. An entity's id need not tell when it was recorded."""
    return type != "entity" and " ".join(text.lower().split()) in _LATEST_FIRST


class Order:
    def __init__(self, reader: Reader, type: RecordType, text: str, warnings: list[str]) -> None:
        self._reader = reader
        matches = [_TERM.fullmatch(part.strip()) for part in text.split(",")]
        if not all(matches) or len(matches) > _MOST_TERMS:
            raise invalid(
                f"order_by cannot be {quoted(text)}. Name up to {_MOST_TERMS} fields, as in: desk desc, name"
            )
        self._terms = [self._term(type, match, warnings) for match in matches if match]

    def _term(self, type: RecordType, match: re.Match[str], warnings: list[str]) -> _Term:
        key, way = name_key(match["name"]), "desc" if match["minus"] else (match["way"] or "").lower()
        name = "recorded_at" if key in _RECENCY else match["name"]
        field = None if key in _RECALLED else named_field(self._reader, type, name, warnings)
        return _Term(field, way == "desc" if way else key in _RECENCY | _RECALLED)

    def positions(
        self, records: set[NamedNode], recalled: Callable[[], Mapping[str, int]]
    ) -> dict[NamedNode, Position]:
        columns = [
            self._ranks(term.field, records, max if term.is_descending else min)
            if term.field
            else self._times_recalled(records, recalled())
            for term in self._terms
        ]
        return {iri: (tuple(column.get(iri) for column in columns), iri.value) for iri in records}

    def _ranks(
        self, field: Field, records: set[NamedNode], first: Callable[[list[Rank]], Rank]
    ) -> dict[NamedNode, Rank]:
        view = self._reader.view

        @cache
        def rank(value: Held) -> Rank:
            if field.holds == Holds.TIME and isinstance(value, Literal):
                return 0, time_of(value).timestamp(), ""
            shown = plain(view, field, value)
            if isinstance(shown, int | float):
                return 0, shown, ""
            return 1, 0, str(shown).casefold()[:_RANKED_CHARACTERS]

        return {
            record: first([rank(value) for value in own_values(view, field, record, values)])
            for record, values in field.values(self._reader, records).items()
        }

    def _times_recalled(self, records: set[NamedNode], counts: Mapping[str, int]) -> dict[NamedNode, Rank]:
        members = self._reader.with_members
        return {iri: (0, sum(counts.get(one.value, 0) for one in members([iri])), "") for iri in records}

    def key(self, position: Position) -> tuple[object, ...]:
        """A record that lacks a field comes last either way. Ties follow the first term's direction."""
        ranks, iri = position
        keys = [
            (rank is None, _Reversed(rank) if rank and term.is_descending else rank)
            for term, rank in zip(self._terms, ranks, strict=True)
        ]
        return *keys, _Reversed(iri) if self._terms[0].is_descending else iri

    def read_position(self, ranks: str, iri: str) -> Position:
        try:
            read = tuple(None if rank is None else _checked(*rank) for rank in json.loads(ranks))
        except (ValueError, TypeError, RecursionError):
            raise foreign_cursor() from None
        if len(read) != len(self._terms):
            raise foreign_cursor()
        return read, iri


def _checked(group: object, number: object, text: object) -> Rank:
    if isinstance(group, int) and isinstance(number, int | float) and isinstance(text, str):
        return group, number, text
    raise foreign_cursor()
