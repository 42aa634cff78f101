"""When each of several claims about one subject and predicate holds.

Claims rank by their start, then by the order in which they were asserted. A claim holds at an instant
if it was stated for that instant, has not been ended, and no rival of higher rank was stated for it too.
A rival is a claim of the same value, or an exclusive one. Every rule about single values follows:
back-filled history ranks low, a bounded value cuts a hole, and an ended rival still keeps the place
that it took. One that was ended before it began takes none, and a withdrawn claim is simply left out.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime

from kg.model.times import BEGINNING, FOREVER, format_time, parse_time


@dataclass(frozen=True, order=True, slots=True)
class Interval:
    """Half open: the start is inside, the end is not."""

    start: datetime
    end: datetime = FOREVER

    @classmethod
    def parse(cls, text: str) -> "Interval":
        start, _, end = text.partition("/")
        return cls(parse_time(start), FOREVER if end == ".." else parse_time(end))

    def __str__(self) -> str:
        """ISO 8601, with `..` for an open end."""
        return f"{format_time(self.start)}/{format_time(self.until) if self.until else '..'}"

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment < self.end

    @property
    def is_empty(self) -> bool:
        return self.start >= self.end

    @property
    def until(self) -> datetime | None:
        return None if self.end == FOREVER else self.end

    def overlaps(self, other: "Interval") -> bool:
        return max(self.start, other.start) < min(self.end, other.end)

    def without(self, holes: Iterable["Interval"]) -> list["Interval"]:
        """What is left of this interval outside `holes`, in order."""
        left, start = [], self.start
        for hole in sorted(hole for hole in holes if not hole.is_empty):
            left.append(Interval(start, min(hole.start, self.end)))
            start = max(start, hole.end)
        left.append(Interval(start, self.end))
        return [piece for piece in left if not piece.is_empty]


ALWAYS = Interval(BEGINNING)


@dataclass(frozen=True, slots=True)
class Claim:
    id: str
    value: Hashable
    stated: Interval
    commit: int
    exclusive: bool
    ended: datetime = FOREVER
    gaps: tuple[Interval, ...] = ()
    """Places that were taken from it by rivals that have since been erased."""

    @property
    def rank(self) -> tuple[datetime, int, str]:
        return self.stated.start, self.commit, self.id

    @property
    def is_void(self) -> bool:
        return self.ended <= self.stated.start


def periods(claims: Iterable[Claim]) -> dict[str, list[Interval]]:
    """The intervals in which each claim holds, by claim id."""
    held = {}
    taken_from_all: list[Interval] = []
    taken_from_equals: defaultdict[Hashable, list[Interval]] = defaultdict(list)
    for claim in sorted(claims, key=lambda claim: claim.rank, reverse=True):
        taken = taken_from_equals[claim.value]
        alive = Interval(claim.stated.start, min(claim.stated.end, claim.ended))
        held[claim.id] = alive.without([*taken_from_all, *taken, *claim.gaps])
        if not claim.is_void:
            _take(taken_from_all if claim.exclusive else taken, claim.stated)
    return held


def barrier(claims: Iterable[Claim]) -> Claim | None:
    """The highest open-ended exclusive claim. Nothing that ranks above it can affect what ranks below."""
    walls = (
        claim for claim in claims if claim.exclusive and claim.stated.end == FOREVER and not claim.is_void
    )
    return max(walls, key=lambda claim: claim.rank, default=None)


def _take(taken: list[Interval], interval: Interval) -> None:
    """Add to a union of intervals that is kept latest first. Intervals arrive in that order too."""
    end = interval.end
    while taken and taken[-1].start <= end:
        end = max(end, taken.pop().end)
    taken.append(Interval(interval.start, end))
