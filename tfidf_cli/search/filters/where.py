"""Tests on fields, such as `date>=2024`, and the documents that pass them."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from enum import Enum, auto
from itertools import repeat
from numbers import Number
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.dates import Period, read_period
from tfidf_cli.analysis.numerals import readings
from tfidf_cli.analysis.spelling import alphabetical, unaccent
from tfidf_cli.arrays import Flags, Floats
from tfidf_cli.errors import Option, UsageError
from tfidf_cli.search.filters.fields import FieldValues, Type, as_text, named_column, seconds
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.snapshot import Snapshot

_SIGN = re.compile(r"!=|<=|>=|==?|<|>")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SIZE_UNIT = re.compile(r" ?([kmg]?)b?$", re.IGNORECASE)
_JOINED_TESTS = re.compile(r" (?:OR|AND) |(?: or | and |&&|\|\||[,;] )[^<>=!]{1,60}[<>=]")


class Given(Enum):
    """How a test's value was given, which decides what it may be read as."""

    TYPED = auto()  # inside a test, as text that may stand for a number or a date
    STRING = auto()  # in a mapping
    NUMBER = auto()
    OTHER = auto()  # a date or a truth value, in a mapping


class Wanted(NamedTuple):
    text: str
    given: Given = Given.TYPED


class Test(NamedTuple):
    field: str
    operator: str
    values: tuple[Wanted, ...]  # any of them satisfies the test


class _FieldContext(NamedTuple):
    """What the source of some values says about reading a test."""

    of_records: bool
    month_first: bool = False


def parse_tests(where: str | Iterable[str] | Mapping[str, object]) -> tuple[Test, ...]:
    """Parse `where` into tests. Several `=` on one field become one test with alternatives."""
    if isinstance(where, Mapping):
        return tuple(
            Test(str(field), "=", _alternatives(field, given)) for field, given in where.items()
        )
    tests, equal_to = [], defaultdict[str, list[Wanted]](list)
    for text in where if isinstance(where, Iterable) and not isinstance(where, str) else [where]:
        field, sign, value = _parts_of(text)
        if sign in ("=", "=="):
            equal_to[field].append(Wanted(value))
        else:
            tests.append(Test(field, sign, (Wanted(value),)))
    return (*tests, *(Test(field, "=", tuple(values)) for field, values in equal_to.items()))


def _parts_of(text: object) -> tuple[str, str, str]:
    if isinstance(text, str) and (sign := _SIGN.search(text)):
        field, value = text[: sign.start()].strip(), text[sign.end() :]
        if field and "!" not in field and value.strip() and value[0] not in "<>=":
            return field, sign[0], as_text(value.strip())
    raise UsageError(
        f"'{text}' is not a test.",
        "Write a field, one of = != < <= > >=, and a value, as in 'type=pdf' or "
        "'date>=2024'. A shell needs the quotes.",
    )


def _alternatives(field: str, given: object) -> tuple[Wanted, ...]:
    if isinstance(given, Mapping):
        raise UsageError(
            f"The value for '{field}' is a dictionary.",
            f"Write a test as text, such as '{field}>=5', or name a nested field as '{field}.key'.",
        )
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(_from_program, given))
    return (_from_program(given),)


def _from_program(value: object) -> Wanted:
    if isinstance(value, str):
        return Wanted(as_text(value), Given.STRING)
    is_number = isinstance(value, Number) and not isinstance(value, bool)
    return Wanted(as_text(value), Given.NUMBER if is_number else Given.OTHER)


def passing(
    snapshot: Snapshot, tests: Sequence[Test], known: dict[tuple[str, str], FieldValues]
) -> Flags:
    passes = snapshot.live.copy()
    for test in tests:
        name, field = named_column(snapshot, test.field, known)
        holds, refusals = np.zeros(snapshot.max_doc, bool), []
        for context, part in _by_context(snapshot, name, field):
            satisfying = _satisfying(part, test._replace(field=name), context)
            holds[part.documents[satisfying[part.values]]] = True
            refusals.append(_refusal(part, test._replace(field=name), context))
        if refusals and all(refusals) and (refusal := refusals[0]):
            raise refusal
        passes &= holds
    return passes


def _by_context(
    snapshot: Snapshot, name: str, field: FieldValues
) -> Iterator[tuple[_FieldContext, FieldValues]]:
    """Split a field's values: in files, in other records, and in tables with the month first."""
    tables = [source.name for source in snapshot.catalog.sources if name in source.month_first]
    is_month_first = np.isin(snapshot.column("file"), fingerprints(tables))
    for context, documents in (
        (_FieldContext(of_records=False), ~snapshot.is_record),
        (_FieldContext(of_records=True), snapshot.is_record & ~is_month_first),
        (_FieldContext(of_records=True, month_first=True), is_month_first),
    ):
        if documents[field.documents].any():
            yield context, field.of_documents(documents)


def _satisfying(field: FieldValues, test: Test, context: _FieldContext) -> Flags:
    """Which values of a field's table satisfy a test."""
    satisfying, is_order = np.zeros(len(field.types), bool), test.operator in _ORDERS
    if not is_order:
        satisfying |= _has_text(field, test.values)
    for wanted in test.values:
        number, period = _number(field, test, wanted, context), _period(field, wanted, context)
        is_rounded = number is not None and number == int(number) and float(number) != number
        if number is not None and (is_order or not is_rounded):
            highest, start = Type.NUMERAL if is_order else Type.NUMBER, float(number)
            is_beside = _compare(field.keys, test.operator, start, np.nextafter(start, np.inf))
            satisfying |= (field.types <= highest) & is_beside
        if period:
            satisfying |= (field.types == Type.DATE) & _compare_with_period(
                field, test.operator, period
            )
        if number is None and not period and is_order:
            keys = map(alphabetical, field.texts)
            in_order = map(_ORDERS[test.operator], keys, repeat(alphabetical(wanted.text)))
            satisfying |= (field.types >= Type.TEXT) & np.fromiter(in_order, bool)
    return ~satisfying if test.operator == "!=" else satisfying


