"""Syllables as codes of 14 bits, and tokens as a code with the link to the next syllable.

    the alphabet's spellings | a code for each of its groups | buckets

A syllable outside the alphabet is *rare*. It takes its group's code, or else the bucket that its
group's hash picks, and is told from the others there by a 32-bit *signature* that is kept aside.
"""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Ints, locate
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.system.forks import cached_property
from tfidf_cli.text.spelling import fold

LINK_BITS = 2
LINK_MASK = (1 << LINK_BITS) - 1
CODES = 1 << 14
ACCENT_BITS = 8  # of a signature; the others come from the syllable's group


class Link(IntEnum):
    """What stands between a syllable and the next. The last two make them a pair."""

    BREAK = 0
    NUMBER = 1  # a `.` or `,` between digits
    CROSSING = 2  # a hyphen, a slash or one line break
    SPACE = 3


class Spelling(NamedTuple):
    """How to recognise a syllable, or all its accentings, among tokens."""

    codes: tuple[int, ...]  # any of these is it
    rare_code: int | None = None  # so is this one, with the signature below
    signature: int = 0
    shift: int = 0  # how many low bits of the signature may differ


class Alphabet:
    def __init__(self, stored: bytes) -> None:
        self._lines = stored.decode().split("\n")
        self._line_of = {line.partition(" ")[0]: at for at, line in enumerate(self._lines)}
        octets = np.frombuffer(stored + b"\n", np.uint8)
        spaces, ends = ((octets == ord(mark)).nonzero()[0] for mark in " \n")
        self._firsts: list[int] = [0, *spaces.searchsorted(ends).tolist()]  # each line's first code
        self.first_rare = self._firsts[-1]
        self._first_bucket = self.first_rare + len(self._lines)
        self.spelling = lru_cache(maxsize=1 << 14)(self._spelling)

    @cached_property
    def spellings(self) -> list[str]:
        """By code."""
        return [spelling for line in self._lines for spelling in line.split(" ")[1:]]

    def encode(self, groups: Ints, hashes: Ints) -> tuple[Ints, Ints]:
        """The codes and signatures of terms, given the hashes of their groups and of themselves."""
        codes = self._buckets(groups).astype(np.uint16)
        in_groups, lines = _places_among(fingerprints(self._line_of), groups)
        codes[in_groups] = self.first_rare + lines
        listed, own_codes = _places_among(fingerprints(self.spellings), hashes.take(in_groups))
        codes[in_groups.take(listed)] = own_codes
        return codes, _signatures(groups, hashes)

    def _buckets(self, groups: Ints) -> Ints:
        buckets: Ints = (groups % np.uint64(CODES - self._first_bucket)).astype(np.intp)
        return buckets + self._first_bucket

    def _spelling(self, syllable: str, is_loose: bool) -> Spelling:
        """With `is_loose`, any accenting will do."""
        line = self._line_of.get(group := fold(syllable))
        if line is not None:
            first, listed = self._firsts[line], self._lines[line].split(" ")[1:]
            if is_loose:
                return Spelling((*range(first, first + len(listed)), self.first_rare + line))
            if syllable in listed:
                return Spelling((first + listed.index(syllable),))
        groups, hashes = fingerprints([group]), fingerprints([syllable])
        code = self._buckets(groups).item() if line is None else self.first_rare + line
        return Spelling((), code, _signatures(groups, hashes).item(), ACCENT_BITS * is_loose)


@lru_cache(maxsize=2)
def alphabet_of(stored: bytes) -> Alphabet:
    return Alphabet(stored)


def _places_among(known: Ints, hashes: Ints) -> tuple[Ints, Ints]:
    """Which hashes are known ones, and the place of each. Their low bits rule out most."""
    may_be = np.zeros(1 << 16, bool)
    may_be[known.astype(np.uint16)] = True
    likely, order = may_be.take(hashes.astype(np.uint16)).nonzero()[0], known.argsort()
    places, is_known = locate(known[order], hashes.take(likely))
    return likely[is_known], order.take(places[is_known])


def _signatures(groups: Ints, hashes: Ints) -> Ints:
    of_group = (groups >> np.uint64(32)).astype(np.uint32) << ACCENT_BITS
    signatures: Ints = of_group | hashes.astype(np.uint8)
    return signatures
