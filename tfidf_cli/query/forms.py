"""The documents that hold a form: a run of syllables or a number, taken as one term.

Postings settle a form of one syllable or one pair. For any other, they give the documents that
have all its pairs and numbers, and the token streams of those give its true counts.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from tfidf_cli.arrays import Ints, among, distinct, join, locate
from tfidf_cli.matching.matcher import Matcher
from tfidf_cli.matching.patterns import form_pattern
from tfidf_cli.matching.streams import StreamReader
from tfidf_cli.query.dictionary import Dictionary, united
from tfidf_cli.query.families import (
    EXACT_OPENING,
    EXACT_SYLLABLES,
    EXACT_WORDS,
    MIXED_PAIRS,
    MIXED_TITLE,
    Family,
    as_typed,
)
from tfidf_cli.text.analyzer import SYLLABLE, Terms
from tfidf_cli.text.spelling import fold

Postings: TypeAlias = tuple[Ints, Ints]  # documents and counts
_Need: TypeAlias = tuple[Family, str]

_NUMBER = re.compile(r"(?<!\w)\d+(?:(?:[.,]\d+)+|[^\W_]*)")  # as the segmenter cuts them
_NO_POSTINGS = united([])


@lru_cache(maxsize=1 << 14)
def phrase_of(form: str) -> Terms:
    found = list(SYLLABLE.finditer(form))
    paired = [form[a.end() : b.start()] in (" ", "/", "-") for a, b in pairwise(found)]
    return Terms([syllable[0] for syllable in found], [*paired, False], [])


def is_spelled_by(form: str, syllables: list[str]) -> bool:
    """Whether a form has just these syllables, accents aside."""
    return list(map(fold, phrase_of(form).syllables)) == list(map(fold, syllables))


class FormFinder:
    def __init__(self, dictionary: Dictionary, streams: StreamReader) -> None:
        self._dictionary, self._streams = dictionary, streams
        self._likely: dict[str, tuple[Postings, Ints]] = {}  # in texts, and in files' names
        self._found: dict[str, Postings] = {}
        self._united: dict[tuple[str, ...], Postings] = {}
        self.cached_bytes = 0

    def load(self, forms: Iterable[str]) -> None:
        """Look up many at once, which is far quicker than one at a time."""
        new = [form for form in set(forms) if form not in self._likely]
        if not new:
            return
        ways = {(form, False): _needs_in_text(form) for form in new}
        if self._dictionary.snapshot.catalog.has_files:
            ways |= {(form, True): _needs_in_names(form) for form in new}
        counts = {
            family: self._dictionary.counts(family, terms)
            for family, terms in _by_family(ways.values()).items()
        }
        possible = {key: way for key, way in ways.items() if all(counts[f][t] for f, t in way)}
        lists = {
            family: self._dictionary.lists(family, terms)
            for family, terms in _by_family(possible.values()).items()
        }
        shared = {key: _shared([lists[f][t] for f, t in way]) for key, way in possible.items()}
        for form in new:
            in_texts, (in_names, _) = (
                shared.get((form, way), _NO_POSTINGS) for way in (False, True)
            )
            self._likely[form] = in_texts, in_names
            self.cached_bytes += 600 + 32 * (len(in_texts[0]) + len(in_names))

    def likely_holders(self, form: str) -> Ints:
        """Of a form that is loaded: the documents that have all its pairs."""
        return self._likely[form][0][0]

    def postings(self, form: str) -> Postings:
        """Of a form that is loaded. They may be empty."""
        if form not in self._found:
            (documents, counts), named = self._likely[form]
            if not _is_settled(form):
                self._found[form] = self._counted(
                    form, distinct(np.append(documents, named)) if len(named) else documents
                )
            elif len(named := named[~among(named, documents)] if len(named) else named):
                self._found[form] = united([(documents, counts), self._counted(form, named)])
            else:
                self._found[form] = documents, counts
        return self._found[form]

    def as_one(self, forms: tuple[str, ...]) -> Postings:
        """The postings of several forms, with each document's counts added up."""
        if forms not in self._united:
            self._united[forms] = united(list(map(self.postings, forms)))
            self.cached_bytes += 300 + 16 * len(self._united[forms][0])
        return self._united[forms]

    def _counted(self, form: str, documents: Ints) -> Postings:
        if not len(documents):
            return _NO_POSTINGS
        matchers, phrase = (
            map(Matcher, self._streams.in_batches(documents)),
            ((form_pattern(form),),),
        )
        counts = join((matcher.counts(matcher.find(phrase)) for matcher in matchers), np.intp)
        return documents[counts > 0], counts[counts > 0]


def _is_settled(form: str) -> bool:
    syllables, paired, _ = phrase_of(form)
    is_pair = len(syllables) == 2 and paired[0] and "".join(syllables).isalpha()
    return len(syllables) == 1 or is_pair


def _needs_in_text(form: str) -> list[_Need]:
    phrase, numbers = phrase_of(form), _NUMBER.findall(form)
    covered = SYLLABLE.findall(" ".join([*phrase.pairs(), *numbers]))
    needs = [(MIXED_PAIRS, as_typed(pair)) for pair in phrase.pairs()]
    needs += [(EXACT_WORDS, number) for number in numbers]
    return needs + [(EXACT_SYLLABLES, own) for own in phrase.syllables if own not in covered]


def _needs_in_names(form: str) -> list[_Need]:
    phrase = phrase_of(form)
    covered = " ".join(phrase.pairs()).split(" ")
    needs = [(MIXED_TITLE, as_typed(pair)) for pair in phrase.pairs()]
    return needs + [(EXACT_OPENING, own) for own in phrase.syllables if own not in covered]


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
