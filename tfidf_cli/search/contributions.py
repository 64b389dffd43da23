"""What each of a query's terms adds to the scores of a few documents."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats, Ints
from tfidf_cli.search.scorer import WeightedQuery

_NO_COUNTS = np.empty(0, np.uint8)


class Cells(NamedTuple):
    """The filled cells of a table of terms by documents, row after row."""

    rows: Ints
    columns: Ints
    counts: Ints
    scores: Floats


class Contributions:
    """A row for each term, family after family."""

    def __init__(self, query: Sequence[WeightedQuery]) -> None:
        self._schemes = [weighted.scorer.scheme for weighted in query]
        self._terms = [term for weighted in query for term in weighted.terms]
        self._bounds = [0, *accumulate(len(weighted.terms) for weighted in query)]
        self._scales = np.array([term.scale for term in self._terms])
        self._weights = np.array([weight for weighted in query for weight in weighted.weights])

    def cells(self, documents: Ints) -> Cells:
        table = np.concatenate([_NO_COUNTS, *[term.counts_in(documents) for term in self._terms]])
        filled = (table > 0).nonzero()[0]
        rows = filled // max(len(documents), 1)
        columns = filled - rows * len(documents)
        counts, texts = table.take(filled), documents.take(columns)
        scores = self._scales.take(rows)
        edges = pairwise(rows.searchsorted(self._bounds).tolist())
        for scheme, (start, stop) in zip(self._schemes, edges, strict=True):
            if start < stop:
                scores[start:stop] *= scheme.local_weights(counts[start:stop], texts[start:stop])
        scores *= self._weights.take(rows)
        return Cells(rows, columns, counts, scores)

    def tables(self, documents: Ints) -> tuple[Ints, Floats]:
        """Each term's count in each document, and what it adds there."""
        rows, columns, *filled = self.cells(documents)
        counts = np.zeros((len(self._terms), len(documents)), np.intp)
        scores = np.zeros(counts.shape)
        counts[rows, columns], scores[rows, columns] = filled
        return counts, scores

    def by_family(self, counts: Ints, scores: Floats) -> list[tuple[Ints, Floats]]:
        return [(counts[start:stop], scores[start:stop]) for start, stop in pairwise(self._bounds)]

    def added_to(self, scores: Floats, documents: Ints) -> Floats:
        """The given documents' `scores`, plus each term in turn."""
        cells, sums = self.cells(documents), scores.take(documents)
        np.add.at(sums, cells.columns, cells.scores)
        return sums
