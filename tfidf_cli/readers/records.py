"""JSON Lines collections, read in parts so that workers can share one file."""

import codecs
import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
from xxhash import xxh3_64, xxh3_64_intdigest

from tfidf_cli import limits
from tfidf_cli.document import NO_FIELDS, Fields
from tfidf_cli.errors import ChangedError, InputError, UnreadableError
from tfidf_cli.readers.content import utf8
from tfidf_cli.readers.decoding import in_unicode, to_utf8
from tfidf_cli.readers.repair import is_suspect, repair

_PART_BYTES = limits.MB // 2
_CODE_UNITS = {codecs.BOM_UTF16_LE: "<u2", codecs.BOM_UTF16_BE: ">u2"}


class Record(NamedTuple):
    id: str | None
    title: str
    text: str
    line: int
    fields: Fields = NO_FIELDS


class Keys(NamedTuple):
    """The keys that may hold a record's id and its text, best first."""

    id: Sequence[str]
    text: Sequence[str]


_RECORD_KEYS = Keys(("_id", "id"), ("text",))
_USUAL_KEYS = {"_id", "title", "text"}


class Slice(NamedTuple):
    """Whole lines of a collection."""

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


def read_records(path: str, part: Slice, encoding: str | None) -> Iterator[Record]:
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
    for number, line in enumerate(data.split(b"\n"), part.first_line):
        if line and not line.isspace():
            record = parse_record(line, path, number, _RECORD_KEYS)
            yield _repaired(record, encoding) if may_be_mangled else record


def _repaired(record: Record, encoding: str | None) -> Record:
    both = utf8(
        record.title.replace("\n", " ") + "\n" + record.text
    )  # a title is too short to judge
    if (mended := repair(both, encoding)) is both:
        return record
    title, _, text = mended.decode().partition("\n")
    return record._replace(title=title, text=text)


def parse_record(line: bytes | str, path: str, number: int, keys: Keys) -> Record:
    try:
        try:
            return _record(orjson.loads(line), number, keys)
        except (orjson.JSONDecodeError, _RoundedIdError):
            # The slower parser keeps every digit, and takes what Python writes, such as NaN.
            fields = json.loads(line, parse_float=_Number, parse_constant=lambda name: None)
            return _record(fields, number, keys)
    except _BadRecordError as error:
        cause = str(error)
    except (ValueError, RecursionError) as error:
        cause = (
            f"not valid JSON ({getattr(error, 'msg', 'bad bytes or nesting').removesuffix(' at')})"
        )
    raise InputError(f"{path}, line {number}: {cause}.", "Fix or delete that line.")


class _BadRecordError(Exception):
    pass


class _RoundedIdError(Exception):
    """orjson makes a float of any long number."""


def _record(fields: Any, number: int, keys: Keys) -> Record:
    if not isinstance(fields, dict):
        raise _BadRecordError('expected one JSON object, such as {"text": "..."}')
    others = NO_FIELDS
    if fields.keys() <= _USUAL_KEYS:
        key, title, text = fields.get("_id"), fields.get("title"), fields.get("text")
    else:
        key, title, text = (_field(fields, names) for names in (keys.id, ["title"], keys.text))
        taken = {*keys.id, "title", *keys.text}
        others = {
            name: _pruned(value, limits.FIELD_NESTING)
            for name, value in fields.items()
            if value is not None and name.strip().lower() not in taken
        }
    if type(key) is float:
        raise _RoundedIdError
    if not isinstance(text, str):
        raise _BadRecordError(
            f'"text" is missing or is not a string; its keys are {list(fields)[:8]}'
        )
    if isinstance(key, (dict, list)):
        raise _BadRecordError("the id must be a string or a number")
    title = str(title) if isinstance(title, (str, int)) else ""
    return Record(None if key in (None, "") else str(key), title, text, number, others)


def _pruned(value: Any, levels: int) -> Any:
    """Without what is nested too deep to be stored and printed."""
    if not isinstance(value, dict | list):
        return value
    if not levels:
        return None
    if isinstance(value, list):
        return [_pruned(item, levels - 1) for item in value]
    return {key: _pruned(item, levels - 1) for key, item in value.items()}


class _Number(float):
    """Keeps its digits as they were written."""

    def __init__(self, written: str) -> None:
        self._written = written

    def __str__(self) -> str:
        return self._written


def _field(fields: dict[str, Any], names: Sequence[str]) -> Any:
    """The value of the first of some keys, in this or any other letter case."""
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    folded = {key.strip().lower(): value for key, value in fields.items()}
    return next((folded[name] for name in names if folded.get(name) is not None), None)


def _is_utf8(data: bytes) -> bool:
    """Such files go to the JSON parser as they are."""
    return to_utf8(data) == data.replace(b"\r\n", b"\n")
