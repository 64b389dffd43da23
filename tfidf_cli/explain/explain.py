"""Builds explanations. The scores in them are the scorer's own."""

from collections.abc import Sequence

import numpy as np

from tfidf_cli.arrays import Floats, Ints
from tfidf_cli.explain.explanation import (
    Cell,
    Comparison,
    Explained,
    Explanation,
    FamilySteps,
    TermFacts,
    Vector,
)
from tfidf_cli.hits.breakdown import Breakdown
from tfidf_cli.query.families import QUESTION_BOOST
from tfidf_cli.search.scorer import WeightedQuery
from tfidf_cli.search.searcher import Request, Searcher, Variant
from tfidf_cli.system.filesystem import from_here
from tfidf_cli.weighting.schemes import Bm25, Counts, Side

_FEW_DOCUMENTS = 5  # few enough to name


def compare(
    searcher: Searcher,
    text: str,
    variants: Sequence[Variant],
    globs: Sequence[str] | None,
    chosen: Sequence[int],
    k: int,
) -> Comparison:
    """Explain the chosen documents, or else all that are in any variant's top `k`."""
    requests = [searcher.request(text, variant, globs) for variant in variants]
    tops = [searcher.rank([request], 1 if chosen else k)[0] for request in requests]
    numbers = list(dict.fromkeys(chosen or [entry.number for top in tops for entry in top]))
    if chosen and len(numbers) > k:  # such as all the passages of a file
        scores = searcher.candidates(requests[0])[1]
        numbers = sorted(numbers, key=lambda number: -scores[number])[:k]
    explanations = [
        _explain(searcher, text, request, variant, numbers, [entry.number for entry in top])
        for request, variant, top in zip(requests, variants, tops, strict=True)
    ]
    parts = [{"terms": each.terms, **each.parts} for each in explanations]
    table = {
        part: [own.get(part) or own[part.removeprefix("query ")] for own in parts]
        for part in dict.fromkeys(part for own in parts for part in own)
    }
    differences = {part: values for part, values in table.items() if len(set(values)) > 1}
    return Comparison(text, differences, explanations, explanations[0].documents)


def _explain(
    searcher: Searcher,
    text: str,
    request: Request,
    variant: Variant,
    numbers: list[int],
    top: list[int],
) -> Explanation:
    snapshot = searcher.snapshot
    documents = snapshot.documents(numbers)
    files = snapshot.locate([document.file for document in documents])
    breakdown = Breakdown(
        request.text, request.terms, request.weighted, np.array(numbers + top[:1], int)
    )
    candidates, scores = searcher.candidates(request)
    explained = [
        Explained(
            id=document.id,
            path=from_here(file.path),
            title=document.title or document.id,
            rank=top.index(number) + 1
            if number in top
            else _rank(searcher, request, candidates, scores, number),
            score=float(scores[number]),
            terms=breakdown.terms(column),
            missing=breakdown.missing(column),
            gap=breakdown.gap(column, leader=len(numbers)) if top else [],
        )
        for column, (number, document, file) in enumerate(
            zip(numbers, documents, files, strict=True)
        )
    ]
    ids = [document.id for document in documents]
    families = [
        _family_steps(family, request, np.array(numbers, int), ids, *parts)
        for family, parts in zip(request.weighted, breakdown.by_family, strict=True)
    ]
    return Explanation(
        query=text,
        words=request.terms.words,
        scheme=variant.scheme.name,
        terms=variant.terms,
        parts=variant.scheme.parts(),
        collection_size=snapshot.num_docs,
        first_hit=snapshot.ids(top[:1])[0] if top else None,
        families=families,
        documents=explained,
        notes=_notes(searcher, request, families, explained, numbers, candidates),
    )


def _rank(
    searcher: Searcher, request: Request, candidates: Ints, scores: Floats, number: int
) -> int | None:
    only = request.filter
    if number not in candidates or (only and not only.admits(np.array([number]))[0]):
        return None
    rivals = candidates[scores[candidates] >= scores[number]]
    if only:
        rivals = rivals[only.admits(rivals)]
    tied = rivals[scores[rivals] == scores[number]]
    own, *others = searcher.snapshot.ids([number, *tied.tolist()])
    return len(rivals) - len(tied) + sum(other < own for other in others) + 1


