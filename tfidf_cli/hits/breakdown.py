"""A score as a person reads it: by the query's own words, spelled as they were typed."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, bounds_of
from tfidf_cli.query.graph import Path, TokenGraph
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
        self.by_family = [family.breakdown(documents) for family in request.weighted]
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
        (family,), ((counts, scores),) = request.weighted, self.by_family
        rows = {
            term: row for row, term in enumerate(request.graph.bag(family.scorer.family).counts)
        }
        known = [rows[term.text] for term in family.terms]
        self.labels = list(map(self._as_typed, rows))
        self.scores = np.zeros((len(rows), len(documents)))
        self.matched = np.zeros(self.scores.shape, bool)
        self.scores[known], self.matched[known] = scores, counts > 0


class _ByClause(Breakdown):
    """For a blend of families. Each term's score goes to the clauses that asked for it."""

    def __init__(self, request: Request, documents: Ints) -> None:
        super().__init__(request, documents)
        self._graph = graph = request.graph
        self._path_scores = np.zeros((len(graph.paths), len(documents)))
        self._has_syllable = np.zeros((len(graph.syllables), len(documents)), bool)
        path_matched = np.zeros(self._path_scores.shape, bool)
        for family, (counts, scores) in zip(request.weighted, self.by_family, strict=True):
            terms, places, shares = _shares(family, graph)
            if family.scorer.family.fields[0].unit == "word":
                paths = np.array(graph.word_paths, np.intp)[places]
            else:
                paths = np.array(graph.syllable_paths, np.intp)[places]
                np.logical_or.at(self._has_syllable, places, counts[terms] > 0)
            np.add.at(self._path_scores, paths, scores[terms] * shares[:, np.newaxis])
            np.logical_or.at(path_matched, paths, counts[terms] > 0)

        # A word that is typed twice has one row.
        paths_of: defaultdict[str, list[int]] = defaultdict(list)
        for number, path in enumerate(graph.paths):
            paths_of[" ".join(path.clause.alternatives[0].words)].append(number)
        self._paths = list(paths_of.values())
        self.labels = [request.query.typed(graph.paths[own[0]].clause) for own in self._paths]
        order, starts = _grouped(self._paths)
        self.scores = np.add.reduceat(self._path_scores[order], starts)
        self.matched = np.logical_or.reduceat(path_matched[order], starts)

    def missing(self, column: int) -> list[str]:
        """The words that it lacks, and the absent syllables of words that it has in part."""
        missing, has = super().missing(column), self._has_syllable[:, column].tolist()
        for row in self.matched[:, column].nonzero()[0].tolist():
            _, alternative, start = self._best_path(row, column)
            for place, syllable in enumerate(alternative.syllables, start):
                if not has[place]:
                    missing.append(self._as_typed(syllable))
        return list(dict.fromkeys(missing))

    def _best_path(self, row: int, column: int) -> Path:
        """The alternative that gave a document the most."""
        paths = self._paths[row]
        best = paths[self._path_scores[paths, column].argmax()] if len(paths) > 1 else paths[0]
        return self._graph.paths[best]

    def _form(self, row: int, column: int, forms: Forms | None) -> str | None:
        """How the document writes a word, if it has other accents, or only a part of it."""
        if not forms:
            return None
        clause, alternative, start = self._best_path(row, column)
        places = range(start, start + len(alternative.syllables))
        found = list(filter(None, (self._syllable_form(place, forms) for place in places)))
        if not found or found in (
            clause.alternatives[0].syllables,
            SYLLABLE.findall(self.labels[row]),
        ):
            return None
        is_together = all(pair in forms for pair in pairwise(map(fold, alternative.syllables)))
        return (" " if is_together else " … ").join(found)

    def _syllable_form(self, place: int, forms: Forms) -> str | None:
        """Without accents, a match beside its neighbour is likelier the one that was meant."""
        syllables = self._graph.syllables
        alone = forms.get((syllables[place],), [None])[0]
        if alone and has_accents(syllables[place]):
            return alone
        for start in (place, place - 1):
            pair = tuple(map(fold, syllables[start : start + 2]))
            if len(pair) == 2 and pair in forms:
                return forms[pair][place - start]
        return alone


def _shares(family: WeightedQuery, graph: TokenGraph) -> tuple[Ints, Ints, Floats]:
    """Each term is shared equally among the query's words or syllables that make it.

    Returns the term, the place of the word or syllable, and the share, for each such pairing.
    """
    kind = family.scorer.family
    places_of: defaultdict[str, list[int]] = defaultdict(list)
    for occurrence, term in enumerate(kind.terms(graph)):
        places_of[term] += graph.edges[occurrence] if kind.fields[0].of_pairs else [occurrence]
    places = [places_of[term.text] for term in family.terms]
    sizes = np.array(list(map(len, places)), np.intp)
    return np.arange(len(sizes)).repeat(sizes), _grouped(places)[0], (1 / sizes).repeat(sizes)


def _grouped(groups: list[list[int]]) -> tuple[Ints, Ints]:
    """Lists end to end, and where each starts."""
    members = np.array([member for group in groups for member in group], np.intp)
    return members, bounds_of(list(map(len, groups)))[:-1]
