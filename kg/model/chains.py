"""The closure of one transitive property, with the scopes that a reader needs for each pair in it."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from kg.model import limits
from kg.model.entailment import Node, spread
from kg.model.scopes import ScopeSet

Ways = frozenset[ScopeSet]
"""The least scope sets from which something follows: any one of them will do."""
NO_WAY: Ways = frozenset()
Pair = tuple[Node, Node]
_Links = dict[Node, dict[Node, Ways]]

_STEPS_PER_PAIR = 10
_MOST_WAYS = 32


class _TooLargeError(Exception):
    pass


def least(scope_sets: Iterable[ScopeSet]) -> Ways:
    found = set(scope_sets)
    return frozenset(one for one in found if not any(other < one for other in found))


class Chains:
    """A closure that would pass the limit is not kept at all, so that what is kept has no gaps."""

    def __init__(self) -> None:
        self._forward: _Links = {}
        self._backward: _Links = {}
        self._closure: _Links = {}
        self._implied = 0
        """Pairs in the closure, less links."""
        self._steps = 0
        self.is_too_large = False

    def links(self, start: Node, end: Node) -> bool:
        return end in self._forward.get(start, ())

    def ways(self, start: Node, end: Node) -> Ways:
        return self._closure[start].get(end, NO_WAY) if start in self._closure else NO_WAY

    def pairs(self) -> Iterator[Pair]:
        return ((start, end) for start, ends in self._closure.items() for end in ends)

    def update(self, links: Mapping[Pair, Ways]) -> list[Pair]:
        """Set these links, or with `NO_WAY` remove them. Returns the pairs whose ways have changed."""
        changed = [pair for pair, ways in links.items() if self._link(*pair, ways)]
        if not changed:
            return []
        revised: dict[Pair, Ways] = {}
        self._steps = 0
        try:
            self._revise(changed, revised)
        except _TooLargeError:
            dropped = list(self.pairs())
            self._closure, self.is_too_large = {}, True
            self._implied = -sum(map(len, self._forward.values()))
            return dropped
        self.is_too_large = False
        for (start, end), ways in revised.items():
            self._implied += _set(self._closure, start, end, ways)
        return list(revised)

    def _link(self, start: Node, end: Node, ways: Ways) -> bool:
        if self._forward.get(start, {}).get(end, NO_WAY) == ways:
            return False
        self._implied -= _set(self._forward, start, end, ways)
        _set(self._backward, end, start, ways)
        return True

    def _revise(self, changed: list[Pair], revised: dict[Pair, Ways]) -> None:
        size = self._implied
        most = limits.TRANSITIVE_PAIRS
        for pair, ways in self._recomputed(changed):
            if ways != (before := self.ways(*pair)):
                revised[pair] = ways
                size += bool(ways) - bool(before)
                # Pairs that go may only be met later, which makes the size exact only at the end.
                if size > most + max(0, self._implied):
                    raise _TooLargeError
        if size > most:
            raise _TooLargeError

    def _recomputed(self, changed: list[Pair]) -> Iterator[tuple[Pair, Ways]]:
        """Only a pair that starts before a changed link and ends after one can differ."""
        starts = spread((start for start, _ in changed), self._backward)
        ends = spread((end for _, end in changed), self._forward)
        if self.is_too_large:
            starts = set(self._forward)
        elif len(ends) < len(starts) and len(ends) * len(starts) <= limits.TRANSITIVE_PAIRS:
            for end in ends:
                found = self._walk(end, self._backward)
                yield from (((start, end), found.get(start, NO_WAY)) for start in starts)
            return
        for start in starts:
            found = dict.fromkeys(self._closure.get(start, ()), NO_WAY) | self._walk(start, self._forward)
            yield from (((start, end), ways) for end, ways in found.items())

    def _walk(self, origin: Node, links: _Links) -> dict[Node, Ways]:
        found = defaultdict(lambda: NO_WAY, links.get(origin, {}))
        waiting = deque(found)
        while waiting:
            node = waiting.popleft()
            so_far, onward = found[node], links.get(node, {})
            self._steps += len(onward)
            if self._steps > _STEPS_PER_PAIR * limits.TRANSITIVE_PAIRS:
                raise _TooLargeError
            for neighbor, ways in onward.items():
                if (better := _extended(known := found[neighbor], so_far, ways)) != known:
                    found[neighbor] = better
                    waiting.append(neighbor)
        return found


@lru_cache(maxsize=4096)
def _extended(known: Ways, so_far: Ways, link: Ways) -> Ways:
    ways = least([*known, *(first | second for first in so_far for second in link)])
    if len(ways) > _MOST_WAYS * len(link):
        raise _TooLargeError
    return ways


def _set(links: _Links, start: Node, end: Node, ways: Ways) -> int:
    """Returns by how many the links grew."""
    ends = links.setdefault(start, {})
    before = len(ends)
    if ways:
        ends[end] = ways
    else:
        ends.pop(end, None)
    if not ends:
        del links[start]
    return len(ends) - before