def _has_text(field: FieldValues, values: Sequence[Wanted]) -> Flags:
    texts = {wanted.text for wanted in values}
    # Truth values are stored in lower case, but Python prints `True`.
    truths = {wanted.text.lower() for wanted in values if wanted.given is not Given.STRING}
    texts |= truths & {"true", "false"}
    is_equal = np.fromiter(map(texts.__contains__, field.texts), bool)
    if "" in texts:  # numbers and files' times have no text either
        is_equal &= (field.types == Type.TEXT) | np.array(list(map(bool, field.texts)))
    labels = (field.types == Type.LABEL).nonzero()[0]
    simplified = {_label(text).removeprefix(".") for text in texts} if len(labels) else set()
    is_equal[labels] = [_label(field.texts[at]) in simplified for at in labels.tolist()]
    return is_equal


def _label(text: str) -> str:
    return " ".join(unaccent(text.lower().replace("ð", "đ")).split())


def _number(
    field: FieldValues, test: Test, wanted: Wanted, context: _FieldContext
) -> Decimal | None:
    if wanted.given is Given.NUMBER:
        return readings(wanted.text).get(".")
    if wanted.given is not Given.TYPED and context.of_records:
        return None
    text, scale = wanted.text, 1
    if test.field == "size" and (unit := _SIZE_UNIT.search(text)):
        text, scale = text[: unit.start()], 1024 ** " kmg".index(unit[1].lower() or " ")
    values = sorted({value * scale for value in readings(text).values()}, key=abs)
    return _meant(field, test, wanted, *values) if len(values) > 1 else next(iter(values), None)


def _meant(
    field: FieldValues, test: Test, wanted: Wanted, small: Decimal, large: Decimal
) -> Decimal:
    """Read `1.250` as 1250, unless the field has small fractions and nothing as large as 1000."""
    numbers = field.keys[field.types <= Type.NUMERAL]
    as_typed = (numbers * (100 if wanted.text.endswith("%") else 1)).round(9)
    is_small = np.abs(as_typed) < 1000
    if not (is_small & (as_typed % 1 != 0)).any():
        return large
    if is_small.all():
        return small
    held = [value for value in (small, large) if float(value) in numbers]
    if len(held) == 1 and test.operator not in _ORDERS:
        return held[0]
    lead = f"{test.field}{test.operator}"
    raise UsageError(
        f"'{test.field}' holds both fractions and thousands, so '{wanted.text}' is ambiguous.",
        f"Write '{lead}{large:f}' or '{lead}{small:f}0'.",
    )


def _period(field: FieldValues, wanted: Wanted, context: _FieldContext) -> Period | None:
    """Read a date. A program's `2024` is a year only to a column of dates: it may be a tenant."""
    period = read_period(wanted.text, context.month_first)
    if period and context.of_records and wanted.given in (Given.STRING, Given.NUMBER):
        is_filled = (field.types == Type.NUMBER) | np.array(list(map(bool, field.texts)))
        shortest_day = len("1/1/2024")
        has_day = np.array([len(text) >= shortest_day for text in field.texts])
        return period if ((field.types == Type.DATE) & has_day)[is_filled].all() else None
    return period


def _compare_with_period(field: FieldValues, sign: str, period: Period) -> Flags:
    """Compare dates with a period: as instants if it has a zone, or else each by its own clock."""
    if period.start.tzinfo:
        return _compare(field.instants(), sign, period.start.timestamp(), period.stop.timestamp())
    return _compare(field.keys, sign, seconds(period.start), seconds(period.stop))


def _compare(keys: Floats, sign: str, start: float, stop: float) -> Flags:
    """Compare keys with a value that stands for a range, as a year does for all its days."""
    is_before, is_after = keys < start, keys >= stop
    sides = {"<": is_before, "<=": ~is_after, ">": is_after, ">=": ~is_before}
    return sides.get(sign, ~is_before & ~is_after)


def _refusal(field: FieldValues, test: Test, context: _FieldContext) -> UsageError | None:
    """Return the error for a test that cannot have been meant for these values, if it is one."""
    has_numbers, has_dates = ((field.types == kind).any() for kind in (Type.NUMBER, Type.DATE))
    has_text = not np.isin(field.types, [Type.NUMBER, Type.DATE]).all()
    lead = f"{test.field}{test.operator}"
    for wanted in test.values:
        if wanted.given is not Given.TYPED and context.of_records:
            continue
        if _JOINED_TESTS.search(wanted.text) and wanted.text not in field.texts:
            return UsageError(
                f"'{lead}{wanted.text}' is several tests in one.",
                [
                    "Give each to ",
                    Option("where"),
                    " by itself. All must hold, but several = on one field are alternatives.",
                ],
            )
        suits_numbers = has_numbers and _number(field, test, wanted, context) is not None
        if not (has_text or suits_numbers or (has_dates and _period(field, wanted, context))):
            return UsageError(
                f"'{test.field}' holds {'dates' if has_dates else 'numbers'}, "
                f"and '{wanted.text}' is not one.",
                f"Write '{lead}2024', '{lead}2024-03', '{lead}2024-03-15' or '{lead}15/03/2024'."
                if has_dates
                else f"Write a test such as '{lead}1500'.",
            )
    return None
