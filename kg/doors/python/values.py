"""Between Python's values and JSON's."""

import os
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from kg.model import limits
from kg.model.errors import invalid, quoted
from kg.model.json_text import nested_too_deeply


class Record(dict[str, Any]):
    """A dict whose fields are also attributes, unless a dict has one of that name, such as `items`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"There is no field {name!r}. The fields are: {', '.join(self)}.")
        return self[name]


def with_attributes(reply: dict[str, Any]) -> Record:
    return Record({name: _wrapped(value) for name, value in reply.items()})


def _wrapped(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_wrapped, value))
    return with_attributes(value) if isinstance(value, dict) else value


def json_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _plain(value, name, 1) for name, value in arguments.items()}


def _plain(value: Any, place: str, depth: int) -> Any:
    if depth > limits.JSON_DEPTH:
        raise nested_too_deeply()
    match value:
        case Enum():
            return _plain(value.value, place, depth + 1)
        case None | str() | int() | float():
            return value
        case date():
            return value.isoformat()
        case os.PathLike():
            return os.fsdecode(value)
        case UUID():
            return str(value)
        case Decimal() if value.is_finite() and Decimal(repr(float(value))) == value:
            return float(value)
        case Mapping():
            return {str(key): _plain(part, f"{place}.{key}", depth + 1) for key, part in value.items()}
        case _ if hasattr(value, "tolist"):  # NumPy's and pandas' scalars and arrays.
            return _plain(value.tolist(), place, depth + 1)
        case Iterable() if not isinstance(value, bytes | bytearray) and not hasattr(value, "columns"):
            return [_plain(item, f"{place}[{index}]", depth + 1) for index, item in enumerate(value)]
    raise invalid(
        f"{place}: JSON cannot hold the {type(value).__name__} {quoted(value)}. "
        "Pass text, a number, a date, a list or a dict."
    )
