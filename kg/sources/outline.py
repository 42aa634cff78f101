"""The outline: facts written one a line, beside the declarations that any note can make."""

import re
from dataclasses import dataclass, field

from pydantic import ValidationError

from kg.memory.declarations import Declarations, declarations, prose_lines
from kg.memory.payloads import EntityInput, FactInput
from kg.model import limits
from kg.model.arrows import parse_fact
from kg.model.errors import KgError, too_large

_BULLET = re.compile(r"^(?:[-*+]|\d{1,9}[.)])[ \t]+")
_CODE_SPAN = re.compile(r"`[^`]*`")
_LONGEST_LINE = 4 * limits.NAME_CHARACTERS


@dataclass
class Outline:
    declared: Declarations
    facts: list[FactInput] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The line of each fact."""
    skipped: list[int] = field(default_factory=list)
    """Lines with an arrow that are no fact."""

    @property
    def entities(self) -> list[EntityInput]:
        """Those that are given a kind anywhere, so that the order of the lines does not matter."""
        ends = (
            end
            for fact in self.facts
            for end in ((fact.subject, fact.subject_kind), (fact.object, fact.object_kind))
        )
        return [EntityInput(name=name, kind=kind) for name, kind in dict.fromkeys(ends) if name and kind]


def is_prose(text: str) -> bool:
    return "-->" not in text and not declarations(text).kinds


def read_outline(text: str) -> Outline:
    outline = Outline(declarations(text))
    for number, line in prose_lines(text):
        if "-->" not in _CODE_SPAN.sub("", line) or "<!--" in line or line.startswith("-->"):
            continue
        if fact := _fact(_BULLET.sub("", line)):
            outline.facts.append(fact)
            outline.lines.append(number)
        else:
            outline.skipped.append(number)
    if len(outline.facts) > limits.LIST_ITEMS:
        raise too_large(f"The outline has more than {limits.LIST_ITEMS} facts. Send it in parts.")
    return outline


def _fact(line: str) -> FactInput | None:
    try:
        return FactInput.model_validate(parse_fact(line)) if len(line) <= _LONGEST_LINE else None
    except (KgError, ValidationError):
        return None
