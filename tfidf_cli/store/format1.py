"""What format 1 lacks, worked out from what it has. `index` then writes it in today's format."""

import os
from typing import Any

from tfidf_cli.document import Kind, Mark, Outline, Part
from tfidf_cli.store.arrayfile import fingerprint
from tfidf_cli.store.text import StoredText


def complete_catalog(contents: dict[str, Any]) -> None:
    contents["pages"], contents["synonyms"] = [], ["", []]
    for source in contents["sources"]:
        is_table = source["path"].lower().endswith(".jsonl") and not os.path.isdir(source["path"])
        source["kind"] = "table" if is_table else "files"
        source.setdefault("mount", "")


def kind_of(document_id: str, name: str, file: int) -> Kind:
    if not name:
        return Kind.RECORD
    return Kind.FILE if fingerprint(document_id) == file else Kind.PASSAGE


def outline_of(text: StoredText, first_page: int) -> Outline:
    """It has a document's first page, and a form feed at the start of each further one."""
    if not first_page:
        return ()
    marks, line, offset = [], 1, 0
    for number, page in enumerate(text.read().split(b"\f"), first_page):
        marks.append(Mark(Part.PAGE, line, number, offset))
        line, offset = line + page.count(b"\n"), offset + len(page) + 1
    return marks
