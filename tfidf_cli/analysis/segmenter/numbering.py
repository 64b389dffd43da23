"""Dense ids for strings and packed integers, and membership tests, at array speed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import count, islice

import numpy as np

from tfidf_cli.arrays import Flags, Growing, Ints, locate

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_SLOTS_PER_KEY = 4
_NO_ID = -1
_WORTH_HASHING = 100  # keys


def slots_of(keys: Ints, table_size: int) -> Ints:
    """Fibonacci hashing of 64-bit keys into a table whose size is a power of two."""
    mixed: Ints = keys.view(np.uint64) * _GOLDEN_RATIO
    mixed >>= np.uint64(65 - table_size.bit_length())
    return mixed.view(np.intp)


def _table_size(key_count: int) -> int:
    return 1 << (_SLOTS_PER_KEY * max(key_count, 1)).bit_length()


class Numbering[Key: Hashable]:
    """Gives each distinct key the next id, from 0."""

    def __init__(self) -> None:
        self._ids: defaultdict[Key, int] = defaultdict(count().__next__)
        self.keys: list[Key] = []

    def number(self, keys: Iterable[Key]) -> Ints:
        ids = np.fromiter(map(self._ids.__getitem__, keys), np.intp)
        newest_first = list(islice(reversed(self._ids), len(self._ids) - len(self.keys)))
        self.keys += reversed(newest_first)
        return ids


class PackedNumbering:
    """Numbers 64-bit keys from 0, in a hash table that is probed for a whole array at once.

    Text repeats itself, and its commonest keys come first, so one probe answers nearly all.
    """

    def __init__(self) -> None:
        self._keys = Growing(np.int64)
        self._table: Ints = np.full(1, _NO_ID, np.int32)

    @property
    def keys(self) -> Ints:
        return self._keys.values

    def number(self, keys: Ints) -> Ints:
        if not len(self.keys):
            return self._probed(keys)
        ids = self._table.take(slots_of(keys, len(self._table))).astype(np.intp)
        # An empty slot leads to the last key, whose own slot is never empty.
        missed = (self.keys.take(ids) != keys).nonzero()[0]
        if len(missed):
            ids[missed] = self._probed(keys.take(missed))
        return ids

    def _probed(self, keys: Ints) -> Ints:
        """Number keys by linear probing: each moves on until it finds itself or an empty slot."""
        self._make_room(len(keys))
        ids, waiting = np.empty(len(keys), np.intp), np.arange(len(keys))
        slots = slots_of(keys, len(self._table))
        while len(keys):
            winners = self._winners(slots)
            self._table[slots.take(winners)] = len(self.keys) + np.arange(len(winners))
            self._keys.extend(keys.take(winners))
            ids[waiting] = found = self._table.take(slots)
            others = (self.keys.take(found) != keys).nonzero()[0]
            keys, waiting = keys.take(others), waiting.take(others)
            slots = (slots.take(others) + 1) % len(self._table)
        return ids

    def _winners(self, slots: Ints) -> Ints:
        """One of the places that want each empty slot. The caller must fill those slots."""
        wanting = (self._table.take(slots) == _NO_ID).nonzero()[0]
        wanted = slots.take(wanting)
        self._table[wanted] = wanting
        winners: Ints = wanting[self._table.take(wanted) == wanting]
        return winners

    def _make_room(self, more: int) -> None:
        if _SLOTS_PER_KEY * len(self.keys) + 2 * more <= len(self._table):
            return
        self._table = np.full(_table_size(2 * len(self.keys) + more // 2), _NO_ID, np.int32)
        ids, slots = np.arange(len(self.keys)), slots_of(self.keys, len(self._table))
        while len(ids):
            # The earliest, and so the commonest, is written last.
            empty = (self._table.take(slots) == _NO_ID).nonzero()[0][::-1]
            self._table[slots.take(empty)] = ids.take(empty)
            others = (self._table.take(slots) != ids).nonzero()[0]
            ids, slots = ids.take(others), (slots.take(others) + 1) % len(self._table)


class BulkNumbering(Numbering[str | bytes]):
    """A `Numbering` that is slower for few keys, but twice as quick beyond a processor's cache.

    It tells keys apart by their 64-bit hashes, as a lexicon does. The new keys of one call are
    numbered in no set order.
    """

    def __init__(self) -> None:
        super().__init__()
        self._hashes = PackedNumbering()

    def number(self, keys: Iterable[str | bytes]) -> Ints:
        given, known = list(keys), len(self.keys)
        hashes = np.fromiter(map(hash, given), np.int64, len(given))
        hashes += np.fromiter(map(len, given), np.int64, len(given))  # `ab` hashes as `扡` does
        ids = self._hashes.number(hashes)
        new = (ids >= known).nonzero()[0]
        examples = np.empty(len(self._hashes.keys) - known, np.intp)
        examples[ids.take(new) - known] = new
        self.keys += map(given.__getitem__, examples.tolist())
        return ids


class KeySet:
    """A fixed set of positive keys: one probe each, and a binary search for crowded slots."""

    _CROWDED, _VACANT = -1, -2

    def __init__(self, sorted_keys: Ints) -> None:
        self._keys = sorted_keys.astype(np.int64)

    @cached_property
    def _table(self) -> Ints:
        table = np.full(_table_size(len(self._keys)), self._VACANT, np.int64)
        slots = slots_of(self._keys, len(table))
        table[slots] = self._keys
        table[slots[table[slots] != self._keys]] = self._CROWDED
        return table

    def contains(self, keys: Ints) -> Flags:
        if len(keys) < _WORTH_HASHING:
            return locate(self._keys, keys)[1]
        occupants = self._table.take(slots_of(keys, len(self._table)))
        found: Flags = occupants == keys
        unsure = (occupants == self._CROWDED).nonzero()[0]
        found[unsure] = locate(self._keys, keys[unsure])[1]
        return found
