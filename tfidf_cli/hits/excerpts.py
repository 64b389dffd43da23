"""What hits show of their documents: a passage, its best sentences, and a row's cells."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.offsets import TextRange
from tfidf_cli.arrays import Ints
from tfidf_cli.document import Document
from tfidf_cli.hits.highlights import Marked, within
from tfidf_cli.hits.sentences import SENTENCE_END, Sentences, opener_of
from tfidf_cli.results import Passage
from tfidf_cli.search.passages.extents import Extent
from tfidf_cli.search.passages.scores import Passages
from tfidf_cli.store.stream import SpanKind

_LINE_MARK = re.compile("\u2029\n\f?|\n\f|[\u2029\f]")
_LONGEST_PASSAGE, _LONGEST_SNIPPET = 4000, 1500  # characters, for text with few spaces
_LONGEST_OPENER = 400
_ALREADY_SAID = 0.4  # what a term is worth to a sentence if its title or heading has it too


class Excerpt(NamedTuple):
    """What one hit shows. Its line numbers count in the document's text, not in the file."""

    passage: Passage | None
    snippet: Passage
    title_highlights: list[TextRange]
    opener: str | None = None
    cells: dict[str, str] | None = None


class Excerpts:
    """The excerpts of one batch of documents. Each gives two pieces of text: title and passage."""

    def __init__(
        self,
        passages: Passages,
        rows: Ints,
        documents: Sequence[Document],
        extents: Sequence[Extent],
    ) -> None:
        self._documents, self._extents = documents, extents
        pieces, places, self._headings = [], [], []
        titles = np.take(passages.span_bounds, rows)
        title_starts, title_stops = (passages.places.take(titles + n).tolist() for n in (0, 1))
        for document, extent, *title in zip(
            documents, extents, title_starts, title_stops, strict=True
        ):
            heading = _decoded(document, extent.heading)
            pieces += [document.title, (heading + _decoded(document, extent.body)).rstrip()]
            places += [title, extent.places]
            self._headings.append(len(heading))
        self._pieces = pieces
        self.marked = Marked(passages, pieces, np.array(places))

    def __iter__(self) -> Iterator[Excerpt]:
        highlights, offsets = self.marked.highlights(), self.marked.offsets
        all_starts, all_worths = self._sentences()
        for at, (document, extent) in enumerate(zip(self._documents, self._extents, strict=True)):
            piece = 2 * at + 1
            text, lit, offset = self._pieces[piece], highlights[piece], offsets[piece]
            first, stop = (
                bisect_left(all_starts, offset),
                bisect_left(all_starts, offset + len(text)),
            )
            starts = [start - offset for start in all_starts[first:stop]] + [len(text)]
            if extent.kind == SpanKind.ROW or first == stop:
                edges = 0, len(text)
            else:
                body, worths = bisect_left(starts, self._headings[at]), all_worths[first:stop]
                if extent.cited is not None:
                    above = _decoded(document, (extent.heading + extent.body)[: extent.cited])
                    cited = bisect_left(starts, len(above))
                    worths = [float(number == cited) for number in range(stop - first)]
                best = Sentences(text, starts, worths, body).best()
                edges = starts[best[0]], starts[best[1]]
            yield _excerpt(
                document, extent, Passage(text, lit, extent.line), edges, highlights[2 * at]
            )

    def _sentences(self) -> tuple[list[int], list[float]]:
        """Return where each sentence starts, and the weight of the distinct terms that it has."""
        marked, offsets = self.marked, self.marked.offsets
        bodies = [offset + size for offset, size in zip(offsets[1::2], self._headings, strict=True)]
        ends = [end.end() for end in SENTENCE_END.finditer(marked.text)]
        starts = np.array(sorted({*ends, *offsets, *bodies}))
        has = np.zeros((len(starts), len(marked.weights)), bool)
        match_starts = marked.starts.take(marked.syllables)
        has[starts.searchsorted(match_starts, "right") - 1, marked.columns] = True
        # A document's title and heading come before its body.
        sections = starts.searchsorted(
            [edge for both in zip(offsets[::2], bodies, strict=False) for edge in both]
        )
        is_said = np.logical_or.reduceat(has, sections)[::2]
        documents = sections[::2].searchsorted(np.arange(len(starts)), "right") - 1
        weights = np.where(is_said, _ALREADY_SAID * marked.weights, marked.weights)
        worths = (has * weights.take(documents, axis=0)).sum(axis=1)
        return starts.tolist(), worths.round(8).tolist()


def _excerpt(
    document: Document,
    extent: Extent,
    whole: Passage,
    edges: TextRange,
    title_highlights: list[TextRange],
) -> Excerpt:
    """Build a hit's excerpt from its whole passage. `edges` are the snippet's range in that."""
    text, (start, stop) = whole.text, edges
    opener = cells = None
    if extent.kind == SpanKind.ROW:
        from tfidf_cli.matching.tables import named_cells

        cells = named_cells(document, extent.lead, extent.before, extent.body, extent.after)
    if extent.caption and not document.has_sheets:
        opener = _decoded(document, extent.caption).strip().splitlines()[-1]
    elif extent.kind != SpanKind.ROW:
        line_start = max(text.rfind("\n", 0, start), text.rfind("\u2029", 0, start)) + 1
        before = extent.before.decode(errors="ignore") + text[:line_start]
        opener = opener_of(before, text[line_start:])
    if not document.is_record:
        text = text.replace("\u2029", "\n").replace("\f", "\n")
    snippet = text[start:stop].strip()
    start = text.find(snippet, start)
    highlights = within(whole.highlights, start, start + len(snippet))
    line = whole.line + text.count("\n", 0, start)
    return Excerpt(
        _trimmed(Passage(text, whole.highlights, whole.line), _LONGEST_PASSAGE),
        _trimmed(Passage(snippet, highlights, line), _LONGEST_SNIPPET),
        title_highlights,
        opener and opener.strip()[-_LONGEST_OPENER:],
        cells,
    )


def _decoded(document: Document, text: bytes) -> str:
    """Decode text. In a file, each mark of a paragraph or a page replaces its line break."""
    decoded = text.decode(errors="ignore")
    if document.is_record or ("\u2029" not in decoded and "\f" not in decoded):
        return decoded
    return _LINE_MARK.sub(lambda mark: mark[0].strip("\n")[-1] if "\n" in mark[0] else " ", decoded)


def _trimmed(passage: Passage, limit: int) -> Passage:
    """Cut a passage to `limit` characters. With few spaces, even a few syllables can be long."""
    text, highlights, line = passage
    if len(text) <= limit:
        return passage
    start = max(0, highlights[0][0] - limit // 10) if highlights else 0
    kept = within(highlights, start, start + limit)
    return Passage(text[start : start + limit], kept, line + text.count("\n", 0, start))
