"""Query and judgement files, in BEIR's and TREC's formats."""

import csv
import os
import re
from functools import cache
from typing import TypeAlias
from urllib.parse import quote

from tfidf_cli.errors import InputError
from tfidf_cli.readers.decoding import read_lines
from tfidf_cli.readers.records import parse_record

Judgements: TypeAlias = dict[str, dict[str, int]]  # grades, by query id and document id

_TABBED_QUERY = re.compile(r"(\S+)\t+(.*\S.*)")
_ID_HEADER = re.compile(r"(q|query|topic)?[-_ ]?id|query|topic", re.IGNORECASE)
_GRADE = re.compile(r"[+-]?\d{1,9}(?:[.,]0*)?")
_UNFIT_FOR_TREC = re.compile(r"[\s%\x00-\x1f\x7f-\x9f]")
_quoted = cache(quote)
_MOST_HEADER_LINES = 3


def trec_id(identifier: str) -> str:
    return _UNFIT_FOR_TREC.sub(lambda match: _quoted(match[0]), identifier)


def read_queries(path: str | os.PathLike[str]) -> dict[str, str]:
    """Queries by id: from JSON Lines, `id<tab>text`, or one a line with its number for an id."""
    lines = [(at, line.strip()) for at, line in enumerate(read_lines(path), 1) if line.strip()]
    if not lines:
        raise InputError(f"{path} has no queries. Write one a line.")
    tabbed = [(at, _TABBED_QUERY.fullmatch(line)) for at, line in lines]
    if os.fspath(path).lower().endswith(".jsonl") or re.match(r'\{\s*"', lines[0][1]):
        records = (parse_record(line, os.fspath(path), at) for at, line in lines)
        entries = [(record.line, record.id or str(record.line), record.text) for record in records]
    elif all(match for _, match in tabbed):
        entries = [(at, match[1], match[2]) for at, match in tabbed if match]
        entries = entries[bool(_ID_HEADER.fullmatch(entries[0][1])) :]
    else:
        entries = [(at, str(at), line) for at, line in lines]

    first_seen: dict[str, int] = {}
    for at, key, _ in entries:
        if first_seen.setdefault(key, at) != at:
            raise InputError(
                f"{path}: line {first_seen[key]} and line {at} have the same id, '{key}'. "
                "Give each query its own."
            )
    return {key: text for _, key, text in entries}


def read_judgements(path: str | os.PathLike[str]) -> Judgements:
    """Rows of `query document grade`, or TREC's `query 0 document grade`."""
    judgements: Judgements = {}
    headers = 0
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip(" \t,;") or line.startswith("#"):
            continue
        fields = _fields(line.strip())
        if fields is None:
            headers += 1
            if judgements or headers > _MOST_HEADER_LINES:
                raise InputError(
                    f"{path}, line {number}: expected a query id, a document id and a whole "
                    "number as the grade. Fix or delete that line."
                )
            continue
        query, document, grade = fields[0], fields[-2], int(re.split("[.,]", fields[-1])[0])
        if judgements.setdefault(query, {}).setdefault(document, grade) != grade:
            raise InputError(
                f"{path}, line {number}: {document} already has another grade for {query}. "
                "Keep one of them."
            )
    if not judgements:
        raise InputError(f"{path} has no judgements. Write rows of: query-id corpus-id score.")
    return judgements


def _fields(line: str) -> list[str] | None:
    """With tabs, an id may hold spaces. Spreadsheets save commas or semicolons instead."""
    for separator in "\t ;,":
        text = " ".join(line.split()) if separator == " " else line
        cells = next(csv.reader([text[:100_000]], delimiter=separator, skipinitialspace=True))
        fields = [cell.strip() for cell in cells if cell.strip()]
        if len(fields) in (3, 4) and _GRADE.fullmatch(fields[-1]) and fields[0][-1] not in ",;":
            return fields
    return None
