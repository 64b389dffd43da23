"""Adding up scores: for every document, or only for those that can reach the top.

Both ways add the same numbers in the same order, so they give the same bits.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.ranking.scorer import Term, Weighted

DECIMALS = 12  # rounding here lets equal scores tie, whatever order their terms came in
COMMON_SHARE = 1 / 8  # a term in more of the documents than this is common,
FEWEST_COMMON = 500  # if those are at least this many
_DENSE_BYTES = 320 << 20
_SEED_BLOCKS = 128
_SLACK = 1e-9


class Scored(NamedTuple):
    documents: Ints
    scores: Floats


class _Common(NamedTuple):
    bound: float  # on what it adds to any score
    multiplier: float
    term: Term


def score_all(query: Sequence[Weighted], size: int) -> Floats:
    scores, common = _score_rare(query, size)
    return _add_common(scores, common)


def matches(query: Sequence[Weighted], size: int) -> Flags:
    """The documents that hold any term, whatever their score."""
    matched = np.zeros(size, bool)
    for family in query:
        for term in family.terms:
            matched[term.documents] = True
    return matched


def top(documents: Ints, scores: Floats, k: int) -> Scored:
    """The best `k` in no order, and any that tie with the last of them."""
    scores = scores.round(DECIMALS)
    if len(scores) > k:
        kept = scores >= np.partition(scores, -k)[-k]
        return Scored(documents[kept], scores[kept])
    return Scored(documents, scores)


def exhaustive(query: Sequence[Weighted], size: int, k: int) -> Scored:
    scores = score_all(query, size)
    seeds = scores[_seeds(scores, k)]
    floor = seeds.min() - _SLACK if len(seeds) >= k else 0
    documents = (scores >= floor if floor > 0 else matches(query, size)).nonzero()[0]
    return top(documents, scores[documents], k)


class Pruner:
    """Exact top-k for a run of queries, in the manner of MaxScore.

    Rare terms are scored in full. Common terms have long lists but add little, so they are kept
    as dense rows, and looked up only for documents that they could still lift into the top.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._rows: dict[Term, int] = {}
        self._dense: Floats = np.zeros((_DENSE_BYTES // (8 * max(size, 1000)), size))

    def best(self, query: Sequence[Weighted], k: int) -> Scored:
        scores, common = _score_rare(query, self._size)
        rows = self._rows_of(common)
        seeds = _seeds(scores, k + k // 2)
        if rows is None or len(seeds) < k:
            return exhaustive(query, self._size, k)
        multipliers = np.array([term.multiplier for term in common])[:, np.newaxis]
        starts = np.array(rows, np.intp)[:, np.newaxis] * self._size

        def finish(documents: Ints, done: int) -> Floats:
            """The whole scores of some documents, given that `done` common terms are added."""
            parts = self._dense.take(starts[done:] + documents) * multipliers[done:]
            sums: Floats = np.concatenate([[scores.take(documents)], parts]).cumsum(axis=0)[-1]
            return sums

        floor = float(np.partition(finish(seeds, 0), -k)[-k]) - _SLACK
        if floor <= 0:
            return exhaustive(query, self._size, k)
        remaining = [*accumulate((term.bound for term in reversed(common)), initial=0.0)][::-1]
        done = 0
        while remaining[done] > 0.7 * floor:  # too many documents would still stand a chance
            scores += self._dense[rows[done]] * common[done].multiplier
            done += 1
        hopeful = (scores >= floor - remaining[done]).nonzero()[0]
        return top(hopeful, finish(hopeful, done), k)

    def _rows_of(self, common: list[_Common]) -> list[int] | None:
        if len(common) > len(self._dense):
            return None
        if len(self._rows) + len(common) > len(self._dense):
            self._rows, self._dense = {}, np.zeros(self._dense.shape)
        for _, _, term in common:
            if term not in self._rows:
                self._dense[len(self._rows)][term.documents] = term.local
                self._rows[term] = len(self._rows)
        return [self._rows[term] for _, _, term in common]


def _score_rare(query: Sequence[Weighted], size: int) -> tuple[Floats, list[_Common]]:
    """The sums over the rare terms; and the common terms, those that can add most first."""
    most = max(COMMON_SHARE * size, FEWEST_COMMON)
    rare: list[Term] = []
    multipliers: list[float] = []
    common: list[_Common] = []
    for family in query:
        for term, multiplier in zip(family.terms, family.multipliers.tolist(), strict=True):
            if term.df > most:
                common.append(_Common(multiplier * term.peak, multiplier, term))
            else:
                rare.append(term)
                multipliers.append(multiplier)
    common.sort(key=lambda term: -term.bound)
    if not rare:
        return np.zeros(size), common
    documents = np.concatenate([term.documents for term in rare], dtype=np.intp)
    parts = np.concatenate([term.local for term in rare])
    parts *= np.array(multipliers).repeat([term.df for term in rare])
    return np.asarray(np.bincount(documents, parts, size), float), common


def _add_common(scores: Floats, common: list[_Common]) -> Floats:
    for _, multiplier, term in common:
        np.add.at(scores, term.documents, term.local * multiplier)
    return scores


def _seeds(scores: Floats, count: int) -> Ints:
    """Up to `count` documents that score high: the best of the best in each block."""
    width = len(scores) // max(_SEED_BLOCKS, 4 * count)
    if width > 1:
        blocks = scores[: len(scores) // width * width].reshape(-1, width)
        leaders = blocks.argmax(axis=1) + np.arange(0, blocks.size, width)
    else:
        leaders = np.arange(len(scores))
    seeds: Ints = leaders[scores.take(leaders).argsort()[-count:]]
    return seeds
