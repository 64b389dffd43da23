"""One committed state of an index, seen as a single collection.

Documents are numbered across segments. Deleted ones keep their numbers, but appear in no
postings list and no statistic.
"""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from tfidf_cli.arrays import Array, Flags, Ints, bounds_of, join
from tfidf_cli.document import NO_FILE, Document
from tfidf_cli.errors import REPAIR, DamagedIndexError, StalePostingsError
from tfidf_cli.store import upgrade
from tfidf_cli.store.arrayfile import ArrayFile, fingerprints, write_arrays
from tfidf_cli.store.catalog import OWNED, Catalog, Source
from tfidf_cli.store.documents import Documents
from tfidf_cli.store.file_names import new_name, spare_name
from tfidf_cli.store.file_table import FileRow, FileState, FileTable
from tfidf_cli.store.inverted import InvertedIndex, PostingsPart
from tfidf_cli.store.outline import StoredOutline
from tfidf_cli.store.postings import Postings
from tfidf_cli.store.stream import open_stream
from tfidf_cli.store.text import StoredText


class Located(NamedTuple):
    """The file that a document came from."""

    name: str
    path: str  # absolute
    row: FileRow
    source: Source


class Opened(NamedTuple):
    """What a hit needs of a document."""

    document: Document  # with its text left empty
    text: StoredText
    file: Located

    @property
    def nbytes(self) -> int:
        outline = self.document.outline
        return 2000 + 12 * (len(outline.stored) if isinstance(outline, StoredOutline) else 0)


_NOWHERE = Located(OWNED.name, "", FileRow(FileState(OWNED.name, "", "", 0, 0, 0)), OWNED)


def open_model(path: Path) -> ArrayFile:
    damage = StalePostingsError(f"The segmenter model {path} is damaged or missing.", REPAIR)
    upgrade.complete_model(file := ArrayFile(path, damage))
    return file


