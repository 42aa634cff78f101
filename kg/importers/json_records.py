"""The objects in a JSON or JSON Lines file, each with the place that a message gives for it."""

import json
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from kg.formats.decoding import decoded, unzipped, with_plain_newlines
from kg.formats.syntaxes import malformed
from kg.memory.payloads import Payload
from kg.model import limits
from kg.model.errors import KgError, invalid
from kg.model.json_text import nested_too_deeply

_BETWEEN = re.compile(r"[\s\ufeff]*")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
"""JavaScript writes one when it has cut a string inside an emoji."""


@dataclass(frozen=True)
class Record:
    place: str
    fields: dict[str, Any]

    def refusal(self, cause: str) -> KgError:
        return invalid(f"The file is malformed at {self.place}: {cause}. Correct it; nothing was loaded.")

    def name(self, *keys: str) -> str | None:
        """The first of these fields that is not blank."""
        for key in keys:
            if isinstance(value := self.fields.get(key), dict | list):
                raise self.refusal(f"{key} must be text")
            text = "" if value is None else str(value).replace("\0", "").strip()
            if len(text) > limits.NAME_CHARACTERS:
                raise self.refusal(f"{key} is longer than {limits.NAME_CHARACTERS} characters")
            if text:
                return text
        return None

    def required_name(self, *keys: str) -> str:
        if name := self.name(*keys):
            return name
        raise self.refusal(f"it has no {keys[0]}")

    def payload(self, **arguments: Any) -> Payload:
        try:
            return Payload(**arguments)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
            raise self.refusal(": ".join([*map(str, fault["loc"][:1]), cause])) from None


def records_in(content: bytes, lists: Collection[str], warnings: list[str]) -> Iterator[Record]:
    """Arrays are opened, and so are the fields named in `lists` of an object that has any."""
    for line, value in _values(with_plain_newlines(decoded(unzipped(content), warnings))):
        yield from _opened(f"line {line}", "", _storable(value, 0), lists)


def _values(text: str) -> Iterator[tuple[int, Any]]:
    """Two writers at once leave two objects on one line, so line breaks are not relied on."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (following := _skip_space(text, end)) < len(text):
        line, start = line + text.count("\n", start, following), following
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            fault = re.sub("( starting)? at$", "", error.msg)
            cause = fault if error.lineno == line else f"{fault}, in what begins on line {line}"
            raise malformed(cause, error.lineno, error.colno) from None
        except RecursionError:
            raise nested_too_deeply().at(f"Line {line}") from None
        except ValueError:
            raise malformed("a number has too many digits", line) from None
        yield line, value


def _skip_space(text: str, position: int) -> int:
    space = _BETWEEN.match(text, position)
    return space.end() if space else position


def _storable(value: Any, depth: int) -> Any:
    if depth > limits.JSON_DEPTH:
        raise nested_too_deeply()
    if isinstance(value, dict):
        return {_storable(key, depth): _storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return _HALF_CHARACTER.sub("\ufffd", value) if isinstance(value, str) else value


def _opened(line: str, path: str, value: Any, lists: Collection[str]) -> Iterator[Record]:
    place = f"{line}, {path.lstrip('.')}" if path else line
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _opened(line, f"{path}[{index}]", item, lists)
    elif not isinstance(value, dict):
        raise Record(place, {}).refusal("an object is expected")
    elif inner := [key for key in lists if isinstance(value.get(key), list | dict)]:
        for key in inner:
            yield from _opened(line, f"{path}.{key}", value[key], lists)
    elif value:
        yield Record(place, value)
