"""The one grammar of numbers: for cells, tests on fields and queries.

Vietnamese writes `1.500,5` and English `1,500.5`. Each is a *notation*, named by its decimal mark.
"""

import re
from decimal import Decimal

CURRENCY = ("đ", "đồng", "vnđ", "vnd")

_PARTS = re.compile(
    r"(?P<sign>[-+−]?)(?P<figures>[0-9.,](?:[0-9., \xa0\u202f]{0,60}[0-9])?)"
    rf"(?P<exponent>e[-+]?[0-9]{{1,2}})?\s{{0,3}}(?:(?P<percent>%)|₫|{'|'.join(CURRENCY)})?",
    re.IGNORECASE,
)
_NOTATIONS = {
    mark: re.compile(
        rf"(?P<whole>[1-9]\d{{0,2}}(?:[{group}\s]\d{{3}})+|\d+|(?=\.\d))(?:[{mark}](?P<part>\d+))?"
    )
    for mark, group in (",.", ".,")
}


def readings(text: str) -> dict[str, Decimal]:
    """A whole text's value in each notation that it fits. `25.000` fits both, and `10%` is 0.1."""
    if not (parts := _PARTS.fullmatch(text)):
        return {}
    sign, exponent = parts["sign"].replace("−", "-"), parts["exponent"] or ""
    values = {}
    for mark, notation in _NOTATIONS.items():
        if found := notation.fullmatch(parts["figures"]):
            whole = re.sub(r"\D", "", found["whole"]) or "0"
            values[mark] = Decimal(f"{sign}{whole}.{found['part'] or ''}{exponent}")
    if parts["percent"]:
        return {mark: value.scaleb(-2) for mark, value in values.items()}
    return values


def read_number(text: str) -> Decimal | None:
    """The value of a text alone. A separator before exactly three digits marks thousands."""
    return max(readings(text).values(), key=abs, default=None)
