"""Where syllables are in text as its author wrote it, before any normalization."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spelling import COMBINING, INVISIBLE, normalize_all

_RUN = re.compile(rf"(?:[^\W_]|[{COMBINING}{INVISIBLE}])+|\S")


class Span(NamedTuple):
    start: int
    stop: int
    syllable: str  # as the analyzer spells it


@lru_cache(maxsize=1 << 15)
def spans(chunk: str) -> list[Span]:
    """A span for each syllable that the analyzer finds in a chunk."""
    syllables = _syllables(chunk)
    found = [Span(*run.span(), part) for run in _RUN.finditer(chunk) for part in _syllables(run[0])]
    if [span.syllable for span in found] == syllables:
        return found
    return [Span(0, len(chunk), syllable) for syllable in syllables]  # such as `5㎏`


def typed_forms(text: str) -> dict[str, str]:
    """How a text spells each syllable, in lower case: `hoà` for the analyzer's `hòa`."""
    return {
        span.syllable: typed
        for chunk in dict.fromkeys(text.split())
        for span in spans(chunk)
        if len(typed := lowered(chunk[span.start : span.stop])) == len(span.syllable)
    }


def lowered(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _syllables(text: str) -> list[str]:
    return SYLLABLE.findall(normalize_all([text])[0].lower())
