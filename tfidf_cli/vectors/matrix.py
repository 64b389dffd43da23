"""The sparse document × term matrix of an index."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse

from tfidf_cli.arrays import Floats, Ints, bounds_of, join
from tfidf_cli.errors import InputError
from tfidf_cli.report.blocks import Block, Line, Styled, hint, weight_table
from tfidf_cli.report.formats import displayed
from tfidf_cli.report.text import count
from tfidf_cli.search.searcher import Searcher, Variant
from tfidf_cli.vectors.fitted import Fitted, Limits, choose_terms, only_family
from tfidf_cli.vectors.similar import in_source_order

_CORNER_DOCUMENTS, _CORNER_TERMS = 6, 30
_EXPORTED = ("matrix.npz", "vocabulary.json", "ids.json")


@displayed
class Matrix:
    """An index's weights: `values[row, column]` is that of `vocabulary[column]` in `ids[row]`."""

    def __init__(self, searcher: Searcher, variant: Variant, limits: Limits) -> None:
        family, num_docs = only_family(variant.terms), searcher.snapshot.num_docs
        (scorer,), self._model = searcher.scorers(variant), searcher.model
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
        if searcher.visible is not None:
            kept = searcher.visible.take(documents)
            terms, documents, counts = terms[kept], documents[kept], counts[kept]
            df *= np.bincount(terms, minlength=len(df)) > 0

        def spell(chosen: Ints) -> list[str]:
            return [
                string
                for vocabulary, first, stop in zip(vocabularies, firsts, firsts[1:], strict=False)
                for string in vocabulary.strings(
                    chosen[(chosen >= first) & (chosen < stop)] - first
                )
            ]

        counts_repeats = limits.max_features and not variant.scheme.ignores_repeats
        totals = np.bincount(terms, counts, len(df)) if counts_repeats else df
        chosen, columns = choose_terms(df, totals, num_docs, limits, spell)
        self._fitted = Fitted(
            family, variant.scheme, columns, df[chosen], num_docs, scorer.statistics.mean_length
        )
        self.vocabulary: list[str] = list(columns)
        self.idf: Floats = self._fitted.idf

        column_of = np.full(len(df), -1, np.int32)
        column_of[chosen] = np.arange(len(chosen))
        row_of = np.zeros(searcher.snapshot.max_doc, np.int32)
        row_of[numbers] = np.arange(len(numbers))
        entries = (row_of.take(documents), column_of.take(terms), counts)
        self.values: sparse.csr_matrix = self._fitted.weighted(
            *entries, scorer.statistics.lengths[numbers]
        )

    def describe(self) -> Iterator[Block]:
        return _matrix_blocks(self)

    def transform(self, texts: Iterable[str]) -> sparse.csr_matrix:
        """Weight new texts as documents, with the fitted vocabulary and idf."""
        return self._fitted.transform(texts, self._model)

    def save(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write `matrix.npz`, `vocabulary.json` and `ids.json`. None of them may exist yet."""
        folder = Path(folder)
        check_export(folder)
        folder.mkdir(parents=True, exist_ok=True)
        values, vocabulary, ids = _EXPORTED
        with TemporaryDirectory(dir=folder) as scratch:  # a full disk leaves no half of an export
            sparse.save_npz(Path(scratch, values), self.values, compressed=False)
            for name, strings in ((vocabulary, self.vocabulary), (ids, self.ids)):
                text = json.dumps(strings, ensure_ascii=False, indent=0)
                Path(scratch, name).write_text(text, "utf-8", errors="backslashreplace")
            return [Path(scratch, name).rename(folder / name) for name in _EXPORTED]


def check_export(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file.", "Name a folder to export into.")
    if taken := [name for name in _EXPORTED if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder} already has {', '.join(taken)}.", "Move those, or name another folder."
        )


def _matrix_blocks(matrix: Matrix) -> Iterator[Block]:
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
    yield from weight_table(matrix.ids[:_CORNER_DOCUMENTS], rows)
    if documents > _CORNER_DOCUMENTS or terms > _CORNER_TERMS:
        yield hint("These are the heaviest terms of the first documents.")
