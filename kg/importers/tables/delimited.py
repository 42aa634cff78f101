"""CSV and TSV, whatever the separator."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from kg.formats.decoding import decoded, decoded_as, encoding_of
from kg.importers.tables.grid import Grid, Row, refusal
from kg.model import limits
from kg.model.errors import KgError, invalid, quoted

_SEPARATORS = "\t;,|"
"""The earlier wins a tie: a comma is common inside cells, and a tab is not."""
_DECLARED = re.compile(r'\s*"?sep=(.)"?[\t;, ]*$', re.IGNORECASE | re.MULTILINE)
_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
"""A table that was copied from a chat."""
_KEPT_AS_TEXT = re.compile(r"""="([^"]*)"|'(\+?\d{3,})""")
"""How an export stops a spreadsheet from dropping an id's leading zeros."""
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = limits.MIB


def read_delimited(content: bytes, encoding: str | None, separator: str | None, warnings: list[str]) -> Grid:
    text = decoded_as(content, encoding) if encoding else decoded(content, warnings)
    text = text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        cause = "there is a NUL character, as in a file that is not text or is UTF-16 without a mark"
        raise refusal(f"line {line}", cause, "Remove it, save the file as UTF-8, or give encoding")
    text = _FENCE.sub("", text)
    if declared := _DECLARED.match(text):
        text = "\n" * declared[0].count("\n") + text[declared.end() :]
    separator = _checked(separator or (declared[1] if declared else _likeliest(text)))
    name = encoding or ("cp1252" if warnings else encoding_of(content))
    grid = Grid(encoding=codecs.lookup(name).name.removesuffix("-sig"), separator=separator)
    is_unquoted = separator == "\t" and _is_unquoted_tsv(text)
    for row in _unquoted_rows(text) if is_unquoted else _rows(text, separator):
        grid.add(row)
    return grid


def _is_unquoted_tsv(text: str) -> bool:
    """A database writes it so, and then a quote may begin a cell without enclosing it."""
    counts = {line.count("\t") for line in text.split("\n") if line}
    if len(counts) != 1 or 0 in counts or '"' not in text:
        return False
    try:
        deque(_rows(text, "\t"), maxlen=0)
    except KgError:
        return True
    return False


def _unquoted_rows(text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        yield Row(number, list(map(_cell, line.split("\t"))))


def _cell(text: str) -> str:
    kept = _KEPT_AS_TEXT.fullmatch(text := text.strip())
    return (kept[1] or kept[2] or "").strip() if kept else text


def _checked(separator: str) -> str:
    separator = "\t" if separator.lower() in ("tab", "\\t") else separator
    if len(separator) != 1 or separator in '"\r\n':
        raise invalid(f"{quoted(separator)} cannot separate cells. Give one character, or tab.")
    return separator


def _rows(text: str, separator: str) -> Iterator[Row]:
    csv.field_size_limit(limits.TEXT_CHARACTERS)
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ", strict=True
    )
    line = 1
    try:
        for cells in reader:
            yield Row(line, list(map(_cell, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        advice = "Close the quoted cell, and double any quote inside it"
        raise refusal(f"line {line}", f"a cell does not end where it should ({error})", advice) from None


def _likeliest(text: str) -> str:
    scores = {separator: _evenness(text[:_SAMPLE_CHARACTERS], separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best]:
        return best
    return "\t" if _is_unquoted_tsv(text) else ","


def _evenness(text: str, separator: str) -> int:
    """How many rows it cuts, counted twice where it cuts them alike. Under half of them is chance."""
    widths: list[int] = []
    with suppress(KgError):  # Reading the whole file reports it, if this is the separator.
        for row in islice((row for row in _rows(text, separator) if row.filled), _SAMPLE_ROWS):
            widths.append(len(row.cells))
    cut = Counter(width for width in widths if width > 1)
    first = next((index for index, width in enumerate(widths) if width > 1), 0)
    is_chance = 2 * cut.total() < len(widths) - first or (first > 0 and cut.total() == 1)
    return 0 if not cut or is_chance else cut.total() + max(cut.values())
