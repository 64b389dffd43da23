"""Finding a query's syllables in stored text, for phrases and snippets."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tfidf_cli.arrays import Flags, Growing, Ints, among, sizes_of
from tfidf_cli.search.patterns import FOLLOWED, LAST, Codes, Matches, Patterns
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.numbering import Numbering
from tfidf_cli.text.spelling import fold, fold_all


class Matcher:
    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self._groups = Numbering[str]()
        self._group_of = Growing(np.intp)

    def codes(self, ids: Ints) -> Codes:
        """Of the analyzer's terms."""
        if new := self.analyzer.strings[len(self._group_of.values) :]:
            self._group_of.extend(self._groups.number(fold_all(new)))
        return Codes(self._group_of.values.take(ids), ids)

    def wanted(self, spellings: list[str]) -> Codes:
        """They are negative for what no text has had so far."""
        groups = map(self._groups.find, map(fold, spellings))
        ids = map(self.analyzer.numbering.find, spellings)
        return Codes(np.fromiter(groups, np.intp), np.fromiter(ids, np.intp))


class AnalyzedTexts:
    """Some texts, analysed as they were when indexed."""

    def __init__(self, matcher: Matcher, texts: Sequence[bytes]) -> None:
        self._matcher = matcher
        self.chunks = matcher.analyzer.chunks(texts)
        self.syllables = matcher.analyzer.syllables(self.chunks)
        self._codes = matcher.codes(self.syllables.ids)
        bounds = self.syllables.bounds
        self._links = self.syllables.paired + np.uint8(FOLLOWED)
        self._links[bounds[bounds > 0] - 1] = LAST

    def find(self, patterns: Patterns) -> Matches:
        """Their places are among the syllables of all the texts."""
        found = patterns.find(self._matcher.wanted(patterns.spellings), self._codes, self._links)
        ends_in_digits = [
            (own.syllables[0][0].isdigit(), own.syllables[-1][-1].isdigit())
            if own.has_whole_numbers
            else (False, False)
            for own in patterns.each
        ]
        if not any(map(any, ends_in_digits)):
            return found
        opens, closes = np.array(ends_in_digits).take(found.patterns, axis=0).T
        lasts = found.places + patterns.lengths.take(found.patterns) - 1
        is_inside = opens & among(found.places - 1, self._number_links)
        return found.keep(~(is_inside | closes & among(lasts, self._number_links)))

    def holds(self, patterns: Patterns) -> Flags:
        """For each text, whether any of the patterns is in it."""
        places = np.sort(self.find(patterns).places)
        return sizes_of(places.searchsorted(self.syllables.bounds)) > 0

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
