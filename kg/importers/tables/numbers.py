"""Numbers as spreadsheets write them, with either decimal mark."""

import math
import re
from decimal import Decimal
from typing import Literal

Mark = Literal["point", "comma"]
MARKS: tuple[Mark, Mark] = ("point", "comma")
EXACT_DIGITS = 15
"""What a spreadsheet and a JSON client both hold exactly."""
CURRENCY = re.compile("[$€£¥₹₩₽₺]")

_SPACES = " '\u00a0\u202f\u2009\u2019"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{thousands}{_SPACES}])(?:\d{{3}}(?P=gap))*\d{{3}}"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if thousands == "," else ""
    return re.compile(
        rf"(?P<sign>[-+]?)(?=[{decimal}]?\d)(?P<whole>{grouped}{indian}|\d*)(?:[{decimal}](?P<fraction>\d+))?"
        r"(?P<power>[eE][-+]?\d{1,3})?(?P<percent>[ \u00a0\u202f]?%)?",
        re.ASCII,
    )


_NUMBER = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_WITH_CURRENCY = re.compile(rf"^([-+]?){CURRENCY.pattern}\s*|\s*{CURRENCY.pattern}$")
_ACCOUNTANTS_ZERO = re.compile(rf"{CURRENCY.pattern}\s*-|-\s*{CURRENCY.pattern}")
_ACCOUNTANTS_LOSS = re.compile(rf"(?:{CURRENCY.pattern}\s*)?\((.*)\)")
_TRAILING_MINUS = re.compile(r"(\d.{0,40}[.,]\d+)-")
"""As SAP writes it. A whole number such as `1990-` is more often an open range."""
_LIKE_A_CODE = re.compile(
    rf"-?0\d.*|\+\d[\d ]{{6,}}|-?\d{{{EXACT_DIGITS + 1},}}|\d+[eE]\d+|\d{{3}} \d{{3}} \d{{3,}}"
    r"|[12]\d\d(\.[012]\d\d){3}"
)
_AS_ASCII = {0x2212: ord("-")} | {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
"""The minus sign, and the full-width forms of East Asian keyboards."""
_LONGEST = 60


def read_number(text: str, mark: Mark) -> int | float | None:
    bare = text.translate(_AS_ASCII)
    if _ACCOUNTANTS_ZERO.fullmatch(bare):
        return 0
    if loss := _ACCOUNTANTS_LOSS.fullmatch(bare) or _TRAILING_MINUS.fullmatch(bare):
        bare = f"-{loss[1]}"
    parts = len(bare) <= _LONGEST and _NUMBER[mark].fullmatch(_WITH_CURRENCY.sub(r"\1", bare, count=1))
    if not parts:
        return None
    whole = "".join(filter(str.isdigit, parts["whole"]))
    exact = Decimal(f"{parts['sign']}{whole or 0}.{parts['fraction'] or 0}{parts['power'] or ''}")
    if not (parts["fraction"] or parts["power"] or parts["percent"]):
        return int(exact)
    number = float(exact / 100 if parts["percent"] else exact)
    return plain_number(number) if math.isfinite(number) else None


def plain_number(number: float) -> int | float:
    """`3.00` is 3, as it is in a workbook."""
    return int(number) if number.is_integer() and abs(number) < 10**EXACT_DIGITS else number


def is_like_a_code(text: str) -> bool:
    """An id, a postcode, a phone number or an IP address, which would not survive as a number."""
    return bool(_LIKE_A_CODE.fullmatch(text.translate(_AS_ASCII)))


def is_number(text: str) -> bool:
    return any(read_number(text, mark) is not None for mark in MARKS)
