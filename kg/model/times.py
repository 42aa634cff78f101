"""Instants: always UTC inside, ISO 8601 outside."""

import re
from datetime import UTC, datetime

from kg.model.errors import invalid, quoted

BEGINNING = datetime.min.replace(tzinfo=UTC)
FOREVER = datetime.max.replace(tzinfo=UTC)
ACCEPTED_FORMS = "2024, 2024-03, 2024-03-04, 2024-03-04T09:00:00Z or 2024-03-04T09:00:00+01:00"

_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?", re.ASCII)
# `fromisoformat` alone takes any character between the date and the time, and any fraction as seconds.
_DATE = r"\d{4}(-\d\d-\d\d|\d{4}|-?W\d\d(-?\d)?)"
_TIME = r"\d\d(:?\d\d(:?\d\d([.,]\d+)?)?)?(Z|[+-]\d\d(:?\d\d){0,2})?"
_DATE_AND_TIME = re.compile(rf"{_DATE}([T ]{_TIME})?", re.ASCII)


def parse_time(text: str) -> datetime:
    """Read an ISO 8601 time. A bare year, month or date is its first instant; no zone is UTC."""
    cleaned = text.strip().upper()
    try:
        if match := _YEAR_OR_MONTH.fullmatch(cleaned):
            return datetime(int(match[1]), int(match[2] or 1), 1, tzinfo=UTC)
        if _DATE_AND_TIME.fullmatch(cleaned):
            return in_utc(datetime.fromisoformat(cleaned))
    except (ValueError, OverflowError):
        pass
    raise invalid(f"{quoted(text)} is not an ISO 8601 time. Write it as {ACCEPTED_FORMS}.")


def in_utc(moment: datetime) -> datetime:
    return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)


def format_time(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")
