"""Writes documents as new segments, each with its stored text, postings and token stream."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tfidf_cli.analysis.segmenter.chunks import BLOCK_BYTES
from tfidf_cli.analysis.segmenter.model import Model
from tfidf_cli.document import Document
from tfidf_cli.indexing.inverter import Inverter
from tfidf_cli.matching.codes import alphabet_of
from tfidf_cli.matching.encoder import StreamEncoder, brackets_of
from tfidf_cli.matching.spans import blocks_of, in_batches
from tfidf_cli.store import spares
from tfidf_cli.store.catalog import SegmentNames
from tfidf_cli.store.documents import write_documents
from tfidf_cli.store.file_names import new_name
from tfidf_cli.store.postings import MAX_DOCUMENTS
from tfidf_cli.store.stream import write_stream

SEGMENT_BYTES = 44 << 20  # of text; this bounds a worker's memory
LONG_DOCUMENT = SEGMENT_BYTES // 2  # it has a segment of its own, and is inverted in parts
_PART_BYTES = 12 << 20
_ANALYSED_TOGETHER = 4 * BLOCK_BYTES


def write_segments(documents: Iterable[Document], folder: Path, model: Model) -> list[SegmentNames]:
    segments = []
    builder = _SegmentBuilder(model)
    for document in documents:
        if len(document.text) >= LONG_DOCUMENT:
            segments.append(_write_long(document, folder, model))
            continue
        if builder.is_full:
            segments.append(builder.write(folder))
            builder = _SegmentBuilder(model)
        builder.add(document)
    if builder.documents:
        segments.append(builder.write(folder))
    return segments


def _write_long(document: Document, folder: Path, model: Model) -> SegmentNames:
    """Write one document as a segment, in parts: it may have too many terms to hold at once."""
    name, stream, parts = new_name("documents"), new_name("stream"), []
    _store(folder / name, [document])
    encoder = _encoder(model)
    inverter, size = Inverter(model, encoder), 0
    for block in blocks_of(document):
        if size >= _PART_BYTES:
            parts.append(inverter.write(folder, 1, inverter.close()))
            inverter, size = Inverter(model, encoder), 0
        inverter.add([block], np.zeros(1, np.intp), [document] * block.opens_document)
        size += len(block.text)
    parts.append(inverter.write(folder, 1, inverter.close()))
    write_stream(folder / stream, encoder.finish(), brackets_of([document]))
    return SegmentNames(name, parts[0], tuple(parts[1:]), stream=stream)


def _encoder(model: Model) -> StreamEncoder:
    return StreamEncoder(alphabet_of(model.alphabet.tobytes()))


def _store(path: Path, documents: list[Document]) -> None:
    write_documents(path, documents)
    spares.ensure(path)  # here, so that workers share the copying


class _SegmentBuilder:
    def __init__(self, model: Model) -> None:
        self.documents: list[Document] = []
        self._encoder = _encoder(model)
        self._inverter = Inverter(model, self._encoder)
        self._analysed = 0
        self._bytes = self._waiting_bytes = 0

    @property
    def is_full(self) -> bool:
        return self._bytes >= SEGMENT_BYTES or len(self.documents) == MAX_DOCUMENTS

    def add(self, document: Document) -> None:
        self.documents.append(document)
        self._bytes += len(document.text)
        self._waiting_bytes += len(document.text)
        if self._waiting_bytes >= _ANALYSED_TOGETHER:
            self._analyse_waiting()

    def write(self, folder: Path) -> SegmentNames:
        """Write the segment's files and return their names. The builder cannot be reused."""
        self._analyse_waiting()
        name, stream, count = new_name("documents"), new_name("stream"), len(self.documents)
        with ThreadPoolExecutor(1) as background:  # it mostly waits for zstd and for the disk
            stored = background.submit(_store, folder / name, self.documents)
            brackets = brackets_of(self.documents)
            del self.documents  # inverting needs the room
            lexicon = self._inverter.close()
            write_stream(folder / stream, self._encoder.finish(), brackets)
            postings = self._inverter.write(folder, count, lexicon)
            stored.result()
        return SegmentNames(name, postings, stream=stream)

    def _analyse_waiting(self) -> None:
        for blocks, rows, opened in in_batches(self.documents[self._analysed :]):
            self._inverter.add(blocks, rows + self._analysed, opened)
        self._analysed, self._waiting_bytes = len(self.documents), 0
