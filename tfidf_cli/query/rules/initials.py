"""A guess at a long short form that nothing explains: a frequent term with those initials."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.spelling import fold, initials
from tfidf_cli.analysis.syllables import may_be_syllable
from tfidf_cli.arrays import Flags, Floats, Ints, among, run_bounds
from tfidf_cli.cache import Cache, CacheTable
from tfidf_cli.query.clauses import KEPT_BY_SHORT, Query, Reading, Reason
from tfidf_cli.query.families import EXACT_SYLLABLES, EXACT_WORDS, MIXED_PAIRS
from tfidf_cli.query.forms import FormFinder
from tfidf_cli.query.rules.definitions import MOST_DEFINERS, short_form_places
from tfidf_cli.query.rules.likelihood import PairModel
from tfidf_cli.query.syntax import PastedPath
from tfidf_cli.store.postings import SYLLABLES, Postings

_COMMON_SYLLABLES, _BEAM, _FINALISTS = 3000, 150, 30
# No term starts or ends with one of these, and few have one inside.
_FUNCTION_WORDS = frozenset(
    "của và các là những được trong cho với để khi này thì mà hoặc bị đã sẽ về theo tại do có "
    "ai cũng vào phải nếu đến từ".split()
)
_FEWEST_GUESSED = 5  # letters
_OFTEN, _FAIR = 0.3, 0.1
_LONGEST_WORD = 4  # syllables
_RARE_INITIAL = re.compile("[efijowz]")  # as in `HIV` or `ODA`, which are not Vietnamese


def _strongest(runs: list[tuple[str, float]]) -> list[str]:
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


class _PairWalker:
    """Chains one segment's pairs into runs. A common syllable's id is its place among them."""

    def __init__(self, postings: Postings, cache: Cache) -> None:
        self._postings, self._lexicon = postings, postings.lexicon
        df = postings.list_sizes(SYLLABLES)
        held = df.nonzero()[0]
        self._ids = np.sort(held[(-df[held]).argsort(kind="stable")[:_COMMON_SYLLABLES]])
        self._df, self._syllables = df[self._ids], self._lexicon.strings.take(self._ids)
        self._place_of = np.full(len(df), -1, np.int16)
        self._place_of[self._ids] = np.arange(len(self._ids))
        self._initials = np.array(list(initials(self._syllables)), "U1")
        self._initials[[syllable in _FUNCTION_WORDS for syllable in self._syllables]] = ""
        self._links: CacheTable[tuple[str, ...], _CommonPairs] = cache.table()
        self.nbytes = self._place_of.nbytes + 200 * len(self._ids)

    def runs(self, short: str) -> list[tuple[str, float]]:
        """Beam-search runs with these initials (`d` may be `đ`), scored by the weakest pair."""
        letters = [("d", "đ") if char == "d" and "đ" not in short else (char,) for char in short]
        paths = self._starting(letters[0]).nonzero()[0][:, np.newaxis]
        strengths = np.full(len(paths), np.inf)
        for previous, letter in pairwise(letters):
            first, second, link_strengths = self._links_from(previous)
            is_end = np.zeros(len(self._ids), bool)
            is_end[paths[:, -1]] = True
            links = (is_end[first] & self._starting(letter)[second]).nonzero()[0]
            links = links[(-link_strengths[links]).argsort(kind="stable")[: 2 * _BEAM]]
            # Each link, with each path that ends where it starts.
            steps, extended = (first[links, np.newaxis] == paths[:, -1]).nonzero()
            strengths = np.minimum(strengths[extended], link_strengths[links[steps]])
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


class _Shape(NamedTuple):
    wholeness: float  # the chance that a run starts and ends with a whole word
    end_df: int  # of its rarer end


class Initials:
    """The rule that guesses long forms for the short forms that no earlier rule has read."""

    def __init__(self, model: PairModel, finder: FormFinder) -> None:
        self._model, self._dictionary, self._finder = model, model.dictionary, finder
        self._walkers: CacheTable[Postings, _PairWalker] = self._dictionary.cache.table()
        self._runs_by_short: CacheTable[str, dict[str, _Shape]] = self._dictionary.cache.table()

    def __call__(self, query: Query, earlier: Sequence[Reading]) -> Iterator[Reading]:
        for place in short_form_places(query):
            short = query.terms.syllables[place]
            is_read = any(reading.start <= place < reading.stop for reading in earlier)
            if len(short) < _FEWEST_GUESSED or is_read or _RARE_INITIAL.search(short):
                continue
            if not PastedPath.of(query.scored_text) and (long := self._likeliest(query, place)):
                yield Reading(place, place + 1, [short, long], Reason.INITIALS, KEPT_BY_SHORT)

    def _likeliest(self, query: Query, place: int) -> str | None:
        """The frequent term with these initials that holds together best, and fits the query."""
        short, admitted = query.terms.syllables[place], self._dictionary.admitted
        users, merits = admitted(self._finder.likely_holders(short)), {}
        before, after = query.neighbours(place)
        for run, shape in self._runs_of(short).items():
            documents = admitted(self._finder.likely_holders(run))
            together = among(users, documents).sum() / len(users) if len(users) else 0
            # How often one end of the run goes on to the other.
            quality = shape.wholeness * min(len(documents) / shape.end_df, 1) ** 0.5
            # A common short form may be a word of its own, unless it is seen beside its long form.
            is_doubtful = len(users) > MOST_DEFINERS and not together
            if len(documents) > 1 and quality >= _FAIR and not is_doubtful:
                fit = 1 + self._model.sides_seen(before, run.split(), after)
                merits[run] = len(documents) ** 0.5 * quality * fit * (_OFTEN + together)
        best = max(sorted(merits), key=merits.__getitem__, default=None)
        return best if best and len(admitted(self._finder.postings(best).documents)) else None

    def _runs_of(self, short: str) -> dict[str, _Shape]:
        if short not in self._runs_by_short:
            for part in self._dictionary.snapshot.parts:
                if (postings := part.postings) not in self._walkers:
                    self._walkers[postings] = _PairWalker(postings, self._dictionary.cache)
            runs = [run for walker in self._walkers.values() for run in walker.runs(short)]
            self._runs_by_short[short] = {run: self._shape(run.split()) for run in _strongest(runs)}
        return self._runs_by_short[short]

    def _shape(self, run: list[str]) -> _Shape:
        count, sizes = self._dictionary.count, range(1, _LONGEST_WORD + 1)
        sides = [run[:size] for size in sizes], [run[-size:] for size in sizes]

        def df(piece: list[str]) -> int:
            links = [count(MIXED_PAIRS, " ".join(pair)) for pair in pairwise(piece)]
            return max(min(links, default=count(EXACT_SYLLABLES, piece[0])), 1)

        return _Shape(
            prod(max(count(EXACT_WORDS, "_".join(p)) / df(p) for p in side) for side in sides),
            min(df(side[1]) for side in sides),
        )
