"""The sparse document × term matrix, with scikit-learn's limits on the vocabulary."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

from tfidf_cli.arrays import Flags, Floats, Ints, bounds_of, join, owners
from tfidf_cli.errors import InputError, Option, UsageError
from tfidf_cli.report.blocks import Block
from tfidf_cli.report.formats import displayed
from tfidf_cli.search.searcher import Searcher, Variant
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.chunks import encode
from tfidf_cli.vectors.lookup import in_source_order
from tfidf_cli.vectors.view import matrix_blocks
from tfidf_cli.weighting.scheme import Counts, NewTexts

EXPORTED = ("matrix.npz", "vocabulary.json", "ids.json")


@displayed
class Matrix:
    """A fitted weighting: `values[row, column]` is that of `vocabulary[column]` in `ids[row]`."""

    def __init__(
        self,
        searcher: Searcher,
        variant: Variant,
        min_df: float,
        max_df: float,
        max_features: int | None,
    ) -> None:
        if variant.terms.is_blend:
            raise UsageError(
                "mixed is a sum of several vectors, not one matrix.",
                ["Use ", Option("terms", "words"), ", syllables or bigrams."],
            )
        (scorer,) = searcher.scorers(variant)
        self._family, self._scheme, self._model = scorer.family, variant.scheme, searcher.model
        self._size, self._mean_length = searcher.snapshot.num_docs, scorer.statistics.mean_length
        numbers = in_source_order(searcher.snapshot)
        self.ids: list[str] = searcher.snapshot.ids(numbers)

        vocabularies = scorer.statistics.vocabularies
        firsts = bounds_of([len(vocabulary) for vocabulary in vocabularies])
        parts = [
            ((terms + first).astype(np.int32), documents.astype(np.int32), counts)
            for vocabulary, first in zip(vocabularies, firsts, strict=False)
            for terms, documents, counts in vocabulary.scan()
        ]
        terms, documents, counts = (join((part[at] for part in parts), np.int32) for at in range(3))
        del parts
        df = join((vocabulary.df for vocabulary in vocabularies), np.intp)
        in_range = _in_range(df, self._size, min_df, max_df).nonzero()[0]
        strings = [
            string
            for vocabulary, first, stop in zip(vocabularies, firsts, firsts[1:], strict=False)
            for string in vocabulary.strings(
                in_range[(in_range >= first) & (in_range < stop)] - first
            )
        ]
        order = np.array(sorted(range(len(strings)), key=strings.__getitem__), np.intp)
        if max_features is not None:
            totals = df if self._scheme.ignores_repeats else np.bincount(terms, counts, len(df))
            order = order[np.sort((-totals[in_range[order]]).argsort(kind="stable")[:max_features])]
        self.vocabulary: list[str] = [strings[at] for at in order.tolist()]
        self._df = df[in_range[order]]
        self.idf: Floats = scorer.scheme.idfs(self._df)

        column_of = np.full(len(df), -1, np.int32)
        column_of[in_range[order]] = np.arange(len(order))
        row_of = np.zeros(searcher.snapshot.max_doc, np.int32)
        row_of[numbers] = np.arange(len(numbers))
        entries = (row_of.take(documents), column_of.take(terms), counts)
        self.values: sparse.csr_matrix = self._weighted(
            *entries, scorer.statistics.lengths[numbers]
        )

    def describe(self) -> Iterator[Block]:
        return matrix_blocks(self)

    def transform(self, texts: Iterable[str]) -> sparse.csr_matrix:
        """Weight new texts as documents, with the fitted vocabulary and idf."""
        if isinstance(texts, str):
            raise UsageError("transform takes a list of texts.", "Put the one text in a list.")
        analysed = Analyzer(self._model).terms(list(map(encode, texts)))
        terms = [self._family.counted_terms(text) for text in analysed]
        column_of = {term: column for column, term in enumerate(self.vocabulary)}
        columns = np.array([column_of.get(term, -1) for text in terms for term in text], np.intp)
        lengths = np.array(list(map(len, terms)), np.intp)
        return self._weighted(owners(bounds_of(lengths)), columns, np.ones_like(columns), lengths)

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write the files in `EXPORTED`. None may exist yet."""
        folder = Path(folder)
        check_export(folder)
        folder.mkdir(parents=True, exist_ok=True)
        values, vocabulary, ids = EXPORTED
        with TemporaryDirectory(dir=folder) as scratch:  # a full disk leaves no half of an export
            sparse.save_npz(Path(scratch, values), self.values, compressed=False)
            for name, strings in ((vocabulary, self.vocabulary), (ids, self.ids)):
                text = json.dumps(strings, ensure_ascii=False, indent=0)
                Path(scratch, name).write_text(text, "utf-8", errors="backslashreplace")
            return [Path(scratch, name).rename(folder / name) for name in EXPORTED]

    def _weighted(
        self, rows: Ints, columns: Ints, counts: Ints, lengths: Ints
    ) -> sparse.csr_matrix:
        """Repeated entries add up, and those in column -1 are dropped before the norm."""
        if not (kept := columns >= 0).all():
            rows, columns, counts = rows[kept], columns[kept], counts[kept]
        matrix = sparse.csr_matrix((counts, (rows, columns)), (len(lengths), len(self.vocabulary)))
        entries = Counts(matrix.data, owners(matrix.indptr), self._df.take(matrix.indices))
        matrix.data = self._scheme.weights(
            NewTexts(self._size, self._mean_length, lengths, entries)
        )
        matrix.eliminate_zeros()
        return matrix


def check_export(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file.", "Name a folder to export into.")
    if taken := [name for name in EXPORTED if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder} already has {', '.join(taken)}.", "Move those, or name another folder."
        )


def _in_range(df: Ints, size: int, min_df: float, max_df: float) -> Flags:
    """An integer counts documents, and a float is a share of them."""
    for name, limit in (("min_df", min_df), ("max_df", max_df)):
        if not (0 <= limit <= 1 if isinstance(limit, float) else limit >= 0):
            raise UsageError(
                [Option(name), f" cannot be {limit}."],
                "Give a number of documents, or a share from 0.0 to 1.0.",
            )
    low, high = (limit * size if isinstance(limit, float) else limit for limit in (min_df, max_df))
    kept: Flags = (df >= low) & (df <= high)
    if len(df) and not kept.any():
        raise UsageError(
            "No term is left.", ["Lower ", Option("min_df"), ", or raise ", Option("max_df"), "."]
        )
    return kept
