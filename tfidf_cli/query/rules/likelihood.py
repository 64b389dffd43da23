"""How likely syllables are in a row, by an index's own counts. Every rule chooses with this."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tfidf_cli.query.families import MIXED_PAIRS, MIXED_SYLLABLES, Family
from tfidf_cli.query.term_dictionary import Dictionary

_PAIR_TRUST = 0.9
_SYLLABLES_A_DOCUMENT = 100  # distinct ones, about; it turns a df into a chance


class PairModel(NamedTuple):
    """A bigram model, in which a syllable's count is that of the documents that have it."""

    dictionary: Dictionary
    size: int  # in documents
    syllables: Family = MIXED_SYLLABLES
    pairs: Family = MIXED_PAIRS

    @staticmethod
    def of(dictionary: Dictionary) -> PairModel:
        return PairModel(dictionary, max(dictionary.snapshot.num_names, 1))

    def count(self, syllable: str) -> int:
        return self.dictionary.count(self.syllables, syllable)

    def chance(self, previous: str, syllable: str) -> float:
        """The probability of a syllable after `previous`, which is empty at the start."""
        alone = (self.count(syllable) + 1) / (self.size * _SYLLABLES_A_DOCUMENT)
        if not (previous and (times := self.count(previous))):
            return alone
        together = self.dictionary.count(self.pairs, f"{previous} {syllable}") / times
        return _PAIR_TRUST * together + (1 - _PAIR_TRUST) * alone

    def fit(self, before: list[str], run: list[str], after: list[str]) -> float:
        """The log chance of a run between its neighbours, of which each side has one or none."""
        steps = pairwise([*(before or [""]), *run, *after])
        return sum(math.log(self.chance(*step)) for step in steps)

    def sides_seen(self, before: list[str], run: list[str], after: list[str]) -> int:
        """Count the neighbours, from 0 to 2, that some document has right beside a run."""
        edges = [*pairwise([*before, run[0]]), *pairwise([run[-1], *after])]
        return sum(self.dictionary.count(self.pairs, " ".join(edge)) > 0 for edge in edges)


def likeliest_path(
    choices: Sequence[Sequence[str]], chance: Callable[[str, str], float]
) -> list[str]:
    """Pick one of each place's choices to make the likeliest sequence, by Viterbi's algorithm."""
    paths: dict[str, tuple[float, list[str]]] = {"": (0.0, [])}  # the best way to each choice
    for options in choices:
        paths = {
            option: max(
                (fit + math.log(chance(previous, option)), [*path, option])
                for previous, (fit, path) in paths.items()
            )
            for option in options
        }
    return max(paths.values())[1]
