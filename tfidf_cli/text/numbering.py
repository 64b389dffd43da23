"""Dense ids for strings and packed integers, and membership tests, at array speed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count, islice
from typing import Generic, TypeVar

import numpy as np

from tfidf_cli.arrays import Flags, Ints, locate

Key = TypeVar("Key", bound=Hashable)

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_SLOTS_PER_KEY = 4
_REPEATS = 16  # of each new key in a batch, about
_VACANT = -2  # neither packed ids nor UTF-8 can give this key


def slots_of(keys: Ints, table_size: int) -> Ints:
    """Fibonacci hashing of 64-bit keys into a table whose size is a power of two."""
    mixed: Ints = keys.view(np.uint64) * _GOLDEN_RATIO
    mixed >>= np.uint64(65 - table_size.bit_length())
    return mixed.view(np.intp)


def _table_size(key_count: int) -> int:
    return 1 << (_SLOTS_PER_KEY * max(key_count, 1)).bit_length()


class Numbering(Generic[Key]):
    """Numbers keys from 0 in the order in which they are first seen."""

    def __init__(self, first: Iterable[Key] = ()) -> None:
        self._ids: defaultdict[Key, int] = defaultdict(count().__next__)
        self.keys: list[Key] = []
        self.number(first)

    def find(self, key: Key) -> int:
        """A key's id, or -1 if it has none."""
        return self._ids.get(key, -1)

    def number(self, keys: Iterable[Key]) -> Ints:
        ids = np.fromiter(map(self._ids.__getitem__, keys), np.intp)
        newest_first = list(islice(reversed(self._ids), len(self._ids) - len(self.keys)))
        self.keys += reversed(newest_first)
        return ids


class PackedNumbering(Numbering[int | bytes]):
    """A numbering that also takes arrays of 64-bit keys.

    Text repeats itself, so a direct-mapped cache answers nearly every key in a few array
    operations. Only the misses visit the dictionary.
    """

    def __init__(self) -> None:
        super().__init__()
        self._resize(1 << 10)

    def number_packed(self, keys: Ints) -> Ints:
        expected = len(self.keys) + len(keys) // _REPEATS
        if len(self._cached_keys) < _SLOTS_PER_KEY * expected:
            known = self._cached_keys != _VACANT
            cached_keys, cached_ids = self._cached_keys[known], self._cached_ids[known]
            self._resize(_table_size(2 * expected))
            slots = slots_of(cached_keys, len(self._cached_keys))  # a larger table keeps them apart
            self._cached_keys[slots], self._cached_ids[slots] = cached_keys, cached_ids
        slots = slots_of(keys, len(self._cached_keys))
        ids = self._cached_ids.take(slots).astype(np.intp)
        missed = (self._cached_keys.take(slots) != keys).nonzero()[0]
        if len(missed):
            ids[missed] = self._number_missed(keys[missed], slots[missed])
        return ids

    def _number_missed(self, keys: Ints, slots: Ints) -> Ints:
        """One of those that want a slot gets it, and answers for its own repeats."""
        places = np.arange(len(keys))
        self._cached_ids[slots] = places
        winners = self._cached_ids.take(slots)
        proxies = np.where(keys.take(winners) == keys, winners, places)
        asking, ids = (proxies == places).nonzero()[0], np.empty(len(keys), np.intp)
        ids[asking] = self.number(keys[asking].tolist())
        self._cached_keys[slots], self._cached_ids[slots] = keys.take(winners), ids.take(winners)
        return ids.take(proxies)

    def _resize(self, size: int) -> None:
        self._cached_keys: Ints = np.full(size, _VACANT, np.int64)
        self._cached_ids: Ints = np.empty(size, np.int32)


class KeySet:
    """A fixed set of positive keys: one probe each, and a binary search for crowded slots."""

    _CROWDED = -1

    def __init__(self, sorted_keys: Ints) -> None:
        self._keys = sorted_keys.astype(np.int64)
        self._table = np.full(_table_size(len(self._keys)), _VACANT, np.int64)
        slots = slots_of(self._keys, len(self._table))
        self._table[slots] = self._keys
        self._table[slots[self._table[slots] != self._keys]] = self._CROWDED

    def contains(self, keys: Ints) -> Flags:
        occupants = self._table.take(slots_of(keys, len(self._table)))
        found: Flags = occupants == keys
        unsure = (occupants == self._CROWDED).nonzero()[0]
        found[unsure] = locate(self._keys, keys[unsure])[1]
        return found
