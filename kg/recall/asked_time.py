"""Which time a question is about, read from its English words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from kg.model.timeline import Interval
from kg.model.times import BEGINNING
from kg.model.words import index_terms
from kg.recall.dates import MONTHS, Mention, days, lead_of, mentions, months

_LEADS_OF_TIME = re.compile(
    "in|during|throughout|since|from|between|before|prior to|after|until|till|up to|by|as of|around|circa"
    "|early|mid|late|year|spring|summer|autumn|fall|winter"
)
_LEADS_OF_NUMBERS = re.compile(
    "port|error|code|ticket|issue|bug|pr|room|version|build|number|id|rfc|iso|is|on|to"
)
_COUNTS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_UNIT = "day|week|month|quarter|year"
_RELATIVE = re.compile(
    rf"""\b(?: (?P<ago>{_COUNT})\ (?P<ago_unit>{_UNIT})s?\ ago
      | (?:the\ (?:last|past)|past|last(?=\ (?:{_COUNT})\ ))
        \ (?:(?P<span>{_COUNT})\ )?(?P<span_unit>{_UNIT})s?
      | (?P<which>last|this|next)\ (?P<unit>week|month|quarter|year)
      | (?P<day>yesterday|tomorrow)
      | (?:(?<=\bin\ )|(?<=\blast\ )|(?<=\bduring\ )|(?<=\bsince\ )|(?<=\bbefore\ )|(?<=\buntil\ ))
        (?P<month>{"|".join(MONTHS)})(?!\W{{1,3}}(?:of\ )?\d)
    )\b(?!\ of\b)""",
    re.VERBOSE,
)
_STEPS = {"last": -1, "this": 0, "next": 1, "yesterday": -1, "tomorrow": 1}
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
_NOW = re.compile(
    r"\b(?:now|nowadays|current(?:ly)?|today|at present|these days|latest|most recent(?:ly)?)\b"
)
_FORMERLY = re.compile(
    r"\b(?:previous(?:ly)?|former(?:ly)?|originally|historically|in the past|over time|history of|timeline"
    r"|when (?:did|was|were)|how long (?:did|was|were)|(?:has|have|did)\b.{1,60}\bever)\b|\bhistory\W*$"
)
_ENDED = re.compile(r"\b(?:previous(?:ly)?|former(?:ly)?|originally|used? to|before|earlier)\b")
_HABIT_OR_ORDER = re.compile(r"\b(?:used? to|before|earlier)\b")
_PRESENT_TENSE = re.compile(r"\b(?:is|are|do|does|can|should|must|be)\b|'s used\b")
_PAST_TENSE = re.compile(r"\b(?:did|was|were|had|led|ran|held|\w{2,}ed)\b")
_FUTURE = re.compile(r"\b(?:will|going to|upcoming)\b")
_MOST_TIMES = 8
_EARLIEST_BARE_YEAR = 1900
_INSTANT = timedelta(microseconds=1)
_YEARS_WITH_ROOM = range(1_000, 9_000)


@dataclass(frozen=True)
class AskedTime:
    named: list[Mention]
    """Hits from these times, or about them, rank higher."""
    windows: list[Interval]
    """A fact must have held in one of these. With none, the view's own time counts."""
    wants_latest: bool
    wants_former: bool
    """True for `Who owned it before Ana?`, which the present value does not answer."""

    @property
    def terms(self) -> set[str]:
        return {term for mention in self.named for term in index_terms(mention.text)}


def asked_time(question: str, now: datetime) -> AskedTime:
    text = " ".join(question.lower().split())
    relative = list(_relative_mentions(text, now)) if now.year in _YEARS_WITH_ROOM else []
    named = [*mentions(text), *relative][:_MOST_TIMES]
    windows = [_window(one, now) for one in named if _is_surely_a_time(one, text, now)]
    wants_latest = bool(_NOW.search(text))
    wants_former = False
    if windows and wants_latest:
        windows.append(Interval(now, now + _INSTANT))
    elif not windows and _asks_for_history(text):
        windows = [Interval(BEGINNING, now + _INSTANT)]
        wants_former = bool(_ENDED.search(text))
    elif not windows and not wants_latest and _FUTURE.search(question):
        windows = [Interval(now)]
    return AskedTime(named, windows, wants_latest, wants_former)


def _window(mention: Mention, now: datetime) -> Interval:
    """`since 2020` ends now: it does not ask for what has yet to begin."""
    meant = mention.meant
    return Interval(meant.start, now + _INSTANT) if meant.until is None and meant.start < now else meant


def _is_surely_a_time(mention: Mention, text: str, now: datetime) -> bool:
    """Four digits may as well be a port, a ticket or part of a name."""
    if not mention.text.isdigit() or _LEADS_OF_TIME.fullmatch(mention.lead):
        return True
    return (
        text.rstrip("?.! ").endswith(mention.text)
        and _EARLIEST_BARE_YEAR <= int(mention.text) <= now.year
        and not _LEADS_OF_NUMBERS.fullmatch(mention.lead)
    )


def _asks_for_history(text: str) -> bool:
    """`Which tool is used to deploy?` and `What runs before a deploy?` do not."""
    if _FORMERLY.search(text):
        return True
    return bool(_HABIT_OR_ORDER.search(text) and _PAST_TENSE.search(text) and not _PRESENT_TENSE.search(text))


def _relative_mentions(text: str, now: datetime) -> Iterator[Mention]:
    for match in _RELATIVE.finditer(text):
        yield Mention(_relative(match, now), lead_of(text, match.start()), match[0])


def _relative(match: re.Match[str], now: datetime) -> Interval:
    if match["ago"]:
        return _calendar(match["ago_unit"], -_count(match["ago"]), now)
    if match["span_unit"]:
        length = timedelta(days=_count(match["span"] or "1") * _DAYS_IN[match["span_unit"]])
        return Interval(now - min(length, now - BEGINNING), now + _INSTANT)
    if match["month"]:
        month = MONTHS[match["month"]]
        return months(now.year - (month > now.month), month)
    return _calendar(match["unit"] or "day", _STEPS[match["which"] or match["day"]], now)


def _count(text: str) -> int:
    return _COUNTS.get(text) or int(text)


def _calendar(unit: str, steps: int, now: datetime) -> Interval:
    """The day, week, month, quarter or year that is `steps` from the one that holds `now`."""
    if unit == "day":
        return days(now + timedelta(days=steps))
    if unit == "week":
        return days(now + timedelta(days=7 * steps - now.weekday()), 7)
    length = {"month": 1, "quarter": 3, "year": 12}[unit]
    return months(now.year, now.month - (now.month - 1) % length + length * steps, length)
