"""A comparison as a SPARQL expression over `?value`. The user's text enters only as an escaped literal."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pyoxigraph import Literal, NamedNode

from kg.model.values import to_literal
from kg.storage.queries import Sparql, bind, listed

Held = NamedNode | Literal
"""The value of a field."""

_SIGNS = {sign: Sparql(sign) for sign in ("=", "<", "<=", ">", ">=")}
_IS_TEXT = Sparql(
    "isLiteral(?value) && !isNumeric(?value) && DATATYPE(?value) NOT IN (xsd:boolean, rdf:JSON)"
)
_REGEX_SIGN = re.compile(r"[\\.+*?()|\[\]{}^$]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_LARGEST_INTEGER = 2**63 - 1  # Oxigraph computes with no larger one.


@dataclass(frozen=True)
class Check:
    expression: Sparql
    terms: frozenset[Held] | None = None
    """If known, every term of a record that passes: these can be looked up instead of scanned for."""

    def admits(self, value: object) -> bool:
        """For a value that passed the expression. A list of nodes can be too long to be written into it."""
        return isinstance(value, Literal) or (
            isinstance(value, NamedNode) and (self.terms is None or value in self.terms)
        )

    def without(self, nodes: Iterable[NamedNode]) -> "Check":
        narrower = bind("?value NOT IN ($nodes) && ($test)", nodes=listed(nodes), test=self.expression)
        return Check(narrower, self.terms)


ANYTHING = Check(Sparql("true"))
ANY_LITERAL = Check(Sparql("isLiteral(?value)"))
ANY_TEXT = Check(_IS_TEXT)
ANY_LIST_OR_OBJECT = Check(Sparql("isLiteral(?value) && DATATYPE(?value) = rdf:JSON"))
ANY_NUMBER = Check(Sparql("isNumeric(?value)"))


def number_in(text: str) -> int | float | None:
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text)):
        return None
    return int(text) if len(text) < 100 and text.lstrip("+-").isdigit() else number


def one_of(nodes: Iterable[NamedNode]) -> Check:
    return Check(Sparql("isIRI(?value)"), frozenset(nodes))


def same(value: bool | int) -> Check:
    term = to_literal(value)
    return Check(bind("sameTerm(?value, $term)", term=term), frozenset([term]))


def compare_time(sign: str, moment: datetime) -> Check:
    return Check(bind("?value $sign $moment", sign=_SIGNS[sign], moment=moment))


def compare_number(sign: str, number: float) -> Check:
    if isinstance(number, int) and abs(number) > _LARGEST_INTEGER:
        return same(number) if sign == "=" else compare_number(sign, float(number))
    expression = bind("isNumeric(?value) && ?value $sign $number", sign=_SIGNS[sign], number=number)
    spellings = [float(number), *([int(number)] if number == int(number) else [])]
    return Check(expression, frozenset(map(to_literal, spellings)) if sign == "=" else None)


def compare_text(sign: str, text: str, *, fold: bool = False) -> Check:
    template = (
        "$is_text && LCASE(STR(?value)) $sign LCASE($text)" if fold else "$is_text && STR(?value) $sign $text"
    )
    expression = bind(template, is_text=_IS_TEXT, sign=_SIGNS[sign], text=text)
    return Check(expression, frozenset([Literal(text)]) if sign == "=" and not fold else None)


def spelled_as(names: Sequence[str]) -> Check:
    lowered = listed(bind("LCASE($name)", name=name) for name in names)
    return Check(bind("LCASE(STR(?value)) IN ($names)", names=lowered), frozenset(map(Literal, names)))


def contains(text: str) -> Check:
    return Check(bind("$is_text && CONTAINS(LCASE(STR(?value)), LCASE($text))", is_text=_IS_TEXT, text=text))


def fits(pieces: Sequence[str], *, fold: bool) -> Check:
    """The pieces in order, with anything between them. Oxigraph's regular expressions take linear time."""
    pattern = ".*".join(_REGEX_SIGN.sub(r"\\\g<0>", piece) for piece in pieces)
    return Check(
        bind(
            "$is_text && REGEX(STR(?value), $pattern, $flags)",
            is_text=_IS_TEXT,
            pattern=f"^{pattern}$",
            flags="si" if fold else "s",
        )
    )
