"""Ranked documents as hits: breakdown, snippet, path and freshness."""

from collections.abc import Iterator, Sequence

import numpy as np

from tfidf_cli.arrays import Flags, Ints, locate
from tfidf_cli.document import HEADINGS, Document, Kind, Part, location_of, parts_at
from tfidf_cli.hits.articles import articles_in
from tfidf_cli.hits.breakdown import Breakdown, breakdown_of, with_meaning
from tfidf_cli.hits.excerpts import NO_EXCERPT, Excerpt
from tfidf_cli.hits.files import facts_of
from tfidf_cli.hits.listing import Hits
from tfidf_cli.hits.snippets import Source, excerpts
from tfidf_cli.hits.whole import readable
from tfidf_cli.query.clauses import EVERYTHING, OWN_NUMBER, Expansion, Query
from tfidf_cli.query.families import FORMS
from tfidf_cli.query.forms import phrase_of
from tfidf_cli.results import Hit, Snippet
from tfidf_cli.search.patterns import Pattern
from tfidf_cli.search.plan import Plan
from tfidf_cli.search.searcher import Ranked, Request, Searcher
from tfidf_cli.store.postings import PAIRS, SYLLABLES
from tfidf_cli.store.text import StoredText
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spelling import fold

_AT_A_TIME = 200  # hits, whose analysed texts are held together
_MOST_PATTERNS = 60  # a whole document as a query is shown by its heaviest terms
_APART = {Part.MEMBER, Part.SHEET, Part.SLIDE}  # a snippet does not run on into the next
_PAIR_WORTH = 3  # a pair in a snippet shows more than either of its syllables


def hits(searcher: Searcher, request: Request, ranking: Sequence[Ranked], plan: Plan) -> Hits:
    found = Hits((), request.query.interpreted(), request.query.typed)
    for start in range(0, len(ranking), _AT_A_TIME):
        some = ranking[start : start + _AT_A_TIME]
        found += _hits(searcher, request, some, plan.offset + start + 1, plan)
    return found


def _hits(
    searcher: Searcher, request: Request, ranking: Sequence[Ranked], first_rank: int, plan: Plan
) -> Iterator[Hit]:
    numbers = np.array([entry.number for entry in ranking])
    snapshot = searcher.snapshot
    documents = snapshot.headers(numbers)
    keys = list({document.file for document in documents})
    files = dict(zip(keys, map(facts_of, snapshot.locate(keys)), strict=True))
    breakdown = breakdown_of(request, numbers)

    sources = snapshot.texts(numbers)
    if plan.gives_snippets:
        shown = _excerpts(searcher, request, breakdown, numbers, documents, sources)
    else:
        shown = [NO_EXCERPT] * len(numbers)
    for column, (entry, document, excerpt) in enumerate(
        zip(ranking, documents, shown, strict=True)
    ):
        file, parts = files[document.file], parts_at(document.outline, excerpt.line)
        location, is_unread = location_of(parts, excerpt.line), document.kind is Kind.UNREAD
        line = document.line_in_file(excerpt.line)
        ends = (m.line for m in document.outline if m.part in _APART and m.line > excerpt.line)
        if document.is_record and file.has_rows:
            location = location._replace(row=line)
        yield (
            Hit(
                rank=first_rank + column,
                id=entry.id,
                path=file.path,
                title=document.title or document.id,
                score=entry.score,
                terms=with_meaning(breakdown.terms(column, excerpt.forms), entry.meaning),
                missing=breakdown.missing(column),
                snippet=Snippet(*excerpt.shown(next(ends, None)), line, location.page),
                page=location.page,
                stale=None if is_unread and file.stale == "unreadable" else file.stale,
                fields=file.fields | dict(document.fields),
                location=location,
                ocr=Part.OCR in parts or None,
                unread=file.problem if is_unread else None,
                text=readable(document, sources[column].read()) if plan.gives_text else None,
                record=document.is_record or None,
                copies=None if entry.copies is None else list(entry.copies),
            )
        )


