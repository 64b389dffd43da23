"""A query as the terms that each family is asked for, with their boosts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, compress, pairwise
from operator import itemgetter
from typing import NamedTuple

from tfidf_cli.query.clauses import Expansion, Query
from tfidf_cli.query.families import AS_TYPED, FORMS, REFERENCES, Family


class Bag(NamedTuple):
    counts: Counter[str]
    boosts: dict[str, float]  # in the same order; the highest among a term's occurrences


class Bags:
    def __init__(self, query: Query, question_boost: float = 1.0) -> None:
        self.query = query
        self.boosts = _occurrence_boosts(query, question_boost)  # by unit
        self.bridges = list(_bridges(query)) if query.expansions else []
        self._bags: dict[object, Bag] = {}
        self._occurrences: dict[str, list[str]] = {}

    def occurrences(self, unit: str) -> list[str]:
        if unit not in self._occurrences:
            self._occurrences[unit] = self.query.terms.of_unit(unit)
        return self._occurrences[unit]

    def expansions(self, family: Family) -> dict[str, Expansion]:
        """The terms of a family that brings its own postings."""
        own = {FORMS: self.query.expansions, REFERENCES: self.query.references}.get(family, ())
        return {expansion.term: expansion for expansion in own if len(expansion.documents)}

    def keys(self, family: Family) -> Iterable[str]:
        """The terms of its bag as they are looked up."""
        terms, as_typed = self.bag(family).counts, self.query.as_typed
        if not as_typed:
            return terms
        return (" ".join([AS_TYPED * (s in as_typed) + s for s in t.split(" ")]) for t in terms)

    def bag(self, family: Family) -> Bag:
        if family.is_derived:
            weights = {term: own.weight for term, own in self.expansions(family).items()}
            return Bag(Counter(list(weights)), weights)
        units = tuple([field.unit for field in family.fields])
        if units not in self._bags:
            own = list(chain.from_iterable(map(self.boosts.__getitem__, units)))
            terms = list(chain.from_iterable(map(self.occurrences, units)))
            if family.stop_words:
                own = [
                    0 if family.stops(term) else boost
                    for term, boost in zip(terms, own, strict=True)
                ]
            counts = Counter(compress(terms, own))
            boosts = dict.fromkeys(counts, 1.0)
            if own.count(1) < len(own):  # the highest comes last, and so stays
                boosts.update(
                    sorted(compress(zip(terms, own, strict=True), own), key=itemgetter(1))
                )
            for pair, _ in self.bridges if units == ("pair",) else ():
                counts[pair], boosts[pair] = counts[pair] or 1, 1.0
            self._bags[units] = Bag(counts, boosts)
        return self._bags[units]


def _bridges(query: Query) -> Iterator[tuple[str, int]]:
    """The pairs between a word and its neighbour's longer forms, each with that word's place."""
    syllables, paired, _ = query.terms
    expanded = {at for _, own, *_ in query.expansions if own.kept < 1 for at in range(*own[:2])}
    for _, (start, stop, forms, _, kept), *_ in query.expansions:
        for form in (own for own in forms if kept and own.count(" ") >= stop - start):
            first, last = form.partition(" ")[0], form.rpartition(" ")[2]
            if start and paired[start - 1] and start - 1 not in expanded and first.isalpha():
                yield f"{syllables[start - 1]} {first}", start - 1
            if paired[stop - 1] and stop not in expanded and last.isalpha():
                yield f"{last} {syllables[stop]}", stop


def _occurrence_boosts(query: Query, question_boost: float) -> dict[str, list[float]]:
    """An occurrence counts less if an expansion has taken some of its weight, or it only asks."""
    texts, paired, word_texts = query.terms
    syllables, words = [1.0] * len(texts), [1.0] * len(word_texts)
    pairs = [1.0] * sum(paired[: len(texts) - 1])
    if query.expansions:
        for _, (start, stop, _, _, kept), *_ in query.expansions:
            syllables[start:stop] = [kept] * (stop - start)
        words = []
        for (_, own), run in zip(query.clauses, pairwise(query.clause_bounds()), strict=True):
            words += [max(syllables[slice(*run)])] * len(own.words)
        # A pair at the edge of an expansion keeps its weight, unless it would split a number.
        pairs = [max(both) if min(both) else 0.0 for both in compress(pairwise(syllables), paired)]
    if question_boost != 1 and (asking := query.asking):
        only_asks = {texts[place] for place in asking}.issuperset
        for place in asking:
            syllables[place] *= question_boost
        for place, first in enumerate(compress(range(len(texts) - 1), paired)):
            if first in asking and first + 1 in asking:
                pairs[place] *= question_boost
        for place, word in enumerate(word_texts):
            if only_asks(word.split("_")):
                words[place] *= question_boost
    return {"syllable": syllables, "word": words, "pair": pairs}
