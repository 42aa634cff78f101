"""The times that English text names, such as `2019`, `4 March 2024` or `from 1990 to 1995`."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from kg.model.timeline import Interval
from kg.model.times import BEGINNING, FOREVER

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
_SHORT_MONTHS = {name[:3]: number for name, number in MONTHS.items()}
_MONTH = "|".join([*MONTHS, *_SHORT_MONTHS, "sept"])
_ORDINAL = r"(?:st|nd|rd|th)?"
_UNITS = "ms|(?:milli)?seconds|minutes|hours|days|bytes|[kmgt]b|px|rows|lines|words|tokens|requests|users"
_DATE = re.compile(
    rf"""(?<![\w#$€£:/])(?<!\d[.,])(?<![a-z]-)
    (?: q(?P<quarter>[1-4])\ (?:of\ )?
      | (?:(?P<day>\d\d?){_ORDINAL}\ (?:of\ )?)? (?P<month>{_MONTH})\.?
        (?:\ (?P<later_day>\d\d?){_ORDINAL})? \ ?,?\ (?:of\ )? )?
    (?P<year>1\d{{3}}|20\d\d)
    (?: (?P<decade>(?<=0)s) | [-/](?P<iso_month>0[1-9]|1[0-2])(?:[-/](?P<iso_day>\d\d)(?:t[\d:.]+z?)?)? )?
    (?![\w%]|[.,]\d|\ (?:{_UNITS})\b)""",
    re.VERBOSE,
)
_ANY_YEAR = re.compile(r"[12]\d{3}")
_RANGE_JOINT = re.compile(r" ?(?:[-\u2013\u2014]|to|until|till|through) ?")
_SHORT_END = re.compile(r" ?[-\u2013/] ?(\d\d)\b")
_LEADING_WORDS = re.compile(r"(prior to|up to|as of|[a-z]+) (?:the )?$")
_LEAD_CHARACTERS = 20


@dataclass(frozen=True)
class Mention:
    interval: Interval
    lead: str
    """The word before it, such as `in` or `before`."""
    text: str
    is_range: bool = False

    @property
    def meant(self) -> Interval:
        """With the side that its lead leaves open."""
        start, end = self.interval.start, self.interval.end
        match "" if self.is_range else self.lead:
            case "before" | "prior to" | "until" | "till":
                return Interval(BEGINNING, start)
            case "up to":
                return Interval(BEGINNING, end)
            case "after":
                return Interval(end, FOREVER)
            case "since":
                return Interval(start, FOREVER)
        return self.interval


def mentions(text: str) -> list[Mention]:
    """In the order of the text. The two ends of a range are one mention."""
    if not _ANY_YEAR.search(text):
        return []
    text = " ".join(text.lower().split())
    found: list[Mention] = []
    last_end = 0
    for match, interval in _dates(text):
        gap, last_end = text[last_end : match.start()], match.end()
        if found and _joins(found[-1], gap) and interval.end > found[-1].interval.start:
            first = found.pop()
            whole = Interval(first.interval.start, interval.end)
            found.append(Mention(whole, first.lead, first.text + gap + match[0], is_range=True))
        else:
            found.append(Mention(interval, lead_of(text, match.start()), match[0]))
    return found


def lead_of(text: str, position: int) -> str:
    match = _LEADING_WORDS.search(text, max(position - _LEAD_CHARACTERS, 0), position)
    return match[1] if match else ""


def months(year: int, month: int, count: int = 1) -> Interval:
    """`month` may lie outside 1 to 12, and then counts on into other years."""
    first, last = (divmod(12 * year + month - 1 + offset, 12) for offset in (0, count))
    return Interval(*(datetime(year, month + 1, 1, tzinfo=UTC) for year, month in (first, last)))


def days(first: datetime, count: int = 1) -> Interval:
    midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
    return Interval(midnight, midnight + timedelta(days=count))


def _joins(first: Mention, gap: str) -> bool:
    return bool(_RANGE_JOINT.fullmatch(gap)) or (first.lead == "between" and gap == " and ")


def _dates(text: str) -> Iterator[tuple[re.Match[str], Interval]]:
    for match in _DATE.finditer(text):
        year = int(match["year"])
        month = _SHORT_MONTHS[match["month"][:3]] if match["month"] else int(match["iso_month"] or 0)
        day = int(match["day"] or match["later_day"] or match["iso_day"] or 0)
        if month and 0 < day <= calendar.monthrange(year, month)[1]:
            yield match, days(datetime(year, month, day, tzinfo=UTC))
        elif month:
            yield match, months(year, month)
        elif match["quarter"]:
            yield match, months(year, 3 * int(match["quarter"]) - 2, 3)
        else:
            yield match, months(year, 1, 12 * _years(match, text))


def _years(match: re.Match[str], text: str) -> int:
    """Ten for `1990s`, and four for `1995-98`."""
    if match["decade"]:
        return 10
    short_end = _SHORT_END.match(text, match.end())
    return max(int(short_end[1]) - int(match["year"]) % 100, 0) + 1 if short_end else 1
