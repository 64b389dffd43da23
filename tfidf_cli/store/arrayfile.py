"""Immutable files of named arrays, mapped into memory and verified as they are read.

    arrays | a checksum for each 8 KB of them | JSON directory | its size | checksum of the rest

Only the blocks that a reader touches are verified, so opening a file costs almost nothing and
damage still cannot give a wrong answer.
"""

import json
import os
import struct
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest as checksum

from tfidf_cli.arrays import Array, Ints, bounds_of, narrow
from tfidf_cli.errors import DamagedIndexError
from tfidf_cli.system.filesystem import mapped

_BLOCK = 1 << 13
_ALIGNMENT = 16
_NEAR = 32  # places that are searched first for the end of a range
_TRAILER = struct.Struct("<QQ")
# Checking one range, or one row among many, costs about as much as verifying this many bytes.
_WHOLE_PER_RANGE, _WHOLE_PER_ROW = 1 << 13, 1 << 9

# File names may hold undecodable bytes.
to_bytes: Callable[[str], bytes] = methodcaller("encode", "utf-8", "surrogatepass")


def write_private(path: Path, parts: Iterable[bytes | memoryview], durable: bool = True) -> None:
    """Create a file that only its owner can read. Every byte of an index passes through here."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.writelines(parts)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def write_arrays(path: Path, arrays: Mapping[str, Array], durable: bool = True) -> None:
    parts: list[bytes | memoryview] = []
    sums: list[int] = []
    directory, offset = {}, 0
    for name, array in arrays.items():
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        directory[name] = [array.dtype.str, array.shape, offset, len(sums)]
        sums += [checksum(data[at : at + _BLOCK]) for at in range(0, len(data), _BLOCK)]
        parts += [data, bytes(-len(data) % _ALIGNMENT)]
        offset += len(data) + len(parts[-1])
    header = json.dumps({"arrays": directory, "sums": [offset, len(sums)]}).encode()
    parts += [np.array(sums, "<u8").data, header, _TRAILER.pack(len(header), checksum(header))]
    write_private(path, parts, durable)


class ArrayFile:
    def __init__(self, path: Path, damage: DamagedIndexError) -> None:
        """Map a file. `damage` is what to raise when it is not as it was written.

        The error is copied first, or its traceback would keep this file mapped.
        """
        self.path, self._damage = path, damage
        try:
            self._data = mapped(path)
            size, expected = _TRAILER.unpack(self._data[-_TRAILER.size :])
        except FileNotFoundError, ValueError, struct.error:
            raise copy(damage) from None
        header = self._data[-_TRAILER.size - size : -_TRAILER.size] if size < 1 << 20 else b""
        if checksum(header) != expected:
            raise copy(damage)
        contents = json.loads(bytes(header))
        sums_at, sum_count = contents["sums"]
        if sums_at + 8 * sum_count + size + _TRAILER.size != len(self._data):
            raise copy(damage)
        self.size = len(self._data)
        self._directory: dict[str, Any] = contents["arrays"]
        self._sums = np.frombuffer(self._data, "<u8", sum_count, sums_at)
        self._columns: dict[str, Column] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._directory | self._columns)

    def __contains__(self, name: object) -> bool:
        return name in self._directory or name in self._columns

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            dtype, shape, offset, first_sum = self._directory[name]
            values: Array = np.ndarray(shape, dtype, self._data, offset)
            self._columns[name] = Column(values, self._sums[first_sum:], self._damage)
        return self._columns[name]

    def whole(self, name: str) -> Array:
        return self[name].whole()

    def supply(self, arrays: Mapping[str, Array]) -> None:
        """Add arrays from memory, which a file of an older format lacks."""
        for name, values in arrays.items():
            self._columns[name] = Column(values, self._sums, self._damage, is_sound=True)

    def strings(self) -> dict[str, Strings]:
        """All the file's lists of strings, by name."""
        return {name: Strings(self, name) for name in self if f"{name}.bounds" in self}

    def verify(self) -> None:
        for name, (_, _, offset, _) in self._directory.items():
            end = offset + self.whole(name).nbytes
            if any(self._data[end : end + -end % _ALIGNMENT]):  # the padding
                raise copy(self._damage)


