"""Whether the store knows anything about a question. Some passage is always the least bad one."""

import math
from collections.abc import Sequence

import numpy as np

from kg.recall import weights
from kg.recall.search import Search
from kg.recall.terms import Term
from kg.storage.passages import Scores

_SMALL_STORE = 30


def is_related(search: Search) -> bool:
    if search.names or not search.topic:
        return True
    coverage = _coverage(search, search.topic)
    if coverage.max() >= 0.5:
        return True
    if (cosines := search.cosines) is None:
        return _has_most_words(search.topic)
    if np.isnan(cosines[coverage > 0]).any() and _has_most_words(search.topic):
        return True
    evidence = cosines + weights.COSINE_FOR_ALL_TERMS * coverage
    mostly_names = search.index.of_type("entity") + np.float32(0.5) * search.index.of_type("fact")
    evidence -= weights.NAME_ALONE * mostly_names * (coverage == 0)
    return bool(((evidence >= _needed_cosine(search)) & (cosines > weights.MATCHING_COSINE)).any())


def _coverage(search: Search, terms: Sequence[Term]) -> Scores:
    """How much of the question each passage holds. Rare words count more, and unknown ones the most."""
    index, coverage = search.index, search.index.zeros()
    worths = [index.rarity(len(term.ids)) * _importance(term) for term in terms]
    for term, worth in zip(terms, worths, strict=True):
        coverage[term.ids] += worth / sum(worths)
    return coverage


def _has_most_words(terms: Sequence[Term]) -> bool:
    """With keywords alone, one shared word in three is taken for chance."""
    known = [term for term in terms if len(term.ids)]
    return 3 * sum(map(_importance, known)) > sum(map(_importance, terms))


def _importance(term: Term) -> int:
    return 2 if term.is_name else 1


def _needed_cosine(search: Search) -> float:
    tenfolds = math.log10(max(search.index.count / _SMALL_STORE, 1))
    names = [term for term in search.topic if term.is_name]
    only_unknown_names = bool(names) and not any(len(term.ids) for term in names)
    return (
        weights.RELATED_COSINE
        + weights.CHANCE_PER_TENFOLD * tenfolds
        + weights.UNKNOWN_NAME * only_unknown_names
    )
