"""The arguments of a compilation."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from kg.context.compiler.rules import OPTIONAL_RULES
from kg.model import limits
from kg.model.errors import quoted
from kg.model.names import respelling
from kg.operations.arguments import (
    OR_TEXT,
    JsonObject,
    Limit,
    Name,
    Prose,
    Read,
    Request,
    TermName,
    optional,
    required,
)

_PRIORITIES = {"low": -1, "normal": 0, "medium": 0, "high": 1, "critical": 2}


def _as_number(priority: object) -> object:
    return _PRIORITIES.get(priority.strip().lower(), priority) if isinstance(priority, str) else priority


def _known_rule(name: str) -> str:
    if (known := name.strip().lower()) not in OPTIONAL_RULES:
        raise ValueError(f"{quoted(name)} is no rule to turn off. These are: {', '.join(OPTIONAL_RULES)}.")
    return known


class GivenFragment(Request):
    model_config = ConfigDict(json_schema_extra={OR_TEXT: True})

    content: str | None = optional("Its text.")
    path: Name | None = optional("Instead of content: a text file on the server, under ingest_roots.")
    kind: TermName | None = optional("code, log, prohibition or system. Others are judged by their text.")
    priority: Annotated[float, BeforeValidator(_as_number)] = optional(
        "Higher ones get the budget first. A number, or low, normal, high or critical.", 0
    )
    metadata: JsonObject | None = optional("`cache: true` makes it lead; `verbatim: true` keeps it whole.")
    media: dict[str, Any] | str | None = optional(
        "An attachment in any form, such as {mime, data}. It stays behind the handle; content is its caption."
    )

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: object) -> object:
        return {"content": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if self.content is not None and self.path is not None:
            raise ValueError("Give either content or path, not both.")
        if self.content is None and self.path is None and self.media is None:
            raise ValueError("Give content or path.")
        return self


class MemoryOptions(Request):
    limit: Limit = optional("Most items to add.", 5)
    query: Prose | None = optional("What to recall. Default: the query.")
    filter: Prose | None = optional("As in find.")


class Policy(Request):
    disabled_rules: list[Annotated[str, AfterValidator(_known_rule)]] = optional(
        f"Rules to turn off: {', '.join(OPTIONAL_RULES)}.", []
    )
    reserve_tokens: int = optional("Tokens of the budget to leave unused.", 0, ge=0)
    slim: bool = optional("Leave decisions empty in the reply.", False)


def _as_options(memory: object) -> object:
    if isinstance(memory, str):
        memory = int(memory) if memory.isdecimal() else {"true": True, "false": False}.get(memory, memory)
    if isinstance(memory, int):
        return ({} if memory is True else {"limit": memory}) if memory else None
    return memory


class Compilation(Read):
    query: Prose = required("What the context is for. It decides what stays when not all fits.")
    budget: int = required("Tokens.", ge=1, le=10_000_000)
    memory: Annotated[
        MemoryOptions | None,
        BeforeValidator(_as_options, json_schema_input_type=bool | int | MemoryOptions | None),
    ] = optional("Adds what recall finds: true, a number of items, or {limit, query, filter}.")
    policy: Policy | None = optional("Turns rules off, reserves tokens or trims the reply.")
    project: TermName | None = optional("Under which its savings count. Default: the current project.")


class CompileContext(Compilation):
    fragments: Annotated[list[GivenFragment], Field(max_length=limits.FRAGMENTS)] = required(
        "Each an object, or just its text."
    )


TranscriptFormat = Literal["auto", "marked", "jsonl"]
_FORMAT = respelling(plain="marked", text="marked", markdown="marked", json="jsonl", ndjson="jsonl")


def _as_lines(transcript: object) -> object:
    """An agent holds its conversation as a list of messages."""
    if isinstance(transcript, list):
        return "\n".join(one if isinstance(one, str) else json.dumps(one) for one in transcript)
    return transcript


class CompileTranscript(Compilation):
    transcript: Annotated[str | None, BeforeValidator(_as_lines)] = optional(
        "Turns marked like `User: …`, or a JSON message on each line."
    )
    path: Name | None = optional("Instead of transcript: a file on the server, under ingest_roots.")
    format: Annotated[TranscriptFormat, BeforeValidator(_FORMAT)] = optional(
        "With jsonl, a line that does not parse is an error.", "auto"
    )

    @model_validator(mode="after")
    def _has_one_transcript(self) -> Self:
        if (self.transcript is None) == (self.path is None):
            raise ValueError("Give either transcript or path.")
        return self
