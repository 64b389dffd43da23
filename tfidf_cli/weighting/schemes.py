"""Schemes: how counts become weights.

Under every scheme a score is a sum over terms of three factors: the term's weight in the
query, its idf, and its *local* weight, which depends on the document alone.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from tfidf_cli.arrays import Array, Floats, Ints
from tfidf_cli.weighting.formulas import BM25_IDF, BM25_LENGTH, BM25_TF, IDF, NORM, TF


class Counts(NamedTuple):
    """Entries of a term × text table: each count, whose it is, and its term's df."""

    f: Ints
    texts: Ints
    df: Ints


class Profile(NamedTuple):
    """What a vector scheme must know about each whole text."""

    top: Floats  # its highest count
    mean: Floats  # its mean count
    norm: Floats


class Side(NamedTuple):
    """The tf, idf and norm of one side of a dot product."""

    tf: str
    idf: str
    norm: str
    log_base: float = math.e

    @property
    def letters(self) -> str | None:
        letters = [TF[self.tf].letter, IDF[self.idf].letter, NORM[self.norm].letter]
        return None if None in letters else "".join(map(str, letters))

    @property
    def log_name(self) -> str:
        return "ln" if self.log_base == math.e else f"log{self.log_base:g}"

    @property
    def reads_other_counts(self) -> bool:
        return "_f}" in TF[self.tf].text

    def log(self, values: Array) -> Floats:
        logs: Floats = np.log(values)
        return logs if self.log_base == math.e else logs / math.log(self.log_base)

    def idfs(self, documents: int, df: Ints) -> Floats:
        return IDF[self.idf].compute(documents, df, self.log)

    def tfs(self, f: Ints, texts: Ints, profile: Profile) -> Floats:
        top, mean = profile.top, profile.mean
        if self.reads_other_counts:
            top, mean = top.take(texts), mean.take(texts)
        return TF[self.tf].compute(f.astype(float), top, mean, self.log)

    def local(self, f: Ints, texts: Ints, profile: Profile) -> Floats:
        """tf over the norm. A vector of length 0 has only idfs of 0, so any divisor does."""
        return self.tfs(f, texts, profile) / np.where(profile.norm > 0, profile.norm, 1).take(texts)

    def profile(self, scan: Callable[[], Iterable[Counts]], size: int, documents: int) -> Profile:
        """Measure `size` texts, whose counts `scan` yields in parts."""
        top, total, distinct, squares = np.zeros((4, size))
        if self.reads_other_counts:
            for f, texts, _ in scan():
                np.maximum.at(top, texts, f.astype(float))
                total += np.bincount(texts, f, size)
                distinct += np.bincount(texts, minlength=size)
        profile = Profile(top, total / np.maximum(distinct, 1), squares)
        if self.norm != "none":
            for f, texts, df in scan():
                weights = self.tfs(f, texts, profile) * self.idfs(documents, df)
                squares += np.bincount(texts, weights * weights, size)
        return profile._replace(norm=NORM[self.norm].compute(squares))

    def weights(self, counts: Counts, size: int, documents: int) -> Floats:
        """The finished weights of texts whose every count is given."""
        profile = self.profile(lambda: [counts], size, documents)
        return self.local(counts.f, counts.texts, profile) * self.idfs(documents, counts.df)


class VectorScheme(NamedTuple):
    name: str
    document: Side
    query: Side

    def idfs(self, documents: int, df: Ints) -> Floats:
        return self.document.idfs(documents, df)

    def query_weights(self, counts: Counts, size: int, documents: int) -> Floats:
        return self.query.weights(counts, size, documents)

    def parts(self) -> dict[str, str]:
        """Each part by name, to print and to compare."""
        log = self.document.log_name
        texts = [
            {
                "tf": f"{side.tf}: {TF[side.tf].written(log=log)}",
                "idf": f"{side.idf}: {IDF[side.idf].written(log=log)}",
                "norm": side.norm,
            }
            for side in (self.document, self.query)
        ]
        differing = {f"query {part}": t for part, t in texts[1].items() if t != texts[0][part]}
        return texts[0] | differing


class Bm25(NamedTuple):
    name: str = "bm25"
    k1: float = 0.6
    b: float = 0.75

    def idfs(self, documents: int, df: Ints) -> Floats:
        return BM25_IDF.compute(documents, df, np.log)

    def query_weights(self, counts: Counts, size: int, documents: int) -> Floats:
        return np.ones(len(counts.f))  # a repeated term counts once

    def length_factors(self, lengths: Array, mean_length: float) -> Floats:
        return BM25_LENGTH.compute(self.b, lengths, mean_length or 1)

    def local(self, f: Ints, factors: Floats) -> Floats:
        return BM25_TF.compute(f.astype(float), self.k1, factors)

    def parts(self) -> dict[str, str]:
        return {
            "tf": f"saturated, k1 = {self.k1:g}",
            "idf": BM25_IDF.written(),
            "norm": f"by length, b = {self.b:g}",
        }


Scheme: TypeAlias = VectorScheme | Bm25
