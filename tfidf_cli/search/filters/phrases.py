"""Which documents a query's required and excluded clauses admit.

Postings narrow the documents down to those that have a phrase's syllables and pairs. The token
streams of those that rank high enough then tell which have the phrase.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints
from tfidf_cli.matching.matcher import Matcher
from tfidf_cli.matching.patterns import PAIRED, Pattern, PatternStep, Phrase
from tfidf_cli.matching.streams import StreamReader
from tfidf_cli.query.clauses import Condition, Occur
from tfidf_cli.query.families import AS_TYPED, TermSet, keys_of
from tfidf_cli.query.term_dictionary import Dictionary
from tfidf_cli.store.inverted import PostingRanges
from tfidf_cli.store.postings import OPENING, PAIRS, SYLLABLES, TITLE_PAIRS, WORDS, Field

_MOST_PAIRS = 6  # the rarest of a long phrase; the others would rule out few more documents


class _Narrowed(NamedTuple):
    """A condition, with what postings alone tell of it."""

    phrases: list[Phrase]  # any of them satisfies the condition
    must_hold: bool
    may_hold: Flags  # by document, as far as postings tell
    is_unsure: Flags  # where only the stream can tell


class PhraseFilter:
    def __init__(
        self,
        dictionary: Dictionary,
        streams: StreamReader,
        conditions: Sequence[Condition],
        terms: TermSet,
        scope: Flags | None,
    ) -> None:
        self._snapshot, self._finder = dictionary.snapshot, dictionary.finder
        self._streams, self._terms = streams, terms
        self.scope = scope
        self._conditions = list(map(self._condition, conditions))
        self.has_required = any(condition.must_hold for condition in self._conditions)
        # If true, `possible` is exact, and only documents with a term of the query can be hits.
        self.only_excludes_exactly = not any(
            condition.must_hold or condition.is_unsure.any() for condition in self._conditions
        )
        self.possible: Flags = self._snapshot.live if scope is None else scope
        for condition in self._conditions:
            if condition.must_hold:
                self.possible = self.possible & condition.may_hold
            else:
                self.possible = self.possible & (~condition.may_hold | condition.is_unsure)

    def admits(self, documents: Ints) -> Flags:
        admitted: Flags = self.possible[documents]
        for condition in self._conditions:
            unsure = (admitted & condition.is_unsure[documents]).nonzero()[0]
            unsure = unsure[documents[unsure].argsort()]
            holds = self._holds(condition.phrases, documents[unsure])
            admitted[unsure] = holds == condition.must_hold
        return admitted

    def objection(self, document: int) -> str | None:
        """Say why a document is not admitted, or return None if it is."""
        number = np.array([document])
        for condition in self._conditions:
            holds = condition.may_hold[document]
            if condition.is_unsure[document]:
                holds = self._holds(condition.phrases, number)[0]
            if holds != condition.must_hold:
                text = " ".join(piece[0].text for piece in condition.phrases[0])
                fault = "lacks the required" if condition.must_hold else "has the excluded"
                return f"it {fault} '{text}'"
        return None if self.admits(number)[0] else "it is outside --in or --where"

    def _holds(self, phrases: list[Phrase], documents: Ints) -> Flags:
        holds = [np.empty(0, bool)]
        for streams in self._streams.in_batches(documents):
            matcher = Matcher(streams)
            in_headings = self._terms.searches_headings or self._snapshot.is_record[streams.numbers]
            counts = (matcher.counts(matcher.find(phrase), in_headings) for phrase in phrases)
            holds.append(np.any(list(counts), axis=0))
        return np.concatenate(holds)

    def _condition(self, condition: Condition) -> _Narrowed:
        may_hold, is_sure = np.zeros((2, self._snapshot.max_doc), bool)
        for phrase in condition.phrases:
            if len(phrase) == 1:
                for pattern in phrase[0]:
                    may_hold |= (candidates := self._may_hold([pattern]))
                    is_sure |= candidates & self._is_sure(pattern)
            else:
                may_hold |= self._may_hold_pieces(phrase)
        for documents in condition.named:
            may_hold[documents] = is_sure[documents] = True
        must_hold = condition.occur is Occur.MUST
        return _Narrowed(condition.phrases, must_hold, may_hold, may_hold & ~is_sure)

    def _may_hold_pieces(self, phrase: Phrase) -> Flags:
        plain = [piece[0] for piece in phrase if len(piece) == 1]
        may_hold = self._may_hold(plain)
        if sum(len(pattern.steps) for pattern in plain) < _MOST_PAIRS:
            for piece in (piece for piece in phrase if len(piece) > 1):
                may_hold &= np.any([self._may_hold([pattern]) for pattern in piece], axis=0)
        return may_hold

    def _may_hold(self, patterns: Sequence[Pattern]) -> Flags:
        """Flag the documents that have all the patterns' pairs, and their unpaired syllables."""
        pairs = list(dict.fromkeys(pair for pattern in patterns for pair in _pairs(pattern)))
        alone = {step for pattern in patterns for step in pattern.steps}.difference(*pairs)
        if len(pairs) > _MOST_PAIRS:
            pairs.sort(key=lambda pair: self._find(PAIRS, _term(pair), allows_bare=True).size)
            pairs, alone = pairs[:_MOST_PAIRS], set()
        may_hold = self._snapshot.live.copy()
        for pair in pairs:
            allows_bare = any(len(step.spellings) > 1 for step in pair)
            may_hold &= self._has_any((PAIRS, TITLE_PAIRS), [_term(pair)], allows_bare)
        for step in alone:
            spellings = [_term([step._replace(spellings=(form,))]) for form in step.spellings]
            may_hold &= self._has_any((SYLLABLES, OPENING), spellings)
        return may_hold

    def _is_sure(self, pattern: Pattern) -> Flags | bool:
        """Tell where postings prove a match: for one syllable, one pair, or a whole number."""
        first, last = pattern.steps[0], pattern.steps[-1]
        if pattern.has_whole_numbers and not "".join(first.spellings + last.spellings).isalpha():
            return len(pattern.steps) == 1 and self._has_any((WORDS,), first.spellings)
        return len(pattern.steps) == 1 or pattern.links[:-1] == (PAIRED,)

    def _has_any(
        self, fields: Sequence[Field], terms: Sequence[str], allows_bare: bool = False
    ) -> Flags:
        """Flag the documents with any of the terms. `fields[1]` is that of titles and names."""
        has_any = np.zeros(self._snapshot.max_doc, bool)
        for field in fields[: 1 + self._terms.searches_headings]:
            found = [self._find(field, term, allows_bare) for term in terms]
            has_any[self._snapshot.inverted.read(found).documents] = True
        return has_any

    def _find(self, field: Field, term: str, allows_bare: bool) -> PostingRanges:
        keys = keys_of(term, folds_accents=True)
        if not allows_bare:
            keys = [key._replace(bare=key.exact) for key in keys]
        return self._finder.find(field, keys)


def _pairs(pattern: Pattern) -> Iterator[tuple[PatternStep, PatternStep]]:
    both = zip(pairwise(pattern.steps), pattern.links, strict=False)
    return (pair for pair, link in both if link == PAIRED)


def _term(steps: Sequence[PatternStep]) -> str:
    return " ".join(AS_TYPED * (not step.is_loose) + step.spellings[0] for step in steps)
