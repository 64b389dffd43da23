"""The cache of all that a searcher keeps between calls. The pool bounds its total size."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakValueDictionary

_BYTES_PER_ENTRY = 500  # a key, a few small objects and a slot, on the high side


class Cache:
    """Tables with one total size. None is trimmed: past the bound, all are emptied together."""

    def __init__(self) -> None:
        self.nbytes = 0
        self._tables = WeakValueDictionary[int, CacheTable[Any, Any]]()

    def table[Key, Value](
        self, entries: Mapping[Key, Value] | None = None
    ) -> CacheTable[Key, Value]:
        """A new table, which may start with some entries."""
        table = CacheTable[Key, Value](self)
        self._tables[id(table)] = table
        for key, value in (entries or {}).items():
            table[key] = value
        return table

    def clear(self) -> None:
        for table in list(self._tables.values()):
            table.clear()
        self.nbytes = 0


class CacheTable[Key, Value](dict[Key, Value]):
    """A dictionary that adds the size of each value assigned to it to its cache's total."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def __setitem__(self, key: Key, value: Value) -> None:
        self._cache.nbytes += _size_of(value) - (_size_of(self[key]) if key in self else 0)
        super().__setitem__(key, value)

    def take(self, key: Key) -> Value | None:
        """Remove an entry, and return its value if there was one."""
        if key in self:
            self._cache.nbytes -= _size_of(self[key])
        return self.pop(key, None)


def _size_of(value: object) -> int:
    """Estimate an entry's bytes from the `nbytes` of its value, or of the value's members."""
    if (nbytes := getattr(value, "nbytes", None)) is None:
        members = value if isinstance(value, tuple | list) else ()
        nbytes = sum([getattr(member, "nbytes", 0) for member in members])
    return _BYTES_PER_ENTRY + int(nbytes)
