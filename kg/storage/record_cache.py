"""What was last read from the graph about records, which most requests ask for again."""

from collections.abc import Iterable

from pyoxigraph import NamedNode, Quad

from kg.model.scopes import ScopeSet
from kg.model.terms import KGS, Term
from kg.storage.description import Description, Revision

KEYS = (KGS.key, KGS.nameKey)
"""Every request asks after the same few values of these, mostly in vain."""
MOST_HOLDERS = 8
_MOST_ENTRIES = 20_000
_LONGEST_TEXT = 4_000


class RecordCache:
    def __init__(self) -> None:
        self._descriptions: dict[tuple[NamedNode, ScopeSet], Description] = {}
        self._holders: dict[tuple[NamedNode, Term], tuple[Quad, ...]] = {}
        self.hits = self.misses = 0

    def description(self, iri: NamedNode, scopes: ScopeSet) -> Description | None:
        if (description := self._descriptions.get((iri, scopes))) is None:
            self.misses += 1
        else:
            self.hits += 1
        return description

    def keep(self, description: Description) -> None:
        if len(self._descriptions) >= _MOST_ENTRIES:
            self._descriptions.clear()
        if len(description.text(KGS.text) or "") <= _LONGEST_TEXT:
            self._descriptions[description.iri, description.scopes] = description

    def holders(self, predicate: NamedNode, key: Term) -> tuple[Quad, ...] | None:
        return self._holders.get((predicate, key))

    def keep_holders(self, predicate: NamedNode, key: Term, quads: tuple[Quad, ...]) -> None:
        if len(self._holders) >= _MOST_ENTRIES:
            self._holders.clear()
        self._holders[predicate, key] = quads

    def follow(self, revisions: Iterable[Revision]) -> None:
        for before, after in revisions:
            for predicate in KEYS:
                for key in (*before.terms(predicate), *after.terms(predicate)):
                    self._holders.pop((predicate, key), None)
            self._descriptions.pop((after.iri, after.scopes), None)
            self.keep(after)

    def clear(self) -> None:
        self._descriptions.clear()
        self._holders.clear()
