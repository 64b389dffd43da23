"""Numbers and dates as people write them in a field, and the alphabetical order of text."""

import re
import unicodedata
from datetime import datetime, timedelta
from typing import NamedTuple

_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})+", re.ASCII)
_TIME = r"(?:[T ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)[.\d]*)?(?:Z|[-+][\d:]+)?)?"
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?P<year>\d{{4}})(?:[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?){_TIME})?)?",
        rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{{4}}){_TIME}",
        r"(?P<month>\d\d?)/(?P<year>\d{4})",
    )
]
_UNITS = ("year", "month", "day", "hour", "minute", "second")
# Tones come last in a dictionary. `ă`, `â` and `đ` are letters of their own, in that order.
_LETTER_ORDER = str.maketrans(
    {"đ": "d\u0302", "\u0306": "\u0301", **dict.fromkeys("\u0300\u0301\u0303\u0309\u0323")}
)


class Period(NamedTuple):
    start: datetime
    unit: str  # the smallest that was written

    @property
    def stop(self) -> datetime:
        year, month = self.start.year, self.start.month
        if self.unit == "year":
            return self.start.replace(year=year + 1)
        if self.unit == "month":
            return self.start.replace(year=year + month // 12, month=month % 12 + 1)
        return self.start + timedelta(**{f"{self.unit}s": 1})


def read_number(text: str) -> float | None:
    """One separator marks the decimals, and several mark thousands: `1,5` and `1.500.000`."""
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    grouped = _GROUPED.fullmatch(text)
    return float(text.replace(grouped[1], "")) if grouped else None


def read_period(text: str) -> Period | None:
    """A year, a month, a day or a time. A day comes before its month, unless the year leads."""
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if not found:
        return None
    written = found.groupdict()
    given = {unit: int(written[unit]) for unit in _UNITS if written.get(unit)}
    try:
        year, month, day = given["year"], given.get("month", 1), given.get("day", 1)
        hour, minute, second = (given.get(unit, 0) for unit in _UNITS[3:])
        start = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    return Period(start, list(given)[-1]) if year < datetime.max.year else None


def alphabetical(text: str) -> tuple[str, str]:
    return unicodedata.normalize("NFD", text.lower()).translate(_LETTER_ORDER), text
