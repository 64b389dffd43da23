"""JSON Lines collections, read in parts so that workers can share one file."""

import codecs
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import orjson
from xxhash import xxh3_64, xxh3_64_intdigest

from tfidf_cli import limits
from tfidf_cli.errors import ChangedError, InputError, UnreadableError
from tfidf_cli.readers.content import utf8
from tfidf_cli.readers.encodings.decoding import in_unicode, to_utf8
from tfidf_cli.readers.encodings.detection import is_suspect, repair
from tfidf_cli.readers.tables.columns import Columns, Record, RecordMaker, WrittenNumber

_PART_BYTES = limits.MB // 2
_CODE_UNITS = {codecs.BOM_UTF16_LE: "<u2", codecs.BOM_UTF16_BE: ">u2"}


class Slice(NamedTuple):
    """A range of whole lines of a JSON Lines file, which one worker reads."""

    start: int
    size: int
    checksum: int
    first_line: int
    bom: bytes  # of a UTF-16 file
    is_utf8: bool


def split_collection(path: str) -> tuple[list[Slice], int]:
    """The parts of a collection, and the hash of all its bytes."""
    parts: list[Slice] = []
    with open(path, "rb") as file:
        head = file.read(3)
        bom = head[:2] if head[:2] in _CODE_UNITS else b""
        start = file.seek(3 if head == codecs.BOM_UTF8 else len(bom))
        unit = np.dtype(_CODE_UNITS.get(bom, "u1"))
        line, position, is_utf8 = 1, start, not bom
        whole, part = xxh3_64(head[:start]), xxh3_64()
        while block := file.read(_PART_BYTES):
            whole.update(block)
            units = np.frombuffer(block, unit, len(block) // unit.itemsize)
            breaks = (units == ord("\n")).nonzero()[0]
            cut = (int(breaks[-1]) + 1) * unit.itemsize if len(breaks) else len(block)
            part.update(memoryview(block)[:cut])
            if len(breaks):
                if not parts and is_utf8:
                    is_utf8 = _is_utf8(block[:cut])
                size = position + cut - start
                parts.append(Slice(start, size, part.intdigest(), line, bom, is_utf8))
                start, line, part = position + cut, line + len(breaks), xxh3_64(block[cut:])
            position += len(block)
            if position - start > limits.LINE_BYTES:
                raise InputError(
                    f"{path}, line {line}: over the limit of {limits.LINE_BYTES // limits.MB} MB "
                    "for a line.",
                    "Write one JSON object a line.",
                )
    last = Slice(start, position - start, part.intdigest(), line, bom, is_utf8 and bool(parts))
    return [*parts, last], whole.intdigest()


def read_records(
    path: str, part: Slice, encoding: str | None, columns: Columns
) -> Iterator[Record]:
    with open(path, "rb") as file:
        file.seek(part.start)
        data = file.read(part.size)
    if xxh3_64_intdigest(data) != part.checksum:
        raise ChangedError(
            f"{path} keeps changing while it is read.", "Try again when it is saved."
        )
    if not part.is_utf8:
        try:
            data = in_unicode(to_utf8(part.bom + data, encoding), encoding)
        except UnreadableError as error:
            raise error.of(path) from None
    may_be_mangled = encoding or b"\\u00" in data or is_suspect(data)
    maker = RecordMaker(columns, f"{path}, line")
    for number, line in enumerate(data.split(b"\n"), part.first_line):
        if line and not line.isspace():
            record = parse_record(line, number, maker)
            yield repaired(record, encoding) if may_be_mangled else record
    if part.first_line == 1:
        maker.check_all_seen()


def repaired(record: Record, encoding: str | None) -> Record:
    """Convert a record's old fonts. Its title is too short to judge without its text."""
    both = utf8(record.title.replace("\n", " ") + "\n" + record.text)
    if (mended := repair(both, encoding)) is both:
        return record
    title, _, text = mended.decode().partition("\n")
    return record._replace(title=title, text=text)


def parse_record(line: bytes | str, number: int, maker: RecordMaker) -> Record:
    try:
        row = orjson.loads(line)
        # orjson makes a float of any long number.
        is_exact = isinstance(row, dict) and type(maker.written_id(row, number)) is not float
    except orjson.JSONDecodeError:
        is_exact = False
    try:
        return json_record(row if is_exact else parse_exactly(line), number, maker)
    except (ValueError, RecursionError) as error:
        raise maker.error(number, not_json(error), "Fix or delete that line.") from None


def parse_exactly(text: bytes | str) -> Any:
    """Parse JSON slowly, keeping every digit and taking what Python writes, such as NaN."""
    return json.loads(text, parse_float=WrittenNumber, parse_constant=lambda name: None)


def not_json(error: Exception) -> str:
    return f"not valid JSON ({getattr(error, 'msg', 'bad bytes or nesting').removesuffix(' at')})"


def json_record(row: object, number: int, maker: RecordMaker) -> Record:
    if not isinstance(row, dict):
        raise maker.error(number, 'expected one JSON object, such as {"text": "..."}')
    return maker.record(row, number)


def _is_utf8(data: bytes) -> bool:
    """Whether bytes are already UTF-8, and so can go to the JSON parser as they are."""
    return to_utf8(data) == data.replace(b"\r\n", b"\n")
