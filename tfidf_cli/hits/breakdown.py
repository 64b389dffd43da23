"""A score as a person reads it: by the query's own words, spelled as they were typed."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.arrays import Floats, Ints
from tfidf_cli.hits.query_words import AS_SYLLABLE, IN_FORM, IN_PAIR, Words
from tfidf_cli.hits.written_forms import Spellings, Wording
from tfidf_cli.query.bags import text_of
from tfidf_cli.query.clauses import Query
from tfidf_cli.query.families import REFERENCES
from tfidf_cli.results import TermScore
from tfidf_cli.search.searcher import Request

MEANING = "(meaning)"  # a model's part of a score
_IS_HELD = AS_SYLLABLE | IN_PAIR | IN_FORM
# Makes a `TermScore` from a tuple, several times quicker than calling the class.
_term_score = partial(tuple.__new__, TermScore)


def with_meaning(terms: list[TermScore], meaning: float | None) -> list[TermScore]:
    if meaning is None:
        return terms
    return sorted([*terms, TermScore(MEANING, meaning)], key=lambda term: -term.score)


def breakdown_of(request: Request, documents: Ints, passage_parts: Floats) -> Breakdown:
    if request.variant.terms.is_blend:
        return _ByWord(request, documents, passage_parts)
    return _ByTerm(request, documents)


class Breakdown:
    """The scores of some documents, with a row for each label and a column for each document."""

    def __init__(self, query: Query, labels: list[str], scores: Floats, held: Ints) -> None:
        self._query, self._labels, self._scores = query, labels, scores
        self._matched: list[list[int]] = held.T.tolist()  # by column

    def terms(self, spellings: Sequence[Spellings | None] = ()) -> list[list[TermScore]]:
        """Each document's matched terms, heaviest first. `spellings` are by document."""
        forms = self._forms(spellings or [None] * len(self._matched))
        orders = (-self._scores.T).argsort(kind="stable").tolist()
        terms = []
        for scores, written, order, matched in zip(
            self._scores.T.tolist(), forms, orders, self._matched, strict=True
        ):
            rows = list(zip(self._labels, scores, written, strict=True))
            terms.append([_term_score(rows[row]) for row in order if matched[row]])
        return terms

    def missing(self, column: int) -> list[str]:
        both = zip(self._labels, self._matched[column], strict=True)
        return [label for label, is_matched in both if not is_matched]

    def gap(self, column: int, leader: int) -> list[TermScore]:
        """By how much the leader is ahead on each term, most first."""
        ahead = (self._scores[:, leader] - self._scores[:, column]).tolist()
        gaps = [
            TermScore(label, gap) for label, gap in zip(self._labels, ahead, strict=True) if gap
        ]
        return sorted(gaps, key=lambda term: -term.score)

    def _forms(self, spellings: Sequence[Spellings | None]) -> list[list[str | None]]:
        """Return how each document writes each label, by column and row. None means as typed."""
        return [[None] * len(self._labels) for _ in spellings]


class _ByTerm(Breakdown):
    """The breakdown for one family of terms, with a row for each term."""

    def __init__(self, request: Request, documents: Ints) -> None:
        (weighted,), spellings = request.weighted, request.query.spellings()
        rows = {key: row for row, key in enumerate(request.bags.bag(weighted.scorer.family))}
        labels = [SYLLABLE.sub(lambda s: spellings.get(s[0], s[0]), text_of(key)) for key in rows]
        scores = np.zeros((len(rows), len(documents)))
        held, known = np.zeros(scores.shape, bool), [rows[term.key] for term in weighted.terms]
        held[known], scores[known] = request.contributions.table(documents)
        super().__init__(request.query, labels, scores, held)


class _ByWord(Breakdown):
    """The breakdown for a blend, by word. A term's syllables share its score equally."""

    def __init__(self, request: Request, documents: Ints, passage_parts: Floats) -> None:
        self._words = words = Words(request.query)
        self._wording = Wording(request.query, words, documents)
        is_held, by_term = request.contributions.table(documents, spare_rows=1)
        by_term[request.sought.rows] += passage_parts
        is_held |= by_term > 0

        links = words.links(request)
        by_link = by_term.take(links.terms, axis=0) * links.shares[:, np.newaxis]
        role_bits = is_held.take(links.terms, axis=0) * links.roles[:, np.newaxis]
        row_firsts = links.firsts.take(words.slot_bounds[:-1])
        scores = np.add.reduceat(by_link, row_firsts)
        held = np.maximum.reduceat(role_bits, row_firsts)
        # By document and slot, the roles in which it has that syllable.
        by_slot = np.bitwise_or.reduceat(role_bits, links.firsts).T.tobytes()
        width = len(links.firsts)
        self._roles = [by_slot[at * width : (at + 1) * width] for at in range(len(documents))]

        labels = words.labels
        if (last := request.weighted[-1]).scorer.family is REFERENCES:
            named = slice(-1 - len(last.terms), -1)
            labels = labels + [term.key for term in last.terms]
            scores, held = np.vstack([scores, by_term[named]]), np.vstack([held, is_held[named]])
        super().__init__(request.query, labels, scores, held)

    def missing(self, column: int) -> list[str]:
        """List the words that a document lacks, and the absent syllables of partial matches."""
        words, matched, roles = self._words, self._matched[column], self._roles[column]
        missing = [label for label, held in zip(words.labels, matched, strict=False) if not held]
        absent = [
            place
            for (row, place), role in zip(self._slots, roles, strict=True)
            if not role & _IS_HELD and matched[row]
        ]
        for reference in self._query.references:  # a document does not lack words that name it
            if matched[self._labels.index(reference.term, len(words.labels))]:
                run = range(reference.reading.start, reference.reading.stop)
                named = {words.labels[words.row_of[place]] for place in run}
                missing = [label for label in missing if label not in named]
                absent = [place for place in absent if place not in run]
        for syllable in map(self._query.terms.syllables.__getitem__, absent):
            missing.append(self._spellings.get(syllable, syllable))
        return list(dict.fromkeys(missing))

    @cached_property
    def _slots(self) -> list[tuple[int, int]]:
        """The row of each syllable of the breakdown, and its place in the query."""
        return [(row, place) for row, run in enumerate(self._words.runs) for place in run]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return self._query.spellings()

    def _forms(self, spellings: Sequence[Spellings | None]) -> list[list[str | None]]:
        forms = super()._forms(spellings)
        for row, (start, stop) in enumerate(pairwise(self._words.slot_bounds)):
            plain = {bytes(stop - start)}  # the roles that need no comment
            for column, all_roles in enumerate(self._roles):
                if (roles := all_roles[start:stop]) in plain:
                    continue
                if self._wording.is_as_typed(row, roles):
                    plain.add(roles)
                else:
                    forms[column][row] = self._wording.of(row, roles, column, spellings[column])
        return forms
