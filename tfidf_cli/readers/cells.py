"""The type of a table's column, from all its cells, since one alone may be ambiguous."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from tfidf_cli.text.values import read_period

Merge: TypeAlias = tuple[tuple[int, int], tuple[int, int]]  # the row and column of two corners

# Numbers by their thousands separator. With a leading zero, or past 15 digits, it is a code.
_NUMBERS = {
    group: re.compile(
        rf"-?(?:0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}(?:[{group} \xa0]\d{{3}}){{1,4}})"
        rf"(?:[{point}]\d+)?(?:E[-+]\d\d)?",
        re.ASCII,
    )
    for group, point in (",.", ".,")
}
_CODE = re.compile(r"0[\d ]+|\d{16,}")
_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)(\2\d{4}.*)")
_IN_DONG = re.compile(r"(-?\d[\d.,\s]*?)\s*(?:₫|đ|đồng|vn[dđ])", re.IGNORECASE)
_BOOLEANS = {"true": True, "false": False}


def cell_reader(cells: Iterable[Any], warn: Callable[[str], None]) -> Callable[[Any], Any]:
    """What turns each of a column's cells into its value. Only text needs turning."""
    texts = {_without_currency(cell) for cell in cells if type(cell) is str}
    with_digits = [text for text in texts if text[-1:].isdigit()]
    thousands = None if any(map(_CODE.fullmatch, with_digits)) else _thousands(with_digits, warn)
    days = [(int(found[1]), int(found[3])) for found in map(_DATE.match, with_digits) if found]
    is_month_first = any(second > 12 for _, second in days) and all(
        first <= 12 for first, _ in days
    )

    def read(cell: Any) -> Any:
        if type(cell) is not str:
            return int(cell) if type(cell) is float and cell.is_integer() else cell
        text = _without_currency(cell)
        if not text[-1:].isdigit():
            return _BOOLEANS.get(text.lower(), text or None)
        if thousands and _NUMBERS[thousands].fullmatch(text):
            number = float("".join(text.replace(thousands, "").split()).replace(",", "."))
            return int(number) if number.is_integer() else number
        period = read_period(_DATE.sub(r"\3\2\1\4", text) if is_month_first else text)
        if period and period.unit not in ("year", "month"):
            return period.start.isoformat().removesuffix("T00:00:00")
        return cell.strip()

    return read


def _without_currency(cell: str) -> str:
    """Excel saves `2000000` in a currency format as `2.000.000 ₫`."""
    amount = _IN_DONG.fullmatch(text := cell.strip())
    return amount[1] if amount else text


def _thousands(texts: list[str], warn: Callable[[str], None]) -> str:
    """The separator under which more cells are numbers. `25.000` alone is taken for thousands."""
    fitting = {group: set(filter(pattern.fullmatch, texts)) for group, pattern in _NUMBERS.items()}
    if len(fitting[","]) != len(fitting["."]):
        return max(fitting, key=lambda group: len(fitting[group]))
    example = min((text for text in fitting["."] if re.search("[.,]", text)), default="")
    if example in fitting[","]:
        warn(f"{example} is read as {re.sub('[.,]', '', example)}")
    return "." if "." in example else ","
