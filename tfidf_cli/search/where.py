"""Tests on fields, such as `date>=2024`, and the documents that pass them."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import repeat
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags
from tfidf_cli.errors import UsageError
from tfidf_cli.search.fields import Column, Type, as_text, column, seconds
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text.spelling import unaccent
from tfidf_cli.text.values import alphabetical, read_number, read_period

_TEST = re.compile(r"([^<>=!]*[^<>=!\s])\s*(!=|<=|>=|==?|<|>)(?![<>=])(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIZE = re.compile(r"(.+?) ?([kmg]?)b?", re.IGNORECASE)


class Test(NamedTuple):
    field: str
    operator: str
    values: tuple[str, ...]  # any of them satisfies it


def parse_tests(where: str | Iterable[str] | Mapping[str, object]) -> tuple[Test, ...]:
    """Several `=` on one field become one test."""
    if isinstance(where, Mapping):
        return tuple(Test(field, "=", _alternatives(field, own)) for field, own in where.items())
    tests, equal_to = [], defaultdict(list)
    for text in [where] if isinstance(where, str) else where:
        found = _TEST.fullmatch(text.strip())
        if not found or not found[3]:
            raise UsageError(
                f"'{text}' is not a test.",
                "Write a field, one of = != < <= > >=, and a value, as in 'type=pdf' or "
                "'date>=2024'. A shell needs the quotes.",
            )
        field, sign, value = found[1], found[2], as_text(found[3].strip())
        if sign in ("=", "=="):
            equal_to[field].append(value)
        else:
            tests.append(Test(field, sign, (value,)))
    return (*tests, *(Test(field, "=", tuple(values)) for field, values in equal_to.items()))


def _alternatives(field: str, given: object) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        raise UsageError(
            f"The value for '{field}' is a dictionary.",
            f"Write a test as text, such as '{field}>=5', or name a nested field as '{field}.key'.",
        )
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(as_text, given))
    return (as_text(given),)


def passing(
    snapshot: Snapshot, tests: Sequence[Test], known: dict[tuple[str, str], Column]
) -> Flags:
    passes = snapshot.live.copy()
    for test in tests:
        field = column(snapshot, test.field, known)
        passes &= field.holds(_satisfying(field, test), snapshot.max_doc)
    return passes


def _satisfying(field: Column, test: Test) -> Flags:
    """Which values of a field's table satisfy a test."""
    is_text = (field.types != Type.NUMBER) & (field.types != Type.DATE)
    satisfying = np.zeros(len(field.types), bool)
    if test.operator not in _ORDERS:
        satisfying |= is_text & _has_text(field, test.values)
    for value in test.values:
        number = _size(value) if test.field == "size" else read_number(value)
        period = read_period(value)
        if not is_text.any():
            _check_suits(field, test, value, number is not None, period is not None)
        is_rounded = value.lstrip("-").isdecimal() and number != Decimal(value)
        if number is not None and (test.operator in _ORDERS or not is_rounded):
            highest = Type.NUMERAL if test.operator in _ORDERS else Type.NUMBER
            end = np.nextafter(number, np.inf)
            satisfying |= (field.types <= highest) & _beside(field, test.operator, number, end)
        if period:
            start, stop = seconds(period.start), seconds(period.stop)
            satisfying |= (field.types == Type.DATE) & _beside(field, test.operator, start, stop)
        if number is None and not period and test.operator in _ORDERS:
            keys = map(alphabetical, field.texts)
            in_order = map(_ORDERS[test.operator], keys, repeat(alphabetical(value)))
            satisfying |= (field.types >= Type.TEXT) & np.fromiter(in_order, bool)
    return ~satisfying if test.operator == "!=" else satisfying


def _has_text(field: Column, values: Sequence[str]) -> Flags:
    truths = {value.lower() for value in values} & {"true", "false"}  # Python prints `True`
    is_equal = np.fromiter(map({*values, *truths}.__contains__, field.texts), bool)
    labels = (field.types == Type.LABEL).nonzero()[0]
    wanted = {_label(value).removeprefix(".") for value in values} if len(labels) else set()
    is_equal[labels] = [_label(field.texts[at]) in wanted for at in labels.tolist()]
    return is_equal


def _label(text: str) -> str:
    return " ".join(unaccent(text.lower().replace("ð", "đ")).split())


def _beside(field: Column, sign: str, start: float, stop: float) -> Flags:
    """A value stands for a range, as a year does for all its days."""
    is_before, is_after = field.keys < start, field.keys >= stop
    sides = {"<": is_before, "<=": ~is_after, ">": is_after, ">=": ~is_before}
    return sides.get(sign, ~is_before & ~is_after)


def _size(text: str) -> float | None:
    """In bytes, from `1500` or `1.5 MB`."""
    found = _SIZE.fullmatch(text)
    if not found or (number := read_number(found[1])) is None:
        return None
    return float(number * 1024 ** " kmg".index(found[2].lower() or " "))


def _check_suits(field: Column, test: Test, value: str, is_number: bool, is_date: bool) -> None:
    has_numbers, has_dates = ((field.types == kind).any() for kind in (Type.NUMBER, Type.DATE))
    if (has_numbers and is_number) or (has_dates and is_date) or not len(field.types):
        return
    lead = f"{test.field}{test.operator}"
    raise UsageError(
        f"'{test.field}' holds {'dates' if has_dates else 'numbers'}, and '{value}' is not one.",
        f"Write '{lead}2024', '{lead}2024-03', '{lead}2024-03-15' or '{lead}15/03/2024'."
        if has_dates
        else f"Write a test such as '{lead}1500'.",
    )
