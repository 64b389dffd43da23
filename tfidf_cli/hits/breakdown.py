"""A score as a person reads it: by the query's own words, spelled as they were typed."""

from itertools import compress

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints
from tfidf_cli.hits.wording import Held, Spellings, Wording
from tfidf_cli.hits.words import Role, Words
from tfidf_cli.query.bags import text_of
from tfidf_cli.query.families import REFERENCES
from tfidf_cli.results import TermScore
from tfidf_cli.search.searcher import Request
from tfidf_cli.system.forks import cached_property
from tfidf_cli.text.analyzer import SYLLABLE

MEANING = "(meaning)"  # a model's part of a score


def with_meaning(terms: list[TermScore], meaning: float | None) -> list[TermScore]:
    return (
        terms
        if meaning is None
        else sorted([*terms, TermScore(MEANING, meaning)], key=lambda term: -term.score)
    )


def breakdown_of(request: Request, documents: Ints, passage_parts: Floats) -> "Breakdown":
    if request.variant.terms.is_blend:
        return _ByClause(request, documents, passage_parts)
    return _ByTerm(request, documents)


class Breakdown:
    """The scores of some documents, with a row for each label and a column for each document."""

    labels: list[str]
    scores: Floats
    matched: Flags

    def __init__(self, request: Request, documents: Ints) -> None:
        self._by_term = request.contributions.table(documents)
        self._query = request.query

    def terms(
        self, column: int, spellings: Spellings | None = None, at: int = 0
    ) -> list[TermScore]:
        """A document's matched terms, heaviest first."""
        scores = self.scores[:, column].tolist()
        rows = sorted(
            self.matched[:, column].nonzero()[0].tolist(), key=scores.__getitem__, reverse=True
        )
        both = zip(rows, self._forms(rows, column, spellings, at), strict=True)
        return [TermScore(self.labels[row], scores[row], form) for row, form in both]

    def missing(self, column: int) -> list[str]:
        return [self.labels[row] for row in (~self.matched[:, column]).nonzero()[0].tolist()]

    def gap(self, column: int, leader: int) -> list[TermScore]:
        """By how much the leader is ahead on each term, most first."""
        ahead = (self.scores[:, leader] - self.scores[:, column]).tolist()
        gaps = [TermScore(label, gap) for label, gap in zip(self.labels, ahead, strict=True) if gap]
        return sorted(gaps, key=lambda term: -term.score)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return self._query.spellings()

    def _as_typed(self, term: str) -> str:
        if term.isalnum():
            return self._spellings.get(term, term)
        return SYLLABLE.sub(lambda match: self._spellings.get(match[0], match[0]), term)

    def _forms(
        self, rows: list[int], column: int, spellings: Spellings | None, at: int
    ) -> list[str | None]:
        return [None] * len(rows)


class _ByTerm(Breakdown):
    """For the textbook terms, whose rows are the terms themselves."""

    def __init__(self, request: Request, documents: Ints) -> None:
        super().__init__(request, documents)
        (weighted,), (counts, scores) = request.weighted, self._by_term
        rows = {key: row for row, key in enumerate(request.bags.bag(weighted.scorer.family))}
        known = [rows[term.key] for term in weighted.terms]
        self.labels = [self._as_typed(text_of(key)) for key in rows]
        self.scores = np.zeros((len(rows), len(documents)))
        self.matched = np.zeros(self.scores.shape, bool)
        self.scores[known], self.matched[known] = scores, counts > 0


class _ByClause(Breakdown):
    """For a blend of families. Each term's score goes to the words that asked for it."""

    def __init__(self, request: Request, documents: Ints, passage_parts: Floats) -> None:
        super().__init__(request, documents)
        self._documents = documents
        self._words = words = Words(request.query)
        self._wording = Wording(request.query, words)
        self.labels = [*words.labels, *dict.fromkeys(own.term for own in self._query.references)]
        self.scores = np.zeros((len(self.labels), len(documents)))
        self.matched = np.zeros(self.scores.shape, bool)
        if (last := request.weighted[-1]).scorer.family == REFERENCES:
            rows = [self.labels.index(term.key, len(words.labels)) for term in last.terms]
            self.matched[rows], self.scores[rows] = (table[-len(rows) :] for table in self._by_term)

        # A term is shared equally among the syllables that make it.
        counts, scores = self._by_term[0], self._by_term[1].copy()
        scores[request.sought.rows] += passage_parts
        terms, places, roles, shares = words.links(request)
        links, columns = ((counts > 0) | (scores > 0)).take(terms, axis=0).nonzero()
        terms, places = terms.take(links), places.take(links)
        cells = words.row_of.take(places) * len(documents) + columns
        np.add.at(self.scores.ravel(), cells, scores[terms, columns] * shares.take(links))
        self.matched.ravel()[cells] = True
        # By document, role and syllable: whether it has a term in which the syllable is that.
        self._has = np.zeros((len(documents), len(Role), len(words.row_of)), bool)
        self._has[columns, roles.take(links), places] = True
        self._has[:, Role.IN_PAIR] |= self._has[:, Role.FIRST_OF_PAIR]

    def missing(self, column: int) -> list[str]:
        """The words that it lacks, and the absent syllables of words that it has in part."""
        words = self._words
        matched = self.matched[: len(words.labels), column].tolist()
        own = self._has[column]
        has = bytearray(own[Role.SYLLABLE] | own[Role.IN_PAIR] | own[Role.FORM])
        missing = [label for label, held in zip(self.labels, matched, strict=False) if not held]
        for term, (start, stop, *_), *_ in self._query.references:  # what it is, it does not lack
            if self.matched[self.labels.index(term, len(words.labels)), column]:
                named = {self.labels[row] for row in words.row_of[start:stop].tolist()}
                missing = [label for label in missing if label not in named]
                has[start:stop] = [True] * (stop - start)
        syllables = self._query.terms.syllables
        for run in compress(words.runs, matched):
            missing += [self._as_typed(syllables[place]) for place in run if not has[place]]
        return list(dict.fromkeys(missing))

    def _forms(
        self, rows: list[int], column: int, spellings: Spellings | None, at: int
    ) -> list[str | None]:
        held = Held(
            self._documents.item(column), list(map(bytes, self._has[column])), spellings, at
        )
        count = len(self._words.labels)
        return [self._wording.of(row, held) if row < count else None for row in rows]
