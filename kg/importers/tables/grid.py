"""A table's cells as its file has them, before any has a meaning."""

from dataclasses import dataclass, field
from datetime import date

from kg.importers.steps import Value
from kg.model import limits
from kg.model.errors import KgError, invalid, too_large


@dataclass(frozen=True)
class Row:
    number: int
    cells: list[Value]
    """Text is stripped, and an empty cell is empty text. Only a workbook has other types."""

    @property
    def filled(self) -> list[Value]:
        return [cell for cell in self.cells if cell != ""]

    def cell(self, index: int) -> Value:
        return self.cells[index] if index < len(self.cells) else ""


@dataclass
class Grid:
    rows: list[Row] = field(default_factory=list)
    """Without the empty ones."""
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    _size: int = 0

    def add(self, row: Row) -> None:
        if row.filled:
            self._size += len(row.cells)
            self.rows.append(row)
        if self._size > limits.TABLE_CELLS:
            raise too_large(f"The table has more than {limits.TABLE_CELLS:,} cells. Split it.")

    def place(self, number: int) -> str:
        return f"{'line' if self.sheet is None else 'row'} {number}"


def as_text(cell: Value) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def refusal(place: str, cause: str, advice: str) -> KgError:
    return invalid(f"At {place}: {cause}. {advice}; nothing was loaded.", place=place)
