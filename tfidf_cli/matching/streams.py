"""The tokens of chosen documents, from whichever segments hold them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Array, Ints, batches, bounds_of, owners
from tfidf_cli.matching.codes import Alphabet, alphabet_of
from tfidf_cli.store.postings import SYLLABLES
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.store.stream import EXTENT, SIGNATURE, SPAN, TOKEN, StoredStream, Stream
from tfidf_cli.system.forks import cached_property
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.model import Model

_TOKENS_AT_A_TIME = 1 << 20  # so that their arrays stay in cache


class _Part(NamedTuple):
    """The chosen documents of one segment: where each starts and stops in its stream."""

    stream: StoredStream | Stream
    starts: Array
    stops: Array

    def joined(self, array: str, extent: str) -> bytes:
        edges = (rows[extent].astype(np.intp) for rows in (self.starts, self.stops))
        return self.stream.joined(array, *edges)


class Streams:
    """Some documents' tokens, end to end. A *place* is that of a token among all of them."""

    def __init__(self, numbers: Ints, parts: list[_Part], alphabet: Alphabet) -> None:
        self.numbers, self.alphabet, self._parts = numbers, alphabet, parts
        self._starts = np.frombuffer(b"".join([part.starts.data for part in parts]), EXTENT)
        self._stops = np.frombuffer(b"".join([part.stops.data for part in parts]), EXTENT)
        self.tokens: Ints = np.frombuffer(self._joined("tokens", "token"), TOKEN)
        self.bounds = bounds_of(self._stops["token"] - self._starts["token"])

    @property
    def text_starts(self) -> Ints:
        """Where each document's title and names end."""
        starts: Ints = self.bounds[:-1] + self._starts["heading"]
        return starts

    @cached_property
    def signatures(self) -> Ints:
        """Of the rare tokens, in order."""
        return np.frombuffer(self._joined("rare", "rare"), SIGNATURE)

    @cached_property
    def spans(self) -> Array:
        return np.frombuffer(self._joined("spans", "span"), SPAN)

    @cached_property
    def span_bounds(self) -> Ints:
        """By document."""
        return bounds_of(self._stops["span"] - self._starts["span"])

    @cached_property
    def span_starts(self) -> Ints:
        """The place at which each span starts, and that at which the last one stops."""
        starts = np.full(len(self.spans) + 1, len(self.tokens))
        np.add(self.bounds.take(owners(self.span_bounds)), self.spans["token"], out=starts[:-1])
        return starts

    def _joined(self, array: str, extent: str) -> bytes:
        return b"".join([part.joined(array, extent) for part in self._parts])


class StreamReader:
    def __init__(self, snapshot: Snapshot, model: Model, earlier: "StreamReader | None") -> None:
        """It takes over what an `earlier` one has decompressed of the files that remain."""
        self._snapshot, self._model = snapshot, model
        self.alphabet = alphabet_of(model.alphabet.tobytes())
        kept = earlier._opened if earlier else {}
        names = (segment.stream for segment in snapshot.catalog.segments)
        self._opened: dict[str, StoredStream] = {name: kept[name] for name in names if name in kept}

    @property
    def cached_bytes(self) -> int:
        return sum(stream.cached_bytes for stream in self._opened.values())

    def forget(self) -> None:
        self._opened = {}

    def read(self, numbers: Ints) -> Streams:
        """The documents must be in ascending order."""
        bases, parts = self._snapshot.bases, []
        for segment, (first, stop) in enumerate(pairwise(numbers.searchsorted(bases).tolist())):
            if first < stop:
                stream, rows = self._stream(segment, numbers[first:stop] - bases.item(segment))
                parts.append(
                    _Part(stream, stream.extents.take(rows), stream.extents.take(rows + 1))
                )
        return Streams(numbers, parts, self.alphabet)

    def in_batches(self, numbers: Ints) -> Iterator[Streams]:
        """The same for any number of documents, a few megabytes at a time."""
        lengths = self._snapshot.inverted.lengths(SYLLABLES).take(numbers)
        if lengths.sum() < _TOKENS_AT_A_TIME:
            return iter([self.read(numbers)] if len(numbers) else [])
        return (self.read(numbers[part]) for part in batches(lengths.tolist(), _TOKENS_AT_A_TIME))

    def _stream(self, segment: int, rows: Ints) -> tuple[StoredStream | Stream, Ints]:
        """One that has some of a segment's documents, and their rows in it."""
        if file := self._snapshot.streams[segment]:
            if file.path.name not in self._opened:
                self._opened[file.path.name] = StoredStream(file)
            return self._opened[file.path.name], rows
        from tfidf_cli.matching.encoder import stream_of

        documents = self._snapshot.segments[segment].read(rows)
        return stream_of(documents, Analyzer(self._model), self.alphabet), np.arange(len(rows))
