"""JSON Lines collections, read in parts so that workers can share one file."""

import codecs
import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import orjson

from tfidf_cli import limits
from tfidf_cli.errors import InputError, UnreadableError
from tfidf_cli.readers.decoding import decode

_PART_BYTES = limits.MB // 2
_CODE_UNITS = {codecs.BOM_UTF16_LE: "<u2", codecs.BOM_UTF16_BE: ">u2"}


class Record(NamedTuple):
    id: str | None
    title: str
    text: str
    line: int


class Part(NamedTuple):
    """Whole lines of a collection."""

    start: int
    size: int
    first_line: int
    bom: bytes  # of a UTF-16 file
    is_utf8: bool


def split_collection(path: str) -> list[Part]:
    parts: list[Part] = []
    with open(path, "rb") as file:
        head = file.read(3)
        bom = head[:2] if head[:2] in _CODE_UNITS else b""
        start = file.seek(3 if head == codecs.BOM_UTF8 else len(bom))
        unit = np.dtype(_CODE_UNITS.get(bom, "u1"))
        line, position, is_utf8 = 1, start, not bom
        while block := file.read(_PART_BYTES):
            units = np.frombuffer(block, unit, len(block) // unit.itemsize)
            breaks = (units == ord("\n")).nonzero()[0]
            if len(breaks):
                whole_lines = (int(breaks[-1]) + 1) * unit.itemsize
                if not parts and is_utf8:
                    is_utf8 = _is_utf8(block[:whole_lines])
                parts.append(Part(start, position + whole_lines - start, line, bom, is_utf8))
                start, line = position + whole_lines, line + len(breaks)
            position += len(block)
            if position - start > limits.LINE_BYTES:
                raise InputError(
                    f"{path}, line {line}: over the limit of {limits.LINE_BYTES // limits.MB} MB "
                    "for a line.",
                    "Write one JSON object a line.",
                )
    return [*parts, Part(start, position - start, line, bom, is_utf8 and bool(parts))]


def read_records(path: str, part: Part, encoding: str | None) -> Iterator[Record]:
    with open(path, "rb") as file:
        file.seek(part.start)
        data = file.read(part.size)
    if not part.is_utf8:
        try:
            data = decode(part.bom + data, encoding).encode()
        except UnreadableError as error:
            raise error.of(path) from None
    for number, line in enumerate(data.split(b"\n"), part.first_line):
        if line and not line.isspace():
            yield parse_record(line, path, number)


def parse_record(line: bytes | str, path: str, number: int) -> Record:
    def invalid(cause: str) -> InputError:
        return InputError(f"{path}, line {number}: {cause}.", "Fix or delete that line.")

    try:
        fields = orjson.loads(line)
    except orjson.JSONDecodeError:
        try:
            fields = json.loads(line)  # also takes what Python and pandas write, such as NaN
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "bad bytes or nesting").removesuffix(" at")
            raise invalid(f"not valid JSON ({cause})") from None
    if not isinstance(fields, dict):
        raise invalid('expected one JSON object, such as {"text": "..."}')
    text, title, key = fields.get("text"), fields.get("title"), fields.get("_id")
    key = fields.get("id") if key is None else key
    if not isinstance(text, str):
        raise invalid(f'"text" is missing or is not a string; its keys are {list(fields)[:8]}')
    if isinstance(key, dict | list):
        raise invalid("the id must be a string or a number")
    title = str(title) if isinstance(title, str | int) else ""
    return Record(None if key in (None, "") else str(key), title, text, number)


def _is_utf8(data: bytes) -> bool:
    """Such files go to the JSON parser as they are."""
    try:
        return decode(data).encode() == data.replace(b"\r\n", b"\n")
    except UnreadableError:
        return False
