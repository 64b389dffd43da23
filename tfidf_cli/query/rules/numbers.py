"""The other spellings of an amount, a date, a telephone number or a Roman numeral."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from itertools import product

from tfidf_cli.analysis import dates
from tfidf_cli.analysis.numerals import CURRENCY, read_number
from tfidf_cli.analysis.spelling import fold
from tfidf_cli.official.articles import ROMAN
from tfidf_cli.query.clauses import KEPT, Reading, Reason
from tfidf_cli.query.rules.folded import FoldedText

_SCALES = {
    "nghìn tỷ": 12,
    "ngàn tỷ": 12,
    "nghìn": 3,
    "ngàn": 3,
    "k": 3,
    "triệu": 6,
    "tr": 6,
    "tỷ": 9,
}
_UNITS = "kg g mg mcg km m cm mm m2 m3 ha ml l lít tấn kw kwh kv cc gb mb h".split()
# Words that a Roman numeral may follow.
_COUNTED = ("quý", "chương", "phần", "mục", "khóa", "thế kỷ", "vùng", "hạng", "cấp", "loại")
_SPELLED = {fold(word): word for word in (*_SCALES, *CURRENCY, *_UNITS, *_COUNTED)}
_SPELLED["ty"] = "tỷ"  # `fold` makes it `ti`, but not beside digits
_YEARS = range(1900, 2100)
_PHONE_GROUPS = ((4, 3), (3, 3), (3, 4), (4, 4), (5, 3))  # the rest is the last group


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(fold, words))


_SCALE = rf"(?:{_any_of(_SCALES)}|ty)(?!(?<=ti) le\b)"  # `tỷ lệ` is a ratio
_START, _END = r"(?<!\w)(?<!\d[.,])", r"(?!\w|[.,]\d)"


def _padded(digits: str) -> list[str]:
    return list(dict.fromkeys([str(int(digits)), f"{int(digits):02}"]))


def _dates(found: re.Match[str]) -> list[str]:
    parts = found.groupdict()
    months, year = _padded(found["month"]), parts.get("year")
    if year and len(year) == 2:
        year = str(datetime.strptime(year, "%y").year)
    if not parts.get("day"):
        return [f"tháng {m}{link}{year}" for m in months for link in ("/", " năm ")]
    forms = []
    for day, month in product(_padded(found["day"]), months):
        if year:
            forms += [f"{day}/{month}/{year}", f"{day}.{month}.{year}"]
            forms += [f"{day} tháng {month} năm {year}"]
        else:
            forms += [f"ngày {day}/{month}", f"{day} tháng {month}"]
    if year:
        forms.append(f"{year}-{months[-1]}-{int(found['day']):02}")
    with_word = [f"ngày {form}" for form in forms if form[0].isdigit()]
    return forms + with_word if parts.get("on") else forms


def _telephones(found: re.Match[str]) -> list[str]:
    digits = "0" + re.sub(r"\D", "", found["rest"])
    forms = [digits, f"84{digits[1:]}", f"84 {digits[1:]}"]
    forms.append(digits[1:])  # a spreadsheet drops the zero
    for first, second in _PHONE_GROUPS:
        groups = digits[:first], digits[first : first + second], digits[first + second :]
        forms += [" ".join(groups), ".".join(groups), f"84 {' '.join(groups)[1:]}"]
        forms += ["({}) {} {}".format(*groups), "({}) {}{}".format(*groups)]
    return forms


def _numerals(found: re.Match[str]) -> list[str]:
    value = found["value"]
    number = int(value) if value.isdigit() else ROMAN.index(value)
    return [f"{_SPELLED[found['word']]} {form}" for form in (number, ROMAN[number])]


def _amounts(found: re.Match[str]) -> list[str]:
    value, unit = read_number(found["figures"]), found["unit"] and _SPELLED[found["unit"]]
    if value is None:
        return []
    if found["scale"]:
        value = value.scaleb(_SCALES[_SPELLED[found["scale"]]])
    if unit:
        return [f"{form}{gap}{unit}" for form in _figures(value) for gap in (" ", "")]
    return [] if found[0].isdigit() and value in _YEARS else _spellings(value)


def _spoken_amounts(found: re.Match[str]) -> list[str]:
    """Respell a spoken amount: `1tr5`, `1 triệu rưỡi` and `1 triệu 500 nghìn` are 1,500,000."""
    whole, part, scale = found["whole"], found["part"], _SPELLED[found["scale"]]
    if not found["lower"]:
        value = Decimal(f"{whole}.{part or 5}").scaleb(_SCALES[scale])
        return [*_spellings(value), f"{whole} {scale} {part or 'rưỡi'}"]
    lower = _SPELLED[found["lower"]]
    if _SCALES[lower] >= _SCALES[scale]:  # two amounts
        return []
    value = Decimal(whole).scaleb(_SCALES[scale]) + Decimal(part).scaleb(_SCALES[lower])
    return [*_spellings(value), f"{whole} {scale} {part} {lower}"]


def _spellings(value: Decimal) -> list[str]:
    forms = _figures(value)
    if value >= 1000:
        forms += [form + currency for form in forms for currency in CURRENCY]
        for word, power in _SCALES.items():
            scaled = value.scaleb(-power)
            if 1 <= scaled < (1000 if power < 9 else 10**6) and scaled == round(scaled, 2):
                forms += [f"{form}{gap}{word}" for form in _figures(scaled) for gap in (" ", "")]
    return forms


def _figures(value: Decimal) -> list[str]:
    """Write a value with each separator of thousands, and the decimal marks that go with it."""
    whole, _, fraction = f"{value.normalize():,f}".partition(".")
    styles = [("", ","), ("", "."), (".", ","), (",", "."), (" ", ",")]
    forms = [whole.replace(",", gap) + (fraction and point + fraction) for gap, point in styles]
    return list(dict.fromkeys(forms if fraction or value >= 10 else _padded(whole)))


_KINDS: list[tuple[Reason, str, Callable[[re.Match[str]], list[str]]]] = [
    (Reason.DATE, dates.DAY_FIRST, _dates),
    (Reason.DATE, dates.SHORT_YEAR, _dates),
    (
        Reason.NUMBER,
        # The 1 of `3 triệu 1 tháng` is no part of the amount.
        rf"(?P<whole>\d{{1,3}}) ?(?P<scale>{_SCALE})(?: ruoi|"
        rf"(?:(?<!k) (?=(?:\d|\d\d0)(?:$| dong\b)|\d+ ?{_SCALE}\b))?"
        rf"(?P<part>\d{{1,3}})(?: ?(?P<lower>{_SCALE}))?)",
        _spoken_amounts,
    ),
    (Reason.DATE, dates.YEAR_FIRST, _dates),
    (Reason.DATE, dates.MONTH_OF_YEAR, _dates),
    (Reason.DATE, dates.DAY_OF_MONTH, _dates),
    (Reason.TELEPHONE, r"(?:0|84[ .]?)(?P<rest>[1-9](?:\)?[ .-]?\d){8,9})", _telephones),
    (
        Reason.NUMERAL,
        rf"(?P<word>{_any_of(_COUNTED)}) (?P<value>[1-3]\d|[1-9]|{_any_of(ROMAN[1:])})"
        rf"(?! (?:{_SCALE}|{_any_of(_UNITS)})\b)",
        _numerals,
    ),
    (
        Reason.NUMBER,
        r"(?<!dieu )(?<!khoan (?=\d\b))"
        r"(?P<figures>\d{1,3}(?: \d{3}){2,4}|\d{1,15}(?:[.,]\d{1,6}){0,5})"
        rf"(?: ?(?P<scale>{_SCALE})| ?(?P<unit>{_any_of(_UNITS)})|{_any_of(CURRENCY)})?",
        _amounts,
    ),
]


def number_readings(text: FoldedText) -> Iterator[Reading]:
    taken = set()  # a telephone number is not also an amount
    for reason, pattern, spellings in _KINDS:
        for found in re.finditer(f"{_START}(?:{pattern}){_END}", text.folded):
            start, stop = text.places(found)
            forms = [text.spelled(found), *spellings(found)]
            # Another accenting is another word: `quỹ 5` is no quarter, and `5 trẻ` no million.
            if len(forms) > 1 and text.agrees(found, forms[1:]) and found.span() not in taken:
                taken.add(found.span())
                # The groups of a number's digits mean nothing apart.
                is_whole = re.search(r"\d[.,-]\d|\d \d|\d/\d+/\d", found[0])
                kept = 0.0 if is_whole else KEPT
                yield Reading(start, stop, list(dict.fromkeys(forms)), reason, kept)
