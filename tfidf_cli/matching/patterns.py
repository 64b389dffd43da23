"""What the matcher looks for: syllables in a row, and what may stand between them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import bare, has_accents
from tfidf_cli.matching.codes import Link

# Sets of links, as bits.
ANY_LINK = 0b1111
PAIRED = 1 << Link.CROSSING | 1 << Link.SPACE
_IN_NUMBER = 1 << Link.NUMBER


class PatternStep(NamedTuple):
    """One syllable of a pattern."""

    spellings: tuple[str, ...]  # any of them fits
    is_loose: bool = False  # and so does any other accenting


class Pattern(NamedTuple):
    steps: tuple[PatternStep, ...]
    links: tuple[int, ...]  # those that may follow each step, unless the match ends there
    has_whole_numbers: bool = False  # `1.500` does not match within `1.500.000`

    @property
    def text(self) -> str:
        return " ".join(step.spellings[0] for step in self.steps)


# A phrase's pieces follow one another, and each may be any of its patterns.
type Phrase = tuple[tuple[Pattern, ...], ...]


@lru_cache(maxsize=1 << 14)
def step_of(syllable: str, is_loose: bool, allows_bare: bool = False) -> PatternStep:
    """The step for a syllable. One with accents is never loose, but may also match bare text."""
    if not has_accents(syllable):
        return PatternStep((syllable,), is_loose)
    return PatternStep((syllable, bare(syllable)) if allows_bare else (syllable,))


def link_of(before: str, gap: str, after: str, is_paired: bool) -> int:
    """The links that a document may have where a query has `gap` between two syllables."""
    if is_paired:
        return PAIRED
    if not (before[-1] + after[0]).isdigit():
        return ANY_LINK
    return _IN_NUMBER if gap in (".", ",") else 1 << Link.BREAK


@lru_cache(maxsize=1 << 14)
def form_pattern(form: str) -> Pattern:
    """The pattern of an abbreviation, a synonym or a number, given in the standard spelling."""
    found = list(SYLLABLE.finditer(form))
    links = [
        link_of(a[0], gap := form[a.end() : b.start()], b[0], gap in (" ", "/", "-"))
        for a, b in pairwise(found)
    ]
    steps = tuple(step_of(syllable[0], False, allows_bare=len(found) > 1) for syllable in found)
    return Pattern(steps, (*links, ANY_LINK), has_whole_numbers=True)


def alternatives(patterns: Sequence[Pattern]) -> tuple[Pattern, ...]:
    """Merge the patterns that have one exact step into a single one, and drop repeats."""
    singles = [p for p in patterns if len(p.steps) == 1 and not p.steps[0].is_loose]
    others = [p for p in patterns if len(p.steps) > 1 or p.steps[0].is_loose]
    if singles:
        spellings = (spelling for pattern in singles for spelling in pattern.steps[0].spellings)
        others.append(singles[0]._replace(steps=(PatternStep(tuple(dict.fromkeys(spellings))),)))
    return tuple(dict.fromkeys(others))
