"""The tokens of chosen documents, from whichever segments hold them."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from tfidf_cli.analysis.analyzer import Analyzer
from tfidf_cli.analysis.segmenter.model import Model
from tfidf_cli.analysis.short_forms import bracketed_short_forms
from tfidf_cli.arrays import Array, Ints
from tfidf_cli.cache import Cache, CacheTable
from tfidf_cli.matching.codes import Alphabet, alphabet_of
from tfidf_cli.store.arrayfile import ArrayFile, fingerprint
from tfidf_cli.store.postings import SYLLABLES
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.store.stream import SIGNATURE, SPAN, TOKEN, StoredStream, StreamRows

_TOKENS_AT_A_TIME = 1 << 20  # so that their arrays stay in cache


class Streams:
    """Some documents' tokens, end to end. A *place* is that of a token among all of them."""

    def __init__(
        self, numbers: Ints, rows: list[tuple[StreamRows, Sequence[int]]], alphabet: Alphabet
    ) -> None:
        self.numbers, self.alphabet, self._rows = numbers, alphabet, rows
        pieces = self._gathered(StreamRows.tokens)
        self.tokens: Ints = np.frombuffer(b"".join(pieces), TOKEN)
        self.bounds: Ints = np.array([0, *accumulate(map(len, pieces))]) // TOKEN.itemsize

    @cached_property
    def text_starts(self) -> Ints:
        """Where each document's title and names end."""
        starts: Ints = self.bounds[:-1] + self._gathered(StreamRows.headings)
        return starts

    @cached_property
    def signatures(self) -> Ints:
        """The signatures of the rare tokens, in order."""
        return np.frombuffer(b"".join(self._gathered(StreamRows.signatures)), SIGNATURE)

    def spans(self) -> tuple[Array, list[int]]:
        """The spans of all the documents, and how many each document has."""
        pieces = self._gathered(StreamRows.spans)
        return np.frombuffer(b"".join(pieces), SPAN), [len(p) // SPAN.itemsize for p in pieces]

    def _gathered[Item](
        self, read: Callable[[StreamRows, Sequence[int]], list[Item]]
    ) -> list[Item]:
        items: list[Item] = []
        for stream, rows in self._rows:
            items += read(stream, rows)
        return items


class StreamReader:
    def __init__(
        self, snapshot: Snapshot, model: Model, cache: Cache, earlier: StreamReader | None = None
    ) -> None:
        """Reuse what an `earlier` reader has decompressed of the files that remain."""
        self._snapshot, self._model, self._cache = snapshot, model, cache
        self.alphabet = alphabet_of(model.alphabet.tobytes())
        self._opened: CacheTable[ArrayFile, StoredStream] = cache.table()
        for file, stream in earlier._opened.items() if earlier else ():
            if file in snapshot.streams:
                self._opened[file] = StoredStream(file, cache, stream)

    def read(self, numbers: Ints) -> Streams:
        """Read the tokens of some documents, whose numbers must be in ascending order."""
        bases, rows = self._snapshot.firsts, []
        listed, done = numbers.tolist(), 0
        while done < len(listed):
            segment, _ = self._snapshot.place_of(listed[done])
            stop = bisect_left(listed, bases[segment + 1], done)
            base = bases[segment]
            rows.append(self._stream(segment, [number - base for number in listed[done:stop]]))
            done = stop
        return Streams(numbers, rows, self.alphabet)

    def in_batches(self, numbers: Ints) -> Iterator[Streams]:
        """Read the tokens of any number of documents, a few megabytes at a time."""
        ends = self._snapshot.inverted.lengths(SYLLABLES).take(numbers).cumsum()
        done = 0
        while done < len(numbers):
            limit = (ends.item(done - 1) if done else 0) + _TOKENS_AT_A_TIME
            start, done = done, int(ends.searchsorted(limit)) + 1
            yield self.read(numbers[start:done])

    def bracketed(self, shorts: Sequence[str]) -> list[str]:
        """Keep the short forms that some document may have in brackets."""
        if not all(self._snapshot.streams):  # an older index does not say
            return list(dict.fromkeys(shorts))
        by_hash, held = dict(zip(map(fingerprint, shorts), shorts, strict=True)), set[int]()
        for file in filter(None, self._snapshot.streams):
            held |= self._stored(file).short_forms.intersection(by_hash)
        return [short for key, short in by_hash.items() if key in held] if held else []

    def bracket_offsets(self, short: str, number: int) -> list[int]:
        """Where a document's text has a short form in brackets."""
        segment, row = self._snapshot.place_of(number)
        if file := self._snapshot.streams[segment]:
            return self._stored(file).bracket_offsets(fingerprint(short), row)
        (text,) = self._snapshot.texts([number])
        return [offset for other, offset in bracketed_short_forms(text.read()) if other == short]

    def _stored(self, file: ArrayFile) -> StoredStream:
        if (stream := self._opened.get(file)) is None:
            stream = self._opened[file] = StoredStream(file, self._cache)
        return stream

    def _stream(self, segment: int, rows: list[int]) -> tuple[StreamRows, Sequence[int]]:
        """A stream that has some of a segment's documents, and their rows in that stream."""
        if file := self._snapshot.streams[segment]:
            return self._stored(file), rows
        from tfidf_cli.matching.encoder import stream_of

        documents = list(map(self._snapshot.segments[segment].read, rows))
        stream = stream_of(documents, Analyzer(self._model), self.alphabet)
        return StreamRows.in_memory(stream), range(len(rows))
