"""The documents that hold a form: a run of syllables or a number, taken as one term.

Postings settle a form of one syllable or one pair. For any other, they give the documents that
have all its pairs and numbers. They often settle its count there too, and where they do not, the
token stream does.
"""

import re
from functools import lru_cache
from itertools import pairwise

import numpy as np

from tfidf_cli.analysis.analyzer import SYLLABLE, Terms
from tfidf_cli.analysis.spelling import bare, fold
from tfidf_cli.arrays import Ints, among, distinct, join, locate, values_at
from tfidf_cli.cache import CacheTable
from tfidf_cli.matching.matcher import Matcher
from tfidf_cli.matching.patterns import form_pattern
from tfidf_cli.matching.streams import StreamReader
from tfidf_cli.query.families import (
    EXACT_OPENING,
    EXACT_SYLLABLES,
    EXACT_WORDS,
    MIXED_PAIRS,
    MIXED_TITLE,
    Family,
    as_typed,
)
from tfidf_cli.query.term_dictionary import NO_POSTINGS, Dictionary, PostingList, united
from tfidf_cli.store.inverted import Carried

type _Need = tuple[Family, str]  # a term that every document with some form has

_WORTH_A_BOUND = 20  # documents; fewer are quicker to read
_NUMBER = re.compile(r"(?<!\w)\d+(?:(?:[.,]\d+)+|[^\W_]*)")  # as the segmenter cuts them


@lru_cache(maxsize=1 << 14)
def phrase_of(form: str) -> Terms:
    found = list(SYLLABLE.finditer(form))
    paired = [form[a.end() : b.start()] in (" ", "/", "-") for a, b in pairwise(found)]
    return Terms([syllable[0] for syllable in found], [*paired, False], [])


def is_spelled_by(form: str, syllables: list[str]) -> bool:
    """Whether a form consists of exactly these syllables, ignoring accents."""
    return list(map(fold, phrase_of(form).syllables)) == list(map(fold, syllables))


class FormFinder:
    def __init__(
        self, dictionary: Dictionary, streams: StreamReader, earlier: CacheTable[str, Carried]
    ) -> None:
        self._dictionary, self._streams, self._earlier = dictionary, streams, earlier
        self.found: CacheTable[str, PostingList] = dictionary.cache.table()
        self._united: CacheTable[tuple[str, ...], PostingList] = dictionary.cache.table()

    def likely_holders(self, form: str) -> Ints:
        """The documents that have all of a form's pairs, and so may have the form."""
        return self._with_all(_needs_in_text(form))[0]

    def postings(self, form: str) -> PostingList:
        """The documents that have a form, if any, and its count in each."""
        if form not in self.found:
            since, earlier = 0, NO_POSTINGS
            if (carried := self._earlier.take(form)) and carried.documents is not None:
                since, documents, counts = carried.limit, carried.documents, carried.counts
                live = self._dictionary.snapshot.live
                kept = live.take(documents[documents < since]).nonzero()[0]
                earlier = PostingList(documents.take(kept), counts.take(kept))
            self.found[form] = united([earlier, self._looked_up(form, since)])
        return self.found[form]

    def _looked_up(self, form: str, since: int) -> PostingList:
        """Count a form in the documents from `since` on, by postings alone where possible."""
        documents, counts = self._with_all(_needs_in_text(form), since)
        named = NO_POSTINGS.documents
        if self._dictionary.snapshot.catalog.has_files:
            named, _ = self._with_all(_needs_in_names(form), since)
        if not (len(documents) or len(named)):
            return NO_POSTINGS
        most = counts.min(axis=0)
        if _is_syllable_or_pair(form):
            is_sure = np.ones(len(documents), bool)
        else:
            fewest = self._fewest(form, documents, counts, since)
            is_sure = (fewest == most) & ~among(documents, named)
        sure = PostingList(documents[is_sure], most[is_sure])
        unsure = distinct(np.append(documents, named))
        return united([sure, self._counted_in_stream(form, unsure[~among(unsure, sure.documents)])])

    def _with_all(self, needs: list[_Need], since: int = 0) -> tuple[Ints, Ints]:
        """The documents that have every term, and a row of counts for each term."""
        if not all(self._dictionary.has(*need) for need in needs):
            return NO_POSTINGS.documents, np.empty((len(needs), 0), np.intp)
        lists = [self._dictionary.postings(*need, since) for need in needs]
        documents, *longer = sorted((postings.documents for postings in lists), key=len)
        for others in longer:
            documents = documents[locate(others, documents)[1]]
        return documents, np.array([values_at(*postings, documents) for postings in lists])

    def _fewest(self, form: str, documents: Ints, pair_counts: Ints, since: int) -> Ints:
        """A lower bound on a form's count in each document, from the counts of its pairs.

        If a document has `lao` 5 times, `người lao` 3 times and `lao động` 5 times, then at least
        3 + 5 − 5 of those are `người lao động`. And so on for each further pair.
        """
        phrase = phrase_of(form)
        is_few = len(documents) < _WORTH_A_BOUND
        if is_few or not (all(phrase.paired[:-1]) and "".join(phrase.syllables).isalpha()):
            return np.zeros(len(documents), np.intp)
        fewest: Ints = pair_counts.sum(axis=0, dtype=np.intp)
        for inner in phrase.syllables[1:-1]:
            for spelling in {inner, bare(inner)}:
                postings = self._dictionary.postings(EXACT_SYLLABLES, spelling, since)
                fewest -= values_at(*postings, documents)
        return fewest

    def as_one(self, forms: tuple[str, ...]) -> PostingList:
        """The postings of several forms, with each document's counts added up."""
        if forms not in self._united:
            self._united[forms] = united(list(map(self.postings, forms)))
        return self._united[forms]

    def _counted_in_stream(self, form: str, documents: Ints) -> PostingList:
        if not len(documents):
            return NO_POSTINGS
        matchers = map(Matcher, self._streams.in_batches(documents))
        phrase = ((form_pattern(form),),)
        counts = join((matcher.counts(matcher.find(phrase)) for matcher in matchers), np.intp)
        return PostingList(documents[counts > 0], counts[counts > 0])


def _is_syllable_or_pair(form: str) -> bool:
    phrase = phrase_of(form)
    is_pair = len(phrase.syllables) == 2 and phrase.paired[0]
    return len(phrase.syllables) == 1 or (is_pair and "".join(phrase.syllables).isalpha())


def _needs_in_text(form: str) -> list[_Need]:
    phrase, numbers = phrase_of(form), _NUMBER.findall(form)
    covered = SYLLABLE.findall(" ".join([*phrase.pairs(), *numbers]))
    needs = [(MIXED_PAIRS, as_typed(pair)) for pair in phrase.pairs()]
    needs += [(EXACT_WORDS, number) for number in numbers]
    unpaired = [syllable for syllable in phrase.syllables if syllable not in covered]
    return needs + [(EXACT_SYLLABLES, syllable) for syllable in unpaired]


def _needs_in_names(form: str) -> list[_Need]:
    phrase = phrase_of(form)
    covered = " ".join(phrase.pairs()).split(" ")
    needs = [(MIXED_TITLE, as_typed(pair)) for pair in phrase.pairs()]
    unpaired = [syllable for syllable in phrase.syllables if syllable not in covered]
    return needs + [(EXACT_OPENING, syllable) for syllable in unpaired]
