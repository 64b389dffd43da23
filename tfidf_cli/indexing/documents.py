"""What a reader found, as the documents that the index stores: whole, or cut into passages."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.analyzer import Analyzer
from tfidf_cli.analysis.segmenter.chunks import encode
from tfidf_cli.analysis.spelling import without_camel_case
from tfidf_cli.arrays import Ints
from tfidf_cli.document import (
    HEADINGS,
    NAME_END,
    SPELLING_END,
    Document,
    Kind,
    Mark,
    Outline,
    Part,
    advance,
    label_at,
)
from tfidf_cli.matching.cutter import Headings, cut, headings_on
from tfidf_cli.matching.layout import TextLayout
from tfidf_cli.readers.content import Content
from tfidf_cli.readers.outline import outline_of
from tfidf_cli.readers.tables.columns import Record
from tfidf_cli.store.catalog import Source

_PARAGRAPH_START = re.compile(rb"(?:\n[ \t\r]*+|\xe2\x80\xa9)\n(?![ \t\r]*+\n)|\n(?=\f)")


def unread_document(name: str, file: int, source: Source) -> Document:
    """A file that is known only by its name."""
    stem = os.path.splitext(name.rpartition("/")[2])[0]
    return Document(Kind.UNREAD, source.prefix + name, stem, _names(stem, name), file, 1, b"")


def _names(stem: str, name: str) -> str:
    """A file's searchable names: its stem, and its folders but the source's, which all share."""
    spellings = dict.fromkeys([stem, without_camel_case(stem)])
    folders = map(without_camel_case, name.split("/")[1:-1])
    return NAME_END.join([SPELLING_END.join(spellings), *folders])


def file_documents(
    content: Content, name: str, file: int, source: Source, analyzer: Callable[[], Analyzer]
) -> Iterator[Document]:
    named, outline = unread_document(name, file, source), outline_of(content.text, content.marks)
    whole = named._replace(
        kind=Kind.FILE,
        title=content.title or named.title,
        text=content.text,
        fields=content.fields,
        outline=outline,
    )
    if not source.settings.passages:
        yield whole
        return
    size = source.settings.passage_syllables
    for passage in split_passages(analyzer(), content.text, outline, size):
        adds_heading = passage.heading not in ("", whole.title)
        yield whole._replace(
            kind=Kind.PASSAGE,
            id=f"{whole.id}#{passage.place}",
            title=f"{whole.title} › {passage.heading}" if adds_heading else whole.title,
            line=passage.line,
            text=passage.text,
            outline=passage.marks,
        )


def record_documents(
    record: Record, name: str, file: int, source: Source, analyzer: Callable[[], Analyzer]
) -> list[Document]:
    """A record whole, or its passages if it is too long for one."""
    outline = [Mark(Part.SHEET, 1, record.sheet)] if record.sheet else []
    key = record.id or ":".join(filter(None, [name, record.sheet, str(record.line)]))
    key, text = source.prefix + key, encode(record.text)
    whole = Document(
        Kind.RECORD, key, record.title, "", file, record.line, text, record.fields, outline
    )
    size = source.settings.passage_syllables
    may_be_long = source.settings.passages and len(record.text) >= 2 * size
    if not (may_be_long or record.passage_starts):
        return [whole]
    marks = outline_of(text, outline)
    passages = list(split_passages(analyzer(), text, marks, size, True, record.passage_starts))
    if len(passages) == 1:
        return [whole]
    whole = whole._replace(kind=Kind.RECORD_PASSAGE)
    return [
        whole._replace(id=f"{whole.id}#{passage.place}", text=passage.text, outline=passage.marks)
        for passage in passages
    ]


class _Piece(NamedTuple):
    text: bytes
    heading: str
    line: int
    place: str  # unique: its line, or `12.2` for the second that starts on line 12
    marks: list[Mark]  # by its own lines, starting with the parts that it lies in


def split_passages(
    analyzer: Analyzer,
    text: bytes,
    outline: Outline,
    size: int,
    keeps_short: bool = False,
    starts: Sequence[int] = (),
) -> Iterator[_Piece]:
    """Cut a text into passages of `size` syllables, or at the offsets in `starts` if given.

    With `keeps_short`, a text that fits stays in one piece.
    """
    layout = TextLayout(analyzer, [text], analyzer.chunks([text], peels=True))
    lines = np.array(sorted({mark.line for mark in outline if mark.part in HEADINGS}), np.intp)
    headings = headings_on(layout, layout.first_lines[0] - 1 + lines, np.ones(len(lines), bool))
    total = layout.bounds.item(-1)
    if not starts and not (keeps_short and total <= size):
        places = cut(layout, _sections(layout, text, headings, size), headings, size)[1:]
        starts = [0, *layout.offsets(places, np.zeros(len(places), np.intp)).tolist()]
    # A passage is named after the last of the headings that open it.
    first_lines = layout.lines_of(headings.starts) - layout.first_lines[0] + 1
    last_lines = layout.lines_of(np.maximum(headings.stops - 1, headings.starts))
    last_lines = last_lines - layout.first_lines[0] + 1
    runs_to = dict(zip(first_lines.tolist(), last_lines.tolist(), strict=True))

    ahead, open_parts = deque(outline), dict[Part, Mark]()
    line, on_line, opened = 1, 0, 0
    for start, stop in pairwise([*(starts or [0]), len(text)]):
        while ahead and ahead[0].offset <= start:
            advance(open_parts, ahead.popleft())
        outer_first = sorted(open_parts.values(), key=lambda mark: list(Part).index(mark.part))
        marks = [Mark(mark.part, 1, label_at(mark, line)) for mark in outer_first]
        while ahead and ahead[0].offset < stop:
            advance(open_parts, mark := ahead.popleft())
            marks.append(mark._replace(line=mark.line - line + 1, offset=mark.offset - start))
        opened = max(opened, runs_to.get(line + _blank_lines(text, start), line))
        above = [mark for mark in marks if mark.part in HEADINGS and line + mark.line - 1 <= opened]
        on_line += 1
        place = f"{line}.{on_line}" if on_line > 1 else str(line)
        yield _Piece(text[start:stop], str(above[-1].label) if above else "", line, place, marks)
        if breaks := text.count(b"\n", start, stop):
            line, on_line = line + breaks, 0


def _blank_lines(text: bytes, start: int) -> int:
    opening = text[start : start + 200]
    return opening.count(b"\n", 0, len(opening) - len(opening.lstrip()))


def _sections(layout: TextLayout, text: bytes, headings: Headings, size: int) -> Ints:
    """Where sections start: at headings, or else paragraphs. A tiny one joins its neighbour."""
    total = layout.bounds.item(-1)
    slight, has_body = min(size, total) // 10, headings.stops < total
    if len(headings.starts) > 1 or headings.starts.any():  # a lone one at the top is the title
        starts: Ints = headings.starts[has_body]
        return starts[1:] if len(starts) and starts[0] <= slight else starts
    breaks = (np.frombuffer(text, np.uint8) == ord("\n")).nonzero()[0]
    lines = breaks.searchsorted([found.end() for found in _PARAGRAPH_START.finditer(text)])
    sections = [int(headings.stops.max(initial=0))]
    for start in layout.line_starts[layout.first_lines[0] + lines].tolist():
        if start - sections[-1] > slight and total - start > slight:
            sections.append(start)
    return np.array(sections[1:], np.intp)
