"""Measures of one query's ranking, as trec_eval defines them. A new measure is one entry."""

import math
from collections.abc import Callable, Sequence

# A measure takes the hits' grades in rank order, all the query's positive grades, and the cut-off.
type Measure = Callable[[Sequence[int], Sequence[int], int], float]


def _relevant_ranks(grades: Sequence[int]) -> list[int]:
    return [rank for rank, grade in enumerate(grades, 1) if grade > 0]


def _discounted_gain(grades: Sequence[int]) -> float:
    return sum(grades[rank - 1] / math.log2(rank + 1) for rank in _relevant_ranks(grades))


def precision(grades: Sequence[int], judged: Sequence[int], k: int) -> float:
    return len(_relevant_ranks(grades)) / k


def recall(grades: Sequence[int], judged: Sequence[int], k: int) -> float:
    return len(_relevant_ranks(grades)) / len(judged)


def reciprocal_rank(grades: Sequence[int], judged: Sequence[int], k: int) -> float:
    return 1 / min(_relevant_ranks(grades), default=math.inf)


def average_precision(grades: Sequence[int], judged: Sequence[int], k: int) -> float:
    return sum(found / rank for found, rank in enumerate(_relevant_ranks(grades), 1)) / len(judged)


def ndcg(grades: Sequence[int], judged: Sequence[int], k: int) -> float:
    return _discounted_gain(grades) / _discounted_gain(sorted(judged, reverse=True)[:k])


MEASURES: dict[str, Measure] = {
    "precision": precision,
    "recall": recall,
    "mrr": reciprocal_rank,
    "map": average_precision,
    "ndcg": ndcg,
}
HEADLINE = "ndcg"  # the one that variants are compared on


RECALL_LEVELS = [level / 10 for level in range(11)]


def interpolated_precisions(grades: Sequence[int], judged: Sequence[int]) -> list[float]:
    """At each recall level, the best precision at that recall or beyond."""
    precisions = [found / rank for found, rank in enumerate(_relevant_ranks(grades), 1)]
    # This rounds as trec_eval does.
    needed = (max(int(level * len(judged) + 0.9), 1) for level in RECALL_LEVELS)
    return [max(precisions[found - 1 :], default=0.0) for found in needed]
