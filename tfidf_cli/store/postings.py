"""A segment's postings: for each term of each field, its documents and raw counts."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tfidf_cli.arrays import (
    Array,
    Flags,
    Ints,
    narrow,
    run_bounds,
    sizes_of,
)
from tfidf_cli.errors import REPAIR, StalePostingsError
from tfidf_cli.store.arrayfile import ArrayFile
from tfidf_cli.store.lexicon import Lexicon
from tfidf_cli.system.forks import cached_property

MAX_DOCUMENTS = 1 << 16  # in a segment, so that a posting takes three bytes
_DOCUMENT, _COUNT = np.uint16, np.uint8
_AT_A_TIME = 1 << 16
_LARGE_COUNT = 255  # stands for a count that is kept aside


class Field(NamedTuple):
    """Terms of one kind from one part of the documents, with postings of their own."""

    name: str
    unit: Literal["syllable", "word", "pair"]

    @property
    def of_pairs(self) -> bool:
        return self.unit == "pair"


SYLLABLES = Field("syllables", "syllable")
WORDS = Field("words", "word")
PAIRS = Field("pairs", "pair")
OPENING = Field("opening", "syllable")
TITLE_PAIRS = Field("title", "pair")
FIELDS = (SYLLABLES, WORDS, PAIRS, OPENING, TITLE_PAIRS)


class PostingLists(NamedTuple):
    """Postings lists: term `i` has `documents[bounds[i]:bounds[i + 1]]`, with those counts."""

    bounds: Ints
    documents: Ints
    counts: Ints

    def keep(self, is_kept: Flags) -> "PostingLists":
        kept = is_kept.nonzero()[0]
        return PostingLists(kept.searchsorted(self.bounds), self.documents[kept], self.counts[kept])

    def without(self, terms: list[int]) -> "PostingLists":
        """With the lists of some terms made empty."""
        if not terms:
            return self
        is_kept = np.ones(len(self.bounds) - 1, bool)
        is_kept[terms] = False
        return self.keep(is_kept.repeat(sizes_of(self.bounds)))


def document_bits(document_count: int) -> int:
    return max(document_count - 1, 0).bit_length()


def invert(field: Field, occurrences: Ints, lengths: Ints, term_count: int) -> dict[str, Array]:
    """A field's arrays, from one `term key << document_bits | document` for each occurrence.

    Sorted, equal values are one posting, and postings with the same key are one list.
    """
    occurrences.sort()
    bits = document_bits(len(lengths))
    parts: dict[str, list[Array]] = defaultdict(list)
    key_type, written = np.min_scalar_type(term_count**2 + 1), 0
    # A slice of whole lists at a time, so that the work in between stays in the cache.
    cuts = occurrences.searchsorted(occurrences[::_AT_A_TIME] >> bits << bits)
    for start, stop in pairwise([0, *cuts.tolist(), len(occurrences)]):
        runs = run_bounds(occurrences[start:stop])
        postings, counts = occurrences[start:stop].take(runs[:-1]), sizes_of(runs)
        large = (counts >= _LARGE_COUNT).nonzero()[0]
        keys = postings >> bits
        firsts = run_bounds(keys)[:-1]
        parts["documents"].append(postings.astype(_DOCUMENT) & (1 << bits) - 1)
        parts["counts"].append(np.minimum(counts, _LARGE_COUNT).astype(_COUNT))
        parts["large_at"].append(large + written)
        parts["large"].append(counts[large])
        parts["keys"].append(keys.take(firsts).astype(key_type))
        parts["bounds"].append(narrow(firsts + written))
        written += len(postings)
    parts["bounds"].append(narrow([written]))
    arrays = {name: np.concatenate(pieces) for name, pieces in parts.items()}
    arrays["lengths"] = narrow(lengths)
    if not field.of_pairs:  # a term's id is its row, so no keys are stored
        arrays["bounds"] = arrays["bounds"][
            arrays.pop("keys").searchsorted(np.arange(term_count + 1, dtype=key_type))
        ]
    return {f"{field.name}.{part}": array for part, array in arrays.items()}


class Postings:
    def __init__(self, path: Path) -> None:
        damage = StalePostingsError(f"The postings in {path} are damaged or missing.", REPAIR)
        self.file = ArrayFile(path, damage)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.file)

    def lengths(self, field: Field) -> Ints:
        return self.file.whole(f"{field.name}.lengths")

    def list_sizes(self, field: Field) -> Ints:
        """Each list's length, deleted documents included."""
        return sizes_of(self.file.whole(f"{field.name}.bounds").astype(np.intp))

    def whole(self, field: Field) -> PostingLists:
        bounds, documents, counts, large = (
            self.file.whole(f"{field.name}.{part}")
            for part in ("bounds", "documents", "counts", "large")
        )
        return PostingLists(bounds.astype(np.intp), documents, _with_large(counts, large))

    def members(self, field: Field) -> tuple[Ints, ...]:
        """The lexicon ids of each list's term: one array, or two for pairs."""
        lexicon = self.lexicon
        if field.of_pairs:
            return lexicon.split_pair_keys(self.file.whole(f"{field.name}.keys"))
        return (np.arange(len(lexicon)),)


class StoredRanges:
    """Numbered ranges of postings in any files, verified but still in place."""

    def __init__(self, field: Field, starts: Ints, stops: Ints) -> None:
        self._name, self._starts, self._stops = field.name, starts, stops
        self._documents: list[memoryview] = []  # the column that each range is in
        self._counts: list[memoryview] = []
        self._large: dict[int, Ints] = {}  # the counts that are kept aside

    def place(self, postings: Postings, own: slice) -> None:
        """Say which file the next ranges are in."""
        file, starts, stops = postings.file, self._starts[own], self._stops[own]
        self._documents += [file[f"{self._name}.documents"].memory_for(starts, stops)] * len(starts)
        self._counts += [file[f"{self._name}.counts"].memory_for(starts, stops)] * len(starts)
        if len(large_at := file.whole(f"{self._name}.large_at")):
            large = file.whole(f"{self._name}.large")
            first, last = large_at.searchsorted(starts), large_at.searchsorted(stops)
            for at in (first < last).nonzero()[0].tolist():
                self._large[own.start + at] = large[first[at] : last[at]]

    def joined(self, ranges: Ints) -> tuple[Ints, Ints]:
        """The documents and the counts in some of them, end to end."""
        numbers = ranges.tolist()
        spans = list(map(slice, self._starts[ranges].tolist(), self._stops[ranges].tolist()))

        def read(columns: list[memoryview], dtype: type) -> Ints:
            views = [columns[own][span] for own, span in zip(numbers, spans, strict=True)]
            return np.frombuffer(b"".join(views), dtype)

        documents, counts = read(self._documents, _DOCUMENT), read(self._counts, _COUNT)
        if self._large and (large := [self._large[own] for own in numbers if own in self._large]):
            counts = _with_large(counts, np.concatenate(large))
        return documents, counts


def _with_large(counts: Ints, large: Ints) -> Ints:
    """Stored counts, with those that were kept aside in their places."""
    if not len(large):
        return counts
    restored = counts.astype(np.min_scalar_type(large.max()))
    restored[counts == _LARGE_COUNT] = large
    return restored
