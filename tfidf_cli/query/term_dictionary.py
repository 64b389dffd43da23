"""Which terms an index holds, and in which documents."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints, bounds_of
from tfidf_cli.cache import Cache, CacheTable
from tfidf_cli.query.families import Family, keys_of
from tfidf_cli.store.arrayfile import fingerprint
from tfidf_cli.store.inverted import PostingRanges, TermFinder, merge_repeats
from tfidf_cli.store.postings import PostingLists
from tfidf_cli.store.snapshot import Snapshot


class PostingList(NamedTuple):
    documents: Ints  # in ascending order
    counts: Ints


NO_POSTINGS = PostingList(np.empty(0, np.intp), np.empty(0, np.intp))


class Dictionary:
    """Looks up terms. With a scope, counts leave out other documents, so as to reveal none."""

    def __init__(
        self, snapshot: Snapshot, finder: TermFinder, cache: Cache, scope: Flags | None = None
    ) -> None:
        self.snapshot, self.finder, self.cache, self.scope = snapshot, finder, cache, scope
        self._counts: CacheTable[tuple[str, bool, str], int] = cache.table()
        self._held: CacheTable[tuple[str, bool, str], bool] = cache.table()

    def within(self, scope: Flags, snapshot: Snapshot | None = None) -> Dictionary:
        """A dictionary of this index for another scope. A view gives its restricted snapshot."""
        return Dictionary(snapshot or self.snapshot, self.finder, self.cache, scope)

    def postings(self, family: Family, term: str, since: int = 0) -> PostingList:
        """A term's live postings, whatever the scope, from the segment starting at `since`."""
        found = self._find(family, term)
        if not (found := found.since(since) if since else found).size:
            return NO_POSTINGS
        lists = self.snapshot.inverted.read([found])
        lists = merge_repeats(lists) if found.has_repeats else lists
        return PostingList(lists.documents, lists.counts)

    def holders(self, family: Family, terms: Iterable[str]) -> Ints:
        """The live documents that have any of some terms, whatever the scope."""
        return united([self.postings(family, term) for term in terms]).documents

    def frequency(self, family: Family, term: str, in_whole_index: bool = False) -> int:
        """A term's df, whatever the scope. In a view, hidden documents count `in_whole_index`."""
        snapshot, found = self.snapshot, self._find(family, term)
        if snapshot.inverted.is_all_live and not (snapshot.is_restricted or found.has_repeats):
            return found.size
        documents = self.postings(family, term).documents
        visible = int(np.count_nonzero(snapshot.live.take(documents)))
        return len(documents) if visible and in_whole_index else visible

    def count(self, family: Family, term: str) -> int:
        """A term's df in the scope, added up over its accentings."""
        key = family.field_of(term).name, family.folds_accents, term
        if (count := self._counts.get(key)) is None:
            inverted, found = self.snapshot.inverted, self._find(family, term)
            count = found.size
            if count and (self.scope is not None or not inverted.is_all_live):
                count = len(self.admitted(inverted.read([found]).documents))
            self._counts[key] = count
        return count

    def has(self, family: Family, term: str) -> bool:
        """Whether a document in the scope has a term. Mostly its first posting tells."""
        key = family.field_of(term).name, family.folds_accents, term
        if key in self._held:
            return True
        if key not in self._counts:
            found, live = self._find(family, term), self.snapshot.live
            if not found.size:
                self._counts[key] = 0
            elif live[first := found.first_document] and (self.scope is None or self.scope[first]):
                self._held[key] = True
                return True
        return self.count(family, term) > 0

    def admitted(self, documents: Ints) -> Ints:
        return documents if self.scope is None else documents[self.scope[documents]]

    def accentings(self, folded: str) -> list[str]:
        """Every stored spelling of a folded term. Some may be only in deleted documents."""
        return sorted(set(self.finder.spellings(fingerprint(folded))))

    def matching(self, pattern: str) -> set[str]:
        """The stored terms that a regular expression matches whole. Some may be deleted ones."""
        between_ends = re.compile(f"\0({pattern})(?=\0)")
        texts = (part.postings.lexicon.strings.joined() for part in self.snapshot.parts)
        return {term for text in texts for term in between_ends.findall("\0" + text)}

    def _find(self, family: Family, term: str) -> PostingRanges:
        keys = keys_of(term, family.folds_accents)
        return self.finder.find(family.field_of(term), keys)


def united(lists: Sequence[PostingList]) -> PostingList:
    """Merge lists of postings into one, with each document's counts added up."""
    lists = [postings for postings in lists if len(postings.documents)]
    if len(lists) < 2:
        return lists[0] if lists else NO_POSTINGS
    documents, counts = map(np.concatenate, zip(*lists, strict=True))
    merged = merge_repeats(PostingLists(bounds_of([len(documents)]), documents, counts))
    return PostingList(merged.documents, merged.counts)
