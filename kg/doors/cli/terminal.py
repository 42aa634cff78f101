"""Laying out text for a terminal. Stored text is untrusted, and must not be able to drive one."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

# Controls other than tab and newline, and the marks that reorder what is shown.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ALIGNED_WIDTH = 80
_INDENT = "  "


def harmless(text: str) -> str:
    """The escapes are JSON's, so this also leaves JSON text with its meaning."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").rstrip("\n").split("\n")


def cell(value: Any) -> str:
    """Any value on one line."""
    if value is None:
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return harmless(" ".join(lines_of(text)).replace("\t", " "))


def table(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> Iterator[str]:
    """Nothing is cut: a very long cell pushes the rest of its own row to the right."""
    cells = [[cell(value) for value in row] for row in (columns, *rows)]
    widths = [min(_ALIGNED_WIDTH, max(map(_width, column))) for column in zip(*cells, strict=True)]
    for row in (cells[0], ["-" * width for width in widths], *cells[1:]):
        padded = (text + " " * (width - _width(text)) for text, width in zip(row, widths, strict=True))
        yield "  ".join(padded).rstrip()


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(letter) in "WF" else 1
        for letter in text
        if not unicodedata.combining(letter)
    )


def indented(lines: Iterator[str] | Sequence[str], indent: str = _INDENT) -> Iterator[str]:
    return (indent + line if line else line for line in lines)


def outline(record: dict[str, Any]) -> Iterator[str]:
    """Any reply, as names and values. Empty ones are left out."""
    for name, value in record.items():
        if value in (None, "", [], {}):
            continue
        if block := list(_block(value)):
            yield f"{cell(name)}:"
            yield from indented(block)
        else:
            yield f"{cell(name)}: {cell(value)}"


def _block(value: Any) -> Iterator[str]:
    """Nothing for a value that fits beside its name."""
    if isinstance(value, dict):
        yield from outline(value)
    elif isinstance(value, str) and len(lines := lines_of(value)) > 1:
        yield from lines
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        yield from _records(value)
    elif isinstance(value, list) and len(cell(value)) > _ALIGNED_WIDTH:
        for item in value:
            yield from _bullet(lines_of(item) if isinstance(item, str) else [cell(item)])


def _records(records: list[dict[str, Any]]) -> Iterator[str]:
    columns = list(dict.fromkeys(name for record in records for name in record))
    values = [value for record in records for value in record.values()]
    if all(not isinstance(value, dict) and len(cell(value)) <= _ALIGNED_WIDTH // 2 for value in values):
        yield from table(columns, [[record.get(name) for name in columns] for record in records])
    else:
        for record in records:
            yield from _bullet(list(outline(record)) or [""])


def _bullet(lines: list[str]) -> Iterator[str]:
    yield f"- {lines[0]}"
    yield from indented(lines[1:])
