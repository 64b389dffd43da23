"""The one grammar of dates: for cells, tests on fields, queries and letterheads.

Its patterns match text in lower case and without accents. A day comes before its month, unless
the year leads.
"""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

from tfidf_cli.analysis.spelling import unaccent

_BLANK = r"[\s.…]{0,40}+"  # a form leaves dots around what is filled in
_DAY, _MONTH = r"(?P<day>[12]\d|3[01]|0?[1-9])", r"(?P<month>1[0-2]|0?[1-9])"
_YEAR, _ON = r"(?P<year>\d{4})", rf"(?P<on>ngay{_BLANK})"
_TO_MONTH, _TO_YEAR = rf"(?:{_BLANK}thang{_BLANK}|[/.-])", rf"(?:,?{_BLANK}nam{_BLANK}|[/.-])"

DAY_FIRST = f"{_ON}?{_DAY}{_TO_MONTH}{_MONTH}{_TO_YEAR}{_YEAR}"
YEAR_FIRST = f"{_YEAR}[/.-]{_MONTH}[/.-]{_DAY}"
MONTH_OF_YEAR = f"thang {_MONTH}{_TO_YEAR}{_YEAR}"
# These two leave the century or the year open, so they name no one period.
SHORT_YEAR = rf"{_ON}?{_DAY}/{_MONTH}/(?P<year>\d\d)(?!/)"
DAY_OF_MONTH = f"{_ON}{_DAY}(?: thang |/){_MONTH}"
# A date in a letterhead, which may still be blank.
TO_FILL_IN = rf"ngay{_BLANK}\d*{_BLANK}(?:thang|/){_BLANK}\d*{_BLANK}(?:nam|/){_BLANK}\d*"

_TIME = (
    r"(?:[t ](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d*)?)?"
    r"(?: ?(?P<zone>z|[-+](?:[01]\d|2[0-3])(?::?[0-5]\d)?))?)?"
)
_MONTH_FIRST = f"{_MONTH}[/.-]{_DAY}[/.-]{_YEAR}{_TIME}"
# Alone in a field, `3/2024` is a month. In a sentence, it is more often a document's number.
_PERIODS = (
    YEAR_FIRST + _TIME,
    DAY_FIRST + _TIME,
    f"{_YEAR}(?:[/-]{_MONTH})?",
    f"{_MONTH}/{_YEAR}",
    MONTH_OF_YEAR,
)
_UNITS = ("year", "month", "day", "hour", "minute", "second")
_LONGEST = 60  # characters


class Period(NamedTuple):
    start: datetime  # it has a time zone if one was written
    unit: str  # the smallest that was written

    @property
    def has_day(self) -> bool:
        return self.unit not in ("year", "month")

    @property
    def stop(self) -> datetime:
        year, month = self.start.year, self.start.month
        if self.unit == "year":
            return self.start.replace(year=year + 1)
        if self.unit == "month":
            return self.start.replace(year=year + month // 12, month=month % 12 + 1)
        return self.start + timedelta(**{f"{self.unit}s": 1})


def read_period(text: str, month_first: bool = False) -> Period | None:
    """The year, month, day or time that a whole text names.

    With `month_first`, `03/04/2024` is in March, although `15/03/2024` still is too.
    """
    if len(text) > _LONGEST:
        return None
    plain = unaccent(text.lower())
    for pattern in (_MONTH_FIRST, *_PERIODS) if month_first else _PERIODS:
        if found := re.fullmatch(pattern, plain, re.ASCII):
            return period_of(found)
    return None


def period_of(found: re.Match[str]) -> Period | None:
    """What a match of one of the patterns names. None if the calendar has no such day."""
    written = found.groupdict()
    given = {unit: int(written[unit]) for unit in _UNITS if written.get(unit)}
    year, month, day = given["year"], given.get("month", 1), given.get("day", 1)
    hour, minute, second = (given.get(unit, 0) for unit in _UNITS[3:])
    zone = datetime.fromisoformat(f"2000-01-01T00:00{(written.get('zone') or '').upper()}").tzinfo
    try:
        start = datetime(year, month, day, hour, minute, second, tzinfo=zone)
    except ValueError:
        return None
    return Period(start, list(given)[-1]) if year < datetime.max.year else None
