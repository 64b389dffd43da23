"""Documents as vectors: their heaviest terms, and the collection's own tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats, Ints
from tfidf_cli.results import Keyword
from tfidf_cli.search.scorer import Scorer
from tfidf_cli.search.searcher import Searcher, Variant
from tfidf_cli.store.postings import PAIRS, SYLLABLES, WORDS
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.store.vocabulary import Vocabulary
from tfidf_cli.text.analyzer import Terms
from tfidf_cli.text.spelling import fold
from tfidf_cli.weighting.schemes import Bm25, Counts

_WHOLE_TABLE_TERMS = 30
_TABLE_DOCUMENTS = 6
_TERMS_PER_DOCUMENT = 3


class TermRow(NamedTuple):
    term: str
    df: int
    idf: float


class Weights(NamedTuple):
    term: str
    df: int
    idf: float
    weights: list[float]  # in each of the table's documents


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


def in_source_order(snapshot: Snapshot) -> Ints:
    """The live documents by file name and line, whatever updates made the index."""
    files, numbers, file_of = snapshot.distinct_files
    file_ranks = np.argsort(sorted(range(len(files)), key=lambda at: files[at].name))
    return numbers[np.lexsort((snapshot.column("line")[numbers], file_ranks[file_of]))]


def text_keywords(searcher: Searcher, variant: Variant, text: Terms, k: int) -> list[Keyword]:
    rows = _text_weights(searcher, variant, text)
    return _keywords(rows, sum(weight for _, weight in rows), k)


def collection_keywords(searcher: Searcher, variant: Variant, k: int) -> list[Keyword]:
    """Terms by the sum of their weights over all documents."""
    rows: list[tuple[TermRow, float]] = []
    total = 0.0
    for scorer, vocabulary in _vocabularies(searcher, variant):
        sums = np.zeros(len(vocabulary))
        for terms, documents, counts in vocabulary.scan():
            np.add.at(sums, terms, scorer.local(counts, documents))
        sums *= scorer.idfs(vocabulary.df) * scorer.family.weight
        total += float(sums.sum())
        heaviest = _highest(sums, k)
        rows += zip(_rows(scorer, vocabulary, heaviest), sums[heaviest].tolist(), strict=True)
    return _keywords(rows, total, k)


def overview(searcher: Searcher, variant: Variant, chosen: Sequence[int], k: int) -> Overview:
    snapshot, parts = searcher.snapshot, list(_vocabularies(searcher, variant))
    commonest, rarest = (
        sorted(
            (row for s, v in parts for row in _rows(s, v, _highest(sign * v.df, k))),
            key=lambda row: (-sign * row.df, not row.term[0].isalpha(), row.term),
        )[:k]
        for sign in (1, -1)
    )
    documents = snapshot.documents(list(chosen) or in_source_order(snapshot)[:_TABLE_DOCUMENTS])
    texts = searcher.matcher.analyzer.terms([document.body for document in documents])
    columns = [dict(_text_weights(searcher, variant, text)) for text in texts]
    rows = list(dict.fromkeys(row for column in columns for row in column))
    is_whole = len(documents) == snapshot.num_docs and len(rows) <= _WHOLE_TABLE_TERMS
    if len(rows) > _WHOLE_TABLE_TERMS:
        heaviest = (sorted(c, key=lambda row: (-c[row], row.term)) for c in columns)
        each = max(_TERMS_PER_DOCUMENT, k // len(columns))
        rows = list(dict.fromkeys(row for ranked in heaviest for row in ranked[:each]))
    return Overview(
        scheme=variant.scheme.name,
        terms=variant.terms,
        parts=variant.scheme.parts(),
        collection_size=snapshot.num_docs,
        vocabulary_size=sum(len(vocabulary) for _, vocabulary in parts),
        mean_length=sum(scorer.mean_length for scorer in _body_scorers(searcher, variant)),
        commonest=commonest,
        rarest=rarest,
        ids=[document.id for document in documents],
        table=[Weights(*row, [column.get(row, 0.0) for column in columns]) for row in rows],
        is_whole=is_whole,
    )


def _text_weights(searcher: Searcher, variant: Variant, text: Terms) -> list[tuple[TermRow, float]]:
    """A text weighted as a document of the index, without the terms that the index lacks."""
    weighted: list[tuple[TermRow, float]] = []
    for scorer in _body_scorers(searcher, variant):
        counted = Counter(scorer.family.terms(text))
        frequencies = scorer.frequencies(list(counted))
        terms = [term for term in counted if term in frequencies]
        f, df = (np.array([table[term] for term in terms], int) for table in (counted, frequencies))
        scheme, idf = scorer.scheme, scorer.idfs(df)
        if isinstance(scheme, Bm25):
            factor = scheme.length_factors(np.array([counted.total()]), scorer.mean_length)
            weights = scheme.local(f, factor) * idf
        else:
            counts = Counts(f, np.zeros(len(f), int), df)
            weights = scheme.document.weights(counts, 1, searcher.snapshot.num_docs)
        rows = map(TermRow, (_label(scorer, term) for term in terms), df.tolist(), idf.tolist())
        weighted += zip(rows, (weights * scorer.family.weight).tolist(), strict=True)
    return weighted


def _keywords(rows: list[tuple[TermRow, float]], total: float, k: int) -> list[Keyword]:
    heaviest = sorted(rows, key=lambda pair: (-round(pair[1], 10), pair[0].term))[:k]
    return [
        Keyword(row.term, score, score / total if total else 0.0, row.df) for row, score in heaviest
    ]


def _body_scorers(searcher: Searcher, variant: Variant) -> list[Scorer]:
    """The opening and the title only repeat terms of the text."""
    return [s for s in searcher.scorers(variant) if s.family.fields[0] in (WORDS, SYLLABLES, PAIRS)]


def _vocabularies(searcher: Searcher, variant: Variant) -> Iterator[tuple[Scorer, Vocabulary]]:
    for scorer in _body_scorers(searcher, variant):
        for vocabulary in scorer.vocabularies:
            yield scorer, vocabulary


def _highest(values: Floats | Ints, k: int) -> Ints:
    """The best `k`, and enough of their ties to choose readable ones."""
    if len(values) <= k:
        return np.arange(len(values))
    cut = np.partition(values, -k)[-k]
    return np.append((values > cut).nonzero()[0], (values == cut).nonzero()[0][: 20 * k])


def _rows(scorer: Scorer, vocabulary: Vocabulary, terms: Ints) -> list[TermRow]:
    df = vocabulary.df[terms]
    labels = (_label(scorer, term) for term in vocabulary.strings(terms))
    return list(map(TermRow, labels, df.tolist(), scorer.idfs(df).tolist()))


def _label(scorer: Scorer, term: str) -> str:
    if not scorer.family.tolerant:
        return term
    return f"{fold(term) if ' ' in term else term} ({scorer.family.name})"
