"""The comments in an Excel 97 file, which calamine does not read. See [MS-XLS]."""

import io
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import olefile

_SHEET, _END, _OBJECT, _TEXT_OBJECT, _CONTINUE, _NOTE = 0x85, 0x0A, 0x5D, 0x1B6, 0x3C, 0x1C
_COMMENT_OBJECT = b"\x15\x00\x12\x00\x19\x00"  # how the record of every comment's box starts


def comments(data: bytes) -> dict[str, dict[int, list[str]]]:
    """By sheet and row. If they cannot be found, the cells are still worth having."""
    found = {}
    with suppress(OSError, struct.error, IndexError), olefile.OleFileIO(io.BytesIO(data)) as file:
        stream = file.openstream("Workbook").read()
        for kind, body in _records(stream, 0) if _COMMENT_OBJECT in stream else ():
            if kind == _SHEET:
                (start,) = struct.unpack_from("<I", body)
                found[_string(body[7:])[: body[6]]] = _comments_from(stream, start)
    return found


def _comments_from(stream: bytes, start: int) -> dict[int, list[str]]:
    """A box's text follows its object record, and notes at the end tie the boxes to cells."""
    texts, by_row = defaultdict[int, str](str), defaultdict(list)
    box = length = 0
    for kind, body in _records(stream, start):
        if kind == _OBJECT:
            (box,) = struct.unpack_from("<H", body, 6)
        elif kind == _TEXT_OBJECT:
            (length,) = struct.unpack_from("<H", body, 10)
        elif kind == _CONTINUE and len(texts[box]) < length:
            texts[box] += _string(body)
        elif kind == _NOTE:
            row, _, _, noted = struct.unpack_from("<4H", body)
            by_row[row + 1].append(texts[noted])
    return dict(by_row)


def _string(body: bytes) -> str:
    return body[1:].decode("utf-16-le" if body[0] & 1 else "latin-1", "replace")


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    while True:
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == _END:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size
