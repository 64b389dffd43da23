"""A segment's postings (`*.postings`): for each term of each field, its documents and raw counts.

The file has the arrays of `lexicon.py`, and these for each of `FIELDS`, named as in `words.bounds`:

    bounds            where each term's list starts among the postings, and where the last ends
    documents         each posting's row in the segment, in 16 bits; they ascend within a list
    counts            each posting's count, in 8 bits; `LARGE_COUNT` stands for 255 or more
    large_at, large   the places of those postings, and their true counts
    keys              for pairs only: each list's key, sorted. Other lists are in order of term id
    lengths           how many terms each document has in the field
"""

from collections import defaultdict
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from tfidf_cli.arrays import (
    Array,
    Flags,
    Ints,
    bounds_of,
    narrow,
    owners,
    ranges,
    run_bounds,
    sizes_of,
)
from tfidf_cli.errors import REPAIR, StalePostingsError
from tfidf_cli.store.arrayfile import ArrayFile, Column
from tfidf_cli.store.lexicon import Lexicon

MAX_DOCUMENTS = 1 << 16  # in a segment, so that a posting takes three bytes
DOCUMENT, COUNT = np.uint16, np.uint8
_AT_A_TIME = 1 << 16
LARGE_COUNT = 255  # stands for a count that is kept aside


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

    def keep(self, is_kept: Flags) -> PostingLists:
        kept = is_kept.nonzero()[0]
        return PostingLists(kept.searchsorted(self.bounds), self.documents[kept], self.counts[kept])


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
        large = (counts >= LARGE_COUNT).nonzero()[0]
        keys = postings >> bits
        firsts = run_bounds(keys)[:-1]
        parts["documents"].append(postings.astype(DOCUMENT) & (1 << bits) - 1)
        parts["counts"].append(np.minimum(counts, LARGE_COUNT).astype(COUNT))
        parts["large_at"].append(large + written)
        parts["large"].append(counts[large])
        parts["keys"].append(keys.take(firsts).astype(key_type))
        parts["bounds"].append(narrow(firsts + written))
        written += len(postings)
    parts["bounds"].append(narrow([written]))
    arrays = {name: np.concatenate(pieces) for name, pieces in parts.items()}
    arrays["lengths"] = narrow(lengths)
    if not field.of_pairs:  # a term's id is its row, so no keys are stored
        rows = arrays.pop("keys").searchsorted(np.arange(term_count + 1, dtype=key_type))
        arrays["bounds"] = arrays["bounds"][rows]
    return {f"{field.name}.{part}": array for part, array in arrays.items()}


class StoredLists:
    """One field of a postings file. A list's *row* is its term's id, or its pair's place."""

    def __init__(self, file: ArrayFile, field: Field) -> None:
        self._file, self._name = file, field.name
        self.bounds = file[f"{field.name}.bounds"]
        self.documents, self.counts = file[f"{field.name}.documents"], file[f"{field.name}.counts"]

    @cached_property
    def keys(self) -> Column:
        return self._file[f"{self._name}.keys"]

    def large_counts(self, start: int, stop: int) -> memoryview:
        """The true counts of the postings in a range that are stored as `LARGE_COUNT`."""
        places = self._file[f"{self._name}.large_at"].between(start, stop)
        return self._file[f"{self._name}.large"].part(places.start, places.stop)


class Postings:
    def __init__(self, path: Path) -> None:
        damage = StalePostingsError(f"The postings in {path} are damaged or missing.", REPAIR)
        self.file = ArrayFile(path, damage)
        self._lists: dict[str, StoredLists] = {}

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.file)

    def lists(self, field: Field) -> StoredLists:
        if field.name not in self._lists:
            self._lists[field.name] = StoredLists(self.file, field)
        return self._lists[field.name]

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
        return PostingLists(bounds.astype(np.intp), documents, with_large(counts, large))

    def members(self, field: Field) -> tuple[Ints, ...]:
        """The lexicon ids of each list's term: one array, or two for pairs."""
        if field.of_pairs:
            return self.lexicon.split_pair_keys(self.lists(field).keys.whole())
        return (np.arange(self.lexicon.size),)

    def pairs_from(self, groups: Ints) -> tuple[Ints, Ints, Ints]:
        """Every pair that starts in some groups: its first id, its second id, and its df."""
        lexicon, lists = self.lexicon, self.lists(PAIRS)
        starts, stops = (lexicon.groups.search(groups + np.uint64(step)) for step in (0, 1))
        first_rows, last_rows = (lists.keys.search(ids * lexicon.size) for ids in (starts, stops))
        bounds = bounds_of(last_rows - first_rows)
        rows, group = ranges(first_rows, bounds), owners(bounds)
        starts, sizes = starts.take(group), (stops - starts).take(group)
        keys = lists.keys.take(rows).astype(int)
        seconds, places = np.divmod(keys - starts * lexicon.size, sizes)
        df = lists.bounds.take(rows + 1).astype(int) - lists.bounds.take(rows)
        return starts + places, seconds, df


def with_large(counts: Ints, large: Ints) -> Ints:
    """Stored counts, with those that were kept aside in their places."""
    if not len(large):
        return counts
    restored = counts.astype(np.min_scalar_type(large.max()))
    restored[counts == LARGE_COUNT] = large
    return restored
