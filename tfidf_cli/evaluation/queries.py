"""Files of queries. A line that does not fit the rest is an error, and never changes the ids."""

import os
import re
from collections import Counter
from typing import NamedTuple

from tfidf_cli.errors import InputError
from tfidf_cli.readers.encodings.decoding import read_lines
from tfidf_cli.readers.tables.columns import Columns, Defaults, RecordMaker
from tfidf_cli.readers.tables.delimited import SEPARATORS, Line, cells, filled_lines, find_header
from tfidf_cli.readers.tables.json_lines import parse_record

_KEYS = Defaults(("_id", "id", "qid", "query_id", "query-id"), ("text", "query", "question"), None)
_ID_NAME = r"(?:q|query|question|topic)?[-_ ]?(?:id|no)|stt|mã(?: số| câu hỏi)?"
_COLUMN_NAMES = [
    re.compile(names, re.IGNORECASE)
    for names in (_ID_NAME, r"(?:query|question)(?:[-_ ]?text)?|text|câu hỏi|truy vấn|nội dung")
]
_ID_HEADER = re.compile(f"{_ID_NAME}|query|topic", re.IGNORECASE)
# An id with a digit in it, and then a separator that is no part of a number such as 1,5.
_NUMBERED = re.compile(r'\s*+"?(?=[\w.-]*?\d)[\w.-]++"?(?: *([;|]|,(?!\d))|(  ))')


class _Entry(NamedTuple):
    line: int
    id: str
    text: str


def read_queries(path: str | os.PathLike[str]) -> dict[str, str]:
    """Queries by id: from JSON Lines, rows of id and text, or lines with their numbers for ids."""
    name, lines = os.fspath(path), filled_lines(read_lines(path))
    if lines and (name.lower().endswith(".jsonl") or re.match(r'\s*\{\s*"', lines[0][1])):
        entries = _records(lines, name)
    else:
        entries = _rows(lines, name)
    if not entries:
        raise InputError(f"{name} has no queries.", "Write one a line.")

    first_seen: dict[str, int] = {}
    for line, key, _ in entries:
        if first_seen.setdefault(key, line) != line:
            raise InputError(
                f"{name}: line {first_seen[key]} and line {line} have the same id, '{key}'.",
                "Give each query its own, or check that this is the file of queries.",
            )
    return {key: text for _, key, text in entries}


def _records(lines: list[Line], name: str) -> list[_Entry]:
    maker = RecordMaker(Columns(), f"{name}, line", _KEYS)
    records = [parse_record(line, number, maker) for number, line in lines]
    unnamed = [record.line for record in records if record.id is None]
    if 0 < len(unnamed) < len(records):
        raise InputError(f"{name}, line {unnamed[0]}: it has no id, as others do.", "Give it one.")
    return [_Entry(record.line, record.id or str(record.line), record.text) for record in records]


def _rows(lines: list[Line], name: str) -> list[_Entry]:
    header, lines = find_header(lines, _COLUMN_NAMES, SEPARATORS)
    separator = header.separator if header else _separator([line for _, line in lines])
    if separator is None:
        return [_Entry(number, str(number), line.strip()) for number, line in lines]

    entries, joiner = [], " " if separator.isspace() else f"{separator} "
    for number, line in lines:
        row = cells(line, separator)
        if header:
            at_id, at_text = header.columns
            is_last = at_text == header.width - 1  # then it may hold bare separators
            keys, texts = row[at_id : at_id + 1], row[at_text : None if is_last else at_text + 1]
        else:
            filled = list(filter(None, row))
            keys, texts = filled[:1], filled[1:]
        key, text = "".join(keys), joiner.join(filter(None, texts))
        if not key or not text:
            raise InputError(
                f"{name}, line {number}: expected an id and a query, as on other lines.",
                "Fix or delete that line.",
            )
        entries.append(_Entry(number, key, text))
    has_other_header = not header and _ID_HEADER.fullmatch(entries[0].id)
    return entries[1:] if has_other_header else entries


def _separator(lines: list[str]) -> str | None:
    """The separator after the ids, or None if the lines have no ids. No plain query has a tab."""
    if any("\t" in line.strip() for line in lines):
        return "\t"
    marks = [found[1] or " " for found in map(_NUMBERED.match, lines) if found]
    return Counter(marks).most_common(1)[0][0] if 2 * len(marks) > len(lines) else None
