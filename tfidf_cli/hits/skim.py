"""A quick look through a text for the few places that are worth analysing for a snippet.

It is blind to accents and punctuation, so some of its matches are false, and the analyzer has the
last word. The text's runs of letters are counted off in *cells*. Each pattern has a bit, which is
set in the cells where it may start.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.hits.windows import Piece, Round
from tfidf_cli.search.matching import Pattern
from tfidf_cli.text.runs import HASHES, Runs, runs_of
from tfidf_cli.text.spelling import has_accents

_CELL = 8  # runs
_WINDOW_CELLS = 4  # they hold any window that starts in the first of them
_GOOD_ENOUGH = 0.75  # of the weight in those cells, which are longer than a window
_FIRST_ROUND, _GROWTH = 8, 4  # in cells
_MOST_PATTERNS = 64
_BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[np.newaxis], 0, bitorder="little")


class Skimmer:
    def __init__(self, patterns: Mapping[Pattern, float]) -> None:
        weights = np.fromiter(patterns.values(), float)
        self._rows = (-weights).argsort(kind="stable")[:_MOST_PATTERNS]
        chosen = [pattern.syllables for pattern in map(list(patterns).__getitem__, self._rows)]
        self._bits = np.uint64(1) << np.arange(len(chosen), dtype=np.uint64)
        self._unaccented = self._bits[[not all(map(has_accents, own)) for own in chosen]]
        # The weight of a set of patterns is a sum over its bytes.
        padded = np.append(weights[self._rows], np.zeros(-len(chosen) % 8))
        self._weights_by_byte = padded.reshape(-1, 8) @ _BITS_OF_BYTES

        # By a run's hash: the patterns that it may open, and those that it may be second in.
        self._opens, self._continues = np.zeros((2, HASHES), np.uint64)
        self._continues |= self._bits[[len(own) == 1 for own in chosen]].sum()
        hashes = runs_of(" ".join(syllable for own in chosen for syllable in (own * 2)[:2])).hashes
        if len(hashes) == 2 * len(chosen):  # or else it finds nothing
            np.bitwise_or.at(self._opens, hashes[::2], self._bits)
            np.bitwise_or.at(self._continues, hashes[1::2], self._bits)

    def rounds(self, text: str, held: Flags, headings: Sequence[int]) -> Iterator[Round] | None:
        """None if it cannot find every pattern that the text is known to hold."""
        runs, wanted = runs_of(text), self._bits[held[self._rows]].sum()
        followers = np.append(runs.hashes, 0)[1:]
        found = np.zeros((len(followers) // _CELL + _WINDOW_CELLS, _CELL), np.uint64)
        found.ravel()[: len(followers)] = self._opens.take(runs.hashes)
        found.ravel()[: len(followers)] &= self._continues.take(followers)
        bits = np.bitwise_or.reduce(found.T.copy()) & wanted
        if not wanted or np.bitwise_or.reduce(bits) != wanted:
            return None
        return self._likeliest_first(_Cells(text, runs), bits, headings)

    def _likeliest_first(
        self, cells: "_Cells", bits: Ints, headings: Sequence[int]
    ) -> Iterator[Round]:
        ceilings, waiting = self._ceilings(bits), bits.nonzero()[0]
        is_body = np.ones(len(bits), bool)  # a heading wins a tie, and then an earlier place does
        is_body[cells.of_lines(headings)] = False
        waiting = waiting[np.lexsort((is_body[waiting], -ceilings[waiting]))]

        # A word that was typed without accents is shown in the text's own form. So the first
        # round also has the match of each that is nearest to the likeliest window.
        nearest_first = np.concatenate(
            [np.arange(waiting[0], len(bits)), np.arange(waiting[0])[::-1]]
        )
        has_it = (bits[nearest_first] & self._unaccented[:, np.newaxis]).astype(bool)
        for_forms = set(nearest_first[has_it.argmax(axis=1)].tolist())
        size, opening = _FIRST_ROUND, {0}  # which is shown if every match is false
        while len(waiting):
            pieces = cells.pieces(opening.union(waiting[:size].tolist()), for_forms)
            yield Round(_GOOD_ENOUGH * ceilings.item(waiting[0]), pieces)
            waiting, size, opening, for_forms = waiting[size:], size * _GROWTH, set(), set()

    def _ceilings(self, bits: Ints) -> Floats:
        """The weight of the patterns in each cell and the few after it."""
        count = len(bits) - _WINDOW_CELLS + 1
        windows = np.bitwise_or.reduce([bits[at : at + count] for at in range(_WINDOW_CELLS)])
        columns = windows.astype("<u8", copy=False).view(np.uint8).reshape(-1, 8).T
        ceilings: Floats = sum(
            map(np.ndarray.take, self._weights_by_byte, columns), np.zeros(count)
        )
        return ceilings


class _Span(NamedTuple):
    """A range of runs, and the part of it in which a window may start."""

    first: int
    last: int
    first_anchor: int
    last_anchor: int


class _Cells(NamedTuple):
    text: str
    runs: Runs

    def of_lines(self, lines: Sequence[int]) -> Ints:
        line_starts = np.append(0, self.runs.breaks).take(np.array(lines, np.intp) - 1, mode="clip")
        cells: Ints = self.runs.starts.searchsorted(line_starts) // _CELL
        return cells

    def pieces(self, anchors: set[int], others: set[int]) -> Iterator[Piece]:
        """Some cells in order. Windows may start in the `anchors`, so those come with context."""
        spans: list[_Span] = []
        for at in sorted(cell * _CELL for cell in anchors):
            is_near = spans and at - _CELL <= spans[-1].last
            first, _, first_anchor, _ = spans.pop() if is_near else (max(at - _CELL, 0), 0, at, 0)
            spans.append(_Span(first, at + (1 + _WINDOW_CELLS) * _CELL, first_anchor, at + _CELL))
        for at in (cell * _CELL for cell in others):
            if not any(span.first <= at < span.last - _CELL for span in spans):
                spans.append(_Span(at, at + _CELL + 1, at, at))
        starts, breaks = self.runs.starts, self.runs.breaks
        for first, last, first_anchor, last_anchor in sorted(spans):
            start = starts.item(first) if first else 0
            stop = starts.item(last) if last < len(starts) else len(self.text)
            margins = first_anchor - first, max(min(last, len(starts)) - last_anchor, 0)
            yield Piece(self.text[start:stop].encode(), int(breaks.searchsorted(start)), margins)
