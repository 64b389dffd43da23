"""A score as a person reads it: by the query's own words, spelled as they were typed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

import numpy as np

from tfidf_cli.arrays import Flags, Floats, Ints, bounds_of, owners
from tfidf_cli.results import TermScore
from tfidf_cli.search.matching import Forms
from tfidf_cli.search.scorer import WeightedQuery
from tfidf_cli.store.postings import WORDS
from tfidf_cli.text.analyzer import SYLLABLE, Terms
from tfidf_cli.text.spans import typed_forms
from tfidf_cli.text.spelling import fold, has_accents


class Breakdown:
    """The scores of some documents, split by term. `mixed` folds its families into words."""

    def __init__(
        self, text: str, terms: Terms, query: Sequence[WeightedQuery], documents: Ints
    ) -> None:
        self._typed = typed_forms(text)
        self._is_mixed = len(query) > 1
        self._terms = list(
            dict.fromkeys(terms.words if self._is_mixed else query[0].scorer.family.terms(terms))
        )
        self._labels = [self.as_typed(term) for term in self._terms]
        self.by_family = [family.breakdown(documents) for family in query]

        self.scores: Floats = np.zeros((len(self._terms), len(documents)))
        self._matched: Flags = np.zeros(self.scores.shape, bool)
        rows = {term: row for row, term in enumerate(self._terms)}
        word_rows = [rows[word] for word in _word_of_each_syllable(terms)] if self._is_mixed else []
        self._word_rows, self._syllables = word_rows, terms.syllables
        self._has_syllable: Flags = np.zeros((len(word_rows), len(documents)), bool)
        for family, (counts, scores) in zip(query, self.by_family, strict=True):
            if word_rows and family.scorer.family.fields != (WORDS,):
                sources, places, shares = _shares(family, terms)
                into = np.array(word_rows)[places]
                np.logical_or.at(self._has_syllable, places, counts[sources] > 0)
            else:
                into = np.array([rows[term.text] for term in family.terms], np.intp)
                sources, shares = np.arange(len(into)), np.ones(len(into))
            np.add.at(self.scores, into, scores[sources] * shares[:, np.newaxis])
            np.logical_or.at(self._matched, into, counts[sources] > 0)

    def as_typed(self, term: str) -> str:
        typed = SYLLABLE.sub(lambda match: self._typed.get(match[0], match[0]), term)
        return typed.replace("_", " ") if self._is_mixed else typed

    def terms(self, column: int, forms: Forms | None = None) -> list[TermScore]:
        """A document's matched terms, heaviest first."""
        scores = self.scores[:, column].tolist()
        matched = sorted(
            self._matched[:, column].nonzero()[0].tolist(), key=lambda row: -scores[row]
        )
        return [
            TermScore(self._labels[row], scores[row], self._form(row, forms)) for row in matched
        ]

    def missing(self, column: int) -> list[str]:
        """The terms that it lacks, and the absent syllables of words that it has in part."""
        matched = self._matched[:, column].tolist()
        whole = [label for label, found in zip(self._labels, matched, strict=True) if not found]
        absent = (~self._has_syllable[:, column]).nonzero()[0].tolist()
        parts = (
            self.as_typed(self._syllables[at]) for at in absent if matched[self._word_rows[at]]
        )
        return list(dict.fromkeys([*whole, *parts]))

    def gap(self, column: int, leader: int) -> list[TermScore]:
        """By how much the leader is ahead on each term, most first."""
        ahead = (self.scores[:, leader] - self.scores[:, column]).tolist()
        gaps = [
            TermScore(label, gap) for label, gap in zip(self._labels, ahead, strict=True) if gap
        ]
        return sorted(gaps, key=lambda term: -term.score)

    def _form(self, row: int, forms: Forms | None) -> str | None:
        """How the document writes a word, if it has other accents or only a part of it."""
        if not forms or row not in self._word_rows:
            return None
        start, wanted = self._word_rows.index(row), SYLLABLE.findall(self._terms[row])
        places = range(start, min(start + len(wanted), len(self._syllables)))
        found = list(filter(None, (self._syllable_form(place, forms) for place in places)))
        if not found or found in (wanted, SYLLABLE.findall(self._labels[row])):
            return None
        is_together = all(pair in forms for pair in pairwise(map(fold, wanted)))
        return (" " if is_together else " … ").join(found)

    def _syllable_form(self, place: int, forms: Forms) -> str | None:
        """Without accents, a match beside its neighbour is likelier the one that was meant."""
        syllable = self._syllables[place]
        alone = forms.get((syllable,), [None])[0]
        if alone and has_accents(syllable):
            return alone
        for start in (place, place - 1):
            pair = tuple(map(fold, self._syllables[start : start + 2]))
            if len(pair) == 2 and pair in forms:
                return forms[pair][place - start]
        return alone


def _shares(family: WeightedQuery, terms: Terms) -> tuple[Ints, Ints, Floats]:
    """Each term is shared equally among the query's syllables that make it.

    Returns the term, the syllable's place and the share, for each such pairing.
    """
    kind = family.scorer.family
    of_pairs = kind.fields[0].of_pairs
    starts = [at for at, paired in enumerate(terms.paired) if paired or not of_pairs]
    homes: defaultdict[str, list[int]] = defaultdict(list)
    for term, start in zip(kind.terms(terms), starts, strict=True):
        homes[term] += range(start, start + 1 + of_pairs)
    places = [homes[term.text] for term in family.terms]
    sizes = np.array(list(map(len, places)), np.intp)
    flat = np.fromiter(chain.from_iterable(places), np.intp)
    return owners(bounds_of(sizes)), flat, (1 / sizes).repeat(sizes)


def _word_of_each_syllable(terms: Terms) -> list[str]:
    """Words and syllables cut the same letters in different places, so count letters."""
    word_ends = np.cumsum([sum(map(len, SYLLABLE.findall(word))) for word in terms.words])
    starts = list(accumulate(map(len, terms.syllables), initial=0))[:-1]
    homes = np.minimum(word_ends.searchsorted(starts, "right"), len(terms.words) - 1)
    return [terms.words[home] for home in homes.tolist()]
