"""Another system's rankings, in TREC's format."""

import math
import os
from collections import defaultdict
from typing import TypeAlias

from tfidf_cli.errors import InputError
from tfidf_cli.readers.decoding import read_lines
from tfidf_cli.readers.delimited import SEPARATORS, cells, filled_lines

Rankings: TypeAlias = dict[str, list[str]]  # documents in order, by query id


def read_run(path: str | os.PathLike[str]) -> Rankings:
    """Scores give the order. The ranks only settle ties."""
    lines = [(at, line) for at, line in filled_lines(read_lines(path)) if line[0] != "#"]
    if lines and not any(map(str.isdigit, lines[0][1].replace("Q0", ""))):
        del lines[0]  # a header
    standings = defaultdict[str, dict[str, tuple[float, float]]](dict)
    for number, line in lines:
        rows = (
            _row(list(filter(None, cells(line, separator)))) for separator in "\t " + SEPARATORS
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
    return {query: sorted(own, key=own.__getitem__) for query, own in standings.items()}


def _row(row: list[str]) -> tuple[str, str, tuple[float, float]] | None:
    try:
        query, _, document, *figures = row
        rank, score = (float(figure.replace(",", ".")) for figure in figures[:2])
    except ValueError:
        return None
    return (query, document, (-score, rank)) if len(figures) < 4 and not math.isnan(score) else None
