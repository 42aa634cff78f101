"""When two spellings are the same name, and when they are only alike."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache

from rapidfuzz import fuzz

_DASHES = "\\-\u2010-\u2015"
_INNER_SEPARATOR = re.compile(rf"(?<=[^\s_{_DASHES}])[\s_{_DASHES}]+(?=[^\s_{_DASHES}])")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SUGGESTED_LIKENESS = 0.6
_CONTAINED_LIKENESS = 0.85


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing, hyphens, underscores and the apostrophe's shape.

    A separator at either end or between digits carries meaning (`A-`, `1-23` against `12-3`) and stays.
    """
    folded = unicodedata.normalize("NFKC", name).casefold().strip().replace("\u2019", "'")

    def gap(match: re.Match[str]) -> str:
        return " " if folded[match.start() - 1].isdigit() and folded[match.end()].isdigit() else ""

    return _INNER_SEPARATOR.sub(gap, folded)


def name_words(name: str) -> list[str]:
    """`worksAt`, `works at` and `works_at` are all two words."""
    spaced = _CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", name).strip())
    return _INNER_SEPARATOR.sub(" ", spaced).split()


def snake_case(name: str) -> str:
    return "_".join(name_words(name)).lower()


def pascal_case(name: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in name_words(name))


def likeness(first: str, second: str) -> float:
    """From 0 to 1. Good for suggesting, never for deciding: `postgres 15` is much like `postgres 16`."""
    (key, words), (other_key, other_words) = _taken_apart(first), _taken_apart(second)
    spelling = fuzz.ratio(key, other_key) / 100
    contained = bool(words and other_words) and (words <= other_words or other_words <= words)
    return max(spelling, _CONTAINED_LIKENESS if contained else 0)


@lru_cache(maxsize=16_384)
def _taken_apart(name: str) -> tuple[str, frozenset[str]]:
    """Each new predicate is compared with every name of a vocabulary that may have thousands."""
    return name_key(name), frozenset(word.casefold() for word in name_words(name))


def near_names(name: str, known: Iterable[str], limit: int = 3) -> list[str]:
    return list(_nearest_first(name, frozenset(known))[:limit])


@lru_cache(maxsize=64)
def _nearest_first(name: str, known: frozenset[str]) -> tuple[str, ...]:
    scored = ((-likeness(name, other), other) for other in known)
    return tuple(other for _, other in sorted(pair for pair in scored if -pair[0] >= _SUGGESTED_LIKENESS))


def respelling(**other_spellings: str) -> Callable[[object], object]:
    """Reads one of an argument's fixed choices in any letter case, or by another word for it."""

    def respell(given: object) -> object:
        if not isinstance(given, str):
            return given
        return other_spellings.get(word := given.strip().lower(), word)

    return respell