class Snapshot:
    """The files of one catalog, all opened at once so that no later update takes them away."""

    def __init__(
        self,
        folder: Path,
        catalog: Catalog,
        earlier: Snapshot | None = None,
        may_write: bool = True,
    ) -> None:
        """Open the files, sharing those that an `earlier` snapshot has opened and verified."""
        self.folder, self.catalog, self._may_write = folder, catalog, may_write
        self._opened: dict[str, Any] = {}

        def opened[Value](name: str, kind: Callable[[Path], Value]) -> Value:
            known = earlier._opened.get(name) if earlier else None
            file: Value = self._opened.setdefault(name, known or kind(folder / name))
            return file

        self.segments = [opened(names.documents, Documents).of(names) for names in catalog.segments]
        self.streams = [
            opened(names.stream, open_stream) if names.stream else None
            for names in catalog.segments
        ]
        self.files = opened(catalog.files, FileTable)
        self.model = opened(catalog.model, open_model)
        self.bases = bounds_of(list(map(len, self.segments)))
        self.firsts: list[int] = self.bases.tolist()  # quicker to index one at a time
        self.parts = [
            PostingsPart(opened(name, Postings), base, bool(names.more_postings))
            for names, base in zip(catalog.segments, self.bases.tolist(), strict=False)
            for name in names.all_postings
        ]
        self.live: Flags = join((segment.live for segment in self.segments), bool)
        self.max_doc = len(self.live)  # one more than the highest document number
        self.readable: Flags = join((segment.readable for segment in self.segments), bool)
        self.num_docs = int(np.count_nonzero(self.readable))
        self.num_names = int(np.count_nonzero(self.live))  # counting files that were not read
        self.inverted = InvertedIndex(self.parts, self.live)
        self.is_restricted = False
        self._sources = {source.name: source for source in catalog.sources}

    def restricted(self, visible: Flags) -> Snapshot:
        """The same statistics and postings, with only some documents live."""
        restricted = copy(self)
        restricted.live, restricted.readable = self.live & visible, self.readable & visible
        restricted.is_restricted = True
        vars(restricted).pop("distinct_files", None)
        return restricted

    def array_files(self) -> list[ArrayFile]:
        postings = (part.postings.file for part in self.parts)
        documents = (segment.file for segment in self.segments)
        return [self.files.file, self.model, *documents, *postings, *filter(None, self.streams)]

    def spares(self) -> list[Path]:
        return [self.folder / spare_name(name) for name in self.catalog.irreplaceable()]

    def place_of(self, number: int) -> tuple[int, int]:
        """A document's segment, and its row there."""
        segment = bisect_right(self.firsts, number) - 1
        return segment, number - self.firsts[segment]

    def column(self, name: str, dtype: type = np.uint64) -> Array:
        return join((segment.column(name) for segment in self.segments), dtype)

    def documents(self, numbers: Sequence[int] | Ints) -> list[Document]:
        return self._read_all(numbers, Documents.read)

    def headers(self, numbers: Sequence[int] | Ints) -> list[Document]:
        return self._read_all(numbers, Documents.header)

    def texts(self, numbers: Sequence[int] | Ints) -> list[StoredText]:
        return self._read_all(numbers, Documents.text)

    def sizes(self, numbers: Sequence[int] | Ints) -> list[int]:
        """The size in bytes of each document's text."""
        return self._read_all(numbers, lambda segment, row: segment.file["size"].item(row))

    def ids(self, numbers: Sequence[int] | Ints) -> list[str]:
        return self._read_all(numbers, lambda segment, row: segment.ids.text(row))

    def number_of(self, document_id: str) -> int | None:
        equal = (self.column("id_hash") == fingerprints([document_id])[0]) & self.live
        return int(equal.argmax()) if equal.any() else None

    def locate(self, file_keys: Sequence[int] | Ints) -> list[Located]:
        return [self._located(int(key)) for key in file_keys]

    def _located(self, key: int) -> Located:
        if key == NO_FILE:
            return _NOWHERE
        name, row = self.files.find(key)
        source = self._sources[row.state.source]
        return Located(name, source.locate(row.state.path), row, source)

    @cached_property
    def distinct_files(self) -> tuple[list[Located], Ints, Ints]:
        """The files that hold documents; and the live documents, with the file of each."""
        numbers = self.live.nonzero()[0]
        keys, file_of = np.unique(self.column("file")[numbers], return_inverse=True)
        return self.locate(keys), numbers, file_of

    @cached_property
    def is_record(self) -> Flags:
        return join((segment.is_record for segment in self.segments), bool)

    def file_rows(self, of_tables: bool = False) -> tuple[Ints, Ints]:
        """The live documents that come from files, and the file table's row for each."""
        files = self.column("file")
        has_file = self.live & (files != NO_FILE)
        if not of_tables:
            has_file &= ~self.is_record
        return has_file.nonzero()[0], self.files.rows_of(files[has_file])

    def rows_by_source(self) -> Iterator[tuple[Source, Ints]]:
        """Each source, with its rows of the file table."""
        sources = self.catalog.sources
        if len(sources) == 1:
            yield sources[0], np.arange(len(self.files.file["key"]))
            return
        place_of = {source.name: place for place, source in enumerate(sources)}
        places = np.fromiter(map(place_of.__getitem__, self.files.texts("source")), np.intp)
        order = places.argsort(kind="stable")
        bounds = bounds_of(np.bincount(places, minlength=len(sources))).tolist()
        for source, start, stop in zip(sources, bounds, bounds[1:], strict=False):
            yield source, order[start:stop]

    def cached(
        self, key: str, compute: Callable[[], Mapping[str, Array]]
    ) -> Callable[[str], Array]:
        """Arrays derived from this snapshot, kept on disk if the index can be written to."""
        name = xxh3_64_hexdigest(repr((self.catalog.segments, key)).encode())
        path = self.folder / f"{name}.cache"
        with suppress(DamagedIndexError, OSError):
            file = ArrayFile(path, DamagedIndexError("The cache is damaged."))
            file.verify()
            return file.whole
        arrays = compute()
        if not self._may_write:
            return arrays.__getitem__
        with suppress(OSError):
            pending = self.folder / new_name("new")
            write_arrays(pending, arrays, durable=False)
            os.replace(pending, path)
        return arrays.__getitem__

    def _read_all[Value](
        self, numbers: Sequence[int] | Ints, read: Callable[[Documents, int], Value]
    ) -> list[Value]:
        plain = numbers.tolist() if isinstance(numbers, np.ndarray) else numbers
        places = map(self.place_of, plain)
        return [read(self.segments[segment], row) for segment, row in places]
