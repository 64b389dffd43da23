"""Text as a stream of ids, so that each distinct string meets Python only once.

A *chunk* is whatever lies between two spaces, such as `khẩu,`. A line break is a chunk too.
A large text has few distinct chunks: they are split with regular expressions, and the result
is spread over their occurrences with array operations.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from tfidf_cli.analysis.segmenter.numbering import Numbering, PackedNumbering
from tfidf_cli.arrays import Flags, Growing, Ints, bounds_of, ranges, sizes_of

LINE_BREAK = 0  # the id of "\n" among any `Pieces`
BLOCK_BYTES = 1 << 18  # text handled at a time, so that its arrays stay in cache
MAX_REMEMBERED = 1 << 20  # distinct chunks that a long-lived reader of text keeps

_SPACE = 1
_WORTH_PEELING = 4096  # bytes
_KEY_BYTES = 8
# A short chunk is its own key, padded with 0xFF, a byte that UTF-8 never uses.
_PADDING = np.array([-1 << 8 * size for size in range(_KEY_BYTES)] + [0, -1], np.int64)
_LONG = 0xFE  # nor does it use this one, which starts the key of a longer chunk
_BLANK_LINE = b" \n \n "


class IdLists(NamedTuple):
    """Ids from several texts: text `i` has `ids[bounds[i]:bounds[i + 1]]`."""

    ids: Ints
    bounds: Ints

    def keep(self, places: Ints) -> IdLists:
        return IdLists(self.ids.take(places), places.searchsorted(self.bounds))


class Chunks(NamedTuple):
    """The chunks of several texts, each text after a blank line."""

    ids: Ints
    bounds: Ints
    # In bytes, where each chunk and each text starts, with every line break counted as three.
    starts: Ints
    text_starts: Ints


def encode(text: str) -> bytes:
    return text.encode(errors="replace")  # a lone surrogate becomes "?"


def blocks(data: bytes) -> Iterator[bytes]:
    """Cut a long text before line breaks, into blocks that can be analysed apart."""
    start = 0
    while (cut := data.find(b"\n", start + BLOCK_BYTES)) >= 0:
        yield data[start:cut]
        start = cut
    yield data[start:]


def _packed_keys(data: bytes | memoryview, starts: Ints, sizes: Ints) -> Ints:
    """Short runs of bytes as numbers: eight bytes from each start, with the excess blanked out."""
    windows: Ints = np.ndarray((len(data) - _KEY_BYTES + 1,), "<i8", data, strides=(1,))
    keys: Ints = windows[starts] | _PADDING.take(sizes, mode="clip")
    return keys


class Chunker:
    def __init__(self, numbering: type[Numbering[Any]] = Numbering) -> None:
        self._numbering, self._long = PackedNumbering(), numbering()

    def split(self, texts: Sequence[bytes], peels: bool = False) -> Chunks:
        """The chunks of UTF-8 texts, with a blank line before and after each text.

        If it `peels`, common marks at the ends of chunks become chunks too. The pieces stay the
        same, and there are far fewer distinct chunks to learn.
        """
        spaced = [text.replace(b"\n", b" \n ") for text in texts]
        data = _BLANK_LINE.join([b"", *spaced, b"\xff" * _KEY_BYTES])
        octets = np.frombuffer(data, np.uint8)
        is_space = octets == ord(" ")
        peels &= len(data) > _WORTH_PEELING
        cuts = (is_space | _peeled(octets, is_space) if peels else is_space).nonzero()[0]
        starts = cuts[:-1] + is_space.take(cuts[:-1])
        sizes = cuts[1:] - starts
        keys = _packed_keys(data, starts, sizes)

        long = (sizes > _KEY_BYTES).nonzero()[0]
        spans = map(slice, starts[long].tolist(), cuts[long + 1].tolist())
        keys[long] = self._long.number(map(data.__getitem__, spans)) << 8 | _LONG

        text_starts = bounds_of([len(text) + len(_BLANK_LINE) for text in spaced])
        ids = self._numbering.number(keys)
        return Chunks(ids, cuts.searchsorted(text_starts), starts, text_starts + len(_BLANK_LINE))

    def since(self, first: int) -> list[str]:
        """The distinct chunks, from id `first` on."""
        if not len(keys := self._numbering.keys[first:]):
            return []
        long = (keys & 0xFF == _LONG).nonzero()[0]
        rows = np.full((len(keys), _KEY_BYTES + 1), ord(" "), np.uint8)
        rows[:, :_KEY_BYTES] = keys.astype("<i8").view(np.uint8).reshape(-1, _KEY_BYTES)
        rows[long, :_KEY_BYTES] = 0xFF
        chunks = rows.tobytes().translate(None, b"\xff").decode().split(" ")[:-1]
        for place, number in zip(long.tolist(), (keys[long] >> 8).tolist(), strict=True):
            chunks[place] = self._long.keys[number].decode()
        return chunks


def _peeled(octets: Ints, is_space: Flags) -> Flags:
    """The bytes that start a chunk although no space comes before them."""
    is_bracket = (octets == ord(")")) | (octets == ord('"'))
    is_closing = is_bracket | (octets == ord(",")) | (octets == ord(";")) | (octets == ord(":"))
    # A dot may belong to an abbreviation, but none of those has three small letters or digits.
    is_plain = (octets - np.uint8(ord("a")) < 26) | (octets - np.uint8(ord("0")) < 10)
    may_end = is_bracket[2:-1] | is_plain[2:-1] & is_plain[1:-2] & is_plain[:-3]
    is_closing[3:] |= (octets[3:] == ord(".")) & may_end

    peeled = np.zeros(len(octets), bool)
    peeled[:-1] = is_closing[:-1] & is_space[1:]
    is_slash = octets == ord("/")
    if len(addresses := (is_slash[1:] & is_slash[:-1]).nonzero()[0]):
        spaces = is_space.nonzero()[0]  # a web address takes every mark up to the next one
        peeled[spaces[spaces.searchsorted(addresses)] - 1] = False
    peeled[:-1] |= is_bracket[:-1] & peeled[1:]
    peeled[2:] |= is_space[:-2] & ((octets == ord("(")) | (octets == ord('"')))[1:-1]
    return peeled


class Pieces:
    """How each distinct chunk splits under a pattern, and the distinct pieces that result.

    The pattern must match a space by itself, a line break, and a chunk of letters and digits.
    """

    def __init__(
        self, pattern: re.Pattern[str], numbering: type[Numbering[Any]] = Numbering
    ) -> None:
        self._pattern = pattern
        self.numbering: Numbering[str] = numbering()
        for piece in "\n ":  # one at a time, so that their ids are `LINE_BREAK` and `_SPACE`
            self.numbering.number([piece])
        self._pieces = Growing(np.intp)
        self._starts = Growing(np.intp)
        self._sizes = Growing(np.intp)

    @property
    def chunk_count(self) -> int:
        return len(self._sizes.values)

    def learn(self, chunks: list[str]) -> None:
        """Take the next distinct chunks. Most are one piece, and need no pattern."""
        is_whole = np.fromiter(map(str.isalnum, chunks), bool, len(chunks))
        wholes = self.numbering.number(compress(chunks, is_whole.tolist()))
        others = " ".join([*compress(chunks, (~is_whole).tolist()), ""])
        split = self.numbering.number(self._pattern.findall(others))
        ends = np.append(-1, (split == _SPACE).nonzero()[0])

        starts, sizes = np.ones((2, len(chunks)), np.intp)
        starts[~is_whole], sizes[~is_whole] = ends[:-1] + 1, sizes_of(ends) - 1
        starts[is_whole] = len(split) + np.arange(len(wholes))
        self._starts.extend(starts + len(self._pieces.values))
        self._sizes.extend(sizes)
        self._pieces.extend(np.concatenate([split, wholes]))

    def expand(self, chunks: Ints) -> IdLists:
        """The pieces of the given chunks, bounded by chunk."""
        bounds = bounds_of(self._sizes.values.take(chunks))
        places = ranges(self._starts.values.take(chunks), bounds)
        return IdLists(self._pieces.values.take(places), bounds)
