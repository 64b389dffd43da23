"""Long documents as sections: at headings and articles, or else at paragraphs."""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tfidf_cli.arrays import batches
from tfidf_cli.document import Mark, Outline, Part, advance, label_at
from tfidf_cli.readers.content import PAGE_BREAK, PARAGRAPH_END

_LONGEST_SECTION = 20_000  # characters; a longer one is cut into pieces
_PIECE = 2_000


class Passage(NamedTuple):
    text: str
    heading: str
    line: int
    marks: list[Mark]  # by its own lines, starting with the parts that it lies in


def split_passages(text: str, outline: Outline) -> Iterator[Passage]:
    lines = text.split("\n")
    headings = {m.line - 1: str(m.label) for m in outline if m.part in (Part.HEADING, Part.ARTICLE)}
    ahead, open_parts = deque(outline), dict[Part, Mark]()
    for start, stop in pairwise(sorted({0, *_section_starts(lines, set(headings)), len(lines)})):
        for first, last in _pieces(lines, start, stop):
            while ahead and ahead[0].line <= first + 1:
                advance(open_parts, ahead.popleft())
            marks = [
                Mark(m.part, 1, label_at(m, first + 1))
                for m in sorted(open_parts.values(), key=_outer_first)
            ]
            while ahead and ahead[0].line <= last + 1:
                advance(open_parts, mark := ahead.popleft())
                marks.append(mark._replace(line=mark.line - first))
            own = "\n".join(lines[first : last + 1]).removeprefix(PAGE_BREAK)
            yield Passage(own, headings.get(start, ""), first + 1, marks)


def _outer_first(mark: Mark) -> int:
    return list(Part).index(mark.part)


def _section_starts(lines: list[str], headings: set[int]) -> set[int]:
    if not headings:
        return set(_paragraph_starts(lines))
    first = min(headings)
    if len(headings) > 1 or any(map(str.strip, lines[:first])):
        return headings
    # A lone heading at the top is the title, and goes with the paragraph below it.
    first_text = next((at for at in range(first + 1, len(lines)) if lines[at].strip()), len(lines))
    return {first, *(at for at in _paragraph_starts(lines) if at > first_text)}


def _paragraph_starts(lines: list[str]) -> Iterator[int]:
    for at, (before, line) in enumerate(pairwise(lines), 1):
        if not before.strip() or before.endswith(PARAGRAPH_END) or line.startswith(PAGE_BREAK):
            yield at


def _pieces(lines: list[str], start: int, stop: int) -> Iterator[tuple[int, int]]:
    """The first and last filled line of a section, or of each piece of a long one."""
    sizes = [len(line) for line in lines[start:stop]]
    for piece in batches(sizes, _PIECE if sum(sizes) > _LONGEST_SECTION else sum(sizes) + 1):
        filled = [at for at in range(start + piece.start, start + piece.stop) if lines[at].strip()]
        if filled:
            yield filled[0], filled[-1]
