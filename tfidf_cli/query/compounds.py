"""Words for queries typed without accents, where the segmenter is lost.

The index knows which runs of syllables are words in its documents, under any accents. Of the
ways to cut a query into such words, the one with the most frequent words is taken.
"""

import math
from collections.abc import Callable

from tfidf_cli.text.analyzer import Terms

_LONGEST = 4  # syllables


def with_known_words(query: Terms, df: Callable[[str], int]) -> Terms:
    tokens = [part for word in query.words for part in word.split("_") if part]
    return query._replace(words=_best_cut(tokens, _candidates(tokens, query), df))


def _candidates(tokens: list[str], query: Terms) -> dict[tuple[int, int], str]:
    """Each run of tokens that no punctuation breaks, by its start and stop."""
    pairs, runs = set(query.pairs()), {}
    for start in range(len(tokens)):
        for stop in range(start + 2, min(start + _LONGEST, len(tokens)) + 1):
            if " ".join(tokens[stop - 2 : stop]) not in pairs:
                break
            runs[start, stop] = "_".join(tokens[start:stop])
    return runs


def _best_cut(
    tokens: list[str], candidates: dict[tuple[int, int], str], df: Callable[[str], int]
) -> list[str]:
    best = [(0.0, 0)]  # for each prefix: the merit of its best cut, and where its last word starts
    for stop in range(1, len(tokens) + 1):
        options = [(best[-1][0], stop - 1)]
        for start in range(max(stop - _LONGEST, 0), stop - 1):
            if (start, stop) in candidates and (held := df(candidates[start, stop])):
                options.append((best[start][0] + (stop - start - 1) * math.log1p(held), start))
        best.append(max(options))
    words, stop = [], len(tokens)
    while stop:
        words.append("_".join(tokens[best[stop][1] : stop]))
        stop = best[stop][1]
    return words[::-1]
