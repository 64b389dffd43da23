"""The part of each hit that best shows the query, highlighted in the document's own text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, among, batches, join
from tfidf_cli.search.matching import AnalyzedTexts, Forms, Matcher, Pattern
from tfidf_cli.store.text import StoredText
from tfidf_cli.text.analyzer import sentence_blocks
from tfidf_cli.text.chunks import BLOCK_BYTES, LINE_BREAK, chunks_of
from tfidf_cli.text.spans import lowered, syllable_spans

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


class _Block(NamedTuple):
    owner: int
    text: bytes
    lines_before: int
    headings: Sequence[int]
    is_pinned: bool = False


def excerpts(
    matcher: Matcher,
    texts: Sequence[Source],
    patterns: Mapping[Pattern, float],
    attainable: Sequence[float],
) -> list[Excerpt]:
    """A window is worth the weights of the patterns in it.

    A long document is read only until a window is worth all that is `attainable` there.
    """
    best: dict[int, tuple[float, _Block, _Windows, int]] = {}
    unread = {owner: _blocks(owner, text) for owner, text in enumerate(texts)}
    while blocks := [block for reader in unread.values() if (block := next(reader, None))]:
        for part in batches((len(block.text) for block in blocks), BLOCK_BYTES):
            windows = _Windows(
                AnalyzedTexts(matcher, [block.text for block in blocks[part]]), patterns
            )
            for place, block in enumerate(blocks[part]):
                worth = windows.best(place, block)[0]
                if block.owner not in best or worth > best[block.owner][0]:
                    best[block.owner] = (worth, block, windows, place)
                if worth >= attainable[block.owner] - 1e-6:
                    del unread[block.owner]
    return [
        windows.excerpt(place, block)
        for _, block, windows, place in map(best.__getitem__, range(len(texts)))
    ]


def _blocks(owner: int, source: Source) -> Iterator[_Block]:
    if source.offset is not None:
        opening = source.text.read(source.offset, source.offset + _PINNED_BYTES)
        yield _Block(owner, opening.decode(errors="ignore").encode(), source.line - 1, (), True)
        return
    for stored, _, lines in source.text.blocks():
        for block in sentence_blocks(stored):  # format 1 stores a text as one block
            yield _Block(owner, block, lines, source.headings)
            lines += block.count(b"\n")


class _Windows:
    def __init__(self, scan: AnalyzedTexts, patterns: Mapping[Pattern, float]) -> None:
        self._scan, self._syllables = scan, scan.syllables
        self._found = {pattern: scan.find(pattern) for pattern in patterns}
        self._breaks = (scan.syllables.pieces.ids == LINE_BREAK).nonzero()[0]
        self._line_starts = scan.syllables.places.searchsorted(self._breaks)
        self._worth = self._weigh(patterns)

        self._lit: Flags = np.zeros(len(self._worth) + 1, bool)
        lightest = _LIGHT_SHARE * max(patterns.values()) if len(patterns) > _FEW_PATTERNS else 0
        for pattern, starts in self._found.items():
            if patterns[pattern] >= lightest:
                for step in range(len(pattern.syllables)):
                    self._lit[starts + step] = True

    def _weigh(self, patterns: Mapping[Pattern, float]) -> Floats:
        """The worth of the window that starts at each match, and stays on that line.

        A match adds its weight to the windows that start between the pattern's previous match
        and itself. Those are a range, so two marks and a running sum give every window's worth.
        """
        size = len(self._syllables.ids)
        places = join(self._found.values(), np.intp)
        previous = join((np.append(-1, starts)[:-1] for starts in self._found.values()), np.intp)
        weights = np.repeat(list(patterns.values()), list(map(len, self._found.values())))
        earliest = np.maximum.reduce(
            [previous + 1, places - WINDOW + _RUN_OUT + 2, self._line_start(places)]
        )
        marks = np.bincount(earliest, weights, size + 1) - np.bincount(
            places + 1, weights, size + 1
        )
        worth = np.zeros(size)
        worth[places] = marks.cumsum()[places].round(8)
        return worth

    def _line_start(self, places: Ints) -> Ints:
        starts: Ints = self._line_starts[self._line_starts.searchsorted(places, "right") - 1]
        return starts

    def best(self, text: int, block: _Block) -> tuple[float, int]:
        """The worth and the start of a text's best window. A heading wins a tie."""
        start, stop = self._syllables.bounds[text : text + 2].tolist()
        if start == stop or block.is_pinned:
            return 0.0, start
        worth = self._worth[start:stop]
        ties = start + (worth == worth.max()).nonzero()[0]
        place = int(ties[0])
        if len(ties) > 1 and block.headings and worth.max():
            pieces, places = self._syllables.pieces, self._syllables.places
            first = pieces.bounds[self._scan.chunks.bounds[text] + 2]  # a blank line opens a text
            above = self._breaks.searchsorted(places[ties]) - self._breaks.searchsorted(first)
            in_headings = ties[among(above + block.lines_before + 1, np.array(block.headings))]
            place = int(in_headings[0]) if len(in_headings) else place
        return float(self._worth[place]), place

    def excerpt(self, text: int, block: _Block) -> Excerpt:
        start, stop = self._syllables.bounds[text : text + 2].tolist()
        if start == stop:
            return Excerpt("", [], 1, {})
        anchor = self.best(text, block)[1]
        line_start = int(self._line_start(np.array([anchor]))[0])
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
        homes -= self._scan.chunks.bounds[text]
        upto = chunks_of(block.text, int(homes[-1]) + 1)
        chunks = [chunk.decode() for chunk in upto[homes[0] :]]
        written = [
            chunk if "\n" in (chunk, following) else chunk + " "
            for chunk, following in zip(chunks, [*chunks[1:], "\n"], strict=True)
        ]
        offsets, shown = [0, *accumulate(map(len, written))], "".join(written)

        highlights: list[tuple[int, int]] = []
        own_forms: dict[int, str] = {}
        for at in self._lit[first : last + 1].nonzero()[0].tolist():
            chunk, place = int(homes[at] - homes[0]), first + at
            begin, end = (
                offsets[chunk] + edge for edge in syllable_spans(chunks[chunk])[ordinals[at]]
            )
            own_forms[place] = lowered(shown[begin:end])
            follows = place - 1 in own_forms and self._syllables.paired[place - 1]
            if highlights and (follows or begin < highlights[-1][1]):
                begin = highlights.pop()[0]
            highlights.append((begin, end))

        line = 1 + block.lines_before + upto[2 : homes[0] + 1].count(b"\n")
        forms = self._forms(first, start, stop, own_forms)
        return Excerpt(*_trimmed(shown.translate(_AS_WHITE_SPACE), highlights), line, forms)

    def _forms(self, first: int, start: int, stop: int, shown: dict[int, str]) -> Forms:
        """Of each pattern's first match in the window, or else its nearest one."""
        forms = {}
        for pattern, starts in self._found.items():
            earliest, in_window, end = starts.searchsorted((start, first, stop)).tolist()
            if earliest < end:
                place = int(starts[min(in_window, end - 1)])
                places = range(place, place + len(pattern.syllables))
                forms[pattern.syllables] = [
                    shown.get(at) or self._scan.spelled(at) for at in places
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
