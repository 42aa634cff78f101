"""The lane for the second half of an answer: what the best matches lead to.

A fact leads to whatever shares one of its ends, in either direction. A text leads to what it names.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kg.recall import weights
from kg.recall.hits import HitReader
from kg.recall.lanes import Lane
from kg.recall.names import concerning, names_in, proper_names
from kg.recall.search import Search
from kg.recall.terms import Term, summed
from kg.storage.passages import Ids, Mask, Passage, Scores

_SEEDS = 3
_SEEDS_TRIED = 12
_LEAST_STRENGTH = 0.2
_MATCHING_LINK = 0.15


@dataclass(frozen=True)
class Link:
    ids: Ids
    strength: float
    specificity: float | Scores
    """Falls with the number of passages that it could mean, so that a hub leads nowhere in particular."""


def graph(search: Search, reader: HitReader, scores: Scores, matching: Mask, hops: int) -> Lane:
    """It closes a part of the gap to the best match, so a fact that is led to never passes that match."""
    matched = scores * matching
    raw, top = search.index.zeros(), matched.max() or 1
    strengths, lacking = (matched / top) ** 2, {0: search.terms}
    came_from = np.zeros(len(raw), np.int64)
    for _ in range(hops - 1):
        reached = search.index.zeros()
        for seed in _seeds(search, reader, strengths, lacking):
            earlier = lacking[came_from[seed.id]]
            lacking[seed.id] = [term for term in earlier if seed.id not in term.ids]
            credit = strengths[seed.id] * _led_to(search, seed, lacking[seed.id])
            came_from[credit > np.maximum(reached, raw)] = seed.id
            reached = np.maximum(reached, credit)
        strengths, raw = np.sqrt(reached * (reached > raw)), np.maximum(raw, reached)
    matches = (raw > _MATCHING_LINK) & ~search.index.of_type("entity")
    # Even a fact that matches nothing has the whole of the time and substance lanes, unlike most notes.
    gap = np.maximum(top - np.where(search.index.of_type("fact"), scores, matched), 0)
    return Lane("graph", raw, raw * gap * np.float32(weights.HOP), matches)


def _seeds(
    search: Search, reader: HitReader, strengths: Scores, used: dict[int, list[Term]]
) -> Iterator[Passage]:
    """Only what holds may lead on. A named entity need not: the names lane has its facts."""
    candidates = search.best(strengths * (strengths > _LEAST_STRENGTH), _SEEDS_TRIED).tolist()
    fresh = [id for id in candidates if id not in used and id not in search.entities]
    found = 0
    for passage in search.index.passages(fresh):
        if reader.read(passage):
            yield passage
            if (found := found + 1) == _SEEDS:
                return


def _led_to(search: Search, seed: Passage, lacking: list[Term]) -> Scores:
    index, credit = search.index, search.index.zeros()
    if index.of_type("note")[seed.id] and all(term.is_light for term in lacking):
        return credit  # It has the whole question, and what else it names is beside the point.
    rest = summed(index, lacking)
    most = rest.max() or 1
    for link in _links(search, seed):
        supplied = rest[link.ids] / most
        completing = index.specificity(int(np.count_nonzero(supplied))) * supplied
        earned = weights.LINK_ALONE * link.specificity + (1 - weights.LINK_ALONE) * completing
        credit[link.ids] = np.maximum(credit[link.ids], link.strength * earned)
    credit[index.table["iri"] == index.table["iri"][seed.id]] = 0
    return credit


def _links(search: Search, seed: Passage) -> Iterator[Link]:
    index, table = search.index, search.index.table
    if index.of_type("note")[seed.id]:
        yield from _links_of_text(search, seed)
        return
    ends = {int(table[end][seed.id]) for end in ("subject", "object")} - {0} or {int(table["iri"][seed.id])}
    for end in ends.difference(table["iri"][search.entities].tolist(), search.speaker):
        itself = np.flatnonzero(table.coded("iri", [end]) & index.mask)
        about = concerning(search.view, index, itself) if len(itself) else index.touching([end])
        yield _through_entity(search, about)
        yield Link(itself, weights.WEAK_LINK, 1)


def _through_entity(search: Search, about: Ids) -> Link:
    """A company's one address says as much as ever, however many people work there."""
    _, group, sizes = np.unique(
        search.index.table["predicate"][about], return_inverse=True, return_counts=True
    )
    return Link(about, 1, (1 / (1 + np.log(sizes[group]))).astype(np.float32))


def _links_of_text(search: Search, seed: Passage) -> Iterator[Link]:
    index, asked = search.index, {term.text for term in search.terms}
    named = {name.phrase for name in search.names}
    for name in names_in(index, seed.text):
        if seed.id in name.titled:
            yield Link(
                np.setdiff1d(name.holders, name.titled),
                weights.WEAK_LINK,
                index.specificity(len(name.holders)),
            )
        elif name.phrase not in named:
            yield Link(name.titled, 1, index.specificity(len(name.holders) - 1))
            yield _through_entity(search, concerning(search.view, index, name.entities))
    for terms in proper_names(seed.text):
        if not asked.issuperset(terms):
            holders = index.holding(terms)
            yield Link(holders, weights.WEAK_LINK, index.specificity(len(holders) - 1))
