"""A query without accents, for patterns to match, with the way back to its syllables."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate, pairwise

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import fold, has_accents
from tfidf_cli.query.clauses import Query

_SPACE = re.compile(r"[\s_]+")


class FoldedText:
    def __init__(self, query: Query) -> None:
        self._syllables = query.terms.syllables
        gaps = (query.scored_text[a[1] : b[0]] for a, b in pairwise(query.syllable_spans))
        self._gaps = [gap if gap == " " else _SPACE.sub(" ", gap) for gap in gaps] + [""]
        with_gaps = zip(self._syllables, self._gaps, strict=False)
        pieces = [fold(syllable) + gap for syllable, gap in with_gaps]
        self.folded = "".join(pieces)
        self._starts = [0, *accumulate(map(len, pieces))]

    def places(self, found: re.Match[str]) -> tuple[int, int]:
        """The run of syllables that a match covers."""
        return bisect_right(self._starts, found.start()) - 1, bisect_left(self._starts, found.end())

    def spelled(self, found: re.Match[str]) -> str:
        """The text of a match, with its accents restored."""
        start, stop = self.places(found)
        inner = (self._syllables[at] + self._gaps[at] for at in range(start, stop - 1))
        return "".join(inner) + self._syllables[stop - 1]

    def agrees(self, found: re.Match[str], forms: Iterable[str]) -> bool:
        """Whether the accents that were typed in a match are those of some forms."""
        typed = self._syllables[slice(*self.places(found))]
        accented = {syllable for syllable in typed if syllable.isalpha() and has_accents(syllable)}
        return not accented or accented <= set(SYLLABLE.findall(" ".join(forms)))
