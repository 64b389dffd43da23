"""From a query's terms to their postings and weights, for one family under one scheme.

A document's score is the sum over the query's terms of `query weight × impact`. An impact is the
term's local weight in the document times its *scale*: its idf, its rarity boost and its family's
weight. Impacts do not depend on the query, so they are kept.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, bounds_of, join, narrow, owners, sizes_of
from tfidf_cli.query.bags import Bags
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import AS_TYPED, Family
from tfidf_cli.search.statistics import FamilyStatistics
from tfidf_cli.search.term import DenseTerm, ListedTerm, Term, Weigher, dense_row
from tfidf_cli.store.postings import PostingLists
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text.spelling import has_accents
from tfidf_cli.weighting.scheme import Counts, NewTexts, Scheme

COMMON_SHARE = 1 / 12  # a term in this share of the documents is common,
FEWEST_COMMON = 2000  # if those are at least this many
_BYTES_A_TERM = 700


class WeightedQuery(NamedTuple):
    """The terms of a query that one family knows."""

    scorer: "Scorer"
    terms: list[Term]
    weights: list[float]  # with their boosts from the query


class Scorer:
    """It keeps the postings that it has read."""

    def __init__(self, snapshot: Snapshot, family: Family, scheme: Scheme) -> None:
        self.family, self.statistics = family, FamilyStatistics(snapshot, family)
        self.scheme = scheme.saturating_sooner(family.k1_factor).prepare(self.statistics)
        self.common_df = max(COMMON_SHARE * snapshot.max_doc, FEWEST_COMMON)
        self._dictionary = Dictionary(snapshot)
        self._terms: dict[str, Term | None] = {}
        self._max_doc = snapshot.max_doc
        self._weigher = Weigher(self.scheme.local_weights, self.scheme.bound)
        self._loaded_bytes = 48 * snapshot.max_doc  # for lengths and norms
        self._mistoned: dict[str, Term | None] = {}
        self._mistoned_ids: set[int] = set()

    @property
    def cached_bytes(self) -> int:
        return self._loaded_bytes + self._weigher.cached_bytes

    @property
    def rarity_exponent(self) -> float:
        return self.family.rarity_exponent if self.scheme.counts_idf_once else 0.0

    def new_texts(self, counts: Counts, lengths: Ints) -> NewTexts:
        return NewTexts(self.statistics.num_docs, self.statistics.mean_length, lengths, counts)

    def weigh(self, queries: Sequence[Bags], visible: Flags | None = None) -> list[WeightedQuery]:
        """All the queries' terms are put end to end, and weighted as one array."""
        bags = [query.bag(self.family) for query in queries]
        keys = [key for query in queries for key in query.keys(self.family)]
        found = self._derived(queries) if self.family.is_derived else self._stored(keys, visible)
        known = np.fromiter(map(bool, found), bool).nonzero()[0]
        terms = [term for term in found if term]

        bounds = known.searchsorted(bounds_of([len(bag.counts) for bag in bags]))
        f = np.fromiter(chain.from_iterable(bag.counts.values() for bag in bags), np.intp)
        boosts = np.fromiter(chain.from_iterable(bag.boosts.values() for bag in bags), float)
        counts = Counts(f[known], owners(bounds), np.array([term.df for term in terms], np.intp))
        lengths = np.bincount(counts.texts, counts.f, len(queries))
        weights = (
            self.scheme.query_weights(self.new_texts(counts, lengths)) * boosts[known]
        ).tolist()
        return [
            WeightedQuery(self, terms[start:stop], weights[start:stop])
            for start, stop in pairwise(bounds.tolist())
        ]

    def _derived(self, queries: Sequence[Bags]) -> Sequence[Term | None]:
        asked = [own for query in queries for own in query.expansions(self.family).values()]
        # Queries that have the same forms also have the very same arrays.
        distinct = {(own.term, id(own.documents)): own for own in asked}
        lists = PostingLists(
            bounds_of([len(own.documents) for own in distinct.values()]),
            join((own.documents for own in distinct.values()), np.intp),
            narrow(join((own.counts for own in distinct.values()), np.uint32)),
        )
        weigher = replace(self._weigher)  # these terms are not kept, so their bytes do not count
        terms = self._terms_of([text for text, _ in distinct], lists, weigher)
        place_of = {key: place for place, key in enumerate(distinct)}
        return [terms[place_of[own.term, id(own.documents)]] for own in asked]

    def _stored(self, keys: list[str], visible: Flags | None) -> Sequence[Term | None]:
        """A term that only hidden documents have is like one that the index lacks."""
        found = self._held(keys, self._terms, 0, visible)
        if self.family.folds_accents and self.family.fields[0].of_pairs:
            # A pair that no document has may be a compound with one wrong tone.
            places = [at for at, term in enumerate(found) if not term and has_accents(keys[at])]
            near = self._held([keys[at] for at in places], self._mistoned, 1, visible)
            for at, term in zip(places, near, strict=True):
                found[at] = term
        return found

    def is_mistoned(self, term: Term) -> bool:
        """Whether it is a pair that is matched under another tone."""
        return id(term) in self._mistoned_ids

    def _held(
        self, keys: list[str], known: dict[str, Term | None], misses: int, visible: Flags | None
    ) -> list[Term | None]:
        if new := [key for key in dict.fromkeys(keys) if key not in known]:
            known |= dict.fromkeys(new) | (terms := self._read(new, misses))
            self._loaded_bytes += _BYTES_A_TERM * len(new)
            self._mistoned_ids.update(map(id, terms.values()) if misses else ())
        found = [known[key] for key in keys]
        if visible is None:
            return found
        return [term if term and term.is_in(visible) else None for term in found]

    def _read(self, keys: list[str], misses: int) -> dict[str, Term]:
        terms: dict[str, Term] = {}
        for group, lists in self._dictionary.postings(self.family, keys, misses, self.common_df):
            texts = [key.replace(AS_TYPED, "") for key in group]
            found = self._terms_of(texts, lists, self._weigher)
            terms |= {group[at]: term for at, term in found.items()}
        self._loaded_bytes += sum(term.nbytes for term in terms.values())
        return terms

    def _terms_of(self, texts: list[str], lists: PostingLists, weigher: Weigher) -> dict[int, Term]:
        """Those that have any postings, by their places."""
        long = (sizes_of(lists.bounds) >= self.common_df).nonzero()[0].tolist()
        terms: dict[int, Term] = dict(self._dense(texts, lists, long, weigher)) if long else {}
        if len(long) < len(texts):
            terms.update(self._listed(texts, lists.without(long)))
        return terms

    def _dense(
        self, texts: list[str], lists: PostingLists, places: list[int], weigher: Weigher
    ) -> Iterator[tuple[int, DenseTerm]]:
        spans = [slice(*lists.bounds[at : at + 2]) for at in places]
        rows = [dense_row(lists.documents[own], lists.counts[own], self._max_doc) for own in spans]
        scales = self.scales(np.array([df for _, df in rows]))
        for at, (row, df), scale in zip(places, rows, scales.tolist(), strict=True):
            yield at, DenseTerm(texts[at], row, df, scale, weigher)

    def _listed(self, texts: list[str], lists: PostingLists) -> Iterator[tuple[int, ListedTerm]]:
        bounds, documents, counts = lists
        places = sizes_of(bounds).nonzero()[0]
        df = sizes_of(bounds)[places]
        scales = self.scales(df)
        impacts = self.scheme.local_weights(counts, documents) * scales.repeat(df)
        totals = np.add.reduceat(counts, bounds[places], dtype=np.intp) if len(places) else places
        columns = (own.tolist() for own in (places, bounds[places], df, totals, scales))
        for at, start, size, total, scale in zip(*columns, strict=True):
            span = slice(start, start + size)
            yield (
                at,
                ListedTerm(
                    texts[at], size, total, scale, documents[span], counts[span], impacts[span]
                ),
            )

    def scales(self, df: Ints) -> Floats:
        idf = self.scheme.idfs(df)
        scales: Floats = self.family.weight * idf**self.rarity_exponent * idf
        return scales
