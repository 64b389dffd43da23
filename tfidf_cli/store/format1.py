"""What format 1 lacks, worked out from what it has. `index` then writes it in today's format."""

import os
from collections.abc import Sequence
from typing import Any

from tfidf_cli.document import NO_FIELDS, Kind, Mark, Part
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.text import StoredText


def complete_catalog(contents: dict[str, Any]) -> None:
    contents["pages"], contents["synonyms"] = [], ["", []]
    for source in contents["sources"]:
        is_table = source["path"].lower().endswith(".jsonl") and not os.path.isdir(source["path"])
        source["kind"] = "table" if is_table else "files"
        source.setdefault("mount", "")


def missing_columns(
    columns: dict[str, list[Any]], pages: Sequence[int], texts: Sequence[StoredText]
) -> dict[str, list[Any]]:
    kinds = []
    for name, file, key in zip(
        columns["name"], columns["file"], fingerprints(columns["id"]).tolist(), strict=True
    ):
        kinds.append(Kind.RECORD if not name else Kind.FILE if key == file else Kind.PASSAGE)
    outlines = [
        _pages(text.read(), page) if page else () for page, text in zip(pages, texts, strict=True)
    ]
    return {"kind": kinds, "fields": [NO_FIELDS] * len(kinds), "outline": outlines}


def _pages(text: bytes, first_page: int) -> list[Mark]:
    """It has a document's first page, and a form feed at the start of each further one."""
    marks, line, offset = [], 1, 0
    for number, page in enumerate(text.split(b"\f"), first_page):
        marks.append(Mark(Part.PAGE, line, number, offset))
        line, offset = line + page.count(b"\n"), offset + len(page) + 1
    return marks
