"""The parts of a TF-IDF weight. A new variant is one entry here.

Each entry holds its arithmetic and the text that `explain` prints for it. The names in braces are
the arithmetic's parameters: shown as symbols in a formula, and as numbers in a calculation.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats


class Formula(NamedTuple):
    text: str
    compute: Callable[..., Any]
    letter: str | None = None  # in SMART notation

    @property
    def parameters(self) -> tuple[str, ...]:
        code = self.compute.__code__
        return code.co_varnames[: code.co_argcount]

    def __call__(self, **available: Any) -> Floats:
        """Compute the formula, ignoring the arguments that it does not take."""
        code = self.compute.__code__
        if len(available) > code.co_argcount:
            available = {name: available[name] for name in self.parameters}
        values: Floats = self.compute(**available)
        return values

    def written(self, **symbols: str) -> str:
        defaults = {name: name.replace("_", " ") for name in self.parameters} | {"num_docs": "N"}
        return self.text.format_map(defaults | symbols)


# Functions of a term's count `f` > 0, and of the highest and the mean count in its text.
TF = {
    "raw": Formula("{f}", lambda f: f, "n"),
    "log": Formula("1 + {log}({f})", lambda f, log: 1 + log(f), "l"),
    "binary": Formula("1", lambda f: np.ones_like(f), "b"),
    "augmented": Formula("0.5 + 0.5 × {f} / {max_f}", lambda f, max_f: 0.5 + 0.5 * f / max_f, "a"),
    "log-average": Formula(
        "(1 + {log}({f})) / (1 + {log}({mean_f}))",
        lambda f, mean_f, log: (1 + log(f)) / (1 + log(mean_f)),
        "L",
    ),
}

# Functions of the number of documents, and of the number `df` > 0 that hold the term.
IDF = {
    "none": Formula("1", lambda df: np.ones(df.shape), "n"),
    "classic": Formula(
        "{log}({num_docs} / {df})", lambda num_docs, df, log: log(num_docs / df), "t"
    ),
    "probabilistic": Formula(
        "max(0, {log}(({num_docs} − {df}) / {df}))",
        lambda num_docs, df, log: log(np.maximum(1, (num_docs - df) / df)),
        "p",
    ),
    "smooth": Formula(
        "{log}(({num_docs} + 1) / ({df} + 1)) + 1",
        lambda num_docs, df, log: log((num_docs + 1) / (df + 1)) + 1,
    ),
}

# Functions of the sum of a text's squared weights. The result divides each weight.
NORM = {
    "none": Formula("1", lambda squares: np.ones_like(squares), "n"),
    "l2": Formula("√({squares})", lambda squares: np.sqrt(squares), "c"),
}
