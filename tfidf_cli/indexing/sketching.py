"""A long text to its sketch: see `store/sketches.py`."""

import re
from collections.abc import Iterator

import numpy as np

from tfidf_cli.arrays import Array, Growing, batches, owners
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.sketches import (
    OVERLAP,
    STRETCH_BYTES,
    NewSketch,
    Stretch,
    filters_of,
    pair_keys,
)
from tfidf_cli.text.analyzer import Analyzer
from tfidf_cli.text.chunks import BLOCK_BYTES
from tfidf_cli.text.model import Model
from tfidf_cli.text.spelling import fold_all

_MOST_REMEMBERED = 1 << 18  # distinct chunks; a table of numbers has millions
_REACH = 1024  # how far a cut moves to find the end of a line or a sentence
_SPACE = re.compile(rb"[ \n]|\Z")


def sketch_of(text: bytes, model: Model) -> NewSketch:
    stretches, sketcher, filters = list(_stretches(text)), _Sketcher(model), []
    for part in batches((stop - start for start, stop, _ in stretches), BLOCK_BYTES):
        if sketcher.analyzer.remembered > _MOST_REMEMBERED:
            sketcher = _Sketcher(model)
        filters.append(sketcher.filters([text[start:stop] for start, stop, _ in stretches[part]]))
    return NewSketch(stretches, np.concatenate(filters))


def _stretches(text: bytes) -> Iterator[Stretch]:
    start = lines = 0
    while start < len(text):
        following = _cut(text, start + STRETCH_BYTES)
        yield Stretch(start, _cut(text, following + OVERLAP), lines)
        start, lines = following, lines + text.count(b"\n", start, following)


def _cut(text: bytes, earliest: int) -> int:
    for end in (b"\n", b". "):
        if (found := text.find(end, earliest, earliest + _REACH)) >= 0:
            return found + len(end)
    return next(_SPACE.finditer(text, earliest)).end()


class _Sketcher:
    def __init__(self, model: Model) -> None:
        self.analyzer = Analyzer(model)
        # The hash of each of the analyzer's strings, as it is and without its accents.
        self._exact, self._folded = Growing(np.uint64), Growing(np.uint64)

    def filters(self, texts: list[bytes]) -> Array:
        ids, bounds, paired, *_ = self.analyzer.syllables(self.analyzer.chunks(texts, peels=True))
        new = self.analyzer.strings[len(self._exact.values) :]
        self._exact.extend(fingerprints(new))
        self._folded.extend(fingerprints(fold_all(new)))
        exact, folded = self._exact.values.take(ids), self._folded.values.take(ids)
        firsts, stretch_of = paired.nonzero()[0], owners(bounds)
        keys = [exact, folded, pair_keys(folded[firsts], folded[firsts + 1])]
        homes = [stretch_of, stretch_of, stretch_of[firsts]]
        return filters_of(np.concatenate(keys), np.concatenate(homes), len(texts))
