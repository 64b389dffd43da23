"""The parts of a TF-IDF weight. A new variant is one entry here.

Each entry holds its arithmetic and the text that `explain` prints for it. The names in braces
are shown as they are in a formula, and replaced by numbers in a calculation.
"""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from tfidf_cli.arrays import Array, Floats

Log: TypeAlias = Callable[[Array], Floats]
Function = TypeVar("Function")


class Formula(NamedTuple, Generic[Function]):
    letter: str | None  # in SMART notation
    text: str
    compute: Function

    def written(self, **values: str) -> str:
        return self.text.format_map(_Symbols(values))


class _Symbols(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return name.replace("_", " ")


# Of a term's count `f` > 0, the text's highest count and its mean count.
TF: dict[str, Formula[Callable[[Floats, Array, Array, Log], Floats]]] = {
    "raw": Formula("n", "{f}", lambda f, top, mean, log: f),
    "log": Formula("l", "1 + {log}({f})", lambda f, top, mean, log: 1 + log(f)),
    "binary": Formula("b", "1", lambda f, top, mean, log: np.ones_like(f)),
    "augmented": Formula(
        "a", "0.5 + 0.5 × {f} / {max_f}", lambda f, top, mean, log: 0.5 + 0.5 * f / top
    ),
    "log-average": Formula(
        "L",
        "(1 + {log}({f})) / (1 + {log}({mean_f}))",
        lambda f, top, mean, log: (1 + log(f)) / (1 + log(mean)),
    ),
}

# Of the number of documents `n`, and the number `df` > 0 that hold the term.
IDF: dict[str, Formula[Callable[[int, Array, Log], Floats]]] = {
    "none": Formula("n", "1", lambda n, df, log: np.ones(len(df))),
    "classic": Formula("t", "{log}({N} / {df})", lambda n, df, log: log(n / df)),
    "probabilistic": Formula(
        "p",
        "max(0, {log}(({N} − {df}) / {df}))",
        lambda n, df, log: log(np.maximum(1, (n - df) / df)),
    ),
    "smooth": Formula(
        None, "{log}(({N} + 1) / ({df} + 1)) + 1", lambda n, df, log: log((n + 1) / (df + 1)) + 1
    ),
}

# Of the sum of a text's squared weights. The result divides each weight.
NORM: dict[str, Formula[Callable[[Floats], Floats]]] = {
    "none": Formula("n", "1", np.ones_like),
    "l2": Formula("c", "√({sum_of_squares})", np.sqrt),
}

BM25_IDF: Formula[Callable[[int, Array, Log], Floats]] = Formula(
    None,
    "ln(1 + ({N} − {df} + 0.5) / ({df} + 0.5))",
    lambda n, df, log: np.log(1 + (n - df + 0.5) / (df + 0.5)),
)
BM25_LENGTH: Formula[Callable[[float, Array, float], Floats]] = Formula(
    None,
    "1 − {b} + {b} × {length} / {mean_length}",
    lambda b, length, mean_length: 1 - b + b * length / mean_length,
)
BM25_TF: Formula[Callable[[Floats, float, Floats], Floats]] = Formula(
    None,
    "{f} × ({k1} + 1) / ({f} + {k1} × {factor})",
    lambda f, k1, factor: f * (k1 + 1) / (f + k1 * factor),
)
