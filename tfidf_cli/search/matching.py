"""Finding a query's syllables in stored text, for phrases and snippets."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tfidf_cli.arrays import Flags, Growing, Ints
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.numbering import Numbering
from tfidf_cli.text.spelling import bare, fold, fold_all, has_accents

# A document's own form of each sequence of syllables that was found in it.
Forms: TypeAlias = dict[tuple[str, ...], list[str]]


class Pattern(NamedTuple):
    """Syllables in a row."""

    syllables: tuple[str, ...]
    paired: tuple[bool, ...]  # whether each must make a pair with the next
    folds_accents: bool  # one without accents matches every accenting
    allows_bare: bool = False  # one with accents also matches text that has none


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
        return starts

    def holds(self, pattern: Pattern) -> Flags:
        """For each text, whether the pattern is in it."""
        return np.diff(self.find(pattern).searchsorted(self.syllables.bounds)) > 0

    def spelled(self, place: int) -> str:
        return str(self._matcher.analyzer.strings[self.syllables.ids[place]])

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
