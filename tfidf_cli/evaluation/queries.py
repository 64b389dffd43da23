"""Files of queries, and ids as TREC runs write them."""

import os
import re
from functools import cache
from urllib.parse import quote

from tfidf_cli.errors import InputError
from tfidf_cli.readers.decoding import read_lines
from tfidf_cli.readers.records import parse_record

_TABBED_QUERY = re.compile(r"(\S+)\t+(.*\S.*)")
_ID_HEADER = re.compile(r"(q|query|topic)?[-_ ]?id|query|topic", re.IGNORECASE)
_UNFIT_FOR_TREC = re.compile(r"[\s%\x00-\x1f\x7f-\x9f]")
_quoted = cache(quote)


def trec_id(identifier: str) -> str:
    return _UNFIT_FOR_TREC.sub(lambda match: _quoted(match[0]), identifier)


def read_queries(path: str | os.PathLike[str]) -> dict[str, str]:
    """Queries by id: from JSON Lines, `id<tab>text`, or one a line with its number for an id."""
    lines = [(at, line.strip()) for at, line in enumerate(read_lines(path), 1) if line.strip()]
    if not lines:
        raise InputError(f"{path} has no queries.", "Write one a line.")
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
                f"{path}: line {first_seen[key]} and line {at} have the same id, '{key}'.",
                "Give each query its own, or check that this is the file of queries.",
            )
    return {key: text for _, key, text in entries}
