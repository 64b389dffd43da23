"""From analysed texts to a token stream."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.analyzer import Analyzer
from tfidf_cli.analysis.short_forms import bracketed_short_forms
from tfidf_cli.analysis.spelling import fold_long
from tfidf_cli.arrays import Array, Ints, bounds_of, join, sizes_of
from tfidf_cli.document import Document
from tfidf_cli.matching.codes import LINK_BITS, Alphabet
from tfidf_cli.matching.layout import TextLayout
from tfidf_cli.matching.spans import TextBlock, in_batches, spans_of
from tfidf_cli.store.arrayfile import fingerprint
from tfidf_cli.store.lexicon import NewLexicon
from tfidf_cli.store.stream import BRACKET, EXTENT, SIGNATURE, SPAN, TOKEN, SpanKind, Stream


class _Batch(NamedTuple):
    """Syllables that wait for their codes."""

    ids: Ints  # the analyzer's
    links: Ints
    # The titles and names of files, which go in before the bodies.
    heading_ids: Ints
    heading_links: Ints
    heading_places: Ints


class StreamEncoder:
    """Builds a token stream from the blocks of one document after another."""

    def __init__(self, alphabet: Alphabet) -> None:
        self._alphabet, self._length = alphabet, 0
        self._waiting: list[_Batch] = []
        self._tokens: list[Ints] = []
        self._rare: list[Ints] = []
        self._rare_places: list[Ints] = []
        self._spans: list[Array] = []  # their tokens count from the start of the stream
        self._starts: list[Ints] = []  # of the documents

    def add(
        self, bodies: TextLayout, blocks: Sequence[TextBlock], headings: TextLayout, ids: Ints
    ) -> None:
        """Queue blocks and their syllable `ids`. `headings` has a text per opening block."""
        opening = np.array([block.opens_document for block in blocks]).nonzero()[0]
        inserted = np.zeros(len(blocks), np.intp)
        inserted[opening] = sizes_of(headings.bounds)
        shifts = self._length + bounds_of(inserted)
        spans, owners = spans_of(bodies, blocks)
        spans["token"] += shifts.take(owners + 1).astype(np.uint32)
        self._spans.append(spans)
        self._starts.append(bodies.bounds[opening] + shifts[opening])
        places = bodies.bounds[:-1].repeat(inserted)
        self._waiting.append(
            _Batch(ids, bodies.links(), headings.syllables.ids, headings.links(), places)
        )
        self._length += len(ids) + len(places)

    def encode(self, lexicon: NewLexicon) -> None:
        """Code what was added, given the analyzer's lexicon. A new analyzer may then follow."""
        codes, signatures = self._alphabet.encode(*lexicon.given_hashes)
        codes <<= LINK_BITS
        done, first_rare = sum(map(len, self._tokens)), self._alphabet.first_rare << LINK_BITS
        while self._waiting:
            batch = self._waiting.pop(0)
            ids, links = batch.ids, batch.links
            if len(batch.heading_places):
                ids = np.insert(ids, batch.heading_places, batch.heading_ids)
                links = np.insert(links, batch.heading_places, batch.heading_links)
            del batch  # a long document's arrays are large
            tokens = codes.take(ids) | links
            rare = (tokens >= first_rare).nonzero()[0]
            self._tokens.append(tokens)
            self._rare.append(signatures.take(ids.take(rare)))
            self._rare_places.append((rare + done).astype(np.uint32))
            done += len(tokens)

    def finish(self) -> Stream:
        starts = np.append(join(self._starts, np.intp), self._length)
        spans = join(self._spans, SPAN)
        firsts = spans["token"].searchsorted(starts)
        extents = np.zeros(len(starts), EXTENT)
        extents["token"], extents["span"] = starts, firsts + np.arange(len(starts))
        extents["rare"] = join(self._rare_places, np.uint32).searchsorted(starts)
        text_starts = np.append(spans["token"], np.intp(self._length))[firsts]
        extents["heading"][:-1] = np.minimum(text_starts[:-1], starts[1:]) - starts[:-1]
        spans["token"] -= starts[:-1].repeat(sizes_of(firsts)).astype(np.uint32)
        spans = np.insert(spans, firsts[:-1], np.array((0, 0, 1, SpanKind.TITLE), SPAN))
        stream = Stream(join(self._tokens, TOKEN), join(self._rare, SIGNATURE), spans, extents)
        self._tokens, self._rare, self._rare_places = [], [], []
        return stream


def headings_of(analyzer: Analyzer, documents: Iterable[Document]) -> TextLayout:
    """Lay out each document's title and names. A record has none: its title opens its body."""
    texts = [b"" if document.is_record else document.heading for document in documents]
    return TextLayout(analyzer, texts, analyzer.chunks(texts))


def brackets_of(documents: Sequence[Document]) -> Array:
    found = [
        (fingerprint(short), row, offset)
        for row, document in enumerate(documents)
        for short, offset in bracketed_short_forms(document.text)
    ]
    return np.array(found, BRACKET)


def stream_of(documents: Sequence[Document], analyzer: Analyzer, alphabet: Alphabet) -> Stream:
    """Build the token stream of documents from an older index, which stores none."""
    encoder = StreamEncoder(alphabet)
    for blocks, _, opened in in_batches(documents):
        texts = [block.text for block in blocks]
        bodies = TextLayout(analyzer, texts, analyzer.chunks(texts, peels=True))
        encoder.add(bodies, blocks, headings_of(analyzer, opened), bodies.syllables.ids)
    terms = "\t".join(analyzer.strings)
    encoder.encode(NewLexicon(terms, fold_long(terms)))
    return encoder.finish()
