"""One sheet of an XLSX workbook. openpyxl is slow to import, so only a worker that needs it loads this."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any
from warnings import catch_warnings

import openpyxl
from openpyxl.utils.escape import unescape

from kg.importers.steps import Value
from kg.importers.tables.grid import Grid, Row, refusal
from kg.importers.tables.numbers import EXACT_DIGITS, plain_number
from kg.model import limits
from kg.model.errors import KgError, invalid, quoted, too_large
from kg.model.names import name_key

_FORMAT_PART = re.compile(r'(?P<digit>0)|"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|(?P<plain>[-/() ])')
_PADDED = re.compile(rf"(?=[^\"]*(?:\"[^\"]*\"[^\"]*)*00)(?:{_FORMAT_PART.pattern})+")
_ERROR, _NUMBER, _FORMULA = "e", "n", "f"
_LAST_ROW = 2**20


def read_workbook(content: bytes, sheet: str | None, warnings: list[str]) -> Grid:
    try:
        _refuse_if_a_bomb(content)
        with catch_warnings(action="ignore"):  # They are about styles and extensions, which hold no data.
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=saved, keep_links=False)
                for saved in (True, False)
            )
            title = _chosen(values, sheet, warnings)
            return _grid(values[title], formulas[title], warnings)
    except KgError:
        raise
    except Exception as error:  # Damage comes out of openpyxl as any type at all.
        raise invalid(
            f"The file is not a readable XLSX workbook ({quoted(error)}). Save it again as .xlsx or CSV."
        ) from None


def _refuse_if_a_bomb(content: bytes) -> None:
    """zipfile reads no further than a member's declared size, so those can be relied on."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > (most := min(limits.IMPORT_BYTES, limits.WORKBOOK_GROWTH * len(content) + 16 * limits.MIB)):
        raise too_large(
            f"The workbook unzips to {size // limits.MIB} MiB, and one of its size may reach "
            f"{most // limits.MIB}. Save the sheet as CSV.",
            limit=most,
        )


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # Some programs declare a wrong size, and openpyxl would stop there.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _LAST_ROW:  # openpyxl would give every empty row on the way to it.
            raise ValueError(f"it has a row after the last possible one, {_LAST_ROW}")
        yield row


def _has_columns(sheet: Any) -> bool:
    return any(sum(cell.value is not None for cell in row) > 1 for row in _rows(sheet))


def _chosen(workbook: Any, asked: str | None, warnings: list[str]) -> str:
    sheets = workbook.worksheets
    if asked:
        fitting = [one for one in sheets if one.title == asked]
        fitting = fitting or [one for one in sheets if name_key(one.title) == name_key(asked)]
    else:
        filled = [one for one in sheets if any(cell.value is not None for row in _rows(one) for cell in row)]
        fitting = [one for one in filled if one.sheet_state == "visible"] or filled or sheets[:1]
        if len(fitting) > 1 and len(tables := list(filter(_has_columns, fitting))) == 1:
            others = ", ".join(quoted(one.title) for one in fitting if one not in tables)
            warnings.append(f"Sheets with only lines of text were left out: {others}. Give sheet for one.")
            fitting = tables
    if len(fitting) != 1:
        titles = [one.title for one in fitting or sheets]
        cause = f"has no sheet {quoted(asked)}" if asked and not fitting else "has several sheets"
        raise invalid(
            f"The workbook {cause}. Give sheet (--sheet): {', '.join(map(quoted, titles))}.", sheets=titles
        )
    return str(fitting[0].title)


def _grid(values: Any, formulas: Any, warnings: list[str]) -> Grid:
    grid = Grid(sheet=values.title)
    for number, (saved, written) in enumerate(zip(_rows(values), _rows(formulas), strict=True), 1):
        for cell, source in zip(saved, written, strict=True):
            if cell.value is None and cell.data_type == _NUMBER and source.data_type == _FORMULA:
                advice = "Open the workbook in a spreadsheet program and save it"
                raise refusal(f"cell {cell.coordinate}", "the formula has no saved result", advice)
            if cell.data_type == _ERROR:
                warnings.append(f"Cell {cell.coordinate} holds the error {cell.value}, and is read as empty.")
        cells = list(map(_value, saved))
        while cells and cells[-1] == "":
            cells.pop()
        grid.add(Row(number, cells))
    return grid


def _value(cell: Any) -> Value:
    value = cell.value
    if value is None or cell.data_type == _ERROR:
        return ""
    if isinstance(value, bool):
        return value
    if isinstance(value, datetime):
        return value.date() if value.time() == time.min else value
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    if isinstance(value, time | timedelta):
        return str(value)
    return unescape(str(value)).replace("\r\n", "\n").strip()


def _number(value: float, format: str) -> Value:
    """As the sheet shows it: 0.1 + 0.2 is 0.3, and 7 in the format 000 is the id 007."""
    number = value if isinstance(value, int) else plain_number(float(f"{value:.{EXACT_DIGITS}g}"))
    if isinstance(number, int) and number >= 0 and _PADDED.fullmatch(layout := format.partition(";")[0]):
        return _laid_out(number, layout)
    return f"{Decimal(str(number)):f}" if abs(number) >= 10**EXACT_DIGITS else number


def _laid_out(number: int, layout: str) -> str:
    """Each 0 of a format such as `000-00-0000` takes a digit, and the first takes any that are left over."""
    parts = list(_FORMAT_PART.finditer(layout))
    places = sum(bool(part["digit"]) for part in parts)
    padded = str(number).zfill(places)
    first = len(padded) - places + 1
    digits = iter([padded[:first], *padded[first:]])
    shown = (
        next(digits) if one["digit"] else one["quoted"] or one["escaped"] or one["plain"] for one in parts
    )
    return "".join(filter(None, shown)).strip()
