"""Tables that describe the whole collection: `explain` without a query."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfidf_cli.report.blocks import (
    Block,
    Heading,
    Line,
    Styled,
    Table,
    advice,
    variant_lines,
    weight_table,
)
from tfidf_cli.report.formats import displayed
from tfidf_cli.report.text import count, number
from tfidf_cli.search.searcher import Searcher, Variant
from tfidf_cli.vectors.keywords import (
    TermRow,
    body_scorers,
    highest,
    term_rows,
    text_weights,
    vocabularies,
)
from tfidf_cli.vectors.similar import in_source_order

_WHOLE_TABLE_TERMS = 30
_TABLE_DOCUMENTS = 6
_TERMS_PER_DOCUMENT = 3


class Weights(NamedTuple):
    term: str
    df: int
    idf: float
    weights: list[float]  # in each of the table's documents


@displayed
class Overview(NamedTuple):
    scheme: str
    terms: str
    parts: dict[str, str]
    collection_size: int
    vocabulary_size: int
    mean_length: float
    commonest: list[TermRow]
    rarest: list[TermRow]
    ids: list[str]  # of the table's documents
    table: list[Weights]
    is_whole: bool

    def describe(self) -> Iterator[Block]:
        return _overview_blocks(self)


def overview(searcher: Searcher, variant: Variant, chosen: Sequence[int], k: int) -> Overview:
    snapshot, parts = searcher.snapshot, list(vocabularies(searcher, variant))
    held = [vocabulary.held_by(searcher.visible) for _, vocabulary in parts]
    commonest, rarest = (
        sorted(
            (
                row
                for (scorer, vocabulary), terms in zip(parts, held, strict=True)
                for row in term_rows(
                    scorer, vocabulary, terms[highest(sign * vocabulary.df[terms], k)]
                )
            ),
            key=lambda row: (-sign * row.df, not row.term[0].isalpha(), row.term),
        )[:k]
        for sign in (1, -1)
    )
    documents = snapshot.documents(list(chosen) or in_source_order(snapshot)[:_TABLE_DOCUMENTS])
    texts = searcher.analyzer.terms([document.body for document in documents])
    columns = [dict(text_weights(searcher, variant, text)) for text in texts]
    rows = list(dict.fromkeys(row for column in columns for row in column))
    is_whole = len(documents) == snapshot.num_docs and len(rows) <= _WHOLE_TABLE_TERMS
    if len(rows) > _WHOLE_TABLE_TERMS:
        heaviest = (sorted(column, key=lambda row: (-column[row], row.term)) for column in columns)
        per_document = max(_TERMS_PER_DOCUMENT, k // len(columns))
        rows = list(dict.fromkeys(row for ranked in heaviest for row in ranked[:per_document]))
    return Overview(
        scheme=variant.scheme.name,
        terms=variant.terms.name,
        parts=variant.scheme.parts(),
        collection_size=snapshot.num_docs,
        vocabulary_size=sum(map(len, held)),
        mean_length=sum(
            scorer.statistics.mean_length for scorer in body_scorers(searcher, variant)
        ),
        commonest=commonest,
        rarest=rarest,
        ids=[document.id for document in documents],
        table=[Weights(*row, [column.get(row, 0.0) for column in columns]) for row in rows],
        is_whole=is_whole,
    )


def _overview_blocks(overview: Overview) -> Iterator[Block]:
    facts = (
        f"N = {count(overview.collection_size, 'document')}, "
        f"{count(overview.vocabulary_size, 'distinct term')}, "
        f"mean length {number(overview.mean_length)}"
    )
    yield Line(Styled(facts, "strong"))
    yield from variant_lines(overview.scheme, overview.terms, overview.parts)
    if not overview.table:
        return
    extremes = {"Commonest terms": overview.commonest, "Rarest terms": overview.rarest}
    for title, terms in extremes.items():
        yield Heading(title)
        yield Table(
            ["term", "df", "idf"], [(term, str(df), number(idf)) for term, df, idf in terms]
        )
    part = f"the heaviest terms of {len(overview.ids)} of {overview.collection_size:,} documents"
    yield Heading("Weights: all terms and documents" if overview.is_whole else f"Weights: {part}")
    yield from weight_table(
        overview.ids, [(row.term, row.idf, row.weights) for row in overview.table]
    )
    if not overview.is_whole:
        yield advice("Choose other documents with --doc. 'tfidf export' writes them all.")
    if any(not row.idf for row in overview.table):
        yield Line("A term with idf 0 is in too many documents to tell them apart, so it weighs 0.")
