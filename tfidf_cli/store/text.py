"""A document's text as blocks that are compressed apart, so that one can be read alone."""

import sys
import threading
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import zstandard

from tfidf_cli.store.arrayfile import Column
from tfidf_cli.store.sketches import Stretch

# A row for each block but the first: where it starts in the stored bytes and in the text, and how
# many line breaks come before it. Nothing reads that count, but it is part of the format.
_ROW = np.dtype(("<u4", 3))


class _Local(threading.local):
    """Making a decompressor takes as long as using it on a page, and threads cannot share one."""

    def __init__(self) -> None:
        self.decompressor = zstandard.ZstdDecompressor()


_local = _Local()


class Block(NamedTuple):
    text: bytes
    offset: int


def compress(blocks: Iterable[bytes], compressor: zstandard.ZstdCompressor) -> tuple[bytes, bytes]:
    """The stored bytes of a text, and its table of blocks."""
    frames: list[bytes] = []
    rows, stored, offset, lines, previous = [], 0, 0, 0, b""
    for block in blocks:
        if frames:
            stored += len(frames[-1])
            offset += len(previous)
            lines += previous.count(b"\n")
            rows.append((stored, offset, lines))
        frames.append(compressor.compress(block))
        previous = block
    return b"".join(frames), np.array(rows, _ROW.base).tobytes() if rows else b""


class StoredText(NamedTuple):
    data: Column
    start: int
    stop: int
    table: bytes

    def blocks(self, start: int = 0, stop: int | None = None) -> Iterator[Block]:
        """Those that hold any of a range of the text's bytes."""
        if not self.table:
            frame = self.data.part(self.start, self.stop)
            yield Block(_local.decompressor.decompress(frame.data), 0)
            return
        rows = [[0, 0, 0], *np.frombuffer(self.table, _ROW).tolist()]
        ends = [*rows[1:], [self.stop - self.start, sys.maxsize, 0]]
        for (first, offset, _), (last, end, _) in zip(rows, ends, strict=True):
            if end > start and (stop is None or offset < stop):
                frame = self.data.part(self.start + first, self.start + last)
                yield Block(_local.decompressor.decompress(frame.data), offset)

    def slices(self, stretches: Iterable[Stretch]) -> Iterator[bytes]:
        """The text of each. Neighbours share the work of decompressing."""
        held, offset = b"", 0
        for start, stop, _ in stretches:
            if start < offset or stop > offset + len(held):
                blocks = list(self.blocks(start, stop))
                held, offset = b"".join(block.text for block in blocks), blocks[0].offset
            yield held[start - offset : stop - offset]

    def read(self, start: int = 0, stop: int | None = None) -> bytes:
        return b"".join(
            block.text[max(start - block.offset, 0) : None if stop is None else stop - block.offset]
            for block in self.blocks(start, stop)
        )
