"""Reading a literal as a value of a datatype. JSON has neither dates nor a dozen kinds of integer."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

from pyoxigraph import Literal, NamedNode, QuerySolutions, Store

from kg.model.terms import OWL, RDF, RDFS, XSD
from kg.model.values import from_literal, to_literal
from kg.storage import queries

_INTEGERS = {
    XSD.integer: (-math.inf, math.inf),
    XSD.nonNegativeInteger: (0, math.inf),
    XSD.positiveInteger: (1, math.inf),
    XSD.nonPositiveInteger: (-math.inf, 0),
    XSD.negativeInteger: (-math.inf, -1),
    **{
        getattr(XSD, name): (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        for name, bits in (("byte", 8), ("short", 16), ("int", 32), ("long", 64))
    },
    **{
        getattr(XSD, f"unsigned{name}"): (0, 2**bits - 1)
        for name, bits in (("Byte", 8), ("Short", 16), ("Int", 32), ("Long", 64))
    },
}
_FRACTIONS = {XSD.decimal, XSD.double, XSD.float, OWL.real, OWL.rational}
_TIMES = {
    *(XSD.date, XSD.dateTime, XSD.time, XSD.duration, XSD.dayTimeDuration, XSD.yearMonthDuration),
    *(XSD.gYear, XSD.gYearMonth, XSD.gMonth, XSD.gMonthDay, XSD.gDay),
}
_TEXTS = {
    *(XSD.string, RDF.langString, RDF.PlainLiteral, XSD.normalizedString, XSD.token, XSD.language),
    *(XSD.Name, XSD.NCName, XSD.NMTOKEN),
}
_WHOLE = re.compile(r"[+-]?\d{1,1000}", re.ASCII)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_ZONED = re.compile(r".*(Z|[+-]\d\d:\d\d)")
_LONGEST_TIME = 100


def read_as(literal: Literal, datatypes: Sequence[NamedNode]) -> Literal | None:
    """The same value under the first datatype that has it, its own going first. None if none has."""
    own = literal.datatype
    for datatype in (own, *datatypes) if own in datatypes else datatypes:
        if (found := _as(literal, datatype)) is not None:
            return found
    return None


def for_storage(literal: Literal, datatypes: Sequence[NamedNode]) -> Literal:
    """An agent's value under its predicate's datatype, spelled as Oxigraph would, which folds some types."""
    typed = read_as(literal, datatypes)
    if typed is None or typed == literal or typed.datatype in (OWL.real, OWL.rational):
        return literal
    datatype = typed.datatype
    folded = (
        XSD.integer if datatype in _INTEGERS else XSD.dateTime if datatype == XSD.dateTimeStamp else datatype
    )
    if folded == XSD.integer or folded in _FRACTIONS or folded in _TIMES:
        return _cast(typed.value, folded) or literal
    return typed


def as_json_literal(literal: Literal) -> Literal:
    """As an agent would have given it, which is what a JSON Schema speaks of."""
    if literal.datatype in _INTEGERS or literal.datatype in _FRACTIONS:
        literal = _as(literal, XSD.integer if literal.datatype in _INTEGERS else XSD.double) or literal
    return to_literal(from_literal(literal))


def _as(literal: Literal, wanted: NamedNode) -> Literal | None:
    own, text = literal.datatype, literal.value
    if wanted == RDFS.Literal:
        return literal
    if wanted in _TEXTS:
        return literal if own in _TEXTS else None
    if wanted in _INTEGERS or wanted in _FRACTIONS:
        return _as_number(literal, wanted) if own in _INTEGERS or own in _FRACTIONS else None
    if wanted == XSD.boolean:
        return literal if own == wanted and text in ("true", "false", "0", "1") else None
    if wanted in _TIMES or wanted == XSD.dateTimeStamp:
        return _as_time(literal, wanted)
    return Literal(text, datatype=wanted) if own in (wanted, XSD.string) else None


def _as_number(literal: Literal, wanted: NamedNode) -> Literal | None:
    text = literal.value.strip()
    if wanted in (XSD.double, XSD.float) and text in ("INF", "+INF", "-INF", "NaN"):
        return Literal(text, datatype=wanted)
    if not (_WHOLE if literal.datatype in _INTEGERS else _NUMBER).fullmatch(text):
        return None
    number = Decimal(text)
    if wanted in _INTEGERS:
        least, most = _INTEGERS[wanted]
        if number != number.to_integral_value() or not least <= int(number) <= most:
            return None
        text = text if literal.datatype in _INTEGERS else str(int(number))
    elif wanted == XSD.decimal:
        text = format(number, "f")
    return Literal(text, datatype=wanted)


def _as_time(literal: Literal, wanted: NamedNode) -> Literal | None:
    own, text = literal.datatype, literal.value
    instants, durations = (XSD.dateTime, XSD.dateTimeStamp), (XSD.dayTimeDuration, XSD.yearMonthDuration)
    is_akin = (own in instants and wanted in instants) or (own in durations and wanted == XSD.duration)
    is_year = (own, wanted) == (XSD.integer, XSD.gYear)
    if not (own in (wanted, XSD.string) or is_akin or is_year) or len(text) > _LONGEST_TIME:
        return None
    if own == XSD.string and wanted in instants and _DATE.fullmatch(text):
        text += "T00:00:00Z"  # As everywhere in kg, a bare date means its first instant.
    if wanted == XSD.dateTimeStamp and not _ZONED.fullmatch(text):
        return None
    return (
        Literal(text, datatype=wanted)
        if _cast(text, XSD.dateTime if wanted in instants else wanted)
        else None
    )


@lru_cache(maxsize=4096)
def _cast(text: str, datatype: NamedNode) -> Literal | None:
    solutions = _calculator().query(queries.load("cast", datatype=datatype, value=text).text)
    assert isinstance(solutions, QuerySolutions)
    cast: Literal | None = next(iter(solutions))["cast"]
    return cast


@lru_cache(maxsize=1)
def _calculator() -> Store:
    return Store()
