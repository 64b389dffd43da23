"""A segment's documents with their compressed text: the truth that postings derive from."""

import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zstandard
from xxhash import xxh3_64_intdigest

from tfidf_cli.arrays import Array, Flags, Ints, narrow
from tfidf_cli.errors import REPAIR, DamagedIndexError
from tfidf_cli.store.arrayfile import ArrayFile, Strings, fingerprints, to_bytes, write_arrays

DELETED = 0  # in place of a line number

_LISTS = ("id", "title", "name", "text")
_NUMBERS = ("page", "digest", "id_hash", "size")


class Document(NamedTuple):
    id: str
    title: str
    name: str  # of its file, without the extension; empty for a record of a collection
    text: bytes  # UTF-8
    file: int  # its file's key in the file table
    line: int  # where it starts in that file
    page: int  # likewise, or 0 for a format without pages

    @property
    def body(self) -> bytes:
        """The text that is analysed. A record's title is part of it."""
        return self.text if self.name else _valid(self.title) + b"\n\n" + self.text

    @property
    def heading(self) -> bytes:
        """Its title and its file's name."""
        both = dict.fromkeys([self.title, self.name])
        return _valid("\n\n".join(both))

    @property
    def digest(self) -> int:
        """Equal for documents that differ at most in their line."""
        label = to_bytes(f"{self.id}\0{self.title}\0{self.name}\0{self.page}")
        return xxh3_64_intdigest(self.text, xxh3_64_intdigest(label, self.file))


def _valid(text: str) -> bytes:
    return text.encode(errors="replace")  # half of an emoji is not UTF-8


def write_documents(path: Path, documents: Sequence[Document]) -> None:
    ids, titles, names, texts, files, lines, pages = zip(*documents, strict=True)
    compress = zstandard.ZstdCompressor(level=1).compress
    write_arrays(
        path,
        {
            **Strings.of("id", ids),
            **Strings.of("title", titles),
            **Strings.of("name", names),
            **Strings.of_blobs("text", list(map(compress, texts))),
            "file": np.array(files, np.uint64),
            "line": narrow(lines),
            "page": narrow(pages),
            "digest": np.array([document.digest for document in documents], np.uint64),
            "id_hash": fingerprints(ids),
            "size": narrow(list(map(len, texts))),
        },
    )


class Documents:
    def __init__(self, path: Path) -> None:
        damage = DamagedIndexError(f"The stored text in {path} is damaged or missing.", REPAIR)
        self.file = ArrayFile(path, damage)
        self.ids = Strings(self.file, "id")

    def __len__(self) -> int:
        return len(self.file["line"])

    def column(self, name: str) -> Array:
        return self.file.whole(name)

    @cached_property
    def live(self) -> Flags:
        live: Flags = self.column("line") != DELETED
        return live

    @property
    def first_deletion(self) -> float:
        """When a document was first deleted from it, in seconds; 0 if that is not recorded."""
        return float(self.column("first_deletion")[0]) if "first_deletion" in self.file else 0

    def read(self, rows: Ints) -> list[Document]:
        decompress = zstandard.ZstdDecompressor().decompress
        return list(
            map(
                Document,
                *(Strings(self.file, name).take(rows) for name in ("id", "title", "name")),
                map(decompress, Strings(self.file, "text").blobs(rows)),
                *(self.file[name].take(rows).tolist() for name in ("file", "line", "page")),
            )
        )

    def write_revised(self, path: Path, lines: Ints) -> None:
        """Write a copy with new line numbers, in which deleted documents leave no text."""
        deleted = lines == DELETED
        arrays = {"line": narrow(lines), "file": self.column("file")}
        arrays["first_deletion"] = np.array(
            [time.time() if self.live.all() else self.first_deletion]
        )
        for name in _LISTS:
            arrays |= Strings.blanked(self.file, name, deleted.nonzero()[0])
        for name in _NUMBERS:
            arrays[name] = self.column(name) * ~deleted
        write_arrays(path, arrays)
