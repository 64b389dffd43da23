"""The comments and text boxes in an Excel 97 file, which calamine does not read. See [MS-XLS]."""

import io
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import olefile

_SHEET, _END, _OBJECT, _TEXT_OBJECT, _CONTINUE, _NOTE = 0x85, 0x0A, 0x5D, 0x1B6, 0x3C, 0x1C
_DRAWING, _BEGIN = 0xEC, 0x809
_ANY_OBJECT = b"\x15\x00\x12\x00"  # how the record of every object starts
_ANCHOR = b"\x00\x00\x10\xf0\x12\x00\x00\x00"  # the header of a shape's place on the sheet


def comments(data: bytes) -> dict[str, dict[int, list[str]]]:
    """The comments by sheet and row. Damage is ignored, as the cells are still worth having."""
    found = {}
    with suppress(OSError, struct.error, IndexError), olefile.OleFileIO(io.BytesIO(data)) as file:
        stream = file.openstream("Workbook").read()
        for kind, body in _records(stream, 0) if _ANY_OBJECT in stream else ():
            if kind == _SHEET:
                (start,) = struct.unpack_from("<I", body)
                found[_string(body[7:])[: body[6]]] = _comments_from(stream, start)
    return found


def _comments_from(stream: bytes, start: int) -> dict[int, list[str]]:
    """Read one sheet's comments and text boxes, by row."""
    # A box's place, object and text come in turn. Notes at the end tie comments to their cells.
    texts, rows = defaultdict[int, str](str), dict[int, int]()
    box = length = row = 0
    for kind, body in _records(stream, start):
        if kind == _CONTINUE and len(texts[box]) < length:
            texts[box] += _string(body)
        elif kind in (_DRAWING, _CONTINUE) and _ANCHOR in body:
            (row,) = struct.unpack_from("<H", body, body.rindex(_ANCHOR) + len(_ANCHOR) + 6)
        elif kind == _OBJECT:
            (box,) = struct.unpack_from("<H", body, 6)
            rows[box], length = row, 0
        elif kind == _TEXT_OBJECT:
            (length,) = struct.unpack_from("<H", body, 10)
        elif kind == _NOTE:
            noted_row, noted_box = struct.unpack_from("<H4xH", body)
            rows[noted_box] = noted_row
    by_row = defaultdict[int, list[str]](list)
    for box in filter(texts.get, rows):
        by_row[rows[box] + 1] += texts[box].split("\n")
    return dict(by_row)


def _string(body: bytes) -> str:
    return body[1:].decode("utf-16-le" if body[0] & 1 else "latin-1", "replace")


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Yield the kind and body of each record of one sheet, skipping the charts in it."""
    depth = 0
    while True:
        kind, size = struct.unpack_from("<HH", stream, at)
        depth += (kind == _BEGIN) - (kind == _END)
        if depth < 1:
            return
        if depth == 1:
            yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size
