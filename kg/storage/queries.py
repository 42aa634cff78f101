"""Loads the SPARQL in queries/ and binds its `$parameters`. Nothing else builds a query from values."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from pyoxigraph import Literal, NamedNode, Variable

from kg.model.resources import resource_folder
from kg.model.values import to_literal

_PARAMETER = re.compile(r"\$(\w+)")
_COMMENT_LINE = re.compile(r"^\s*#.*\n", re.MULTILINE)


@dataclass(frozen=True)
class Sparql:
    """SPARQL whose values have all been escaped, and so may be bound into more SPARQL."""

    text: str


Scalar = NamedNode | Literal | Variable | Sparql | str | int | float | bool | datetime
Binding = Scalar | Iterable[Scalar]


def bind(template: str, /, **bindings: Binding) -> Sparql:
    """A string becomes a literal, never syntax. A collection becomes its items, as VALUES lists them."""
    return Sparql(_PARAMETER.sub(lambda match: _escaped(bindings[match[1]]), template))


def listed(values: Iterable[Scalar]) -> Sparql:
    """With commas, as IN wants them."""
    return Sparql(", ".join(map(_escaped, values)))


def alternatives(properties: Iterable[NamedNode]) -> Sparql:
    """A path that takes any one of them."""
    return Sparql("|".join(map(_escaped, properties)))


def load(name: str, /, **bindings: Binding) -> Sparql:
    return bind(_template(name), **bindings)


def _escaped(value: Binding) -> str:
    if isinstance(value, Sparql):
        return value.text
    if isinstance(value, NamedNode | Literal | Variable):
        return str(value)
    if type(value) is int and value >= 0:  # LIMIT takes no typed literal.
        return str(value)
    if isinstance(value, str | int | float | datetime):
        return str(to_literal(value))
    return " ".join(map(_escaped, value))


@cache
def _template(name: str) -> str:
    return _COMMENT_LINE.sub(
        "", (resource_folder("queries") / f"{name}.rq").read_text(encoding="utf-8")
    ).strip()
