"""The next state of an index while it is being put together, repaired where need be."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from tfidf_cli.arrays import Array, Ints, bounds_of, join
from tfidf_cli.errors import DamagedIndexError
from tfidf_cli.indexing.jobs import Input, Outcome, StoredInput
from tfidf_cli.indexing.pool import Progress, run_jobs
from tfidf_cli.store.arrayfile import ArrayFile, new_name, write_arrays
from tfidf_cli.store.catalog import CATALOG, Catalog, SegmentNames
from tfidf_cli.store.documents import Documents
from tfidf_cli.store.files import FileRow, FileTable, write_file_table
from tfidf_cli.store.postings import Postings
from tfidf_cli.store.snapshot import open_model
from tfidf_cli.store.writer import Writer
from tfidf_cli.text import analyzer
from tfidf_cli.text.model import compile_model, load_model
from tfidf_cli.text.spelling import respell_all

_SMALL_SEGMENT = 8 << 20  # bytes of text; larger ones are never merged
_MERGE_AT = 4


class Draft:
    def __init__(self, writer: Writer, processes: int, progress: Progress, verify: bool) -> None:
        self.folder, catalog = writer.folder, writer.catalog
        self._writer, self._processes, self._progress = writer, processes, progress
        self.is_repair = verify
        self._committed_at = (self.folder / CATALOG).stat().st_mtime_ns
        self.notes: list[str] = []
        self.sources = list(catalog.sources)

        has_model = catalog.analysis == analyzer.VERSION and self._is_sound(
            catalog.model, open_model
        )
        self._model_name = catalog.model if has_model else self._write_model()
        self.segments = {
            names: Documents(self.folder / names.documents)
            for names in catalog.segments
            if self._is_sound(names.documents, lambda path: Documents(path).file)
        }
        self._stale = {
            names.postings
            for names in self.segments
            if not has_model or not self._is_sound(names.postings, lambda path: Postings(path).file)
        }
        has_rows = self._is_sound(catalog.files, lambda path: FileTable(path).file)
        self._committed_rows = FileTable(self.folder / catalog.files).rows() if has_rows else None
        self.rows: dict[str, FileRow] = dict(self._committed_rows or {})
        self.lost_rows = bool(catalog.files) and not has_rows
        self.lost_text = len(self.segments) < len(catalog.segments)
        if self._stale:
            self.notes.append("Rebuilt damaged or outdated postings from the stored text.")
        if self.lost_rows or self.lost_text:
            self.notes.append("Part of the index was damaged, so its sources were read again.")

    def column(self, name: str) -> Array:
        return join((documents.column(name) for documents in self.segments.values()), np.uint64)

    def document_id(self, number: int) -> str:
        for documents in self.segments.values():
            if number < len(documents):
                return documents.ids.take(np.array([number]))[0]
            number -= len(documents)
        raise IndexError(number)

    def build(self, inputs: list[Input]) -> list[Outcome]:
        """Read inputs into new segments, which follow the present ones."""
        if not inputs:
            return []
        model = load_model(open_model(self.folder / self._model_name).whole)
        outcomes = run_jobs(inputs, self.folder, model, self._processes, self._progress)
        for outcome in outcomes:
            for names in outcome.segments:
                self.segments[names] = Documents(self.folder / names.documents)
        return outcomes

    def revise(self, lines: Ints) -> None:
        """Give every document its new line number, which may say that it is deleted."""
        revised = {}
        bounds = bounds_of([len(documents) for documents in self.segments.values()])
        for (names, documents), start in zip(self.segments.items(), bounds, strict=False):
            own = lines[start : start + len(documents)]
            if not own.any():
                continue
            if not np.array_equal(own, documents.column("line")):
                names = names._replace(documents=new_name("documents"))
                documents.write_revised(self.folder / names.documents, own)
                documents = Documents(self.folder / names.documents)
            revised[names] = documents
        self.segments = revised

    def compact(self, purge: bool) -> None:
        """Index stored text again: to merge small segments, and to shed deleted documents."""
        sizes = {names: int(docs.column("size").sum()) for names, docs in self.segments.items()}
        chosen = set(_worth_merging(sizes))
        for names, documents in self.segments.items():
            deleted_share = 1 - documents.live.mean()
            if names.postings in self._stale or deleted_share > (0 if purge else 1 / 3):
                chosen.add(names)
        inputs: list[Input] = [
            StoredInput(self.folder / names.documents, sizes[names])
            for names in self.segments
            if names in chosen
        ]
        self.segments = {n: documents for n, documents in self.segments.items() if n not in chosen}
        self.build(inputs)

    def commit(self) -> None:
        files = self._writer.catalog.files
        if self.rows != self._committed_rows:
            files = new_name("files")
            write_file_table(self.folder / files, self.rows)
        catalog = Catalog(
            tuple(self.sources), tuple(self.segments), files, self._model_name, analyzer.VERSION
        )
        self.segments = {}  # unmap them, so that Windows can delete those that are replaced
        if catalog != self._writer.catalog:
            self._writer.commit(catalog)

    def _is_sound(self, name: str, open_file: Callable[[Path], ArrayFile]) -> bool:
        """Reading all of an index on each update is too slow, so only suspects are verified."""
        if not name:
            return False
        try:
            file = open_file(self.folder / name)
            status = file.path.stat()
            if self.is_repair or max(status.st_mtime_ns, status.st_ctime_ns) > self._committed_at:
                file.verify()
        except DamagedIndexError:
            return False
        return True

    def _write_model(self) -> str:
        name = new_name("model")
        write_arrays(self.folder / name, compile_model(respell_all)._asdict())
        return name


def _worth_merging(sizes: dict[SegmentNames, int]) -> list[SegmentNames]:
    """The most small segments among which none outweighs the others together.

    A merge so at least doubles the segment of each document, which is therefore merged only a
    logarithmic number of times.
    """
    small = sorted(
        (names for names in sizes if sizes[names] < _SMALL_SEGMENT), key=sizes.__getitem__
    )
    while len(small) >= _MERGE_AT:
        if sizes[small[-1]] <= sum(sizes[names] for names in small[:-1]) + (1 << 14):
            return small
        small.pop()
    return []
