"""A segment's token stream: every syllable of every document, in order.

    tokens    16 bits a syllable, in blocks that are compressed apart
    rare      a signature for each rare syllable
    spans     a row for each span of tokens, such as a passage: see `SPAN`
    extents   a row for each document, and one for the end: see `EXTENT`
    brackets  a row for each short form in brackets, which may be defined there: see `BRACKET`

A document's tokens are those of its title and names, and then those of its text. They are its whole
wording, so they are erased when its text is.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import zstandard

from tfidf_cli.arrays import Array, Ints, among, bounds_of, ranges
from tfidf_cli.errors import REPAIR, StalePostingsError
from tfidf_cli.store.arrayfile import ArrayFile, Column, Strings, write_arrays
from tfidf_cli.store.text import decompress
from tfidf_cli.system.forks import cached_property

# Where a span starts among its document's tokens and in its text, and what it is.
SPAN = np.dtype([("token", "<u4"), ("offset", "<u4"), ("line", "<u4"), ("kind", "u1")])
# Where a document starts in the other arrays, and how many of its tokens come before its text.
EXTENT = np.dtype([("token", "<u4"), ("rare", "<u4"), ("span", "<u4"), ("heading", "<u4")])
# The hash of a short form, its document's row, and its offset in the text. Rows are in text order.
BRACKET = np.dtype([("short", "<u8"), ("row", "<u4"), ("offset", "<u4")])
TOKEN, SIGNATURE = np.dtype("<u2"), np.dtype("<u4")
_BLOCK_BITS = 16
_BLOCK_TOKENS = 1 << _BLOCK_BITS


class Stream(NamedTuple):
    """The arrays of some documents, in memory."""

    tokens: Ints
    rare: Ints
    spans: Array
    extents: Array

    def joined(self, name: str, starts: Ints, stops: Ints) -> bytes:
        """Some ranges of one array, end to end."""
        return _joined(getattr(self, name).view(np.uint8).data, name, starts, stops)


_SIZES = {"tokens": TOKEN.itemsize, "rare": SIGNATURE.itemsize, "spans": SPAN.itemsize}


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


class StoredStream:
    """Reads one stream file, and keeps the blocks that it has decompressed."""

    def __init__(self, file: ArrayFile) -> None:
        self.extents, self.cached_bytes = file.whole("extents").view(EXTENT), 0
        self._file, self._blocks = file, Strings(file, "tokens")
        # Memory that is never written to takes no room.
        self._tokens = np.empty(int(self.extents["token"][-1]) * TOKEN.itemsize, np.uint8).data
        self._waiting = np.ones(len(file["tokens.bounds"]) - 1, bool)
        self._waiting_before = bounds_of(self._waiting)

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

    def joined(self, name: str, starts: Ints, stops: Ints) -> bytes:
        """Some ranges of one array, end to end."""
        if name == "tokens":
            self._decompress(starts >> _BLOCK_BITS, (stops + _BLOCK_TOKENS - 1) >> _BLOCK_BITS)
            return _joined(self._tokens, name, starts, stops)
        column: Column = self._file[name]
        data = column.memory_for(starts * _SIZES[name], stops * _SIZES[name])
        return _joined(data, name, starts, stops)

    def _decompress(self, firsts: Ints, stops: Ints) -> None:
        if not (self._waiting_before.take(stops) > self._waiting_before.take(firsts)).any():
            return
        is_wanted = np.zeros(len(self._waiting), bool)
        is_wanted[ranges(firsts, bounds_of(stops - firsts))] = True
        blocks = (is_wanted & self._waiting).nonzero()[0]
        for block, stored in zip(blocks.tolist(), self._blocks.blobs(blocks), strict=True):
            start, tokens = block * _BLOCK_TOKENS * TOKEN.itemsize, decompress(stored)
            self._tokens[start : start + len(tokens)] = tokens
            self.cached_bytes += len(tokens)
        self._waiting[blocks] = False
        self._waiting_before = bounds_of(self._waiting)


def _joined(data: memoryview, name: str, starts: Ints, stops: Ints) -> bytes:
    size = _SIZES[name]
    spans = map(slice, (starts * size).tolist(), (stops * size).tolist())
    return b"".join(map(data.__getitem__, spans))
