"""Syllables as codes of 14 bits, and tokens as a code with the link to the next syllable.

    the alphabet's spellings | a code for each of its groups | buckets

A syllable outside the alphabet is *rare*. It takes its group's code, or else the bucket that its
group's hash picks, and is told from the others there by a 32-bit *signature* that is kept aside.
"""

from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from tfidf_cli.analysis.spelling import fold
from tfidf_cli.arrays import Ints, locate
from tfidf_cli.store.arrayfile import fingerprint, fingerprints

LINK_BITS = 2
LINK_MASK = (1 << LINK_BITS) - 1
CODES = 1 << 14
_ACCENT_BITS = 8  # of a signature; the others come from the syllable's group


class Link(IntEnum):
    """What stands between a syllable and the next. The last two make them a pair."""

    BREAK = 0
    NUMBER = 1  # a `.` or `,` between digits
    CROSSING = 2  # a hyphen, a slash or one line break
    SPACE = 3


class Recognition(NamedTuple):
    """How to recognise some spellings among tokens.

    A rare token's *identity* is its code followed by its signature.
    """

    codes: tuple[int, ...]  # a token with one of these codes has one of the spellings
    doubtful: tuple[int, ...]  # a token with one of these must also have a listed identity
    identities: frozenset[int]
    groups: frozenset[int]  # identities without the bits that tell accents apart

    def fits(self, identity: int) -> bool:
        is_sure = identity >> 32 in self.codes
        return is_sure or identity in self.identities or identity >> _ACCENT_BITS in self.groups


class Alphabet:
    """The usual syllables. Each stored line has a folded group and then its spellings."""

    def __init__(self, stored: bytes) -> None:
        self._lines = stored.decode().split("\n")
        self._line_of = {line.partition(" ")[0]: at for at, line in enumerate(self._lines)}
        octets = np.frombuffer(stored + b"\n", np.uint8)
        spaces, ends = ((octets == ord(mark)).nonzero()[0] for mark in " \n")
        self._firsts: list[int] = [0, *spaces.searchsorted(ends).tolist()]  # each line's first code
        self.first_rare = self._firsts[-1]
        self._first_bucket = self.first_rare + len(self._lines)
        self.recognition = lru_cache(maxsize=1 << 14)(self._recognition)

    @cached_property
    def spellings(self) -> list[str]:
        """The alphabet's syllables, indexed by code."""
        return [spelling for line in self._lines for spelling in line.split(" ")[1:]]

    def encode(self, groups: Ints, hashes: Ints) -> tuple[Ints, Ints]:
        """The codes and signatures of terms, given the hashes of their groups and of themselves."""
        codes = self._buckets(groups).astype(np.uint16)
        in_groups, lines = _places_among(fingerprints(self._line_of), groups)
        codes[in_groups] = self.first_rare + lines
        listed, listed_codes = _places_among(fingerprints(self.spellings), hashes.take(in_groups))
        codes[in_groups.take(listed)] = listed_codes
        return codes, _signatures(groups, hashes).astype(np.uint32)

    def _buckets[Hashes: (int, Ints)](self, groups: Hashes) -> Hashes:
        buckets: Hashes = groups % (CODES - self._first_bucket) + self._first_bucket
        return buckets

    def _recognition(self, syllables: tuple[str, ...], is_loose: bool) -> Recognition:
        """How to recognise some syllables, or with `is_loose` any accenting of them."""
        codes, rare = list[int](), []
        for syllable in syllables:
            line = self._line_of.get(group := fold(syllable))
            listed = [] if line is None else self._lines[line].split(" ")[1:]
            if line is not None and is_loose:
                codes += [*range(*self._firsts[line : line + 2]), self.first_rare + line]
            elif line is not None and syllable in listed:
                codes.append(self._firsts[line] + listed.index(syllable))
            else:
                group_hash = fingerprint(group)
                code = self._buckets(group_hash) if line is None else self.first_rare + line
                rare.append(code << 32 | _signatures(group_hash, fingerprint(syllable)))
        return Recognition(
            tuple(codes),
            tuple({identity >> 32 for identity in rare}),
            frozenset(rare),
            frozenset(identity >> _ACCENT_BITS for identity in rare if is_loose),
        )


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


def _signatures[Hashes: (int, Ints)](groups: Hashes, hashes: Hashes) -> Hashes:
    return (groups >> 32 << _ACCENT_BITS | hashes & (1 << _ACCENT_BITS) - 1) & 0xFFFFFFFF
