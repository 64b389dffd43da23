"""Matches in a token stream, as ranges in the text that the author wrote."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from tfidf_cli.analysis.offsets import TextRange, lowered, syllable_edges
from tfidf_cli.arrays import Flags, Ints, bounds_of, join, owners, ranges, sizes_of
from tfidf_cli.matching.codes import LINK_MASK
from tfidf_cli.search.passages.scores import Passages

# In a longer query, a term is not highlighted if it is light beside both the query's heaviest
# and its text's.
_FEW_TERMS = 12
_LIGHT_IN_QUERY, _LIGHT_IN_TEXT = 0.1, 0.3
_PAIR_WORTH = 3  # a pair shows more than either of its syllables


class Marked:
    """Some pieces of the documents' texts, end to end, with the matches that they hold.

    A *syllable* is numbered among those of all the pieces, and an *offset* is in `text`.
    """

    def __init__(self, passages: Passages, pieces: Sequence[str], places: Ints) -> None:
        """`places` has a row for each piece: where its tokens start, and stop at most."""
        self.text = "\n\n".join(pieces)
        self.offsets = [0, *accumulate(len(piece) + 2 for piece in pieces)]
        self.starts, self.stops = syllable_edges(self.text)
        self.bounds = self.starts.searchsorted(self.offsets)
        firsts = places[:, 0]
        stops = np.minimum(firsts + sizes_of(self.bounds), places[:, 1])
        self._tokens = passages.streams.tokens.take(ranges(firsts, self.bounds), mode="clip")

        # Each list of matches is in order, so a piece has one range of it.
        syllables, lengths, columns, match_pieces = [], [], [], []
        for found in passages.found:
            low = found.starts.searchsorted(firsts)
            bounds = bounds_of(found.starts.searchsorted(stops) - low)
            held, pieces_of = ranges(low, bounds), owners(bounds)
            starts = found.starts.take(held)
            syllables.append(starts + (self.bounds[:-1] - firsts).take(pieces_of))
            lengths.append(np.minimum(found.stops.take(held), stops.take(pieces_of)) - starts)
            columns.append(found.columns.take(held))
            match_pieces.append(pieces_of)
        self.syllables, self.columns = join(syllables, np.intp), join(columns, np.intp)
        self._lengths, self.pieces = join(lengths, np.intp), join(match_pieces, np.intp)

        # A term that scores nothing is still shown. The last column is that of quoted phrases.
        sought = passages.sought
        weights = np.where(sought.is_pair, _PAIR_WORTH, 1) * sought.weights + 1e-4
        self.weights = np.append(weights, weights.sum() + 1)

    def highlights(self) -> list[list[TextRange]]:
        """Return the ranges to highlight in each piece, as offsets from that piece's start."""
        match_bounds, heaviest = bounds_of(self._lengths), np.zeros(len(self.starts) + 1)
        weights = self.weights.take(self.columns).repeat(self._lengths)
        np.maximum.at(heaviest, ranges(self.syllables, match_bounds), weights)
        pieces = owners(self.bounds)
        is_lit = heaviest[:-1] > 0
        if len(self.weights) > _FEW_TERMS + 1:
            in_piece = _LIGHT_IN_TEXT * np.maximum.reduceat(heaviest, self.bounds[:-1])
            light = np.minimum(in_piece, _LIGHT_IN_QUERY * self.weights[:-1].max())
            is_lit = heaviest[:-1] > light.take(pieces)
        goes_on = self._tokens & LINK_MASK != 0
        goes_on[:-1] &= pieces[:-1] == pieces[1:]
        firsts, lasts = lit_runs(is_lit, goes_on, self.starts, self.stops)
        shifts = np.array(self.offsets).take(pieces.take(firsts))
        starts, stops = self.starts.take(firsts) - shifts, self.stops.take(lasts) - shifts
        spans = list(zip(starts.tolist(), stops.tolist(), strict=True))
        return [spans[a:b] for a, b in pairwise(firsts.searchsorted(self.bounds).tolist())]

    def spelled(self, syllable: int) -> str:
        return lowered(self.text[self.starts.item(syllable) : self.stops.item(syllable)])


def lit_runs(is_lit: Flags, goes_on: Flags, starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """The first and last syllable of each highlight. Those of one sign, as in `㎏`, share one."""
    is_joined = np.zeros(len(is_lit) + 1, bool)
    is_joined[1:-1] = is_lit[:-1] & is_lit[1:] & (goes_on[:-1] | (starts[1:] < stops[:-1]))
    return (is_lit & ~is_joined[:-1]).nonzero()[0], (is_lit & ~is_joined[1:]).nonzero()[0]


def within(highlights: Sequence[TextRange], start: int, stop: int) -> list[TextRange]:
    """Clip highlights to a range of their text, and count their offsets from its start."""
    return [
        ((a if a > start else start) - start, (b if b < stop else stop) - start)
        for a, b in highlights
        if a < stop and b > start
    ]
