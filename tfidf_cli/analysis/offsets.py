"""Where syllables are in text as its author wrote it, before it is normalized."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import COMBINING, INVISIBLE, UNUSUAL, normalize
from tfidf_cli.arrays import Ints, distinct

type TextRange = tuple[int, int]  # a half-open range of code points

_LETTER, _MARK, _RESHAPED = 1, 2, 3
_KIND_OF_POINT = np.zeros(0x110000, np.uint8)  # filled in as characters are met
_CHUNK = re.compile("[^ \n]+")
_RUN = re.compile(rf"(?:[^\W_]|[{COMBINING}{INVISIBLE}])+|\S")


def syllable_spans(text: str) -> list[TextRange]:
    """A span for each syllable that the analyzer finds in a text."""
    if not UNUSUAL.search(text):  # then normalizing moves no letter
        return [syllable.span() for syllable in SYLLABLE.finditer(text)]
    return [
        (chunk.start() + start, chunk.start() + stop)
        for chunk in _CHUNK.finditer(text)
        for start, stop in _chunk_spans(chunk[0])
    ]


def syllable_edges(text: str) -> tuple[Ints, Ints]:
    """The starts and stops of `syllable_spans`, far quicker for a long text.

    A syllable is a run of letters. Only the chunks that normalizing reshapes are analysed.
    """
    points = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kinds_of(points)
    is_letter, reshaped = kinds == _LETTER, list[TextRange]()
    if kinds.max() == _RESHAPED:
        gaps = ((points == ord(" ")) | (points == ord("\n"))).nonzero()[0]
        chunks = distinct(gaps.searchsorted((kinds == _RESHAPED).nonzero()[0]))
        for start, stop in zip(gaps[chunks - 1].tolist(), gaps[chunks].tolist(), strict=True):
            is_letter[start:stop] = False
            in_chunk = _chunk_spans(text[start : stop - 1])
            reshaped += [(start + first, start + last) for first, last in in_chunk]
    spans = (is_letter[1:] != is_letter[:-1]).nonzero()[0].reshape(-1, 2)
    if reshaped:
        spans = np.concatenate([spans, reshaped])
        spans = spans[spans[:, 0].argsort(kind="stable")]
    return spans[:, 0], spans[:, 1]


def _kinds_of(points: Ints) -> Ints:
    kinds = _KIND_OF_POINT.take(points)
    if kinds.all():
        return kinds
    for point in distinct(points[kinds == 0]).tolist():
        around = _syllables(f"b{chr(point)}b")
        if chr(point).isalnum():
            is_kept = len(around) == len(_syllables(chr(point))) == 1
            _KIND_OF_POINT[point] = _LETTER if is_kept else _RESHAPED
        else:
            is_apart = around == ["b", "b"] and not unicodedata.combining(chr(point))
            _KIND_OF_POINT[point] = _MARK if is_apart else _RESHAPED
    return _KIND_OF_POINT.take(points)


def lowered(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


@lru_cache(maxsize=1 << 15)
def _chunk_spans(chunk: str) -> list[TextRange]:
    """The span of each syllable in a text with no spaces."""
    if not UNUSUAL.search(chunk):
        return syllable_spans(chunk)
    syllables = _syllables(chunk)
    found = [(run.span(), part) for run in _RUN.finditer(chunk) for part in _syllables(run[0])]
    if [part for _, part in found] == syllables:
        return [span for span, _ in found]
    return [(0, len(chunk))] * len(syllables)  # such as `5㎏`


def _syllables(text: str) -> list[str]:
    return SYLLABLE.findall(normalize(text).lower())
