"""Runs of letters and digits, as hashes of their letters and accents, at array speed.

They are nearly the analyzer's syllables, but no string meets Python, so they suit a first look.
"""

import sys
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints, among
from tfidf_cli.text.analyzer import CROSSABLE
from tfidf_cli.text.chunks import KEY_BYTES, packed_keys
from tfidf_cli.text.numbering import slots_of
from tfidf_cli.text.spelling import I_OR_Y_AFTER, TONES, fold, normalize

_HASHES = 1 << 16
# A run's accents are added up, so it does not matter which vowel has the tone.
_ACCENTS = dict(zip(TONES, range(1, 6), strict=True))
_ACCENTS |= {"\u0302": 6, "\u0306": 12, "\u031b": 24, "đ": 72}

# A byte stands for each character, and another for its accents. Letters' bytes follow these four.
_UNSEEN, _IGNORED, _BARRIER, _GAP = range(4)
_table = np.zeros(sys.maxunicode + 1, np.uint16)


class Runs(NamedTuple):
    text: str
    groups: Ints  # a hash of the letters, without their accents
    accents: Ints
    paired: Flags  # false where the next character keeps a run from making a pair
    starts: Ints  # in characters
    line_starts: Ints  # in runs

    @property
    def nbytes(self) -> int:
        return sys.getsizeof(self.text) + sum(
            own.nbytes for own in self if isinstance(own, np.ndarray)
        )


def runs_of(text: str) -> Runs:
    points = np.frombuffer(text.encode("utf-32-le"), "<u4")
    entries, places = _entries(points), None
    codes = entries.astype(np.uint8)
    if codes.min(initial=_GAP) == _IGNORED:
        places = (codes != _IGNORED).nonzero()[0]
        codes = codes.take(places)

    padded = np.zeros(1 + len(codes) + KEY_BYTES, np.uint8)
    padded[1:-KEY_BYTES] = codes
    # `kỹ` may be written `kĩ`, but `tay` is not `tai`.
    wyes = (padded == _code_of("y")).nonzero()[0]
    may_be_i = among(padded[wyes - 1], _before_i_or_y())
    padded[wyes[may_be_i]] = _code_of("i")
    is_letter = padded > _GAP
    edges = (is_letter[1:] != is_letter[:-1]).nonzero()[0]
    starts, stops = edges[::2], edges[1::2]
    keys = packed_keys(padded[1:].data, starts, np.minimum(stops - starts, KEY_BYTES))

    starts = starts if places is None else places.take(starts)
    breaks = (points == ord("\n")).nonzero()[0]
    return Runs(
        text,
        slots_of(keys, _HASHES).astype(np.uint16),
        np.add.reduceat(entries >> 8, starts, dtype=np.uint16).astype(np.uint8),
        padded[1:].take(stops) == _GAP,
        starts.astype(np.uint32),
        starts.searchsorted(np.append(0, breaks)),
    )


def _entries(points: Ints) -> Ints:
    entries = _table.take(points)
    if entries.all():
        return entries
    for point in np.bincount(points[entries == _UNSEEN]).nonzero()[0].tolist():
        character = normalize(chr(point)).lower()
        accents = sum(_ACCENTS.get(own, 0) for own in unicodedata.normalize("NFD", character))
        _table[point] = accents % 256 << 8 | _code_of(fold(character)[:1])
    return _table.take(points)


@cache
def _before_i_or_y() -> Ints:
    return np.array([_code_of(onset[-1]) for onset in I_OR_Y_AFTER], np.uint8)


def _code_of(character: str) -> int:
    if character.isalnum():
        return _GAP + 1 + ord(character) % 250
    if character.isspace() or character in CROSSABLE:
        return _GAP
    return _BARRIER if character else _IGNORED
