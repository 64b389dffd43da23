"""Array idioms shared by every layer.

Lists of lists are kept flat: one array of values and one of *bounds*, where list `i` is
`values[bounds[i]:bounds[i + 1]]`.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]
type Ints = NDArray[Any]  # of any width: stored arrays are as narrow as their values allow
type Floats = NDArray[np.float64]
type Flags = NDArray[np.bool_]


class Growing:
    """An array that is extended many times, at a cost in proportion to what is added."""

    def __init__(self, dtype: type) -> None:
        self._buffer: Array = np.empty(0, dtype)
        self.values = self._buffer

    def extend(self, added: ArrayLike) -> None:
        start = len(self.values)
        stop = start + np.size(added)
        if stop > len(self._buffer):
            self._buffer = np.empty(2 * stop, self._buffer.dtype)
            self._buffer[:start] = self.values
        self._buffer[start:stop] = added
        self.values = self._buffer[:stop]


def bounds_of(sizes: ArrayLike) -> Ints:
    """Turn sizes `[2, 0, 3]` into bounds `[0, 2, 2, 5]`."""
    sizes = np.asarray(sizes)
    bounds = np.zeros(len(sizes) + 1, np.intp)
    np.add.accumulate(sizes, dtype=np.intp, out=bounds[1:])
    return bounds


def sizes_of(bounds: Ints) -> Ints:
    """Turn bounds `[0, 2, 2, 5]` into sizes `[2, 0, 3]`."""
    return bounds[1:] - bounds[:-1]


def owners(bounds: Ints) -> Ints:
    """The list that each value belongs to: bounds `[0, 2, 2, 5]` give `[0, 0, 2, 2, 2]`."""
    return np.arange(len(bounds) - 1).repeat(sizes_of(bounds))


def ranges(starts: Ints, bounds: Ints) -> Ints:
    """Concatenated ranges: list `i` of the result counts up from `starts[i]`."""
    positions: Ints = (starts - bounds[:-1]).repeat(sizes_of(bounds))
    positions += np.arange(bounds[-1])
    return positions


def run_bounds(values: Array) -> Ints:
    """The bounds of the runs of equal neighbours."""
    changes = np.ones(len(values) + 1, bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:-1])
    return changes.nonzero()[0]


def distinct(values: Ints) -> Ints:
    """The sorted distinct values, like `np.unique` but several times faster."""
    values = np.sort(values)
    return values.take(run_bounds(values)[:-1])


def locate(haystack: Ints, needles: Ints) -> tuple[Ints, Flags]:
    """Where each needle is in a sorted array, and whether it is there at all."""
    if not len(haystack):
        return np.zeros(len(needles), np.intp), np.zeros(len(needles), bool)
    places = haystack[:-1].searchsorted(needles)
    return places, haystack.take(places) == needles


def values_at(keys: Ints, values: Array, wanted: Ints) -> Array:
    """The value of each wanted key, or 0 where the sorted `keys` lack it."""
    if not len(keys):
        return np.zeros(len(wanted), np.intp)
    places, is_held = locate(keys, wanted)
    found: Array = values.take(places) * is_held
    return found


def among(values: Ints, others: Ints) -> Flags:
    """Whether each value is in `others`, like `np.isin` but much faster on 64-bit hashes."""
    return locate(np.sort(others), values)[1]


def join(parts: Iterable[Array], dtype: Any) -> Array:
    """Concatenate any number of arrays, even none."""
    return np.concatenate([np.empty(0, dtype), *parts], dtype=dtype, casting="unsafe")


def narrow(values: ArrayLike) -> Ints:
    """Non-negative integers in the smallest type that holds them."""
    values = np.asarray(values)
    return values.astype(np.min_scalar_type(int(values.max(initial=0))))


def batches(sizes: Iterable[int], limit: int) -> Iterator[slice]:
    """Cut a list into consecutive slices, closing each once its sizes reach the limit."""
    start = stop = total = 0
    for stop, size in enumerate(sizes, 1):
        total += size
        if total >= limit:
            yield slice(start, stop)
            start, total = stop, 0
    if start < stop:
        yield slice(start, stop)


def batched[Item](
    items: Iterable[Item], size_of: Callable[[Item], int], limit: int
) -> Iterator[list[Item]]:
    """Group a stream into lists whose sizes reach the limit, without reading ahead."""
    waiting: list[Item] = []

    def sizes() -> Iterator[int]:
        for item in items:
            waiting.append(item)
            yield size_of(item)

    for _ in batches(sizes(), limit):
        yield waiting.copy()
        waiting.clear()
