"""Builds explanations, taking their scores from the scorer that a search uses."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.explain.explanation import Comparison, Explanation
from tfidf_cli.explain.families import PassageSteps, family_steps
from tfidf_cli.explain.figures import Alternative, Detail, Explained, FamilySteps, Read, Reranking
from tfidf_cli.hits.breakdown import breakdown_of, with_meaning
from tfidf_cli.search.scoring.term import Term
from tfidf_cli.search.scoring.topk import DECIMALS
from tfidf_cli.search.searcher import Ranked, Request, Searcher, Variant
from tfidf_cli.system.filesystem import from_here

_FEW_DOCUMENTS = 5  # few enough to name


def compare(
    searcher: Searcher,
    text: str,
    variants: Sequence[Variant],
    scope: Flags | None,
    chosen: Sequence[int],
    k: int,
    is_plain: bool,
    view: Detail,
) -> Comparison:
    """Explain the chosen documents, or else all that are in any variant's top `k`."""
    requests = [searcher.request(text, variant, scope, is_plain) for variant in variants]
    ranked = [_ranked(searcher, request, 1 if chosen else k) for request in requests]
    numbers = list(
        dict.fromkeys(chosen or [entry.number for top, _ in ranked for entry in top[:k]])
    )
    if chosen and len(numbers) > k:  # such as all the passages of a file
        scores = searcher.scores(requests[0], searcher.second_stage(requests[0]))
        numbers = sorted(numbers, key=lambda number: -scores[number])[:k]
    explanations = [
        _explain(searcher, text, request, scope, numbers, top)._replace(
            view=view, reranking=reranking
        )
        for request, (top, reranking) in zip(requests, ranked, strict=True)
    ]
    described = [{"terms": explained.terms, **explained.parts} for explained in explanations]
    table = {
        part: [parts.get(part) or parts[part.removeprefix("query ")] for parts in described]
        for part in dict.fromkeys(part for parts in described for part in parts)
    }
    differences = {part: values for part, values in table.items() if len(set(values)) > 1}
    return Comparison(text, differences, explanations, explanations[0].documents)


def _are_shown(terms: Sequence[Term], request: Request, scope: Flags | None) -> Flags:
    """Flag the terms to show: those that a document in scope has, or all if the norm needs them."""
    if scope is None or not request.variant.scheme.counts_idf_once:
        return np.ones(len(terms), bool)
    return np.array([term.is_in(scope) for term in terms], bool)


def _ranked(searcher: Searcher, request: Request, k: int) -> tuple[list[Ranked], Reranking | None]:
    """The top `k` hits, or all that a model read if those are more, and how it re-ranked them."""
    rerank = request.variant.rerank
    before = searcher.rank(request, max(k, rerank.depth) if rerank else k)
    if not rerank:
        return before, None
    from tfidf_cli.search.rerank.judge import judge, reordered

    verdict = judge(searcher, request, before, rerank)
    after = reordered(before, verdict)
    places = {entry.id: place for place, entry in enumerate(before)}
    read = []
    for rank, entry in enumerate(after[: len(verdict.texts)], 1):
        position = places[entry.id]
        text, logit = verdict.texts[position], float(verdict.logits[position])
        read.append(Read(entry.id, text, logit, entry.meaning or 0.0, position + 1, rank))
    return after, Reranking(rerank.model, verdict.question, verdict.unit, read)


