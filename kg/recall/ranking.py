"""One order from all lanes: the weighted sum of their z-scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kg.recall.lanes import Lane, Search
from kg.storage.passages import Ids, Scores

_UNRELATED_PASSAGES = 10
"""A lane's statistics count this many more passages that score 0, so that even one note has a spread."""


@dataclass(frozen=True)
class LaneScores:
    lane: Lane
    raw: Scores
    share: Scores


class Ranking:
    """A place is an index into the search's `among`."""

    def __init__(self, search: Search, lanes: Sequence[Lane]) -> None:
        self.lanes = [
            LaneScores(lane, raw, lane.weight * z_scores(raw))
            for lane in lanes
            if (raw := lane.score(search)) is not None
        ]
        self.scores: Scores = np.zeros(len(search.among), np.float32)
        self._matches = np.zeros(len(search.among), np.bool_)
        for one in self.lanes:
            self.scores += one.share
            self._matches |= one.raw > one.lane.matches_above

    def best_first(self, page: int) -> Iterator[Ids]:
        """The places of all matches, in growing pages. Of equal scores the later passage comes first."""
        left = np.flatnonzero(self._matches)[::-1]
        while len(left):
            scores, cut = self.scores[left], max(len(left) - page, 0)
            best = scores >= np.partition(scores, cut)[cut]
            places = left[best][np.argsort(-scores[best], kind="stable")]
            yield from (places[start : start + page] for start in range(0, len(places), page))
            left, page = left[~best], 4 * page


def z_scores(raw: Scores) -> Scores:
    """How far each score stands out from the others. NaN becomes 0, which neither helps nor harms."""
    unknown = np.isnan(raw)
    sample = np.concatenate([raw[~unknown], np.zeros(_UNRELATED_PASSAGES, np.float32)])
    scores: Scores = (raw - sample.mean()) / (sample.std() or np.float32(1))
    scores[unknown] = 0
    return scores
