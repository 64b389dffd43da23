"""Frequent runs of syllables that have given initials, found in the tables of pairs alone."""

from collections import defaultdict
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, run_bounds
from tfidf_cli.cache import Cache, CacheTable
from tfidf_cli.store.postings import SYLLABLES, Postings
from tfidf_cli.text.spelling import fold, initials
from tfidf_cli.text.syllables import may_be_syllable

_COMMON_SYLLABLES, _BEAM, _FINALISTS = 3000, 150, 30
# No term starts or ends with one of these, and few have one inside.
_FUNCTION_WORDS = frozenset(
    "của và các là những được trong cho với để khi này thì mà hoặc bị đã sẽ về theo tại do có "
    "ai cũng vào phải nếu đến từ".split()
)


def strongest(runs: list[tuple[str, float]]) -> list[str]:
    totals = defaultdict[str, float](float)
    for run, strength in runs:
        totals[run] += strength
    distinct: dict[str, str] = {}  # a run without its accents would borrow the other's documents
    for run in sorted(totals, key=lambda run: (-totals[run], run)):
        if all(map(may_be_syllable, run.split())):
            distinct.setdefault(fold(run), run)
    return list(distinct.values())[:_FINALISTS]


class _CommonPairs(NamedTuple):
    """Pairs of common syllables."""

    first: Ints
    second: Ints
    strengths: Floats


class PairWalker:
    """Follows one segment's pairs. It knows a common syllable by its place among them."""

    def __init__(self, postings: Postings, cache: Cache) -> None:
        self._postings, self._lexicon = postings, postings.lexicon
        df = postings.list_sizes(SYLLABLES)
        held = df.nonzero()[0]
        self._ids = np.sort(held[(-df[held]).argsort(kind="stable")[:_COMMON_SYLLABLES]])
        self._df, self._syllables = df[self._ids], self._lexicon.strings.take(self._ids)
        self._place_of = np.full(len(df), -1, np.int16)
        self._place_of[self._ids] = np.arange(len(self._ids))
        self._initials = np.array(list(initials(self._syllables)), "U1")
        self._initials[[own in _FUNCTION_WORDS for own in self._syllables]] = ""
        self._links: CacheTable[tuple[str, ...], _CommonPairs] = cache.table()
        self.nbytes = self._place_of.nbytes + 200 * len(self._ids)

    def runs(self, short: str) -> list[tuple[str, float]]:
        """Each is as strong as its weakest pair. This is a beam search, and `d` may be `đ`."""
        letters = [("d", "đ") if own == "d" and "đ" not in short else (own,) for own in short]
        paths = self._starting(letters[0]).nonzero()[0][:, np.newaxis]
        strengths = np.full(len(paths), np.inf)
        for previous, letter in pairwise(letters):
            first, second, own = self._links_from(previous)
            is_end = np.zeros(len(self._ids), bool)
            is_end[paths[:, -1]] = True
            links = (is_end[first] & self._starting(letter)[second]).nonzero()[0]
            links = links[(-own[links]).argsort(kind="stable")[: 2 * _BEAM]]
            # Each link, with each path that ends where it starts.
            steps, extended = (first[links, np.newaxis] == paths[:, -1]).nonzero()
            strengths = np.minimum(strengths[extended], own[links[steps]])
            best = (-strengths).argsort(kind="stable")[:_BEAM]
            paths = np.column_stack([paths[extended[best]], second[links[steps[best]]]])
            strengths = strengths[best]
        runs = (" ".join(map(self._syllables.__getitem__, path)) for path in paths.tolist())
        return list(zip(runs, strengths.tolist(), strict=True))

    def _starting(self, letters: tuple[str, ...]) -> Flags:
        starts: Flags = reduce(np.logical_or, (self._initials == letter for letter in letters))
        return starts

    def _links_from(self, letters: tuple[str, ...]) -> _CommonPairs:
        if letters not in self._links:
            starts = self._starting(letters)
            hashes = self._lexicon.groups.take(self._ids[starts])
            *members, df = self._postings.pairs_from(hashes[run_bounds(hashes)[:-1]])
            first, second = map(self._place_of.take, members)
            kept = ((first >= 0) & (second >= 0) & starts.take(first)).nonzero()[0]
            first, second, df = first[kept], second[kept], df[kept]
            # A pair is strong if it is frequent, and makes up much of its rarer syllable's use.
            strengths = np.log1p(df) * df / np.minimum(self._df[first], self._df[second]) ** 0.75
            self._links[letters] = _CommonPairs(first, second, strengths)
        return self._links[letters]
