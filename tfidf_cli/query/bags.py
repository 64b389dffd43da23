"""A query as the terms that each family is asked for, with their boosts.

A term is given by its *key*: its text, with a mark before each syllable that is meant as typed.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import compress, pairwise

from tfidf_cli.query.clauses import Expansion, Query
from tfidf_cli.query.families import AS_TYPED, REFERENCES, Family


class Bags:
    def __init__(self, query: Query, question_boost: float = 1.0) -> None:
        self.query = query
        syllables, paired, words = query.terms
        if query.as_typed:
            syllables = [AS_TYPED + s if s in query.as_typed else s for s in syllables]
        pairs = list(map(" ".join, compress(pairwise(syllables), paired)))
        # By unit, the key and the boost of each occurrence.
        self.occurrences = {"syllable": syllables, "word": words, "pair": pairs}
        self.boosts = _occurrence_boosts(query, question_boost)
        self.bridges: dict[str, int] = {}
        for pair, place in _bridges(query) if query.expansions else ():
            self.bridges.setdefault(pair, place)
        self._bags: dict[str, dict[str, float]] = {}

    def expansions(self, family: Family) -> dict[str, Expansion]:
        """The expansions of a derived family that match some document, by term."""
        asked = self.query.references if family == REFERENCES else self.query.expansions
        return {expansion.term: expansion for expansion in asked if len(expansion.documents)}

    def bag(self, family: Family) -> dict[str, float]:
        """Each distinct key of a family, with the highest boost among its occurrences."""
        if family.is_derived:
            return {term: expansion.weight for term, expansion in self.expansions(family).items()}
        bag = self._of_unit(family.fields[0].unit)
        for field in family.fields[1:]:
            bag = bag | self._of_unit(field.unit)
        if family.stop_words:
            return {key: boost for key, boost in bag.items() if not family.stops(text_of(key))}
        return bag

    def counts(self, family: Family) -> Counter[str]:
        """How often each key of a family's bag was asked for."""
        counts = Counter[str]()
        for unit in () if family.is_derived else (field.unit for field in family.fields):
            counts.update(compress(self.occurrences[unit], self.boosts[unit]))
        return Counter({key: counts[key] or 1 for key in self.bag(family)})

    def _of_unit(self, unit: str) -> dict[str, float]:
        if unit not in self._bags:
            bag = self._bags[unit] = {}
            for key, boost in zip(self.occurrences[unit], self.boosts[unit], strict=True):
                if boost > bag.get(key, 0):
                    bag[key] = boost
            if unit == "pair":
                bag.update(dict.fromkeys(self.bridges, 1.0))
        return self._bags[unit]


def text_of(key: str) -> str:
    return key.replace(AS_TYPED, "")


def _bridges(query: Query) -> Iterator[tuple[str, int]]:
    """Pairs that join a word to its neighbour's longer forms, each with that word's place."""
    syllables, paired = query.terms.syllables, query.terms.paired
    readings = [expansion.reading for expansion in query.expansions]
    expanded = {at for r in readings if r.kept < 1 for at in range(r.start, r.stop)}

    def key_of(*members: str) -> str:
        return " ".join([AS_TYPED * (member in query.as_typed) + member for member in members])

    for reading in readings:
        start, stop = reading.start, reading.stop
        for form in reading.forms if reading.kept else ():
            if form.count(" ") < stop - start:
                continue
            first, last = form.partition(" ")[0], form.rpartition(" ")[2]
            if start and paired[start - 1] and start - 1 not in expanded and first.isalpha():
                yield key_of(syllables[start - 1], first), start - 1
            if paired[stop - 1] and stop not in expanded and last.isalpha():
                yield key_of(last, syllables[stop]), stop


def _occurrence_boosts(query: Query, question_boost: float) -> dict[str, list[float]]:
    """Each occurrence's boost, by unit. Expanded words and question words count less."""
    texts, paired, word_texts = query.terms
    syllables, words = [1.0] * len(texts), [1.0] * len(word_texts)
    pairs = [1.0] * sum(paired[: len(texts) - 1])
    if query.expansions:
        for reading in (expansion.reading for expansion in query.expansions):
            start, stop = reading.start, reading.stop
            syllables[start:stop] = [reading.kept] * (stop - start)
        words = []
        for clause, run in zip(query.clauses, pairwise(query.clause_bounds()), strict=True):
            words += [max(syllables[slice(*run)])] * len(clause.terms.words)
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
