"""The lane for turns of a conversation, which lean on the turns around them."""

import numpy as np

from kg.recall import weights
from kg.recall.lanes import Lane
from kg.recall.search import Search, best
from kg.storage.passages import Scores

_LENDERS = 60
_OFFSETS = np.array([-1, 1, -2, 2])


def context(search: Search, keywords: Lane, vectors: Lane | None) -> Lane | None:
    """A turn borrows a part of only what it lacks, term by term.

    So `In Porto.` is found after `Where do you live?`, and yet a turn that has everything stays ahead.
    """
    index, table = search.index, search.index.table
    turns = table.turns[index.mask[table.turns]]
    if not len(turns):
        return None
    own = keywords.share[turns] + (vectors.share[turns] if vectors else 0)
    starts = np.diff(table["conversation"][turns], prepend=0) | np.diff(table["scopes"][turns], prepend=0)
    conversations = np.cumsum(starts != 0) - 1

    borrowers = np.unique(np.clip(best(own, _LENDERS)[:, None] + _OFFSETS, 0, len(turns) - 1))
    around = np.clip(borrowers + _OFFSETS[:, None], 0, len(turns) - 1)
    lent = np.full(around.shape, weights.NEIGHBOUR)
    lent[0, table["asks"][turns[around[0]]]] = weights.ANSWER
    lent *= (conversations[around] == conversations[borrowers]) & (around == borrowers + _OFFSETS[:, None])

    def lacked(scores: Scores) -> Scores:
        """One row for each offset."""
        gaps: Scores = np.maximum(scores[turns[around]] - scores[turns[borrowers]], 0)
        return gaps

    terms = np.zeros(around.shape, np.float32)
    for term in search.terms:
        scores = index.zeros()
        scores[term.ids] = term.scores
        terms += lacked(scores)
    terms *= keywords.share.max() / (keywords.raw.max() or 1)
    borrowed = (lent * terms).max(axis=0) + ((lent * lacked(vectors.share)).max(axis=0) if vectors else 0)

    raw = index.zeros()
    raw[turns] = weights.CONVERSATION * np.maximum.reduceat(own, np.flatnonzero(starts))[conversations]
    raw[turns[borrowers]] += borrowed
    return Lane("context", raw, raw, index.marked(turns[borrowers[(lent * terms).any(axis=0)]]))
