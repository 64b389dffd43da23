"""The documents that hold a form: a run of syllables or a number, taken as one term.

Postings have no positions. A document is taken to hold a form if it has all the form's pairs, and
each of its numbers as a whole word. That says little of a date in a table of dates, so most
forms with a number and another word are confirmed in the stored text.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from tfidf_cli.arrays import Flags, Ints, locate
from tfidf_cli.query.dictionary import Dictionary, united
from tfidf_cli.query.families import (
    EXACT_OPENING,
    EXACT_SYLLABLES,
    EXACT_WORDS,
    MIXED_PAIRS,
    MIXED_TITLE,
    Family,
)
from tfidf_cli.text.analyzer import SYLLABLE, Terms
from tfidf_cli.text.spelling import fold

Confirm: TypeAlias = Callable[[str, Ints], Flags]  # which of some documents have a form
Postings: TypeAlias = tuple[Ints, Ints]  # documents and counts
_Need: TypeAlias = tuple[Family, str]

_NUMBER = re.compile(r"(?<!\w)\d+(?:(?:[.,]\d+)+|[^\W_]*)")  # as the segmenter cuts them
_MOST_READ = 4  # documents
_IN_HEADING = {MIXED_PAIRS: MIXED_TITLE, EXACT_SYLLABLES: EXACT_OPENING}


@lru_cache(maxsize=1 << 14)
def phrase_of(form: str) -> Terms:
    found = list(SYLLABLE.finditer(form))
    paired = [form[a.end() : b.start()] in (" ", "/", "-") for a, b in pairwise(found)]
    return Terms([syllable[0] for syllable in found], [*paired, False], [])


def is_spelled_by(form: str, syllables: list[str]) -> bool:
    """Whether a form has just these syllables, accents aside."""
    return list(map(fold, phrase_of(form).syllables)) == list(map(fold, syllables))


class FormFinder:
    def __init__(self, dictionary: Dictionary, confirm: Confirm) -> None:
        self._dictionary, self._confirm = dictionary, confirm
        self._found: dict[str, Postings] = {}
        self._unconfirmed = set[str]()
        self._united: dict[tuple[str, ...], Postings] = {}
        self.cached_bytes = 0

    def load(self, forms: Iterable[str]) -> None:
        """Look up many at once, which is far quicker than one at a time."""
        ways = [(form, way) for form in set(forms).difference(self._found) for way in _ways(form)]
        counts = {
            family: self._dictionary.counts(family, terms)
            for family, terms in _by_family(way for _, way in ways).items()
        }
        possible = [(form, way) for form, way in ways if all(counts[f][t] for f, t in way)]
        lists = {
            family: self._dictionary.lists(family, terms)
            for family, terms in _by_family(way for _, way in possible).items()
        }
        found: dict[str, list[Postings]] = {form: [] for form, _ in ways}
        for form, way in possible:
            found[form].append(_shared([lists[family][term] for family, term in way]))
        self._found |= {form: united(own) for form, own in found.items()}
        self.cached_bytes += sum(600 + 16 * len(self._found[form][0]) for form in found)
        self._unconfirmed.update(filter(_needs_confirming, found))

    def postings(self, form: str) -> Postings:
        """Of a form that is loaded. They may be empty."""
        documents, counts = self._found[form]
        if form in self._unconfirmed and len(documents):
            holds = self._confirm(form, documents)
            self._found[form] = documents[holds], counts[holds]
            self._unconfirmed.remove(form)
        return self._found[form]

    def is_written_out(self, form: str) -> bool:
        """Whether its likeliest documents have a form whole, and not only its pairs."""
        documents, counts = self.postings(form)
        likeliest = self._dictionary.most_frequent(documents, counts)[:_MOST_READ]
        return bool(self._confirm(form, likeliest).any())

    def as_one(self, forms: tuple[str, ...]) -> Postings:
        """The postings of several forms, with each document's counts added up."""
        if forms not in self._united:
            self._united[forms] = united(list(map(self.postings, forms)))
            self.cached_bytes += 300 + 16 * len(self._united[forms][0])
        return self._united[forms]


def _needs_confirming(form: str) -> bool:
    may_end_a_decimal = bool(re.match(r"\d{1,3} ", form))  # `1 tỷ` in `67,1 tỷ`
    return may_end_a_decimal or (bool(_NUMBER.search(form)) and len(re.findall("[ /)-]", form)) > 1)


def _ways(form: str) -> list[list[_Need]]:
    """The terms that a form needs in the text, and those that it needs in a title or name."""
    phrase, numbers = phrase_of(form), _NUMBER.findall(form)
    covered = SYLLABLE.findall(" ".join([*phrase.pairs(), *numbers]))
    needs = [(MIXED_PAIRS, pair) for pair in phrase.pairs()]
    needs += [(EXACT_WORDS, number) for number in numbers]
    needs += [(EXACT_SYLLABLES, own) for own in phrase.syllables if own not in covered]
    if numbers:
        return [needs]
    return [needs, [(_IN_HEADING[family], term) for family, term in needs]]


def _by_family(ways: Iterable[list[_Need]]) -> dict[Family, set[str]]:
    terms = defaultdict(set)
    for way in ways:
        for family, term in way:
            terms[family].add(term)
    return terms


def _shared(lists: list[Postings]) -> Postings:
    """The documents that are in every list, each with its lowest count."""
    (documents, counts), *longer = sorted(lists, key=lambda own: len(own[0]))
    for others, other_counts in longer:
        places, held = locate(others, documents)
        documents, counts = documents[held], np.minimum(counts, other_counts[places])[held]
    return documents, counts
