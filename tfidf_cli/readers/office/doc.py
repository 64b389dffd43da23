"""What anydoc would lose or misread in a Word 97 file. The names are those of [MS-DOC].

It would show hidden and deleted text, drop soft hyphens, join a note's mark to its word, and leave
out text boxes, headers and comments. All of these are characters in the file's one stream of text.
"""

import io
import re
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import olefile

from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import SUPERSCRIPTS
from tfidf_cli.readers.office.packages import (
    DAMAGED,
    LOCKED,
    NARROW_STAND_IN,
    SOFT_HYPHEN,
    STAND_IN,
    Preprocessed,
)

_WORD_97 = 0xC1  # nFib
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_STORY_LENGTHS, _CHARACTER_RUNS, _PIECES = 0x4C, 0xFA, 0x1A2  # places in the Fib
_MARGIN_STORIES = (6, 7, 2, 4)  # text boxes, those in headers, headers, and comments
_COMPRESSED = 1 << 30
_HIDING_SPRMS = (0x0800, 0x083C)  # deleted, and hidden
_RAISING_SPRM = 0x2A48
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a sprm's top three bits; 0 is "variable"
_PAGE = 512
_OPTIONAL_HYPHEN = "\x1f"  # which anydoc drops, so it also serves to erase text
_FIELD_CODE = re.compile("\x13[^\x13-\x15]*[\x14\x15]")
_PARAGRAPH_END = re.compile("[\r\x07]")


class _Piece(NamedTuple):
    start: int  # in the stream
    stop: int
    encoding: str


def preprocess(data: bytes) -> Preprocessed:
    try:
        with olefile.OleFileIO(copy := io.BytesIO(data), write_mode=True) as file:
            stream = bytearray(file.openstream("WordDocument").read())
            version, flags = struct.unpack_from("<2xH6xH", stream)
            if flags & _ENCRYPTED:
                raise UnreadableError(*LOCKED)
            if version < _WORD_97:
                return Preprocessed(data)
            table = file.openstream("1Table" if flags & _SECOND_TABLE else "0Table").read()
            text = _rewrite(stream, table)
            file.write_stream("WordDocument", bytes(stream))
            title = file.get_metadata().title or b""
            return Preprocessed(
                copy.getvalue(), title.decode(errors="replace"), tuple(_margins(stream, text))
            )
    except OSError, struct.error, IndexError:
        raise UnreadableError(*DAMAGED) from None


def _rewrite(stream: bytearray, table: bytes) -> str:
    """Erase hidden text and raise superscripts in place, at the same size. Return all text."""
    changes, texts = list(_changed_ranges(stream, table)), []
    for start, stop, encoding in _pieces(stream, table):
        width = 1 if encoding == "latin-1" else 2
        stand_in = STAND_IN if width == 2 else NARROW_STAND_IN
        units = struct.unpack_from(f"<{(stop - start) // width}{'BH'[width - 1]}", stream, start)
        text = re.sub(f"[{_OPTIONAL_HYPHEN}{SOFT_HYPHEN}]", stand_in, "".join(map(chr, units)))
        letters = list(text)
        for first, last, sprm in changes:
            for at in range(max(first - start, 0) // width, (min(last, stop) - start) // width):
                if sprm == _RAISING_SPRM:
                    letters[at] = letters[at].translate(SUPERSCRIPTS if width == 2 else {})
                elif letters[at] >= " ":  # the others give the document its structure
                    letters[at] = _OPTIONAL_HYPHEN
        texts.append("".join(letters))
        stream[start:stop] = texts[-1].encode(encoding, "surrogatepass")
    return "".join(texts)


def _pieces(stream: bytearray, table: bytes) -> Iterator[_Piece]:
    (at,) = struct.unpack_from("<I", stream, _PIECES)
    while table[at] == 1:  # formatting comes first
        at += 3 + struct.unpack_from("<H", table, at + 1)[0]
    count = struct.unpack_from("<I", table, at + 1)[0] // 12
    positions = struct.unpack_from(f"<{count + 1}I", table, at + 5)
    for number, (first, last) in enumerate(pairwise(positions)):
        (place,) = struct.unpack_from("<I", table, at + 5 + 4 * (count + 1) + 8 * number + 2)
        if place & _COMPRESSED:
            start = (place - _COMPRESSED) // 2
            yield _Piece(start, start + last - first, "latin-1")
        else:
            yield _Piece(place, place + 2 * (last - first), "utf-16-le")


def _changed_ranges(stream: bytearray, table: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield each hidden or raised range of the stream, with the sprm (property) that says so."""
    at, size = struct.unpack_from("<2I", stream, _CHARACTER_RUNS)
    count = size // 8
    for number in struct.unpack_from(f"<{count}I", table, at + 4 * (count + 1)):
        start = (number & 0x3FFFFF) * _PAGE
        page = stream[start : start + _PAGE]
        runs = page[-1]
        edges = struct.unpack_from(f"<{runs + 1}I", page)
        for span, half in zip(pairwise(edges), page[4 * (runs + 1) :], strict=False):
            for sprm in _changes(page[2 * half + 1 :][: page[2 * half]]) if half else ():
                yield *span, sprm


def _changes(sprms: bytearray) -> Iterator[int]:
    at = 0
    while at + 2 < len(sprms):
        sprm, operand = struct.unpack_from("<HB", sprms, at)
        if sprm in (*_HIDING_SPRMS, _RAISING_SPRM) and operand & 1:
            yield sprm
        at += 2 + (_OPERAND_SIZES[sprm >> 13] or 1 + operand)


def _margins(stream: bytearray, text: str) -> Iterator[str]:
    lengths = struct.unpack_from("<8I", stream, _STORY_LENGTHS)
    for story in _MARGIN_STORIES:
        start = sum(lengths[:story])
        shown = _FIELD_CODE.sub("", text[start : start + lengths[story]])
        for paragraph in _PARAGRAPH_END.split(shown.replace("\x1e", "-").replace("\x0b", " ")):
            yield re.sub("[\x00-\x08\x0e-\x1f]", "", paragraph)
