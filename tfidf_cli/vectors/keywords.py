"""The heaviest terms of a text, or of the whole collection."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.analyzer import Terms
from tfidf_cli.analysis.spelling import fold
from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.report.blocks import Block, Row, Styled, Table
from tfidf_cli.report.formats import displayed
from tfidf_cli.report.text import number
from tfidf_cli.results import Keyword
from tfidf_cli.search.named_documents import numbers_of, under
from tfidf_cli.search.scoring.scorer import Scorer
from tfidf_cli.search.searcher import Searcher, Variant
from tfidf_cli.store.vocabulary import Vocabulary
from tfidf_cli.vectors.similar import text_of
from tfidf_cli.weighting.scheme import Counts


class TermRow(NamedTuple):
    term: str
    df: int
    idf: float


@displayed
class Keywords(list[Keyword]):
    def describe(self) -> Iterator[Block]:
        return _keyword_blocks(self)


def keywords(
    searcher: Searcher,
    variant: Variant,
    name: str | None,
    scope: Flags | None,
    k: int,
    encoding: str | None,
) -> Keywords:
    """The heaviest terms of the document, file or folder in `name`, or else of the collection."""
    snapshot = searcher.snapshot
    if name is None:
        return _collection_keywords(searcher, variant, scope, k)
    if snapshot.number_of(name) is None and (inside := under(snapshot, name)) is not None:
        return _collection_keywords(
            searcher, variant, inside if scope is None else inside & scope, k
        )
    if scope is not None:
        numbers_of(snapshot, [name], scope)  # refuses one that is outside it
    return text_keywords(searcher, variant, text_of(searcher, name, encoding, scope)[0], k)


def text_keywords(searcher: Searcher, variant: Variant, text: Terms, k: int) -> Keywords:
    rows = text_weights(searcher, variant, text)
    return _keywords(rows, sum(weight for _, weight in rows), k)


def _collection_keywords(
    searcher: Searcher, variant: Variant, scope: Flags | None, k: int
) -> Keywords:
    """Terms by the sum of their weights over the documents in a scope."""
    rows: list[tuple[TermRow, float]] = []
    total = 0.0
    for scorer, vocabulary in vocabularies(searcher, variant):
        sums, is_held = np.zeros(len(vocabulary)), np.full(len(vocabulary), scope is None)
        for terms, documents, counts in vocabulary.scan():
            if scope is not None:
                kept = scope.take(documents)
                terms, documents, counts = terms[kept], documents[kept], counts[kept]
                is_held[terms] = True
            np.add.at(sums, terms, scorer.scheme.local_weights(counts, documents))
        sums *= scorer.scheme.idfs(vocabulary.df) * scorer.family.weight
        total += float(sums.sum())
        held = is_held.nonzero()[0]
        heaviest = held[highest(sums[held], k)]
        rows += zip(term_rows(scorer, vocabulary, heaviest), sums[heaviest].tolist(), strict=True)
    return _keywords(rows, total, k)


def text_weights(searcher: Searcher, variant: Variant, text: Terms) -> list[tuple[TermRow, float]]:
    """A text weighted as a document of the index, without the terms that the index lacks."""
    weighted: list[tuple[TermRow, float]] = []
    for scorer in body_scorers(searcher, variant):
        counted = Counter(scorer.family.counted_terms(text))
        frequency = partial(searcher.dictionary.frequency, scorer.family, in_whole_index=True)
        frequencies = {term: frequency(term) for term in counted}
        terms = [term for term in counted if frequencies[term]]
        f, df = (np.array([table[term] for term in terms], int) for table in (counted, frequencies))
        idf, counts = scorer.scheme.idfs(df), Counts(f, np.zeros(len(f), int), df)
        weights = scorer.scheme.weights(scorer.new_texts(counts, np.array([counted.total()])))
        rows = map(TermRow, (_label(scorer, term) for term in terms), df.tolist(), idf.tolist())
        weighted += zip(rows, (weights * scorer.family.weight).tolist(), strict=True)
    return weighted


def _keywords(rows: list[tuple[TermRow, float]], total: float, k: int) -> Keywords:
    heaviest = sorted(rows, key=lambda pair: (-round(pair[1], 10), pair[0].term))[:k]
    return Keywords(
        Keyword(row.term, score, score / total if total else 0.0, row.df) for row, score in heaviest
    )


def body_scorers(searcher: Searcher, variant: Variant) -> list[Scorer]:
    return [scorer for scorer in searcher.scorers(variant) if not scorer.family.takes_headings]


def vocabularies(searcher: Searcher, variant: Variant) -> Iterator[tuple[Scorer, Vocabulary]]:
    for scorer in body_scorers(searcher, variant):
        for vocabulary in scorer.statistics.vocabularies:
            yield scorer, vocabulary


def highest(values: Floats | Ints, k: int) -> Ints:
    """The positions of the `k` highest values, with enough ties to choose readable terms from."""
    if len(values) <= k:
        return np.arange(len(values))
    cut = np.partition(values, -k)[-k]
    return np.append((values > cut).nonzero()[0], (values == cut).nonzero()[0][: 20 * k])


def term_rows(scorer: Scorer, vocabulary: Vocabulary, terms: Ints) -> list[TermRow]:
    df = vocabulary.df[terms]
    labels = (_label(scorer, term) for term in vocabulary.strings(terms))
    return list(map(TermRow, labels, df.tolist(), scorer.scheme.idfs(df).tolist()))


def _label(scorer: Scorer, term: str) -> str:
    if not scorer.family.folds_accents:
        return term
    return f"{fold(term) if ' ' in term else term} ({scorer.family.name})"


def _keyword_blocks(keywords: Sequence[Keyword]) -> Iterator[Block]:
    top = max((keyword.score for keyword in keywords), default=0) or 1
    rows: list[Row] = [
        (term, str(df), Styled(number(score), shade=score / top), f"{share:.1%}")
        for term, score, share, df in keywords
    ]
    yield Table(["term", "df", "weight", "share"], rows, shading="bars" if rows else "")
