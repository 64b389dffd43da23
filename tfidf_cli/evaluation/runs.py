"""Another system's rankings, in TREC's format."""

import math
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence

from tfidf_cli.errors import InputError, UsageError
from tfidf_cli.readers.decoding import read_lines
from tfidf_cli.readers.delimited import SEPARATORS, cells, filled_lines

type Rankings = dict[str, list[str]]  # documents in order, by query id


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


def run_of(given: Mapping[str, Mapping[str, float] | Sequence[str]]) -> Rankings:
    """From each query's documents, in order or with their scores."""
    rankings = {}
    for query, found in given.items():
        if isinstance(found, Mapping):
            found = sorted(found, key=found.__getitem__, reverse=True)
        if not isinstance(found, list | tuple) or not all(isinstance(d, str | int) for d in found):
            raise UsageError(
                f"The run has {found!r:.60} for the query {query!r}.",
                "Give a list of ids, or a dictionary from ids to scores.",
            )
        rankings[str(query)] = list(map(str, found))
    if not any(rankings.values()):
        raise UsageError("The run has no rankings.", "Give each query's documents.")
    return {query: ranking for query, ranking in rankings.items() if ranking}


def _row(row: list[str]) -> tuple[str, str, tuple[float, float]] | None:
    try:
        query, _, document, *figures = row
        rank, score = (float(figure.replace(",", ".")) for figure in figures[:2])
    except ValueError:
        return None
    return (query, document, (-score, rank)) if len(figures) < 4 and not math.isnan(score) else None
