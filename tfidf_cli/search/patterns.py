"""Syllables in a row, and finding many such patterns in one pass over a text."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints, bounds_of, owners, ranges
from tfidf_cli.text.analyzer import Terms
from tfidf_cli.text.spelling import bare, has_accents

# How closely a syllable is linked to the next one.
_LAST, _FOLLOWED, _PAIRED = range(3)


class Pattern(NamedTuple):
    syllables: tuple[str, ...]
    paired: tuple[bool, ...]  # whether each must make a pair with the next
    folds_accents: bool  # one without accents matches every accenting
    allows_bare: bool = False  # one with accents also matches text that has none
    has_whole_numbers: bool = False  # `1.500` does not match within `1.500.000`
    as_typed: frozenset[str] = frozenset()  # syllables without accents that match only themselves


def phrase_pattern(
    phrase: Terms, is_mixed: bool, as_typed: frozenset[str] = frozenset()
) -> Pattern:
    return Pattern(
        tuple(phrase.syllables), tuple(phrase.paired), is_mixed, False, is_mixed, as_typed
    )


class Codes(NamedTuple):
    """Syllables as numbers."""

    groups: Ints  # equal for the accentings of one syllable
    accentings: Ints  # they tell those of one group apart


class Matches(NamedTuple):
    """Where patterns start, in the order of the patterns and then of the places."""

    patterns: Ints
    places: Ints

    def keep(self, is_kept: Flags) -> "Matches":
        kept = is_kept.nonzero()[0]
        return Matches(self.patterns.take(kept), self.places.take(kept))


def links_of(paired: Flags, bounds: Ints) -> Ints:
    """For the syllables of several texts."""
    links: Ints = paired + np.uint8(_FOLLOWED)
    links[bounds[bounds > 0] - 1] = _LAST
    return links


class Patterns:
    """Their syllables are laid end to end, as *steps*."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self.each = list(patterns)
        self.lengths = np.array([len(pattern.syllables) for pattern in self.each], np.intp)
        self._bounds = bounds_of(self.lengths)
        place_of: dict[str, int] = {}  # among the distinct spellings
        exact, plain, takes_any, links = [], [], [], []
        for syllables, paired, folds_accents, allows_bare, _, as_typed in self.each:
            for syllable, must_pair in zip(syllables, paired, strict=True):
                is_accented = has_accents(syllable) or syllable in as_typed
                other = bare(syllable) if allows_bare and is_accented else syllable
                exact.append(place_of.setdefault(syllable, len(place_of)))
                plain.append(place_of.setdefault(other, len(place_of)))
                takes_any.append(folds_accents and not is_accented)
                links.append(_PAIRED if must_pair else _FOLLOWED)
            links[-1] = _LAST
        self.spellings = list(place_of)
        self._exact, self._bare = np.array([exact, plain], np.intp)
        self._takes_any, self._link = np.array(takes_any, bool), np.array(links, np.uint8)

    def __len__(self) -> int:
        return len(self.each)

    def covered(self, found: Matches) -> Matches:
        """With every place of each match, and not only its start."""
        lengths = self.lengths.take(found.patterns)
        return Matches(found.patterns.repeat(lengths), ranges(found.places, bounds_of(lengths)))

    def find(self, wanted: Codes, text: Codes, links: Ints) -> Matches:
        """`wanted` are the codes of `spellings`. All matches grow together, a step at a time."""
        groups = wanted.groups.take(self._exact)
        exact, plain = wanted.accentings.take(self._exact), wanted.accentings.take(self._bare)

        def fit(steps: Ints, places: Ints) -> Flags:
            accentings = text.accentings.take(places, mode="clip")
            fits: Flags = self._takes_any.take(steps) | (accentings == exact.take(steps))
            fits |= accentings == plain.take(steps)
            fits &= text.groups.take(places, mode="clip") == groups.take(steps)
            return fits

        found = _likely_starts(groups.take(self._bounds[:-1]), text.groups)
        steps = self._bounds.take(found.patterns)
        is_match = fit(steps, found.places)
        growing = (is_match & (self._link != _LAST).take(steps)).nonzero()[0]
        steps, places = steps.take(growing), found.places.take(growing)
        while len(growing):
            is_linked = links.take(places) >= self._link.take(steps)
            steps, places = steps + 1, places + 1
            is_match[growing] = fits = is_linked & fit(steps, places)
            going_on = (fits & (self._link != _LAST).take(steps)).nonzero()[0]
            growing, steps, places = growing[going_on], steps[going_on], places[going_on]
        return found.keep(is_match)


def _likely_starts(firsts: Ints, groups: Ints) -> Matches:
    """For each pattern, the places whose group has the same low bits as its first syllable's."""
    firsts, groups = firsts.astype(np.uint16), groups.astype(np.uint16, copy=False)
    is_first = np.zeros(1 << 16, bool)
    is_first[firsts] = True
    places = is_first.take(groups).nonzero()[0]
    places = places.take(groups.take(places).argsort(kind="stable"))
    in_order = groups.take(places)
    starts = in_order.searchsorted(firsts)
    bounds = bounds_of(in_order.searchsorted(firsts, "right") - starts)
    return Matches(owners(bounds), places.take(ranges(starts, bounds)))
