"""Makes the files of formats 1 to 3 read as today's, by supplying what they lack in memory.

    format 1   has no kinds, fields or outlines of documents, no tables of text blocks, no pages
               that wait for OCR, and fewer entries in its catalog
    format 3   and those before it have no alphabet in the model, and no token stream

Tokens need the analyzer, so `matching/streams.py` makes those. The next update rebuilds every
segment from its stored text, which writes today's format.
"""

import os
from typing import Any

import numpy as np

from tfidf_cli.analysis.alphabet import compile_alphabet
from tfidf_cli.arrays import Array, sizes_of
from tfidf_cli.document import Kind, Mark, Part
from tfidf_cli.store.arrayfile import ArrayFile, Strings
from tfidf_cli.store.outline import encode_outline
from tfidf_cli.store.text import decompress

FIRST_WITH_FIELDS = 2  # the first format whose documents have fields


def complete_catalog(contents: dict[str, Any]) -> None:
    """Add the entries that an older catalog lacks. Settings that it lacks have their defaults."""
    contents.setdefault("pages", [])
    contents.setdefault("synonyms", ["", []])
    contents.setdefault("owned", None)
    for source in contents["sources"]:
        if "kind" not in source:
            path = source["path"]
            is_table = path.lower().endswith(".jsonl") and not os.path.isdir(path)
            source["kind"] = "table" if is_table else "files"
        source.setdefault("mount", "")
        source.setdefault("month_first", ())


def complete_documents(file: ArrayFile) -> None:
    if "blocks" not in file:
        _supply_empty_strings(file, "blocks", len(file["line"]))
    if "kind" not in file:
        _supply_empty_strings(file, "fields", len(file["line"]))
        file.supply({"kind": _kinds(file), **_outlines(file)})


def complete_file_table(file: ArrayFile) -> None:
    if "waiting" not in file:
        _supply_empty_strings(file, "waiting", len(file["key"]))


def complete_model(file: ArrayFile) -> None:
    if "alphabet" not in file:
        syllables = file.whole("syllables").tobytes().decode().split(" ")
        file.supply({"alphabet": np.frombuffer(compile_alphabet(syllables), np.uint8)})


def _supply_empty_strings(file: ArrayFile, name: str, count: int) -> None:
    file.supply(Strings.of_blobs(name, [b""] * count))


def _kinds(file: ArrayFile) -> Array:
    """Infer each document's kind: a record has no name, and a whole file's id hashes to its key."""
    is_record = sizes_of(file.whole("name.bounds")) == 0
    is_whole = file.whole("id_hash") == file.whole("file")
    return np.select([is_record, is_whole], [Kind.RECORD, Kind.FILE], Kind.PASSAGE)


def _outlines(file: ArrayFile) -> dict[str, Array]:
    """Make outlines from format 1's number of the first page, and form feeds before the rest."""
    outlines, texts = [], Strings(file, "text")
    for row, first_page in enumerate(file.whole("page").tolist()):
        marks, line, offset = [], 1, 0
        pages = decompress(texts.blob(row)).split(b"\f") if first_page else []
        for number, page in enumerate(pages, first_page):
            marks.append(Mark(Part.PAGE, line, number, offset))
            line, offset = line + page.count(b"\n"), offset + len(page) + 1
        outlines.append(encode_outline(marks))
    return Strings.of_blobs("outline", outlines)
