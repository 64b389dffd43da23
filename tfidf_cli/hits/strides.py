"""A text counted off in *strides* of a few runs of letters, and the pieces that hold some."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Ints
from tfidf_cli.hits.windows import Piece
from tfidf_cli.text.runs import Runs

STRIDE = 8  # runs
WINDOW_STRIDES = 4  # they hold any window that starts in the first of them

_REACH = 1000  # characters that a cut moves to find a space; no snippet is that long
_SPACE = re.compile(r"[ \n]|\Z")


class _Span(NamedTuple):
    """A range of runs, and the part of it in which a window may start."""

    first: int
    last: int
    first_anchor: int
    last_anchor: int


class Strides(NamedTuple):
    text: str
    runs: Runs

    def of_lines(self, lines: Sequence[int]) -> Ints:
        line_starts = np.append(0, self.runs.breaks).take(np.array(lines, np.intp) - 1, mode="clip")
        strides: Ints = self.runs.starts.searchsorted(line_starts) // STRIDE
        return strides

    def pieces(self, anchors: set[int], others: set[int]) -> Iterator[Piece]:
        """Some strides in order. Windows may start in the `anchors`, so those come with context."""
        spans: list[_Span] = []
        for at in sorted(stride * STRIDE for stride in anchors):
            first, first_anchor = max(at - STRIDE, 0), at
            if spans and first <= spans[-1].last:
                first, _, first_anchor, _ = spans.pop()
            spans.append(
                _Span(first, at + (1 + WINDOW_STRIDES) * STRIDE, first_anchor, at + STRIDE)
            )
        for at in (stride * STRIDE for stride in others):
            if not any(span.first <= at < span.last - STRIDE for span in spans):
                spans.append(_Span(at, at + STRIDE + 1, at, at))
        yield from map(self._piece, sorted(spans))

    def _piece(self, span: _Span) -> Piece:
        """It is cut at spaces, or a snippet might show `567` of `1.234.567`."""
        text, (_, starts, breaks) = self.text, self.runs
        start = starts.item(span.first)
        earliest = max(start - _REACH, 0)
        start = max(earliest, *(text.rfind(space, earliest, start) + 1 for space in " \n"))
        end = starts.item(min(span.last, len(starts)) - 1)
        stop = next(_SPACE.finditer(text, end, end + _REACH)).start()
        first, last = starts.searchsorted([start, stop]).tolist()
        margins = span.first_anchor - first, max(last - span.last_anchor, 0)
        return Piece(text[start:stop].encode(), int(breaks.searchsorted(start)), margins)
