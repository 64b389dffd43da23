"""Which terms an index holds, and in which documents."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from tfidf_cli.arrays import Flags, Ints, bounds_of, sizes_of
from tfidf_cli.query.families import Family
from tfidf_cli.store.inverted import ALWAYS, merge_repeats
from tfidf_cli.store.lexicon import TermKeys
from tfidf_cli.store.postings import PostingLists
from tfidf_cli.store.snapshot import Snapshot


class Dictionary:
    """With a scope, its counts leave out the other documents, so that it gives none away."""

    def __init__(self, snapshot: Snapshot, scope: Flags | None = None) -> None:
        self.snapshot, self.scope = snapshot, scope
        self._counts: defaultdict[Family, dict[str, int]] = defaultdict(dict)

    @property
    def cached_bytes(self) -> int:
        return 200 * sum(map(len, self._counts.values()))

    def postings(
        self, family: Family, terms: Sequence[str], misses: int = 0, merge_below: float = ALWAYS
    ) -> Iterator[tuple[list[str], PostingLists]]:
        """The lists of those terms that the store knows, in groups, whatever the scope."""
        for field in family.fields:
            if own := [term for term in terms if (" " in term) == field.of_pairs]:
                keys = family.keys(field, own)._replace(misses=misses)
                for places, lists in self.snapshot.inverted.postings(field, keys, merge_below):
                    yield [own[place] for place in places.tolist()], lists

    def lists(self, family: Family, terms: Iterable[str]) -> dict[str, tuple[Ints, Ints]]:
        """The documents and counts of each term that has any, whatever the scope."""
        found = {}
        for group, (bounds, documents, counts) in self.postings(family, list(set(terms))):
            for term, start, stop in zip(group, bounds.tolist(), bounds[1:].tolist(), strict=False):
                if stop > start:
                    found[term] = documents[start:stop], counts[start:stop]
        return found

    def frequencies(
        self, family: Family, terms: Iterable[str], in_whole_index: bool = False
    ) -> dict[str, int]:
        """The df of those terms that some live document holds, whatever the scope.

        In a view, hidden documents count only `in_whole_index`.
        """
        frequencies: dict[str, int] = {}
        for found, lists in self.postings(family, list(dict.fromkeys(terms))):
            df = sizes_of(lists.bounds)
            if self.snapshot.is_restricted:
                visible = sizes_of(lists.keep(self.snapshot.live.take(lists.documents)).bounds)
                df = df * (visible > 0) if in_whole_index else visible
            held = zip(found, df.tolist(), strict=True)
            frequencies |= {term: df for term, df in held if df}
        return frequencies

    def counts(self, family: Family, terms: Iterable[str]) -> Mapping[str, int]:
        """A table with at least these terms: the df of each, added up over its accentings."""
        (field,), known = family.fields, self._counts[family]
        if new := list(set(terms).difference(known)):
            sizes = self.snapshot.inverted.posting_counts(
                field, family.keys(field, new), self.scope
            )
            known.update(zip(new, sizes.tolist(), strict=True))
        return known

    def admitted(self, documents: Ints) -> Ints:
        return documents if self.scope is None else documents[self.scope[documents]]

    def most_frequent(self, documents: Ints, counts: Ints) -> Ints:
        """The admitted documents of some postings, highest count first."""
        return self.admitted(documents[(-counts.astype(int)).argsort(kind="stable")])

    def accentings(self, folded: Sequence[str]) -> list[str]:
        """Every stored spelling of some folded terms. Some may be only in deleted documents."""
        keys = TermKeys.of(folded, folded, [True] * len(folded))
        return sorted(set(self.snapshot.inverted.spellings(keys)))

    def matching(self, pattern: str) -> set[str]:
        """The stored terms that a regular expression matches whole. Some may be deleted ones."""
        between_ends = re.compile(f"\0({pattern})(?=\0)")
        lexicons = (part.postings.lexicon for part in self.snapshot.parts)
        return {t for own in lexicons for t in between_ends.findall("\0" + own.strings.joined())}


def united(lists: Sequence[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
    """Postings as one list, with each document's counts added up."""
    if len(lists) < 2:
        return lists[0] if lists else (np.empty(0, np.intp), np.empty(0, np.intp))
    documents, counts = map(np.concatenate, zip(*lists, strict=True))
    merged = merge_repeats(PostingLists(bounds_of([len(documents)]), documents, counts))
    return merged.documents, merged.counts
