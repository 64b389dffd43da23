"""A segment's documents (`*.documents`), from which its postings and tokens are derived.

Each array has a row for each document. Those from `id` to `blocks` are lists of strings or blobs.

    kind, file, line   its `Kind`, its file's key, and its first line, or `DELETED`
    id, title, name    the attributes of a `Document` with those names, in UTF-8
    fields, outline    JSON, or empty (see `outline.py`)
    text, blocks       its compressed text, and that text's table of blocks (see `text.py`)
    size               the bytes of its text before compression
    digest, id_hash    hashes of all of it but its line, and of its id
    record_hash        the hash of its whole record's id; only if some record is cut into passages

A revised copy also has `first_deletion`, a single time in seconds.
"""

import json
import time
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import zstandard
from xxhash import xxh3_64_intdigest

from tfidf_cli.arrays import Array, Flags, Ints, narrow, sizes_of
from tfidf_cli.document import NO_FIELDS, Document, Fields, Kind
from tfidf_cli.errors import REPAIR, DamagedIndexError
from tfidf_cli.store import upgrade
from tfidf_cli.store.arrayfile import ArrayFile, Strings, fingerprints, to_bytes, write_arrays
from tfidf_cli.store.catalog import SegmentNames
from tfidf_cli.store.outline import decode_outline, encode_outline
from tfidf_cli.store.text import StoredText, compress

DELETED = 0  # in place of a line number
_KINDS = list(Kind)  # quicker than calling the class


def _encode_fields(fields: Fields) -> bytes:
    return to_bytes(json.dumps(dict(fields), ensure_ascii=False)) if fields else b""


def _decode_fields(stored: bytes) -> Fields:
    return json.loads(stored) if stored else NO_FIELDS


# How each attribute of a `Document` but its text becomes bytes. None is for a whole number.
COLUMNS: dict[str, Callable[[Any], bytes] | None] = {
    "kind": None,
    "id": to_bytes,
    "title": to_bytes,
    "name": to_bytes,
    "file": None,
    "line": None,
    "fields": _encode_fields,
    "outline": encode_outline,
}


def digest(document: Document) -> int:
    """A hash that is equal for documents that differ at most in their line."""
    return _digest(document, _encode_fields(document.fields), encode_outline(document.outline))


def _digest(document: Document, fields: bytes, outline: bytes) -> int:
    label = to_bytes(f"{document.id}\0{document.title}\0{document.name}\0")
    shape = b"unread" if document.kind is Kind.UNREAD else fields + outline
    label += shape or b"0"  # as in format 1, so that an upgrade finds such documents unchanged
    return xxh3_64_intdigest(document.text, xxh3_64_intdigest(label, document.file))


def write_documents(path: Path, documents: Sequence[Document]) -> None:
    columns = dict(zip(Document._fields, zip(*documents, strict=True), strict=True))
    arrays: dict[str, Array] = {}
    encoded: dict[str, list[bytes]] = {}
    for name, encode in COLUMNS.items():
        if encode:
            encoded[name] = list(map(encode, columns[name]))
            arrays |= Strings.of_blobs(name, encoded[name])
        else:
            arrays[name] = narrow(np.array(columns[name], np.uint64))
    compressor = zstandard.ZstdCompressor(level=3)
    texts = [compress(text, compressor) for text in columns["text"]]
    arrays |= Strings.of_blobs("text", [stored for stored, _ in texts])
    arrays |= Strings.of_blobs("blocks", [table for _, table in texts])
    arrays["size"] = narrow(list(map(len, columns["text"])))
    arrays["digest"] = np.fromiter(
        map(_digest, documents, encoded["fields"], encoded["outline"]), np.uint64
    )
    arrays["id_hash"] = fingerprints(columns["id"])
    if Kind.RECORD_PASSAGE in columns["kind"]:
        arrays["record_hash"] = fingerprints(
            doc.whole_id if doc.is_record else doc.id for doc in documents
        )
    write_arrays(path, arrays)


