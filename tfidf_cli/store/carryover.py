"""What was worked out for an earlier commit, and still holds for its leading documents.

A commit mostly adds a small segment at the end. The segments before it keep their documents'
numbers and counts, though some of those documents may since have been deleted.
"""

from collections.abc import Iterable
from typing import NamedTuple

from tfidf_cli.arrays import Ints

_BYTES_AN_ENTRY = 400


class Carried(NamedTuple):
    limit: int  # it holds for the documents below this number
    arrays: tuple[Ints, ...]


class Carryover[Key]:
    def __init__(self) -> None:
        self._entries: dict[Key, Carried] = {}
        self.cached_bytes = 0

    def after_commit(
        self, newer: Iterable[tuple[Key, tuple[Ints, ...]]], unchanged: int
    ) -> Carryover[Key]:
        """With what has been worked out since, if only the first documents are `unchanged`."""
        later = Carryover[Key]()
        if unchanged:
            for key, entry in self._entries.items():
                is_cut = entry.limit > unchanged
                later._entries[key] = Carried(unchanged, entry.arrays) if is_cut else entry
            later.cached_bytes = self.cached_bytes
            for key, arrays in newer:
                later.take(key)
                later._entries[key] = Carried(unchanged, arrays)
                later.cached_bytes += _size(arrays)
        return later

    def take(self, key: Key) -> Carried | None:
        if entry := self._entries.pop(key, None):
            self.cached_bytes -= _size(entry.arrays)
        return entry


def _size(arrays: tuple[Ints, ...]) -> int:
    return _BYTES_AN_ENTRY + sum(array.nbytes for array in arrays)
