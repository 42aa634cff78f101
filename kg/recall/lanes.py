"""The lanes that judge each passage by itself: keywords, vectors, names and substance."""

from dataclasses import dataclass

import numpy as np

from kg.recall import weights
from kg.recall.search import Search
from kg.storage.passages import Mask, Scores

_UNRELATED_PASSAGES = 10
"""The mean cosine counts this many more passages at 0, so that a few alike notes are not driven apart."""


@dataclass(frozen=True)
class Lane:
    name: str
    raw: Scores
    """On the lane's own scale. NaN where it cannot tell."""
    share: Scores
    """What it adds to each passage's score."""
    matches: Mask | None = None
    """The passages that are hits on its word alone."""


def keywords(search: Search) -> Lane:
    """BM25. Without an embedder it has the weight of the vectors too."""
    raw = search.keywords
    weight = weights.LANES["keywords"] + (weights.LANES["vectors"] if search.cosines is None else 0)
    return Lane("keywords", raw, raw * np.float32(weight / (raw.max() or 1)), raw > 0)


def vectors(search: Search) -> Lane | None:
    """The cosine between the question and the passage, counted from the mean of all passages."""
    if (raw := search.cosines) is None:
        return None
    known = np.fmax(raw, 0)
    mean = float(known.sum(dtype=np.float64)) / (search.index.count + _UNRELATED_PASSAGES)
    spread = max(float(known.max()) - mean, weights.MATCHING_COSINE)
    share = np.maximum(known - mean, 0) * np.float32(weights.LANES["vectors"] / spread)
    return Lane("vectors", raw, share, raw > weights.MATCHING_COSINE)


def names(search: Search) -> Lane:
    """For what concerns, is titled or was said by something that the question names.

    An entity itself gets it only if its name is all that was asked: otherwise the answer is a fact about it.
    """
    index, raw = search.index, search.index.zeros()
    asked = {term.text for term in search.topic}
    for name in search.names:
        rarity = index.specificity(len(name.holders))
        credits = [(name.titled, rarity), (name.authored, weights.AUTHOR_NAMED)]
        if len(name.entities):
            credits.append((search.concerning[name.phrase], rarity))
            credits.append((name.entities, float(asked.issubset(name.phrase))))
        for ids, credit in credits:
            raw[ids] = np.maximum(raw[ids], credit)
    matches = raw > 0
    if search.speaker:
        own = index.touching(search.speaker)
        raw[own] = np.maximum(raw[own], weights.FIRST_PERSON)
    return Lane("names", raw, raw * np.float32(weights.LANES["names"]), matches)


def substance(search: Search) -> Lane:
    """BM25 and cosines both favour short texts, such as headings and `Thanks!`. A fact is short but whole."""
    index = search.index
    raw = np.minimum((index.table["length"] - index.table["title_length"]) / weights.SUBSTANTIAL_TERMS, 1)
    raw = np.maximum(raw, index.of_type("fact"))
    raw = np.maximum(raw, index.of_type("entity") * np.float32(0.5))
    return Lane("substance", raw, raw * np.float32(weights.LANES["substance"]))
