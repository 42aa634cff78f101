"""JSON values and times as RDF literals, and back."""

import json
import math
from datetime import datetime
from typing import Any

from pyoxigraph import Literal

from kg.model.terms import RDF, XSD
from kg.model.times import format_time, in_utc


def canonical_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def to_literal(value: Any) -> Literal:
    """Spelled the way Oxigraph spells it, so that the journal and the graph hold the same term."""
    if isinstance(value, datetime):
        text = format_time(value)
        return Literal(text[:-1].rstrip("0") + "Z" if value.microsecond else text, datatype=XSD.dateTime)
    if isinstance(value, bool | str | float):
        return Literal(value)
    if isinstance(value, int):
        return Literal(str(value), datatype=XSD.integer)
    return Literal(canonical_json(value), datatype=RDF.JSON)


def from_literal(literal: Literal) -> Any:
    """The JSON value. Whatever JSON has no type for, or is ill formed, comes back as its text."""
    text, datatype = literal.value, literal.datatype
    try:
        if datatype == XSD.integer:
            return int(text)
        if datatype in (XSD.double, XSD.decimal, XSD.float) and math.isfinite(float(text)):
            return float(text)
        if datatype == RDF.JSON:
            return json.loads(text)
    except (ValueError, RecursionError):
        return text
    if datatype == XSD.boolean and text in ("true", "false"):
        return text == "true"
    return text


def time_of(literal: Literal) -> datetime:
    return in_utc(datetime.fromisoformat(literal.value))
