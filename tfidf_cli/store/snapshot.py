"""One committed state of an index, seen as a single collection.

Documents are numbered across segments. Deleted ones keep their numbers, but appear in no
postings list and no statistic.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from xxhash import xxh3_64_hexdigest

from tfidf_cli.arrays import (
    Array,
    Flags,
    Ints,
    batches,
    bounds_of,
    join,
    narrow,
    owners,
    run_bounds,
    sizes_of,
)
from tfidf_cli.document import NO_FILE, Document
from tfidf_cli.errors import REPAIR, DamagedIndexError, StalePostingsError
from tfidf_cli.store.arrayfile import ArrayFile, fingerprints, write_arrays
from tfidf_cli.store.catalog import OWNED, Catalog, Source
from tfidf_cli.store.documents import Documents
from tfidf_cli.store.files import FileRow, FileState, FileTable
from tfidf_cli.store.layout import new_name, spare_name
from tfidf_cli.store.lexicon import TermKeys
from tfidf_cli.store.postings import Field, PostingLists, Postings, Ranges
from tfidf_cli.store.sketches import Sketch
from tfidf_cli.store.text import StoredText

Item = TypeVar("Item")

_POSTINGS_AT_A_TIME = 1 << 17  # so that the arrays stay in cache


class Part(NamedTuple):
    """One postings file. A segment has one, unless it is a single very long document."""

    postings: Postings
    base: int  # the number of its segment's first document
    shares_document: bool


class Located(NamedTuple):
    """The file that a document came from."""

    name: str
    path: str  # absolute
    row: FileRow
    source: Source


_NOWHERE = Located(OWNED.name, "", FileRow(FileState(OWNED.name, "", "", 0, 0, 0)), OWNED)


def open_model(path: Path) -> ArrayFile:
    damage = StalePostingsError(f"The segmenter model {path} is damaged or missing.", REPAIR)
    return ArrayFile(path, damage)


class Snapshot:
    """All files are opened at once, so that a later update cannot take them away."""

    def __init__(
        self,
        folder: Path,
        catalog: Catalog,
        earlier: "Snapshot | None" = None,
        may_write: bool = True,
    ) -> None:
        """Files that an `earlier` one has open are shared, with what it has verified of them."""
        self.folder, self.catalog, self._may_write = folder, catalog, may_write
        self._opened: dict[str, Any] = {}

        def opened(name: str, kind: Callable[[Path], Item]) -> Item:
            known = earlier._opened.get(name) if earlier else None
            file: Item = self._opened.setdefault(name, known or kind(folder / name))
            return file

        self.segments = [opened(names.documents, Documents).of(names) for names in catalog.segments]
        self.files = opened(catalog.files, FileTable)
        self.model = opened(catalog.model, open_model)
        self.bases = bounds_of(list(map(len, self.segments)))
        self.parts = [
            Part(opened(name, Postings), base, bool(names.more_postings))
            for names, base in zip(catalog.segments, self.bases.tolist(), strict=False)
            for name in names.all_postings
        ]
        self.live: Flags = join((segment.live for segment in self.segments), bool)
        self.max_doc = len(self.live)  # one more than the highest document number
        self.readable: Flags = join((segment.readable for segment in self.segments), bool)
        self.num_docs = int(np.count_nonzero(self.readable))
        self.num_names = int(np.count_nonzero(self.live))  # counting files that were not read

    def array_files(self) -> list[ArrayFile]:
        postings = (part.postings.file for part in self.parts)
        return [
            self.files.file,
            self.model,
            *(segment.file for segment in self.segments),
            *postings,
        ]

    def spares(self) -> list[Path]:
        return [self.folder / spare_name(name) for name in self.catalog.irreplaceable()]

    def column(self, name: str, dtype: type = np.uint64) -> Array:
        return join((segment.column(name) for segment in self.segments), dtype)

    def lengths(self, field: Field) -> Ints:
        lengths = np.zeros(self.max_doc, np.int64)
        for postings, base, _ in self.parts:
            own = postings.lengths(field)
            lengths[base : base + len(own)] += own
        return lengths if self.num_names == self.max_doc else np.where(self.live, lengths, 0)

    def documents(self, numbers: Sequence[int] | Ints) -> list[Document]:
        return self._by_segment(numbers, Documents.read)

    def headers(self, numbers: Sequence[int] | Ints, has_outline: bool = True) -> list[Document]:
        return self._by_segment(numbers, lambda own, rows: own.headers(rows, has_outline))

    def texts(self, numbers: Sequence[int] | Ints) -> list[StoredText]:
        return self._by_segment(numbers, Documents.texts)

    @cached_property
    def sketches(self) -> dict[int, Sketch]:
        """Of the long documents, by number."""
        return {
            base + row: sketch
            for postings, base, _ in self.parts
            for row, sketch in postings.sketches.items()
        }

    def ids(self, numbers: Sequence[int] | Ints) -> list[str]:
        return self._by_segment(numbers, lambda documents, rows: documents.ids.take(rows))

    def number_of(self, document_id: str) -> int | None:
        equal = (self.column("id_hash") == fingerprints([document_id])[0]) & self.live
        return int(equal.argmax()) if equal.any() else None

    def locate(self, file_keys: Sequence[int] | Ints) -> list[Located]:
        sources = {source.name: source for source in self.catalog.sources}
        keys, found = np.asarray(file_keys, np.uint64), []
        rows = iter(self.files.find(keys[keys != NO_FILE]))
        for key in keys.tolist():
            if key == NO_FILE:
                found.append(_NOWHERE)
            else:
                name, row = next(rows)
                source = sources[row.state.source]
                found.append(Located(name, source.locate(row.state.path), row, source))
        return found

    @cached_property
    def distinct_files(self) -> tuple[list[Located], Ints, Ints]:
        """The files that hold documents; and the live documents, with the file of each."""
        numbers = self.live.nonzero()[0]
        keys, file_of = np.unique(self.column("file")[numbers], return_inverse=True)
        return self.locate(keys), numbers, file_of

    @property
    def is_record(self) -> Flags:
        return join((segment.is_record for segment in self.segments), bool)

    def file_rows(self, of_tables: bool = False) -> tuple[Ints, Ints]:
        """The live documents that come from files, and the row of each one's in the file table."""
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

    def postings(
        self, field: Field, wanted: TermKeys, merge: bool = True
    ) -> Iterator[tuple[Ints, PostingLists]]:
        """The lists of the wanted terms in groups, each with the places of its terms.

        Terms that no segment knows are left out. Without `merge`, a document is listed once for
        each of a term's spellings.
        """
        count, found = self._find(field, wanted)
        sizes, repeats = np.zeros(count, np.intp), np.zeros(count, bool)
        for part, own in zip(self.parts, found, strict=True):
            np.add.at(sizes, own.terms, own.stops - own.starts)
            lists = np.bincount(own.terms, own.lists, count)
            repeats |= lists > (0 if part.shares_document else 1)
        homes = np.arange(len(found)).repeat([len(own.terms) for own in found])
        terms, starts, stops = (join((own[at] for own in found), np.intp) for at in range(3))
        for needs_merging in (False, True):
            chosen = ((repeats == needs_merging) & (sizes > 0)).nonzero()[0]
            chosen = chosen[(-sizes[chosen]).argsort()]  # so that a group's lists are alike
            # Their ranges, in that order of terms and then by part.
            rank = np.full(count, len(chosen))
            rank[chosen] = np.arange(len(chosen))
            order = rank[terms].argsort(kind="stable")
            edges = rank[terms[order]].searchsorted(np.arange(len(chosen) + 1))
            for group in batches(sizes[chosen].tolist(), _POSTINGS_AT_A_TIME):
                taken = order[edges[group.start] : edges[group.stop]]
                entries = self._read(field, homes[taken], starts[taken], stops[taken])
                live = self.without_deleted(PostingLists(bounds_of(sizes[chosen[group]]), *entries))
                yield chosen[group], merge_repeats(live) if needs_merging and merge else live

    def posting_counts(self, field: Field, wanted: TermKeys, scope: Flags | None) -> Ints:
        """How many live postings each term has. If all of them count, none is read."""
        count, found = self._find(field, wanted)
        sizes = np.zeros(count, np.intp)
        if scope is None and self.num_names == self.max_doc:
            for own in found:
                np.add.at(sizes, own.terms, own.stops - own.starts)
            return sizes
        for terms, lists in self.postings(field, wanted, merge=False):
            admitted = (self.live if scope is None else scope).take(lists.documents)
            sizes[terms] = sizes_of(bounds_of(admitted)[lists.bounds])
        return sizes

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

    def without_deleted(self, lists: PostingLists) -> PostingLists:
        if self.num_names == self.max_doc:
            return lists
        return lists.keep(self.live.take(lists.documents))

    def _find(self, field: Field, wanted: TermKeys) -> tuple[int, list[Ranges]]:
        """How many terms are wanted, and their ranges in each part."""
        count = len(wanted.terms) // (1 + field.of_pairs)
        return count, [part.postings.find(field, wanted) for part in self.parts]

    def _read(self, field: Field, homes: Ints, starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
        """The documents and counts of ranges of postings, each in the part that is its home."""
        readers = {}
        for home in set(homes.tolist()):
            own = homes == home
            slices = self.parts[home].postings.read(field, starts[own], stops[own])
            readers[home] = zip(*slices, strict=True)
        documents, counts = zip(*(next(readers[home]) for home in homes.tolist()), strict=True)
        numbers = np.concatenate(documents, dtype=np.intp)
        numbers += np.array([part.base for part in self.parts])[homes].repeat(stops - starts)
        return numbers, np.concatenate(counts)

    def _by_segment(
        self, numbers: Sequence[int] | Ints, read: Callable[[Documents, Ints], list[Item]]
    ) -> list[Item]:
        numbers = np.asarray(numbers, np.intp)
        homes = self.bases.searchsorted(numbers, "right") - 1
        items = {
            home: iter(read(self.segments[home], numbers[homes == home] - self.bases[home]))
            for home in set(homes.tolist())
        }
        return [next(items[home]) for home in homes.tolist()]


def merge_repeats(lists: PostingLists) -> PostingLists:
    """Sort each list, and add up the counts of a document that it holds more than once."""
    document_bits = int(lists.documents.max(initial=0)).bit_length()
    count_bits = int(lists.counts.max(initial=0)).bit_length()
    packed = (owners(lists.bounds) << document_bits | lists.documents) << count_bits | lists.counts
    packed.sort()
    entries = packed >> count_bits
    runs = run_bounds(entries)
    totals = bounds_of(packed & (1 << count_bits) - 1).take(runs)
    documents = entries.take(runs[:-1]) & (1 << document_bits) - 1
    return PostingLists(runs.searchsorted(lists.bounds), documents, narrow(sizes_of(totals)))
