"""Okapi BM25, with Lucene's idf."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import ClassVar, Self

import numpy as np

from tfidf_cli.arrays import Floats, Ints
from tfidf_cli.weighting.calculation import (
    COUNT,
    MEASURE,
    Calculation,
    Step,
    constant,
    derived,
    per_document,
    product,
    total,
)
from tfidf_cli.weighting.formulas import Formula
from tfidf_cli.weighting.scheme import Evidence, NewTexts, Scheme

_ENDLESS_COUNT = 2.0**40
_CALL_COST = 1000  # numpy's overhead for one call, in length factors computed in that time


@dataclass(frozen=True)
class Bm25(Scheme):
    names = ("bm25",)
    options = ("k1", "b")
    counts_idf_once = True
    weighs_queries = False

    idf: ClassVar[Formula] = Formula(
        "ln(1 + ({num_docs} − {df} + 0.5) / ({df} + 0.5))",
        lambda num_docs, df: np.log(1 + (num_docs - df + 0.5) / (df + 0.5)),
    )
    length_factor: ClassVar[Formula] = Formula(
        "1 − {b} + {b} × {length} / {mean_length}",
        lambda b, length, mean_length: 1 - b + b * length / mean_length,
    )
    saturation: ClassVar[Formula] = Formula(
        "{f} × ({k1} + 1) / ({f} + {k1} × {factor})",
        lambda f, k1, factor: f * (k1 + 1) / (f + k1 * factor),
    )

    k1: float = 0.6
    b: float = 0.75

    def saturating_sooner(self, factor: float) -> Self:
        return replace(self, k1=self.k1 * factor)

    def parts(self) -> dict[str, str]:
        return {
            "tf": f"saturated, k1 = {self.k1:g}",
            "idf": self.idf.written(),
            "norm": f"by length, b = {self.b:g}",
        }

    def idfs(self, df: Ints) -> Floats:
        return self.idf(num_docs=self.statistics.num_docs, df=df)

    def local_weights(self, f: Ints, texts: Ints) -> Floats:
        return self.saturation(f=f.astype(float), k1=self.k1, factor=self._factors(texts))

    def table_weights(self, f: Ints, texts: Ints, blocks: Sequence[tuple[Self, int]]) -> Floats:
        """Weigh a whole table at once, if the formula itself gives 0 for a count of 0."""
        # The formula might divide by 0, or a subclass might override it.
        if not (self.k1 > 0 and self.b < 1 and type(self) is Bm25):
            return super().table_weights(f, texts, blocks)
        heights = [height for _, height in blocks]
        k1 = np.array([[scheme.k1] for scheme, _ in blocks]).repeat(heights, axis=0)
        factors = np.array([scheme._factors(texts) for scheme, _ in blocks]).repeat(heights, axis=0)
        return self.saturation(f=f.astype(float), k1=k1, factor=factors)

    @property
    def bound(self) -> float:
        return float(self.saturation(f=_ENDLESS_COUNT, k1=self.k1, factor=0))

    def query_weights(self, queries: NewTexts) -> Floats:
        return np.ones(len(queries.counts.f))  # a repeated term counts once

    def explain(self, evidence: Evidence) -> Calculation:
        statistics = self.statistics
        num_docs = constant("N", statistics.num_docs, COUNT)
        idf = derived("idf", self.idf, num_docs=num_docs, df=evidence.df)
        factor = derived(
            "factor",
            self.length_factor,
            b=constant("b", self.b),
            length=per_document("length", statistics.lengths[evidence.documents], COUNT),
            mean_length=constant("mean length", statistics.mean_length or 1, MEASURE),
        )
        tf = derived("tf", self.saturation, f=evidence.f, k1=constant("k1", self.k1), factor=factor)
        score = total("sum", product("product", idf, tf.where(evidence.f), evidence.boost))
        steps = [
            Step(f"idf, with N = {statistics.num_docs}", [["df", "idf", "boost"]], "idf"),
            Step("Length factor", [["factor"]], "factor"),
            Step("Saturated tf, from the count f", [["tf"]], "tf"),
            Step("Contributions", [["product", "sum"]], "product"),
        ]
        return Calculation(score, steps)

    def _factors(self, texts: Ints) -> Floats:
        """The length factors of some texts. All are tabulated once enough have been asked for."""
        if "_all_factors" in vars(self) or next(self._calls) * _CALL_COST + 4 * len(texts) > len(
            self.statistics.lengths
        ):
            return self._all_factors.take(texts)
        return self._factors_of(self.statistics.lengths.take(texts))

    @cached_property
    def _calls(self) -> Iterator[int]:
        return count()

    @cached_property
    def _all_factors(self) -> Floats:
        return self._factors_of(self.statistics.lengths)

    def _factors_of(self, lengths: Ints) -> Floats:
        mean_length = self.statistics.mean_length or 1
        return self.length_factor(b=self.b, length=lengths, mean_length=mean_length)
