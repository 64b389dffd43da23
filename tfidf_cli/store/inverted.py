"""The postings files of one snapshot, read as one, without the deleted documents."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints, narrow, sizes_of
from tfidf_cli.cache import Cache, CacheTable
from tfidf_cli.store.lexicon import TermKey, accepts_pair
from tfidf_cli.store.postings import (
    COUNT,
    DOCUMENT,
    LARGE_COUNT,
    Field,
    PostingLists,
    Postings,
    StoredLists,
    with_large,
)

type _PairTest = Callable[[TermKey, TermKey, int, int], bool]


class PostingsPart(NamedTuple):
    """One postings file. A segment has one, unless it is a single very long document."""

    postings: Postings
    base: int  # the number of its segment's first document
    shares_document: bool


# Adjacent postings in one file: (lists, base, start, stop). A named tuple is slower to make.
type _Stretch = tuple[StoredLists, int, int, int]


class PostingRanges:
    """Where the postings of one term are, deleted ones included."""

    __slots__ = ("_last_base", "has_repeats", "has_rivals", "size", "stretches")

    def __init__(self) -> None:
        self.stretches: list[_Stretch] = []
        self.size, self._last_base = 0, -1
        self.has_repeats = False  # a document may be listed for each of several spellings
        self.has_rivals = False  # the pair is stored with other accents too

    @property
    def first_document(self) -> int:
        lists, base, start, _ = self.stretches[0]
        return base + lists.documents.item(start)

    def since(self, document: int) -> PostingRanges:
        """The ranges that are left from the segment that starts at `document` on."""
        later = PostingRanges()
        for lists, base, start, stop in self.stretches:
            if base >= document:
                later.stretches.append((lists, base, start, stop))
                later.size += stop - start
        later.has_repeats = self.has_repeats
        return later

    def add(self, base: int, lists: StoredLists, first_row: int, stop_row: int) -> None:
        bounds = lists.bounds.part(first_row, stop_row + 1)
        start, stop = bounds[0], bounds[-1]
        if start < stop:
            self.has_repeats |= base == self._last_base or stop_row - first_row > 1
            self.stretches.append((lists, base, start, stop))
            self._last_base = base
            self.size += stop - start


class InvertedIndex:
    def __init__(self, parts: Sequence[PostingsPart], live: Flags) -> None:
        self.parts, self._live, self._deleted = parts, live, (~live).nonzero()[0]
        self.is_all_live = not len(self._deleted)
        self._lengths: dict[Field, Ints] = {}

    def unchanged_since(self, earlier: InvertedIndex) -> int:
        """How many leading documents have the numbers and postings that they had earlier."""
        shared = self.shared_parts(earlier)
        count = self.parts[shared].base if shared < len(self.parts) else len(self._live)
        is_restored = (self._live[:count] > earlier._live[:count]).any()  # as from a backup
        return 0 if is_restored else count

    def shared_parts(self, earlier: InvertedIndex) -> int:
        """How many leading parts are those of an earlier commit."""
        return sum(takewhile(bool, map(eq, self.parts, earlier.parts)))

    def lengths(self, field: Field) -> Ints:
        if field not in self._lengths:
            lengths = np.zeros(len(self._live), np.int32)
            for postings, base, shares_document in self.parts:
                stored = postings.lengths(field)
                if shares_document:
                    lengths[base] += stored.item(0)
                else:
                    lengths[base : base + len(stored)] = stored
            lengths[self._deleted] = 0
            self._lengths[field] = lengths
        return self._lengths[field]

    def read(self, terms: Sequence[PostingRanges]) -> PostingLists:
        """The live postings of some terms. A term that `has_repeats` needs `merge_repeats` next."""
        documents, counts, bases, sizes, bounds = [], [], [], [], [0]
        for term in terms:
            for lists, base, start, stop in term.stretches:
                documents.append(lists.documents.part(start, stop))
                counts.append(lists.counts.part(start, stop))
                bases.append(base)
                sizes.append(stop - start)
            bounds.append(bounds[-1] + term.size)
        numbers = np.array(bases, np.intp).repeat(sizes)
        numbers += np.frombuffer(b"".join(documents), DOCUMENT)
        stored = b"".join(counts)
        whole_counts: Ints = np.frombuffer(stored, COUNT)
        if LARGE_COUNT in stored:
            stretches = (stretch for term in terms for stretch in term.stretches)
            large = b"".join(
                [lists.large_counts(start, stop) for lists, _, start, stop in stretches]
            )
            whole_counts = with_large(whole_counts, np.frombuffer(large, np.int64))
        return self.without_deleted(PostingLists(np.array(bounds), numbers, whole_counts))

    def without_deleted(self, lists: PostingLists) -> PostingLists:
        if self.is_all_live:
            return lists
        return lists.keep(self._live.take(lists.documents))


class _Group:
    """The spellings of one group in one part, and the stored pairs that start with them."""

    __slots__ = ("base", "hashes", "pairs", "postings", "start")
    nbytes = 1200  # about, once it has its pairs

    def __init__(self, part: PostingsPart, ids: range) -> None:
        self.postings, self.base, self.start = part.postings, part.base, ids.start
        self.hashes = part.postings.lexicon.hashes.part(ids.start, ids.stop)
        # By field: its lists, the row of the first such pair, their keys, and the lowest possible.
        self.pairs: dict[str, tuple[StoredLists, int, memoryview, int]] = {}

    def ids_of(self, key: TermKey) -> range:
        ids = range(self.start, self.start + len(self.hashes))
        if key.is_loose:
            return ids
        place = bisect_left(self.hashes, key.exact)
        return ids[place : place + (place < len(ids) and self.hashes[place] == key.exact)]

    def load(self, field: Field) -> tuple[StoredLists, int, memoryview, int]:
        lists, size = self.postings.lists(field), self.postings.lexicon.size
        rows = lists.keys.between(self.start * size, (self.start + len(self.hashes)) * size)
        keys = lists.keys.part(rows.start, rows.stop)
        self.pairs[field.name] = lists, rows.start, keys, self.start * size
        return self.pairs[field.name]


class TermFinder:
    """Finds terms one at a time, by binary search in place.

    A query has few new terms, and for so few, numpy's calls would cost more than they save.
    """

    def __init__(
        self, index: InvertedIndex, cache: Cache, earlier: TermFinder | None = None
    ) -> None:
        self.index, self.parts = index, index.parts
        self._groups: CacheTable[int, list[_Group | None]] = cache.table()
        if earlier and (shared := index.shared_parts(earlier.index)):
            self._groups = cache.table(
                {key: kept[:shared] for key, kept in earlier._groups.items()}
            )

    def find(
        self, field: Field, keys: Sequence[TermKey], accepts: _PairTest = accepts_pair
    ) -> PostingRanges:
        """Where a term's postings are. A syllable or a word has one key, and a pair has two."""
        found, first, second = PostingRanges(), keys[0], keys[-1]
        if len(keys) == 1:
            for group in filter(None, self._in_parts(first.group)):
                if ids := group.ids_of(first):
                    found.add(group.base, group.postings.lists(field), ids.start, ids.stop)
            return found
        both = zip(self._in_parts(first.group), self._in_parts(second.group), strict=True)
        for firsts, seconds in both:
            if not (firsts and seconds):
                continue
            lists, first_row, stored, origin = firsts.pairs.get(field.name) or firsts.load(field)
            step = len(firsts.hashes)  # as in `pair_base`
            origin += seconds.start * step
            low = bisect_left(stored, origin)
            high = bisect_left(stored, origin + len(seconds.hashes) * step, low)
            if low < high and first.is_loose and second.is_loose:
                found.add(firsts.base, lists, first_row + low, first_row + high)
                continue
            for at in range(low, high):
                second_place, first_place = divmod(stored[at] - origin, step)
                if accepts(first, second, firsts.hashes[first_place], seconds.hashes[second_place]):
                    found.add(firsts.base, lists, first_row + at, first_row + at + 1)
                else:
                    found.has_rivals = True
        return found

    def spellings(self, group: int) -> Iterator[str]:
        """The stored terms of a group, in each part that has them."""
        for in_part in filter(None, self._in_parts(group)):
            ids = range(in_part.start, in_part.start + len(in_part.hashes))
            yield from map(in_part.postings.lexicon.strings.text, ids)

    def _in_parts(self, group: int) -> list[_Group | None]:
        """A group in each part, or None. It is cached, as several fields and pairs ask for it."""
        if len(in_parts := self._groups.get(group, [])) < len(self.parts):
            in_parts = in_parts.copy()
            for part in self.parts[len(in_parts) :]:
                ids = part.postings.lexicon.groups.between(group, group + 1)
                in_parts.append(_Group(part, ids) if ids else None)
            self._groups[group] = in_parts
        return in_parts


