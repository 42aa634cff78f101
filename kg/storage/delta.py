"""Quads to remove and quads to add."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from pyoxigraph import BlankNode, NamedNode, Quad

_PLACE_OF = attrgetter("graph_name", "subject")


class Place(NamedTuple):
    """One subject in one graph."""

    graph: NamedNode
    subject: NamedNode | BlankNode


@dataclass
class Delta:
    """No quad is in both. The dicts serve as sets that keep their order."""

    added: dict[Quad, None] = field(default_factory=dict)
    removed: dict[Quad, None] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    def __len__(self) -> int:
        return len(self.added) + len(self.removed)

    def add(self, quads: Iterable[Quad]) -> None:
        _move(dict.fromkeys(quads), self.added, self.removed)

    def remove(self, quads: Iterable[Quad]) -> None:
        _move(dict.fromkeys(quads), self.removed, self.added)

    def follow_with(self, later: "Delta") -> None:
        _move(later.removed, self.removed, self.added)
        _move(later.added, self.added, self.removed)

    def inverse(self) -> "Delta":
        return Delta(added=self.removed, removed=self.added)

    def by_place(self) -> dict[Place, "Delta"]:
        parts: defaultdict[tuple[object, object], Delta] = defaultdict(Delta)
        for place, quads in groupby(self.removed, _PLACE_OF):
            parts[place].removed.update(dict.fromkeys(quads))
        for place, quads in groupby(self.added, _PLACE_OF):
            parts[place].added.update(dict.fromkeys(quads))
        return {Place._make(place): part for place, part in parts.items()}


Edits = Mapping[Place, Delta]


def net_effect(edits: Iterable[Delta]) -> Delta:
    net = Delta()
    for edit in edits:
        net.follow_with(edit)
    return net


def _move(moved: dict[Quad, None], into: dict[Quad, None], out_of: dict[Quad, None]) -> None:
    into.update(moved)
    if out_of:
        for quad in moved:
            out_of.pop(quad, None)