class Column:
    """One array of a file. Every way to read it verifies what it returns."""

    def __init__(
        self, values: Array, sums: Ints, damage: DamagedIndexError, is_sound: bool = False
    ) -> None:
        self._values, self._sums, self._damage = values, sums, damage
        self._view = values.data  # single values and slices of it are far quicker than numpy's
        self._bytes = self._view.cast("B") if values.size else self._view
        self._per_block = _BLOCK // values.itemsize
        self._verified = set[int]()
        self._sound = is_sound
        self._spent = 0

    def __len__(self) -> int:
        return len(self._values)

    def whole(self) -> Array:
        if not self._sound:
            self._verify(self._blocks(0, self._values.size))
            self._sound, self._verified = True, set()
        return self._values

    def take(self, places: Ints) -> Array:
        if self._checks_in_parts(places.size):
            self._verify((places // self._per_block).ravel().tolist())
        return self._values.take(places)

    def part(self, start: int, stop: int) -> memoryview:
        if not self._sound:
            self._check(start, stop)
        return self._view[start:stop]

    def item(self, place: int) -> int:
        if not self._sound:
            self._check(place, place + 1)
        return self._view[place]

    def between(self, low: int, high: int) -> range:
        """The places of the values from `low` up to `high`, in a sorted column."""
        view = self._view
        start = stop = bisect_left(view, low)
        if start < len(view) and view[start] < high:
            stop = start + 1
            if stop < len(view) and view[stop] < high:  # most ranges are short
                is_near = stop + _NEAR < len(view) and view[stop + _NEAR] >= high
                stop = bisect_left(view, high, stop, stop + _NEAR if is_near else len(view))
        if not self._sound:  # an edge is right if the values on both its sides are
            self._check(max(start - 1, 0), min(stop + 1, len(view)))
        return range(start, stop)

    def search(self, keys: Array) -> Ints:
        """Where each key would be inserted in a sorted column, as `searchsorted` says."""
        places: Ints = self._values.searchsorted(keys.astype(self._values.dtype, copy=False))
        if self._checks_in_parts(len(keys)):
            neighbours = np.concatenate([np.maximum(places - 1, 0), places])
            self._verify((np.minimum(neighbours, len(self) - 1) // self._per_block).tolist())
        return places

    def _check(self, start: int, stop: int) -> None:
        if self._checks_in_parts(0):
            self._verify(self._blocks(start, stop))

    def _checks_in_parts(self, rows: int) -> bool:
        """Whether a read must verify its blocks. A small or much-used column is verified whole."""
        if self._sound:
            return False
        self._spent += _WHOLE_PER_RANGE + rows * _WHOLE_PER_ROW
        if self._values.nbytes <= self._spent:
            self.whole()
        return not self._sound

    def _blocks(self, start: int, stop: int) -> range:
        return range(start // self._per_block, -(-stop // self._per_block))

    def _verify(self, blocks: Iterable[int]) -> None:
        for block in blocks:
            if block not in self._verified:
                values = self._bytes[block * _BLOCK : (block + 1) * _BLOCK]
                if checksum(values) != self._sums.item(block):
                    raise copy(self._damage)
                self._verified.add(block)


class Strings:
    """A list of strings or blobs: `name` has their bytes, and `name.bounds` their offsets."""

    def __init__(self, file: ArrayFile, name: str) -> None:
        self._data, self._bounds = file[name], file[f"{name}.bounds"]

    @staticmethod
    def of_blobs(name: str, blobs: list[bytes]) -> dict[str, Array]:
        bounds = narrow(bounds_of(np.fromiter(map(len, blobs), np.intp)))
        return {name: np.frombuffer(b"".join(blobs), np.uint8), f"{name}.bounds": bounds}

    @staticmethod
    def of(name: str, strings: Iterable[str]) -> dict[str, Array]:
        return Strings.of_blobs(name, [to_bytes(string) for string in strings])

    @staticmethod
    def blanked(file: ArrayFile, name: str, rows: Ints) -> dict[str, Array]:
        """The arrays of a stored list with some rows, in ascending order, made empty."""
        data, bounds = file.whole(name), file.whole(f"{name}.bounds").astype(np.intp)
        starts, stops = [0, *bounds[rows + 1].tolist()], [*bounds[rows].tolist(), len(data)]
        sizes = np.diff(bounds)
        sizes[rows] = 0
        kept = np.concatenate([data[start:stop] for start, stop in zip(starts, stops, strict=True)])
        return {name: kept, f"{name}.bounds": narrow(bounds_of(sizes))}

    def blob(self, row: int) -> bytes:
        start, stop = self._bounds.part(row, row + 2)
        return self._data.part(start, stop).tobytes()

    def text(self, row: int) -> str:
        start, stop = self._bounds.part(row, row + 2)
        return str(self._data.part(start, stop), "utf-8", "surrogatepass")

    def blobs(self, rows: Ints) -> list[bytes]:
        return list(map(self.blob, rows.tolist()))

    def take(self, rows: Ints) -> list[str]:
        return list(map(self.text, rows.tolist()))

    def joined(self) -> str:
        """All the strings as one, each followed by a NUL. A NUL inside one becomes U+0001."""
        ends = self._bounds.whole()[1:].astype(np.intp)
        terminated = np.insert(np.maximum(self._data.whole(), 1), ends, 0)
        return terminated.tobytes().decode(errors="surrogatepass")

    def whole(self) -> list[str]:
        return self.joined().split("\0")[:-1]


def fingerprint(string: str) -> int:
    return checksum(to_bytes(string))


def fingerprints(strings: Iterable[str]) -> Ints:
    return checksums(map(to_bytes, strings))


def checksums(blobs: Iterable[bytes]) -> Ints:
    return np.fromiter(map(checksum, blobs), np.uint64)
