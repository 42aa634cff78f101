"""The rules by which two names may be spellings of one. The first that applies gives the reason."""

from collections.abc import Callable
from typing import NamedTuple

from rapidfuzz.distance import OSA

from kg.model.names import name_key
from kg.upkeep.review.spelling import Spelling

MOST_SLIPS = 2
_LETTERS_PER_SLIP = 5
_SHORTEST_WORD = 3
_FIRST_SYLLABIC_LETTER = "\u0900"
"""From here on a letter is mostly a syllable or a word, and another one makes another name."""
_LONG_WORD = 8
"""Two words this long seldom differ in one letter by chance."""
_ALIKE_IN_SOUND = ("aeiouy", "ckq", "csz", "bpv", "fvw", "dt", "gj", "gk", "ijy", "lr", "mn")
_KEYBOARD = "qawsedrftgyhujikolp", "azsxdcfvgbhnjmk"
"""Two rows each, zigzagging, so that any three keys in turn touch one another."""
_NEIGHBOURING_KEYS = [keys[start : start + 3] for keys in _KEYBOARD for start in range(len(keys) - 2)]
_MINOR_WORDS = {"of", "and", "for", "the", "de"}
_CONTRASTING_PREFIXES = (
    ("", "de", "dis", "im", "in", "non", "re", "un"),
    ("de", "en", "ex", "im", "in"),
    ("sync", "async"),
    ("symmetr", "asymmetr"),
    ("macro", "micro"),
    ("inter", "intra"),
    ("hyper", "hypo"),
)


class Rule(NamedTuple):
    name: str
    reason: str
    applies: Callable[[Spelling, Spelling], bool]


def _is_same_name(first: Spelling, second: Spelling) -> bool:
    return first.letters == second.letters and name_key(first.name) == name_key(second.name)


def _is_same_spelling(first: Spelling, second: Spelling) -> bool:
    return bool(first.letters) and first.letters == second.letters


def _is_reordered(first: Spelling, second: Spelling) -> bool:
    may_be_turned = first.is_person or "," in first.name + second.name
    return may_be_turned and len(first.words) > 1 and sorted(first.words) == sorted(second.words)


def _is_typo(first: Spelling, second: Spelling) -> bool:
    if _are_sibling_acronyms(first, second):
        return False
    letters = max(len(first.letters), len(second.letters))
    allowed = 1 if letters < MOST_SLIPS * _LETTERS_PER_SLIP else MOST_SLIPS
    if not 0 < OSA.distance(first.letters, second.letters, score_cutoff=allowed) <= allowed:
        return False
    if len(first.words) != len(second.words):
        is_plain = all(len(word) > _SHORTEST_WORD for word in (*first.words, *second.words))
        return is_plain and OSA.distance(first.letters, second.letters) == 1
    pairs = zip(first.words, second.words, strict=True)
    differing = [(one, other) for one, other in pairs if one != other]
    if not first.is_person and not second.is_person and any(_are_contrasted(*pair) for pair in differing):
        return False
    return all(_is_slip(one, other, len(first.words) > 1) for one, other in differing)


def _are_sibling_acronyms(first: Spelling, second: Spelling) -> bool:
    """`HTTP` and `HTTPS`: each letter stands for a word."""
    return all(is_acronym(one) and len(one.letters) <= _LETTERS_PER_SLIP for one in (first, second))


def _are_contrasted(one: str, other: str) -> bool:
    """`encryption` and `decryption`, `paid` and `unpaid`: a prefix mostly makes the opposite."""

    def stems(word: str, prefixes: tuple[str, ...]) -> set[str]:
        return {word.removeprefix(prefix) for prefix in prefixes if word.startswith(prefix)}

    return any(stems(one, prefixes) & stems(other, prefixes) for prefixes in _CONTRASTING_PREFIXES)


def _is_slip(one: str, other: str, among_others: bool) -> bool:
    """In a short word another letter makes another word (Iran, Iraq), so only the plainest slips count."""
    short, long = sorted((one, other), key=len)
    if len(short) < _SHORTEST_WORD or max(one + other) >= _FIRST_SYLLABIC_LETTER:
        return False
    if not among_others and len(long) < _LONG_WORD and _has_unlikely_letter(one, other):
        return False
    slips = OSA.distance(short, long)
    if len(long) >= _LETTERS_PER_SLIP:
        return slips <= len(long) // _LETTERS_PER_SLIP
    is_swapped_or_doubled = set(short) == set(long) and len(long) > _SHORTEST_WORD
    return slips == 1 and (is_swapped_or_doubled or (among_others and len(short) < len(long)))


def _has_unlikely_letter(one: str, other: str) -> bool:
    """`Iceland` and `Ireland`: neither the ear nor the finger takes one of those letters for the other."""
    differing = [{*pair} for pair in zip(one, other, strict=False) if pair[0] != pair[1]]
    if len(one) != len(other) or len(differing) != 1 or not (one + other).isascii():
        return False
    return not any(differing[0] <= set(group) for group in (*_ALIKE_IN_SOUND, *_NEIGHBOURING_KEYS))


def _is_abbreviated(first: Spelling, second: Spelling) -> bool:
    """`A. King`, `Ada King` and `Ada M. King`, but not `Ada M. King` and `Ada B. King`."""
    if not (first.is_person and second.is_person) or min(len(first.words), len(second.words)) < 2:
        return False
    given = zip(first.words[:-1], second.words[:-1], strict=False)
    return first.words[-1] == second.words[-1] and all(
        one == other or one == other[0] or one[0] == other for one, other in given
    )


def _is_given_name(first: Spelling, second: Spelling) -> bool:
    short, long = sorted((first.words, second.words), key=len)
    return first.is_person and second.is_person and len(short) == 1 < len(long) and short[0] == long[0]


def acronym_of(spelling: Spelling) -> str:
    return "".join(word[0] for word in spelling.words if word not in _MINOR_WORDS)


def is_acronym(spelling: Spelling) -> bool:
    return len(spelling.words) == 1 and len(spelling.letters) >= _SHORTEST_WORD and spelling.name.isupper()


def _is_spelled_out(first: Spelling, second: Spelling) -> bool:
    pairs = ((first, second), (second, first))
    return any(is_acronym(short) and short.letters == acronym_of(long) for short, long in pairs)


RULES = (
    Rule("same_name", "They go by the same name", _is_same_name),
    Rule("spelling", "Only accents, punctuation, an abbreviation or an affix differ", _is_same_spelling),
    Rule("word_order", "The same words stand in another order", _is_reordered),
    Rule("typo", "One name may be a misspelling of the other", _is_typo),
    Rule("initials", "One name shortens or leaves out a given name of the other", _is_abbreviated),
    Rule("acronym", "One name is the initials of the other", _is_spelled_out),
    Rule("given_name", "One name is the given name of the other", _is_given_name),
)
"""The surest first."""


def rule_for(first: Spelling, second: Spelling) -> Rule | None:
    if first.marks != second.marks or (first.gender and second.gender and first.gender != second.gender):
        return None
    return next((rule for rule in RULES if rule.applies(first, second)), None)
