"""Word segmentation of text in its own spelling: `tfidf tokenize` and `segment()`."""

import os
import unicodedata
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from tfidf_cli.analysis.segmenter.chunks import (
    LINE_BREAK,
    MAX_REMEMBERED,
    Chunker,
    Pieces,
    blocks,
    encode,
)
from tfidf_cli.analysis.segmenter.crf import TOKEN, Tagger
from tfidf_cli.analysis.segmenter.model import Model, compile_model
from tfidf_cli.arrays import Growing, Ints, bounds_of, ranges, sizes_of
from tfidf_cli.system.forks import Lock


class Segmenter:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._forget()

    def _forget(self) -> None:
        self._chunker, self._tokens, self._tagger = Chunker(), Pieces(TOKEN), Tagger(self._model)
        self._spelled = Growing(np.uint8)  # each distinct token in UTF-8, after a space
        self._starts, self._sizes = Growing(np.intp), Growing(np.intp)

    def tokenize(self, data: bytes) -> Iterator[bytes]:
        """Segment UTF-8 text line by line, and yield it in blocks."""
        return map(self._tokenize_block, blocks(data))

    def _tokenize_block(self, block: bytes) -> bytes:
        if self._tokens.chunk_count > MAX_REMEMBERED:
            self._forget()
        chunks = self._chunker.split([block], peels=True)
        if new := self._chunker.since(self._tokens.chunk_count):
            self._learn(new)
        tokens = self._tokens.expand(chunks.ids).ids

        joined = self._tagger.joins(tokens)[2:-2]
        opens_line = ((tokens[1:] == LINE_BREAK) | (tokens[:-1] == LINE_BREAK))[1:-2]
        tokens = tokens[2:-2]  # without the blank lines that the chunker adds

        # Copy each token with the space before it, unless it opens a line. Then mark the joins.
        bounds = bounds_of(self._sizes.values.take(tokens) - opens_line)
        starts = self._starts.values.take(tokens) + opens_line
        written: Ints = self._spelled.values.take(ranges(starts, bounds))
        written[bounds.take(joined.nonzero()[0])] = ord("_")
        return written.tobytes()

    def _learn(self, chunks: list[str]) -> None:
        self._tokens.learn(list(map(partial(unicodedata.normalize, "NFC"), chunks)))
        tokens = self._tokens.numbering.keys
        self._tagger.learn(tokens)
        new = list(map(str.encode, tokens[len(self._sizes.values) :]))
        bounds = bounds_of(np.fromiter(map(len, new), np.intp) + 1)
        self._starts.extend(bounds[:-1] + len(self._spelled.values))
        self._sizes.extend(sizes_of(bounds))
        self._spelled.extend(np.frombuffer(b" ".join([b"", *new]), np.uint8))


@cache
def _shared(process: int) -> tuple[Segmenter, Lock]:
    """A process's segmenter and lock. A fork makes its own, as a thread may be mid-update."""
    return Segmenter(compile_model()), Lock()


def tokenize_utf8(data: bytes) -> bytes:
    segmenter, lock = _shared(os.getpid())
    with lock:
        return b"".join(segmenter.tokenize(data))


def tokenize(text: str) -> str:
    """The text with a space between words and `_` inside them, a line for each line."""
    return tokenize_utf8(encode(text)).decode()


def segment(text: str) -> list[str]:
    """The words and punctuation of a text, as pyvi finds them in each of its lines.

    >>> segment("khôi phục mật khẩu")
    ['khôi_phục', 'mật_khẩu']
    """
    return tokenize(text).split()
