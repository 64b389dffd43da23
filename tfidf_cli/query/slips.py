"""Mending slips: raw Telex or VNI keys, words run together, and wrong letters.

Each word that the index does not know gets candidates. The one that best fits between its
neighbours wins, by the index's own counts of syllables and pairs.
"""

import math
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from tfidf_cli.query.clauses import Query
from tfidf_cli.query.credibility import Evidence, Link, are_keys, is_misspelt, is_run_together
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import (
    MIXED_OPENING,
    MIXED_PAIRS,
    MIXED_SYLLABLES,
    MIXED_WORDS,
    as_typed,
)
from tfidf_cli.query.thesaurus import is_in_capitals
from tfidf_cli.text import typos
from tfidf_cli.text.spans import lowered
from tfidf_cli.text.spelling import has_accents, normalize, without_camel_case
from tfidf_cli.text.syllables import is_syllable, may_be_syllable

KEYS, JOINED, CAMEL_CASE = "raw Telex or VNI keys", "words run together", "CamelCase"
_UNCHANGED = ""
# How unlikely each kind of slip is, as a logarithm.
_COSTS = {
    KEYS: 0.0,
    JOINED: 1.0,
    typos.SWAPPED: 2.0,
    typos.DOUBLED: 2.0,
    typos.MISSING: 5.0,
    typos.WRONG_TONE: 3.0,
    CAMEL_CASE: 0.0,
    _UNCHANGED: 3.0,
}
_LONGEST, _LONGEST_SLIP, _MOST_WORDS = 60, 20, 100
_USUAL_SHARE = 1 / 2000  # of the documents; with no neighbour for it, a correction is this common
_PAIR_TRUST = 0.9
_TERMS_A_DOCUMENT = 100
_NAME_AND_NUMBER = re.compile(r"([^\W\d]{3,})(\d\w*)")  # `covid19`
_IN_A_CODE = re.compile(r"[@_\\/=#]|\w[.:]\w")


class Correction(NamedTuple):
    place: int
    syllables: list[str]
    reason: str


class Mender:
    def __init__(self, whole: Dictionary, in_scope: Dictionary) -> None:
        """What any document knows is left alone. Only those in scope offer corrections."""
        self._whole, self._dictionary = whole, in_scope

    def unknown(self, queries: Sequence[Query]) -> list[list[int]]:
        """The places of each query's syllables that no text and no file's name has."""
        syllables = {syllable for query in queries for syllable in query.terms.syllables}
        for family in (MIXED_SYLLABLES, MIXED_OPENING):
            counts = self._whole.counts(family, syllables)
            syllables = {syllable for syllable in syllables if not counts[syllable]}
        return [
            [place for place, own in enumerate(query.terms.syllables) if own in syllables]
            for query in queries
        ]

    def corrections(
        self, queries: Sequence[Query], unknown: Sequence[list[int]]
    ) -> list[list[Correction]]:
        offers = [
            _candidates(q, own[:_MOST_WORDS]) for q, own in zip(queries, unknown, strict=True)
        ]
        wanted = [s for own in offers for group in own.values() for c in group for s in c.syllables]
        wanted += [syllable for query in queries for syllable in query.terms.syllables]
        counts = self._dictionary.counts(MIXED_SYLLABLES, wanted)
        choices = [
            [(group, _neighbours(query, place, own)) for place, group in own.items() if group]
            for query, own in zip(queries, (_known(own, counts) for own in offers), strict=True)
        ]
        asked = [
            f"{first} {second}"
            for own in choices
            for group, (before, after) in own
            for candidate in group
            for first, second in pairwise([*before, *candidate.syllables, *after])
        ]
        pairs = self._dictionary.counts(MIXED_PAIRS, [*asked, *map(as_typed, asked)])
        words = self._dictionary.counts(
            MIXED_WORDS, (p.replace(" ", "_") for p in asked if pairs[p])
        )
        total = _TERMS_A_DOCUMENT * self._dictionary.snapshot.num_names
        judge = _Judge(counts, pairs, words, total)
        return [
            list(filter(None, (judge.best(query, group, *around) for group, around in own)))
            for query, own in zip(queries, choices, strict=True)
        ]


def _candidates(query: Query, unknown: list[int]) -> dict[int, list[Correction]]:
    syllables = query.terms.syllables
    typed = [lowered(query.written(place, place + 1)) for place in range(len(syllables))]
    keyed = {
        place: meant
        for place, own in enumerate(typed)
        if (meant := typos.from_keys(own))
        and is_syllable(meant)
        and not is_in_capitals(query, place)
    }
    doubtful = [place for place in unknown if not _is_code(query, place, place in keyed)]
    offers = {}
    if _is_raw(syllables, keyed, doubtful):
        for place, meant in keyed.items():
            as_typed = Correction(place, [syllables[place]], _UNCHANGED)
            offers[place] = [Correction(place, [meant], KEYS), as_typed]
    for place in doubtful:
        if place not in offers:
            offers[place] = list(_mendings(place, typed[place], keyed.get(place)))
            parts = lowered(without_camel_case(query.written(place, place + 1))).split()
            if len(parts) > 1 and min(map(len, parts)) > 1:
                offers[place].append(Correction(place, list(map(normalize, parts)), CAMEL_CASE))
    for place in unknown:
        if numbered := _NAME_AND_NUMBER.fullmatch(syllables[place]):
            parts = list(map(normalize, numbered.groups()))
            offers.setdefault(place, []).append(Correction(place, parts, JOINED))
    return offers


