"""The terms of one family under one scheme, with their impacts.

A document's score is the sum over the query's terms of `query weight × impact`. An impact is the
term's local weight in the document times its *scale*: its idf, its rarity boost and its family's
weight. Impacts do not depend on the query, so they are kept.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tfidf_cli.arrays import Floats, Ints
from tfidf_cli.cache import Cache, CacheTable
from tfidf_cli.query.families import Family
from tfidf_cli.search.scoring.statistics import FamilyStatistics
from tfidf_cli.search.scoring.term import DenseTerm, ListedTerm, Term
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.weighting.scheme import Counts, NewTexts, Scheme

_COMMON_SHARE = 1 / 12  # a term in this share of the documents is common,
FEWEST_COMMON = 2000  # if those are at least this many


class Scorer:
    """Weighs one family's terms and caches them. A term that no live document has is None."""

    def __init__(self, snapshot: Snapshot, family: Family, scheme: Scheme, cache: Cache) -> None:
        self.family, self.statistics = family, FamilyStatistics(snapshot, family)
        self.scheme = scheme.saturating_sooner(family.k1_factor).prepare(self.statistics)
        self.common_df = max(_COMMON_SHARE * snapshot.max_doc, FEWEST_COMMON)
        self.terms: CacheTable[str, Term | None] = cache.table()
        self.rivalled: set[str] = set()  # the keys of pairs that are stored with other accents
        self.nbytes = 48 * snapshot.max_doc  # of lengths and norms
        self._lists: CacheTable[str, ListedTerm] = cache.table()  # of dense terms
        self._scales: CacheTable[int, float] = cache.table()  # by df

    @property
    def rarity_exponent(self) -> float:
        return self.family.rarity_exponent if self.scheme.counts_idf_once else 0.0

    def new_texts(self, counts: Counts, lengths: Ints) -> NewTexts:
        return NewTexts(self.statistics.num_docs, self.statistics.mean_length, lengths, counts)

    def keep(self, terms: Sequence[Term]) -> None:
        for term in terms:
            self.terms[term.key] = term

    def dense(self, key: str, row: Ints) -> list[DenseTerm]:
        """Make a term from its count in every document. The list is empty if all counts are 0."""
        df, lists = int(np.count_nonzero(row)), {} if self.family.is_derived else self._lists
        return [DenseTerm(key, row, df, self.scales([df])[0], self.scheme, lists)] if df else []

    def listed(
        self, keys: Sequence[str], bounds: list[int], documents: Ints, counts: Ints
    ) -> list[ListedTerm]:
        """Make terms from their postings, laid end to end. Terms with no postings are left out."""
        held = [(key, a, b) for key, (a, b) in zip(keys, pairwise(bounds), strict=True) if a < b]
        if not held:
            return []
        df = [stop - start for _, start, stop in held]
        scales = self.scales(df)
        impacts = self.scheme.local_weights(counts, documents) * np.array(scales).repeat(df)
        totals = np.add.reduceat(counts, [start for _, start, _ in held], dtype=np.intp).tolist()
        return [
            ListedTerm(key, b - a, total, scale, documents[a:b], counts[a:b], impacts[a:b])
            for (key, a, b), total, scale in zip(held, totals, scales, strict=True)
        ]

    def scales(self, df: Sequence[int]) -> list[float]:
        if new := [count for count in df if count not in self._scales]:
            idf = self.scheme.idfs(np.array(new))
            scales: Floats = self.family.weight * idf**self.rarity_exponent * idf
            self._scales.update(zip(new, scales.tolist(), strict=True))
        return [self._scales[count] for count in df]
