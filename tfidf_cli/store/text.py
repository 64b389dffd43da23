"""A document's text as blocks that are compressed apart, so that a passage can be read alone.

    text     a zstd frame for each 32 KB of the UTF-8 text, one after another
    blocks   three 32-bit numbers for each block but the first: where it starts in `text`, where
             it starts in the decompressed text, and one that is not used

Both are a blob for each document, in a documents file.
"""

import threading
from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import zstandard

from tfidf_cli.store.arrayfile import Column

_ROW = np.dtype(("<u4", 3))  # of `blocks`
_BLOCK_BYTES = 32 << 10


class _Local(threading.local):
    """A decompressor for each thread: they cannot share one, and it is slow to make.

    Making one takes as long as using it on a page.
    """

    def __init__(self) -> None:
        self.decompressor = zstandard.ZstdDecompressor()


_local = _Local()


def decompress(frame: bytes | memoryview) -> bytes:
    return _local.decompressor.decompress(frame)


def compress(text: bytes, compressor: zstandard.ZstdCompressor) -> tuple[bytes, bytes]:
    """The stored bytes of a text, and its table of blocks."""
    if len(text) <= _BLOCK_BYTES:
        return compressor.compress(text), b""
    offsets, view = range(0, len(text), _BLOCK_BYTES), memoryview(text)
    frames = [compressor.compress(view[offset : offset + _BLOCK_BYTES]) for offset in offsets]
    rows = np.zeros(len(frames) - 1, _ROW)
    rows[:, 0], rows[:, 1] = np.cumsum(list(map(len, frames[:-1]))), offsets[1:]
    return b"".join(frames), rows.tobytes()


class StoredText(NamedTuple):
    data: Column
    start: int
    stop: int
    table: bytes

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        """A range of the text's bytes. Only the blocks that hold it are decompressed."""
        if not self.table:
            return decompress(self.data.part(self.start, self.stop))[start:stop]
        cells = memoryview(self.table).cast("I")
        edges, offsets = [0, *cells[0::3], self.stop - self.start], [0, *cells[1::3]]
        first = bisect_right(offsets, start) - 1
        last = len(offsets) if stop is None else bisect_left(offsets, stop)
        frames = pairwise(self.start + edge for edge in edges[first : last + 1])
        text = b"".join([decompress(self.data.part(*frame)) for frame in frames])
        return text[start - offsets[first] : None if stop is None else stop - offsets[first]]
