"""The next state of an index while it is being put together, repaired where need be."""

import os
import sys
import time
import traceback
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tfidf_cli.analysis import analyzer
from tfidf_cli.analysis.segmenter.model import Model, compile_model, load_model
from tfidf_cli.analysis.spelling import normalize_all
from tfidf_cli.arrays import Array, Ints, bounds_of, join
from tfidf_cli.indexing.jobs import Input, Outcome, StoredInput, Workspace
from tfidf_cli.indexing.pool import Progress, run_jobs
from tfidf_cli.store.arrayfile import write_arrays
from tfidf_cli.store.catalog import FORMAT, Catalog, SegmentNames
from tfidf_cli.store.documents import DELETED, Documents
from tfidf_cli.store.file_names import new_name
from tfidf_cli.store.file_table import FileRow, FileTable, write_file_table
from tfidf_cli.store.ocr_pages import RecognisedPages
from tfidf_cli.store.snapshot import open_model
from tfidf_cli.store.stream import write_erased
from tfidf_cli.store.writer import Writer

if TYPE_CHECKING:
    from tfidf_cli.indexing.remote import Cluster

_SMALL_SEGMENT = 8 << 20  # bytes of text; larger ones are never merged
_MERGE_AT = 4
_QUICK_TO_REBUILD = 1 << 18
_QUICK_TO_REWRITE = 1 << 20  # bytes of a file
_MOST_TOMBSTONES = 1000  # of one segment; every search reads them
PURGE_SECONDS = 24 * 60 * 60


