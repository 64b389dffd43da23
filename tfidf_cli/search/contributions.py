"""What each of a query's terms adds to the scores of a few documents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.search.term import DenseTerm, ListedTerm
from tfidf_cli.search.weighing import WeightedQuery
from tfidf_cli.weighting.scheme import Scheme


class _Family(NamedTuple):
    scheme: Scheme
    rows: slice  # among the common terms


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
        self._families: list[_Family] = []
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
                self._families.append(_Family(scorer.scheme, slice(first, len(self.common))))
        self._scales = np.array([term.scale for term in self.common]).reshape(-1, 1)
        self._weights = np.array(self.common_weights).reshape(-1, 1)

    def of_common(self, documents: Ints) -> tuple[Ints, Floats]:
        """The counts of the common terms and what they add, with a column for each document."""
        counts = np.array([term.counts_in(documents) for term in self.common])
        scores = np.concatenate(
            [scheme.table_weights(counts[rows], documents) for scheme, rows in self._families]
        )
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
            places = np.array([term.documents.searchsorted(edges) for term in self.listed])
            starts, stops = places[:, : len(documents)], places[:, len(documents) :]
            impacts = [
                t.impacts.take(at, mode="clip") for t, at in zip(self.listed, starts, strict=True)
            ]
            is_held[rows] = has_it = starts < stops
            scores[rows] = np.array(impacts) * has_it * np.array(self.listed_weights)[:, np.newaxis]
        return is_held, scores
