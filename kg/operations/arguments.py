"""The types that requests and replies are made of, and the arguments that all reads and all writes share."""

import base64
import json
import re
from datetime import datetime
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
)
from pydantic_core import PydanticCustomError

from kg.model import limits
from kg.model.errors import KgError, invalid
from kg.model.times import format_time, parse_time
from kg.model.values import canonical_json

RARE = "x-rare"
"""Marks an argument that MCP's short tool schemas leave to `list_operations`."""

OR_TEXT = "x-or-text"
"""Marks an object for which any text may stand, even text that looks like JSON."""

_COMMIT = re.compile(r"commits/(\d{1,18})", re.ASCII)


def required(description: str, **constraints: Any) -> Any:
    return Field(description=description, **constraints)


def optional(description: str, default: Any = None, **constraints: Any) -> Any:
    return Field(default, description=description, **constraints)


def rare(description: str, default: Any = None, **constraints: Any) -> Any:
    return Field(default, description=description, json_schema_extra={RARE: True}, **constraints)


def unless_empty() -> Any:
    """A reply field that is left out when there is nothing to say."""
    return Field(None, exclude_if=lambda value: value is None)


def _time(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    try:
        return parse_time(str(value))
    except KgError as error:
        raise ValueError(error.message) from None


def _commit_or_time(value: object) -> int | datetime:
    if match := _COMMIT.fullmatch(str(value).strip()):
        return int(match[1])
    try:
        return _time(value)
    except ValueError as error:
        raise ValueError(f"{error} A commit is written commits/12.") from None


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("It is blank. Give some text, or leave it out if it is optional.")
    return text


def _small_json(value: Any) -> Any:
    if len(canonical_json(value)) > limits.VALUE_CHARACTERS:
        raise PydanticCustomError(
            "too_long", f"It should have at most {limits.VALUE_CHARACTERS} characters of JSON"
        )
    return value


def _one_or_more(value: object) -> list[str]:
    names = value.split(",") if isinstance(value, str) else value
    if (
        not isinstance(names, list)
        or not all(isinstance(name, str) for name in names)
        or not 0 < len(names) <= 100
    ):
        raise ValueError("Give a scope's name, or a list of 1 to 100 names.")
    return [name.strip() for name in names]


_STRING = WithJsonSchema({"type": "string"})
Time = Annotated[datetime, PlainValidator(_time), PlainSerializer(format_time, when_used="json"), _STRING]
CommitOrTime = Annotated[int | datetime, PlainValidator(_commit_or_time), PlainSerializer(str), _STRING]
Text = Annotated[str, Field(max_length=limits.TEXT_CHARACTERS), AfterValidator(_not_blank)]
Prose = Annotated[str, Field(max_length=limits.PROSE_CHARACTERS)]
Question = Annotated[Prose, AfterValidator(_not_blank)]
Name = Annotated[
    str, Field(max_length=limits.NAME_CHARACTERS), AfterValidator(_not_blank), AfterValidator(str.strip)
]
TermName = Annotated[
    str, Field(max_length=limits.TERM_CHARACTERS), AfterValidator(_not_blank), AfterValidator(str.strip)
]
Names = Annotated[list[Name], Field(max_length=limits.LIST_ITEMS)]
Value = Annotated[Any, AfterValidator(_small_json)]
JsonObject = Annotated[dict[str, Any], Field(max_length=limits.LIST_ITEMS), AfterValidator(_small_json)]
Confidence = Annotated[float, Field(ge=0, le=1)]
Limit = Annotated[int, Field(ge=1, le=limits.PAGE_ITEMS)]
Budget = Annotated[int, Field(ge=50, le=1_000_000)]
ScopeNames = Annotated[
    list[str],
    PlainValidator(_one_or_more),
    WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}),
]
ScopeLabel = str | list[str]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Read(Request):
    scopes: ScopeNames | None = rare("The scopes to read; * for all. Default: all but other projects.")
    at: Time | None = optional("ISO 8601 time in the world. Default: now.")
    as_of: CommitOrTime | None = rare("Answer as the store would have at this time or commit (commits/12).")
    include_inactive: bool = rare("Also show what has ended or not yet begun.", False)
    explain: bool = rare("Also return the SPARQL that ran.", False)


class Listing(Read):
    limit: Limit = optional("Items in one page.", 50)
    cursor: Prose | None = optional("The last page's next_cursor.")


class Write(Request):
    scope: ScopeNames | None = rare(
        "A scope, or a list for their intersection. Default: project, else personal."
    )
    dry_run: bool = rare("Check and answer, but write nothing.", False)
    idempotency_key: Name | None = rare("Repeating a request with the same key gives the first reply again.")


class Reply(BaseModel):
    """A field can be read as `reply.name` or as `reply["name"]`."""

    model_config = ConfigDict(defer_build=True, json_schema_serialization_defaults_required=True)

    def __getitem__(self, name: str) -> Any:
        if name not in type(self).model_fields:
            raise KeyError(name)
        return getattr(self, name)

    @classmethod
    def variants(cls) -> list[type["Reply"]]:
        """The concrete types that a reply declared as this one can have."""
        return [cls]


class Explanation(Reply):
    queries: list[str]


class Answer(Reply):
    explain: Explanation | None = unless_empty()


class Written(Reply):
    commit: str | None = None
    scope: ScopeLabel = ""
    warnings: list[str] = Field(default_factory=list)


def make_cursor(*position: str) -> str:
    return base64.urlsafe_b64encode(json.dumps(position).encode()).decode()


def read_cursor(cursor: str, parts: int) -> list[str]:
    try:
        position = json.loads(base64.urlsafe_b64decode(cursor))
        json.dumps(position, ensure_ascii=False).encode()  # Half a surrogate pair would fail in the store.
    except (ValueError, RecursionError):
        position = None
    if (
        not isinstance(position, list)
        or len(position) != parts
        or not all(isinstance(p, str) for p in position)
    ):
        raise foreign_cursor()
    return position


def foreign_cursor() -> KgError:
    return invalid(
        "The cursor does not belong to this listing. Pass next_cursor unchanged, with the same arguments."
    )
