"""A segment's token stream: every syllable of every document, in order.

    tokens    16 bits a syllable, in blocks that are compressed apart
    rare      a signature for each rare syllable
    spans     a row for each span of tokens, such as a passage: see `SPAN`
    extents   a row for each document, and one for the end: see `EXTENT`
    brackets  a row for each short form in brackets, which may be defined there: see `BRACKET`

A document's tokens are those of its title and names, and then those of its text. They are its whole
wording, so they are erased when its text is.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zstandard

from tfidf_cli.arrays import Array, Ints, among, bounds_of, ranges
from tfidf_cli.errors import REPAIR, StalePostingsError
from tfidf_cli.store.arrayfile import ArrayFile, Strings, write_arrays
from tfidf_cli.store.text import decompress

# Where a span starts among its document's tokens and in its text, and what it is.
SPAN = np.dtype([("token", "<u4"), ("offset", "<u4"), ("line", "<u4"), ("kind", "u1")])
# Where a document starts in the other arrays, and how many of its tokens come before its text.
EXTENT = np.dtype([("token", "<u4"), ("rare", "<u4"), ("span", "<u4"), ("heading", "<u4")])
# The hash of a short form, its document's row, and its offset in the text. Rows are in text order.
BRACKET = np.dtype([("short", "<u8"), ("row", "<u4"), ("offset", "<u4")])
TOKEN, SIGNATURE = np.dtype("<u2"), np.dtype("<u4")
PASSAGE_SIZE = 160  # syllables at most, with its heading
_BLOCK_BITS = 16
_BLOCK_TOKENS = 1 << _BLOCK_BITS
type _Reader = Callable[[int, int], memoryview]  # of a range of bytes


class SpanKind(IntEnum):
    TITLE = 0  # a document's title and names, which open its tokens
    HEADING = 1
    HEADER = 2  # a table's title and the names of its columns
    LOOSE = 3  # text that no heading is over
    BARE = 4  # a heading with nothing under it
    TEXT = 5  # these two lie under the last span of an earlier kind
    ROW = 6


class Stream(NamedTuple):
    """The arrays of some documents, in memory."""

    tokens: Ints
    rare: Ints
    spans: Array
    extents: Array


def _compressor() -> zstandard.ZstdCompressor:
    """A repeat of two syllables is worth referring to, which zstd's quick levels do not expect."""
    parameters = zstandard.ZstdCompressionParameters.from_level(1, min_match=4, hash_log=15)
    return zstandard.ZstdCompressor(compression_params=parameters)


def write_stream(path: Path, stream: Stream, brackets: Array) -> None:
    compressor, starts = _compressor(), range(0, len(stream.tokens), _BLOCK_TOKENS)
    blocks = [compressor.compress(stream.tokens[at : at + _BLOCK_TOKENS].data) for at in starts]
    others = {name: getattr(stream, name).view(np.uint8) for name in ("rare", "spans", "extents")}
    others["brackets"] = brackets.view(np.uint8)
    write_arrays(path, Strings.of_blobs("tokens", blocks) | others)


def open_stream(path: Path) -> ArrayFile:
    damage = StalePostingsError(f"The token stream {path} is damaged or missing.", REPAIR)
    return ArrayFile(path, damage)


def write_erased(original: Path, path: Path, rows: Ints) -> None:
    """Write a copy in which some documents leave only their lengths."""
    file = open_stream(original)
    extents = file.whole("extents").view(EXTENT)

    def places(name: str) -> Ints:
        starts, stops = (extents[name][at].astype(np.intp) for at in (rows, rows + 1))
        return ranges(starts, bounds_of(stops - starts))

    rare, spans = file.whole("rare").view(SIGNATURE).copy(), file.whole("spans").view(SPAN).copy()
    rare[places("rare")], spans[places("span")] = 0, 0
    blocks = Strings(file, "tokens").blobs(np.arange(len(file["tokens.bounds"]) - 1))
    erased, compressor = places("token"), _compressor()
    cuts = erased.searchsorted(np.arange(len(blocks) + 1) << _BLOCK_BITS)
    for block in (cuts[1:] > cuts[:-1]).nonzero()[0].tolist():
        tokens = np.frombuffer(decompress(blocks[block]), TOKEN).copy()
        tokens[erased[cuts[block] : cuts[block + 1]] % _BLOCK_TOKENS] = 0
        blocks[block] = compressor.compress(tokens.data)
    brackets = file.whole("brackets").view(BRACKET)
    brackets = brackets[~among(brackets["row"], rows)]
    others = {"rare": rare, "spans": spans, "extents": extents, "brackets": brackets}
    write_arrays(
        path,
        Strings.of_blobs("tokens", blocks) | {name: a.view(np.uint8) for name, a in others.items()},
    )