def _family_steps(
    family: WeightedQuery,
    request: Request,
    numbers: Ints,
    ids: list[str],
    counts: Ints,
    parts: Floats,
) -> FamilySteps:
    scorer, scheme = family.scorer, family.scorer.scheme
    texts = [term.text for term in family.terms]
    df = np.array([term.df for term in family.terms], int)
    idf = scorer.idfs(df)
    query = _query_vector(family, texts, df)
    boost = scorer.family.rarity(scheme, idf) * np.where(family.is_filler, QUESTION_BOOST, 1)
    query_weights = np.array([cell.weight for cell in query.terms]) * boost

    vectors = []
    for column, number in enumerate(numbers.tolist()):
        f, owner = counts[:, column], np.full(len(texts), number)
        tf = np.zeros(len(texts))
        if isinstance(scheme, Bm25):
            tf[f > 0] = scorer.local(f[f > 0], owner[f > 0])
        else:
            tf[f > 0] = scheme.document.tfs(f[f > 0], owner[f > 0], scorer.profile)
        weights, scores = tf * idf, parts[:, column]
        products = weights * query_weights
        cells = list(
            map(Cell, texts, *(part.tolist() for part in (f, tf, idf, weights, products, scores)))
        )
        vector = Vector(
            ids[column], cells, 0, float(products.sum()), float(scores.sum()) / scorer.family.weight
        )
        if isinstance(scheme, Bm25):
            length, factor = float(scorer.lengths[number]), float(scorer.length_factors[number])
            vectors.append(vector._replace(length=length, factor=factor))
        else:
            top, mean, norm = (float(measure[number]) for measure in scorer.profile)
            vectors.append(_measured(vector, scheme.document, top, mean, norm))

    facts = list(map(TermFacts, texts, df.tolist(), idf.tolist(), boost.tolist()))
    unknown = [
        term for term in dict.fromkeys(scorer.family.terms(request.terms)) if term not in texts
    ]
    name, weight = scorer.family.name, scorer.family.weight
    return FamilySteps(name, weight, scheme, scorer.mean_length, facts, unknown, query, vectors)


def _query_vector(family: WeightedQuery, texts: list[str], df: Ints) -> Vector:
    scheme, size = family.scorer.scheme, family.scorer.snapshot.num_docs
    if isinstance(scheme, Bm25):
        return Vector(
            "query",
            [Cell(t, f, 1, 1, 1, 0, 0) for t, f in zip(texts, family.counts, strict=True)],
            1,
        )
    counted = Counts(np.array(family.counts, int), np.zeros(len(df), int), df)
    profile = scheme.query.profile(lambda: [counted], 1, size)
    tf, idf = scheme.query.tfs(counted.f, counted.texts, profile), scheme.query.idfs(size, df)
    columns = (counted.f, tf, idf, tf * idf, 0 * tf, 0 * tf)
    cells = list(map(Cell, texts, *(column.tolist() for column in columns)))
    return _measured(Vector("query", cells, 0), scheme.query, *(float(part[0]) for part in profile))


def _measured(vector: Vector, side: Side, top: float, mean: float, norm: float) -> Vector:
    if side.norm != "none":
        inside = sum(cell.weight**2 for cell in vector.terms)
        vector = vector._replace(outside=max(norm**2 - inside, 0.0))
    if side.reads_other_counts:
        vector = vector._replace(max_count=top, mean_count=mean)
    return vector._replace(length=norm)


def _notes(
    searcher: Searcher,
    request: Request,
    families: list[FamilySteps],
    explained: list[Explained],
    numbers: list[int],
    candidates: Ints,
) -> list[str]:
    """Why something is zero or absent."""
    snapshot, notes = searcher.snapshot, []
    for family in families:
        where = f"{family.name}: " if len(families) > 1 else ""
        idle = [
            facts
            for facts, cell in zip(family.terms, family.query.terms, strict=True)
            if not (facts.idf and cell.idf)
        ]
        for facts in idle:
            held = f"is in {facts.df} of {snapshot.num_docs} documents"
            held = "is in the only document" if snapshot.num_docs == 1 else held
            notes.append(f"{where}'{facts.term}' {held}, so its idf is 0 and it adds nothing.")
        if family.terms and not family.query.length:
            notes.append(f"{where}The query is a zero vector, so every score is 0.")
        if not where:
            notes += [
                f"{vector.id} is empty or has only idfs of 0: a zero vector, which scores 0."
                for vector in family.documents
                if not vector.length
            ]
    for document, number in zip(explained, numbers, strict=True):
        if not document.rank and request.filter and (cause := request.filter.objection(number)):
            notes.append(f"{document.id} is ruled out: {cause}.")
    if not request.filter and (unmatched := snapshot.num_docs - len(candidates)):
        who = f"{unmatched:,} documents are"
        if unmatched <= _FEW_DOCUMENTS:
            others = snapshot.live.copy()
            others[candidates] = False
            who = ", ".join(sorted(snapshot.ids(others.nonzero()[0]))) + (
                " is" if unmatched == 1 else " are"
            )
        notes.append(
            f"{who} in none of the query's postings lists: never scored, which counts as 0."
        )
    return notes
