"""Turns what a door received into a typed request, or into an error that says what to correct."""

import json
import math
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from kg.model import limits
from kg.model.errors import KgError, did_you_mean, invalid, quoted, too_large
from kg.model.json_text import nested_too_deeply, parse_json
from kg.model.names import near_names
from kg.operations.arguments import OR_TEXT
from kg.operations.schemas import Schema

R = TypeVar("R", bound=BaseModel)
Path = Sequence[str | int]
_PROBLEMS_SHOWN = 5


def parse_request(request: type[R], schema: Schema, arguments: dict[str, Any]) -> R:
    try:
        return request.model_validate(_conformed(arguments, schema, ()))
    except ValidationError as error:
        raise _refusal(error.errors(include_url=False)) from None


def _conformed(value: Any, schema: Schema, path: Path) -> Any:
    """Undo what transports do to arguments, and refuse what no type could hold."""
    if len(path) > limits.JSON_DEPTH:
        raise nested_too_deeply()
    if isinstance(value, str) and OR_TEXT not in schema:
        value = _unquoted(value, schema, path)
    if schema.get("type") == "array" and isinstance(value, str | dict):
        value = [value]
    if isinstance(value, str):
        _refuse_broken_text(value, path)
    if isinstance(value, bool) and schema.get("type") in ("number", "integer"):
        raise invalid(f"{_place(path)}: It should be a number, not {json.dumps(value)}.")
    if isinstance(value, float) and not math.isfinite(value):
        raise invalid(f"{_place(path)}: {value} is not a JSON number. Send it as text.")
    if isinstance(value, list):
        return [_conformed(item, schema.get("items", {}), (*path, index)) for index, item in enumerate(value)]
    if isinstance(value, dict):
        return _conformed_object(value, schema.get("properties"), path)
    return value


def _conformed_object(value: dict[str, Any], known: dict[str, Schema] | None, path: Path) -> dict[str, Any]:
    for name in value:
        _refuse_broken_text(name, path)
        if known is not None and name not in known:
            advice = (
                did_you_mean(near_names(name, known)) or f" The arguments are: {', '.join(known) or 'none'}."
            )
            raise invalid(f"Unknown argument {quoted(_place((*path, name)))}.{advice}", accepted=list(known))
    if known is None:
        return {name: _conformed(part, {}, (*path, name)) for name, part in value.items()}
    return {
        name: _conformed(part, known[name], (*path, name)) for name, part in value.items() if part is not None
    }


def _unquoted(text: str, schema: Schema, path: Path) -> Any:
    """Some MCP hosts send objects and arrays as JSON strings, as a URL or a command line must."""
    types = {option.get("type") for option in schema.get("anyOf", [schema])}
    opening = text.lstrip()[:1]
    wants_objects = "object" in (*types, schema.get("items", {}).get("type"))
    if (opening == "[" and "array" in types) or (opening == "{" and wants_objects):
        try:
            return parse_json(text)
        except KgError as error:
            # In a list of names, text that only begins like JSON is a name.
            if wants_objects and "string" not in types:
                raise error.at(_place(path)) from None
    return text


def _refuse_broken_text(text: str, path: Path) -> None:
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise invalid(
                f"{_place(path)}: character {error.start + 1} is half of a surrogate pair. "
                "Send valid Unicode."
            ) from None


def _place(path: Path) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")


def _refusal(problems: list[ErrorDetails]) -> KgError:
    shown = problems[:_PROBLEMS_SHOWN]
    message = " ".join(map(_sentence, shown))
    if len(problems) > len(shown):
        message += f" There are {len(problems) - len(shown)} more problems."
    refuse = too_large if any(problem["type"].endswith("too_long") for problem in problems) else invalid
    return refuse(message, arguments=[_place(problem["loc"]) for problem in shown if problem["loc"]])


def _sentence(problem: ErrorDetails) -> str:
    place, kind = _place(problem["loc"]), problem["type"]
    if kind == "missing":
        return f"The argument {place} is missing. Add it."
    rule, given = problem["msg"].replace(" after validation", ""), problem["input"]
    if kind == "value_error":
        cause = rule.removeprefix("Value error, ")
    elif kind.endswith("too_long"):
        cause = f"{rule}. Shorten it, or send it in parts."
    elif kind == "too_short":
        cause = f"{rule}."
    elif kind == "string_type" and isinstance(given, int | float):
        cause = f"It should be text, so put {json.dumps(given)} in quotes."
    elif kind == "model_type":
        cause = f"It should be a JSON object, not {_shown(given)}."
    else:
        cause = f"{rule}, not {_shown(given)}."
    return f"{place}: {cause}" if place else cause


def _shown(given: object) -> str:
    """A number in quotes would look like the mistake."""
    return json.dumps(given) if isinstance(given, int | float) and abs(given) < 1e20 else quoted(given)
