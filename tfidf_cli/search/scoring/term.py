"""A term's live postings, and what it adds to each document's score: its *impacts*."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, narrow, values_at
from tfidf_cli.query.bags import text_of
from tfidf_cli.weighting.scheme import Scheme

MISTONED = "\1"  # before the key of a pair that is matched under another tone


class ListedTerm(NamedTuple):
    """A term that few documents have, as a list of them."""

    key: str
    df: int
    total: int  # of its counts
    scale: float  # an impact is the local weight times this
    documents: Ints
    counts: Ints
    impacts: Floats

    @property
    def nbytes(self) -> int:
        return self.documents.nbytes + self.counts.nbytes + self.impacts.nbytes

    def counts_in(self, documents: Ints) -> Ints:
        return values_at(self.documents, self.counts, documents)

    def is_in(self, documents: Flags) -> bool:
        return bool(documents.take(self.documents).any())

    def mark(self, holders: Flags) -> None:
        holders[self.documents] = True

    def add_to(self, scores: Floats, weight: float) -> None:
        np.add.at(scores, self.documents, self.impacts if weight == 1 else self.impacts * weight)


class DenseTerm:
    """A term that many documents have, as a count for every document.

    Most queries need its weight in only a few of them, so no other is worked out until asked for.
    """

    def __init__(
        self,
        key: str,
        row: Ints,
        df: int,
        scale: float,
        scheme: Scheme,
        lists: dict[str, ListedTerm],
    ) -> None:
        self.key, self.df, self.scale, self.row = key, df, scale, row
        self._scheme, self._lists = scheme, lists  # `lists` caches this term as a `ListedTerm`
        self.counts_in: Callable[[Ints], Ints] = row.take
        self.nbytes = row.nbytes

    @cached_property
    def total(self) -> int:
        fits = self.df << 8 * self.row.itemsize < 1 << 32  # narrower sums are quicker
        return int(self.row.sum(dtype=np.uint32 if fits else np.uint64))

    @cached_property
    def max_impact(self) -> float:
        bound = self._scheme.bound
        return float(self._listed().impacts.max()) if bound is None else self.scale * bound

    def is_in(self, documents: Flags) -> bool:
        return bool(np.logical_and(self.row, documents).any())

    def mark(self, holders: Flags) -> None:
        holders |= self.row > 0

    def add_to(self, scores: Floats, weight: float) -> None:
        if self.key not in self._lists:
            self._lists[self.key] = self._listed()
        self._lists[self.key].add_to(scores, weight)

    def _listed(self) -> ListedTerm:
        documents = (self.row > 0).nonzero()[0]
        counts = self.row.take(documents)
        impacts = self._scheme.local_weights(counts, documents) * self.scale
        return ListedTerm(self.key, self.df, self.total, self.scale, documents, counts, impacts)


type Term = ListedTerm | DenseTerm


def asked_key(term: Term) -> str:
    """Return a term's key in the query's bag, without the mark of a wrong tone."""
    return term.key.removeprefix(MISTONED)


def asked_text(term: Term) -> str:
    return text_of(asked_key(term))


def dense_row(documents: Ints, counts: Ints, size: int) -> Ints:
    """Return a count for every document. The counts of one that is listed twice are added up."""
    row = np.zeros(size, counts.dtype)
    row[documents] = counts
    if np.count_nonzero(row) < len(documents):
        row = np.zeros(size, np.uint32)
        np.add.at(row, documents, counts.astype(np.uint32))
        row = narrow(row)
    return row
