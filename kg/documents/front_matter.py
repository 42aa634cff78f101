"""YAML front matter as JSON. A value that would not come back as it was written stays text."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from kg.model import limits

_VALUES = 10_000
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}


@dataclass(frozen=True)
class FrontMatter:
    values: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None

    def _get(self, name: str) -> Any:
        return next((value for key, value in self.values.items() if key.lower() == name), None)

    def text(self, name: str) -> str | None:
        return next(iter(_texts([self._get(name)])), None)

    def texts(self, *names: str) -> list[str]:
        """A list, or one text with commas."""
        values = (value.split(",") if isinstance(value, str) else value for value in map(self._get, names))
        return [text for value in values for text in _texts(value if isinstance(value, list) else [value])]


def _texts(values: list[Any]) -> list[str]:
    texts = (" ".join(str(one).split()) for one in values if type(one) in (str, int, float))
    return [text[: limits.NAME_CHARACTERS] for text in texts if text]


def read_front_matter(text: str) -> FrontMatter:
    if not text.strip():
        return FrontMatter()
    if len(text) > limits.PROSE_CHARACTERS:
        return FrontMatter(problem=f"it has more than {limits.PROSE_CHARACTERS:,} characters")
    from ruamel.yaml import YAML  # Slow to import, and many stores hold no document.
    from ruamel.yaml.error import YAMLError

    try:
        node = YAML(typ="base", pure=True).compose(text)
        values = {} if node is None else _Converter().value(node, 0)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" in line {mark.line + 2}" if mark else ""
        return FrontMatter(problem=f"it is not YAML{place} ({getattr(error, 'problem', 'a forbidden sign')})")
    except (RecursionError, OverflowError):
        return FrontMatter(problem="it is nested or repeated too often")
    except (ValueError, AssertionError):
        return FrontMatter(problem="it holds an escape or a directive that means nothing")
    return FrontMatter(values) if isinstance(values, dict) else FrontMatter(problem="it has no keys")


class _Converter:
    """Counts what it makes, since a few aliases can stand for billions of values."""

    def __init__(self) -> None:
        self._made = 0

    def value(self, node: Any, depth: int) -> Any:
        self._made += 1 + (len(node.value) // 100 if node.id == "scalar" else 0)
        if self._made > _VALUES or depth > limits.JSON_DEPTH // 2:
            raise OverflowError
        if node.id == "mapping":
            return {self._key(key, depth): self.value(value, depth + 1) for key, value in node.value}
        if node.id == "sequence":
            return [self.value(item, depth + 1) for item in node.value]
        return _whole(node.value) if node.style else _plain(node.value)

    def _key(self, node: Any, depth: int) -> str:
        return _whole(node.value) if node.id == "scalar" else json.dumps(self.value(node, depth + 1))


def _whole(text: str) -> str:
    """Joins escaped surrogate pairs, and refuses a lone half."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16")


def _plain(text: str) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    for number in (int, float):
        with suppress(ValueError, OverflowError):
            if str(value := number(text)) == text and math.isfinite(value):
                return value
    return text
