"""A vocabulary with its statistics, which weighs any texts. Its limits are scikit-learn's."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tfidf_cli.analysis.analyzer import Analyzer, sentence_blocks
from tfidf_cli.analysis.segmenter.chunks import BLOCK_BYTES, Chunks, IdLists, encode
from tfidf_cli.analysis.segmenter.model import Model
from tfidf_cli.arrays import Flags, Floats, Ints, batched, join, owners, run_bounds, sizes_of
from tfidf_cli.errors import Option, UsageError
from tfidf_cli.query.families import Family, TermSet
from tfidf_cli.store.postings import Field
from tfidf_cli.weighting.scheme import Counts, NewTexts, Scheme

_ID_BITS = 31


class Limits(NamedTuple):
    """Which terms to keep. An integer df counts documents, and a float is a share of them."""

    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None


class Fitted(NamedTuple):
    family: Family
    scheme: Scheme
    columns: dict[str, int]  # in alphabetical order
    df: Ints
    num_docs: int
    mean_length: float

    @property
    def idf(self) -> Floats:
        statistics = self._statistics(np.empty(0, int), Counts(*[self.df] * 3))
        return self.scheme.prepare(statistics).idfs(self.df)

    def transform(self, texts: Iterable[str], model: Model) -> sparse.csr_matrix:
        return self.weigh(count_terms(checked(texts), self.family, model))

    def weigh(self, counted: TermCounts) -> sparse.csr_matrix:
        table = counted.counts.tocoo()
        column_of = np.array([self.columns.get(term, -1) for term in counted.terms], np.int32)
        lengths = np.bincount(table.row, table.data, table.shape[0]).astype(np.intp)
        return self.weighted(table.row, column_of[table.col], table.data, lengths)

    def weighted(self, rows: Ints, columns: Ints, counts: Ints, lengths: Ints) -> sparse.csr_matrix:
        """Turn counts into a matrix of weights. Those in column -1 are dropped before the norm."""
        if not (kept := columns >= 0).all():
            rows, columns, counts = rows[kept], columns[kept], counts[kept]
        matrix = sparse.csr_matrix((counts, (rows, columns)), (len(lengths), len(self.columns)))
        entries = Counts(matrix.data, owners(matrix.indptr), self.df.take(matrix.indices))
        matrix.data = self.scheme.weights(self._statistics(lengths, entries))
        matrix.eliminate_zeros()
        return matrix

    def _statistics(self, lengths: Ints, counts: Counts) -> NewTexts:
        return NewTexts(self.num_docs, self.mean_length, lengths, counts)


def only_family(terms: TermSet) -> Family:
    if terms.is_blend:
        raise UsageError(
            "mixed is a sum of several vectors, not one matrix.",
            ["Use ", Option("terms", "words"), ", syllables or bigrams."],
        )
    return terms.families[0]


def checked(texts: Iterable[str]) -> Iterable[str]:
    if isinstance(texts, str) or hasattr(texts, "columns"):
        raise UsageError(
            f"Expected a list of texts, and got one {type(texts).__name__}.",
            "Give a list, or one column.",
        )
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise UsageError(
                f"Text {number} is {text!r:.40}, which is no string.", "Use '' for a missing text."
            )
        yield text


def choose_terms(
    df: Ints, totals: Ints, num_docs: int, limits: Limits, spell: Callable[[Ints], list[str]]
) -> tuple[Ints, dict[str, int]]:
    """The terms within the limits, and their columns. `totals` say which are most frequent."""
    in_range = _in_range(df, num_docs, limits).nonzero()[0]
    strings = spell(in_range)
    order = np.array(sorted(range(len(strings)), key=strings.__getitem__), np.intp)
    if limits.max_features is not None:
        if limits.max_features < 1:
            raise UsageError(
                [Option("max_features"), f" cannot be {limits.max_features}."], "Give at least 1."
            )
        by_frequency = (-totals[in_range[order]]).argsort(kind="stable")
        order = order[np.sort(by_frequency[: limits.max_features])]
    return in_range[order], {strings[at]: column for column, at in enumerate(order.tolist())}


def _in_range(df: Ints, num_docs: int, limits: Limits) -> Flags:
    for name, limit in (("min_df", limits.min_df), ("max_df", limits.max_df)):
        if not (0 <= limit <= 1 if isinstance(limit, float) else limit >= 0):
            raise UsageError(
                [Option(name), f" cannot be {limit}."],
                "Give a number of documents, or a share from 0.0 to 1.0.",
            )
    low, high = (
        limit * num_docs if isinstance(limit, float) else limit
        for limit in (limits.min_df, limits.max_df)
    )
    kept: Flags = (df >= max(low, 1)) & (df <= high)
    if df.any() and not kept.any():
        raise UsageError(
            "No term is left.", ["Lower ", Option("min_df"), ", or raise ", Option("max_df"), "."]
        )
    return kept


class TermCounts(NamedTuple):
    """`counts[text, term]` is how often `terms[term]` occurs. Stop words have no column."""

    counts: sparse.csr_matrix
    terms: list[str]


def count_terms(texts: Iterable[str], family: Family, model: Model) -> TermCounts:
    analyzer, text_count = Analyzer(model), 0
    rows, keys, counts = list[Ints](), list[Ints](), list[Ints]()
    numbered = (
        (at, block) for at, text in enumerate(texts) for block in sentence_blocks(encode(text))
    )
    for batch in batched(numbered, lambda numbered_block: len(numbered_block[1]), BLOCK_BYTES):
        numbers, blocks = zip(*batch, strict=True)
        chunks, text_count = analyzer.chunks(blocks, peels=True), numbers[-1] + 1
        for field in family.fields:
            ids, bounds = _occurrences(analyzer, chunks, field)
            # With a block's own numbering, a text and a term fit one integer, and sorting counts.
            distinct, ids = np.unique(ids, return_inverse=True) if field.of_pairs else (None, ids)
            entries = np.sort(np.array(numbers)[owners(bounds)] << _ID_BITS | ids)
            runs = run_bounds(entries)
            entry_rows, entry_ids = np.divmod(entries[runs[:-1]], 1 << _ID_BITS)
            rows.append(entry_rows.astype(np.int32))
            keys.append(entry_ids if distinct is None else distinct[entry_ids])
            counts.append(sizes_of(runs).astype(np.int32))

    distinct, columns = np.unique(join(keys, np.int64), return_inverse=True)
    firsts, seconds = (half.tolist() for half in np.divmod(distinct, 1 << _ID_BITS))
    strings = analyzer.strings
    terms = [
        f"{strings[first]} {strings[second]}" if first else strings[second]
        for first, second in zip(firsts, seconds, strict=True)
    ]
    table = sparse.csr_matrix(
        (join(counts, np.int32), (join(rows, np.int32), columns)), (text_count, len(terms))
    )
    if not family.stop_words:
        return TermCounts(table, terms)
    kept = [column for column, term in enumerate(terms) if not family.stops(term)]
    return TermCounts(table[:, kept], [terms[column] for column in kept])


def _occurrences(analyzer: Analyzer, chunks: Chunks, field: Field) -> IdLists:
    """The ids of a field's terms, by text. A pair's id packs its two syllables' ids, never 0."""
    if field.unit == "word":
        return analyzer.words(chunks)
    syllables = analyzer.syllables(chunks)
    ids, bounds, paired = syllables.ids, syllables.bounds, syllables.paired
    if field.of_pairs:
        return IdLists(ids << _ID_BITS | np.roll(ids, -1), bounds).keep(paired.nonzero()[0])
    return IdLists(ids, bounds)
