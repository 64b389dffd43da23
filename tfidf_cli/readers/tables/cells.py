"""What a table's cells mean. A whole column decides, since one cell may be ambiguous."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from tfidf_cli.analysis.dates import read_period
from tfidf_cli.analysis.numerals import readings
from tfidf_cli.analysis.offsets import lowered
from tfidf_cli.official.letterhead import plain

type Merge = tuple[tuple[int, int], tuple[int, int]]  # the row and column of two corners

_CODE = re.compile(r"0[\d ]+|\d{16,}")  # one of these makes all its column text
_NO_NUMBER = re.compile(r"\+|-?0\d|\d+[eE]\d")  # a telephone, a section such as `01.2`, a model
_TOTAL = re.compile(r"(?:tổng(?: cộng| số| tiền)?|tong cong|cộng|(?:grand |sub-?)?totals?) ?:?")
_UNIT = re.compile(
    r"[(\[].{1,20}[)\]]|[-–%₫$€]|(?:(?:nghin|ngan|trieu|ty) )?(?:d|dong|vnd|usd|eur)"
    r"|[kcm]?m[23²³]?|[km]?g|m?l|lit|tan|ha|kwh?|cai|chiec|nguoi|gio|ngay|thang|nam"
)
_ROWS_UNDER_UNITS = 5
_BOOLEANS = {"true": True, "false": False}


class TypedColumn(NamedTuple):
    values: dict[str, Any]  # of the cells that are written as text, but mean something else
    is_month_first: bool
    notes: list[str]  # on what was ambiguous

    def read(self, cell: Any) -> Any:
        if type(cell) is str:
            return self.values.get(text := cell.strip(), text or None)
        return int(cell) if type(cell) is float and cell.is_integer() else cell


def typed_column(cells: Iterable[Any]) -> TypedColumn:
    texts = list(dict.fromkeys(cell.strip() for cell in cells if type(cell) is str))
    truths = {text: _BOOLEANS[text.lower()] for text in texts if text.lower() in _BOOLEANS}
    numbers, notes = _numbers(texts)
    dates, is_month_first, more_notes = _dates([text for text in texts if text not in numbers])
    return TypedColumn(truths | numbers | dates, is_month_first, notes + more_notes)


def rows_about_the_table(rows: Mapping[int, Sequence[Any]]) -> dict[int, str]:
    """Find the rows of totals, and of units under the header. Map each number to its kind."""
    found = {number: "totals" for number, row in rows.items() if _has_totals(row)}
    top = list(islice(rows.values(), 1 + _ROWS_UNDER_UNITS))
    if top and _has_units(top[0], top[1:]):
        found[min(rows)] = "units"
    return found


def _has_totals(row: Sequence[Any]) -> bool:
    """Whether a row's first cell says "total", and all its other cells are figures."""
    filled = (cell for cell in row if str(cell).strip())
    if not _TOTAL.fullmatch(lowered(str(next(filled)).strip()[:20])):
        return False
    figures = list(filled)
    return bool(figures) and all(map(_is_figure, figures))


def _has_units(row: Sequence[Any], below: Sequence[Sequence[Any]]) -> bool:
    """Whether every cell is a unit, a dash or a note in brackets, and one heads figures."""
    filled = {at: plain(str(cell).strip()) for at, cell in enumerate(row) if str(cell).strip()}
    return all(map(_UNIT.fullmatch, filled.values())) and any(
        _is_figure(other[at]) for other in below for at in filled if at < len(other)
    )


def _is_figure(cell: Any) -> bool:
    return type(cell) in (int, float) or bool(readings(str(cell).strip()))


def _numbers(texts: Collection[str]) -> tuple[dict[str, float], list[str]]:
    """Parse numbers in the notation that most fit, or else the likelier. Return notes too."""
    if any(map(_CODE.fullmatch, texts)):
        return {}, []
    fitting = {text: readings(text) for text in texts if not _NO_NUMBER.match(text)}
    votes = Counter(mark for values in fitting.values() for mark in values)
    mark, notes = max(",.", key=votes.__getitem__), []
    doubtful = [text for text, values in fitting.items() if len(set(values.values())) > 1]
    if doubtful and votes[","] == votes["."]:
        values = fitting[example := min(doubtful)]
        likelier = min if example.endswith("%") else max
        mark = likelier(values, key=lambda mark: abs(values[mark]))
        notes.append(f"{example} is read as {_as_number(values[mark])}")
    exact = {text: values[mark] for text, values in fitting.items() if mark in values}
    if twins := _twins(exact):
        return {}, [f"{' and '.join(twins)} would be one number, so the column is text"]
    return {text: _as_number(value) for text, value in exact.items()}, notes


def _twins(exact: Mapping[str, Decimal]) -> tuple[str, str] | None:
    """Find two cells whose fractions differ but whose values do not, like `1.1` and `1.10`."""
    first_with: dict[float, str] = {}
    for text, value in exact.items():
        first = first_with.setdefault(float(value), text)
        is_percentage = "%" in first + text
        if str(exact[first]) != str(value) and value != int(value) and not is_percentage:
            return first, text
    return None


def _as_number(value: Decimal) -> float:
    return int(value) if value == int(value) else float(value)


def _dates(texts: Collection[str]) -> tuple[dict[str, str], bool, list[str]]:
    """Return dates in ISO form, whether a cell proves that months come first, and notes."""
    candidates = [text for text in texts if text[-1:].isdigit() or text.endswith("Z")]
    day_first = _iso_forms(candidates, month_first=False)
    month_first = _iso_forms([text for text in candidates if not text[:4].isdigit()], True)
    proves_months = not month_first.keys() <= day_first.keys()
    proves_days = any(re.match(r"1[3-9]\D|[23]\d\D", text) for text in day_first)
    if proves_months and not proves_days:
        return day_first | month_first, True, []
    doubtful = [text for text, iso in month_first.items() if day_first.get(text, iso) != iso]
    if doubtful and not proves_days:
        return day_first, False, [f"{doubtful[0]} is read as {day_first[doubtful[0]]}"]
    return day_first, False, []


def _iso_forms(texts: Iterable[str], month_first: bool) -> dict[str, str]:
    periods = ((text, read_period(text, month_first)) for text in texts)
    return {
        text: period.start.isoformat().removesuffix("T00:00:00")
        for text, period in periods
        if period and period.has_day
    }
