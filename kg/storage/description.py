"""What one graph says about one subject."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad

from kg.model.scopes import ScopeSet
from kg.model.terms import Term
from kg.model.values import from_literal, time_of
from kg.storage.delta import Delta


@dataclass(frozen=True, slots=True)
class Description:
    """Never changed once made: readers share it through a cache."""

    iri: NamedNode
    scopes: ScopeSet
    properties: dict[NamedNode, tuple[Term, ...]]

    @classmethod
    def of(cls, iri: NamedNode, scopes: ScopeSet, quads: Iterable[Quad]) -> "Description":
        grouped: dict[NamedNode, list[Term]] = {}
        for quad in quads:
            grouped.setdefault(quad.predicate, []).append(quad.object)
        return cls(iri, scopes, dict(zip(grouped, map(tuple, grouped.values()), strict=True)))

    def __bool__(self) -> bool:
        return bool(self.properties)

    def after(self, delta: Delta) -> "Description":
        """`delta` must be about this subject and graph alone."""
        properties = dict(self.properties)
        for quad in delta.removed:
            gone = quad.object
            if kept := tuple(term for term in properties.pop(quad.predicate, ()) if term != gone):
                properties[quad.predicate] = kept
        for quad in delta.added:
            predicate, term = quad.predicate, quad.object
            if term not in (present := properties.get(predicate, ())):
                properties[predicate] = (*present, term)
        return Description(self.iri, self.scopes, properties)

    def terms(self, predicate: NamedNode) -> Sequence[Term]:
        return self.properties.get(predicate, ())

    def nodes(self, predicate: NamedNode) -> list[NamedNode]:
        return sorted((term for term in self.terms(predicate) if isinstance(term, NamedNode)), key=str)

    def texts(self, predicate: NamedNode) -> list[str]:
        return sorted(term.value for term in self.terms(predicate) if isinstance(term, Literal))

    def node(self, predicate: NamedNode) -> NamedNode | None:
        # Plain loops, here and below: these run dozens of times a record, and a generator triples their cost.
        for term in self.properties.get(predicate, ()):
            if isinstance(term, NamedNode):
                return term
        return None

    def _literal(self, predicate: NamedNode) -> Literal | None:
        for term in self.properties.get(predicate, ()):
            if isinstance(term, Literal):
                return term
        return None

    def text(self, predicate: NamedNode) -> str | None:
        return literal.value if (literal := self._literal(predicate)) else None

    def value(self, predicate: NamedNode) -> Any:
        return from_literal(literal) if (literal := self._literal(predicate)) else None

    def time(self, predicate: NamedNode) -> datetime | None:
        """The earliest, if there are several."""
        if not (terms := self.properties.get(predicate)):
            return None
        return min([time_of(term) for term in terms if isinstance(term, Literal)], default=None)

    def required_node(self, predicate: NamedNode) -> NamedNode:
        return self.node(predicate) or self._missing(predicate)

    def required_time(self, predicate: NamedNode) -> datetime:
        return self.time(predicate) or self._missing(predicate)

    def _missing(self, predicate: NamedNode) -> Any:
        raise LookupError(f"{self.iri} has no {predicate}, though its shape requires one")


Revision = tuple[Description, Description]
"""A record before a commit, and after it."""


@dataclass(frozen=True)
class Described:
    """A record of some type. It only reads its triples, and keeps no second copy of them."""

    triples: Description

    @property
    def iri(self) -> NamedNode:
        return self.triples.iri

    @property
    def scopes(self) -> ScopeSet:
        return self.triples.scopes
