"""Adding up scores: for every document, or only for those that can reach the top.

Both ways add the same numbers in the same order, so they give the same bits.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.search.scorer import WeightedQuery
from tfidf_cli.search.term import Term

DECIMALS = 12  # rounding here lets equal scores tie, whatever order their terms came in
_SEED_BLOCKS = 128
_SLACK = 1e-9
_HOPELESS_SHARE = 0.7  # of the threshold; if common terms could add more, too few are ruled out


class Scored(NamedTuple):
    documents: Ints
    scores: Floats


def score_all(query: Sequence[WeightedQuery], size: int) -> Floats:
    scores, common = _score_rare(query, size)
    for term, weight in common:
        term.add_to(scores, weight)
    return scores


def matches(query: Sequence[WeightedQuery], size: int) -> Flags:
    """The documents that hold any term, whatever their score."""
    matched = np.zeros(size, bool)
    for weighted in query:
        for term in weighted.terms:
            matched[term.documents] = True
    return matched


def top(documents: Ints, scores: Floats, k: int) -> Scored:
    """The best `k` in no order, and any that tie with the last of them."""
    scores = scores.round(DECIMALS)
    kept = is_top(scores, k)
    return Scored(documents[kept], scores[kept])


def is_top(scores: Floats, k: int) -> Flags:
    is_top: Flags = scores >= (np.partition(scores, -k)[-k] if len(scores) > k else -np.inf)
    return is_top


def exhaustive(query: Sequence[WeightedQuery], size: int, k: int) -> Scored:
    documents = matches(query, size).nonzero()[0]
    return top(documents, score_all(query, size)[documents], k)


def pruned(query: Sequence[WeightedQuery], size: int, k: int) -> Scored:
    """The same as `exhaustive`, in the manner of MaxScore.

    Rare terms are scored in full. Common terms have long lists but add little, so they are
    looked up only for documents that they could still lift above a known threshold.
    """
    partial, common = _score_rare(query, size)
    weights = np.array([1.0, *(weight for _, weight in common)])[:, np.newaxis]

    def finish(documents: Ints) -> Floats:
        parts = [partial.take(documents), *[term.impacts_in(documents, size) for term, _ in common]]
        # Unlike sum, cumsum adds in order, as `score_all` does.
        sums: Floats = (np.array(parts) * weights).cumsum(axis=0)[-1]
        return sums

    def threshold_from(scores: Floats) -> float:
        """A score that at least `k` documents reach."""
        seeds = _seeds(scores, k + k // 2)
        return float(np.sort(finish(seeds))[-k]) - _SLACK if len(seeds) >= k else 0

    threshold = threshold_from(partial)
    if threshold <= 0:
        return exhaustive(query, size, k)
    known, unknown = partial, sum([term.max_score * weight for term, weight in common])
    if unknown > _HOPELESS_SHARE * threshold:
        known, lightest_first = partial.copy(), sorted(common, key=lambda c: c[0].max_score * c[1])
        while lightest_first and unknown > _HOPELESS_SHARE * threshold:
            term, weight = lightest_first.pop()
            term.add_to(known, weight)
            unknown -= term.max_score * weight
        threshold = max(threshold, threshold_from(known))
    candidates = (known >= threshold - unknown).nonzero()[0]
    return top(candidates, finish(candidates), k)


def _score_rare(
    query: Sequence[WeightedQuery], size: int
) -> tuple[Floats, list[tuple[Term, float]]]:
    """The sums over the rare terms; and the common terms, with their weights."""
    scores, common = np.zeros(size), []
    for weighted in query:
        common_df = weighted.scorer.common_df
        for term, weight in zip(weighted.terms, weighted.weights, strict=True):
            if term.df > common_df:
                common.append((term, weight))
            else:
                term.add_to(scores, weight)
    return scores, common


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
