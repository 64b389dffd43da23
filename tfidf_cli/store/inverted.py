"""The postings files of one snapshot, read as one, without the deleted documents."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from tfidf_cli.arrays import (
    Flags,
    Ints,
    batches,
    bounds_of,
    narrow,
    sizes_of,
)
from tfidf_cli.store.finder import Ranges, TermFinder
from tfidf_cli.store.lexicon import TermKeys
from tfidf_cli.store.postings import SYLLABLES, Field, PostingLists, Postings, StoredRanges

ALWAYS, NEVER = inf, 0  # as values of `merge_below`
_POSTINGS_AT_A_TIME = 1 << 16  # so that the arrays stay in cache


class Part(NamedTuple):
    """One postings file. A segment has one, unless it is a single very long document."""

    postings: Postings
    base: int  # the number of its segment's first document
    shares_document: bool


class InvertedIndex:
    def __init__(self, parts: Sequence[Part], live: Flags) -> None:
        self.parts, self._live, self._is_all_live = parts, live, bool(live.all())
        self._finder = TermFinder([part.postings for part in parts])
        self._bases = np.array([part.base for part in parts], np.intp)
        self._shares_document = np.array([part.shares_document for part in parts], bool)
        self._lengths: dict[Field, Ints] = {}

    def lengths(self, field: Field) -> Ints:
        if field not in self._lengths:
            lengths = np.zeros(len(self._live), np.int32)
            for postings, base, _ in self.parts:
                own = postings.lengths(field)
                lengths[base : base + len(own)] += own.astype(np.int32)
            self._lengths[field] = lengths if self._is_all_live else lengths * self._live
        return self._lengths[field]

    def postings(
        self, field: Field, wanted: TermKeys, merge_below: float = ALWAYS
    ) -> Iterator[tuple[Ints, PostingLists]]:
        """The lists of the wanted terms in groups, each with the places of its terms.

        Terms that no segment knows are left out. In a list of `merge_below` postings or more, a
        document may be listed once for each of the term's spellings, for the caller to add up.
        """
        found, sizes = self._find(field, wanted)
        if not len(found.terms):
            return
        stored = StoredRanges(field, found.starts, found.stops)
        for home, own in self._finder.by_file(found.homes):
            stored.place(self.parts[home].postings, own)
        bases, lengths = self._bases[found.homes], found.stops - found.starts
        for terms, ranges, has_repeats in self._groups(found, sizes):
            rows, counts = stored.joined(ranges)
            documents = bases[ranges].repeat(lengths[ranges])
            documents += rows
            lists = self.without_deleted(PostingLists(bounds_of(sizes[terms]), documents, counts))
            needs_merging = has_repeats and sizes_of(lists.bounds).min() < merge_below
            yield terms, merge_repeats(lists) if needs_merging else lists

    def posting_counts(self, field: Field, wanted: TermKeys, scope: Flags | None) -> Ints:
        """How many live postings each term has. If all of them count, none is read."""
        if scope is None and self._is_all_live:
            return self._find(field, wanted)[1]
        sizes = np.zeros(_count(field, wanted), np.intp)
        for terms, lists in self.postings(field, wanted, merge_below=NEVER):
            admitted = (self._live if scope is None else scope).take(lists.documents)
            sizes[terms] = sizes_of(bounds_of(admitted)[lists.bounds])
        return sizes

    def spellings(self, wanted: TermKeys) -> Iterator[str]:
        """The stored terms that match, in each part that has them."""
        homes, _, ids, _ = self._finder.lists(SYLLABLES, wanted)
        for home, own in self._finder.by_file(homes):
            yield from self.parts[home].postings.lexicon.strings.take(ids[own])

    def without_deleted(self, lists: PostingLists) -> PostingLists:
        if self._is_all_live:
            return lists
        return lists.keep(self._live.take(lists.documents))

    def _find(self, field: Field, wanted: TermKeys) -> tuple[Ranges, Ints]:
        """The ranges of the wanted terms, and how many postings each term has in them."""
        found, sizes = self._finder.find(field, wanted), np.zeros(_count(field, wanted), np.intp)
        np.add.at(sizes, found.terms, found.stops - found.starts)
        return found, sizes

    def _groups(self, found: Ranges, sizes: Ints) -> Iterator[tuple[Ints, Ints, bool]]:
        """Terms whose lists are alike in size, their ranges, and whether documents may repeat."""
        repeats = np.zeros(len(sizes), bool)
        repeats[found.terms[found.repeats | self._shares_document[found.homes]]] = True
        terms = np.lexsort((-sizes, repeats, sizes == 0))
        ranks = terms.argsort()[found.terms]
        ranges = ranks.argsort(kind="stable")  # by term, and then by part
        edges = bounds_of(np.bincount(ranks, minlength=len(terms))).tolist()
        count = np.count_nonzero(sizes)
        cut = count - np.count_nonzero(repeats[terms[:count]])
        for first, last, has_repeats in ((0, cut, False), (cut, count, True)):
            for group in batches(sizes[terms[first:last]].tolist(), _POSTINGS_AT_A_TIME):
                start, stop = first + group.start, first + group.stop
                yield terms[start:stop], ranges[edges[start] : edges[stop]], has_repeats


def _count(field: Field, wanted: TermKeys) -> int:
    return len(wanted.terms) // (1 + field.of_pairs)


def merge_repeats(lists: PostingLists) -> PostingLists:
    """Sort each list, and add up the counts of a document that it holds more than once."""
    document_bits = int(lists.documents.max(initial=0)).bit_length()
    count_bits = int(lists.counts.max(initial=0)).bit_length()
    entry_bits = document_bits + count_bits
    # A posting's list, document and count make one number. Those of 32 bits sort twice as fast.
    kind: Any = np.uint32 if len(lists.bounds) << entry_bits < 1 << 32 else np.uint64
    packed = (np.arange(len(lists.bounds) - 1, dtype=kind) << entry_bits).repeat(
        sizes_of(lists.bounds)
    )
    packed |= lists.documents.astype(kind) << count_bits
    packed |= lists.counts.astype(kind)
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
