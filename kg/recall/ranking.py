"""One order from all lanes: the sum of their shares, scaled by what feedback has taught."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pyoxigraph import NamedNode

from kg.recall import lanes, weights
from kg.recall.context_lane import context
from kg.recall.graph_lane import graph
from kg.recall.hits import HitReader
from kg.recall.lanes import Lane
from kg.recall.nearness import nearness
from kg.recall.relatedness import is_related
from kg.recall.search import Search
from kg.recall.time_lane import time
from kg.storage.passages import Mask, Passage, Scores

Mode = Literal[
    "hybrid", "lexical", "semantic", "facts", "neighborhood", "temporal", "summaries", "rules", "session"
]

_STRANGERS_PER_PREDICATE = 3
_CLOSE_TO_BEST = 0.9


class Ranking:
    def __init__(
        self, search: Search, reader: HitReader, mode: Mode, hops: int, near: NamedNode | None
    ) -> None:
        self._search, self._reader = search, reader
        self.lanes: dict[str, Lane] = {}
        self.scores: Scores = search.index.zeros()
        self.matches: Mask = np.zeros(len(self.scores), np.bool_)
        self._strangers = self.matches.copy()
        if not near and not is_related(search):
            return
        if mode == "lexical":
            self._add(lanes.keywords(search))
        elif mode == "semantic" and search.cosines is not None:
            self._add(lanes.vectors(search))
        else:
            self._add_all_lanes(hops, names_are_texts=mode == "rules")
        if near:
            self._add_nearness(near, hops)
        if mode == "neighborhood":
            self._keep_the_neighborhood(near, hops)

    def _add(self, lane: Lane | None) -> None:
        if lane:
            self.lanes[lane.name] = lane
            self.scores += lane.share
            if lane.matches is not None:
                self.matches |= lane.matches

    def _add_all_lanes(self, hops: int, *, names_are_texts: bool) -> None:
        search = self._search
        keywords, vectors = lanes.keywords(search), lanes.vectors(search)
        for lane in (keywords, vectors, lanes.names(search), context(search, keywords, vectors)):
            self._add(lane)
        if not names_are_texts:
            self.matches &= ~self._chance_entities()
        self._add(lanes.substance(search))
        self._add(time(search, self.scores * self.matches))
        self._add(graph(search, self._reader, self.scores, self.matches, hops))
        if len(search.entities):
            self._strangers = search.index.of_type("fact") & ~self._connected()

    def _chance_entities(self) -> Mask:
        """A bare name is a little like any question, and `Team Atlas` shares a word with every other team."""
        search = self._search
        held = np.zeros(len(self.scores), np.int8)
        for term in search.terms:
            held[term.ids] += 1
        sound = held > bool(len(search.entities))
        for name in search.names:
            sound[name.holders] = sound[name.entities] = True
        if vectors := self.lanes.get("vectors"):
            sound |= vectors.share >= _CLOSE_TO_BEST * weights.LANES["vectors"]
        return search.index.of_type("entity") & ~sound

    def _connected(self) -> Mask:
        """What is about a name in the question, or follows from it by a link that is not a hub's."""
        connected = (self.lanes["names"].raw > 0) | (self.lanes["graph"].raw > weights.LINK_ALONE / 2)
        for term in self._search.terms:
            connected[term.ids] |= term.is_name
        return connected

    def _add_nearness(self, centre: NamedNode, hops: int) -> None:
        raw = nearness(self._search, self._reader, [centre], self.scores, hops)
        if self._search.topic:
            self._add(Lane("near", raw, raw * self.scores * np.float32(weights.NEAR)))
        else:  # With a centre, `What do we know?` is a whole question.
            self._add(Lane("near", raw, raw * np.float32(weights.NEAR), raw == 1))
        self._strangers &= raw == 0

    def _keep_the_neighborhood(self, near: NamedNode | None, hops: int) -> None:
        if not near:
            raw = nearness(self._search, self._reader, self._centres(), self.scores, hops)
            self._add(Lane("near", raw, raw * np.float32(weights.NEAR)))
        self.matches = self.lanes["near"].raw > 0
        self._strangers[:] = False

    def _centres(self) -> list[NamedNode]:
        """The entities that the question names, or else the entity or the ends of the fact that fits best."""
        index = self._search.index
        if len(self._search.entities):
            return [passage.iri for passage in index.passages(self._search.entities)]
        for passage in self.best_first(~index.of_type("note"), 1):
            if self._reader.read(passage):
                return self._reader.ends(passage) or [passage.iri]
        return []

    def _candidates(self, wanted: Mask) -> Mask:
        """The far end of a fact that answers is a hit only where the fact, which names it, cannot be one."""
        index = self._search.index
        if "graph" in self.lanes and not (wanted & index.of_type("fact")).any():
            return wanted & (self.matches | ((self.lanes["graph"].raw > 0) & index.of_type("entity")))
        return wanted & self.matches

    def learned_score(self, id: int) -> float:
        return float(self.scores[id] * (0.5 + self._search.index.table["learned"][id]))

    def best_first(self, wanted: Mask, page: int) -> Iterator[Passage]:
        """All matches, read in growing pages, less the crowds of facts that only resemble the answer."""
        table = self._search.index.table
        left = self.scores * (0.5 + table["learned"]) * self._candidates(wanted)
        crowds: Counter[int] = Counter()
        while len(ids := self._search.best(left, page)):
            left[ids], page = 0, 4 * page
            for passage in self._search.index.passages(ids):
                if self._strangers[passage.id]:
                    crowds[predicate := int(table["predicate"][passage.id])] += 1
                    if crowds[predicate] > _STRANGERS_PER_PREDICATE:
                        continue
                    if crowds[predicate] == _STRANGERS_PER_PREDICATE:
                        left[self._strangers & table.coded("predicate", [predicate])] = 0
                yield passage
