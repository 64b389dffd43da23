"""Relevance judgements and other systems' runs, in BEIR's and TREC's formats."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress

from tfidf_cli.errors import InputError, UsageError
from tfidf_cli.readers.encodings.decoding import read_lines
from tfidf_cli.readers.tables.delimited import SEPARATORS, Header, cells, filled_lines, find_header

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
type Rankings = dict[str, list[str]]  # documents in order, by query id


def read_judgements(path: str | os.PathLike[str]) -> Judgements:
    """Read grades from the columns that a header names, or else as `query [0] document grade`."""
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
    """Parse a query id, document id and grade, or return None. With tabs, an id may hold spaces."""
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
            is_query_id = query and (layout or not re.search(r"\s", query))
            if is_query_id and document and value.is_integer():
                return query, document, int(value)
    return None


def read_run(path: str | os.PathLike[str]) -> Rankings:
    """Read a TREC run. Scores give the order, and ranks only settle ties."""
    lines = [(at, line) for at, line in filled_lines(read_lines(path)) if line[0] != "#"]
    if lines and not any(map(str.isdigit, lines[0][1].replace("Q0", ""))):
        del lines[0]  # a header
    standings = defaultdict[str, dict[str, tuple[float, float]]](dict)
    for number, line in lines:
        rows = (
            _run_row(list(filter(None, cells(line, separator)))) for separator in "\t " + SEPARATORS
        )
        row = next(filter(None, rows), None)
        if row is None:
            raise InputError(
                f"{path}, line {number}: expected 'query Q0 document rank score name'.",
                "Fix or delete that line.",
            )
        query, document, standing = row
        if document in standings[query]:
            raise InputError(
                f"{path}, line {number}: {document} is ranked twice for {query}.",
                "Keep one of them.",
            )
        standings[query][document] = standing
    if not standings:
        raise InputError(
            f"{path} has no rankings.", "Write rows of: query Q0 document rank score name."
        )
    return {query: sorted(ranked, key=ranked.__getitem__) for query, ranked in standings.items()}


def run_of(given: Mapping[str, Mapping[str, float] | Sequence[str]]) -> Rankings:
    """Make rankings from each query's documents, given in order or with their scores."""
    rankings = {}
    for query, found in given.items():
        if isinstance(found, Mapping):
            found = sorted(found, key=found.__getitem__, reverse=True)
        if not isinstance(found, list | tuple) or not all(
            isinstance(key, str | int) for key in found
        ):
            raise UsageError(
                f"The run has {found!r:.60} for the query {query!r}.",
                "Give a list of ids, or a dictionary from ids to scores.",
            )
        rankings[str(query)] = list(map(str, found))
    if not any(rankings.values()):
        raise UsageError("The run has no rankings.", "Give each query's documents.")
    return {query: ranking for query, ranking in rankings.items() if ranking}


def _run_row(row: list[str]) -> tuple[str, str, tuple[float, float]] | None:
    """Parse a run's row into its query, its document and a sort key, or return None."""
    try:
        query, _, document, *figures = row
        rank, score = (float(figure.replace(",", ".")) for figure in figures[:2])
    except ValueError:
        return None
    return (query, document, (-score, rank)) if len(figures) < 4 and not math.isnan(score) else None
