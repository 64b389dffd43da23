"""Keywords, the collection's own tables, and a corner of the matrix."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tfidf_cli.report.blocks import (
    ABSENT,
    Block,
    Heading,
    Line,
    Row,
    Styled,
    Table,
    advice,
    hint,
    short_names,
    variant_lines,
)
from tfidf_cli.report.text import count, number
from tfidf_cli.results import Keyword

if TYPE_CHECKING:
    from tfidf_cli.vectors.matrix import Matrix
    from tfidf_cli.vectors.overview import Overview

_CORNER_DOCUMENTS, _CORNER_TERMS = 6, 30


def keyword_blocks(keywords: Sequence[Keyword]) -> Iterator[Block]:
    top = max((keyword.score for keyword in keywords), default=0) or 1
    rows: list[Row] = [
        (term, str(df), Styled(number(score), shade=score / top), f"{share:.1%}")
        for term, score, share, df in keywords
    ]
    yield Table(["term", "df", "weight", "share"], rows, shading="bars" if rows else "")


def overview_blocks(overview: Overview) -> Iterator[Block]:
    facts = (
        f"N = {count(overview.collection_size, 'document')}, "
        f"{count(overview.vocabulary_size, 'distinct term')}, "
        f"mean length {number(overview.mean_length)}"
    )
    yield Line(Styled(facts, "strong"))
    yield from variant_lines(overview.scheme, overview.terms, overview.parts)
    if not overview.table:
        return
    for title, terms in (
        ("Commonest terms", overview.commonest),
        ("Rarest terms", overview.rarest),
    ):
        yield Heading(title)
        yield Table(
            ["term", "df", "idf"], [(term, str(df), number(idf)) for term, df, idf in terms]
        )
    part = f"the heaviest terms of {len(overview.ids)} of {overview.collection_size:,} documents"
    yield Heading("Weights: all terms and documents" if overview.is_whole else f"Weights: {part}")
    yield from _weights(overview.ids, [(row.term, row.idf, row.weights) for row in overview.table])
    if not overview.is_whole:
        yield advice("Choose other documents with --doc. 'tfidf export' writes them all.")
    if any(not row.idf for row in overview.table):
        yield Line("A term with idf 0 is in too many documents to tell them apart, so it weighs 0.")


def matrix_blocks(matrix: Matrix) -> Iterator[Block]:
    documents, terms = matrix.values.shape
    size = f"{count(documents, 'document')} × {count(terms, 'term')}"
    yield Line(Styled(f"{size}, {count(matrix.values.nnz, 'weight')}", "strong"))
    corner = matrix.values[:_CORNER_DOCUMENTS].tocsc()
    if not corner.nnz:
        return
    heaviest = (-corner.max(axis=0).toarray().ravel()).argsort(kind="stable")[:_CORNER_TERMS]
    rows = [
        (matrix.vocabulary[at], matrix.idf[at], corner[:, at].toarray().ravel().tolist())
        for at in sorted(heaviest.tolist())
    ]
    yield from _weights(matrix.ids[:_CORNER_DOCUMENTS], rows)
    if documents > _CORNER_DOCUMENTS or terms > _CORNER_TERMS:
        yield hint("These are the heaviest terms of the first documents.")


def _weights(
    ids: Sequence[str], terms: Sequence[tuple[str, float, list[float]]]
) -> Iterator[Block]:
    names, key = short_names(ids)
    top = max(max(weights) for _, _, weights in terms) or 1
    rows: list[Row] = [
        [term, number(idf), *(Styled(number(w), shade=w / top) if w else ABSENT for w in weights)]
        for term, idf, weights in terms
    ]
    yield from key
    yield Table(["term", "idf", *names], rows, shading="blocks")
