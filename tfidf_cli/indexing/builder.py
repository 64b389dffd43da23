"""Documents to one segment. Text is analysed a block at a time, and inverted once at the end."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from tfidf_cli.arrays import Array, Flags, Ints, batches, bounds_of, owners, ranges, sizes_of
from tfidf_cli.document import Document, Kind
from tfidf_cli.store import postings, spares
from tfidf_cli.store.arrayfile import write_arrays
from tfidf_cli.store.catalog import SegmentNames
from tfidf_cli.store.documents import write_documents
from tfidf_cli.store.layout import new_name
from tfidf_cli.store.lexicon import NewLexicon
from tfidf_cli.store.postings import DOCUMENT_BITS, MAX_DOCUMENTS, Field
from tfidf_cli.text.analyzer import Analyzer, sentence_blocks
from tfidf_cli.text.chunks import BLOCK_BYTES
from tfidf_cli.text.model import Model
from tfidf_cli.text.spelling import fold_all

SEGMENT_BYTES = 44 << 20  # of text; this bounds a worker's memory
OPENING_SYLLABLES = 30


def write_segments(documents: Iterable[Document], folder: Path, model: Model) -> list[SegmentNames]:
    segments = []
    builder = SegmentBuilder(model)
    for document in documents:
        if builder.is_full:
            segments.append(builder.write(folder))
            builder = SegmentBuilder(model)
        builder.add(document)
    if builder.documents:
        segments.append(builder.write(folder))
    return segments


def _store(path: Path, documents: list[Document]) -> None:
    write_documents(path, documents, sentence_blocks)
    spares.ensure(path)  # here, so that workers share the copying


class _Occurrences:
    """The terms of one field as analyzer ids, a block at a time."""

    def __init__(self) -> None:
        # The terms (two arrays for pairs), the documents of the block, and how many each has.
        self.blocks: list[tuple[list[Ints], Ints, Ints]] = []

    def add(self, terms: list[Ints], documents: Ints, bounds: Ints) -> None:
        self.blocks.append(([ids.astype(np.int32) for ids in terms], documents, sizes_of(bounds)))

    def add_pairs(self, syllables: Ints, paired: Flags, documents: Ints, bounds: Ints) -> None:
        firsts = paired.nonzero()[0]
        pairs = [syllables.take(firsts), syllables.take(firsts + 1)]
        self.add(pairs, documents, firsts.searchsorted(bounds))

    def invert(self, field: Field, lexicon: NewLexicon, document_count: int) -> dict[str, Array]:
        key_count = len(lexicon) ** 2 if field.of_pairs else len(lexicon)
        bounds = bounds_of([len(terms[0]) for terms, _, _ in self.blocks])
        fits_32_bits = key_count < 1 << 32 - DOCUMENT_BITS  # they sort twice as fast
        packed = np.empty(bounds[-1], np.uint32 if fits_32_bits else np.uint64)
        lengths = np.zeros(document_count, np.intp)
        while self.blocks:
            terms, documents, sizes = self.blocks.pop()
            keys = lexicon.pair_keys(*terms) if field.of_pairs else lexicon.ids.take(terms[0])
            keys <<= DOCUMENT_BITS
            keys |= documents.repeat(sizes)
            packed[bounds[len(self.blocks)] :][: len(keys)] = keys
            np.add.at(lengths, documents, sizes)
        return postings.invert(field, packed, lengths, len(lexicon))


class SegmentBuilder:
    def __init__(self, model: Model) -> None:
        self.documents: list[Document] = []
        self._analyzer = Analyzer(model)
        self._fields = {field: _Occurrences() for field in postings.FIELDS}
        self._analysed = 0
        self._bytes = self._waiting_bytes = 0

    @property
    def is_full(self) -> bool:
        return self._bytes >= SEGMENT_BYTES or len(self.documents) == MAX_DOCUMENTS

    def add(self, document: Document) -> None:
        self.documents.append(document)
        self._bytes += len(document.text)
        self._waiting_bytes += len(document.text)
        if self._waiting_bytes >= BLOCK_BYTES:
            self._analyse_waiting()

    def write(self, folder: Path) -> SegmentNames:
        """Write the segment's two files. The builder is then spent."""
        self._analyse_waiting()
        self._analyse_headings()
        names = SegmentNames(new_name("documents"), new_name("postings"))
        with ThreadPoolExecutor(1) as background:  # it mostly waits for zstd and for the disk
            stored = background.submit(_store, folder / names.documents, self.documents)
            count, terms = len(self.documents), self._analyzer.strings
            del self.documents, self._analyzer  # inverting needs the room

            lexicon = NewLexicon(terms, fold_all(terms))
            arrays = lexicon.arrays()
            for field, occurrences in self._fields.items():
                arrays |= occurrences.invert(field, lexicon, count)
            write_arrays(folder / names.postings, arrays)
            stored.result()
        return names

    def _analyse_waiting(self) -> None:
        blocks = [
            (block, number, place == 0)
            for number, document in enumerate(self.documents[self._analysed :], self._analysed)
            for place, block in enumerate(sentence_blocks(document.body))
        ]
        for part in batches((len(block) for block, _, _ in blocks), 2 * BLOCK_BYTES):
            texts, numbers, opens_document = zip(*blocks[part], strict=True)
            self._analyse_bodies(list(texts), np.array(numbers), np.array(opens_document))
        self._analysed, self._waiting_bytes = len(self.documents), 0

    def _analyse_bodies(self, texts: list[bytes], documents: Ints, opens_document: Flags) -> None:
        chunks = self._analyzer.chunks(texts)
        words = self._analyzer.words(chunks)
        ids, bounds, paired, *_ = self._analyzer.syllables(chunks)
        self._fields[postings.WORDS].add([words.ids], documents, words.bounds)
        self._fields[postings.SYLLABLES].add([ids], documents, bounds)
        self._fields[postings.PAIRS].add_pairs(ids, paired, documents, bounds)
        opening = bounds_of(np.minimum(sizes_of(bounds), OPENING_SYLLABLES) * opens_document)
        self._fields[postings.OPENING].add([ids[ranges(bounds[:-1], opening)]], documents, opening)

    def _analyse_headings(self) -> None:
        headings = [document.heading for document in self.documents]
        is_file = np.array([document.kind is not Kind.RECORD for document in self.documents])
        for part in batches(map(len, headings), BLOCK_BYTES):
            documents = np.arange(part.start, part.stop)
            ids, bounds, paired, *_ = self._analyzer.syllables(
                self._analyzer.chunks(headings[part])
            )
            self._fields[postings.TITLE_PAIRS].add_pairs(ids, paired, documents, bounds)
            # A record's title already opens its text.
            of_files = is_file[part][owners(bounds)].nonzero()[0]
            opening = of_files.searchsorted(bounds)
            self._fields[postings.OPENING].add([ids[of_files]], documents, opening)
