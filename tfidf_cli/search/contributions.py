"""What each of a query's terms adds to the scores of a few documents."""

from collections.abc import Sequence

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.search.term import DenseTerm, ListedTerm
from tfidf_cli.search.weighing import WeightedQuery
from tfidf_cli.weighting.scheme import Scheme


class Contributions:
    """A query's terms, apart as the common ones and the others.

    A term's *row* is its place among all of them, family after family.
    """

    def __init__(self, query: Sequence[WeightedQuery]) -> None:
        self.common: list[DenseTerm] = []
        self.listed: list[ListedTerm] = []
        self.common_weights: list[float] = []
        self.listed_weights: list[float] = []
        self._common_rows: list[int] = []
        self._listed_rows: list[int] = []
        self._blocks: list[tuple[Scheme, int]] = []  # each family's, among the common terms
        row = 0
        for scorer, terms, _, weights in query:
            first = len(self.common)
            for term, weight in zip(terms, weights, strict=True):
                if isinstance(term, DenseTerm):
                    self.common.append(term)
                    self.common_weights.append(weight)
                    self._common_rows.append(row)
                else:
                    self.listed.append(term)
                    self.listed_weights.append(weight)
                    self._listed_rows.append(row)
                row += 1
            if len(self.common) > first:
                self._blocks.append((scorer.scheme, len(self.common) - first))
        self._scales = np.array([term.scale for term in self.common]).reshape(-1, 1)
        self._weights = np.array(self.common_weights).reshape(-1, 1)

    def of_common(self, documents: Ints) -> tuple[Ints, Floats]:
        """The counts of the common terms and what they add, with a column for each document."""
        counts = np.array([term.counts_in(documents) for term in self.common])
        scores = self._blocks[0][0].table_weights(counts, documents, self._blocks)
        scores *= self._scales
        scores *= self._weights
        return counts, scores

    def table(self, documents: Ints, spare_rows: int = 0) -> tuple[Flags, Floats]:
        """For every term: which of some documents have it, and what it adds there."""
        shape = len(self.common) + len(self.listed) + spare_rows, len(documents)
        is_held, scores = np.zeros(shape, bool), np.zeros(shape)
        if self.common:
            rows = np.array(self._common_rows)
            is_held[rows], scores[rows] = self.of_common(documents)
        if self.listed:
            # A list has a document if the next number belongs at a later place in it.
            edges, rows = np.concatenate([documents, documents + 1]), np.array(self._listed_rows)
            places = [term.documents.searchsorted(edges) for term in self.listed]
            both = zip(self.listed, places, strict=True)
            impacts = [term.impacts.take(at, mode="clip") for term, at in both]
            starts, stops = (
                np.concatenate(places).reshape(len(rows), 2, len(documents)).swapaxes(0, 1)
            )
            is_held[rows] = has_it = starts < stops
            at_starts = np.concatenate(impacts).reshape(len(rows), 2, len(documents))[:, 0]
            scores[rows] = at_starts * has_it * np.array(self.listed_weights)[:, np.newaxis]
        return is_held, scores
