"""Which documents a query's required and excluded clauses admit.

Postings hold no positions. A phrase's syllables and pairs narrow down the documents, and the
stored text of those that rank high enough confirms it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Flags, Ints
from tfidf_cli.query.clauses import Condition, Occur
from tfidf_cli.query.families import AS_TYPED, Family, TermSet
from tfidf_cli.search.matching import Matcher
from tfidf_cli.search.patterns import Pattern, phrase_pattern
from tfidf_cli.search.phrases import has_any
from tfidf_cli.store.inverted import NEVER
from tfidf_cli.store.postings import OPENING, PAIRS, SYLLABLES, TITLE_PAIRS, WORDS, Field
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text.analyzer import Terms


class _Condition(NamedTuple):
    patterns: list[Pattern]  # any of them satisfies it
    must_hold: bool
    may_hold: Flags  # by document, as far as postings tell
    is_unsure: Flags  # where only the text can tell


class Filter:
    def __init__(
        self,
        snapshot: Snapshot,
        matcher: Matcher,
        conditions: Sequence[Condition],
        terms: TermSet,
        scope: Flags | None,
    ) -> None:
        self._snapshot, self._matcher, self._terms = snapshot, matcher, terms
        self.scope = scope
        self._conditions = list(map(self._condition, conditions))
        self.required = [p for each in self._conditions if each.must_hold for p in each.patterns]
        # Then `possible` says all, and only documents with a term of the query can be hits.
        self.only_narrows = not any(
            own.must_hold or own.is_unsure.any() for own in self._conditions
        )
        self.possible: Flags = snapshot.live if scope is None else scope
        for condition in self._conditions:
            if condition.must_hold:
                self.possible = self.possible & condition.may_hold
            else:
                self.possible = self.possible & (~condition.may_hold | condition.is_unsure)

    def admits(self, documents: Ints) -> Flags:
        admitted: Flags = self.possible[documents]
        for condition in self._conditions:
            unsure = (admitted & condition.is_unsure[documents]).nonzero()[0]
            holds = self._holds(condition.patterns, documents[unsure])
            admitted[unsure] = holds == condition.must_hold
        return admitted

    def objection(self, document: int) -> str | None:
        """Why a document is not admitted."""
        number = np.array([document])
        for patterns, must_hold, may_hold, is_unsure in self._conditions:
            holds = self._holds(patterns, number)[0] if is_unsure[document] else may_hold[document]
            if holds != must_hold:
                text = " ".join(patterns[0].syllables)
                return (
                    f"it lacks the required '{text}'"
                    if must_hold
                    else f"it has the excluded '{text}'"
                )
        return None if self.admits(number)[0] else "it is outside --in or --where"

    def _condition(self, condition: Condition) -> _Condition:
        is_mixed = self._terms.folds_accents
        patterns = list(
            dict.fromkeys(
                phrase_pattern(own, is_mixed, condition.as_typed) for own in condition.alternatives
            )
        )
        may_hold, is_sure = np.zeros((2, self._snapshot.max_doc), bool)
        for pattern in patterns:
            may_hold |= (own := self._may_hold(pattern))
            if own.any():
                is_sure |= own & self._is_sure(pattern)
        for documents in condition.named:
            may_hold[documents] = is_sure[documents] = True
        return _Condition(patterns, condition.occur is Occur.MUST, may_hold, may_hold & ~is_sure)

    def _may_hold(self, pattern: Pattern) -> Flags:
        """The documents that have all of its pairs, and its syllables that are in no pair."""
        pairs = Terms(list(pattern.syllables), list(pattern.paired), []).pairs()
        alone = set(pattern.syllables).difference(" ".join(pairs).split())
        may_hold = self._snapshot.live.copy()
        for terms, body, heading in ((alone, SYLLABLES, OPENING), (pairs, PAIRS, TITLE_PAIRS)):
            fields = (body, heading) if self._terms.searches_headings else (body,)
            for term in set(terms):
                may_hold &= self._has_term(fields, term, pattern)
        return may_hold

    def _is_sure(self, pattern: Pattern) -> Flags | bool:
        """Postings settle one syllable, one pair, and whatever a document has as one word."""
        first, *others = pattern.syllables
        if pattern.has_whole_numbers and (
            first[0].isdigit() or pattern.syllables[-1][-1].isdigit()
        ):
            return not others and self._has_term((WORDS,), first, pattern)
        if not all(pattern.paired[: len(others)]):
            return False
        exact = pattern._replace(folds_accents=pattern.folds_accents and not pattern.as_typed)
        return len(others) < 2 or self._has_term((WORDS,), "_".join(pattern.syllables), exact)

    def _has_term(self, fields: Sequence[Field], term: str, pattern: Pattern) -> Flags:
        has_term = np.zeros(self._snapshot.max_doc, bool)
        term = " ".join(AS_TYPED * (own in pattern.as_typed) + own for own in term.split(" "))
        for field in fields:
            keys = Family("", (field,), folds_accents=pattern.folds_accents).keys(field, [term])
            for _, lists in self._snapshot.inverted.postings(
                field, keys.as_typed(), merge_below=NEVER
            ):
                has_term[lists.documents] = True
        return has_term

    def _holds(self, patterns: list[Pattern], documents: Ints) -> Flags:
        reads_headings = self._terms.searches_headings
        return has_any(self._snapshot, self._matcher, patterns, documents, reads_headings)
