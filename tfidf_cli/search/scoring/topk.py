"""Adding up scores: for every document, or only for those that can reach the top.

Both ways add the same numbers in the same order, so they give the same bits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.search.scoring.term import DenseTerm, ListedTerm
from tfidf_cli.search.scoring.weighing import WeightedQuery
from tfidf_cli.weighting.scheme import Scheme

DECIMALS = 12  # rounding here lets equal scores tie, whatever order their terms came in
_COLUMNS = 1024
_SLACK = 1e-9
_MOST_LOOKED_UP = 1 / 50  # of the documents; for more, adding whole lists is quicker
_ALWAYS_LOOKED_UP = 200
_HOPELESS_SHARE = 0.7  # of the threshold; if common terms could add more, too few are ruled out


class Contributions:
    """A query's terms and their weights, split into common (dense) terms and listed ones.

    A term's *row* is its place among all of them, family after family.
    """

    def __init__(self, query: Sequence[WeightedQuery]) -> None:
        self.common: list[DenseTerm] = []
        self.listed: list[ListedTerm] = []
        self.common_weights: list[float] = []
        self.listed_weights: list[float] = []
        self._common_rows: list[int] = []
        self._listed_rows: list[int] = []
        self._blocks: list[
            tuple[Scheme, int]
        ] = []  # each family's scheme and count of common terms
        row = 0
        for family in query:
            first = len(self.common)
            for term, weight in zip(family.terms, family.weights, strict=True):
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
                self._blocks.append((family.scorer.scheme, len(self.common) - first))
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
        """Return two tables, by term and document: whether it has the term, and what that adds."""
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


class Scored(NamedTuple):
    documents: Ints
    scores: Floats


class _Sums:
    """A query's scores, with its rare terms added up and its common terms still to add."""

    def __init__(self, query: Contributions, size: int, allowed: Flags | None = None) -> None:
        self.partial = np.zeros(size) if allowed is None else np.where(allowed, 0.0, -np.inf)
        self.common = list(zip(query.common, query.common_weights, strict=True))
        self._query = query
        for term, weight in zip(query.listed, query.listed_weights, strict=True):
            term.add_to(self.partial, weight)

    def of(self, documents: Ints) -> Floats:
        """Return some documents' full scores. For many, common terms are added into `partial`."""
        if len(documents) > max(_MOST_LOOKED_UP * len(self.partial), _ALWAYS_LOOKED_UP):
            for term, weight in self.common:
                term.add_to(self.partial, weight)
            self.common = []
        if not self.common:
            return self.partial.take(documents)
        _, scores = self._query.of_common(documents)
        scores[0] += self.partial.take(documents)
        # numpy adds rows in order, but a single column in pairs.
        sums: Floats = scores.sum(axis=0) if len(documents) > 1 else scores.cumsum(axis=0)[-1]
        return sums


def scores_of(query: Contributions, size: int, documents: Ints) -> Floats:
    return _Sums(query, size).of(documents).round(DECIMALS)


def matches(query: Contributions, size: int) -> Flags:
    """The documents that hold any term, whatever their score."""
    matched = np.zeros(size, bool)
    for terms in (query.common, query.listed):
        for term in terms:
            term.mark(matched)
    return matched


def top(documents: Ints, scores: Floats, k: int) -> Scored:
    """Return the best `k` documents in no order, and any that tie with the last of them."""
    scores = scores.round(DECIMALS)
    kept = is_top(scores, k)
    return Scored(documents[kept], scores[kept])


def is_top(scores: Floats, k: int) -> Flags:
    is_top: Flags = scores >= (np.partition(scores, -k)[-k] if len(scores) > k else -np.inf)
    return is_top


def exhaustive(query: Contributions, size: int, k: int, allowed: Flags | None) -> Scored:
    documents = (matches(query, size) & (True if allowed is None else allowed)).nonzero()[0]
    return top(documents, _Sums(query, size).of(documents), k)


def pruned(query: Contributions, size: int, k: int, allowed: Flags | None) -> Scored:
    """Return the best `k` documents by MaxScore, exactly as scoring every match would.

    Rare terms are scored in full. Common terms have long lists but add little, so they are
    looked up only for documents that they could still lift above a known threshold.
    """
    sums = _Sums(query, size, allowed)

    def threshold_from(scores: Floats) -> float:
        """A score that at least `k` documents reach."""
        seeds = _best_documents(scores, 2 * k)
        return float(np.sort(sums.of(seeds))[-k]) - _SLACK if len(seeds) >= k else 0

    known, threshold = sums.partial, threshold_from(sums.partial)
    ceilings = [term.max_impact * weight for term, weight in sums.common]
    unknown = sum(ceilings)
    if unknown > _HOPELESS_SHARE * max(threshold, 0):
        known, lightest_first = known.copy(), np.argsort(ceilings).tolist()
        while lightest_first and unknown > _HOPELESS_SHARE * threshold:
            term, weight = sums.common[heaviest := lightest_first.pop()]
            term.add_to(known, weight)
            unknown -= ceilings[heaviest]
        threshold = max(threshold, threshold_from(known))
    if threshold <= 0:
        return exhaustive(query, size, k, allowed)
    candidates = (known >= threshold - unknown).nonzero()[0]
    return top(candidates, sums.of(candidates), k)


def _best_documents(scores: Floats, count: int) -> Ints:
    """Return up to `count` documents with the highest positive scores, without a full sort."""
    floor, width = 0.0, max(_COLUMNS, 4 * count)
    if len(scores) > 2 * width:
        # With the scores laid out as a table, `count` columns have one that reaches `floor`.
        table = scores[: len(scores) // width * width].reshape(-1, width)
        floor = np.partition(table.max(axis=0), -count)[-count]
    above = (scores >= max(floor, _SLACK)).nonzero()[0]
    best: Ints = above[scores.take(above).argsort()[-count:]]
    return best
