"""From a table's file to its steps, and to the account of how it was read."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from kg.formats.decoding import unzipped
from kg.importers.steps import LinkStep, Plan, RowStep, Step, Thing
from kg.importers.tables.cells import CellReader
from kg.importers.tables.delimited import read_delimited
from kg.importers.tables.grid import Grid, Row, as_text, refusal
from kg.importers.tables.header import Table, find_table
from kg.importers.tables.options import ColumnRead, Reading, TableOptions
from kg.importers.tables.roles import PROPERTY_TYPES, Column, Roles, assign_roles
from kg.memory.entities import CASELESS_IDENTIFIERS, Identifier
from kg.model.errors import invalid, quoted
from kg.model.names import name_key

_ZIP_MAGIC, _OLD_OFFICE_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
_ROWS_SHOWN = 5


def read_table(
    content: bytes, options: TableOptions, linking: Mapping[str, str | None]
) -> tuple[Plan, Reading]:
    """`linking` has the predicates that lead to entities, as `linking_predicates` gives them."""
    plan = Plan()
    table = find_table(_grid(unzipped(content), options, plan.warnings), options, plan)
    roles = assign_roles(table, options, linking)
    table = _without_unkeyed(table, roles, plan)
    rows = _Rows(table, roles, CellReader(table, roles.columns, options, plan.warnings), options.kind)
    plan.steps = list(rows.steps(plan))
    return plan, rows.reading()


def _grid(content: bytes, options: TableOptions, warnings: list[str]) -> Grid:
    if content.startswith(_OLD_OFFICE_MAGIC):
        raise invalid("This is an old .xls workbook, or one with a password. Save it as plain .xlsx or CSV.")
    if content.startswith(_ZIP_MAGIC):
        from kg.importers.tables.workbook import read_workbook

        return read_workbook(content, options.sheet, warnings)
    return read_delimited(content, options.encoding, options.separator, warnings)


def _without_unkeyed(table: Table, roles: Roles, plan: Plan) -> Table:
    """They go before types are told, since such a row often holds units or remarks."""
    keyed = []
    for row in table.rows:
        if any(row.cell(column.index) != "" for column in roles.matched_by):
            keyed.append(row)
        else:
            plan.skip(table.grid.place(row.number), f"Its {quoted(roles.key_heading)} is empty.")
    return replace(table, rows=keyed)


class _Rows:
    def __init__(self, table: Table, roles: Roles, cells: CellReader, kind: str | None) -> None:
        self._table, self._roles, self._cells, self._kind = table, roles, cells, kind
        self._kept: dict[str, tuple[Row, Thing]] = {}
        self._named: dict[str, list[Thing]] = {}

    def steps(self, plan: Plan) -> Iterator[Step]:
        """A link is written with its row, whose kind may require it, unless it leads to a later row."""
        self._keep_first_of_each_key(plan)
        to_come, waiting = {thing for _, thing in self._kept.values()}, list[LinkStep]()
        for row, thing in self._kept.values():
            to_come.remove(thing)
            links = [self._link(row, thing, column) for column in self._of_type("link")]
            waiting += (link for link in links if not to_come.isdisjoint(link.targets))
            yield self._row_step(row, thing, [link for link in links if to_come.isdisjoint(link.targets)])
        yield from waiting

    def _keep_first_of_each_key(self, plan: Plan) -> None:
        for row in self._table.rows:
            thing = self._thing(row)
            key = thing.key.value if thing.key else thing.name
            first, _ = self._kept.setdefault(self._folded(key), (row, thing))
            if first is row:
                self._named.setdefault(name_key(thing.name), []).append(thing)
            else:
                advice = "" if first.cells == row.cells else " They differ, and the first is kept."
                cause = f"Its key {quoted(key)} is a duplicate of {self._place(first)}."
                plan.skip(self._place(row), cause + advice)

    def _place(self, row: Row) -> str:
        return self._table.grid.place(row.number)

    def _folded(self, key: str) -> str:
        if self._roles.key is None:
            return name_key(key)
        return key.casefold() if self._roles.key.name in CASELESS_IDENTIFIERS else key

    def _of_type(self, *types: str | None) -> list[Column]:
        return [one for one in self._roles.columns if one.type in types and one is not self._roles.key]

    def _texts(self, row: Row, *columns: Column) -> list[str]:
        return [as_text(value) for column in columns for value in self._cells.values(row, column)]

    def _name(self, row: Row) -> str:
        return " ".join(" ".join(self._texts(row, *self._roles.names)).split())

    def _thing(self, row: Row) -> Thing:
        name, column = self._name(row), self._roles.key
        if column is None:
            return Thing(name, self._kind)
        key = "".join(self._texts(row, column))
        if _ROUNDED.fullmatch(key):
            cause = f"the key {quoted(key)} has been rounded by a spreadsheet"
            raise refusal(self._table.place(row, column.index), cause, "Export that column as text")
        return Thing(name or key, self._kind, Identifier(column.name, key))

    def _row_step(self, row: Row, thing: Thing, links: list[LinkStep]) -> RowStep:
        return RowStep(
            self._place(row),
            thing,
            has_name=bool(self._name(row)),
            aliases=self._texts(row, *self._of_type("alias")),
            identifiers=[
                Identifier(column.name, text)
                for column in self._of_type("identifier")
                for text in self._texts(row, column)
            ],
            description="\n\n".join(self._texts(row, *self._of_type("description"))) or None,
            values={one.name: self._cells.values(row, one) for one in self._of_type(*PROPERTY_TYPES)},
            links=links,
        )

    def _link(self, row: Row, thing: Thing, column: Column) -> LinkStep:
        targets = [self._target(text, row, column) for text in self._texts(row, column)]
        return LinkStep(self._table.place(row, column.index), thing, column.name, targets)

    def _target(self, text: str, row: Row, column: Column) -> Thing:
        """A row of this table, if the text is its key or its name and the link may lead to this kind."""
        if column.kind and name_key(column.kind) != name_key(self._kind or ""):
            return Thing(text, column.kind)
        if kept := self._kept.get(self._folded(text)):
            return kept[1]
        first, *others = self._named.get(name_key(text), [Thing(text, column.kind)])
        if others:
            cause = f"{quoted(text)} is the name of {len(others) + 1} rows"
            raise refusal(
                self._table.place(row, column.index), cause, "Write the key of the one that is meant"
            )
        return first

    def reading(self) -> Reading:
        grid, columns = self._table.grid, self._roles.columns
        return Reading(
            encoding=grid.encoding,
            separator="tab" if grid.separator == "\t" else grid.separator,
            sheet=grid.sheet,
            header_row=self._table.header_row,
            key=self._roles.key_heading,
            rows=len(self._kept),
            columns=[
                ColumnRead(
                    column=one.heading,
                    type=one.type or "text",
                    name=one.name if one.type in (*PROPERTY_TYPES, "link", "identifier") else None,
                    detail=one.detail or one.kind,
                )
                for one in columns
            ],
            first_rows=[
                {one.heading: self._shown(row, one) for one in columns if one.type != "skip"}
                for row, _ in list(self._kept.values())[:_ROWS_SHOWN]
            ],
        )

    def _shown(self, row: Row, column: Column) -> Any:
        values = [as_text(one) if isinstance(one, date) else one for one in self._cells.values(row, column)]
        return values if column.split else next(iter(values), None)
