"""The one piece of scoring code, which search, explain and the vector views all use.

A document's score is the sum over the query's terms of `query weight × impact`. An impact is the
term's local weight in the document times its *scale*: its idf and its family's weight. Impacts do
not depend on the query, so they are kept.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, compress, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, bounds_of, owners, sizes_of
from tfidf_cli.query.families import QUESTION_BOOST, Family
from tfidf_cli.search.term import Local, Term
from tfidf_cli.store.postings import PostingLists
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.store.vocabulary import Vocabulary
from tfidf_cli.text.analyzer import Terms
from tfidf_cli.weighting.schemes import Bm25, Counts, Profile, Scheme, VectorScheme

COMMON_SHARE = 1 / 5  # a term in more of the documents than this is common,
FEWEST_COMMON = 500  # if those are at least this many
_CACHED_POSTINGS = 24_000_000
_CACHED_TERMS = 500_000


class WeightedQuery(NamedTuple):
    """The terms of a query that one family knows."""

    scorer: "Scorer"
    terms: list[Term]
    counts: list[int]
    is_filler: list[bool]
    weights: list[float]

    def breakdown(self, documents: Ints) -> tuple[Ints, Floats]:
        """Each term's count in each document, and what it adds there: a row for each term."""
        shape = (len(self.terms), len(documents))
        counts, scores = np.zeros(shape, np.intp), np.zeros(shape)
        for row, term in enumerate(self.terms):
            counts[row], scores[row] = term.find(documents)
        return counts, scores * np.array(self.weights)[:, np.newaxis]


class Scorer:
    """One family of terms under one scheme. It keeps the postings that it has read."""

    def __init__(self, snapshot: Snapshot, family: Family, scheme: Scheme) -> None:
        self.snapshot, self.family, self.scheme = snapshot, family, family.adapt(scheme)
        self.common_df = max(COMMON_SHARE * snapshot.max_doc, FEWEST_COMMON)
        self._terms: dict[str, Term | None] = {}
        self._cached_postings = 0

    @cached_property
    def lengths(self) -> Ints:
        lengths: Ints = np.sum([self.snapshot.lengths(t) for t in self.family.fields], axis=0)
        return lengths

    @cached_property
    def mean_length(self) -> float:
        return float(self.lengths.sum()) / max(self.snapshot.num_docs, 1)

    @cached_property
    def vocabularies(self) -> list[Vocabulary]:
        return [
            Vocabulary(self.snapshot, field, by_group=self.family.tolerant and field.of_pairs)
            for field in self.family.fields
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

        key = repr((self.family.fields, self.family.tolerant, side))
        stored = snapshot.cached(
            key, lambda: side.profile(scan, snapshot.max_doc, snapshot.num_docs)._asdict()
        )
        return Profile(*map(stored, Profile._fields))

    @cached_property
    def length_factors(self) -> Floats:
        assert isinstance(self.scheme, Bm25)
        return self.scheme.length_factors(self.lengths, self.mean_length)

    def idfs(self, df: Ints) -> Floats:
        return self.scheme.idfs(self.snapshot.num_docs, df)

    @cached_property
    def local(self) -> Local:
        if isinstance(scheme := self.scheme, Bm25):
            factors = self.length_factors
            return lambda counts, documents: scheme.local(counts, factors.take(documents))
        return partial(scheme.document.local, profile=self.profile)

    def read(self, terms: Sequence[str]) -> Iterator[tuple[list[str], PostingLists]]:
        """The postings of those terms that the store knows, in groups."""
        for field in self.family.fields:
            if own := [term for term in terms if (" " in term) == field.of_pairs]:
                for places, lists in self.snapshot.postings(field, self.family.wanted(field, own)):
                    yield [own[place] for place in places.tolist()], lists

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """The df of those terms that some live document holds."""
        loaded = (self._terms.get(text) for text in terms)
        frequencies = {term.text: term.df for term in loaded if term}
        for texts, lists in self.read([text for text in terms if text not in self._terms]):
            held = zip(texts, sizes_of(lists.bounds).tolist(), strict=True)
            frequencies |= {text: df for text, df in held if df}
        return frequencies

    def weigh(self, queries: Sequence[Terms], fillers: Sequence[Terms]) -> list[WeightedQuery]:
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
        is_filler = self._only_ask(counted, fillers)[known]
        counts = Counts(f, owners(bounds), df)
        weights = self.scheme.query_weights(counts, len(queries), self.snapshot.num_docs)
        weights[is_filler] *= QUESTION_BOOST
        columns: tuple[Any, ...] = terms, f.tolist(), is_filler.tolist(), weights.tolist()
        return [
            WeightedQuery(self, *(column[start:stop] for column in columns))
            for start, stop in pairwise(bounds.tolist())
        ]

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
            loaded |= {term.text: term for term in self._terms_of(group, lists)}
            self._cached_postings += len(lists.documents)
        self._terms |= loaded

    def _terms_of(self, texts: list[str], lists: PostingLists) -> list[Term]:
        held = sizes_of(lists.bounds) > 0
        starts, stops = lists.bounds[:-1][held], lists.bounds[1:][held]
        df, spans = stops - starts, list(map(slice, starts.tolist(), stops.tolist()))
        idf = self.idfs(df)
        scales = self.family.weight * self.family.rarity(self.scheme, idf) * idf
        impacts: Iterable[Floats | None] = repeat(None)
        if isinstance(self.scheme, Bm25) and (df > self.common_df).all():
            # Most of their impacts will never be needed, and BM25 has a ceiling.
            max_scores = scales * (self.scheme.k1 + 1)
        else:
            together = self.local(lists.counts, lists.documents) * scales.repeat(df)
            impacts, max_scores = (
                map(together.__getitem__, spans),
                np.maximum.reduceat(together, starts),
            )
        columns = (map(column.__getitem__, spans) for column in (lists.documents, lists.counts))
        known = compress(texts, held.tolist())
        return list(
            map(
                Term,
                known,
                *columns,
                repeat(self.local),
                scales.tolist(),
                max_scores.tolist(),
                impacts,
            )
        )
