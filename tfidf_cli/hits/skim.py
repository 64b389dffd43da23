"""A quick look through a text for the few places that are worth analysing for a snippet.

It is blind to accents and punctuation, so some of its matches are false, and the analyzer has the
last word. Each pattern has a bit, which is set in the strides where it may start.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.hits.strides import STRIDE, WINDOW_STRIDES, Strides
from tfidf_cli.hits.windows import Round
from tfidf_cli.search.patterns import Pattern
from tfidf_cli.text.runs import HASHES, runs_of
from tfidf_cli.text.spelling import has_accents

_GOOD_ENOUGH = 0.75  # of the weight in a window's strides, which are longer than it is
_FIRST_ROUND, _GROWTH = 8, 4  # in strides
_MOST_PATTERNS = 64
_BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[np.newaxis], 0, bitorder="little")


class Skimmer:
    def __init__(self, patterns: Mapping[Pattern, float]) -> None:
        weights = np.fromiter(patterns.values(), float)
        self._rows = (-weights).argsort(kind="stable")[:_MOST_PATTERNS]
        self._chosen = [own.syllables for own in map(list(patterns).__getitem__, self._rows)]
        self._bits = np.uint64(1) << np.arange(len(self._rows), dtype=np.uint64)
        # The weight of a set of patterns is a sum over its bytes.
        padded = np.append(weights[self._rows], np.zeros(-len(self._rows) % 8))
        self._weights_by_byte = padded.reshape(-1, 8) @ _BITS_OF_BYTES

        # Each hash that a pattern has gets a slot: of the patterns that it is first in, and second.
        self._slot_of = np.zeros(HASHES, np.uint8)
        self._opens, self._continues = np.zeros((2, 2 * _MOST_PATTERNS + 1), np.uint64)
        self._continues |= self._bits[[len(own) == 1 for own in self._chosen]].sum()
        heads = (f"{own[0]} {own[:2][-1]}" for own in self._chosen)  # a single is its own second
        hashes = runs_of(" ".join(heads)).hashes
        if len(hashes) == 2 * len(self._rows):  # or else nothing is found, and texts are read whole
            self._slot_of[hashes] = np.arange(1, len(hashes) + 1)
            np.bitwise_or.at(self._opens, self._slot_of[hashes[::2]], self._bits)
            np.bitwise_or.at(self._continues, self._slot_of[hashes[1::2]], self._bits)

    def rounds(self, text: str, held: Flags, headings: Sequence[int]) -> Iterator[Round] | None:
        """None if it cannot find every pattern that the text is known to hold."""
        runs, held = runs_of(text), held[self._rows]
        slots = np.append(self._slot_of.take(runs.hashes), 0)
        found = np.zeros((len(runs.hashes) // STRIDE + WINDOW_STRIDES, STRIDE), np.uint64)
        found.ravel()[: len(runs.hashes)] = self._opens.take(slots[:-1]) & self._continues.take(
            slots[1:]
        )
        wanted = self._bits[held].sum()
        bits = np.bitwise_or.reduce(found.T.copy()) & wanted
        if not wanted or np.bitwise_or.reduce(bits) != wanted:
            return None
        return self._likeliest_first(Strides(text, runs), bits, held.tolist(), headings)

    def _likeliest_first(
        self, strides: Strides, bits: Ints, held: list[bool], headings: Sequence[int]
    ) -> Iterator[Round]:
        ceilings, waiting = self._ceilings(bits), bits.nonzero()[0]
        is_body = np.ones(len(bits), bool)  # a heading wins a tie, and then an earlier place does
        is_body[strides.of_lines(headings)] = False
        waiting = waiting[np.lexsort((is_body[waiting], -ceilings[waiting]))]

        for_forms = self._for_forms(bits, held, waiting[0])
        size, opening = _FIRST_ROUND, {0}  # which is shown if every match is false
        while len(waiting):
            pieces = strides.pieces(opening.union(waiting[:size].tolist()), for_forms)
            yield Round(_GOOD_ENOUGH * ceilings.item(waiting[0]), pieces)
            waiting, size, opening = waiting[size:], size * _GROWTH, set()

    def _for_forms(self, bits: Ints, held: list[bool], likeliest: int) -> set[int]:
        """A hit shows its own accents, so a pattern that may have others is read where nearest."""
        patterns = list(compress(self._chosen, held))
        exact = {own[0] for own in patterns if len(own) == 1 and has_accents(own[0])}
        unsure = self._bits[held][[not exact.issuperset(own) for own in patterns]]
        after, before = np.arange(likeliest, len(bits)), np.arange(likeliest)[::-1]
        nearest_first = np.concatenate([after, before])
        has_it = (bits[nearest_first] & unsure[:, np.newaxis]).astype(bool)
        return set(nearest_first[has_it.argmax(axis=1)].tolist())

    def _ceilings(self, bits: Ints) -> Floats:
        """The weight of the patterns in each stride and the few after it."""
        count = len(bits) - WINDOW_STRIDES + 1
        windows = np.bitwise_or.reduce([bits[at : at + count] for at in range(WINDOW_STRIDES)])
        by_byte = windows.astype("<u8", copy=False).view(np.uint8).reshape(-1, 8).T
        ceilings = np.zeros(count)
        for weights, own in zip(self._weights_by_byte, by_byte, strict=False):
            ceilings += weights.take(own)
        return ceilings