class Documents:
    def __init__(self, path: Path) -> None:
        damage = DamagedIndexError(f"The stored text in {path} is damaged or missing.", REPAIR)
        self.file = ArrayFile(path, damage)
        self.ids = Strings(self.file, "id")
        upgrade.complete_documents(self.file)
        self._tombstones: Sequence[int] = ()
        self._tombstones_since = 0.0

    def of(self, names: SegmentNames) -> Documents:
        """A view of this file in which the catalog's tombstones count as deleted."""
        view = copy(self)
        view._tombstones, view._tombstones_since = names.tombstones, names.tombstones_since
        for derived in ("live", "readable"):
            vars(view).pop(derived, None)
        return view

    def __len__(self) -> int:
        return len(self.file["line"])

    def column(self, name: str) -> Array:
        """A whole array, with tombstones applied. A missing `record_hash` reads as `id_hash`."""
        if name == "line" and self._tombstones:
            lines = self.file.whole(name).copy()
            lines[list(self._tombstones)] = DELETED
            return lines
        return self.file.whole(
            "id_hash" if name == "record_hash" and name not in self.file else name
        )

    @cached_property
    def live(self) -> Flags:
        live: Flags = self.column("line") != DELETED
        return live

    @cached_property
    def readable(self) -> Flags:
        """The live documents, without the files that are known only by name."""
        readable: Flags = self.live & (self.column("kind") != Kind.UNREAD)
        return readable

    @property
    def is_record(self) -> Flags:
        is_record: Flags = sizes_of(self.column("name.bounds")) == 0
        return is_record

    def digests(self) -> Ints:
        """Each document's `digest`. Format 1's left pages out, so those are computed again."""
        digests = self.column("digest").copy()
        for row in self.column("page").nonzero()[0].tolist() if "page" in self.file else ():
            digests[row] = digest(self.read(row))
        return digests

    @property
    def has_fields(self) -> bool:
        return len(self.file["fields"]) > 0

    def all_fields(self) -> tuple[Ints, list[Fields]]:
        """The rows that have fields, and their fields, parsed in one go."""
        if not self.has_fields:
            return np.empty(0, np.intp), []
        rows = ((sizes_of(self.column("fields.bounds")) > 0) & self.live).nonzero()[0]
        return rows, json.loads(b"[%b]" % b",".join(Strings(self.file, "fields").blobs(rows)))

    @property
    def first_deletion(self) -> float:
        """When the segment first lost a document, in seconds; 0 if that is not recorded."""
        if "first_deletion" in self.file:
            return float(self.column("first_deletion")[0])
        return self._tombstones_since

    def read(self, row: int) -> Document:
        return self.header(row)._replace(text=self.text(row).read())

    def header(self, row: int) -> Document:
        """A document with its text left empty."""
        file, texts = self.file, self._strings
        id_, title, name = texts["id"].text(row), texts["title"].text(row), texts["name"].text(row)
        file_key, line = file["file"].item(row), file["line"].item(row)
        kind, fields = _KINDS[file["kind"].item(row)], _decode_fields(texts["fields"].blob(row))
        outline = decode_outline(texts["outline"].blob(row))
        return Document(kind, id_, title, name, file_key, line, b"", fields, outline)

    def text(self, row: int) -> StoredText:
        start, stop = self.file["text.bounds"].part(row, row + 2)
        table = self._strings["blocks"].blob(row)
        return StoredText(self.file["text"], start, stop, table)

    @cached_property
    def _strings(self) -> dict[str, Strings]:
        return self.file.strings()

    def write_revised(self, path: Path, lines: Ints) -> None:
        """Write a copy with new line numbers, in which deleted documents leave only their file."""
        deleted = lines == DELETED
        since = time.time() if self.live.all() else self.first_deletion
        arrays = {
            "line": narrow(lines),
            "file": self.column("file"),
            "first_deletion": np.array([since]),
        }
        for name in self.file:
            if f"{name}.bounds" in self.file:
                arrays |= Strings.blanked(self.file, name, deleted.nonzero()[0])
            elif name not in arrays and not name.endswith(".bounds"):
                arrays[name] = np.where(deleted, 0, self.column(name))
        write_arrays(path, arrays)
