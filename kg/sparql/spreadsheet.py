"""CSV for people who open it in a spreadsheet. The protocol's CSV stays as the standard defines it."""

import csv
import re
from collections.abc import Iterable
from typing import Any, TextIO

from pyoxigraph import Literal, NamedNode, QueryBoolean, QueryTriples

from kg.model.terms import XSD, Term
from kg.sparql.evaluation import Results

# Spreadsheets skip leading space, and some take the full-width signs for their ASCII twins.
_LIKE_A_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_NUMBER_TYPES = (XSD.integer, XSD.decimal, XSD.double, XSD.float)


def write_spreadsheet(file: TextIO, results: Results) -> None:
    """Every cell is quoted, for programs that would split it at a semicolon and find a formula there."""
    file.write("\ufeff")  # Without it, Excel does not take the file for UTF-8.
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    if isinstance(results, QueryBoolean):
        writer.writerows([["boolean"], [str(bool(results)).lower()]])
        return
    if isinstance(results, QueryTriples):
        writer.writerow(["subject", "predicate", "object"])
    else:
        writer.writerow(variable.value for variable in results.variables)
    rows: Iterable[Iterable[Any]] = results
    writer.writerows(map(_cell, row) for row in rows)


def _cell(term: Term | None) -> str:
    if isinstance(term, Literal):
        text = term.value
        if not _LIKE_A_FORMULA.match(text) or (term.datatype in _NUMBER_TYPES and _NUMBER.fullmatch(text)):
            return text
        return f"'{text}"
    if isinstance(term, NamedNode):
        return term.value
    return "" if term is None else str(term)
