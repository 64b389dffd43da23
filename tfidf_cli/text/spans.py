"""Where syllables are in text as its author wrote it, before it is normalized."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spelling import COMBINING, INVISIBLE, UNUSUAL, normalize

Span: TypeAlias = tuple[int, int]  # a half-open range of code points

_CHUNK = re.compile("[^ \n]+")
_RUN = re.compile(rf"(?:[^\W_]|[{COMBINING}{INVISIBLE}])+|\S")


def syllable_spans(text: str) -> list[Span]:
    """A span for each syllable that the analyzer finds in a text."""
    if not UNUSUAL.search(text):  # then normalizing moves no letter
        return [syllable.span() for syllable in SYLLABLE.finditer(text)]
    return [
        (chunk.start() + start, chunk.start() + stop)
        for chunk in _CHUNK.finditer(text)
        for start, stop in _chunk_spans(chunk[0])
    ]


def joined_spans(spans: Mapping[int, Span], is_joined: bytes) -> list[Span]:
    """Those of some syllables, by place. One that `is_joined` to the next shares its span."""
    joined: list[Span] = []
    for place, (start, stop) in spans.items():
        if joined and ((place - 1 in spans and is_joined[place - 1]) or start < joined[-1][1]):
            start = joined.pop()[0]
        joined.append((start, stop))
    return joined


def lowered(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


@lru_cache(maxsize=1 << 15)
def _chunk_spans(chunk: str) -> list[Span]:
    """The same, for a text with no spaces."""
    if not UNUSUAL.search(chunk):
        return syllable_spans(chunk)
    syllables = _syllables(chunk)
    found = [(run.span(), part) for run in _RUN.finditer(chunk) for part in _syllables(run[0])]
    if [part for _, part in found] == syllables:
        return [span for span, _ in found]
    return [(0, len(chunk))] * len(syllables)  # such as `5㎏`


def _syllables(text: str) -> list[str]:
    return SYLLABLE.findall(normalize(text).lower())
