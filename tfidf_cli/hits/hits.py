"""Ranked documents as a list of hits, each with its breakdown, passage, path and freshness."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

import numpy as np

from tfidf_cli.document import Kind, Part, location_of, parts_at
from tfidf_cli.hits.breakdown import breakdown_of, with_meaning
from tfidf_cli.hits.excerpts import Excerpt, Excerpts
from tfidf_cli.hits.files import facts_of
from tfidf_cli.hits.whole import readable
from tfidf_cli.hits.written_forms import BatchSpellings, Spellings
from tfidf_cli.report.formats import displayed
from tfidf_cli.results import Hit, Interpretation, Listed, Passage, Snippet, as_json
from tfidf_cli.search.passages.extents import cited_offset, extent_of
from tfidf_cli.search.plan import Plan
from tfidf_cli.search.searcher import Ranked, Request, Searcher
from tfidf_cli.store.outline import marks_over

if TYPE_CHECKING:
    from tfidf_cli.report.blocks import Block


_AT_A_TIME = 200  # hits, whose passages are held together


@displayed
class Hits(Listed[Hit]):
    """A list of hits, with the query and how it was interpreted."""

    def __init__(
        self,
        hits: Iterable[Hit] = (),
        interpreted: Iterable[Interpretation] = (),
        query: str | None = None,
    ) -> None:
        super().__init__(hits, interpreted)
        self.query = query

    @overload
    def __getitem__(self, place: SupportsIndex, /) -> Hit: ...
    @overload
    def __getitem__(self, place: slice, /) -> Hits: ...
    def __getitem__(self, place: SupportsIndex | slice, /) -> Hit | Hits:
        if isinstance(place, slice):
            return Hits(super().__getitem__(place), self.interpreted, self.query)
        return super().__getitem__(place)

    def __str__(self) -> str:
        from tfidf_cli.hits.view import draw_hits
        from tfidf_cli.report.terminal import PlainConsole

        with (out := PlainConsole(has_colour=False)).capture() as captured:
            draw_hits(self, self.interpreted, out)
        return captured.get().rstrip("\n") or "Nothing matches."

    def describe(self) -> Iterator[Block]:
        from tfidf_cli.hits.view import hit_table

        return hit_table(self, self.interpreted)

    def to_dict(self) -> dict[str, Any]:
        """Return the hits in the shape of the command's JSON output."""
        told = {"interpreted": as_json(self.interpreted)} if self.interpreted else {}
        return {"query": self.query, "hits": as_json(self), **told}


def hits(searcher: Searcher, request: Request, ranking: Sequence[Ranked], plan: Plan) -> Hits:
    found = Hits((), request.query.interpreted(), request.query.typed)
    for start in range(0, len(ranking), _AT_A_TIME):
        batch = ranking[start : start + _AT_A_TIME]
        found += _hits(searcher, request, batch, plan.options["offset"] + start + 1, plan)
    return found


def _hits(
    searcher: Searcher, request: Request, ranking: Sequence[Ranked], first_rank: int, plan: Plan
) -> Iterator[Hit]:
    second = ranking[0].second_stage
    numbers = np.array([entry.number for entry in ranking])
    opened = [searcher.open(entry.number) for entry in ranking]
    documents, texts = [hit.document for hit in opened], [hit.text for hit in opened]
    located = {hit.document.file: hit.file for hit in opened}
    files = {key: facts_of(file) for key, file in located.items()}
    breakdown = breakdown_of(request, numbers, searcher.passage_parts(request, numbers, second))

    excerpts = [Excerpt(None, Passage("", [], 1), []) for _ in ranking]
    spellings: list[Spellings | None] = [None] * len(ranking)
    batches = (
        searcher.passages(request, numbers, second.passages) if plan.options["snippets"] else ()
    )
    for passages, places, rows in batches:
        chosen, extents = places.tolist(), []
        for place, row in zip(chosen, rows.tolist(), strict=True):
            entry, text = ranking[place], texts[place]
            offset = entry.offset
            span = passages.best.item(row) if offset is None else passages.span_at(row, offset)
            cited = cited_offset(request.query, entry.number, documents[place], text)
            extents.append(extent_of(passages, row, span, text, cited))
        made = Excerpts(passages, rows, [documents[place] for place in chosen], extents)
        written = BatchSpellings(request.query, passages, rows.tolist(), made.marked)
        for at, (place, excerpt) in enumerate(zip(chosen, made, strict=True)):
            excerpts[place], spellings[place] = excerpt, Spellings(written, at)

    terms = breakdown.terms(spellings)
    for column, (entry, document, excerpt) in enumerate(
        zip(ranking, documents, excerpts, strict=True)
    ):
        file, snippet = files[document.file], excerpt.snippet
        parts = parts_at(marks_over(document.outline, snippet.line), snippet.line)
        location, is_unread = location_of(parts, snippet.line), document.kind is Kind.UNREAD
        if document.is_record and file.has_rows:
            location = location._replace(row=document.line)
        passage, parent = excerpt.passage, document.whole_id
        line = document.line_in_file(snippet.line)
        yield Hit(
            rank=first_rank + column,
            id=entry.id,
            path=file.path,
            title=document.title or document.id,
            score=entry.score,
            terms=with_meaning(terms[column], entry.meaning),
            missing=breakdown.missing(column),
            snippet=Snippet(snippet.text, snippet.highlights, line, location.page),
            page=location.page,
            stale=None if is_unread and file.stale == "unreadable" else file.stale,
            fields=file.fields | dict(document.fields),
            location=location,
            ocr=Part.OCR in parts or None,
            unread=file.problem if is_unread else None,
            copies=None if entry.copies is None else list(entry.copies),
            text=readable(document, texts[column].read()) if plan.options["full_text"] else None,
            record=document.is_record or None,
            passage=passage
            and Passage(passage.text, passage.highlights, document.line_in_file(passage.line)),
            opener=excerpt.opener,
            cells=excerpt.cells,
            title_highlights=excerpt.title_highlights,
            parent=parent if parent != document.id else None,
        )
