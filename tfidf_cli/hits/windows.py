"""What each window of some texts is worth: the weights of the distinct patterns in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats, Ints, among
from tfidf_cli.search.patterns import Matches

WINDOW = 23  # syllables
_COUNTED = WINDOW - 1  # a match starts among these, so that a pair has room


class Layout(NamedTuple):
    """How syllables are divided among texts and lines."""

    bounds: Ints  # by text
    line_starts: Ints  # there is one at the start of each text
    line_shifts: Ints  # by text: what turns a count of line starts into a line of its document

    def line_start(self, places: Ints) -> Ints:
        starts: Ints = self.line_starts[self.line_starts.searchsorted(places, "right") - 1]
        return starts

    def lines(self, places: Ints | Sequence[int]) -> Ints:
        shifts = self.line_shifts.take(self.bounds.searchsorted(places, "right") - 1)
        lines: Ints = self.line_starts.searchsorted(places, "right") + shifts
        return lines


class Choice(NamedTuple):
    worth: float
    is_heading: bool
    anchor: int  # the syllable at which its window starts
    read: range  # all the syllables of the document that it was chosen from


class Windows:
    def __init__(self, found: Matches, weights: Floats, layout: Layout) -> None:
        self._layout = layout
        size = layout.bounds.item(-1)
        # With a base for each pattern, the matches of all patterns are sorted.
        self._bases = np.arange(len(weights)) * (size + WINDOW)
        self._matches = self._bases.take(found.patterns) + found.places
        self.worth = self._weigh(found.places, weights.take(found.patterns), size)

    def _weigh(self, places: Ints, weights: Floats, size: int) -> Floats:
        """The worth of the window that starts at each match, and stays on that line.

        A match adds its weight to the windows that start between the pattern's previous match
        and itself. Those are a range, so two marks and a running sum give every window's worth.
        """
        reach = np.minimum(places - self._layout.line_start(places) + 1, _COUNTED)
        np.minimum(reach[1:], self._matches[1:] - self._matches[:-1], out=reach[1:])
        after, marks = places + 1, np.zeros(size + 1)
        np.add.at(marks, after - reach, weights)
        np.subtract.at(marks, after, weights)
        worth = np.zeros(size)
        worth[places] = marks.cumsum().take(places).round(8)
        return worth

    def best(self, read: range, headings: Sequence[int], is_pinned: bool = False) -> Choice:
        """Among the syllables of one document. A heading wins a tie, and then an earlier place."""
        if not read or is_pinned:
            return Choice(0.0, False, read.start, read)
        worths = self.worth[read.start : read.stop]
        anchor = read.start + int(worths.argmax())
        worth = self.worth.item(anchor)
        if headings and worth > 0:
            ties = read.start + (worths == worth).nonzero()[0]
            if len(in_headings := ties[among(self._layout.lines(ties), np.array(headings))]):
                return Choice(worth, True, in_headings.item(0), read)
        return Choice(worth, False, anchor, read)

    def nearest(self, reads: Sequence[range], places: Sequence[int]) -> Ints:
        """A row for each document: every pattern's first match from a place on, or else its last.

        It is negative where the document has none.
        """
        edges = np.array([[own.start for own in reads], places, [own.stop for own in reads]])
        earliest, onward, end = self._matches.searchsorted(edges[..., np.newaxis] + self._bases)
        matches = np.append(self._matches, 0).take(np.minimum(onward, end - 1))
        return np.where(earliest < end, matches - self._bases, -1)
