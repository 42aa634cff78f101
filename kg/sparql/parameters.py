"""A saved query's parameters: variables that give way to values, and never to syntax."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import pyoxigraph
from pyoxigraph import NamedNode

from kg.memory.resolving import resolve
from kg.model.errors import KgError, invalid, quoted
from kg.model.refs import parse_iri
from kg.model.terms import XSD
from kg.model.times import parse_time
from kg.sparql.lexer import Token, tokens
from kg.sparql.syntax import error_at
from kg.storage import queries
from kg.storage.view import View

ParameterType = Literal["string", "integer", "number", "boolean", "date", "time", "iri", "ref"]

SAMPLES: dict[ParameterType, queries.Scalar] = {
    "string": "both",  # It suits kgs:searchBy too.
    "integer": 1,
    "number": 1.0,
    "boolean": True,
    "date": datetime(2000, 1, 1, tzinfo=UTC),
    "time": datetime(2000, 1, 1, tzinfo=UTC),
    "iri": NamedNode("urn:sample"),
    "ref": NamedNode("urn:sample"),
}
"""With these a query's syntax can be checked before it has values."""

_CONSTANT_AFTER: dict[str, ParameterType] = {
    "limit": "integer",
    "offset": "integer",
    "kgs:searchlimit": "integer",
    "kgs:matches": "string",
    "kgs:searchby": "string",
}
_CLAUSES = ("SELECT", "BY", "VALUES", "WHERE", "HAVING", "LIMIT", "OFFSET")
_FORMS = {"SELECT": "($value AS $variable)", "BY": "($value)"}
"""For the clauses that take a variable but no bare value."""
_TIGHT_COMPARISON = re.compile(r"<(=?[$?]|[^:]*&&)")
_LARGEST_INTEGER = 2**63 - 1


class Typed(NamedTuple):
    """Text from a URL, which has yet to be read as a number or whatever else it stands for."""

    text: str


def variables_of(query: str) -> list[str]:
    """With their sign, each once."""
    return list(dict.fromkeys(token.text for token in tokens(query) if token.kind == "variable"))


def implied_types(query: str) -> dict[str, ParameterType]:
    """The variables that stand where only a constant can, and so must be parameters."""
    return {
        token.text[1:]: type
        for before, token in pairwise(tokens(query))
        if token.kind == "variable" and (type := _CONSTANT_AFTER.get(before.text.lower()))
    }


def as_term(view: View, value: Any, type: ParameterType | None) -> queries.Scalar:
    """Without a type, the value keeps the one that it has in JSON."""
    if isinstance(value, Typed):
        value = value.text if type else _from_text(value.text)
    if isinstance(value, str) and type in ("integer", "number", "boolean"):
        value = _from_text(value.strip().lower())
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    match type:
        case None | "integer" | "number" if is_number and abs(value) <= _LARGEST_INTEGER and value % 1 == 0:
            return int(value)
        case None | "number" if is_number and isinstance(value, float) and math.isfinite(value):
            return value
        case None | "boolean" if isinstance(value, bool):
            return value
        case None | "string" if isinstance(value, str):
            return value
        case "string" if is_number:
            return str(value)
        case "time" if is_number or isinstance(value, str):
            return parse_time(str(value))
        case "date" if is_number or isinstance(value, str):
            return pyoxigraph.Literal(parse_time(str(value)).date().isoformat(), datatype=XSD.date)
        case "iri" if isinstance(value, str):
            prefix, _, local = value.strip().partition(":")
            namespace = view.iris.prefixes.get(prefix)
            return view.iris.from_ref(value) or parse_iri(namespace + local if namespace else value)
        case "ref" if isinstance(value, str):
            return resolve(view, value.strip()).iri
    raise invalid(f"{quoted(value)} is no {type or 'string, number or boolean'}. Give one.")


def _from_text(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(text), str | int | float):
            return value
    return text


def with_values(query: str, values: Mapping[str, queries.Scalar]) -> str:
    """A value is written in, since Oxigraph plans far better with it than with its own substitutions."""
    parts, position = [], 0
    for start, end, text in _replacements(query, values):
        parts += [query[position:start], text]
        position = end
    return "".join(parts) + query[position:]


def _replacements(query: str, values: Mapping[str, queries.Scalar]) -> Iterator[tuple[int, int, str]]:
    found = list(tokens(query))
    first_selected: dict[str, int] = {}
    for index, (token, clause, is_bracketed) in enumerate(_in_clauses(found)):
        name = token.text[1:]
        if values and token.kind == "iri" and _TIGHT_COMPARISON.match(token.text):
            raise error_at(query, token, f"{quoted(token.text)} reads as an IRI. Put spaces around < and >.")
        if token.kind != "variable" or name not in values:
            continue
        before = [one.text.upper() for one in found[max(0, index - 2) : index]]
        if before[-1:] == ["AS"] or clause == "VALUES":
            raise _assigned(query, token)
        if before == ["BOUND", "("] and index + 1 < len(found):
            yield found[index - 2].start, found[index + 1].start + 1, "(true)"
            continue
        form = " $value " if is_bracketed else _FORMS.get(clause, " $value ")
        # A subquery must not bind what the SELECT around it is going to.
        is_inner = "AS" in form and first_selected.setdefault(name, token.depth) < token.depth
        variable = queries.Sparql(f"?{name}_{token.start}" if is_inner else token.text)
        text = queries.bind(form, value=values[name], variable=variable).text
        yield token.start, token.start + len(token.text), text


def _in_clauses(found: list[Token]) -> Iterator[tuple[Token, str, bool]]:
    """Each token with the keyword of its clause, and whether it stands in round brackets there."""
    clauses, brackets = {0: ""}, {0: 0}
    for token in found:
        depth = token.depth
        brackets[depth] = brackets.get(depth, 0) + (token.text == "(") - (token.text == ")")
        if token.text == "{":
            clauses[depth + 1], brackets[depth + 1] = "", 0
        if token.keyword in _CLAUSES or (token.text == "{" and not brackets[depth]):
            clauses[depth] = token.keyword
        yield token, clauses.get(depth, ""), brackets[depth] > 0


def _assigned(query: str, token: Token) -> KgError:
    return error_at(query, token, f"The query itself sets {token.text}, so that cannot be a parameter.")
