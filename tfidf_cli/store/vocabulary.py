"""A whole field across all segments: for document norms, matrices and collection statistics."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from tfidf_cli.arrays import Flags, Ints, among, bounds_of, join, run_bounds, sizes_of
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.inverted import merge_repeats
from tfidf_cli.store.postings import Field, PostingLists
from tfidf_cli.store.snapshot import Snapshot

_POSTINGS_AT_A_TIME = 1 << 16
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Vocabulary:
    """The terms that live documents hold, numbered from 0 in no useful order."""

    def __init__(
        self,
        snapshot: Snapshot,
        field: Field,
        by_group: bool = False,
        stop_words: Iterable[str] = (),
    ) -> None:
        """Number a field's terms. With `by_group`, the spellings of a group are one term."""
        self._snapshot, self._field = snapshot, field
        self._rows: list[Ints] = []  # by part: the bounds of each term's rows
        self._stopped: list[Flags] = []  # by part, for each row; empty without stop words
        hashes, stop_hashes = [], fingerprints(stop_words)
        for part in snapshot.parts:
            lexicon = part.postings.lexicon
            member_hashes = (lexicon.groups if by_group else lexicon.hashes).whole()
            first, *others = (member_hashes[ids] for ids in part.postings.members(field))
            if len(stop_hashes):
                is_stop = among(lexicon.hashes.whole(), stop_hashes)
                self._stopped.append(
                    np.any([is_stop[ids] for ids in part.postings.members(field)], axis=0)
                )
            row_hashes = first * _ODD + others[0] if others else first
            self._rows.append(run_bounds(row_hashes))
            hashes.append(row_hashes[self._rows[-1][:-1]])

        # An entry is a term in one part. Entries with equal hashes are the same term.
        self._bounds = bounds_of(list(map(len, hashes)))
        self._whole_counts = self._add_up_long_documents(join(hashes, np.uint64))
        entry_df = join((sizes_of(lists.bounds) for _, lists in self._entries()), np.intp)
        held = entry_df.nonzero()[0]
        held_hashes = join(hashes, np.uint64)[held]
        _, firsts, terms = np.unique(held_hashes, return_index=True, return_inverse=True)
        self._first_entries = held[firsts]
        self._terms = np.zeros(len(entry_df), np.intp)
        self._terms[held] = terms
        self.df: Ints = np.bincount(terms, entry_df[held], len(firsts)).astype(np.intp)

    def __len__(self) -> int:
        return len(self.df)

    def scan(self) -> Iterator[tuple[Ints, Ints, Ints]]:
        """All live postings in parts, as their terms, documents and counts."""
        for entries, lists in self._entries():
            yield self._terms[entries].repeat(sizes_of(lists.bounds)), lists.documents, lists.counts

    def held_by(self, documents: Flags | None) -> Ints:
        """The terms of some documents, or of all."""
        if documents is None:
            return np.arange(len(self))
        is_held = np.zeros(len(self), bool)
        for terms, holders, _ in self.scan():
            is_held[terms[documents.take(holders)]] = True
        return is_held.nonzero()[0]

    def strings(self, terms: Ints) -> list[str]:
        """The text of the given terms. A pair has a space in it."""
        entries = self._first_entries[terms]
        parts = self._bounds.searchsorted(entries, "right") - 1
        strings = np.empty(len(terms), object)
        for part in set(parts.tolist()):
            postings, asked = self._snapshot.parts[part].postings, parts == part
            rows = self._rows[part][entries[asked] - self._bounds[part]]
            spelled = postings.lexicon.strings
            members = [spelled.take(ids[rows]) for ids in postings.members(self._field)]
            strings[asked] = list(map(" ".join, zip(*members, strict=True)))
        return list(strings)

    def _add_up_long_documents(self, hashes: Ints) -> Ints:
        """For a document in several parts: each term's whole count, at its first entry only."""
        counts, bases = np.zeros((2, len(hashes)), np.intp)
        if any(part.shares_document for part in self._snapshot.parts):
            for entries, lists, shares_document in self._stored_entries():
                if shares_document:
                    held = entries.start + sizes_of(lists.bounds).nonzero()[0]
                    counts[held], bases[held] = lists.counts, lists.documents
            held = counts.nonzero()[0]
            keys = hashes[held] + bases[held].astype(np.uint64) * _ODD
            _, firsts, same = np.unique(keys, return_index=True, return_inverse=True)
            totals = np.bincount(same, counts[held])
            counts[held] = 0
            counts[held[firsts]] = totals
        return counts

    def _entries(self) -> Iterator[tuple[slice, PostingLists]]:
        for entries, lists, shares_document in self._stored_entries():
            if shares_document:
                counts = self._whole_counts[entries]
                documents = lists.documents[:1].repeat(np.count_nonzero(counts))
                lists = PostingLists(bounds_of(counts > 0), documents, counts[counts > 0])
            yield entries, lists

    def _stored_entries(self) -> Iterator[tuple[slice, PostingLists, bool]]:
        for number, part in enumerate(self._snapshot.parts):
            whole, rows = part.postings.whole(self._field), self._rows[number]
            if self._stopped:
                whole = whole.keep(~self._stopped[number].repeat(sizes_of(whole.bounds)))
            bounds = whole.bounds[rows]
            cuts = bounds.searchsorted(np.arange(0, bounds[-1], _POSTINGS_AT_A_TIME)).tolist()
            edges = sorted({0, *cuts, len(rows) - 1})
            for start, stop in pairwise(edges):
                span = slice(bounds[start], bounds[stop])
                documents = whole.documents[span].astype(np.intp) + part.base
                lists = PostingLists(
                    bounds[start : stop + 1] - span.start, documents, whole.counts[span]
                )
                if rows[stop] - rows[start] > stop - start:
                    lists = merge_repeats(lists)
                first = self._bounds[number]
                live = self._snapshot.inverted.without_deleted(lists)
                yield slice(first + start, first + stop), live, part.shares_document
