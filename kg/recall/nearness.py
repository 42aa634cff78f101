"""How many facts lie between some entities and each passage."""

from collections.abc import Iterable

import numpy as np
from pyoxigraph import NamedNode

from kg.memory.merges import members
from kg.recall.hits import HitReader
from kg.recall.search import Search
from kg.storage.passages import Scores

_FACTS_FOLLOWED = 100
"""At each hop, the best matches first, so that a hub costs no more than this."""


def nearness(
    search: Search, reader: HitReader, centres: Iterable[NamedNode], scores: Scores, hops: int
) -> Scores:
    """1 for the centres and what concerns them, a half for each further hop, and 0 beyond `hops`."""
    index, table, near = search.index, search.index.table, search.index.zeros()
    frontier = set(centres)
    visited = set(frontier)
    near[table.equal("iri", (iri.value for iri in frontier)) & index.mask] = 1
    for hop in range(hops):
        facts = index.touching(table.codes(iri.value for iri in frontier))
        facts = facts[near[facts] == 0]
        notes = [index.keyed(member.value) for iri in frontier for member in members(search.view, iri)]
        followed = index.passages(search.best((scores + 1) * index.marked(facts), _FACTS_FOLLOWED))
        frontier = {end for passage in followed for end in reader.ends(passage)} - visited
        visited |= frontier
        ends = np.flatnonzero(table.equal("iri", (iri.value for iri in frontier)) & index.mask)
        for ids in (facts, ends, *notes):
            near[ids] = np.maximum(near[ids], 0.5**hop)
    return near