class Transaction:
    def __init__(self, writer: Writer, processes: int, progress: Progress, verify: bool) -> None:
        self.folder, catalog = writer.folder, writer.catalog
        self._writer, self._processes, self._progress = writer, processes, progress
        self.is_repair = verify
        self.cluster: Cluster | None = None
        self.notes: list[str] = []
        self.fields: dict[str, dict[str, None]] = {}  # the names in each table that was read
        self.sources, self.synonyms = list(catalog.sources), catalog.synonyms
        self.owned = catalog.owned

        is_current = (catalog.analysis, catalog.format) == (analyzer.VERSION, FORMAT)
        has_model = is_current and writer.is_sound(catalog.model)
        self._model_name = catalog.model if has_model else self._write_model()
        self.segments = {
            names: Documents(self.folder / names.documents).of(names)
            for names in catalog.segments
            if names.documents not in writer.lost
        }
        self._stale = {
            names.postings
            for names in self.segments
            if not has_model or not all(map(writer.is_sound, names.derived))
        }
        self.pages = [name for name in catalog.pages if name not in writer.lost]
        self._has_rows = has_rows = bool(catalog.files) and catalog.files not in writer.lost
        self._committed_rows: dict[str, FileRow] | None = None
        self.lost_rows = bool(catalog.files) and not has_rows
        self.lost_text = len(self.segments) < len(catalog.segments)
        if catalog.format < FORMAT:
            self.notes.append(f"Upgraded the index to format {FORMAT}.")
        if writer.restored:
            self.notes.append("Restored a damaged or missing file from its spare copy.")
        if self._stale and catalog.format == FORMAT:
            self.notes.append("Rebuilt damaged or outdated postings from the stored text.")
        if self.lost_rows or self.lost_text:
            self.notes.append("Part of the index was damaged, so its sources were read again.")
        if self.lost_text and self.owned:
            self.notes.append("Both copies of some text were damaged. Records in it are lost.")

    @cached_property
    def rows(self) -> dict[str, FileRow]:
        """The file table, which a change to records alone need not read."""
        if self._has_rows:
            self._committed_rows = FileTable(self.folder / self._writer.catalog.files).rows()
        return dict(self._committed_rows or {})

    def column(self, name: str) -> Array:
        return join((documents.column(name) for documents in self.segments.values()), np.uint64)

    def document_id(self, number: int) -> str:
        for documents in self.segments.values():
            if number < len(documents):
                return documents.header(int(number)).whole_id
            number -= len(documents)
        raise IndexError(number)

    def build(self, inputs: list[Input]) -> list[Outcome]:
        """Read inputs into new segments, which follow the present ones."""
        if not inputs:
            return []
        workspace = Workspace(self.folder, self._model(), tuple(self.pages), self.folder)
        outcomes = run_jobs(inputs, workspace, self._processes, self._progress, self.cluster)
        for outcome in outcomes:
            self._append(outcome.segments)
        return outcomes

    def revise(self, lines: Ints, lazily: bool = False) -> None:
        """Give every document its new line number, which may say that it is deleted.

        That rewrites a segment's text. To delete `lazily` is only to list the rows in the catalog.
        """
        revised = {}
        bounds = bounds_of([len(documents) for documents in self.segments.values()])
        for (names, documents), start in zip(self.segments.items(), bounds, strict=False):
            new_lines = lines[start : start + len(documents)]
            if not new_lines.any():
                continue
            changed = (new_lines != documents.file.whole("line")).nonzero()[0]
            is_slow = documents.file.size > _QUICK_TO_REWRITE
            if lazily and is_slow and 0 < len(changed) <= _MOST_TOMBSTONES:
                since = names.tombstones_since or time.time()
                names = names._replace(tombstones=tuple(changed.tolist()), tombstones_since=since)
                documents = documents.of(names)
            elif len(changed):
                stream = self._erased_stream(names, changed[new_lines[changed] == DELETED])
                names = SegmentNames(
                    new_name("documents"), names.postings, names.more_postings, stream=stream
                )
                documents.write_revised(self.folder / names.documents, new_lines)
                documents = Documents(self.folder / names.documents)
            revised[names] = documents
        self.segments = revised

    def _erased_stream(self, names: SegmentNames, rows: Ints) -> str:
        """The name of a stream without some rows, whose tokens would give away deleted text."""
        if not len(rows) or names.postings in self._stale:  # then it is about to be rebuilt
            return names.stream
        write_erased(self.folder / names.stream, self.folder / (name := new_name("stream")), rows)
        return name

    def compact(self, purge: bool) -> None:
        """Index stored text again: to merge segments, shed deleted documents, or upgrade."""
        sizes = {names: int(docs.column("size").sum()) for names, docs in self.segments.items()}
        chosen = set(_worth_merging(sizes))
        for names, documents in self.segments.items():
            if names.postings in self._stale or _should_shed(documents, sizes[names], purge):
                chosen.add(names)
        inputs: list[Input] = [
            StoredInput(names, sizes[names]) for names in self.segments if names in chosen
        ]
        self.segments = {
            names: docs for names, docs in self.segments.items() if names not in chosen
        }
        self.build(inputs)

    def commit(self) -> None:
        """Make this state the index's. The transaction may go on, and commit again."""
        has_new_rows = "rows" in vars(self) or not self._has_rows
        if self.pages and has_new_rows:
            contents = np.array([row.content for row in self.rows.values()], np.uint64)
            self.pages = RecognisedPages(self.folder, self.pages).keep_only(contents)
        files = self._writer.catalog.files
        if has_new_rows and self.rows != self._committed_rows:
            files = new_name("files")
            write_file_table(self.folder / files, self.rows)
            self._committed_rows = dict(self.rows)
        catalog = Catalog(
            tuple(self.sources),
            tuple(self.segments),
            files,
            self._model_name,
            analyzer.VERSION,
            tuple(self.pages),
            self.synonyms,
            self.owned,
        )
        self._writer.commit(catalog)
        self.lost_rows = self.lost_text = self.is_repair = False

    def sweep(self) -> None:
        """Between commits, delete the files that they have replaced."""
        self._writer.sweep(caches_too=True)

    def close(self) -> None:
        """Unmap all files, also those that a failure's traceback holds, or Windows keeps them."""
        self.segments = {}
        if os.name == "nt" and (error := sys.exception()):
            traceback.clear_frames(error.__traceback__)

    def _append(self, segments: list[SegmentNames]) -> None:
        self.segments |= {names: Documents(self.folder / names.documents) for names in segments}

    def _model(self) -> Model:
        return load_model(open_model(self.folder / self._model_name).whole)

    def _write_model(self) -> str:
        name = new_name("model")
        write_arrays(self.folder / name, compile_model(normalize_all)._asdict())
        return name


def _should_shed(documents: Documents, size: int, purge: bool) -> bool:
    """Whether to rebuild a segment now, so that the terms of deleted documents leave the disk."""
    deleted_share = 1 - documents.live.mean()
    if not deleted_share:
        return False
    is_overdue = abs(time.time() - documents.first_deletion) >= PURGE_SECONDS
    return bool(purge or is_overdue or size < _QUICK_TO_REBUILD or deleted_share > 1 / 3)


def _worth_merging(sizes: dict[SegmentNames, int]) -> list[SegmentNames]:
    """The most small segments among which none outweighs the others together.

    A merge so at least doubles the segment of each document, which is therefore merged only a
    logarithmic number of times.
    """
    small = [names for names in sizes if sizes[names] < _SMALL_SEGMENT]
    small.sort(key=sizes.__getitem__)
    while len(small) >= _MERGE_AT:
        if sizes[small[-1]] <= sum(sizes[names] for names in small[:-1]) + (1 << 14):
            return small
        small.pop()
    return []
