"""A text as passages: at headings and articles or else at paragraphs, and none too long."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Ints
from tfidf_cli.document import HEADINGS, Mark, Outline, Part, advance, label_at

DEFAULT_SIZE = 300  # syllables

_LONGEST_HEADING = 25  # syllables; a longer line says something of its own
_PARAGRAPH_END = b"\xe2\x80\xa9"
_PARAGRAPH_START = re.compile(rb"(?:\n[ \t\r]*+|%b)\n(?![ \t\r]*+\n)|\n(?=\f)" % _PARAGRAPH_END)
_ENDS_SENTENCE = re.compile(rb"[.;!?](?:\s|%b)*\Z" % _PARAGRAPH_END)
# Where a long section may be cut, best first.
_CUTS = [
    re.compile(cut)
    for cut in (
        rb"(?:[.;:!?\n]|%b)[ \r]*\n" % _PARAGRAPH_END,
        rb"[.!?] ",
        rb"[;:] |\n",
        rb", ",
        rb" ",
    )
]
# By a character's first byte. Those that start with C2 or E2 are symbols and punctuation.
_IS_LETTER = np.array([chr(b).isalnum() if b < 0x80 else b not in (0xC2, 0xE2) for b in range(256)])


class Passage(NamedTuple):
    text: bytes
    heading: str
    line: int
    place: str  # unique: its line, or `12.2` for the second that starts on line 12
    marks: list[Mark]  # by its own lines, starting with the parts that it lies in


def split_passages(
    text: bytes, outline: Outline, size: int, spares_short: bool = False, starts: Sequence[int] = ()
) -> Iterator[Passage]:
    """Together they are the whole text. With `spares_short`, one that fits stays in one piece."""
    cutter = _Cutter(text, outline, size)
    starts = starts or ([0] if spares_short and cutter.total <= size else cutter.starts())
    ahead, open_parts = deque(outline), dict[Part, Mark]()
    line, on_line = 1, 0
    for start, stop in pairwise([*starts, len(text)]):
        while ahead and ahead[0].offset <= start:
            advance(open_parts, ahead.popleft())
        outer_first = sorted(open_parts.values(), key=lambda mark: list(Part).index(mark.part))
        marks = [Mark(mark.part, 1, label_at(mark, line)) for mark in outer_first]
        while ahead and ahead[0].offset < stop:
            advance(open_parts, mark := ahead.popleft())
            marks.append(mark._replace(line=mark.line - line + 1, offset=mark.offset - start))
        headings = [mark for mark in marks if mark.part in HEADINGS]
        above = [own for own in headings if start + own.offset <= cutter.body_start(start, stop)]
        on_line += 1
        place = f"{line}.{on_line}" if on_line > 1 else str(line)
        yield Passage(text[start:stop], str(above[-1].label) if above else "", line, place, marks)
        if breaks := text.count(b"\n", start, stop):
            line, on_line = line + breaks, 0


class _Cutter:
    def __init__(self, text: bytes, outline: Outline, size: int) -> None:
        self._text, self._size = text, size
        self._syllables = _syllable_starts(text)
        self.total = len(self._syllables)
        self._headings = sorted({m.offset for m in outline if m.part in HEADINGS})
        # Which syllables are more than a heading. An article may be all on its heading's line.
        is_body = np.ones(self.total, bool)
        for start in self._headings:
            stop = text.find(b"\n", start) + 1 or len(text)
            first, last = self._before(start), self._before(stop)
            is_sentence = last - first > _LONGEST_HEADING // 3 and _ENDS_SENTENCE.search(
                text, start, stop
            )
            is_body[first:last] = last - first > _LONGEST_HEADING or bool(is_sentence)
        self._body = self._syllables[is_body]

    def starts(self) -> list[int]:
        sections = self._sections()
        return [
            cut
            for start, stop in pairwise([*sections, len(self._text)])
            for cut in self._pieces(start, stop)
        ]

    def body_start(self, start: int, stop: int) -> int:
        place = int(self._body.searchsorted(start))
        return min(int(self._body[place]), stop) if place < len(self._body) else stop

    def _before(self, offset: int) -> int:
        return int(self._syllables.searchsorted(offset))

    def _sections(self) -> list[int]:
        """One that is too slight goes with the next, or at the end with the one before."""
        # A lone heading at the top is the title.
        has_sections = len(self._headings) > 1 or (
            self._headings and self._before(self._headings[0])
        )
        candidates = (
            self._headings
            if has_sections
            else [found.end() for found in _PARAGRAPH_START.finditer(self._text)]
        )
        slight = min(self._size, self.total) // 10
        starts, done = [0], 0
        for start, body in zip(
            candidates, self._body.searchsorted(candidates).tolist(), strict=True
        ):
            is_under_heading = has_sections and start > self._headings[0]
            least = 0 if is_under_heading else slight
            if body - done > least and len(self._body) - body > (0 if has_sections else slight):
                starts.append(start)
                done = body
        return starts

    def _pieces(self, start: int, stop: int) -> Iterator[int]:
        """The starts of a section's pieces, which are about equally long."""
        end, body = self._before(stop), self._body[: self._body.searchsorted(stop)]
        last_of_body = self._before(int(body[-1])) if len(body) else 0  # headings may follow it
        while True:
            yield start
            first = self._before(start)
            if end - first <= self._size:
                return
            length = (end - first) // -(-(end - first) // self._size)
            lowest = max(first + length // 2, self._before(self.body_start(start, stop)))
            highest = min(first + self._size, end - max(length // 3, 1))
            highest = min(highest, last_of_body) if last_of_body > first else highest
            start = self._cut(min(lowest, highest - 1), first + length, highest)

    def _cut(self, lowest: int, best: int, highest: int) -> int:
        """The strongest break after one syllable and up to another, nearest to the best place."""
        low, aim, high = self._syllables[[lowest, best, highest]].tolist()
        for pattern in _CUTS:
            if cuts := [found.end() for found in pattern.finditer(self._text, low, high)]:
                return min(cuts, key=lambda cut: abs(cut - aim))
        return int(high)


def _syllable_starts(text: bytes) -> Ints:
    data = np.frombuffer(text, np.uint8)
    firsts = ((data & 0xC0) != 0x80).nonzero()[0]  # where characters start
    is_letter = _IS_LETTER.take(data.take(firsts))
    is_letter[1:] &= ~is_letter[:-1].copy()
    starts: Ints = firsts[is_letter]
    return starts