def _excerpts(
    searcher: Searcher,
    request: Request,
    breakdown: Breakdown,
    numbers: Ints,
    documents: list[Document],
    texts: list[StoredText],
) -> list[Excerpt]:
    weights, held = _patterns(request, breakdown, numbers)
    sketches, sizes = searcher.snapshot.sketches, searcher.snapshot.sizes(numbers)
    sources = [
        _focused(request.query, number, document, Source(text, size, sketch=sketches.get(number)))
        for number, document, text, size in zip(
            numbers.tolist(), documents, texts, sizes, strict=True
        )
    ]
    return excerpts(searcher, sources, weights, held.T)


def _focused(query: Query, number: int, document: Document, source: Source) -> Source:
    """A snippet starts at the article or the document that was asked for, or else anywhere."""
    sections = query.article and articles_in(document, source.text.read, query.article)
    if sections and (section := next(sections, None)):
        start = section.clause_start
        line = section.line + section.text.count(b"\n", 0, start)
        return source._replace(offset=section.offset + start, line=line)
    if query is EVERYTHING:
        return source._replace(offset=0)
    for _, (start, stop, _, reason, _), _, documents, *_ in query.references:
        if (
            reason == OWN_NUMBER
            and stop - start == len(query.syllable_spans)
            and number in documents
        ):
            return source._replace(offset=0)
    return source._replace(headings=[own.line for own in document.outline if own.part in HEADINGS])


def _form_patterns(
    expansion: Expansion, weight: float, numbers: Ints
) -> Iterator[tuple[float, Pattern, Flags]]:
    for form, holders in zip(expansion.reading.forms, expansion.holders, strict=True):
        if (held := locate(holders, numbers)[1]).any():
            syllables, paired, _ = phrase_of(form)
            is_long = len(syllables) > 1
            pattern = Pattern(tuple(syllables), tuple(paired), is_long, is_long, True)
            yield _PAIR_WORTH * weight + 1e-4, pattern, held


def _patterns(
    request: Request, breakdown: Breakdown, numbers: Ints
) -> tuple[dict[Pattern, float], Flags]:
    """What to look for in the text: each pattern's weight, and the hits that hold it."""
    found: list[tuple[float, Pattern, Flags]] = []
    for weighted, (counts, _) in zip(request.weighted, breakdown.by_family, strict=True):
        family = weighted.scorer.family
        if request.variant.terms.is_blend and family.fields[0] not in (SYLLABLES, PAIRS):
            continue
        weights = np.array([term.scale for term in weighted.terms]) * weighted.weights
        if family == FORMS:
            expansions = request.bags.expansions(family).values()
            for expansion, weight in zip(expansions, weights.tolist(), strict=True):
                found += _form_patterns(expansion, weight, numbers)
            continue
        if family.fields == (PAIRS,):
            weights *= _PAIR_WORTH
        held = counts > 0
        shown = np.flatnonzero(held.any(axis=1))
        for row in shown[(-weights[shown]).argsort(kind="stable")[:_MOST_PATTERNS]].tolist():
            text = (term := weighted.terms[row]).text
            syllables = tuple(
                SYLLABLE.findall(fold(text) if weighted.scorer.is_mistoned(term) else text)
            )
            adjacent = text.replace("_", "").replace(" ", "").isalnum()
            folds = family.folds_accents
            pattern = Pattern(
                syllables,
                (adjacent,) * len(syllables),
                folds,
                folds and " " in text,
                as_typed=request.query.as_typed,
            )
            # A term that scores nothing still deserves a snippet.
            found.append((float(weights[row]) + 1e-4, pattern, held[row]))
    everything = sum(weight for weight, _, _ in found) + 1
    for phrase in request.filter.required[:_MOST_PATTERNS] if request.filter else ():
        found.append((everything / 2, phrase, np.ones(len(numbers), bool)))
    holders: dict[Pattern, Flags] = {}  # `20.000` and `20,000` make one pattern
    for _, pattern, own in found:
        holders[pattern] = holders[pattern] | own if pattern in holders else own
    weight_of = {pattern: weight for weight, pattern, _ in found}
    return weight_of, np.array(list(holders.values()), bool).reshape(len(holders), len(numbers))
