"""The existing kinds that a new one repeats or resembles."""

from collections.abc import Iterable

from rapidfuzz import fuzz

from kg.model.names import name_key, name_words
from kg.model.words import index_terms
from kg.ontology.definitions import Kind, meaning_of
from kg.ontology.vocabulary import Vocabulary

SIMILAR = 0.8
_ALL_BUT_IDENTICAL = 0.9
_CONTAINED = 0.85


class SimilarKinds:
    def __init__(self, vocabulary: Vocabulary, name: str, description: str) -> None:
        self._kinds, self._key, self._meaning = vocabulary.kinds, name_key(name), meaning_of(description)
        self._terms = frozenset(index_terms(" ".join(name_words(name))))

    def same(self, aliases: Iterable[str]) -> Kind | None:
        for alias in aliases:
            if len(kinds := self._kinds.candidates(alias)) == 1:
                return kinds[0]
        alike = (one for one in self._kinds.by_iri.values() if self._by_name(one) >= _ALL_BUT_IDENTICAL)
        return next((one for one in alike if self._by_meaning(one) >= _ALL_BUT_IDENTICAL), None)

    def closest(self, parent: str | None) -> tuple[Kind, float]:
        """With a similarity from 0 to 1. That it resembles its parent is no news."""
        above = self._kinds.find(parent) if parent else None
        others = (one for one in self._kinds.by_iri.values() if one is not above)
        scored = ((one, max(self._by_name(one), self._by_meaning(one))) for one in others)
        return max(scored, key=lambda pair: pair[1])

    def _by_name(self, kind: Kind) -> float:
        """A plural is as good as its singular, but an Organizer only shares a stem with an Organization."""
        mine, theirs = self._terms, kind.name_terms
        if mine and mine == theirs and self._key.endswith("s") != kind.key.endswith("s"):
            return 1.0
        is_contained = bool(mine and theirs) and (mine <= theirs or theirs <= mine)
        return max(fuzz.ratio(self._key, kind.key) / 100, _CONTAINED if is_contained else 0)

    def _by_meaning(self, kind: Kind) -> float:
        if not (self._meaning and kind.meaning):
            return 0.0
        return fuzz.token_sort_ratio(kind.meaning, self._meaning) / 100
