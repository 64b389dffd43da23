"""A score as a person reads it: by the query's own words, spelled as they were typed."""

from collections import defaultdict
from itertools import compress, pairwise

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, bounds_of
from tfidf_cli.query.graph import Branch, TokenGraph
from tfidf_cli.results import TermScore
from tfidf_cli.search.matching import Forms
from tfidf_cli.search.scorer import WeightedQuery
from tfidf_cli.search.searcher import Request
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.spelling import fold, has_accents


def breakdown_of(request: Request, documents: Ints) -> "Breakdown":
    kind = _ByClause if request.variant.terms.is_blend else _ByTerm
    return kind(request, documents)


class Breakdown:
    """The scores of some documents, with a row for each label and a column for each document."""

    labels: list[str]
    scores: Floats
    matched: Flags

    def __init__(self, request: Request, documents: Ints) -> None:
        self.by_family = [weighted.contributions(documents) for weighted in request.weighted]
        self._spellings = request.query.spellings()

    def terms(self, column: int, forms: Forms | None = None) -> list[TermScore]:
        """A document's matched terms, heaviest first."""
        scores = self.scores[:, column].tolist()
        rows = sorted(self.matched[:, column].nonzero()[0].tolist(), key=lambda row: -scores[row])
        return [
            TermScore(self.labels[row], scores[row], self._form(row, column, forms)) for row in rows
        ]

    def missing(self, column: int) -> list[str]:
        return [self.labels[row] for row in (~self.matched[:, column]).nonzero()[0].tolist()]

    def gap(self, column: int, leader: int) -> list[TermScore]:
        """By how much the leader is ahead on each term, most first."""
        ahead = (self.scores[:, leader] - self.scores[:, column]).tolist()
        gaps = [TermScore(label, gap) for label, gap in zip(self.labels, ahead, strict=True) if gap]
        return sorted(gaps, key=lambda term: -term.score)

    def _as_typed(self, term: str) -> str:
        return SYLLABLE.sub(lambda match: self._spellings.get(match[0], match[0]), term)

    def _form(self, row: int, column: int, forms: Forms | None) -> str | None:
        return None


class _ByTerm(Breakdown):
    """For the textbook terms, whose rows are the terms themselves."""

    def __init__(self, request: Request, documents: Ints) -> None:
        super().__init__(request, documents)
        (weighted,), ((counts, scores),) = request.weighted, self.by_family
        rows = {
            term: row for row, term in enumerate(request.graph.bag(weighted.scorer.family).counts)
        }
        known = [rows[term.text] for term in weighted.terms]
        self.labels = list(map(self._as_typed, rows))
        self.scores = np.zeros((len(rows), len(documents)))
        self.matched = np.zeros(self.scores.shape, bool)
        self.scores[known], self.matched[known] = scores, counts > 0


class _ByClause(Breakdown):
    """For a blend of families. Each term's score goes to the clauses that asked for it."""

    def __init__(self, request: Request, documents: Ints) -> None:
        super().__init__(request, documents)
        self._graph = graph = request.graph
        self._branch_scores = np.zeros((len(graph.branches), len(documents)))
        self._has_syllable = np.zeros((len(graph.syllables), len(documents)), bool)
        branch_matched = np.zeros(self._branch_scores.shape, bool)
        for weighted, (counts, scores) in zip(request.weighted, self.by_family, strict=True):
            terms, places, shares = _shares(weighted, graph)
            if weighted.scorer.family.fields[0].unit == "word":
                branches = np.array(graph.word_branches, np.intp)[places]
            else:
                branches = np.array(graph.syllable_branches, np.intp)[places]
                np.logical_or.at(self._has_syllable, places, counts[terms] > 0)
            np.add.at(self._branch_scores, branches, scores[terms] * shares[:, np.newaxis])
            np.logical_or.at(branch_matched, branches, counts[terms] > 0)

        # A word that is typed twice has one row.
        branches_of: defaultdict[str, list[int]] = defaultdict(list)
        for number, branch in enumerate(graph.branches):
            branches_of[" ".join(branch.clause.alternatives[0].words)].append(number)
        self._branches = list(branches_of.values())
        self.labels = [request.query.typed(graph.branches[own[0]].clause) for own in self._branches]
        order, starts = _grouped(self._branches)
        self.scores = np.add.reduceat(self._branch_scores[order], starts)
        self.matched = np.logical_or.reduceat(branch_matched[order], starts)

    def missing(self, column: int) -> list[str]:
        """The words that it lacks, and the absent syllables of words that it has in part."""
        missing, has = super().missing(column), self._has_syllable[:, column].tolist()
        for row in self.matched[:, column].nonzero()[0].tolist():
            _, alternative, start = self._best_branch(row, column)
            for place, syllable in enumerate(alternative.syllables, start):
                if not has[place]:
                    missing.append(self._as_typed(syllable))
        return list(dict.fromkeys(missing))

    def _best_branch(self, row: int, column: int) -> Branch:
        """The alternative that gave a document the most."""
        branches = self._branches[row]
        best = (
            branches[self._branch_scores[branches, column].argmax()]
            if len(branches) > 1
            else branches[0]
        )
        return self._graph.branches[best]

    def _form(self, row: int, column: int, forms: Forms | None) -> str | None:
        """How the document writes a word, if it has other accents, or only a part of it."""
        if not forms:
            return None
        clause, alternative, start = self._best_branch(row, column)
        places = range(start, start + len(alternative.syllables))
        found = list(filter(None, (self._syllable_form(place, forms) for place in places)))
        is_as_typed = found == clause.alternatives[0].syllables or found == SYLLABLE.findall(
            self.labels[row]
        )
        if not found or is_as_typed:
            return None
        pairs = compress(pairwise(alternative.syllables), alternative.paired)
        is_together = all(pair in forms or tuple(map(fold, pair)) in forms for pair in pairs)
        return (" " if is_together else " … ").join(found)

    def _syllable_form(self, place: int, forms: Forms) -> str | None:
        """Without accents, a match beside its neighbour is likelier the one that was meant."""
        syllables = self._graph.syllables
        alone = forms.get((syllables[place],), [None])[0]
        if alone and has_accents(syllables[place]):
            return alone
        for start in (place, place - 1):
            pair = tuple(syllables[start : start + 2])
            if len(pair) == 2 and (found := forms.get(pair) or forms.get(tuple(map(fold, pair)))):
                return found[place - start]
        return alone


def _shares(weighted: WeightedQuery, graph: TokenGraph) -> tuple[Ints, Ints, Floats]:
    """Each term is shared equally among the query's words or syllables that make it.

    Returns the term, the place of the word or syllable, and the share, for each such pairing.
    """
    family = weighted.scorer.family
    places_of: defaultdict[str, list[int]] = defaultdict(list)
    for occurrence, term in enumerate(family.terms(graph)):
        places_of[term] += graph.edges[occurrence] if family.fields[0].of_pairs else [occurrence]
    places = [places_of[term.text] for term in weighted.terms]
    sizes = np.array(list(map(len, places)), np.intp)
    return np.arange(len(sizes)).repeat(sizes), _grouped(places)[0], (1 / sizes).repeat(sizes)


def _grouped(groups: list[list[int]]) -> tuple[Ints, Ints]:
    """Lists end to end, and where each starts."""
    members = np.array([member for group in groups for member in group], np.intp)
    return members, bounds_of(list(map(len, groups)))[:-1]
