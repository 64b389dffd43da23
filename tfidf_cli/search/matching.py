"""Finding a query's syllables in stored text, for phrases and snippets."""

import re
from collections.abc import Sequence

import numpy as np

from tfidf_cli.arrays import Flags, Growing, Ints, among, sizes_of
from tfidf_cli.search.patterns import Codes, Matches, Patterns, links_of
from tfidf_cli.system.forks import cached_property
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.numbering import Numbering
from tfidf_cli.text.spelling import fold_all

_BYTES_A_CHUNK = 400  # what the analyzer keeps of each distinct string, about


class Matcher:
    def __init__(self, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self._groups = Numbering[str]()
        self._group_of = Growing(np.intp)

    @property
    def cached_bytes(self) -> int:
        return self.analyzer.remembered * _BYTES_A_CHUNK

    def codes(self, ids: Ints) -> Codes:
        """Of the analyzer's terms."""
        if new := self.analyzer.strings[len(self._group_of.values) :]:
            self._group_of.extend(self._groups.number(fold_all(new)))
        return Codes(self._group_of.values.take(ids), ids)


class AnalyzedTexts:
    """Some texts, analysed as they were when indexed."""

    def __init__(self, matcher: Matcher, texts: Sequence[bytes]) -> None:
        self._matcher = matcher
        self.chunks = matcher.analyzer.chunks(texts)
        self.syllables = matcher.analyzer.syllables(self.chunks)
        self._codes = matcher.codes(self.syllables.ids)
        self._links = links_of(self.syllables.paired, self.syllables.bounds)

    def find(self, patterns: Patterns) -> Matches:
        """Their places are among the syllables of all the texts."""
        wanted = self._matcher.codes(self._matcher.analyzer.numbering.number(patterns.spellings))
        found = patterns.find(wanted, self._codes, self._links)
        digits_at_ends = [
            (own.syllables[0][0].isdigit(), own.syllables[-1][-1].isdigit())
            if own.has_whole_numbers
            else (False, False)
            for own in patterns.each
        ]
        if not any(map(any, digits_at_ends)):
            return found
        opens, closes = np.array(digits_at_ends).take(found.patterns, axis=0).T
        lasts = found.places + patterns.lengths.take(found.patterns) - 1
        is_inside = opens & among(found.places - 1, self._number_links)
        is_inside |= closes & among(lasts, self._number_links)
        for at in (opens & closes & (lasts > found.places)).nonzero()[0].tolist():
            is_inside[at] |= self._has_more_groups(found.places.item(at), lasts.item(at))
        return found.keep(~is_inside)

    def _has_more_groups(self, first: int, last: int) -> bool:
        """Whether digits in groups with spaces between go on, as in `1 500 000 000`."""

        def groups_on(place: int) -> bool:
            return bool(self.syllables.paired[place]) and bool(
                re.fullmatch(r"\d{1,3} \d{3}", f"{self.spelled(place)} {self.spelled(place + 1)}")
            )

        return (groups_on(last - 1) and groups_on(last)) or (
            groups_on(first) and groups_on(first - 1)
        )

    def holds(self, patterns: Patterns) -> Flags:
        """For each text, whether any of the patterns is in it."""
        places = np.sort(self.find(patterns).places)
        return sizes_of(places.searchsorted(self.syllables.bounds)) > 0

    def written(self, first: int, last: int) -> str:
        """Some chunks, just as the text has them."""
        ids = self.chunks.ids[first : last + 1].tolist()
        return " ".join(map(self._matcher.analyzer.written.__getitem__, ids)).replace(" \n ", "\n")

    def spelled(self, place: int) -> str:
        syllable: str = self._matcher.analyzer.strings[self.syllables.ids.item(place)]
        return syllable

    @cached_property
    def _number_links(self) -> Ints:
        """The syllables that a `.` or `,` joins to the next one in a number."""
        ids, _, _, places, pieces = self.syllables
        analyzer = self._matcher.analyzer
        is_separator = np.isin(pieces.ids[places[:-1] + 1], analyzer.numbering.number(".,"))
        links = (is_separator & (np.diff(places) == 2)).nonzero()[0]
        chunks = [pieces.bounds.searchsorted(places[links + step], "right") for step in (0, 1)]
        links = links[chunks[0] == chunks[1]]
        sides = zip(ids[links].tolist(), ids[links + 1].tolist(), strict=True)
        strings = analyzer.strings
        between_digits: Ints = links[[(strings[a][-1] + strings[b][0]).isdigit() for a, b in sides]]
        return between_digits
