"""Finding texts that are nearly the same without comparing each with each, by MinHash."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

_ALIKE = 0.7
_RUN = 3
_BINS = 24
_COMPARED_IN_A_BUCKET = 3
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")


def near_duplicates(texts: Sequence[str]) -> Iterator[tuple[int, int, float]]:
    """Pairs of positions, with the share of their runs of three words that they have in common.

    A text is paired with one earlier text at most, so many copies of a template give a short list.
    """
    runs = list(map(_runs, texts))
    buckets: defaultdict[object, list[int]] = defaultdict(list)
    for position, own in enumerate(runs):
        bands = [buckets[band] for band in _bands(own)]
        candidates = sorted({other for bucket in bands for other in bucket[-_COMPARED_IN_A_BUCKET:]})
        scored = [(_shared(own, runs[other]), -other) for other in candidates]
        if scored and (best := max(scored))[0] >= _ALIKE:
            yield -best[1], position, best[0]
        for bucket in bands:
            bucket.append(position)


def _shared(first: frozenset[int], second: frozenset[int]) -> float:
    common = len(first & second)
    return common / (len(first) + len(second) - common)


def _runs(text: str) -> frozenset[int]:
    words = _WORD.findall(text.casefold())
    starts = range(max(len(words) - _RUN + 1, 1) if words else 0)
    return frozenset(zlib.crc32(" ".join(words[start : start + _RUN]).encode()) for start in starts)


def _bands(runs: frozenset[int]) -> list[object]:
    """Texts that share most of their runs very likely share one of these."""
    least = {run % _BINS: run for run in sorted(runs, reverse=True)}
    pairs = [(least.get(bin), least.get(bin + 1)) for bin in range(0, _BINS, 2)]
    return [runs, *(pair for pair in pairs if pair != (None, None))] if runs else []
