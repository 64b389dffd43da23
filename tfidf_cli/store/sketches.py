"""Where terms may be within a long text, so that a snippet or a phrase reads only those places.

The text is cut into *stretches* of a few kilobytes, and each has a Bloom filter of its keys: its
syllables, and its syllables and pairs without accents. A filter has all the keys of its stretch,
and seems to have about one other key in 200.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Array, Flags, Ints, bounds_of
from tfidf_cli.store.arrayfile import ArrayFile, Column

LONG_TEXT = 256 << 10  # bytes; a shorter one has no sketch, as it is quick to read whole
STRETCH_BYTES = 8 << 10
OVERLAP = 512  # a stretch runs on into the next one for at least this many bytes

_FILTER_BYTES = 3 << 10
_BITS_A_KEY = 5
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Stretch(NamedTuple):
    start: int  # in the text's bytes
    stop: int
    lines_before: int


class NewSketch(NamedTuple):
    stretches: list[Stretch]
    filters: Array  # a row of bytes for each stretch


def pair_keys(firsts: Ints, seconds: Ints) -> Ints:
    keys: Ints = firsts * _MIXER + seconds
    return keys


def filters_of(keys: Ints, stretch_of: Ints, stretch_count: int) -> Array:
    bits = np.zeros((stretch_count, 8 * _FILTER_BYTES), bool)
    bits.reshape(-1)[_bits_of(keys) + stretch_of * bits.shape[1]] = True
    return np.packbits(bits, axis=1, bitorder="little")


def _bits_of(keys: Ints) -> Ints:
    """A column of bits for each key, from the two halves of its hash."""
    low, high = keys.astype(np.uint32), (keys >> np.uint64(32)).astype(np.uint32)
    rounds = np.arange(_BITS_A_KEY, dtype=np.uint32)[:, np.newaxis]
    bits: Ints = (low + rounds * high).astype(np.intp) * (8 * _FILTER_BYTES) >> 32
    return bits


def arrays(sketches: Mapping[int, NewSketch]) -> dict[str, Array]:
    """Those of a segment, by row. The same byte of all filters is stored together."""
    if not sketches:
        return {}
    stretches = [stretch for sketch in sketches.values() for stretch in sketch.stretches]
    return {
        "sketches.rows": np.array(list(sketches)),
        "sketches.bounds": bounds_of([len(sketch.stretches) for sketch in sketches.values()]),
        "sketches.stretches": np.array(stretches, np.uint32),
        "sketches.filters": np.concatenate([own.filters for own in sketches.values()]).T.ravel(),
    }


class Sketch(NamedTuple):
    filters: Column
    first: int  # its first stretch among those of the file
    table: Ints  # a row for each of its stretches

    def stretches(self, places: Sequence[int] | Ints) -> list[Stretch]:
        return list(map(Stretch._make, self.table[np.asarray(places, np.intp)].tolist()))

    def may_have(self, keys: Ints) -> Flags:
        """The stretches that seem to have all of some keys."""
        places, shifts = np.divmod(_bits_of(keys).ravel(), 8)
        starts = places * (len(self.filters) // _FILTER_BYTES) + self.first
        rows = self.filters.slices(starts, starts + len(self.table))
        tested = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)
        bits = tested & (1 << shifts).astype(np.uint8)[:, np.newaxis]
        may_have: Flags = bits.min(axis=0) > 0
        return may_have


def sketches_in(file: ArrayFile) -> dict[int, Sketch]:
    """By row. A short text has none, and nor has any in postings that an older release built."""
    if "sketches.rows" not in file:
        return {}
    rows, bounds = (file.whole(f"sketches.{name}").tolist() for name in ("rows", "bounds"))
    table = file.whole("sketches.stretches")
    return {
        row: Sketch(file["sketches.filters"], start, table[start:stop])
        for row, start, stop in zip(rows, bounds, bounds[1:], strict=False)
    }
