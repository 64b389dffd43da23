"""What a scheme is prepared from: one family of terms across one snapshot."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, reduce
from math import expm1

import numpy as np

from tfidf_cli.arrays import Array, Ints
from tfidf_cli.query.families import Family
from tfidf_cli.store.postings import SYLLABLES
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.store.stream import PASSAGE_SIZE
from tfidf_cli.store.vocabulary import Vocabulary
from tfidf_cli.weighting.scheme import Counts

_USUAL_PASSAGE = 110  # syllables
_BURSTS_AN_OCCURRENCE = 0.6


class FamilyStatistics:
    def __init__(self, snapshot: Snapshot, family: Family) -> None:
        self._snapshot, self._family = snapshot, family
        # A file that could not be read has terms only in the families that take its name.
        self.num_docs = snapshot.num_names if family.takes_headings else snapshot.num_docs

    @cached_property
    def lengths(self) -> Ints:
        if self._family.stop_words:
            size = self._snapshot.max_doc
            parts = (np.bincount(counts.texts, counts.f, size) for counts in self.scan())
            return sum(parts, np.zeros(size)).astype(np.int64)
        lengths: Ints = reduce(np.add, map(self._snapshot.inverted.lengths, self._family.fields))
        return lengths

    @cached_property
    def mean_length(self) -> float:
        return float(self.lengths.sum()) / max(self.num_docs, 1)

    @cached_property
    def vocabularies(self) -> list[Vocabulary]:
        return [
            Vocabulary(
                self._snapshot,
                field,
                self._family.folds_accents and field.of_pairs,
                self._family.stop_words,
            )
            for field in self._family.fields
        ]

    def scan(self) -> Iterator[Counts]:
        for vocabulary in self.vocabularies:
            for terms, documents, counts in vocabulary.scan():
                yield Counts(counts, documents, vocabulary.df.take(terms))

    def cached(
        self, key: str, compute: Callable[[], Mapping[str, Array]]
    ) -> Callable[[str], Array]:
        family = self._family
        terms = family.fields, family.folds_accents, *sorted(family.stop_words)
        return self._snapshot.cached(repr((*terms, key)), compute)


class PassageStatistics:
    """Estimates for a collection's passages, from the lengths and counts that postings have."""

    def __init__(self, snapshot: Snapshot) -> None:
        lengths = snapshot.inverted.lengths(SYLLABLES)
        total, passages = int(lengths.sum()), (lengths + (_USUAL_PASSAGE - 1)) // _USUAL_PASSAGE
        self.num_docs = max(int(passages.sum()), snapshot.num_docs, 1)
        self.mean_length = max(total / self.num_docs, 1)
        # Of all text, the share that lies beyond its document's first passage.
        beyond = total - int(np.minimum(lengths, PASSAGE_SIZE).sum())
        self.long_share = beyond / max(total, 1)

    def df(self, documents: int, occurrences: int) -> int:
        """Estimate how many passages have a term, if its occurrences come in small bursts."""
        total = self.num_docs
        hit = round(total * -expm1(-_BURSTS_AN_OCCURRENCE * occurrences / total))
        return min(documents, total) if documents > hit else hit
