"""The lane for what was said at, held at or speaks of the time that a question names."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import product

import numpy as np

from kg.model.timeline import Interval
from kg.recall import weights
from kg.recall.dates import mentions
from kg.recall.lanes import Lane
from kg.recall.search import Search
from kg.storage.passages import Ids, Mask, Scores

_PASSAGES_READ = 50
_LATEST_AMONG = 10
_FORMER_AMONG = 3
_DAY_SECONDS = 86_400
_YEAR = timedelta(days=365)


def time(search: Search, scores: Scores) -> Lane | None:
    """`scores` choose the passages whose text is worth reading for dates."""
    index, raw = search.index, search.index.zeros()
    if search.time.named:
        asked = [mention.interval for mention in search.time.named]
        notes, facts = (np.flatnonzero(index.of_type(type)) for type in ("note", "fact"))
        raw[notes] = np.max([_said_near(search, notes, one) for one in asked], axis=0)
        raw[facts] = np.max([_held_during(search, facts, one) for one in asked], axis=0)
        for passage in index.passages(search.best(scores, _PASSAGES_READ)):
            if spoken := [mention.interval for mention in mentions(passage.text)]:
                raw[passage.id] = max(raw[passage.id], *(_speaks_of(spoken, one) for one in asked))
    elif search.time.wants_former and (ended := _ended_facts(search)).any():
        _credit_the_former(search, scores, ended, raw)
    elif search.time.wants_latest:
        _credit_the_latest(search, scores, raw)
    else:
        return None
    matches = _events(search, raw) if search.time.named and not search.topic else None
    return Lane("time", raw, raw * np.float32(weights.LANES["time"]), matches)


def _ended_facts(search: Search) -> Mask:
    index = search.index
    return index.of_type("fact") & (index.table["end"] <= search.view.clocks.at.timestamp())


def _events(search: Search, raw: Scores) -> Mask:
    """`What happened last week?` has nothing else to match by: the notes of then, and facts that changed."""
    index = search.index
    events = index.of_type("note") & (raw > 0.5)
    for window, bound in product(search.windows, ("start", "end")):
        moments = index.table[bound]
        within = (moments >= window.start.timestamp()) & (moments < window.end.timestamp())
        events |= index.of_type("fact") & within
    return events


def _said_near(search: Search, notes: Ids, asked: Interval) -> Scores:
    said = search.index.table["said"][notes]
    early = np.maximum(asked.start.timestamp() - said, 0) / _DAY_SECONDS
    late = np.maximum(said - asked.end.timestamp(), 0) / _DAY_SECONDS / weights.REPORTED_WITHIN_DAYS
    return np.asarray(np.exp(-np.minimum(early + late, 50)), np.float32)


def _held_during(search: Search, facts: Ids, asked: Interval) -> Scores:
    """Half for any fact that the question's time lets through, and the rest for how much of it it covers."""
    table, start, end = search.index.table, asked.start.timestamp(), asked.end.timestamp()
    shared = np.minimum(table["end"][facts], end) - np.maximum(table["start"][facts], start)
    return np.asarray(0.5 + 0.5 * np.maximum(shared, 0) / (end - start), np.float32)


def _speaks_of(spoken: Sequence[Interval], asked: Interval) -> float:
    """Texts tell when things began more often than how long they lasted, so the start counts half."""
    whole = Interval(min(one.start for one in spoken), max(one.end for one in spoken))
    if not whole.overlaps(asked):
        return 0
    begins = any(
        asked.start in one or (one.start in asked and one.start - asked.start < _YEAR) for one in spoken
    )
    return 0.25 + 0.5 * begins + 0.25 * max(_likeness(one, asked) for one in (*spoken, whole))


def _likeness(first: Interval, second: Interval) -> float:
    shared = min(first.end, second.end) - max(first.start, second.start)
    return max(shared / (max(first.end, second.end) - min(first.start, second.start)), 0)


def _credit_the_former(search: Search, scores: Scores, ended: Mask, raw: Scores) -> None:
    """`Where did I live before Porto?` matches the present value best, and means those that it replaced."""
    table, strengths = search.index.table, scores / (scores.max() or 1)
    raw[ended] = strengths[ended]
    for id in search.best(scores * (search.index.of_type("fact") & ~ended), _FORMER_AMONG):
        alike = (table["subject"] == table["subject"][id]) & (table["predicate"] == table["predicate"][id])
        raw[ended & alike] = np.maximum(raw[ended & alike], strengths[id])


def _credit_the_latest(search: Search, scores: Scores, raw: Scores) -> None:
    """Notes do not end each other, so of those that match well the later one is more likely still true."""
    notes = search.best(scores * search.index.of_type("note"), _LATEST_AMONG)
    _, order = np.unique(search.index.table["said"][notes], return_inverse=True)
    raw[notes] = order / max(order.max(initial=0), 1)
    raw[search.index.of_type("fact")] = 1
    raw *= (scores / (scores.max() or 1)) ** 2
