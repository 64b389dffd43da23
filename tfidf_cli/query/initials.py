"""A guess at a long short form that nothing explains: a frequent term with those initials."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from tfidf_cli.arrays import among
from tfidf_cli.cache import CacheTable
from tfidf_cli.query.clauses import Query, Reading
from tfidf_cli.query.definitions import MOST_DEFINERS, short_form_places
from tfidf_cli.query.families import EXACT_SYLLABLES, EXACT_WORDS, MIXED_PAIRS
from tfidf_cli.query.forms import FormFinder
from tfidf_cli.query.likelihood import PairModel
from tfidf_cli.query.paths import PastedPath
from tfidf_cli.query.reasons import Reason
from tfidf_cli.query.runs import PairWalker, strongest
from tfidf_cli.query.thesaurus import KEPT_BY_SHORT
from tfidf_cli.store.postings import Postings

FEWEST_GUESSED = 5  # letters
_OFTEN, _FAIR = 0.3, 0.1
_LONGEST_WORD = 4  # syllables
_RARE_INITIAL = re.compile("[efijowz]")  # as in `HIV` or `ODA`, which are not Vietnamese


class _Shape(NamedTuple):
    wholeness: float  # the chance that a run starts and ends with a whole word
    end_df: int  # of its rarer end


class Initials:
    """A rule, for the short forms that no earlier rule has read."""

    def __init__(self, model: PairModel, finder: FormFinder) -> None:
        self._model, self._dictionary, self._finder = model, model.dictionary, finder
        self._walkers: CacheTable[Postings, PairWalker] = self._dictionary.cache.table()
        self._runs: CacheTable[str, dict[str, _Shape]] = (
            self._dictionary.cache.table()
        )  # by short form

    def __call__(self, query: Query, earlier: Sequence[Reading]) -> Iterator[Reading]:
        for place in short_form_places(query):
            short = query.terms.syllables[place]
            is_read = any(reading.start <= place < reading.stop for reading in earlier)
            if len(short) < FEWEST_GUESSED or is_read or _RARE_INITIAL.search(short):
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
            # It may be a word of its own, unless it is seen beside its long form.
            is_doubtful = len(users) > MOST_DEFINERS and not together
            if len(documents) > 1 and quality >= _FAIR and not is_doubtful:
                fit = 1 + self._model.sides_seen(before, run.split(), after)
                merits[run] = len(documents) ** 0.5 * quality * fit * (_OFTEN + together)
        best = max(sorted(merits), key=merits.__getitem__, default=None)
        return best if best and len(admitted(self._finder.postings(best).documents)) else None

    def _runs_of(self, short: str) -> dict[str, _Shape]:
        if short not in self._runs:
            for part in self._dictionary.snapshot.parts:
                if part.postings not in self._walkers:
                    self._walkers[part.postings] = PairWalker(part.postings, self._dictionary.cache)
            found = strongest(
                [run for walker in self._walkers.values() for run in walker.runs(short)]
            )
            self._runs[short] = {run: self._shape(run.split()) for run in found}
        return self._runs[short]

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
