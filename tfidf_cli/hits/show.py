"""A document's stored text, and every place in it that matches a query."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from tfidf_cli.analysis.offsets import TextRange
from tfidf_cli.arrays import join
from tfidf_cli.document import Document, Kind, Location, Mark, Part, advance, location_of
from tfidf_cli.hits.files import facts_of
from tfidf_cli.hits.places import matching_lines
from tfidf_cli.hits.whole import joined, readable
from tfidf_cli.official.articles import Section, articles_in
from tfidf_cli.query.clauses import Query
from tfidf_cli.results import Match, Stored
from tfidf_cli.search.searcher import Searcher


def stored(
    searcher: Searcher, numbers: Sequence[int], name: str, query: Query | None = None
) -> Stored:
    """Read a document and its matches. `numbers` are one document, or all passages of `name`."""
    numbers = sorted(numbers)
    documents = searcher.snapshot.documents(numbers)
    document = documents[0] if documents[0].id == name else joined(documents)
    file = facts_of(searcher.snapshot.locate([document.file])[0])
    is_unread = document.kind is Kind.UNREAD
    return Stored(
        id=document.id,
        title=document.title,
        path=file.path,
        fields=file.fields | dict(document.fields),
        text=readable(document, document.text),
        matches=query
        and (_articles(document, query) or _places(searcher, numbers, documents, document, query)),
        stale=None if is_unread and file.stale == "unreadable" else file.stale,
        unread=file.problem if is_unread else None,
        interpreted=(query and query.interpreted()) or None,
    )


def _articles(document: Document, query: Query) -> list[Match]:
    if not query.article:
        return []
    sections = articles_in(document, lambda *span: document.text[slice(*span)], query.article)
    locate, in_order = _locator(document), sorted(sections, key=lambda section: section.offset)
    return [Match(*_lit_article(document, section), *locate(section.line)) for section in in_order]


def _lit_article(document: Document, section: Section) -> tuple[str, list[TextRange]]:
    whole = readable(document, section.text)
    before = readable(document, section.text[: section.clause_start or 0])
    lit = re.compile(r"\s*(\S+)" if before else r"\s*([ĐđÐ]\w+\s+\w+)").match(whole, len(before))
    return whole.rstrip(), [lit.span(1)] if lit else []


def _locator(document: Document) -> Callable[[int], tuple[int, Location]]:
    """Make a function from a line to its number in the file and location. Lines must ascend."""
    ahead, open_parts = list(reversed(document.outline)), dict[Part, Mark]()

    def locate(line: int) -> tuple[int, Location]:
        while ahead and ahead[-1].line <= line:
            advance(open_parts, ahead.pop())
        return document.line_in_file(line), location_of(open_parts, line)

    return locate


def _places(
    searcher: Searcher,
    numbers: Sequence[int],
    pieces: Sequence[Document],
    whole: Document,
    query: Query,
) -> list[Match]:
    streams = searcher.streams.read(np.array(numbers))
    starts, stops = streams.text_starts.tolist(), streams.bounds[1:].tolist()
    rows = sorted(range(len(pieces)), key=lambda row: pieces[row].place)
    if whole.is_record:  # its title is searched too
        starts[rows[0]] = streams.bounds.item(rows[0])
    body = join((np.arange(starts[row], stops[row]) for row in rows), np.intp)
    is_paged = any(mark.part is Part.PAGE for mark in whole.outline)
    title_lines, locate = (whole.title.count("\n") + 2) * whole.is_record, _locator(whole)
    return [
        Match(text, highlights, *locate(max(line - title_lines, 1)))
        for line, text, highlights in matching_lines(streams, body, whole.body, query, is_paged)
    ]
