"""Relevance judgements in BEIR's and TREC's formats, and as spreadsheets save them."""

import os
import re
from contextlib import suppress

from tfidf_cli.errors import InputError
from tfidf_cli.readers.decoding import read_lines
from tfidf_cli.readers.delimited import SEPARATORS, Header, cells, filled_lines, find_header

type Judgements = dict[str, dict[str, int]]  # grades, by query id and document id

_SEPARATORS = SEPARATORS + " "
_COLUMN_NAMES = [
    re.compile(f"(?:{names})[-_ ]?(?:id|no)?", re.IGNORECASE)
    for names in (
        "q|query|question|topic",
        "d|p|doc|document|corpus|passage",
        "score|grade|rel|relevance|label",
    )
]


def read_judgements(path: str | os.PathLike[str]) -> Judgements:
    """Columns are found by a header's names, or else are `query [0] document grade`."""
    lines = [(at, line) for at, line in filled_lines(read_lines(path)) if line[0] != "#"]
    layout, lines = find_header(lines, _COLUMN_NAMES, _SEPARATORS)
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


def _row(line: str, layout: Header | None) -> tuple[str, str, int] | None:
    """With tabs, an id may hold spaces."""
    if layout:
        row = cells(line, layout.separator)
        readings = [[row[at] for at in layout.columns]] if len(row) > max(layout.columns) else []
        separators = "" if readings else " "
    else:
        readings, separators = [], _SEPARATORS
    for separator in separators:
        if len(row := list(filter(None, cells(line, separator)))) in (3, 4):
            readings.append([row[0], *row[-2:]])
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
