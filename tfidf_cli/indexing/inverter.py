"""Texts to postings. They are analysed a block at a time, and inverted once at the end."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Array, Flags, Ints, batches, bounds_of, owners, ranges, sizes_of
from tfidf_cli.document import Document
from tfidf_cli.indexing.sketching import sketch_of
from tfidf_cli.store import postings, sketches
from tfidf_cli.store.arrayfile import write_arrays
from tfidf_cli.store.layout import new_name
from tfidf_cli.store.lexicon import NewLexicon
from tfidf_cli.store.postings import Field, document_bits
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.chunks import BLOCK_BYTES
from tfidf_cli.text.model import Model
from tfidf_cli.text.numbering import BulkNumbering
from tfidf_cli.text.spelling import fold_long

OPENING_SYLLABLES = 30


class Inverter:
    """Collects the terms of texts, and writes them as one postings file."""

    def __init__(self, model: Model) -> None:
        self._model, self._analyzer = model, Analyzer(model, BulkNumbering)
        self._fields = {field: _Occurrences() for field in postings.FIELDS}
        self._sketches: dict[int, sketches.NewSketch] = {}

    def write(self, folder: Path, document_count: int) -> str:
        """It is then spent."""
        terms = "\t".join(self._analyzer.strings)
        del self._analyzer
        lexicon = NewLexicon(terms, fold_long(terms))
        arrays = lexicon.arrays() | sketches.arrays(self._sketches)
        for field, occurrences in self._fields.items():
            arrays |= occurrences.invert(field, lexicon, document_count)
        write_arrays(folder / (name := new_name("postings")), arrays)
        return name

    def add_bodies(self, texts: list[bytes], documents: Ints, opens_document: Flags) -> None:
        chunks = self._analyzer.chunks(texts, peels=True)
        words = self._analyzer.words(chunks)
        ids, bounds, paired, *_ = self._analyzer.syllables(chunks)
        ids = ids.astype(np.int32)  # one copy, for syllables and pairs
        self._fields[postings.WORDS].add(words.ids, documents, words.bounds)
        self._fields[postings.SYLLABLES].add(ids, documents, bounds)
        self._fields[postings.PAIRS].add_pairs(ids, paired, documents, bounds)
        opening = bounds_of(np.minimum(sizes_of(bounds), OPENING_SYLLABLES) * opens_document)
        self._fields[postings.OPENING].add(ids[ranges(bounds[:-1], opening)], documents, opening)

    def add_sketches(self, owners_in_order: list[Document]) -> None:
        for row, document in enumerate(owners_in_order):
            if len(document.text) > sketches.LONG_TEXT:
                self._sketches[row] = sketch_of(document.text, self._model)

    def add_headings(self, owners_in_order: list[Document]) -> None:
        headings = [document.heading for document in owners_in_order]
        is_file = np.array([not document.is_record for document in owners_in_order])
        for part in batches(map(len, headings), BLOCK_BYTES):
            documents = np.arange(part.start, part.stop)
            ids, bounds, paired, *_ = self._analyzer.syllables(
                self._analyzer.chunks(headings[part])
            )
            self._fields[postings.TITLE_PAIRS].add_pairs(ids, paired, documents, bounds)
            # A record's title already opens its text.
            of_files = is_file[part][owners(bounds)].nonzero()[0]
            opening = of_files.searchsorted(bounds)
            self._fields[postings.OPENING].add(ids[of_files], documents, opening)


class _Block(NamedTuple):
    ids: Ints  # the analyzer's
    paired: Flags | None  # in a field of pairs: which of the ids make one with the next
    documents: Ints
    sizes: Ints  # how many terms each document has


class _Occurrences:
    """The terms of one field, a block at a time."""

    def __init__(self) -> None:
        self.blocks: list[_Block] = []

    def add(self, ids: Ints, documents: Ints, bounds: Ints, paired: Flags | None = None) -> None:
        self.blocks.append(
            _Block(ids.astype(np.int32, copy=False), paired, documents, sizes_of(bounds))
        )

    def add_pairs(self, syllables: Ints, paired: Flags, documents: Ints, bounds: Ints) -> None:
        self.add(syllables, documents, paired.nonzero()[0].searchsorted(bounds), paired)

    def invert(self, field: Field, lexicon: NewLexicon, document_count: int) -> dict[str, Array]:
        key_count = len(lexicon) ** 2 if field.of_pairs else len(lexicon)
        bounds = bounds_of([block.sizes.sum() for block in self.blocks])
        bits = document_bits(document_count)
        fits_32_bits = key_count << bits < 1 << 32  # they sort twice as fast
        packed = np.empty(bounds[-1], np.uint32 if fits_32_bits else np.uint64)
        lengths = np.zeros(document_count, np.intp)
        while self.blocks:
            ids, paired, documents, sizes = self.blocks.pop()
            if paired is None:
                keys = lexicon.ids.take(ids)
            else:
                firsts = paired.nonzero()[0]
                keys = lexicon.pair_keys(ids.take(firsts), ids.take(firsts + 1))
            keys <<= bits
            keys |= documents.repeat(sizes)
            packed[bounds[len(self.blocks)] :][: len(keys)] = keys
            np.add.at(lengths, documents, sizes)
        return postings.invert(field, packed, lengths, len(lexicon))
