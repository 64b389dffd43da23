"""A query's words as the rows of a breakdown, and the terms that each of them asked for."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import repeat
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats, Ints, bounds_of, join, owners, run_bounds, sizes_of
from tfidf_cli.query.clauses import Query
from tfidf_cli.query.families import FORMS, REFERENCES
from tfidf_cli.search.searcher import Request
from tfidf_cli.search.term import asked_key


class Role(IntEnum):
    """What a syllable of the query is in a term."""

    SYLLABLE = 0  # all of it
    FIRST_OF_PAIR = 1
    IN_PAIR = 2
    WORD = 3  # its start
    FORM = 4  # one of those that it stands for
    REPEAT = 5  # anything, in a word that was typed before


class Links(NamedTuple):
    """Between terms, numbered family after family, and the syllables that make them."""

    terms: Ints
    places: Ints
    roles: Ints
    shares: Floats  # of the term


class Words:
    """A row for each word, or for the words that one expansion covers. Repeats share a row."""

    def __init__(self, query: Query) -> None:
        self.labels: list[str] = []
        self.runs: list[range] = []  # where each is first typed
        self._query, row_by_words, rows, sizes = query, dict[str, int](), [], []
        for clauses, run in query.word_runs():
            key = " ".join([word for clause in clauses for word in clause.terms.words])
            if key not in row_by_words:
                row_by_words[key] = len(self.runs)
                self.labels.append(query.label(clauses))
                self.runs.append(run)
            rows.append(row_by_words[key])
            sizes.append(len(run))
        bounds = bounds_of(np.array(sizes, np.intp))
        self.row_of: Ints = np.array(rows, np.intp).repeat(sizes_of(bounds))  # by syllable
        starts = np.array([run.start for run in self.runs], np.intp)
        # A place and a role make one number. All of a repeat counts at its word's first start.
        first_start, places = starts.take(self.row_of), np.arange(bounds[-1])
        self._is_first = first_start == bounds.take(owners(bounds))
        self._slots = np.where(
            self._is_first, places * len(Role), first_start * len(Role) + Role.REPEAT
        )

    def links(self, request: Request) -> Links:
        """A long text repeats itself, so equal links are listed once, with their shares added."""
        keys, base, size = [], 0, max(len(self.row_of), 1)
        for scorer, terms, *_ in request.weighted:
            if terms and scorer.family != REFERENCES:
                unit = "form" if scorer.family == FORMS else scorer.family.fields[0].unit
                number_of = {asked_key(term): number for number, term in enumerate(terms, base)}
                for numbers, places, role in self._occurrences(request, unit, number_of):
                    slots = self._slots.take(places) + self._is_first.take(places) * role
                    keys.append(numbers * (size * len(Role)) + slots)
            base += len(terms)
        packed = np.sort(join(keys, np.intp))
        runs = run_bounds(packed)
        cells, roles = np.divmod(packed.take(runs[:-1]), len(Role))
        (numbers, places), times = np.divmod(cells, size), sizes_of(runs)
        return Links(numbers, places, roles, times / np.bincount(numbers, times).take(numbers))

    def _occurrences(
        self, request: Request, unit: str, number_of: dict[str, int]
    ) -> Iterator[tuple[Ints, Ints, Role]]:
        """Terms of one unit, each with the place of a syllable."""
        query, bags = self._query, request.bags
        if unit == "form":
            for term, (start, stop, *_), *_ in query.expansions:
                if term in number_of:
                    yield np.full(stop - start, number_of[term]), np.arange(start, stop), Role.FORM
            return
        typed = bags.occurrences[unit]
        numbers = np.fromiter(map(number_of.get, typed, repeat(-1)), np.intp, len(typed))
        scored = ((numbers >= 0) & np.array(bags.boosts[unit], bool)).nonzero()[0]
        numbers = numbers.take(scored)
        if unit == "syllable":
            yield numbers, scored, Role.SYLLABLE
        elif unit == "word":
            starts = np.array(query.clause_bounds()[:-1], np.intp)
            places = starts.repeat([len(clause.terms.words) for clause in query.clauses])
            yield numbers, places.take(scored), Role.WORD
        else:
            places = np.flatnonzero(query.terms.paired).take(scored)
            yield numbers, places, Role.FIRST_OF_PAIR
            yield numbers, places + 1, Role.IN_PAIR
            for pair, place in bags.bridges.items():
                if pair in number_of and number_of[pair] not in numbers:
                    yield np.array([number_of[pair]]), np.array([place]), Role.IN_PAIR
