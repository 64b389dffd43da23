"""The text of a passage: its span, with the heading just above it and what it leads on to."""

from typing import NamedTuple

from tfidf_cli.document import Document
from tfidf_cli.query.clauses import EVERYTHING, Query, Reason
from tfidf_cli.search.passages.scores import Passages
from tfidf_cli.store.stream import SpanKind
from tfidf_cli.store.text import StoredText

_MOST_SYLLABLES = 200
_MOST_BYTES = 1 << 18  # of a passage with hardly any spaces
_CONTEXT_BYTES = 8 << 10


class Extent(NamedTuple):
    """The text of a passage and its surroundings, with the marks of paragraphs and pages kept."""

    kind: int
    line: int
    places: tuple[int, int]  # of its tokens
    heading: bytes  # if that is just above
    body: bytes
    before: bytes  # some of the text above both
    after: bytes  # for a row, some of the text below
    lead: bytes  # the heading or table header that it lies under, if that is further up
    caption: bytes  # for a table, the span above
    cited: int | None = None  # the bytes of heading and body that come before what was cited


_NO_EXTENT = Extent(SpanKind.TITLE, 1, (0, 0), b"", b"", b"", b"", b"", b"")


def cited_offset(query: Query, number: int, document: Document, text: StoredText) -> int | None:
    """Return the offset that a query cites: an article's or clause's, 0 for the top, or None."""
    if query.article:
        from tfidf_cli.official.articles import articles_in

        if section := next(articles_in(document, text.read, query.article), None):
            return section.offset + (section.clause_start or 0)
    is_asked_for = any(
        cited.reading.reason is Reason.ITS_NUMBER
        and cited.reading.stop - cited.reading.start == len(query.syllable_spans)
        and number in cited.documents
        for cited in query.references
    )
    return 0 if is_asked_for or query is EVERYTHING else None


def extent_of(
    passages: Passages, row: int, span: int, text: StoredText, cited: int | None = None
) -> Extent:
    """Read a span of the document in `row`, or the span at the `cited` offset if one is given."""
    span = span if cited is None else passages.span_at(row, cited)
    kinds, places = passages.kinds, passages.places
    kind, lead, end = kinds.item(span), passages.leads.item(span), passages.span_bounds[row + 1]
    if kind == SpanKind.TITLE:  # it has no text
        return _NO_EXTENT
    first, stop = span, span + 1
    if kind == SpanKind.TEXT and lead == span - 1:
        first -= places.item(stop) - places.item(lead) <= _MOST_SYLLABLES
    if kind in (SpanKind.BARE, SpanKind.HEADER) or (
        kind != SpanKind.ROW and stop < end and kinds.item(stop) == SpanKind.HEADER
    ):
        while (
            stop < end
            and kinds.item(stop) in (SpanKind.ROW, SpanKind.HEADER)
            and (stop == span + 1 or kinds.item(stop) == SpanKind.ROW)
            and places.item(stop + 1) - places.item(first) <= _MOST_SYLLABLES
        ):
            stop += 1

    offsets = passages.spans["offset"]
    start, body = offsets.item(first), offsets.item(span)
    limit = min(offsets.item(stop) if stop < end else 1 << 40, start + _MOST_BYTES)
    low = max(start - _CONTEXT_BYTES, offsets.item(lead) if lead >= 0 else 0)
    read = text.read(low, limit + _CONTEXT_BYTES * (kind == SpanKind.ROW))

    def text_of(other: int) -> bytes:
        begin, finish = offsets.item(other), offsets.item(other + 1)
        if begin >= low:
            return read[begin - low : finish - low]
        return text.read(begin, min(finish, begin + _MOST_BYTES))

    header = span if kind == SpanKind.HEADER else lead if kind == SpanKind.ROW else -1
    has_caption = header >= 0 and kinds.item(header - 1) not in (SpanKind.TITLE, SpanKind.ROW)
    return Extent(
        kind,
        passages.spans["line"].item(first),
        (places.item(first), places.item(stop)),
        read[start - low : body - low],
        read[body - low : limit - low],
        read[: start - low],
        read[limit - low :],
        text_of(lead) if 0 <= lead < first else b"",
        text_of(header - 1) if has_caption else b"",
        None if cited is None else max(cited - start, 0),
    )
