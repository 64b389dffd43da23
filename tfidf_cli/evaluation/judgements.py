"""Relevance judgements in BEIR's and TREC's formats, and as spreadsheets save them."""

import csv
import os
import re
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from tfidf_cli.errors import InputError
from tfidf_cli.readers.decoding import read_lines

Judgements: TypeAlias = dict[str, dict[str, int]]  # grades, by query id and document id

_SEPARATORS = "\t;, "
_COLUMN_NAMES = [
    re.compile(f"(?:{names})[-_ ]?(?:id|no)?", re.IGNORECASE)
    for names in (
        "q|query|question|topic",
        "d|p|doc|document|corpus|passage",
        "score|grade|rel|relevance|label",
    )
]
_TITLE_LINES = 10  # above a header
_LONGEST_LINE = 100_000


class _Layout(NamedTuple):
    separator: str
    columns: list[int]  # of the query, the document and the grade


def read_judgements(path: str | os.PathLike[str]) -> Judgements:
    """Columns are found by a header's names, or else are `query [0] document grade`."""
    lines = [
        (number, line[:_LONGEST_LINE])
        for number, line in enumerate(read_lines(path), 1)
        if line.strip(_SEPARATORS) and not line.startswith("#")
    ]
    layout = None
    for place, (_, line) in enumerate(lines[:_TITLE_LINES]):
        if layout := _header(line):
            del lines[: place + 1]
            break
    if not layout and lines and not re.search(r"\d", lines[0][1]):
        del lines[0]  # a header in other words

    judgements: Judgements = {}
    for number, line in lines:
        row = _row(line, layout)
        if row is None:
            raise InputError(
                f"{path}, line {number}: expected a query id, a document id and a whole number "
                "as the grade.",
                "Fix or delete that line.",
            )
        query, document, grade = row
        if judgements.setdefault(query, {}).setdefault(document, grade) != grade:
            raise InputError(
                f"{path}, line {number}: {document} already has another grade for {query}.",
                "Keep one of them.",
            )
    if not judgements:
        raise InputError(f"{path} has no judgements.", "Write rows of: query-id corpus-id score.")
    return judgements


def _header(line: str) -> _Layout | None:
    for separator in _SEPARATORS:
        cells = _cells(line, separator)
        found = [
            [at for at, cell in enumerate(cells) if name.fullmatch(cell)] for name in _COLUMN_NAMES
        ]
        if all(found):
            return _Layout(separator, [places[0] for places in found])
    return None


def _row(line: str, layout: _Layout | None) -> tuple[str, str, int] | None:
    """With tabs, an id may hold spaces."""
    if layout:
        cells = _cells(line, layout.separator)
        readings = (
            [[cells[at] for at in layout.columns]] if len(cells) > max(layout.columns) else []
        )
        separators = "" if readings else " "
    else:
        readings, separators = [], _SEPARATORS
    for separator in separators:
        if len(cells := list(filter(None, _cells(line, separator)))) in (3, 4):
            readings.append([cells[0], *cells[-2:]])
    for query, document, grade in readings:
        with suppress(ValueError):
            value = float(grade.replace(",", "."))
            if (
                query
                and document
                and value.is_integer()
                and (layout or not re.search(r"\s", query))
            ):
                return query, document, int(value)
    return None


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        return line.split()
    return [
        cell.strip()
        for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    ]
