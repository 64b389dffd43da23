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
        if key in self:
            self.take(key)
        self._cache.nbytes += _size_of(value)
        dict.__setitem__(self, key, value)  # `super()` is slower, and every new term comes here

    def take(self, key: Key) -> Value | None:
        """Remove an entry, and return its value if there was one."""
        if key in self:
            self._cache.nbytes -= _size_of(self[key])
        return self.pop(key, None)


def _size_of(value: object) -> int:
    """Estimate an entry's bytes from the `nbytes` of its value, or of the value's members."""
    nbytes: int = getattr(value, "nbytes", 0)
    if not nbytes and isinstance(value, (tuple, list)):
        for member in value:
            nbytes += getattr(member, "nbytes", 0)
    return _BYTES_PER_ENTRY + nbytes
