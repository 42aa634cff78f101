"""What a caller can say about a table, and what they are told of how it was read."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from kg.model import limits
from kg.operations.arguments import Name, Reply, Request, TermName, optional, required, unless_empty

ColumnType = Literal[
    "text",
    "integer",
    "number",
    "boolean",
    "date",
    "name",
    "alias",
    "identifier",
    "description",
    "link",
    "skip",
]
Mark = Annotated[str, Field(min_length=1, max_length=3)]


class ColumnInput(Request):
    column: Name = required("Its heading, in any letter case and spacing.")
    type: ColumnType | None = optional("Default: told from its heading and its values.")
    name: TermName | None = optional("The property, predicate or identifier type. Default: the heading.")
    format: TermName | None = optional("Of a date: DD/MM/YYYY, or as strptime takes it.")
    kind: TermName | None = optional("Of what a link leads to.")
    split: Mark | None = optional("What stands between several values in one cell.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for given, name, type in ((self.format, "format", "date"), (self.kind, "kind", "link")):
            if given and self.type not in (None, type):
                raise ValueError(f"{name} belongs to a column of type {type}. Leave it out.")
        return self


class TableOptions(Request):
    kind: TermName | None = optional("What each row is, such as Person.")
    key: Name | None = optional("The column that identifies a row. Default: one called id, else the name.")
    columns: Annotated[list[ColumnInput], Field(max_length=limits.LIST_ITEMS)] | None = optional(
        "How to read columns. The others become properties."
    )
    date_format: TermName | None = optional("For dates in which day and month could be swapped: DD/MM/YYYY.")
    decimal: Literal["point", "comma"] | None = optional("The decimal mark. Default: told from the numbers.")
    separator: Mark | None = optional("One character, or tab. Default: told from the content.")
    encoding: TermName | None = optional("Such as cp1251. Default: UTF-8, UTF-16 or Windows-1252.")
    header_row: int | None = optional(
        "The line or row of the headings. Default: told from the content.", ge=1
    )
    sheet: Name | None = optional("The sheet of a workbook that has several.")


class ColumnRead(Reply):
    column: str
    type: ColumnType
    name: str | None
    detail: str | None
    """A date's format, a number's decimal mark or a link's kind."""


class Reading(Reply):
    encoding: str | None = unless_empty()
    separator: str | None = unless_empty()
    sheet: str | None = unless_empty()
    header_row: int
    key: str
    rows: int
    columns: list[ColumnRead]
    first_rows: list[dict[str, Any]]
