"""Results as rows of plain JSON values. This runs in a worker."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, QueryBoolean, QueryTriples

from kg.model.terms import RDF, XSD, Term
from kg.model.values import from_literal
from kg.sparql.evaluation import Results, held_snapshot

_TIME_TYPES: dict[object, str] = {XSD.dateTime: "xsd:dateTime", XSD.date: "xsd:date"}
_PUNCTUATION_PER_CELL = 3


@dataclass
class Table:
    columns: list[str]
    rows: list[list[Any]] = field(default_factory=list)
    truncated: bool = False
    boolean: bool | None = None
    datatypes: dict[str, str] = field(default_factory=dict)
    """The columns that hold only times, which JSON cannot tell from text."""
    chains_left_out: list[str] = field(default_factory=lambda: list(map(str, held_snapshot().too_large)))


def tabulate(most_rows: int, most_characters: int | None, results: Results, *, exact: bool = False) -> Table:
    if isinstance(results, QueryBoolean):
        return Table(["boolean"], [[bool(results)]], boolean=bool(results))
    if isinstance(results, QueryTriples):
        table = Table(["subject", "predicate", "object"])
    else:
        table = Table([variable.value for variable in results.variables])
    _fill(table, results, _exact if exact else _value, most_rows, most_characters)
    return table


def _fill(
    table: Table,
    solutions: Iterable[Iterable[Any]],
    cell_of: Callable[[Term | None], Any],
    most_rows: int,
    room: int | None,
) -> None:
    seen: list[set[str | None]] = [set() for _ in table.columns]
    for solution in solutions:
        terms = list(solution)
        row = list(map(cell_of, terms))
        if room is not None:
            size = sum(len(str(cell)) + _PUNCTUATION_PER_CELL for cell in row)
            if size > room and not table.rows:
                table.rows.append(_shortened(row, room))
            room -= size
        if len(table.rows) == most_rows or (room is not None and room < 0):
            table.truncated = True
            break
        table.rows.append(row)
        for types, term in zip(seen, terms, strict=True):
            if term is not None:
                types.add(_TIME_TYPES.get(term.datatype) if isinstance(term, Literal) else None)
    for column, types in zip(table.columns, seen, strict=True):
        if types and None not in types:
            table.datatypes[column] = max(filter(None, types))


def _value(term: Term | None) -> Any:
    if isinstance(term, Literal):
        # Anyone can put anything in an rdf:JSON literal, also what a reply could not carry.
        return term.value if term.datatype == RDF.JSON else from_literal(term)
    if isinstance(term, NamedNode):
        return term.value
    return None if term is None else str(term)


def _exact(term: Term | None) -> dict[str, str] | None:
    """As in SPARQL's JSON results, but for a triple term, which is given as its text."""
    if isinstance(term, Literal):
        cell = {"type": "literal", "value": term.value}
        if term.language:
            return cell | {"xml:lang": term.language}
        return cell if term.datatype == XSD.string else cell | {"datatype": term.datatype.value}
    if isinstance(term, NamedNode | BlankNode):
        return {"type": "uri" if isinstance(term, NamedNode) else "bnode", "value": term.value}
    return None if term is None else {"type": "triple", "value": str(term)}


def _shortened(row: Sequence[Any], room: int) -> list[Any]:
    """A first row that is too long by itself is cut, since no row at all would say nothing."""
    return [_cut(cell, room // len(row)) for cell in row]


def _cut(cell: Any, length: int) -> Any:
    if isinstance(cell, dict):
        return cell | {"value": _cut(cell["value"], length)}
    return cell[:length] + "…" if isinstance(cell, str) and len(cell) > length else cell
