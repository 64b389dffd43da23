"""Runs of letters and digits, hashed without their case and accents, at array speed.

They are nearly the analyzer's syllables, but no string meets Python, so they suit a first look.
"""

import sys
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Ints
from tfidf_cli.text.chunks import KEY_BYTES, packed_keys
from tfidf_cli.text.numbering import slots_of
from tfidf_cli.text.spelling import fold, normalize

HASHES = 1 << 16

# One byte stands for each character. Those of letters and digits follow these three.
_UNSEEN, _IGNORED, _BETWEEN_RUNS = range(3)
_codes = np.zeros(sys.maxunicode + 1, np.uint8)


class Runs(NamedTuple):
    hashes: Ints
    starts: Ints  # in characters
    breaks: Ints  # where the text's line breaks are


def runs_of(text: str) -> Runs:
    points = np.frombuffer(text.encode("utf-32-le"), "<u4")
    codes, places = _codes.take(points), None
    if codes.min(initial=_BETWEEN_RUNS) == _UNSEEN:
        for point in np.bincount(points[codes == _UNSEEN]).nonzero()[0].tolist():
            _codes[point] = _code_of(chr(point))
        codes = _codes.take(points)
    if codes.min(initial=_BETWEEN_RUNS) == _IGNORED:
        places = (codes != _IGNORED).nonzero()[0]
        codes = codes.take(places)

    padded = np.zeros(1 + len(codes) + KEY_BYTES, np.uint8)
    padded[1:-KEY_BYTES] = codes
    is_letter = padded > _BETWEEN_RUNS
    edges = (is_letter[1:] != is_letter[:-1]).nonzero()[0]
    starts, stops = edges[::2], edges[1::2]
    keys = packed_keys(padded[1:].data, starts, np.minimum(stops - starts, KEY_BYTES))
    return Runs(
        slots_of(keys, HASHES),
        starts if places is None else places.take(starts),
        (points == ord("\n")).nonzero()[0],
    )


def _code_of(character: str) -> int:
    folded = fold(normalize(character).lower()).replace("y", "i")
    if not folded:
        return _IGNORED
    return _BETWEEN_RUNS + (1 + ord(folded[0]) % 250 if folded[0].isalnum() else 0)