def _explain(
    searcher: Searcher,
    text: str,
    request: Request,
    scope: Flags | None,
    numbers: list[int],
    ranking: list[Ranked],
) -> Explanation:
    variant, top = request.variant, [entry.number for entry in ranking]
    meanings = {entry.number: entry.meaning for entry in ranking if entry.meaning is not None}
    snapshot = searcher.snapshot
    documents = snapshot.headers(numbers)
    files = snapshot.locate([document.file for document in documents])
    # The first hit is one more column, for the gaps to it.
    columns, second = np.array(numbers + top[:1], int), searcher.second_stage(request)
    breakdown = breakdown_of(request, columns, searcher.passage_parts(request, columns, second))
    terms_by_column = breakdown.terms()
    candidates, scores = searcher.matching(request), searcher.scores(request, second)
    passage_steps = PassageSteps(searcher, request, np.array(numbers, int), second)
    explained = [
        Explained(
            id=document.id,
            path=from_here(file.path),
            title=document.title or document.id,
            rank=top.index(number) + 1
            if number in top
            else _rank(searcher, request, candidates, scores, number),
            score=round(float(scores[number]) + meanings.get(number, 0), DECIMALS),
            terms=with_meaning(terms_by_column[column], meanings.get(number)),
            missing=breakdown.missing(column),
            gap=with_meaning(
                breakdown.gap(column, leader=len(numbers)),
                meanings.get(top[0], 0) - meanings.get(number, 0) or None,
            )
            if top
            else [],
            passage=passage_steps.passages[column],
        )
        for column, (number, document, file) in enumerate(
            zip(numbers, documents, files, strict=True)
        )
    ]
    ids = [document.id for document in documents]
    families = []
    explained_numbers = np.array(numbers, int)
    _, parts = request.contributions.table(explained_numbers)
    for weighted in request.weighted:
        kept = _are_shown(weighted.terms, request, scope)
        terms, shown = list(compress(weighted.terms, kept)), parts[: len(kept)][kept]
        families.append(
            family_steps(request, weighted.scorer, terms, explained_numbers, ids, shown)
        )
        parts = parts[len(kept) :]
    families += passage_steps.families(ids, _are_shown(request.sought.terms, request, scope))
    return Explanation(
        query=text,
        words=request.query.terms.words,
        scheme=variant.scheme.name,
        terms=variant.terms.name,
        parts=variant.scheme.parts(),
        collection_size=snapshot.num_docs,
        first_hit=snapshot.ids(top[:1])[0] if top else None,
        families=families,
        documents=explained,
        notes=_notes(searcher, request, families, explained, numbers, candidates),
        interpreted=request.query.interpreted(),
        alternatives=[
            Alternative(
                request.query.written(expansion.reading.start, expansion.reading.stop),
                expansion.term,
                expansion.reading.why,
                expansion.weight,
                expansion.reading.kept,
            )
            for expansion in (*request.query.expansions, *request.query.references)
            if expansion.term
        ],
    )


def _rank(
    searcher: Searcher, request: Request, candidates: Ints, scores: Floats, number: int
) -> int | None:
    """A document's rank among the candidates, with ties ordered by id, or None if it is no hit."""
    conditions = request.filter
    if number not in candidates or (conditions and not conditions.admits(np.array([number]))[0]):
        return None
    rivals = candidates[scores[candidates] >= scores[number]]
    if conditions:
        rivals = rivals[conditions.admits(rivals)]
    tied = rivals[scores[rivals] == scores[number]]
    document_id, *tied_ids = searcher.snapshot.ids([number, *tied.tolist()])
    return len(rivals) - len(tied) + sum(tied_id < document_id for tied_id in tied_ids) + 1


def _notes(
    searcher: Searcher,
    request: Request,
    families: list[FamilySteps],
    explained: list[Explained],
    numbers: list[int],
    candidates: Ints,
) -> list[str]:
    """Sentences that say why a figure is zero, or why a document is not a hit."""
    snapshot, notes = searcher.snapshot, []
    for family in families:
        prefix = f"{family.name}: " if len(families) > 1 else ""
        weightless = [
            facts
            for facts, cell in zip(family.terms, family.query.terms, strict=True)
            if not (facts.idf and cell.idf)
        ]
        for facts in weightless:
            held = f"is in {facts.df} of {snapshot.num_docs} documents"
            held = "is in the only document" if snapshot.num_docs == 1 else held
            notes.append(f"{prefix}'{facts.term}' {held}, so its idf is 0 and it adds nothing.")
        if family.terms and not family.query.length:
            notes.append(f"{prefix}The query is a zero vector, so every score is 0.")
        if not prefix:
            notes += [
                f"{vector.id} is empty or has only idfs of 0: a zero vector, which scores 0."
                for vector in family.documents
                if not vector.length
            ]
    for document, number in zip(explained, numbers, strict=True):
        if not document.rank and request.filter and (cause := request.filter.objection(number)):
            notes.append(f"{document.id} is ruled out: {cause}.")
    if not request.filter and (
        unmatched := snapshot.num_docs - int(snapshot.readable[candidates].sum())
    ):
        subject = f"{unmatched:,} documents are"
        if unmatched <= _FEW_DOCUMENTS:
            others = snapshot.readable.copy()
            others[candidates] = False
            subject = ", ".join(sorted(snapshot.ids(others.nonzero()[0])))
            subject += " is" if unmatched == 1 else " are"
        notes.append(
            f"{subject} in none of the query's postings lists: never scored, which counts as 0."
        )
    return notes
