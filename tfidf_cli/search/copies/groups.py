"""Groups the copies in a ranking under the best of them.

Working out a body takes as long as analysing its text. So the lowest hashes of each text (MinHash)
first rule out nearly all documents. Those that look alike are told apart by a rough hash of their
bodies, and only the rest are compared in full.
"""

from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from math import inf
from typing import TYPE_CHECKING

import numpy as np
from xxhash import xxh3_64_intdigest, xxh3_128_intdigest

from tfidf_cli import limits
from tfidf_cli.arrays import batches, distinct
from tfidf_cli.document import Document
from tfidf_cli.search.searcher import Ranked
from tfidf_cli.store.snapshot import Snapshot

if TYPE_CHECKING:
    from tfidf_cli.search.copies.body import Dissection

_LOOK_AHEAD = 20  # hits below the last one shown, or the last copy, that may be further copies
_SAMPLE = 64  # hashes in a document's sample
_LISTED = 10  # of a sample's hashes, under which its document can be looked up
_SHARED = 0.5  # of the shorter text's hashes, that copies have in common
_RUN = 16  # letters that make one hash
_MOST_HOLDERS = 10  # documents listed under one hash, since a form letter has thousands
_KEPT = b"bcdfghjklmnpqrstvwxz0123456789"
_KEPT_OR_ZERO = bytes(byte if byte in _KEPT else 0 for byte in bytes(range(256)).lower())
_ODD = np.uint64(0x9E3779B97F4A7C15)


def without_copies(snapshot: Snapshot, top: Callable[[int], list[Ranked]], k: int) -> list[Ranked]:
    """Return the first `k` hits that are not copies of better ones. `top(n)` ranks the best `n`."""
    finder = _Finder(snapshot)
    groups: dict[int, list[Ranked]] = {}
    depth, seen, last_useful = k + _LOOK_AHEAD, 0, 0
    while True:
        ranking = top(depth)
        originals = finder.originals([entry.number for entry in ranking[seen:]])
        for entry, original in zip(ranking[seen:], originals, strict=True):
            seen += 1
            if original in groups or len(groups) < k:
                groups.setdefault(original, []).append(entry)
                last_useful = seen
        if len(ranking) < depth or (len(groups) == k and seen - last_useful >= _LOOK_AHEAD // 2):
            break
        depth = max(2 * last_useful, seen + _LOOK_AHEAD)
    return [
        first._replace(copies=tuple(copy.id for copy in copies))
        for first, *copies in groups.values()
    ]


class _Finder:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._by_sample = defaultdict[int, list[int]](list)
        self._samples: dict[int, Sequence[int]] = {}
        self._rough: dict[int, set[int]] = {}
        self._by_rough = defaultdict[int, list[int]](list)
        self._by_bytes: dict[int, int] = {}
        self._by_body = defaultdict[int, list[int]](list)  # the first documents of groups
        self._groups: dict[int, list[list[Dissection]]] = {}  # by first member, each one's parts
        self._huge = defaultdict[int, list[int]](list)  # by size

    def originals(self, numbers: Sequence[int]) -> list[int]:
        """For each document, the first one so far that it is a copy of, or else itself."""
        found, sizes = [], dict(zip(numbers, self._snapshot.sizes(numbers), strict=True))
        for part in batches(sizes.values(), limits.COPY_BYTES):
            small = [number for number in numbers[part] if sizes[number] <= limits.COPY_BYTES]
            documents = dict(zip(small, self._snapshot.documents(small), strict=True))
            found += [
                self._original(number, documents[number])
                if number in documents
                else self._identical(number, sizes[number])
                for number in numbers[part]
            ]
        return found

    def _original(self, number: int, document: Document) -> int:
        if not document.text.strip():
            return number
        digest = _digest(document)
        if digest not in self._by_bytes:
            self._by_bytes[digest] = self._by_wording(number, document)
        return self._by_bytes[digest]

    def _by_wording(self, number: int, document: Document) -> int:
        sample = _sample(document.body)
        found = map(self._by_sample.__getitem__, self._by_sample.keys() & sample)
        hashes, original = set(sample), number
        listed = sorted(set(chain.from_iterable(found)))
        if alike := [other for other in listed if _are_alike(sample, hashes, self._samples[other])]:
            for other in alike:
                self._note_rough(other)
            rough = self._note_rough(number, document)
            if rivals := sorted({doc for body in rough for doc in self._by_rough[body]} - {number}):
                for other in rivals:
                    if other in self._samples and other not in self._groups:
                        self._enter(other, self._snapshot.documents([other])[0])
                original = self._enter(number, document)
        if original == number:
            self._samples[number] = array("Q", sample)
            for value in sample[:_LISTED]:
                if len(self._by_sample[value]) < _MOST_HOLDERS:
                    self._by_sample[value].append(number)
        return original

    def _note_rough(self, number: int, document: Document | None = None) -> set[int]:
        from tfidf_cli.search.copies.body import rough_bodies

        if number not in self._rough:
            self._rough[number] = rough_bodies(document or self._snapshot.documents([number])[0])
            for body in self._rough[number]:
                self._by_rough[body].append(number)
        return self._rough[number]

    def _enter(self, number: int, document: Document) -> int:
        """Join the first group whose members are all its copies, or start one. Return the head."""
        from tfidf_cli.search.copies.body import are_copies, dissections

        parts = dissections(document)
        bodies = {dissection.body for dissection in parts}
        for first in (first for body in bodies for first in self._by_body[body]):
            if all(are_copies(parts, member) for member in self._groups[first]):
                self._groups[first].append(parts)
                return first
        self._groups[number] = [parts]
        for body in bodies:
            self._by_body[body].append(number)
        return number

    def _identical(self, number: int, size: int) -> int:
        """Find the original of a document that is too large to dissect, by its bytes alone."""

        def digest(doc: int) -> int:
            return _digest(self._snapshot.documents([doc])[0])

        others = self._huge[size]
        original = next((other for other in others if digest(other) == digest(number)), number)
        others += [number] * (original == number)
        return original


def _digest(document: Document) -> int:
    return xxh3_128_intdigest(document.body + document.compared_fields)


def _are_alike(first: Sequence[int], hashes: set[int], second: Sequence[int]) -> bool:
    """Whether two samples share enough hashes. `hashes` is `first` as a set.

    A full sample says nothing of the hashes above its last, so those do not count.
    """
    limit = min(
        first[-1] if len(first) == _SAMPLE else inf, second[-1] if len(second) == _SAMPLE else inf
    )
    comparable = min(bisect_right(first, limit), bisect_right(second, limit))
    return len(hashes.intersection(second)) >= _SHARED * comparable


def _sample(text: bytes) -> list[int]:
    """The lowest hashes of all runs of consonants and digits.

    No layout, Unicode form or spelling of a vowel changes those, so copies share most of them.
    """
    codes = np.frombuffer(text.translate(_KEPT_OR_ZERO), np.uint8)
    letters = codes.take((codes != 0).nonzero()[0]).data
    if len(letters) < _RUN:
        return [xxh3_64_intdigest(letters)]
    eights = np.ndarray((len(letters) - 7,), "<u8", letters, strides=(1,)) * _ODD
    hashes = eights[8:] >> np.uint64(29)
    hashes ^= eights[:-8]
    hashes *= _ODD
    if len(hashes) > 8 * _SAMPLE:
        hashes.partition(8 * _SAMPLE)
        hashes = hashes[: 8 * _SAMPLE]  # some may be repeats
    return list(distinct(hashes)[:_SAMPLE].tolist())
