"""A segment's distinct terms, ordered so that the spellings of one *group* are adjacent.

    lexicon.group   the 64-bit hash of each term's group, sorted
    lexicon.hash    the 64-bit hash of the term itself, sorted within its group
    lexicon.text    the term in UTF-8, with its offsets in `lexicon.text.bounds`

These arrays are part of a postings file, and a term's id is its row in them. A group is whatever
the caller wants to look up as one: here, the accentings of a syllable.
"""

from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Array, Ints, bounds_of, narrow, ranges, run_bounds, sizes_of
from tfidf_cli.store.arrayfile import ArrayFile, Strings, checksums


class TermKey(NamedTuple):
    """The hashes by which a syllable or a word is looked up."""

    group: int
    exact: int
    bare: int  # in a pair, this other spelling matches too
    is_loose: bool  # every term of the group matches


def accepts_pair(first: TermKey, second: TermKey, first_hash: int, second_hash: int) -> bool:
    """Whether a stored pair of the same two groups matches.

    Each member may differ from what was typed, but the pair only in one way: `ly dị` matches
    `lý dị` and `ly di`, and not `lý di`.
    """
    is_first, is_second = first_hash == first.exact, second_hash == second.exact
    if (is_first or first.is_loose) and (is_second or second.is_loose):
        return True
    return (is_first or first_hash == first.bare) and (is_second or second_hash == second.bare)


def accepts_mistoned(first: TermKey, second: TermKey, first_hash: int, second_hash: int) -> bool:
    """Whether a stored pair matches when either member, but not both, may have any accents."""
    return first_hash == first.exact or second_hash == second.exact


class NewLexicon:
    """Puts a batch's terms in their stored order."""

    def __init__(self, terms: str, groups: str) -> None:
        """Take terms and their groups joined by tabs, as one long string encodes far quicker."""
        self._terms = checksums(terms.encode().split(b"\t"))
        self._groups = checksums(groups.encode().split(b"\t"))
        count = len(self._terms)
        # By group, and within the few groups that have several terms, by term.
        self._order = self._groups.argsort()
        shared = (_groups(self._groups[self._order])[1] > 1).nonzero()[0]
        members = self._order[shared]
        self._order[shared] = members[np.lexsort((self._terms[members], self._groups[members]))]
        self._text = np.frombuffer(terms.encode() + b"\t", np.uint8)
        self.ids: Ints = np.empty(count, np.intp)  # the stored id of each given term
        self.ids[self._order] = np.arange(count)
        start, size = _groups(self._groups[self._order])
        self._pair_base = pair_base(np.arange(count), start, count)[self.ids]
        self._pair_step = size[self.ids]

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def given_hashes(self) -> tuple[Ints, Ints]:
        """The hashes of the groups and of the terms, in the order in which they were given."""
        return self._groups, self._terms

    def pair_keys(self, first: Ints, second: Ints) -> Ints:
        """The stored keys of pairs of the given terms."""
        keys: Ints = self.ids.take(second) * self._pair_step.take(first)
        keys += self._pair_base.take(first)
        return keys

    def arrays(self) -> dict[str, Array]:
        ends = np.append(-1, (self._text == ord("\t")).nonzero()[0])
        bounds = bounds_of((sizes_of(ends) - 1)[self._order])
        return {
            "lexicon.group": self._groups[self._order],
            "lexicon.hash": self._terms[self._order],
            "lexicon.text": self._text.take(ranges(ends[self._order] + 1, bounds)),
            "lexicon.text.bounds": narrow(bounds),
        }


class Lexicon:
    def __init__(self, file: ArrayFile) -> None:
        self.groups, self.hashes = file["lexicon.group"], file["lexicon.hash"]
        self.strings = Strings(file, "lexicon.text")
        self.size = len(self.hashes)

    def split_pair_keys(self, keys: Ints) -> tuple[Ints, Ints]:
        starts, sizes = _groups(self.groups.whole())
        keys = keys.astype(np.intp)
        some_member = keys // max(self.size, 1)
        start, size = starts[some_member], sizes[some_member]
        second, place_in_group = np.divmod(keys - start * self.size, size)
        return start + place_in_group, second


def pair_base(first: Ints, group_start: Ints, term_count: int) -> Ints:
    """A pair's key is `pair_base(first) + second × the size of first's group`.

    This renumbers the square of all pairs so that those from the same two groups have
    consecutive keys. One range of postings then holds every accenting of a pair.
    """
    base: Ints = group_start * term_count + (first - group_start)
    return base


def _groups(sorted_hashes: Ints) -> tuple[Ints, Ints]:
    """For each term, where its group starts and how large it is."""
    bounds = run_bounds(sorted_hashes)
    sizes = sizes_of(bounds)
    return bounds[:-1].repeat(sizes), sizes.repeat(sizes)
