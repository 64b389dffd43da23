"""A long text to its sketch: see `store/sketches.py`."""

import re
from collections.abc import Iterator

import numpy as np

from tfidf_cli.arrays import Array, batches, owners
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

LONG_TEXT = BLOCK_BYTES  # a shorter one is quick to read whole

_MOST_REMEMBERED = 1 << 18  # distinct chunks; a table of numbers has millions
_REACH = 1024  # how far a cut moves to find the end of a line or a sentence
_SPACE = re.compile(rb"[ \n]|\Z")


def sketch_of(text: bytes, model: Model) -> NewSketch:
    stretches, analyzer, filters = list(_stretches(text)), Analyzer(model), []
    for part in batches((stop - start for start, stop, _ in stretches), BLOCK_BYTES):
        if analyzer.remembered > _MOST_REMEMBERED:
            analyzer = Analyzer(model)
        filters.append(_filters([text[start:stop] for start, stop, _ in stretches[part]], analyzer))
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


def _filters(texts: list[bytes], analyzer: Analyzer) -> Array:
    ids, bounds, paired, *_ = analyzer.syllables(analyzer.chunks(texts, peels=True))
    # Each distinct syllable is hashed once, as it is and without its accents.
    distinct, stretch_of = np.bincount(ids).nonzero()[0], owners(bounds)
    syllables = list(map(analyzer.strings.__getitem__, distinct.tolist()))
    hashes = np.empty((2, len(analyzer.strings)), np.uint64)
    hashes[:, distinct] = fingerprints(syllables), fingerprints(fold_all(syllables))
    exact, folded = hashes.take(ids, axis=1)
    firsts = paired.nonzero()[0]
    keys = [exact, folded, pair_keys(folded[firsts], folded[firsts + 1])]
    homes = [stretch_of, stretch_of, stretch_of[firsts]]
    return filters_of(np.concatenate(keys), np.concatenate(homes), len(texts))
