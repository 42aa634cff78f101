"""Hits as a list for a prompt, within a budget of tokens."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from kg.model.tokens import estimate_tokens
from kg.recall.hits import Hit

_NOTHING = "Nothing in memory matches."
_LEAST_CHARACTERS = 24
_ORIGINS = {"note": "source", "turn": "session", "entry": "session", "pin": "source"}


def fitted_markdown(hits: Sequence[Hit], budget: int) -> tuple[str, int]:
    """With the number of hits in it, which are the first ones. The last of them may be cut short."""
    if not hits:
        return _NOTHING, 0
    lines = list(map(hit_line, hits))
    if estimate_tokens(whole := "".join(lines).rstrip()) <= budget:
        return whole, len(hits)
    room = budget - estimate_tokens(_footer(len(hits)))
    totals = [0, *accumulate(map(estimate_tokens, lines))]
    kept = bisect_right(totals, room) - 1
    cut = _cut_line(hits[kept], room - totals[kept])
    return "".join([*lines[:kept], cut, _footer(len(hits) - kept)]), kept + bool(cut)


def hit_line(hit: Hit) -> str:
    return _line(hit, _words(hit))


def _footer(left: int) -> str:
    return f"({left} more: raise budget)"


def _cut_line(hit: Hit, room: int) -> str:
    """Empty if too little of it would be left."""
    words = _words(hit)

    def cut(length: int) -> str:
        return _line(hit, words[:length] + "…")

    length = bisect_right(range(len(words)), room, key=lambda length: estimate_tokens(cut(length))) - 1
    return cut(length) if length >= _LEAST_CHARACTERS and estimate_tokens(cut(length)) <= room else ""


def _words(hit: Hit) -> str:
    """On one line, so that no text can pass for another item."""
    leads = [lead for lead in (hit.title, hit.author) if lead and not hit.text.startswith(lead)]
    return " ".join(": ".join([*leads, hit.text]).split())


def _line(hit: Hit, words: str) -> str:
    moments = hit.valid_from or hit.recorded_at, hit.valid_until
    labels = [
        _ORIGINS.get(hit.type, "derived"),
        hit.scope if isinstance(hit.scope, str) else "+".join(hit.scope),
        " to ".join(moment.date().isoformat() for moment in moments if moment),
        hit.trust if hit.trust != "asserted" else None,
        "contested" if hit.contested_by else None,
        "outdated" if hit.outdated else None,
        "corrected" if hit.corrected_by else None,
        hit.freshness,
    ]
    return f"- [{', '.join(filter(None, labels))}] {words}\n"
