"""Log entries that differ only in their time are said once, with a count."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kg.context.compiler.prohibitions import forbids

_CLOCK = r"\d\d?[:時]\d\d[:分]\d\d(?:[.,]\d+)?秒?"
_DAY = r"""(?: \d{4}[-/.年]\d\d?[-/.月]\d\d?日? | \d\d?[/.]\d\d?[/.]\d{2,4} | 20\d{6}
    | (?:[A-Z][a-z]{2},\ )?\d\d?[/ -][A-Z][a-z]{2}[/ -]\d{4} | [A-Z][a-z]{2}\ \d\d?,\ \d{4} )"""
_STAMP = re.compile(
    rf"""(?<!\d)(?: {_DAY}(?:[T:_]|,?\ )(?:{_CLOCK}|\d\d:\d\d) | 20\d{{6}}T\d{{6}}(?:\.\d+)?
        | (?: (?:[A-Z][a-z]{{2}}\ +){{1,2}}\d\d?\  | (?<=^[IWEF])\d{{4}}\  | \d\d[-/]\d\d\  )?{_CLOCK}
    )(?:\ [AP]M)?(?:Z|\ ?[+-]\d\d:?\d\d)?
    | (?:^|(?<=^\[)|(?<=[=:"])|(?<=:\ )) 1\d{{9}}(?:(?:\d{{3}}){{1,3}}|\.\d+)?(?!\d)
    | ^\[\ *\d+\.\d{{3,6}}\]""",
    re.VERBOSE,
)
_STAMP_WITHIN = 120
LEVELS = "TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL"
_LEVEL = re.compile(rf"\W*(?:{LEVELS})\b")
_ANY_LEVEL = re.compile(rf"\b(?:{LEVELS})\b")
_FULL_STAMP = re.compile(rf"{_DAY}.{_CLOCK}", re.VERBOSE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BEFORE_A_STAMP = re.compile(
    rf"""\W*(?:(?i:{LEVELS}|[IWEF]|ts|time|timestamp)\W*)? | .*[\[|]\ * | <\d+>\d?\ ?
    | .*(?:\b(?i:t|ts|(?:asc|date)?time|timestamp)|\$date)"?[=:]["\ ]*""",
    re.VERBOSE,
)
_ORIGIN = re.compile(r"(?:\S+:|[a-z.:-]*\d[\w.:-]*) ")
"""Such as `stderr: `, `web-1 ` or `1:M `."""
_MESSAGE = re.compile(r"\s.*\w")
_TRACE = re.compile(
    r"""Traceback\ \( | Caused\ by: | During\ handling\ of | The\ above\ exception | Stack\ trace:
    | [\w.$]*(?:Error|Exception|Interrupt|Exit)(?::|$) | (?:\w+\.)+[A-Z][\w$]*(?::|$)
    | goroutine\ \d | [\w./-]++\(.*\)$ | \#\d+\ | [})\]]""",
    re.VERBOSE,
)
_TROUBLE = re.compile(r"\b(?:warn|error|critical|fatal|panic|fail|exception|traceback)", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    text: str
    timeless: str


def _stamp(line: str) -> re.Match[str] | None:
    """Only the time at which a line was written. One that the message names is a figure."""
    return next(filter(_dates_its_line, _STAMP.finditer(line, 0, _STAMP_WITHIN)), None)


def _dates_its_line(time: re.Match[str]) -> bool:
    line = time.string
    before = _COLOUR.sub("", line[: time.start()])
    if _BEFORE_A_STAMP.fullmatch(before):
        return True
    if _FULL_STAMP.match(time[0]) and _ANY_LEVEL.search(line):
        return True
    # `stderr: 10:00:00 disk full` is a log line, but `Deadline: 10:00:00` is a figure.
    return bool(_ORIGIN.fullmatch(before) and re.search(_CLOCK, time[0]) and _MESSAGE.match(line, time.end()))


def is_log_line(line: str) -> bool:
    return bool(_stamp(line) or _LEVEL.match(line))


def continues_entry(line: str) -> bool:
    """It is blank, indented or part of a stack trace."""
    return bool(not line[:1].strip() or _TRACE.match(line.rstrip())) and not is_log_line(line)


def is_log(text: str) -> bool:
    """A level without a time, as in `WARNING: never restart it`, makes a log only on several lines."""
    lines = [line for line in text.splitlines() if not continues_entry(line)]
    logged = list(filter(is_log_line, lines))
    return 2 * len(logged) > len(lines) and (len(logged) > 2 or any(map(_stamp, logged)))


def gravity(entry: str) -> float:
    """On the scale of relevance. A prohibition that someone wrote beside the log outranks all of it."""
    if not is_log_line(entry) and forbids(entry):
        return 2
    return 0.5 if _TROUBLE.search(entry) else 0


def entries(text: str) -> list[Entry]:
    blocks: list[list[str]] = []
    for line in map(str.rstrip, text.split("\n")):
        if blocks and continues_entry(line):
            blocks[-1].append(line)
        elif line:
            blocks.append([line])
    return [_entry("\n".join(block).rstrip()) for block in blocks]


def _entry(text: str) -> Entry:
    stamp = _stamp(text.partition("\n")[0])
    return Entry(text, text[: stamp.start()] + text[stamp.end() :] if stamp else text)


def collapsed(logged: Sequence[Entry]) -> list[str]:
    """Each entry as it was first written."""
    counts = Counter(entry.timeless for entry in logged)
    firsts = {entry.timeless: entry.text for entry in reversed(logged)}
    return [firsts[timeless] + (f" (x{count})" if count > 1 else "") for timeless, count in counts.items()]
