"""The best window in some pieces of text, highlighted in the document's own spelling."""

from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, among, bounds_of, ranges
from tfidf_cli.search.matching import AnalyzedTexts, Matcher
from tfidf_cli.search.patterns import Pattern, Patterns
from tfidf_cli.text.chunks import LINE_BREAK
from tfidf_cli.text.spans import chunk_spans, lowered

WINDOW = 26  # syllables
_LEAD_IN, _RUN_OUT = 7, 3
_MOST_CHARACTERS = 500
_FEW_PATTERNS = 12  # in a longer query, the lightest terms are not highlighted
_LIGHT_SHARE = 0.1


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
    highlights: list[tuple[int, int]]
    line: int  # of the document's text, from 1
    forms: Forms


NO_EXCERPT = Excerpt("", [], 1, NO_FORMS)


class Choice(NamedTuple):
    worth: float
    is_heading: bool
    anchor: int  # the syllable at which its window starts
    read: range  # all the syllables of the document that it was chosen from


class Windows:
    def __init__(
        self, matcher: Matcher, pieces: Sequence[Piece], patterns: Mapping[Pattern, float]
    ) -> None:
        self._scan = scan = AnalyzedTexts(matcher, [piece.text for piece in pieces])
        self._syllables = scan.syllables
        self._bounds: list[int] = scan.syllables.bounds.tolist()
        self._patterns = [pattern.syllables for pattern in patterns]
        self._sought = set(self._patterns)
        # With a base for each pattern, the matches of all patterns are sorted.
        pattern_of, places = scan.find(Patterns(patterns))
        self._pattern_bases = np.arange(len(patterns)) * len(scan.syllables.ids)
        self._matches = self._pattern_bases[pattern_of] + places

        breaks = (scan.syllables.pieces.ids == LINE_BREAK).nonzero()[0]
        self._line_starts = scan.syllables.places.searchsorted(breaks)
        # What turns a count of line breaks into a line. Each text comes after a blank line.
        openings = breaks.searchsorted(scan.syllables.pieces.bounds[scan.chunks.bounds[:-1] + 2])
        self._line_shifts = np.array([piece.lines_before + 1 for piece in pieces]) - openings

        weights = np.fromiter(patterns.values(), float)
        self._worth = self._weigh(places, pattern_of, weights[pattern_of])
        for (_, _, (before, after)), (start, stop) in zip(
            pieces, pairwise(self._bounds), strict=True
        ):
            if before or after:
                self._worth[start : min(start + before, stop)] = -1
                self._worth[max(stop - after, start) : stop] = -1

        lightest = _LIGHT_SHARE * weights.max() if len(patterns) > _FEW_PATTERNS else 0
        lengths = np.fromiter(map(len, self._patterns), np.intp) * (weights >= lightest)
        self._lit: Flags = np.zeros(len(self._worth) + 1, bool)
        self._lit[ranges(places, bounds_of(lengths[pattern_of]))] = True

    def _weigh(self, places: Ints, pattern_of: Ints, weights: Floats) -> Floats:
        """The worth of the window that starts at each match, and stays on that line.

        A match adds its weight to the windows that start between the pattern's previous match
        and itself. Those are a range, so two marks and a running sum give every window's worth.
        """
        size = len(self._syllables.ids)
        previous = np.full(len(places), -1)
        previous[1:] = np.where(pattern_of[1:] == pattern_of[:-1], places[:-1], -1)
        earliest = np.maximum.reduce(
            [previous + 1, places - WINDOW + _RUN_OUT + 2, self._line_start(places)]
        )
        marks = np.bincount(earliest, weights, size + 1) - np.bincount(
            places + 1, weights, size + 1
        )
        worth = np.zeros(size)
        worth[places] = marks.cumsum()[places].round(8)
        return worth

    def _line_start(self, places: Ints | int) -> Ints:
        starts: Ints = self._line_starts[self._line_starts.searchsorted(places, "right") - 1]
        return starts

    def best(self, texts: range, headings: Sequence[int], is_pinned: bool) -> Choice:
        """Among the pieces of one document. A heading wins a tie."""
        read = range(self._bounds[texts.start], self._bounds[texts.stop])
        if not read or is_pinned:
            return Choice(0.0, False, read.start, read)
        worths = self._worth[read.start : read.stop]
        anchor = read.start + int(worths.argmax())
        worth = self._worth.item(anchor)
        if headings and worth > 0:
            ties = read.start + (worths == worth).nonzero()[0]
            if len(in_headings := ties[among(self._lines(ties), np.array(headings))]):
                return Choice(worth, True, in_headings.item(0), read)
        return Choice(worth, False, anchor, read)

    def _lines(self, syllables: Ints | int) -> Ints:
        """The lines of their documents that some syllables are on."""
        texts = self._syllables.bounds.searchsorted(syllables, "right") - 1
        lines: Ints = self._line_starts.searchsorted(syllables, "right") + self._line_shifts[texts]
        return lines

    def excerpt(self, choice: Choice) -> Excerpt:
        if not choice.read:
            return NO_EXCERPT
        anchor, stop = choice.anchor, self._bounds[bisect_right(self._bounds, choice.anchor)]
        line_start = int(self._line_start(anchor))
        # Start and end at punctuation, if there is some nearby.
        paired = self._syllables.paired
        lead_in = range(anchor, max(line_start, anchor - _LEAD_IN) - 1, -1)
        openings = [at for at in lead_in if at == line_start or not paired[at - 1]]
        first = openings[-1] if openings else anchor - _LEAD_IN // 2
        last = min(anchor + WINDOW - _RUN_OUT, stop) - 1
        last = next(
            (at for at in range(last, min(last + 2 * _RUN_OUT, stop)) if not paired[at]), last
        )

        # From syllables to the chunks that hold them, and from chunks to characters.
        places, pieces = self._syllables.places, self._syllables.pieces
        homes = pieces.bounds.searchsorted(places[first : last + 1], "right") - 1
        ordinals = np.arange(first, last + 1) - places.searchsorted(pieces.bounds[homes])
        chunks = self._scan.written(homes[0], homes[-1])
        written = [
            chunk if "\n" in (chunk, following) else chunk + " "
            for chunk, following in zip(chunks, [*chunks[1:], "\n"], strict=True)
        ]
        offsets, shown = [0, *accumulate(map(len, written))], "".join(written)

        highlights: list[tuple[int, int]] = []
        own_forms: dict[int, str] = {}
        lit = self._lit[first : last + 1].nonzero()[0]
        for place, chunk, ordinal in np.array(
            [first + lit, homes[lit] - homes[0], ordinals[lit]]
        ).T.tolist():
            begin, end = chunk_spans(chunks[chunk])[ordinal]
            begin, end = offsets[chunk] + begin, offsets[chunk] + end
            own_forms[place] = lowered(shown[begin:end])
            follows = place - 1 in own_forms and self._syllables.paired[place - 1]
            if highlights and (follows or begin < highlights[-1][1]):
                begin = highlights.pop()[0]
            highlights.append((begin, end))

        line = int(self._lines(first))
        forms = self._forms(first, choice.read, own_forms)
        shown = shown.replace("\u2029", "\n").replace("\f", " ")
        return Excerpt(*_trimmed(shown, highlights), line, forms)

    def _forms(self, first: int, read: range, shown: dict[int, str]) -> Forms:
        """Of each pattern's first match in the window, or else its nearest one."""
        earliest, in_window, end = self._matches.searchsorted(
            self._pattern_bases + np.array([[read.start], [first], [read.stop]])
        )
        found = (earliest < end).nonzero()[0]
        places = self._matches[np.minimum(in_window, end - 1)[found]] - self._pattern_bases[found]
        patterns = map(self._patterns.__getitem__, found.tolist())
        starts = dict(zip(patterns, places.tolist(), strict=True))
        return Forms(
            self._sought, starts, lambda place: shown.get(place) or self._scan.spelled(place)
        )


def _trimmed(text: str, highlights: list[tuple[int, int]]) -> tuple[str, list[tuple[int, int]]]:
    """Text with few spaces can be long although it has few syllables."""
    if len(text) <= _MOST_CHARACTERS:
        return text[: max([len(text.rstrip()), *(end for _, end in highlights)])], highlights
    start = max(0, highlights[0][0] - _MOST_CHARACTERS // 10) if highlights else 0
    stop = start + _MOST_CHARACTERS
    kept = [(begin - start, min(end, stop) - start) for begin, end in highlights if begin < stop]
    return text[start:stop], kept
