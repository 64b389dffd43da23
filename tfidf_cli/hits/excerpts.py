"""Pieces of text, analysed, and their windows highlighted in the document's own spelling."""

from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats, owners
from tfidf_cli.hits.windows import WINDOW, Choice, Layout, Windows
from tfidf_cli.search.matching import AnalyzedTexts, Matcher
from tfidf_cli.search.patterns import Patterns
from tfidf_cli.text.chunks import LINE_BREAK
from tfidf_cli.text.spans import Span, joined_spans, lowered, syllable_spans

LEAD_IN, RUN_OUT = 7, 6  # syllables before and after a window, among which it may find punctuation
_MOST_CHARACTERS = 500
# In a longer query, a term is not highlighted if it is light beside both the query's heaviest
# and its excerpt's.
_FEW_PATTERNS = 12
_LIGHT_IN_QUERY, _LIGHT_IN_EXCERPT = 0.1, 0.3


class Piece(NamedTuple):
    """A part of a document's text."""

    text: bytes
    lines_before: int
    margins: tuple[int, int] = (0, 0)  # syllables at each end that are there only as context


class Round(NamedTuple):
    enough: float  # after a window of this worth, neither these pieces nor later ones are read
    pieces: Iterable[Piece]


class Forms(NamedTuple):
    """A document's own form of each sequence of syllables that was found in it."""

    sought: Container[tuple[str, ...]]  # the same for all of a query's hits
    starts: dict[tuple[str, ...], int]
    spelled: Callable[[int], str]  # the syllable at a place


NO_FORMS = Forms((), {}, str)


class Excerpt(NamedTuple):
    text: str
    highlights: list[Span]
    line: int  # of the document's text, from 1
    forms: Forms

    def shown(self, stop_line: int | None) -> tuple[str, list[Span]]:
        """Its text and highlights, above a line of the document."""
        text, highlights = self.text, self.highlights
        if stop_line is not None:
            text = "\n".join(text.split("\n")[: stop_line - self.line]).rstrip()
            highlights = [(a, min(b, len(text))) for a, b in highlights if a < len(text)]
        return text.replace("\u2029", "\n").replace("\f", " "), highlights


NO_EXCERPT = Excerpt("", [], 1, NO_FORMS)


class AnalyzedPieces:
    def __init__(
        self, matcher: Matcher, pieces: Sequence[Piece], patterns: Patterns, weights: Floats
    ) -> None:
        self._texts = texts = AnalyzedTexts(matcher, [piece.text for piece in pieces])
        _, bounds, paired, places, parts = texts.syllables
        self.bounds: list[int] = bounds.tolist()
        self._paired, self._chunk_of = paired.tobytes(), owners(parts.bounds).take(places)
        self._patterns = [pattern.syllables for pattern in patterns.each]

        # Each text comes after a blank line.
        breaks = (parts.ids == LINE_BREAK).nonzero()[0]
        openings = breaks.searchsorted(parts.bounds[texts.chunks.bounds[:-1] + 2])
        shifts = np.array([piece.lines_before + 1 for piece in pieces]) - openings
        self._layout = Layout(bounds, places.searchsorted(breaks), shifts)

        found = texts.find(patterns)
        self.windows = Windows(found, weights, self._layout)
        for (_, _, (before, after)), (start, stop) in zip(
            pieces, pairwise(self.bounds), strict=True
        ):
            if before or after:
                self.windows.worth[start : min(start + before, stop)] = -1
                self.windows.worth[max(stop - after, start) : stop] = -1

        self._heaviest, covered = np.zeros(len(places)), patterns.covered(found)  # by syllable
        np.maximum.at(self._heaviest, covered.places, weights.take(covered.patterns))
        self._light = _LIGHT_IN_QUERY * weights.max() if len(patterns) > _FEW_PATTERNS else 0

    def excerpts(self, choices: Sequence[Choice]) -> list[Excerpt]:
        """Their forms are of each pattern's first match in the excerpt, or else its nearest one."""
        anchors = [choice.anchor for choice in choices]
        line_starts = self._layout.line_start(np.array(anchors)).tolist()
        extents = list(map(self._extent, anchors, line_starts))
        nearest = self.windows.nearest([c.read for c in choices], [own.start for own in extents])
        sought = set(self._patterns)
        excerpts = []
        for extent, line, places in zip(
            extents, self._layout.lines(anchors).tolist(), nearest.tolist(), strict=True
        ):
            text, lit = self._lit(extent)
            starts = {own: at for own, at in zip(self._patterns, places, strict=True) if at >= 0}
            forms = Forms(sought, starts, self._speller(text, lit))
            excerpts.append(Excerpt(*_trimmed(text, joined_spans(lit, self._paired)), line, forms))
        return excerpts

    def _extent(self, anchor: int, line_start: int) -> range:
        """A window's syllables. They start and end at punctuation, if there is some nearby."""
        first = line_start
        if anchor - line_start > LEAD_IN:
            unpaired = self._paired.find(False, anchor - LEAD_IN - 1, anchor)
            first = unpaired + 1 if unpaired >= 0 else anchor - LEAD_IN // 2
        end = self.bounds[bisect_right(self.bounds, anchor)]
        last = min(anchor + WINDOW, end) - 1
        return range(first, max(self._paired.find(False, last, last + RUN_OUT), last) + 1)

    def _lit(self, extent: range) -> tuple[str, dict[int, Span]]:
        """The chunks that hold some syllables, and where the highlighted ones are in that text."""
        first_chunk = self._chunk_of.item(extent.start)
        text = self._texts.written(first_chunk, self._chunk_of.item(extent.stop - 1))
        spans = syllable_spans(text)[extent.start - self._chunk_of.searchsorted(first_chunk) :]
        weights = self._heaviest[extent.start : extent.stop].tolist()
        light = min(self._light, _LIGHT_IN_EXCERPT * max(weights))
        every = zip(extent, spans, weights, strict=False)
        return text, {place: span for place, span, weight in every if weight > light}

    def _speller(self, text: str, lit: dict[int, Span]) -> Callable[[int], str]:
        standard = self._texts.spelled
        return lambda at: lowered(text[slice(*lit[at])]) if at in lit else standard(at)


def _trimmed(text: str, highlights: list[Span]) -> tuple[str, list[Span]]:
    """Text with few spaces can be long although it has few syllables."""
    if len(text) <= _MOST_CHARACTERS:
        return text[: max(len(text.rstrip()), highlights[-1][1] if highlights else 0)], highlights
    start = max(0, highlights[0][0] - _MOST_CHARACTERS // 10) if highlights else 0
    stop = start + _MOST_CHARACTERS
    kept = [(begin - start, min(end, stop) - start) for begin, end in highlights if begin < stop]
    return text[start:stop], kept
