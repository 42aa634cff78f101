"""A cross-encoder's second look at the first hits, if the settings name one."""

import math
from collections.abc import Sequence

from kg.operations.retrieval import Reranking
from kg.recall import weights
from kg.recall.choosing import DECIMALS, standing
from kg.recall.hits import Hit, LaneScore

_LOG_ODDS_SCALE = 6
"""Such models are overconfident, and would give 0 to all hits but one."""


def reranked(reranker: Reranking, question: str, hits: Sequence[Hit], depth: int) -> list[Hit]:
    """It is one more lane, since it knows nothing of times, links or who was speaking."""
    first = hits[:depth]
    texts = [f"{hit.title}\n{hit.text}" if hit.title else hit.text for hit in first]
    for hit, raw in zip(first, reranker.scores(question, texts) or (), strict=False):
        share = weights.RERANKER * (1 + math.tanh(raw / _LOG_ODDS_SCALE)) / 2
        hit.score = round(hit.score + share * standing(hit), DECIMALS)
        if hit.lanes is not None:
            hit.lanes["reranker"] = LaneScore(raw=round(raw, DECIMALS), share=round(share, DECIMALS))
    return sorted(hits, key=lambda hit: -hit.score)
