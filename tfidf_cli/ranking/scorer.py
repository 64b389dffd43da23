"""The one piece of scoring code, which search, explain and the vector views all use.

A document's score is the sum over the query's terms of `multiplier × local weight`. The
multiplier holds everything that is the same for all documents.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, bounds_of, locate, owners, sizes_of
from tfidf_cli.ranking.families import Family, emphasis
from tfidf_cli.store.postings import Lists
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.store.vocabulary import Vocabulary
from tfidf_cli.text.analyzer import Terms
from tfidf_cli.weighting.schemes import Bm25, Counts, Profile, Scheme, VectorScheme

_CACHED_POSTINGS = 24_000_000  # at 12 bytes each
_CACHED_TERMS = 500_000


class Term:
    """A term's live postings, with its local weight in each document."""

    __slots__ = ("df", "documents", "local", "peak", "text")

    def __init__(self, text: str, documents: Ints, local: Floats, peak: float) -> None:
        self.text, self.documents, self.local, self.peak = text, documents, local, peak
        self.df = len(documents)

    def local_in(self, documents: Ints) -> Floats:
        places, found = locate(self.documents, documents.astype(self.documents.dtype))
        local: Floats = self.local[places] * found
        return local


class Weighted(NamedTuple):
    """The terms of a query that one family knows."""

    scorer: "Scorer"
    terms: list[Term]
    counts: Ints
    emphasis: Floats
    multipliers: Floats

    def local_in(self, documents: Ints) -> Floats:
        """A row for each term and a column for each document, with 0 where the term is absent."""
        rows = [term.local_in(documents) for term in self.terms]
        return np.array(rows).reshape(len(rows), len(documents))


class Scorer:
    """One family of terms under one scheme. It keeps the postings that it has read."""

    def __init__(self, snapshot: Snapshot, family: Family, scheme: Scheme) -> None:
        self.snapshot, self.family, self.scheme = snapshot, family, family.adapt(scheme)
        self._terms: dict[str, Term | None] = {}
        self._cached_postings = 0

    @cached_property
    def lengths(self) -> Ints:
        lengths: Ints = np.sum([self.snapshot.lengths(t) for t in self.family.tables], axis=0)
        return lengths

    @cached_property
    def mean_length(self) -> float:
        return float(self.lengths.sum()) / max(self.snapshot.count, 1)

    @cached_property
    def vocabularies(self) -> list[Vocabulary]:
        return [
            Vocabulary(self.snapshot, table, by_group=self.family.tolerant and table.of_pairs)
            for table in self.family.tables
        ]

    @cached_property
    def profile(self) -> Profile:
        """A vector scheme's measures of each document. They depend on every idf."""
        assert isinstance(self.scheme, VectorScheme)
        side, snapshot = self.scheme.document, self.snapshot

        def scan() -> Iterator[Counts]:
            for vocabulary in self.vocabularies:
                for terms, documents, counts in vocabulary.scan():
                    yield Counts(counts, documents, vocabulary.df.take(terms))

        key = repr((self.family.tables, self.family.tolerant, side))
        stored = snapshot.cached(
            key, lambda: side.profile(scan, snapshot.size, snapshot.count)._asdict()
        )
        return Profile(*map(stored, Profile._fields))

    @cached_property
    def length_factors(self) -> Floats:
        assert isinstance(self.scheme, Bm25)
        return self.scheme.length_factors(self.lengths, self.mean_length)

    def idfs(self, df: Ints) -> Floats:
        return self.scheme.idfs(self.snapshot.count, df)

    def local(self, counts: Ints, documents: Ints) -> Floats:
        if isinstance(self.scheme, Bm25):
            return self.scheme.local(counts, self.length_factors.take(documents))
        return self.scheme.document.local(counts, documents, self.profile)

    def read(self, terms: Sequence[str]) -> Iterator[tuple[list[str], Lists]]:
        """The postings of those terms that the store knows, in groups."""
        for table in self.family.tables:
            if own := [term for term in terms if (" " in term) == table.of_pairs]:
                for places, lists in self.snapshot.postings(table, self.family.wanted(table, own)):
                    yield [own[place] for place in places.tolist()], lists

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """The df of those terms that some live document holds."""
        return {
            text: df
            for texts, lists in self.read(terms)
            for text, df in zip(texts, sizes_of(lists.bounds).tolist(), strict=True)
            if df
        }

    def counts(self, terms: Sequence[str], documents: Ints) -> Ints:
        """A row for each term and a column for each document."""
        rows = dict.fromkeys(terms, np.zeros(len(documents), np.intp))
        for texts, lists in self.read(terms):
            for text, (start, stop) in zip(texts, pairwise(lists.bounds.tolist()), strict=True):
                if start < stop:
                    places, found = locate(lists.documents[start:stop], documents)
                    rows[text] = lists.counts[start:stop][places] * found
        return np.array(list(rows.values()), np.intp).reshape(len(rows), len(documents))

    def weigh(self, queries: Sequence[Terms], fillers: Sequence[Terms]) -> list[Weighted]:
        """Weight many queries at once. `fillers` are their parts that only ask."""
        counted = [Counter(self.family.terms(query)) for query in queries]
        texts = list(chain.from_iterable(counted))
        self._load(texts)
        found = list(map(self._terms.__getitem__, texts))
        known = np.fromiter(map(bool, found), bool).nonzero()[0]
        terms = list(filter(None, found))

        bounds = known.searchsorted(bounds_of(list(map(len, counted))))
        f = np.fromiter(chain.from_iterable(map(Counter.values, counted)), np.intp)[known]
        df = np.array([term.df for term in terms], np.intp)
        idf = self.idfs(df)
        stress = emphasis(self.family, self.scheme, idf, self._only_ask(counted, fillers)[known])
        counts = Counts(f, owners(bounds), df)
        weights = self.scheme.query_weights(counts, len(queries), self.snapshot.count)
        multipliers = self.family.weight * stress * weights * idf
        spans = (slice(*span) for span in pairwise(bounds.tolist()))
        return [Weighted(self, terms[at], f[at], stress[at], multipliers[at]) for at in spans]

    def _only_ask(self, counted: list[Counter[str]], fillers: Sequence[Terms]) -> Flags:
        """For each term of each query, whether all its occurrences are fillers."""
        bounds = bounds_of(list(map(len, counted)))
        flags = np.zeros(bounds[-1], bool)
        for counts, filler, start in zip(counted, fillers, bounds.tolist(), strict=False):
            if filler.syllables:
                asking, order = self.family.terms(filler), list(counts)
                for term in asking:
                    if asking.count(term) == counts[term]:
                        flags[start + order.index(term)] = True
        return flags

    def _load(self, texts: list[str]) -> None:
        if self._cached_postings > _CACHED_POSTINGS or len(self._terms) > _CACHED_TERMS:
            self._terms, self._cached_postings = {}, 0
        loaded: dict[str, Term | None] = dict.fromkeys(t for t in texts if t not in self._terms)
        for group, lists in self.read(list(loaded)):
            held = sizes_of(lists.bounds) > 0
            starts, stops = lists.bounds[:-1][held], lists.bounds[1:][held]
            documents, local = (
                lists.documents.astype(np.int32),
                self.local(lists.counts, lists.documents),
            )
            peaks = np.maximum.reduceat(local, starts).tolist()
            for text, start, stop, peak in zip(
                compress(group, held), starts.tolist(), stops.tolist(), peaks, strict=True
            ):
                loaded[text] = Term(text, documents[start:stop], local[start:stop], peak)
            self._cached_postings += len(documents)
        self._terms |= loaded
