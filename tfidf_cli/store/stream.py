"""A segment's token stream (`*.stream`): every syllable of every document, in order.

    tokens    16 bits a syllable (a code, and its link to the next), as a list of zstd blocks
    block     the base-2 logarithm of the tokens in a block
    rare      a 32-bit signature for each syllable that shares its code with others
    spans     a row for each span of tokens, such as a passage: see `SPAN`
    extents   a row for each document, and one for the end: see `EXTENT`
    brackets  a row for each short form in brackets, which may be defined there: see `BRACKET`

A document's tokens are those of its title and names, and then those of its text. They are its whole
wording, so they are erased when its text is.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zstandard

from tfidf_cli.arrays import Array, Ints, among, bounds_of, ranges
from tfidf_cli.cache import Cache, CacheTable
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
# Large blocks compress better, but all of a block is decompressed to read one document.
_DOCUMENTS_A_BLOCK, _LEAST_BLOCK_BITS, _MOST_BLOCK_BITS = 12, 12, 16
type _RangeReader = Callable[[int, int], memoryview]  # of a range of bytes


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
    """A quick compressor that matches repeats of two syllables, which zstd's presets skip."""
    parameters = zstandard.ZstdCompressionParameters.from_level(1, min_match=4, hash_log=15)
    return zstandard.ZstdCompressor(compression_params=parameters)


def write_stream(path: Path, stream: Stream, brackets: Array) -> None:
    mean_length = len(stream.tokens) // (len(stream.extents) - 1)
    bits = (_DOCUMENTS_A_BLOCK * mean_length).bit_length()
    bits = min(max(bits, _LEAST_BLOCK_BITS), _MOST_BLOCK_BITS)
    compressor, starts = _compressor(), range(0, len(stream.tokens), 1 << bits)
    blocks = [compressor.compress(stream.tokens[at : at + (1 << bits)].data) for at in starts]
    others = {name: getattr(stream, name).view(np.uint8) for name in ("rare", "spans", "extents")}
    others |= {"brackets": brackets.view(np.uint8), "block": np.array([bits], np.uint8)}
    write_arrays(path, Strings.of_blobs("tokens", blocks) | others)


def open_stream(path: Path) -> ArrayFile:
    damage = StalePostingsError(f"The token stream {path} is damaged or missing.", REPAIR)
    return ArrayFile(path, damage)


def write_erased(original: Path, path: Path, rows: Ints) -> None:
    """Write a copy in which some documents leave only their lengths."""
    file = open_stream(original)
    extents, bits = file.whole("extents").view(EXTENT), file["block"].item(0)

    def places(name: str) -> Ints:
        starts, stops = (extents[name][at].astype(np.intp) for at in (rows, rows + 1))
        return ranges(starts, bounds_of(stops - starts))

    rare, spans = file.whole("rare").view(SIGNATURE).copy(), file.whole("spans").view(SPAN).copy()
    rare[places("rare")], spans[places("span")] = 0, 0
    blocks = Strings(file, "tokens").blobs(np.arange(len(file["tokens.bounds"]) - 1))
    erased, compressor = places("token"), _compressor()
    cuts = erased.searchsorted(np.arange(len(blocks) + 1) << bits)
    for block in (cuts[1:] > cuts[:-1]).nonzero()[0].tolist():
        tokens = np.frombuffer(decompress(blocks[block]), TOKEN).copy()
        tokens[erased[cuts[block] : cuts[block + 1]] % (1 << bits)] = 0
        blocks[block] = compressor.compress(tokens.data)
    brackets = file.whole("brackets").view(BRACKET)
    brackets = brackets[~among(brackets["row"], rows)]
    others = {"rare": rare, "spans": spans, "extents": extents, "brackets": brackets}
    others = {name: array.view(np.uint8) for name, array in others.items()}
    write_arrays(path, Strings.of_blobs("tokens", blocks) | others | {"block": file.whole("block")})


class StreamRows:
    """Reads a stream's documents, each as a piece of memory."""

    def __init__(
        self, tokens: _RangeReader, rare: _RangeReader, spans: _RangeReader, extents: Array
    ) -> None:
        self._tokens, self._rare, self._spans = tokens, rare, spans
        self._extents = {name: extents[name].data for name in EXTENT.names or ()}

    @staticmethod
    def in_memory(stream: Stream) -> StreamRows:
        def reader(array: Array) -> _RangeReader:
            return lambda start, stop: array.view(np.uint8).data[start:stop]

        tokens, rare, spans = map(reader, (stream.tokens, stream.rare, stream.spans))
        return StreamRows(tokens, rare, spans, stream.extents)

    def tokens(self, rows: Sequence[int]) -> list[memoryview]:
        return _pieces(self._tokens, self._extents["token"], TOKEN.itemsize, rows)

    def signatures(self, rows: Sequence[int]) -> list[memoryview]:
        return _pieces(self._rare, self._extents["rare"], SIGNATURE.itemsize, rows)

    def spans(self, rows: Sequence[int]) -> list[memoryview]:
        return _pieces(self._spans, self._extents["span"], SPAN.itemsize, rows)

    def headings(self, rows: Sequence[int]) -> list[int]:
        """How many tokens each document has before its text."""
        return list(map(self._extents["heading"].__getitem__, rows))


def _pieces(
    read: _RangeReader, edges: memoryview, size: int, rows: Sequence[int]
) -> list[memoryview]:
    return [read(edges[row] * size, edges[row + 1] * size) for row in rows]


class _TokenBlocks:
    """The tokens of one file. Its table keeps the blocks that have been decompressed."""

    def __init__(self, file: ArrayFile, blocks: CacheTable[int, memoryview]) -> None:
        self._stored, self._size = Strings(file, "tokens"), TOKEN.itemsize << file["block"].item(0)
        self._blocks = blocks

    def read(self, start: int, stop: int) -> memoryview:
        """A range of the decompressed tokens, by offsets in bytes."""
        first, skipped = divmod(start, self._size)
        end = skipped + stop - start
        if start < stop and end <= self._size:
            return (self._blocks.get(first) or self._block(first))[skipped:end]
        pieces = [
            self._block(first + at // self._size)[max(skipped - at, 0) : end - at]
            for at in range(0, end, self._size)
        ]
        return memoryview(b"".join(pieces))

    def _block(self, number: int) -> memoryview:
        if number not in self._blocks:
            self._blocks[number] = memoryview(decompress(self._stored.blob(number)))
        return self._blocks[number]


class StoredStream(StreamRows):
    def __init__(self, file: ArrayFile, cache: Cache, earlier: StoredStream | None = None) -> None:
        self._file = file
        self._blocks: CacheTable[int, memoryview] = cache.table(
            earlier._blocks if earlier else None
        )
        if earlier and "short_forms" in vars(earlier):
            self.short_forms = earlier.short_forms
        extents = file.whole("extents").view(EXTENT)
        tokens = _TokenBlocks(file, self._blocks)
        super().__init__(tokens.read, file["rare"].part, file["spans"].part, extents)

    @cached_property
    def short_forms(self) -> frozenset[int]:
        """The hashes of the short forms that the segment has in brackets."""
        return frozenset(self._brackets["short"].tolist())

    def bracket_offsets(self, short: int, row: int) -> list[int]:
        if short not in self.short_forms:
            return []
        in_document = self._brackets[self._brackets["row"] == row]
        return list(in_document["offset"][in_document["short"] == short].tolist())

    @cached_property
    def _brackets(self) -> Array:
        return self._file.whole("brackets").view(BRACKET)
