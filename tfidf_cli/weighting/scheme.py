"""What every weighting scheme offers. Nothing outside this package asks which one it has.

Under every scheme, a score is a sum over terms of three factors: the term's weight in the query,
its idf, and its *local* weight, which depends on the document alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from tfidf_cli.arrays import Array, Floats, Ints
from tfidf_cli.weighting.calculation import Calculation, Value

SCHEMES: list[type[Scheme]] = []  # every subclass, as it is defined


class Counts(NamedTuple):
    """Entries of a term × text table: each count, the text that it is in, and its term's df."""

    f: Ints
    texts: Ints
    df: Ints


class Statistics(Protocol):
    """What a scheme may know of a collection, and of the texts that it is to weigh."""

    @property
    def num_docs(self) -> int: ...

    @property
    def mean_length(self) -> float: ...

    @property
    def lengths(self) -> Ints: ...

    def scan(self) -> Iterable[Counts]:
        """Every count of every text, in parts."""

    def cached(
        self, key: str, compute: Callable[[], Mapping[str, Array]]
    ) -> Callable[[str], Array]:
        """Compute arrays that take a scan, or reuse them. Return a look-up of them by name."""


class NewTexts(NamedTuple):
    """The statistics of texts from outside a collection, such as queries."""

    num_docs: int
    mean_length: float
    lengths: Ints
    counts: Counts

    def scan(self) -> Iterable[Counts]:
        return [self.counts]

    def cached(
        self, key: str, compute: Callable[[], Mapping[str, Array]]
    ) -> Callable[[str], Array]:
        return compute().__getitem__


class Evidence(NamedTuple):
    """The counts that a scheme explains: those of a query's known terms in some documents."""

    documents: Ints
    f: Value
    df: Value
    query_f: Value
    boost: Value | None


@dataclass(frozen=True)
class Scheme(ABC):
    """A weighting scheme. A subclass that sets `names` becomes a value of `--scheme` everywhere."""

    names: ClassVar[tuple[str, ...]] = ()
    options: ClassVar[tuple[str, ...]] = ()  # the options that change a part of the scheme
    counts_idf_once: ClassVar[bool] = False  # a dot product has it on both sides
    weighs_queries: ClassVar[bool] = True  # or else each distinct term of a query weighs 1

    name: str
    _statistics: Statistics | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __init_subclass__(cls) -> None:
        SCHEMES.append(cls)

    @classmethod
    def named(cls, name: str) -> Self | None:
        return cls(name.lower()) if name.lower() in cls.names else None

    def changed(self, name: str, **options: Any) -> Self:
        return replace(self, name=name, **options)

    def saturating_sooner(self, factor: float) -> Self:
        """A copy for terms whose repeats say little. A scheme that never saturates stays as is."""
        return self

    @property
    def ignores_repeats(self) -> bool:
        return False

    @abstractmethod
    def parts(self) -> dict[str, str]:
        """The scheme's tf, idf and norm in words, to print and to compare."""

    def prepare(self, statistics: Statistics) -> Self:
        """A copy bound to a collection's statistics, which the methods below need."""
        return replace(self, _statistics=statistics)

    @property
    def statistics(self) -> Statistics:
        assert self._statistics is not None, "prepare the scheme first"
        return self._statistics

    @abstractmethod
    def idfs(self, df: Ints) -> Floats: ...

    @abstractmethod
    def local_weights(self, f: Ints, texts: Ints) -> Floats: ...

    def table_weights(self, f: Ints, texts: Ints, blocks: Sequence[tuple[Self, int]]) -> Floats:
        """The local weights of a table with a column for each text. A count of 0 weighs 0.

        Its rows come in blocks, each with a prepared scheme of this kind and a number of rows.
        """
        weights, stop = np.zeros(f.shape), 0
        for scheme, height in blocks:
            start, stop = stop, stop + height
            rows, columns = f[start:stop].nonzero()
            rows += start
            weights[rows, columns] = scheme.local_weights(f[rows, columns], texts.take(columns))
        return weights

    @property
    def bound(self) -> float | None:
        """An upper bound on the local weights, if one is known without computing them."""
        return None

    @abstractmethod
    def query_weights(self, queries: NewTexts) -> Floats: ...

    def weights(self, texts: NewTexts) -> Floats:
        """The weights of new texts as documents. The scheme need not be prepared."""
        f, owners, df = texts.counts
        prepared = self.prepare(texts)
        return prepared.local_weights(f, owners) * prepared.idfs(df)

    @abstractmethod
    def explain(self, evidence: Evidence) -> Calculation:
        """The score as a tree, with values named `idf`, `tf`, `product` and `length` in it."""
