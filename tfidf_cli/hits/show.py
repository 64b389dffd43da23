"""A document's stored text, and every place in it that matches a query."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tfidf_cli.arrays import bounds_of, ranges
from tfidf_cli.document import Document, Kind, Location, Mark, Part, advance, location_of
from tfidf_cli.hits.articles import Section, articles_in
from tfidf_cli.hits.files import facts_of
from tfidf_cli.hits.whole import joined, readable
from tfidf_cli.query.clauses import Occur, Query
from tfidf_cli.query.parser import wordings_of
from tfidf_cli.results import Match, Stored
from tfidf_cli.search.matching import AnalyzedTexts, Matcher
from tfidf_cli.search.patterns import Pattern, Patterns
from tfidf_cli.search.searcher import Searcher
from tfidf_cli.text.analyzer import Terms, sentence_blocks
from tfidf_cli.text.chunks import LINE_BREAK
from tfidf_cli.text.spans import Span, joined_spans, syllable_spans

_CONTEXT = 120  # characters on each side, within the line
_EVERYWHERE = 20  # a syllable that a document has more often than this says little alone
_MARKS = str.maketrans("\u2029\f", "  ")


def stored(
    searcher: Searcher, numbers: Sequence[int], name: str, query: Query | None = None
) -> Stored:
    """`numbers` are one document, or all the passages of the one that `name` means."""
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
        and (_articles(document, query) or _places(searcher.matcher, document, query)),
        stale=None if is_unread and file.stale == "unreadable" else file.stale,
        unread=file.problem if is_unread else None,
        interpreted=(query and query.interpreted()) or None,
    )


def _articles(document: Document, query: Query) -> list[Match]:
    if not query.article:
        return []
    sections = articles_in(document, lambda *span: document.text[slice(*span)], query.article)
    locate, in_order = _locator(document), sorted(sections, key=lambda own: own.offset)
    return [Match(*_lit_article(document, own), *locate(own.line)) for own in in_order]


def _lit_article(document: Document, section: Section) -> tuple[str, list[Span]]:
    whole, before = (
        readable(document, own) for own in (section.text, section.text[: section.clause_start])
    )
    lit = re.compile(r"\s*(\S+)" if before else r"\s*([ĐđÐ]\w+\s+\w+)").match(whole, len(before))
    return whole.rstrip(), [lit.span(1)] if lit else []


def _locator(document: Document) -> Callable[[int], tuple[int, Location]]:
    """Gives a line's number in the file, and its location. Lines must be asked for in order."""
    ahead, open_parts = list(reversed(document.outline)), dict[Part, Mark]()

    def locate(line: int) -> tuple[int, Location]:
        while ahead and ahead[-1].line <= line:
            advance(open_parts, ahead.pop())
        return document.line_in_file(line), location_of(open_parts, line)

    return locate


def _places(matcher: Matcher, document: Document, query: Query) -> list[Match]:
    blocks = list(sentence_blocks(document.body))
    patterns, matches = (
        Patterns(
            own._replace(as_typed=query.as_typed) for own in _patterns(matcher, blocks, query)
        ),
        [],
    )
    locate = _locator(document)
    is_paged = any(mark.part is Part.PAGE for mark in document.outline)
    lines_before = -(document.title.count("\n") + 2) if document.is_record else 0
    for block in blocks:
        for line, text, highlights in _lit_lines(matcher, block, patterns, is_paged):
            place = locate(max(line + lines_before, 1))
            matches += [Match(*window, *place) for window in _windows(text, highlights)]
        lines_before += block.count(b"\n")
    return matches


def _pattern(phrase: Terms) -> Pattern:
    return Pattern(
        tuple(phrase.syllables), tuple(phrase.paired), True, len(phrase.syllables) > 1, True
    )


