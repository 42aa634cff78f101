"""From ranked passages to the first hits. A record is one hit, however many of its passages match."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from pyoxigraph import NamedNode

from kg.model.times import BEGINNING
from kg.recall import weights
from kg.recall.hits import Hit, HitReader, LaneScore
from kg.recall.ranking import Ranking
from kg.storage.passages import Mask, Passage
from kg.storage.periods import PROPOSED

DECIMALS = 4


@dataclass(frozen=True)
class Chosen:
    passage: Passage
    hit: Hit


def best_hits(ranking: Ranking, reader: HitReader, wanted: Mask, page: int) -> Iterator[Chosen]:
    """A hit that its record marks down waits until nothing better can come."""
    waiting: list[tuple[float, int, Chosen]] = []
    found: set[NamedNode] = set()
    refs: set[str] = set()  # A correction's passage leads to its item, which may be found already.
    arrival = count()
    for passage in ranking.best_first(wanted, page):
        score = ranking.learned_score(passage.id)
        if passage.iri not in found and (hit := reader.read(passage)) and hit.ref not in refs:
            found.add(passage.iri)
            refs.add(hit.ref)
            hit.score = round(score * standing(hit), DECIMALS)
            heapq.heappush(waiting, (-score * standing(hit), next(arrival), Chosen(passage, hit)))
        while waiting and -waiting[0][0] >= score:
            yield heapq.heappop(waiting)[-1]
    yield from (chosen for *_, chosen in sorted(waiting))


def standing(hit: Hit) -> float:
    stale = hit.freshness == "stale" or hit.outdated or hit.demoted
    return (weights.STALE if stale else 1) * (weights.PROPOSED if hit.trust == PROPOSED else 1)


def lane_scores(ranking: Ranking, id: int) -> dict[str, LaneScore]:
    return {
        name: LaneScore(
            raw=None if math.isnan(raw := float(lane.raw[id])) else round(raw, DECIMALS),
            share=round(float(lane.share[id]), DECIMALS),
        )
        for name, lane in ranking.lanes.items()
    }


def timeline(reader: HitReader, chosen: list[Chosen], limit: int) -> list[Hit]:
    """Oldest first. A fact that was interrupted is listed for each stretch in which it held."""
    hits = []
    for one in chosen:
        spans = [{"valid_from": span.start, "valid_until": span.until} for span in reader.spans(one.passage)]
        hits += [one.hit.model_copy(update=span) for span in spans] or [one.hit]
    return sorted(hits[:limit], key=lambda hit: hit.valid_from or BEGINNING)