def merge_repeats(lists: PostingLists) -> PostingLists:
    """Sort each list, and add up the counts of a document that it holds more than once."""
    document_bits = int(lists.documents.max(initial=0)).bit_length()
    count_bits = int(lists.counts.max(initial=0)).bit_length()
    entry_bits = document_bits + count_bits
    # A posting's list, document and count make one number. Those of 32 bits sort twice as fast.
    dtype: Any = np.uint32 if len(lists.bounds) << entry_bits < 1 << 32 else np.uint64
    packed = (np.arange(len(lists.bounds) - 1, dtype=dtype) << entry_bits).repeat(
        sizes_of(lists.bounds)
    )
    packed |= lists.documents.astype(dtype) << count_bits
    packed |= lists.counts.astype(dtype)
    packed.sort()
    entries, counts = packed >> count_bits, packed & (1 << count_bits) - 1

    # Most postings are alone. Each of the few others is added to the first of its kind.
    is_first = np.ones(len(packed), bool)
    np.not_equal(entries[1:], entries[:-1], out=is_first[1:])
    others = (~is_first).nonzero()[0]
    totals = counts[is_first]
    np.add.at(totals, others - np.arange(1, len(others) + 1), counts.take(others))
    documents = (entries[is_first] & (1 << document_bits) - 1).astype(np.intp)
    return PostingLists(lists.bounds - others.searchsorted(lists.bounds), documents, narrow(totals))


class Carried(NamedTuple):
    """Counts from before a commit, for the leading documents that it left in place.

    Some of those documents may since have been deleted.
    """

    limit: int  # they hold for the documents below this number
    documents: Ints | None  # None if there is a count for every document
    counts: Ints
