"""The part of each hit that best shows the query, highlighted in the document's own text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, compress
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, among, batches, bounds_of, join, owners, ranges
from tfidf_cli.search.matching import AnalyzedTexts, Forms, Matcher, Pattern
from tfidf_cli.search.stretches import likeliest
from tfidf_cli.store.sketches import Sketch
from tfidf_cli.store.text import StoredText
from tfidf_cli.text.analyzer import sentence_blocks
from tfidf_cli.text.chunks import BLOCK_BYTES, LINE_BREAK
from tfidf_cli.text.spans import chunk_spans, lowered

WINDOW = 26  # syllables
_LEAD_IN, _RUN_OUT = 7, 3
_MOST_CHARACTERS = 500
_PINNED_BYTES = 2000
_FEW_PATTERNS = 12  # in a longer query, the lightest terms are not highlighted
_LIGHT_SHARE = 0.1
_AS_WHITE_SPACE = str.maketrans("\u2029\f", "\n ")


class Excerpt(NamedTuple):
    text: str
    highlights: list[tuple[int, int]]
    line: int  # of the document's text, from 1
    forms: Forms


class Source(NamedTuple):
    """A text to take a snippet from."""

    text: StoredText
    headings: Sequence[int]  # their lines, which win a tie
    offset: int | None = None  # where the snippet must start, in bytes
    line: int = 1  # of that place
    sketch: Sketch | None = None


class _Block(NamedTuple):
    owner: int
    text: bytes
    lines_before: int
    headings: Sequence[int]
    is_pinned: bool = False


class _Choice(NamedTuple):
    worth: float
    is_heading: bool
    anchor: int  # the syllable at which its window starts


def excerpts(
    matcher: Matcher,
    sources: Sequence[Source],
    patterns: Mapping[Pattern, float],
    held: Flags,
) -> list[Excerpt]:
    """A window is worth the weights of the patterns in it.

    `held` has a row for each pattern, and says which documents have it. A long document is read
    in rounds, until no window in the rest of it could be worth more.
    """
    attainable = (np.fromiter(patterns.values(), float) @ held).tolist()
    unread = {
        owner: _rounds(owner, source, attainable[owner], compress(patterns.items(), held[:, owner]))
        for owner, source in enumerate(sources)
    }
    best: dict[int, tuple[_Choice, _Block, _Windows, int]] = {}
    while unread:
        blocks: list[_Block] = []
        for owner in list(unread):
            ceiling, more = next(unread[owner], (0.0, ()))
            if owner in best and best[owner][0].worth >= ceiling - 1e-6:
                del unread[owner]
            else:
                blocks += more
        for part in batches((len(block.text) for block in blocks), BLOCK_BYTES):
            analysed = AnalyzedTexts(matcher, [block.text for block in blocks[part]])
            windows = _Windows(analysed, patterns)
            for place, block in enumerate(blocks[part]):
                choice = windows.best(place, block)
                if block.owner not in best or choice[:2] > best[block.owner][0][:2]:
                    best[block.owner] = (choice, block, windows, place)
    return [
        windows.excerpt(place, block, choice.anchor)
        for choice, block, windows, place in map(best.__getitem__, range(len(sources)))
    ]


def _rounds(
    owner: int, source: Source, attainable: float, patterns: Iterable[tuple[Pattern, float]]
) -> Iterator[tuple[float, Iterable[_Block]]]:
    """Blocks to read, with the most that a window in them or in later ones may be worth."""
    text, headings, offset, line, sketch = source
    if offset is not None:
        opening = text.read(offset, offset + _PINNED_BYTES).decode(errors="ignore").encode()
        yield 0, [_Block(owner, opening, line - 1, (), is_pinned=True)]
    elif sketch:
        for ceiling, stretches in likeliest(sketch, dict(patterns)):
            both = zip(text.slices(stretches), stretches, strict=True)
            yield ceiling, (_Block(owner, own, at.lines_before, headings) for own, at in both)
    else:
        for stored, _, lines in text.blocks():
            for block in sentence_blocks(stored):  # format 1 stores a text as one block
                yield attainable, [_Block(owner, block, lines, headings)]
                lines += block.count(b"\n")


class _Windows:
    def __init__(self, scan: AnalyzedTexts, patterns: Mapping[Pattern, float]) -> None:
        self._scan, self._syllables = scan, scan.syllables
        self._bounds: list[int] = scan.syllables.bounds.tolist()
        self._patterns, found = list(patterns), list(map(scan.find, patterns))
        # The matches of all patterns end to end; with a base for each pattern, they are sorted.
        places, pattern_of = join(found, np.intp), owners(bounds_of(list(map(len, found))))
        self._pattern_bases = np.arange(len(patterns)) * len(scan.syllables.ids)
        self._matches = self._pattern_bases[pattern_of] + places
        self._breaks = (scan.syllables.pieces.ids == LINE_BREAK).nonzero()[0]
        self._line_starts = scan.syllables.places.searchsorted(self._breaks)
        weights = np.fromiter(patterns.values(), float)
        self._worth = self._weigh(places, pattern_of, weights[pattern_of])

        lightest = _LIGHT_SHARE * weights.max() if len(patterns) > _FEW_PATTERNS else 0
        lengths = np.array([len(own.syllables) for own in patterns], np.intp) * (
            weights >= lightest
        )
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

    def best(self, text: int, block: _Block) -> _Choice:
        """A text's best window. A heading wins a tie."""
        start, stop = self._bounds[text : text + 2]
        if start == stop or block.is_pinned:
            return _Choice(0.0, False, start)
        anchor = start + int(self._worth[start:stop].argmax())
        worth = float(self._worth[anchor])
        if block.headings and worth:
            ties = start + (self._worth[start:stop] == worth).nonzero()[0]
            in_headings = ties[among(self._lines(text, block, ties), np.array(block.headings))]
            if len(in_headings):
                return _Choice(worth, True, int(in_headings[0]))
        return _Choice(worth, False, anchor)

    def _lines(self, text: int, block: _Block, syllables: Ints | int) -> Ints:
        """The lines of the document that some syllables of a text are on."""
        opening = self._syllables.pieces.bounds[
            self._scan.chunks.bounds[text] + 2
        ]  # after a blank line
        above = self._breaks.searchsorted(self._syllables.places[syllables])
        lines: Ints = above - self._breaks.searchsorted(opening) + block.lines_before + 1
        return lines

    def excerpt(self, text: int, block: _Block, anchor: int) -> Excerpt:
        start, stop = self._bounds[text : text + 2]
        if start == stop:
            return Excerpt("", [], 1, {})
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

        line = int(self._lines(text, block, first))
        forms = self._forms(first, start, stop, own_forms)
        return Excerpt(*_trimmed(shown.translate(_AS_WHITE_SPACE), highlights), line, forms)

    def _forms(self, first: int, start: int, stop: int, shown: dict[int, str]) -> Forms:
        """Of each pattern's first match in the window, or else its nearest one."""
        earliest, in_window, end = self._matches.searchsorted(
            self._pattern_bases + np.array([[start], [first], [stop]])
        )
        found = (earliest < end).nonzero()[0]
        places = self._matches[np.minimum(in_window, end - 1)[found]] - self._pattern_bases[found]
        spelled, forms = self._scan.spelled, {}
        for pattern, place in zip(found.tolist(), places.tolist(), strict=True):
            syllables = self._patterns[pattern].syllables
            forms[syllables] = [
                shown.get(at) or spelled(at) for at in range(place, place + len(syllables))
            ]
        return forms


def _trimmed(text: str, highlights: list[tuple[int, int]]) -> tuple[str, list[tuple[int, int]]]:
    """Text with few spaces can be long although it has few syllables."""
    if len(text) <= _MOST_CHARACTERS:
        return text[: max([len(text.rstrip()), *(end for _, end in highlights)])], highlights
    start = max(0, highlights[0][0] - _MOST_CHARACTERS // 10) if highlights else 0
    stop = start + _MOST_CHARACTERS
    kept = [(begin - start, min(end, stop) - start) for begin, end in highlights if begin < stop]
    return text[start:stop], kept
