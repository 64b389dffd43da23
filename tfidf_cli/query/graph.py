"""A query's scored clauses laid out flat, as the terms that they ask for.

As in Lucene's token graphs, a clause's alternatives run side by side: each is paired with each
alternative of the next clause.
"""

from collections import Counter
from typing import NamedTuple

from tfidf_cli.query.clauses import Alternative, Clause, Occur, Query
from tfidf_cli.query.families import Family
from tfidf_cli.text.questions import question_places


class Branch(NamedTuple):
    """One alternative of one clause."""

    clause: Clause
    alternative: Alternative
    start: int  # of its syllables among the graph's


class Bag(NamedTuple):
    counts: Counter[str]
    boosts: dict[str, float]  # in the same order; the highest among a term's occurrences


class TokenGraph:
    def __init__(self, query: Query, question_boost: float = 1.0) -> None:
        self.branches: list[Branch] = []
        self.syllables: list[str] = []
        self.words: list[str] = []
        self.edges: list[tuple[int, int]] = []  # the places of the syllables of each pair
        self.syllable_branches: list[int] = []
        self.word_branches: list[int] = []
        open_ends: list[int] = []
        for clause in query.where(Occur.SHOULD):
            open_ends = self._add(clause, open_ends)
        self._boosts = self._occurrence_boosts(question_boost)
        self._bags: dict[object, Bag] = {}

    def pairs(self) -> list[str]:
        return [f"{self.syllables[first]} {self.syllables[second]}" for first, second in self.edges]

    def bag(self, family: Family) -> Bag:
        units = tuple(field.unit for field in family.fields)
        key = units, family.folds_accents
        if key not in self._bags:
            terms = family.terms(self)
            counts = Counter(terms)
            boosts = dict.fromkeys(counts, 0.0)
            for term, boost in zip(
                terms, [b for unit in units for b in self._boosts[unit]], strict=True
            ):
                if boost > boosts[term]:
                    boosts[term] = boost
            self._bags[key] = Bag(counts, boosts)
        return self._bags[key]

    def _add(self, clause: Clause, open_ends: list[int]) -> list[int]:
        """`open_ends` are the syllables that pair with whatever follows. Returns the next ones."""
        next_ends = []
        for alternative in clause.alternatives:
            branch, place = len(self.branches), len(self.syllables)
            self.branches.append(Branch(clause, alternative, place))
            self.syllables += alternative.syllables
            self.words += alternative.words
            self.syllable_branches += [branch] * len(alternative.syllables)
            self.word_branches += [branch] * len(alternative.words)
            ends = open_ends
            for is_paired in alternative.paired:
                for end in ends:
                    self.edges.append((end, place))
                ends = [place] if is_paired else []
                place += 1
            next_ends += ends
        return next_ends

    def _occurrence_boosts(self, question_boost: float) -> dict[str, list[float]]:
        """An occurrence has its alternative's weight, and less if it only asks."""
        weights = [branch.alternative.weight for branch in self.branches]
        syllables = [weights[branch] for branch in self.syllable_branches]
        words = [weights[branch] for branch in self.word_branches]
        pairs = [min(syllables[first], syllables[second]) for first, second in self.edges]
        if question_boost != 1 and (asking := question_places(self.syllables)):
            only_asks = {self.syllables[place] for place in asking}.issuperset
            for place in asking:
                syllables[place] *= question_boost
            for place, edge in enumerate(self.edges):
                if asking.issuperset(edge):
                    pairs[place] *= question_boost
            for place, word in enumerate(self.words):
                if only_asks(word.split("_")):
                    words[place] *= question_boost
        return {"syllable": syllables, "word": words, "pair": pairs}
