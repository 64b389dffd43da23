"""Finding terms in all postings files together.

A *cell* is one wanted term in one file. Each file is visited only to search or read a column, and
all the arithmetic in between is done once, over every cell.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints, bounds_of, join, owners, ranges, run_bounds, sizes_of
from tfidf_cli.store.lexicon import TermKeys
from tfidf_cli.store.postings import Field, Postings

_MANY = 500  # groups; among so many, most are repeats


class IdRanges(NamedTuple):
    """Ranges of ids, with a row for each file and a column for each wanted term."""

    start: Ints
    stop: Ints


class FoundLists(NamedTuple):
    """Stored postings lists, in the order of their files."""

    homes: Ints  # the file of each
    terms: Ints  # its term's place among the wanted
    rows: Ints  # its place in that file's field
    members: tuple[Ints, ...]  # its term's id, or both ids of a pair


class Ranges(NamedTuple):
    """Where the postings of the wanted terms are. A term may have several in one file."""

    homes: Ints
    terms: Ints
    starts: Ints
    stops: Ints
    repeats: Flags  # where another list of the same term and file may have the same document


class TermFinder:
    def __init__(self, files: Sequence[Postings]) -> None:
        self._files = [postings.file for postings in files]
        self._sizes = np.array([len(postings.lexicon) for postings in files], np.intp)

    def find(self, field: Field, wanted: TermKeys) -> Ranges:
        homes, terms, rows, _ = self.lists(field, wanted)
        # Neighbouring lists of one term, such as a syllable's accentings, are read as one range.
        cells = terms * len(self._files) + homes
        # Along consecutive rows of one cell, a row minus its place in this array stays the same.
        runs = run_bounds((cells << 32) + rows - np.arange(len(rows)))
        firsts = runs[:-1]
        homes, rows, cells = homes[firsts], rows[firsts], cells[firsts]
        repeats = sizes_of(runs) > 1
        repeats[1:] |= cells[1:] == cells[:-1]
        starts, stops = self.places(field, homes, rows, rows + sizes_of(runs))
        return Ranges(homes, terms[firsts], starts, stops, repeats)

    def lists(self, field: Field, wanted: TermKeys) -> FoundLists:
        """Those that match the wanted terms. A pair is given as two consecutive terms."""
        start, stop = self.groups(wanted.groups)
        if field.of_pairs:
            firsts, seconds = (IdRanges(start[:, side::2], stop[:, side::2]) for side in (0, 1))
            homes, terms, rows, members = self.pairs(field, firsts, seconds)
        else:
            homes, terms, rows = _spread(start, stop)
            members = (rows,)
        hashes = self._take("lexicon.hash", homes, members, np.uint64)
        sides = np.arange(len(members))[:, np.newaxis]
        kept = wanted.accept(len(members) * terms + sides, hashes).nonzero()[0]
        return FoundLists(homes[kept], terms[kept], rows[kept], tuple(ids[kept] for ids in members))

    def groups(self, hashes: Ints) -> IdRanges:
        """The ids of each group. The range is empty if the group is absent."""
        if len(hashes) > _MANY:
            distinct, places = np.unique(hashes, return_inverse=True)
            return IdRanges(*(edge.take(places, axis=1) for edge in self._groups(distinct)))
        return self._groups(hashes)

    def _groups(self, hashes: Ints) -> IdRanges:
        edges = np.concatenate([hashes, hashes + np.uint64(1)])
        return self._search("lexicon.group", [edges] * len(self._files), len(hashes))

    def pairs(self, field: Field, groups: IdRanges, followers: IdRanges) -> FoundLists:
        """The stored pairs that lead from each of some groups into a range of ids."""
        base = groups.start * self._sizes[:, np.newaxis]  # as in `pair_base`
        size = groups.stop - groups.start
        edges = np.concatenate([base + edge * size for edge in followers], axis=1)
        homes, terms, rows = _spread(*self._search(f"{field.name}.keys", edges, base.shape[1]))
        (keys,) = self._take(f"{field.name}.keys", homes, [rows])
        cells = homes * base.shape[1] + terms
        second, place = np.divmod(keys - base.take(cells), size.take(cells))
        return FoundLists(homes, terms, rows, (groups.start.take(cells) + place, second))

    def places(self, field: Field, homes: Ints, *rows: Ints) -> Ints:
        """Where lists start among the postings of their field and file."""
        return self._take(f"{field.name}.bounds", homes, rows)

    def by_file(self, homes: Ints) -> list[tuple[int, slice]]:
        """Each file that is among some sorted `homes`, with its part of them."""
        cuts = homes.searchsorted(np.arange(len(self._files) + 1)).tolist()
        return [(home, slice(*cut)) for home, cut in enumerate(pairwise(cuts)) if cut[0] < cut[1]]

    def _search(self, name: str, edges: Sequence[Ints] | Ints, count: int) -> IdRanges:
        """Each file has `count` keys at which ranges start, and then those at which they stop."""
        found = (file[name].search(own) for file, own in zip(self._files, edges, strict=True))
        places = join(found, np.intp).reshape(len(self._files), 2, count)
        return IdRanges(places[:, 0], places[:, 1])

    def _take(self, name: str, homes: Ints, rows: Sequence[Ints], dtype: type = np.intp) -> Ints:
        """A column's values at several arrays of rows, each with these homes."""
        places = np.array(rows)
        values: Ints = np.empty(places.shape, dtype)
        for home, own in self.by_file(homes):
            values[:, own] = self._files[home][name].take(places[:, own])
        return values


def _spread(start: Ints, stop: Ints) -> tuple[Ints, Ints, Ints]:
    """Every place in the ranges of all cells, after its file and its term."""
    bounds = bounds_of((stop - start).ravel())
    homes, terms = np.divmod(owners(bounds), max(start.shape[1], 1))
    return homes, terms, ranges(start.ravel(), bounds)