def _is_raw(syllables: list[str], keyed: Mapping[int, object], unknown: Container[int]) -> bool:
    """Whether the keyboard was plainly off: there are no accents, and much reads as keys."""
    sure = sum(place in unknown for place in keyed)
    is_plain = sure > 1 or (sure == 1 and 2 * len(keyed) > len(syllables) > 2)
    return is_plain and not any(map(has_accents, syllables))


def _is_code(query: Query, place: int, reads_as_keys: bool) -> bool:
    syllable, (start, stop) = query.terms.syllables[place], query.syllable_spans[place]
    before, after = query.scored_text[:start].split(" ")[-1], query.scored_text[stop:].split(" ")[0]
    return (
        len(syllable) > _LONGEST
        or is_in_capitals(query, place)
        or not (syllable.isalpha() or reads_as_keys)
        or (not reads_as_keys and bool(_IN_A_CODE.search(before + syllable + after)))
    )


def _mendings(place: int, typed: str, keyed: str | None) -> Iterator[Correction]:
    if keyed:
        yield Correction(place, [keyed], KEYS)
    if not typed.isalpha():
        return
    if len(typed) <= _LONGEST_SLIP:
        for reason, word in typos.unslipped(typed):
            if word.isascii() or is_syllable(word):
                yield Correction(place, [normalize(word)], reason)
    yield from (Correction(place, parts, JOINED) for parts in typos.splits(typed, may_be_syllable))


def _known(
    offers: dict[int, list[Correction]], counts: Mapping[str, int]
) -> dict[int, list[Correction]]:
    return {
        place: [
            own
            for own in group
            if own.reason == CAMEL_CASE or all(map(counts.__getitem__, own.syllables))
        ]
        for place, group in sorted(offers.items())
    }


def _neighbours(
    query: Query, place: int, offers: dict[int, list[Correction]]
) -> tuple[list[str], list[str]]:
    """The syllable on each side, if there is one, in its own likeliest reading."""
    syllables, paired, _ = query.terms

    def likeliest(at: int) -> list[str]:
        return offers[at][0].syllables if offers.get(at) else [syllables[at]]

    before = likeliest(place - 1)[-1:] if place and paired[place - 1] else []
    return before, likeliest(place + 1)[:1] if paired[place] else []


class _Judge(NamedTuple):
    counts: Mapping[str, int]
    pairs: Mapping[str, int]
    words: Mapping[str, int]  # of the pairs that are held
    total: int

    def best(
        self, query: Query, group: list[Correction], before: list[str], after: list[str]
    ) -> Correction | None:
        best = max(
            (own for own in group if self._is_credible(query, own, before, after)),
            key=lambda own: self._fit(before, own.syllables + after) - _COSTS[own.reason],
            default=None,
        )
        return best if best and best.reason != _UNCHANGED else None

    def _fit(self, before: list[str], syllables: list[str]) -> float:
        """The logarithm of their chance under a bigram model."""
        fit = 0.0
        for previous, syllable in pairwise([*(before or [""]), *syllables]):
            chance = (self.counts[syllable] + 1) / self.total
            if previous and self.counts[previous]:
                together = self.pairs[f"{previous} {syllable}"] / self.counts[previous]
                chance = _PAIR_TRUST * together + (1 - _PAIR_TRUST) * chance
            fit += math.log(chance)
        return fit

    def _is_credible(
        self, query: Query, candidate: Correction, before: list[str], after: list[str]
    ) -> bool:
        place, syllables, reason = candidate
        if reason in (_UNCHANGED, CAMEL_CASE):
            return True
        typed = query.written(place, place + 1)
        usual = max(self.total * _USUAL_SHARE // _TERMS_A_DOCUMENT, 1)

        def links(run: list[str], is_exact: bool = False) -> list[Link]:
            return [
                Link(
                    self.pairs[as_typed(pair) if is_exact else pair],
                    self.words.get(pair.replace(" ", "_"), 0) >= usual,
                )
                for pair in map(" ".join, pairwise(run))
            ]

        evidence = Evidence(
            lowered(typed),
            syllables,
            is_name=place > 0 and typed.istitle(),
            is_usual=self.counts[syllables[0]] >= usual,
            # Whoever types accents would have typed these too.
            inner=links(syllables, is_exact=not query.scored_text.isascii()),
            outer=links([*before, syllables[0]]) + links([syllables[-1], *after]),
        )
        if reason == KEYS:
            return are_keys(evidence, query.scored_text)
        return is_run_together(evidence) if reason == JOINED else is_misspelt(evidence)
