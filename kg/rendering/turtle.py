"""Turtle for diffs: the same bytes for the same triples, and lines that do not depend on their neighbours."""

import re
from collections.abc import Iterable
from itertools import groupby

from pyoxigraph import Literal, NamedNode, Quad

from kg.model.refs import DEFAULT_BASE, Iris
from kg.model.renders import mark_of
from kg.model.terms import KGS, PROV, RDF, XSD, Term
from kg.rendering.fields import Fields
from kg.rendering.portable import rebased
from kg.storage.description import Description

_PREFIXED = re.compile(r"(.*[#/])([A-Za-z_]\w*)", re.ASCII)
_ON_THE_LINE_BEFORE = (RDF.predicate, RDF.object, KGS.statedUntil, PROV.wasAttributedTo)


class Turtle:
    """Every store writes under the default base, so that two which share a folder write the same bytes.

    Every file declares the same prefixes, so that a new triple never changes its head.
    """

    def __init__(self, iris: Iris) -> None:
        self._base, prefixes = iris.base, Iris().prefixes
        self._names = {iri: name for name, iri in prefixes.items()}
        self._head = " ".join(f"@prefix {name}: <{iri}> ." for name, iri in sorted(prefixes.items()))

    def as_written(self, iri: NamedNode) -> NamedNode:
        return rebased(iri, self._base, DEFAULT_BASE)

    def file(self, path: str, blocks: Iterable[str]) -> str:
        return "\n\n".join([f"{mark_of(path)}\n{self._head}", *blocks]) + "\n"

    def record(self, record: Description, order: Fields) -> str:
        text = ""
        for field in filter(record.terms, order):
            ends = ",\n        ".join(sorted(map(self._term, record.terms(field))))
            gap = "" if not text else " ; " if field in _ON_THE_LINE_BEFORE else " ;\n    "
            text += f"{gap}{self._verb(field)} {ends}"
        return f"{self._term(record.iri)} {text} ."

    def triples(self, quads: Iterable[Quad]) -> list[str]:
        """A line for each, and a block for each subject."""
        lines = {
            (self._term(one.subject), self._verb(one.predicate), self._term(one.object)) for one in quads
        }
        blocks = groupby(sorted(lines), key=lambda line: line[0])
        return ["\n".join(f"{' '.join(line)} ." for line in block) for _, block in blocks]

    def _verb(self, predicate: NamedNode) -> str:
        return "a" if predicate == RDF.type else self._term(predicate)

    def _term(self, term: Term) -> str:
        if isinstance(term, NamedNode):
            term = self.as_written(term)
            parts = _PREFIXED.fullmatch(term.value)
            return f"{self._names[parts[1]]}:{parts[2]}" if parts and parts[1] in self._names else str(term)
        if isinstance(term, Literal) and not term.language and term.datatype != XSD.string:
            return f"{Literal(term.value)}^^{self._term(term.datatype)}"
        return str(term)
