"""Documents to segments."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tfidf_cli.arrays import batches
from tfidf_cli.document import Document
from tfidf_cli.indexing.inverter import Inverter
from tfidf_cli.store import spares
from tfidf_cli.store.catalog import SegmentNames
from tfidf_cli.store.documents import write_documents
from tfidf_cli.store.layout import new_name
from tfidf_cli.store.postings import MAX_DOCUMENTS
from tfidf_cli.text.analyzer import sentence_blocks
from tfidf_cli.text.chunks import BLOCK_BYTES
from tfidf_cli.text.model import Model

SEGMENT_BYTES = 44 << 20  # of text; this bounds a worker's memory
LONG_DOCUMENT = SEGMENT_BYTES // 2  # it has a segment of its own, and is inverted in parts
_PART_BYTES = 12 << 20
_ANALYSED_TOGETHER = 4 * BLOCK_BYTES


def write_segments(documents: Iterable[Document], folder: Path, model: Model) -> list[SegmentNames]:
    segments = []
    builder = SegmentBuilder(model)
    for document in documents:
        if len(document.text) >= LONG_DOCUMENT:
            segments.append(_write_long(document, folder, model))
            continue
        if builder.is_full:
            segments.append(builder.write(folder))
            builder = SegmentBuilder(model)
        builder.add(document)
    if builder.documents:
        segments.append(builder.write(folder))
    return segments


def _write_long(document: Document, folder: Path, model: Model) -> SegmentNames:
    """A table of numbers has millions of distinct terms, too many to hold at once."""
    name, parts = new_name("documents"), []
    _store(folder / name, [document])
    inverter, size = Inverter(model), 0
    inverter.add_headings([document])
    inverter.add_sketches([document])
    for place, block in enumerate(sentence_blocks(document.body)):
        if size >= _PART_BYTES:
            parts.append(inverter.write(folder, 1))
            inverter, size = Inverter(model), 0
        inverter.add_bodies([block], np.zeros(1, np.intp), np.array([place == 0]))
        size += len(block)
    parts.append(inverter.write(folder, 1))
    return SegmentNames(name, parts[0], tuple(parts[1:]))


def _store(path: Path, documents: list[Document]) -> None:
    write_documents(path, documents, sentence_blocks)
    spares.ensure(path)  # here, so that workers share the copying


class SegmentBuilder:
    def __init__(self, model: Model) -> None:
        self.documents: list[Document] = []
        self._inverter = Inverter(model)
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
        """Write the segment's two files. The builder is then spent."""
        self._analyse_waiting()
        self._inverter.add_headings(self.documents)
        self._inverter.add_sketches(self.documents)
        name = new_name("documents")
        with ThreadPoolExecutor(1) as background:  # it mostly waits for zstd and for the disk
            stored = background.submit(_store, folder / name, self.documents)
            count = len(self.documents)
            del self.documents  # inverting needs the room
            names = SegmentNames(name, self._inverter.write(folder, count))
            stored.result()
        return names

    def _analyse_waiting(self) -> None:
        blocks = [
            (block, number, place == 0)
            for number, document in enumerate(self.documents[self._analysed :], self._analysed)
            for place, block in enumerate(sentence_blocks(document.body))
        ]
        for part in batches((len(block) for block, _, _ in blocks), 2 * _ANALYSED_TOGETHER):
            texts, numbers, opens_document = zip(*blocks[part], strict=True)
            self._inverter.add_bodies(list(texts), np.array(numbers), np.array(opens_document))
        self._analysed, self._waiting_bytes = len(self.documents), 0
