"""The closure of one transitive property, with the scopes that a reader needs for each pair in it."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from kg.model import limits
from kg.model.entailment import Node, spread
from kg.model.scopes import ScopeSet

Ways = frozenset[ScopeSet]
"""The least scope sets from which something follows: any one of them will do."""
NO_WAY: Ways = frozenset()
Pair = tuple[Node, Node]
_Row = dict[int, Ways]
_Links = dict[int, _Row]

_MOST_STEPS = 5_000_000
_MOST_WAYS = 32


class _TooLargeError(Exception):
    pass


def least(scope_sets: Iterable[ScopeSet]) -> Ways:
    found = set(scope_sets)
    return frozenset(one for one in found if not any(other < one for other in found))


class Chains:
    """A closure that would pass the limit is not kept at all, so that what is kept has no gaps.

    Nodes are numbered, since hashing one of Oxigraph's terms costs more than all the rest of a step.
    """

    def __init__(self, limit: int = limits.TRANSITIVE_PAIRS) -> None:
        self._limit = limit
        self._nodes: list[Node] = []
        self._numbers: dict[Node, int] = {}
        self._forward: _Links = {}
        self._backward: _Links = {}
        self._closure: _Links = {}
        self._links = self._pairs = self._steps = 0
        self.is_too_large = False

    @property
    def scopes(self) -> ScopeSet:
        """Whoever holds them reads every link."""
        used = {ways for row in self._forward.values() for ways in row.values()}
        return frozenset().union(*frozenset().union(*used))

    def links(self, start: Node, end: Node) -> bool:
        return bool(self._look_up(self._forward, start, end))

    def ways(self, start: Node, end: Node) -> Ways:
        return self._look_up(self._closure, start, end)

    def _look_up(self, links: _Links, start: Node, end: Node) -> Ways:
        row = links.get(self._numbers.get(start, -1))
        return row.get(self._numbers.get(end, -1), NO_WAY) if row else NO_WAY

    def pairs(self) -> Iterator[Pair]:
        return self._pairs_in(self._closure)

    def _pairs_in(self, links: _Links) -> Iterator[Pair]:
        return ((self._nodes[start], self._nodes[end]) for start, row in links.items() for end in row)

    def update(self, links: Mapping[Pair, Ways]) -> Iterator[Pair]:
        """Set these links, or with `NO_WAY` remove them. Gives the pairs whose ways have changed."""
        changed = []
        for pair, ways in links.items():
            if self._look_up(self._forward, *pair) != ways:
                start, end = map(self._number, pair)
                self._links += _set(self._forward, start, {end: ways})
                _set(self._backward, end, {start: ways})
                changed.append((start, end))
        try:
            return self._pairs_in(self._follow(changed) if changed else {})
        except _TooLargeError:
            dropped, self._closure, self._pairs, self.is_too_large = self._closure, {}, 0, True
            return self._pairs_in(dropped)

    def _number(self, node: Node) -> int:
        if node not in self._numbers:
            self._numbers[node] = len(self._nodes)
            self._nodes.append(node)
        return self._numbers[node]

    def _follow(self, changed: list[tuple[int, int]]) -> _Links:
        """Returns what that changes in the closure."""
        revised: _Links = {}
        room, added, removed, self._steps = self._limit + self._links, 0, 0, 0
        for start, row in self._recomputed(changed):
            before = self._closure.get(start, {})
            if news := {end: ways for end, ways in row.items() if ways != before.get(end, NO_WAY)}:
                revised[start] = news
                added += sum(end not in before for end in news)
                removed += sum(not ways for ways in news.values())
                if added > room:
                    raise _TooLargeError
        if self._pairs + added - removed > room:
            raise _TooLargeError
        for start, news in revised.items():
            self._pairs += _set(self._closure, start, news)
        self.is_too_large = False
        return revised

    def _recomputed(self, changed: list[tuple[int, int]]) -> Iterator[tuple[int, _Row]]:
        """Only a pair that starts before a changed link and ends after one can differ."""
        starts = spread((start for start, _ in changed), self._backward)
        ends = spread((end for _, end in changed), self._forward)
        if not self.is_too_large and len(ends) < len(starts) and len(ends) * len(starts) <= self._limit:
            found = {end: self._walk(end, self._backward) for end in ends}
            for start in starts:
                yield start, {end: found[end].get(start, NO_WAY) for end in ends}
        else:
            for start in self._forward if self.is_too_large else starts:
                gone = dict.fromkeys(self._closure.get(start, ()), NO_WAY)
                yield start, gone | self._walk(start, self._forward)

    def _walk(self, origin: int, links: _Links) -> _Row:
        found = dict(links.get(origin, ()))
        waiting, steps = deque(found), self._steps
        while waiting:
            if (node := waiting.popleft()) not in links:
                continue
            so_far = found[node]
            for neighbor, ways in links[node].items():
                if (better := _extended(known := found.get(neighbor, NO_WAY), so_far, ways)) != known:
                    found[neighbor] = better
                    waiting.append(neighbor)
            # In a dense graph few pairs can take very many steps.
            if (steps := steps + len(links[node])) > _MOST_STEPS:
                raise _TooLargeError
        self._steps = steps
        return found


@lru_cache(maxsize=4096)
def _extended(known: Ways, so_far: Ways, link: Ways) -> Ways:
    ways = least([*known, *(first | second for first in so_far for second in link)])
    if len(ways) > _MOST_WAYS * len(link):
        raise _TooLargeError
    return ways


def _set(links: _Links, start: int, news: _Row) -> int:
    """Returns by how many the links grew."""
    row = links.setdefault(start, {})
    before = len(row)
    row.update(news)
    for end in [end for end, ways in news.items() if not ways]:
        del row[end]
    if not row:
        del links[start]
    return len(row) - before