def _patterns(matcher: Matcher, blocks: Sequence[bytes], query: Query) -> list[Pattern]:
    """Each phrase, and each other word in all its forms.

    A syllable that is all over the document counts only beside its neighbours in the query.
    """
    phrases = [own for c in query.conditions if c.occur is Occur.MUST for own in c.alternatives]
    quoted = {syllable for phrase in phrases for syllable in phrase.syllables}
    syllables, paired, _ = query.terms
    asking = query.asking
    runs = [
        run
        for _, run in query.word_runs()
        if not quoted.issuperset(syllables[run.start : run.stop])
    ]
    runs = [run for run in runs if not asking.issuperset(run)] or runs
    words = [(run, _pattern(own)) for run in runs for own in wordings_of(query, run)]
    beside = {
        pattern: [
            _pattern(Terms(syllables[at : at + 2], [True, False], []))
            for at in (run.start - 1, run.start)
            if at >= 0 and paired[at]
        ]
        for run, pattern in words
        if len(syllables) > 1 and pattern.syllables == (syllables[run.start],)
    }
    counts = _counts(matcher, blocks, {*beside, *(pair for own in beside.values() for pair in own)})
    patterns = list(map(_pattern, phrases))
    common = {pattern for pattern in beside if counts[pattern] > _EVERYWHERE}
    for _, pattern in words:
        patterns += beside[pattern] if pattern in common else [pattern]
    has_only_common = common.issuperset(pattern for _, pattern in words) and not phrases
    return list(common) if has_only_common and not any(map(counts.get, patterns)) else patterns


def _counts(matcher: Matcher, blocks: Sequence[bytes], wanted: set[Pattern]) -> dict[Pattern, int]:
    patterns, counts = Patterns(wanted), np.zeros(len(wanted), np.intp)
    for block in blocks if wanted else ():
        np.add.at(counts, AnalyzedTexts(matcher, [block]).find(patterns).patterns, 1)
    return dict(zip(patterns.each, counts.tolist(), strict=True))


def _lit_lines(
    matcher: Matcher, block: bytes, patterns: Patterns, is_paged: bool
) -> Iterator[tuple[int, str, list[Span]]]:
    """Each line that has a match, from 1, with the next if a match runs on into it.

    A page wraps its sentences, so there a line comes with those that it continues in.
    """
    analysed = AnalyzedTexts(matcher, [block])
    _, _, paired, places, pieces = analysed.syllables
    is_lit, runs_on = np.zeros((2, len(places)), bool)
    found = analysed.find(patterns)
    is_lit[patterns.covered(found).places] = True
    runs_on[ranges(found.places, bounds_of(patterns.lengths.take(found.patterns) - 1))] = True
    lit = is_lit.nonzero()[0]
    if not len(lit):
        return
    # The analyzer puts two line breaks before a text.
    line_of = (pieces.ids == LINE_BREAK).nonzero()[0].searchsorted(places) - 2
    lines = block.decode().split("\n")
    continues = [is_paged and line[:1].islower() for line in lines]
    paragraph_of = np.cumsum(np.logical_not(continues))
    is_joined = (paired | runs_on).tobytes()
    starts_group = (np.diff(paragraph_of[line_of[lit]]) > 0) & ~runs_on[lit[:-1]]
    for group in np.split(lit, starts_group.nonzero()[0] + 1):
        first = int(paragraph_of.searchsorted(paragraph_of[line_of[group[0]]]))
        last = int(paragraph_of.searchsorted(paragraph_of[line_of[group[-1]]], "right")) - 1
        text = "\n".join(lines[first : last + 1]).translate(_MARKS)
        spans, opening = syllable_spans(text), int(line_of.searchsorted(first))
        own = {place: spans[place - opening] for place in group.tolist()}
        yield first + 1, text, joined_spans(own, is_joined)


def _windows(text: str, highlights: list[Span]) -> Iterator[tuple[str, list[Span]]]:
    """A line whole, or the parts of a long one that are around its matches."""
    groups = [[highlights[0]]]
    for span in highlights[1:]:
        if span[0] - groups[-1][-1][1] > 2 * _CONTEXT or span[0] - groups[-1][0][0] > 8 * _CONTEXT:
            groups.append([])
        groups[-1].append(span)
    for group in groups:
        (first, _), (_, last) = group[0], group[-1]
        start = (
            0
            if first <= _CONTEXT
            else text.find(" ", first - _CONTEXT, first) + 1 or first - _CONTEXT
        )
        stop = (
            len(text)
            if len(text) - last <= _CONTEXT
            else max(text.rfind(" ", last, last + _CONTEXT), last)
        )
        start = stop - len(text[start:stop].lstrip())
        lead, tail = (
            "…" * bool(text[max(start - 2, 0) : start].strip()),
            "…" * bool(text[stop : stop + 2].strip()),
        )
        shift = len(lead) - start
        yield lead + text[start:stop].rstrip() + tail, [(a + shift, b + shift) for a, b in group]