class StreamRows:
    """Reads a stream's documents, each as a piece of memory. Rows are in ascending order."""

    def __init__(self, tokens: memoryview, rare: _Reader, spans: _Reader, extents: Array) -> None:
        self._tokens, self._rare, self._spans = tokens, rare, spans
        self._extents = {name: extents[name].data for name in EXTENT.names or ()}

    @staticmethod
    def in_memory(stream: Stream) -> StreamRows:
        def reader(array: Array) -> _Reader:
            return lambda start, stop: array.view(np.uint8).data[start:stop]

        return StreamRows(
            stream.tokens.data, reader(stream.rare), reader(stream.spans), stream.extents
        )

    def tokens(self, rows: Sequence[int]) -> list[memoryview]:
        tokens, edges = self._tokens, self._extents["token"]
        return [tokens[edges[row] : edges[row + 1]] for row in rows]

    def headings(self, rows: Sequence[int]) -> list[int]:
        """How many of each one's tokens come before its text."""
        return list(map(self._extents["heading"].__getitem__, rows))

    def signatures(self, rows: Sequence[int]) -> list[memoryview]:
        size, edges = SIGNATURE.itemsize, self._extents["rare"]
        return [self._rare(edges[row] * size, edges[row + 1] * size) for row in rows]

    def spans(self, rows: Sequence[int]) -> list[memoryview]:
        size, edges = SPAN.itemsize, self._extents["span"]
        return [self._spans(edges[row] * size, edges[row + 1] * size) for row in rows]


class StoredStream(StreamRows):
    """One in a file. It keeps the blocks that it has decompressed."""

    def __init__(self, file: ArrayFile) -> None:
        self._file, self._blocks, self.cached_bytes = file, Strings(file, "tokens"), 0
        self._is_waiting = bytearray(b"\1") * (len(file["tokens.bounds"]) - 1)  # by block
        # Memory that is never written to takes no room.
        room = np.empty(len(self._is_waiting) * _BLOCK_TOKENS, TOKEN)
        extents = file.whole("extents").view(EXTENT)
        super().__init__(room.data, file["rare"].part, file["spans"].part, extents)

    def tokens(self, rows: Sequence[int]) -> list[memoryview]:
        edges, at = self._extents["token"], 0
        # Leap from each block that is still compressed to the next document that reaches it.
        while (
            at < len(rows)
            and (block := self._is_waiting.find(1, edges[rows[at]] >> _BLOCK_BITS)) >= 0
        ):
            if block << _BLOCK_BITS < edges[rows[at] + 1]:
                self._decompress(block)
            else:
                at = bisect_right(
                    rows, block << _BLOCK_BITS, at + 1, key=lambda row: edges[row + 1]
                )
        return super().tokens(rows)

    def _decompress(self, block: int) -> None:
        tokens = memoryview(decompress(self._blocks.blob(block))).cast("H")
        self._tokens[block * _BLOCK_TOKENS :][: len(tokens)] = tokens
        self._is_waiting[block] = 0
        self.cached_bytes += tokens.nbytes

    @cached_property
    def short_forms(self) -> frozenset[int]:
        """The hashes of those in brackets."""
        return frozenset(self._brackets["short"].tolist())

    def bracket_offsets(self, short: int, row: int) -> list[int]:
        if short not in self.short_forms:
            return []
        in_document = self._brackets[self._brackets["row"] == row]
        return list(in_document["offset"][in_document["short"] == short].tolist())

    @cached_property
    def _brackets(self) -> Array:
        return self._file.whole("brackets").view(BRACKET)
