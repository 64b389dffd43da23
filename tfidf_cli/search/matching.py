"""Finding a query's syllables in stored text, for phrases and snippets."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Growing, Ints, among
from tfidf_cli.text.analyzer import Analyzer, Terms
from tfidf_cli.text.numbering import Numbering
from tfidf_cli.text.spelling import bare, fold, fold_all, has_accents


class Pattern(NamedTuple):
    """Syllables in a row."""

    syllables: tuple[str, ...]
    paired: tuple[bool, ...]  # whether each must make a pair with the next
    folds_accents: bool  # one without accents matches every accenting
    allows_bare: bool = False  # one with accents also matches text that has none
    has_whole_numbers: bool = False  # `1.500` does not match within `1.500.000`


def phrase_pattern(phrase: Terms, is_mixed: bool) -> Pattern:
    return Pattern(tuple(phrase.syllables), tuple(phrase.paired), is_mixed, False, is_mixed)


class Matcher:
    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self.groups = Numbering[str]()
        self._group_of = Growing(np.intp)

    def group_of(self) -> Ints:
        """The folded form of each of the analyzer's terms, as an id in `groups`."""
        new = self.analyzer.strings[len(self._group_of.values) :]
        self._group_of.extend(self.groups.number(fold_all(new)))
        return self._group_of.values


class AnalyzedTexts:
    """Some texts, analysed as they were when indexed."""

    def __init__(self, matcher: Matcher, texts: Sequence[bytes]) -> None:
        self._matcher = matcher
        self.chunks = matcher.analyzer.chunks(texts)
        self.syllables = matcher.analyzer.syllables(self.chunks)
        self._groups = matcher.group_of().take(self.syllables.ids)

    def find(self, pattern: Pattern) -> Ints:
        """Where the pattern starts, as places among the syllables of all the texts."""
        bounds, paired = self.syllables.bounds, self.syllables.paired
        starts = self._is(pattern.syllables[0], pattern, slice(None)).nonzero()[0]
        for step, syllable in enumerate(pattern.syllables[1:]):
            if pattern.paired[step]:
                starts = starts[paired[starts + step]]
            else:
                ends = bounds[bounds.searchsorted(starts, "right")]
                starts = starts[starts + step + 1 < ends]
            starts = starts[self._is(syllable, pattern, starts + step + 1)]
        if pattern.has_whole_numbers and pattern.syllables[0][0].isdigit():
            starts = starts[~among(starts - 1, self._number_links)]
        if pattern.has_whole_numbers and pattern.syllables[-1][-1].isdigit():
            starts = starts[~among(starts + len(pattern.syllables) - 1, self._number_links)]
        return starts

    def holds(self, pattern: Pattern) -> Flags:
        """For each text, whether the pattern is in it."""
        return np.diff(self.find(pattern).searchsorted(self.syllables.bounds)) > 0

    def written(self, first: int, last: int) -> list[str]:
        """Some chunks, just as the text has them."""
        return self._matcher.analyzer.chunker.written(self.chunks.ids[first : last + 1])

    def spelled(self, place: int) -> str:
        syllable: str = self._matcher.analyzer.strings[self.syllables.ids.item(place)]
        return syllable

    @cached_property
    def _number_links(self) -> Ints:
        """The syllables that a `.` or `,` joins to the next one in a number."""
        ids, _, _, places, pieces = self.syllables
        analyzer = self._matcher.analyzer
        is_separator = np.isin(
            pieces.ids[places[:-1] + 1], list(map(analyzer.numbering.find, ".,"))
        )
        links = (is_separator & (np.diff(places) == 2)).nonzero()[0]
        chunks = [pieces.bounds.searchsorted(places[links + step], "right") for step in (0, 1)]
        links = links[chunks[0] == chunks[1]]
        sides = zip(ids[links].tolist(), ids[links + 1].tolist(), strict=True)
        strings = analyzer.strings
        between_digits: Ints = links[[(strings[a][-1] + strings[b][0]).isdigit() for a, b in sides]]
        return between_digits

    def _is(self, syllable: str, pattern: Pattern, places: Ints | slice) -> Flags:
        find = self._matcher.analyzer.numbering.find
        if pattern.folds_accents and not has_accents(syllable):
            ids, wanted = self._groups[places], self._matcher.groups.find(fold(syllable))
        else:
            ids, wanted = self.syllables.ids[places], find(syllable)
        equal: Flags = ids == wanted
        if pattern.allows_bare and has_accents(syllable):
            equal |= ids == find(bare(syllable))
        return equal
