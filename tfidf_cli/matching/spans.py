"""A text's tokens divided into spans: its passages and rows, and the headings that they share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.analyzer import sentence_blocks
from tfidf_cli.analysis.segmenter.chunks import BLOCK_BYTES
from tfidf_cli.arrays import Array, Ints, among, batches, distinct, join
from tfidf_cli.document import HEADINGS, Document, Mark, Outline, Part
from tfidf_cli.matching.cutter import cut, headings_on
from tfidf_cli.matching.layout import TextLayout
from tfidf_cli.matching.tables import TableLines, tables_in
from tfidf_cli.store.stream import PASSAGE_SIZE, SPAN, SpanKind

_LONGEST_HEADING = 60  # syllables; a longer run of headings is a table of contents
_STARTS_ANEW = (Part.MEMBER, Part.SHEET, Part.SLIDE, Part.MARGIN)
_DIVIDING = frozenset([*HEADINGS, *_STARTS_ANEW])
_ANALYSED_TOGETHER = 8 * BLOCK_BYTES


class TextBlock(NamedTuple):
    """A document's body, or a part of a long one, with the lines that divide it."""

    text: bytes
    opens_document: bool
    # Its start in the document's text: negative for a record's first block, which has the title.
    offset: int
    line: int
    marks: list[Mark]
    tables: list[TableLines]


def blocks_of(document: Document) -> Iterator[TextBlock]:
    body, tables, marks = document.body, tables_in(document), _dividing(document.outline)
    offset = len(document.text) - len(body)
    line, taken, opens_document = 1 - body.count(b"\n", 0, -offset), 0, True
    *earlier, last = sentence_blocks(body)
    for text in earlier:
        stop, first = line + text.count(b"\n"), taken
        while taken < len(marks) and marks[taken].line < stop:
            taken += 1
        inside = [table for table in tables if table.first <= stop and table.stop > line]
        yield TextBlock(text, opens_document, offset, line, marks[first:taken], inside)
        offset, line, opens_document = offset + len(text), stop, False
    yield TextBlock(last, opens_document, offset, line, marks[taken:], tables)


def _dividing(outline: Outline) -> list[Mark]:
    return [mark for mark in outline if mark.part in _DIVIDING]


def in_batches(
    documents: Sequence[Document],
) -> Iterator[tuple[list[TextBlock], Ints, list[Document]]]:
    """Blocks to analyse together, the document of each, and the documents that they open."""
    owned = [(block, at) for at, document in enumerate(documents) for block in blocks_of(document)]
    for part in batches((len(block.text) for block, _ in owned), _ANALYSED_TOGETHER):
        opened = [documents[at] for block, at in owned[part] if block.opens_document]
        yield [block for block, _ in owned[part]], np.array([at for _, at in owned[part]]), opened


def spans_of(layout: TextLayout, blocks: Sequence[TextBlock]) -> tuple[Array, Ints]:
    """The blocks' spans, whose `token` is a place in the batch, and the block of each span."""
    lines = _Lines(layout, blocks)
    anew, headings = lines.marked(_STARTS_ANEW), lines.marked(HEADINGS)
    is_article = among(headings, lines.marked([Part.ARTICLE]))
    heads = headings_on(layout, headings, may_lead_on=~is_article)
    tables = _TablePlaces.of(layout, blocks, lines)
    opening = np.array([at for at, block in enumerate(blocks) if block.offset <= 0], np.intp)
    loose = np.concatenate([lines.starts(opening, 1), layout.line_starts[anew], tables.ends])
    sections = np.concatenate([loose, heads.starts, tables.headers, tables.rows])
    starts = distinct(np.append(cut(layout, sections, heads, PASSAGE_SIZE), heads.stops))
    starts = starts[starts < layout.bounds[-1]]

    lengths = heads.stops - heads.starts
    is_bare = among(heads.stops, np.append(sections, layout.bounds)) | (lengths > _LONGEST_HEADING)
    spans = np.zeros(len(starts), SPAN)
    spans["token"], spans["kind"] = starts, SpanKind.TEXT
    for kind, places in (
        (SpanKind.LOOSE, np.append(loose, heads.starts)),
        (SpanKind.HEADING, heads.starts[lengths > 0]),
        (SpanKind.BARE, heads.starts[is_bare & (lengths > 0)]),
        (SpanKind.HEADER, tables.headers),
    ):
        spans["kind"][among(starts, places)] = kind
    spans["kind"][tables.row_ranges.searchsorted(starts, "right") % 2 == 1] = SpanKind.ROW

    owners = layout.bounds.searchsorted(starts, "right") - 1
    offsets = layout.offsets(starts, owners) + np.array([b.offset for b in blocks]).take(owners)
    spans["offset"], spans["line"] = offsets, layout.lines_of(starts) - lines.shifts.take(owners)
    in_text = offsets >= 0  # and not in a record's title
    return spans[in_text], owners[in_text]


class _Lines:
    """Converts line numbers in documents to line numbers in a batch."""

    def __init__(self, layout: TextLayout, blocks: Sequence[TextBlock]) -> None:
        self._layout = layout
        self.shifts: Ints = layout.first_lines[:-1] - [block.line for block in blocks]
        self._marks = defaultdict[Part, list[int]](list)  # each one's block and line, in turn
        for at, block in enumerate(blocks):
            for mark in block.marks:
                self._marks[mark.part] += at, mark.line

    def of(self, owners: Ints | int, lines: Ints | int) -> Ints:
        """The batch's line numbers, clipped to each block's first line and one past its last."""
        first_lines = self._layout.first_lines
        moved: Ints = self.shifts[owners] + lines
        return moved.clip(first_lines[owners], first_lines[owners + 1] - 1)

    def starts(self, owners: Ints | int, lines: Ints | int) -> Ints:
        return self._layout.line_starts.take(self.of(owners, lines))

    def marked(self, parts: Sequence[Part]) -> Ints:
        found = [figure for part in parts for figure in self._marks[part]]
        owners, lines = np.array(found, np.intp).reshape(-1, 2).T
        return distinct(self.of(owners, lines))


class _TablePlaces(NamedTuple):
    headers: Ints
    rows: Ints
    row_ranges: Ints  # where each table's rows start and stop, in turn
    ends: Ints

    @staticmethod
    def of(layout: TextLayout, blocks: Sequence[TextBlock], lines: _Lines) -> _TablePlaces:
        headers, rows, row_ranges = [], [], []
        for at, block in enumerate(blocks):
            for table in block.tables:
                if block.line <= table.first < table.first_row:
                    headers.append(lines.starts(at, np.array([table.first])))
                low, high = lines.of(at, np.array([table.first_row, table.stop])).tolist()
                numbers = np.arange(low, high)
                is_continued = np.isin(numbers - lines.shifts[at], list(table.continued))
                rows.append(layout.line_starts[numbers[~is_continued]])
                row_ranges.append(layout.line_starts[[low, high]])
        edges = join(row_ranges, np.intp)
        return _TablePlaces(join(headers, np.intp), join(rows, np.intp), edges, edges[1::2])
