"""A score as a tree of named values, like Lucene's explanations but for many documents at once.

A value is a grid with a row for each query term and a column for each document. One that is the
same for all terms, or for all documents, has a single row or column.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tfidf_cli.weighting.formulas import Formula

TERM, DOCUMENT = "term", "document"
MEASURE, COUNT, SETTING, SHARE = ".3f", ".0f", "g", ".0%"  # how to print a value


class Value(NamedTuple):
    name: str
    grid: Any  # an array while it is worked out, and lists once it is `exported`
    per: tuple[str, ...] = ()  # which of TERM and DOCUMENT it varies by
    formula: str = ""  # with the names of its inputs in braces
    inputs: tuple[Value, ...] = ()
    style: str = MEASURE
    undefined: list[list[bool]] | None = None  # where 0 stands in, as for a division by zero

    def at(self, term: int, document: int) -> float:
        row = self.grid[term if TERM in self.per else 0]
        return float(row[document if DOCUMENT in self.per else 0])

    def walk(self) -> Iterator[Value]:
        yield self
        for value in self.inputs:
            yield from value.walk()

    def by_name(self) -> dict[str, Value]:
        return {value.name: value for value in self.walk()}

    def where(self, counts: Value) -> Value:
        """This value with 0 for each term that a document lacks, whatever the formula gives."""
        return self._replace(grid=np.where(counts.grid > 0, self.grid, 0.0), undefined=None)

    def exported(self) -> Value:
        inputs = tuple(value.exported() for value in self.inputs)
        return self._replace(grid=self.grid.tolist(), inputs=inputs)


class Step(NamedTuple):
    """One numbered part of an explanation. Each table lists the names of the values in it."""

    title: str
    tables: Sequence[Sequence[str]]
    formula_of: str = ""  # a value whose formula is written out under the title


class Calculation(NamedTuple):
    score: Value
    steps: list[Step]


def constant(name: str, number: ArrayLike, style: str = SETTING) -> Value:
    return Value(name, np.array(number, float).reshape(1, 1), style=style)


def per_term(name: str, numbers: ArrayLike, style: str = MEASURE) -> Value:
    return Value(name, np.array(numbers, float).reshape(-1, 1), (TERM,), style=style)


def per_document(name: str, numbers: ArrayLike, style: str = MEASURE) -> Value:
    return Value(name, np.array(numbers, float).reshape(1, -1), (DOCUMENT,), style=style)


def derived(name: str, formula: Formula, **available: Any) -> Value:
    """Apply a formula. An argument that is no `Value`, such as `log`, is shown as its `str`."""
    arguments = {key: available[key] for key in formula.parameters}
    inputs = {key: value for key, value in arguments.items() if isinstance(value, Value)}
    with np.errstate(divide="ignore", invalid="ignore"):
        grid = formula(**arguments | {key: value.grid for key, value in inputs.items()})
    symbols = {key: str(value) for key, value in arguments.items() if key not in inputs}
    symbols |= {key: f"{{{value.name}}}" for key, value in inputs.items()}
    is_finite = np.isfinite(grid)
    value = _node(
        name, np.where(is_finite, grid, 0.0), formula.written(**symbols), [*inputs.values()]
    )
    return value if is_finite.all() else value._replace(undefined=(~is_finite).tolist())


def product(name: str, *factors: Value | None) -> Value:
    given = [factor for factor in factors if factor]
    grid = reduce(np.multiply, (factor.grid for factor in given))
    return _node(name, grid, " × ".join(f"{{{factor.name}}}" for factor in given), given)


def total(name: str, addend: Value) -> Value:
    """A value that is the sum of `addend` over the terms."""
    per = tuple(axis for axis in addend.per if axis != TERM)
    return Value(name, addend.grid.sum(axis=0, keepdims=True), per, inputs=(addend,))


def _node(name: str, grid: Any, formula: str, inputs: list[Value]) -> Value:
    per = tuple(axis for axis in (TERM, DOCUMENT) if any(axis in value.per for value in inputs))
    return Value(name, grid, per, formula, tuple(inputs))
