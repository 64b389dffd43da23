"""A query's words as the rows of a breakdown, and the terms that each of them asked for."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Floats, Ints, run_bounds, sizes_of
from tfidf_cli.query.bags import Bags
from tfidf_cli.query.clauses import Query
from tfidf_cli.query.families import FORMS, REFERENCES
from tfidf_cli.search.scoring.term import MISTONED
from tfidf_cli.search.searcher import Request

# What a syllable of the query is in a term: its *role*. Each is one bit.
AS_SYLLABLE = 1  # the whole term
IN_PAIR = 2
FIRST_OF_PAIR = 4
AS_WORD = 8  # the first syllable of a word
IN_FORM = 16  # one of the syllables that another form stands for
_AS_REPEAT = 32  # any role, in a word that was typed before
_ROLE_BITS = 6


class Links(NamedTuple):
    """Links from terms to the syllables that make them, in the order of those syllables.

    Terms are numbered family after family. Each syllable also has a link to one more, empty term.
    """

    terms: Ints
    roles: Ints
    shares: Floats  # of the term
    firsts: Ints  # each syllable's first link


class Words:
    """A row for each word, or for the words that one expansion covers. Repeats share a row.

    A *slot* is the place of a syllable among those of the rows.
    """

    def __init__(self, query: Query) -> None:
        self.labels: list[str] = []
        self.runs: list[range] = []  # where each is first typed
        self.slot_bounds = [0]  # by row
        self.row_of: list[int] = []  # by place in the query, as are the next two
        self._slots: list[int] = []
        self._is_first: list[bool] = []
        self._query, row_by_words = query, dict[tuple[str, ...], int]()
        for clauses, run in query.word_runs():
            words = tuple([word for clause in clauses for word in clause.terms.words])
            row = row_by_words.setdefault(words, len(self.runs))
            start = self.slot_bounds[row]
            if is_first := row == len(self.runs):
                self.labels.append(query.label(clauses))
                self.runs.append(run)
                self.slot_bounds.append(start + len(run))
            self._slots += range(start, start + len(run)) if is_first else [start] * len(run)
            self._is_first += [is_first] * len(run)
            self.row_of += [row] * len(run)

    def links(self, request: Request) -> Links:
        """Link terms to syllables. Long queries repeat, so equal links merge and add shares."""
        count = sum([len(weighted.terms) for weighted in request.weighted])
        term_bits, first = count.bit_length(), 0
        # A link's slot, role and term make one number.
        packed = [slot << _ROLE_BITS + term_bits | count for slot in range(self.slot_bounds[-1])]
        by_unit: dict[str, list[tuple[str, int]]] = {}
        for weighted in request.weighted:
            family, terms = weighted.scorer.family, weighted.terms
            if terms and family is not REFERENCES:
                unit = "form" if family is FORMS else family.fields[0].unit
                if unit not in by_unit:
                    by_unit[unit] = [
                        (key, self._position(place, role) << term_bits)
                        for key, place, role in _occurrences(request.bags, unit)
                    ]
                number_of = {t.key.removeprefix(MISTONED): n for n, t in enumerate(terms, first)}
                packed += [high | number_of[key] for key, high in by_unit[unit] if key in number_of]
            first += len(terms)
        links = np.array(packed, np.intp)
        links.sort()
        runs = run_bounds(links)
        links, times = links.take(runs[:-1]), sizes_of(runs)
        numbers, roles = links & (1 << term_bits) - 1, links >> term_bits & (1 << _ROLE_BITS) - 1
        shares = times / np.bincount(numbers, times).take(numbers)
        return Links(numbers, roles.astype(np.uint8), shares, (numbers == count).nonzero()[0])

    def _position(self, place: int, role: int) -> int:
        return self._slots[place] << _ROLE_BITS | (role if self._is_first[place] else _AS_REPEAT)


def _occurrences(bags: Bags, unit: str) -> list[tuple[str, int, int]]:
    """The keys of one unit's terms, each with the place and role of a syllable that makes it."""
    query = bags.query
    if unit == "form":
        return [
            (expansion.term, place, IN_FORM)
            for expansion in query.expansions
            for place in range(expansion.reading.start, expansion.reading.stop)
        ]
    if unit == "syllable":
        places, role = list(range(len(query.terms.syllables))), AS_SYLLABLE
    elif unit == "word":
        starts = zip(query.clause_bounds(), query.clauses, strict=False)
        places, role = [start for start, clause in starts for _ in clause.terms.words], AS_WORD
    else:
        paired = query.terms.paired
        places, role = list(compress(range(len(paired)), paired)), FIRST_OF_PAIR | IN_PAIR
    occurrences = zip(bags.occurrences[unit], places, bags.boosts[unit], strict=False)
    scored = [(key, place, role) for key, place, boost in occurrences if boost]
    if unit == "pair":
        typed = {key for key, _, _ in scored} if bags.bridges else set()
        scored += [(key, place + 1, IN_PAIR) for key, place, _ in scored]
        scored += [(key, at, IN_PAIR) for key, at in bags.bridges.items() if key not in typed]
    return scored
