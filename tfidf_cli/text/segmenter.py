"""Word segmentation of text in its own spelling: `tfidf tokenize` and `segment()`."""

import threading
import unicodedata
from collections.abc import Iterator
from functools import cache

import numpy as np

from tfidf_cli.arrays import Array
from tfidf_cli.text.chunks import LINE_BREAK, MAX_REMEMBERED, Chunker, Pieces, blocks, encode
from tfidf_cli.text.crf import TOKEN, Tagger
from tfidf_cli.text.model import Model, compile_model

_SEPARATORS = (b"", b" ", b"_")  # at the edge of a line, between words, inside a word


class Segmenter:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._forget()

    def _forget(self) -> None:
        self._chunker, self._tokens, self._tagger = Chunker(), Pieces(TOKEN), Tagger(self._model)
        self._written: Array = np.empty((0, len(_SEPARATORS)), object)

    def tokenize(self, data: bytes) -> Iterator[bytes]:
        """Segment UTF-8 text line by line, and yield it in blocks."""
        return map(self._tokenize_block, blocks(data))

    def _tokenize_block(self, block: bytes) -> bytes:
        if self._tokens.chunk_count > MAX_REMEMBERED:
            self._forget()
        chunks = self._chunker.split([block])
        if new := self._chunker.since(self._tokens.chunk_count):
            self._learn(new)
        tokens = self._tokens.expand(chunks.ids).ids

        mid_line = tokens != LINE_BREAK
        forms = tokens * len(_SEPARATORS) + self._tagger.joins(tokens)
        forms[1:] += mid_line[1:] & mid_line[:-1]
        without_padding = forms[2:-2]
        return b"".join(self._written.take(without_padding).tolist())

    def _learn(self, chunks: list[str]) -> None:
        self._tokens.learn(" ".join([*(unicodedata.normalize("NFC", c) for c in chunks), ""]))
        self._tagger.learn(self._tokens.strings)
        new = np.array([*map(str.encode, self._tokens.strings[len(self._written) :])], object)
        forms = np.array(_SEPARATORS, object) + new[:, np.newaxis]
        self._written = np.concatenate([self._written, forms])


@cache
def _shared() -> tuple[Segmenter, threading.Lock]:
    return Segmenter(compile_model()), threading.Lock()


def tokenize_utf8(data: bytes) -> bytes:
    segmenter, lock = _shared()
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
