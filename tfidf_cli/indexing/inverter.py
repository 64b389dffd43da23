"""Texts to postings. They are analysed a block at a time, and inverted once at the end."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.analyzer import Analyzer
from tfidf_cli.analysis.segmenter.model import Model
from tfidf_cli.analysis.segmenter.numbering import BulkNumbering
from tfidf_cli.analysis.spelling import fold_long
from tfidf_cli.arrays import Array, Flags, Ints, bounds_of, ranges, sizes_of
from tfidf_cli.document import Document
from tfidf_cli.matching.encoder import StreamEncoder, headings_of
from tfidf_cli.matching.layout import TextLayout
from tfidf_cli.matching.spans import TextBlock
from tfidf_cli.store import postings
from tfidf_cli.store.arrayfile import write_arrays
from tfidf_cli.store.file_names import new_name
from tfidf_cli.store.lexicon import NewLexicon
from tfidf_cli.store.postings import Field, document_bits

_OPENING_SYLLABLES = 30


class Inverter:
    """Collects the terms of texts, and writes them as one postings file.

    The same analysis feeds the encoder of the token stream, which may outlast it.
    """

    def __init__(self, model: Model, encoder: StreamEncoder) -> None:
        self._analyzer, self._encoder = Analyzer(model, BulkNumbering), encoder
        self._fields = {field: _Occurrences() for field in postings.FIELDS}

    def close(self) -> NewLexicon:
        """Take no more texts, and have the encoder give its tokens their codes."""
        terms = "\t".join(self._analyzer.strings)
        del self._analyzer
        self._encoder.encode(lexicon := NewLexicon(terms, fold_long(terms)))
        return lexicon

    def write(self, folder: Path, document_count: int, lexicon: NewLexicon) -> str:
        """Write the postings file of a closed inverter, and return its name."""
        arrays = lexicon.arrays()
        for field, occurrences in self._fields.items():
            arrays |= occurrences.invert(field, lexicon, document_count)
        write_arrays(folder / (name := new_name("postings")), arrays)
        return name

    def add(self, blocks: list[TextBlock], rows: Ints, opened: list[Document]) -> None:
        """Analyse blocks of text. `rows` has each one's document, and `opened` start among them."""
        texts = [block.text for block in blocks]
        opens = np.array([block.opens_document for block in blocks])
        chunks = self._analyzer.chunks(texts, peels=True)
        words, bodies = self._analyzer.words(chunks), TextLayout(self._analyzer, texts, chunks)
        bounds, paired = bodies.syllables.bounds, bodies.syllables.paired
        ids = bodies.syllables.ids.astype(np.int32)  # one copy, for syllables, pairs and the stream
        self._fields[postings.WORDS].add(words.ids, rows, words.bounds)
        self._fields[postings.SYLLABLES].add(ids, rows, bounds)
        self._fields[postings.PAIRS].add_pairs(ids, paired, rows, bounds)
        opening = bounds_of(np.minimum(sizes_of(bounds), _OPENING_SYLLABLES) * opens)
        self._fields[postings.OPENING].add(ids[ranges(bounds[:-1], opening)], rows, opening)

        headings = headings_of(self._analyzer, opened)
        self._encoder.add(bodies, blocks, headings, ids)
        self._fields[postings.OPENING].add(headings.syllables.ids, rows[opens], headings.bounds)
        titles = headings.syllables
        if any(document.is_record for document in opened):
            title_chunks = self._analyzer.chunks([document.heading for document in opened])
            titles = self._analyzer.syllables(title_chunks)
        self._fields[postings.TITLE_PAIRS].add_pairs(
            titles.ids, titles.paired, rows[opens], titles.bounds
        )


class _TermBatch(NamedTuple):
    ids: Ints  # of terms, as the analyzer numbers them
    paired: Flags | None  # in a field of pairs: which of the ids make one with the next
    documents: Ints
    sizes: Ints  # how many terms each document has


class _Occurrences:
    """The terms of one field, a block at a time."""

    def __init__(self) -> None:
        self.blocks: list[_TermBatch] = []

    def add(self, ids: Ints, documents: Ints, bounds: Ints, paired: Flags | None = None) -> None:
        ids = ids.astype(np.int32, copy=False)
        self.blocks.append(_TermBatch(ids, paired, documents, sizes_of(bounds)))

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
            block = self.blocks.pop()
            ids, documents, sizes = block.ids, block.documents, block.sizes
            if block.paired is None:
                keys = lexicon.ids.take(ids)
            else:
                firsts = block.paired.nonzero()[0]
                keys = lexicon.pair_keys(ids.take(firsts), ids.take(firsts + 1))
            keys <<= bits
            keys |= documents.repeat(sizes)
            packed[bounds[len(self.blocks)] :][: len(keys)] = keys
            np.add.at(lengths, documents, sizes)
        return postings.invert(field, packed, lengths, len(lexicon))
