"""A term's live postings, and what it adds to each document's score: its *impacts*."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from tfidf_cli.arrays import Floats, Ints, locate

Local: TypeAlias = Callable[[Ints, Ints], Floats]  # local weights, of counts and their documents

_LOOKUPS_BEFORE_DENSE = 6


class Term:
    def __init__(
        self,
        text: str,
        documents: Ints,
        counts: Ints,
        local: Local,
        scale: float,
        max_score: float,
        impacts: Floats | None,
    ) -> None:
        """An impact is the local weight times `scale`, and is at most `max_score`."""
        self.text, self.documents, self.counts, self.df = text, documents, counts, len(documents)
        self._local, self.scale, self.max_score, self._impacts = local, scale, max_score, impacts
        self._dense: Floats | None = None
        self._lookups = 0

    def add_to(self, scores: Floats, weight: float) -> None:
        if self._dense is not None:
            scores += self._dense if weight == 1 else self._dense * weight
            return
        if self._impacts is None:
            self._impacts = self._weigh(self.counts, self.documents)
        np.add.at(scores, self.documents, self._impacts if weight == 1 else self._impacts * weight)

    def impacts_in(self, documents: Ints, size: int) -> Floats:
        """For common terms: one that is asked for again and again becomes a dense row."""
        if self._dense is None:
            self._lookups += 1
            if self._lookups <= _LOOKUPS_BEFORE_DENSE:
                return self._look_up(documents)
            dense = np.zeros(size)
            self.add_to(dense, 1)
            self._dense, self._impacts = dense, None
        return self._dense.take(documents)

    def _look_up(self, documents: Ints) -> Floats:
        places, held = locate(self.documents, documents)
        if self._impacts is None:
            return np.where(held, self._weigh(self.counts[places], self.documents[places]), 0.0)
        return np.where(held, self._impacts[places], 0.0)

    def _weigh(self, counts: Ints, documents: Ints) -> Floats:
        return self._local(counts, documents) * self.scale
