"""The tokens of chosen documents, from whichever segments hold them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Array, Ints, batches, bounds_of, owners
from tfidf_cli.matching.codes import Alphabet, alphabet_of
from tfidf_cli.store.arrayfile import ArrayFile, fingerprint
from tfidf_cli.store.postings import SYLLABLES
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.store.stream import EXTENT, SIGNATURE, SPAN, TOKEN, StoredStream, Stream
from tfidf_cli.system.forks import cached_property
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.model import Model
from tfidf_cli.text.short_forms import bracketed_short_forms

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
        self._opened: dict[ArrayFile, StoredStream] = {
            file: kept[file] for file in snapshot.streams if file in kept
        }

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

    def bracketed(self, shorts: Sequence[str]) -> list[str]:
        """Those of some short forms that a document may have in brackets."""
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
            stream = self._opened[file] = StoredStream(file)
        return stream

    def _stream(self, segment: int, rows: Ints) -> tuple[StoredStream | Stream, Ints]:
        """One that has some of a segment's documents, and their rows in it."""
        if file := self._snapshot.streams[segment]:
            return self._stored(file), rows
        from tfidf_cli.matching.encoder import stream_of

        documents = self._snapshot.segments[segment].read(rows)
        return stream_of(documents, Analyzer(self._model), self.alphabet), np.arange(len(rows))
