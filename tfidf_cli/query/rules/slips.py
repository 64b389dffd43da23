"""Mending slips: raw Telex or VNI keys, words run together, and wrong letters.

Each word that the index does not know gets candidates. The one that best fits between its
neighbours wins, by the index's own counts of syllables and pairs.
"""

import re
import string
import unicodedata
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from tfidf_cli.analysis import typos
from tfidf_cli.analysis.offsets import lowered
from tfidf_cli.analysis.spelling import TONES, bare, has_accents, normalize, without_camel_case
from tfidf_cli.analysis.syllables import is_syllable, may_be_syllable
from tfidf_cli.query.clauses import Query, Reading, Reason
from tfidf_cli.query.families import (
    MIXED_OPENING,
    MIXED_PAIRS,
    MIXED_SYLLABLES,
    MIXED_WORDS,
    as_typed,
)
from tfidf_cli.query.rules.likelihood import PairModel
from tfidf_cli.query.rules.thesaurus import is_in_capitals
from tfidf_cli.query.term_dictionary import Dictionary

# How unlikely each kind of slip is, as a logarithm. None is for keys that were meant as typed.
_COSTS = {
    Reason.KEYS: 0.0,
    Reason.JOINED: 1.0,
    Reason.SWAPPED: 2.0,
    Reason.DOUBLED: 2.0,
    Reason.MISSING: 5.0,
    Reason.WRONG_TONE: 3.0,
    Reason.CAMEL_CASE: 0.0,
    None: 3.0,
}
_LONGEST, _LONGEST_SLIP, _MOST_WORDS = 60, 20, 100
_USUAL_SHARE = 1 / 2000  # of the documents; with no neighbour for it, a correction is this common
_NAME_AND_NUMBER = re.compile(r"([^\W\d]{3,})(\d\w*)")  # `covid19`
_IN_A_CODE = re.compile(r"[@_\\/=#]|\w[.:]\w")
_SHORT_WORD = 4  # letters; nearly any such word can be read as two syllables
_LONG_WORD = 10  # letters; no other word is one slip from such a one
_MOST_PARTS_OF_A_NAME = 5  # syllables that a foreign one may seem to have
_WELL_ATTESTED = 5  # documents
_FEW_KEYS = 3  # signs of raw keys that a query may have by chance
# What raw keys have, and English words seldom do.
_PLAINLY_KEYS = re.compile(r"[jw]|[a-z]\d|aa|dd|[^a ]f\b|(?:ee|oo)[a-z]{0,3}[fjrsx]|[^aeiou ]x")
_NEVER_SPELLED = re.compile("ng[ei]")  # it sounds right, but is always `ngh`


class _Candidate(NamedTuple):
    place: int
    syllables: list[str]
    reason: Reason | None


class Mender(NamedTuple):
    """The rule that corrects words that no document has, from the documents in scope."""

    whole: Dictionary
    model: PairModel
    is_listed: Callable[[str], bool]  # as an abbreviation or a synonym

    def __call__(self, query: Query, _: Sequence[Reading]) -> Iterator[Reading]:
        unknown = [
            place
            for place, syllable in enumerate(query.terms.syllables)
            if not (
                self.whole.has(MIXED_SYLLABLES, syllable)
                or self.whole.has(MIXED_OPENING, syllable)
                or place in query.prefixes
                or self.is_listed(syllable)
            )
        ]
        if not unknown:
            return
        offers = {
            place: list(filter(self._is_known, candidates))
            for place, candidates in sorted(_candidates(query, unknown[:_MOST_WORDS]).items())
        }
        for place, candidates in offers.items():
            best = self._best(query, candidates, *_neighbours(query, place, offers))
            if best and best.reason:
                yield Reading(place, place + 1, [" ".join(best.syllables)], best.reason, 0.0)

    def _is_known(self, candidate: _Candidate) -> bool:
        is_camel_case = candidate.reason is Reason.CAMEL_CASE
        return is_camel_case or all(map(self.model.count, candidate.syllables))

    def _best(
        self, query: Query, candidates: list[_Candidate], before: list[str], after: list[str]
    ) -> _Candidate | None:
        return max(
            (offer for offer in candidates if self._is_credible(query, offer, before, after)),
            key=lambda offer: self.model.fit(before, offer.syllables, after) - _COSTS[offer.reason],
            default=None,
        )

    def _is_credible(
        self, query: Query, candidate: _Candidate, before: list[str], after: list[str]
    ) -> bool:
        place, syllables, reason = candidate
        if reason in (None, Reason.CAMEL_CASE):
            return True
        typed, count = query.written(place, place + 1), self.model.dictionary.count
        usual = max(int(self.model.size * _USUAL_SHARE), 1)

        def links(run: list[str], is_exact: bool = False) -> list[_PairEvidence]:
            return [
                _PairEvidence(
                    count(MIXED_PAIRS, as_typed(pair) if is_exact else pair),
                    count(MIXED_PAIRS, pair) > 0
                    and count(MIXED_WORDS, pair.replace(" ", "_")) >= usual,
                )
                for pair in map(" ".join, pairwise(run))
            ]

        evidence = _SlipEvidence(
            lowered(typed),
            syllables,
            is_name=place > 0 and typed.istitle(),
            is_usual=self.model.count(syllables[0]) >= usual,
            # Whoever types accents would have typed these too.
            inner=links(syllables, is_exact=not query.scored_text.isascii()),
            outer=links([*before, syllables[0]]) + links([syllables[-1], *after]),
        )
        if reason is Reason.KEYS:
            return _are_keys(evidence, query.scored_text)
        return _is_run_together(evidence) if reason is Reason.JOINED else _is_misspelt(evidence)


def _candidates(query: Query, unknown: list[int]) -> dict[int, list[_Candidate]]:
    syllables = query.terms.syllables
    typed = [lowered(query.written(place, place + 1)) for place in range(len(syllables))]
    keyed = {
        place: meant
        for place, keys in enumerate(typed)
        if (meant := typos.from_keys(keys))
        and is_syllable(meant)
        and not is_in_capitals(query, place)
    }
    doubtful = [place for place in unknown if not _is_code(query, place, place in keyed)]
    offers = {}
    if _is_raw(syllables, keyed, doubtful):
        for place, meant in keyed.items():
            unchanged = _Candidate(place, [syllables[place]], None)
            offers[place] = [_Candidate(place, [meant], Reason.KEYS), unchanged]
    for place in doubtful:
        if place not in offers:
            offers[place] = list(_mendings(place, typed[place], keyed.get(place)))
            parts = lowered(without_camel_case(query.written(place, place + 1))).split()
            if len(parts) > 1 and min(map(len, parts)) > 1:
                parts = list(map(normalize, parts))
                offers[place].append(_Candidate(place, parts, Reason.CAMEL_CASE))
    for place in unknown:
        if numbered := _NAME_AND_NUMBER.fullmatch(syllables[place]):
            parts = list(map(normalize, numbered.groups()))
            offers.setdefault(place, []).append(_Candidate(place, parts, Reason.JOINED))
    return offers


def _is_raw(syllables: list[str], keyed: Mapping[int, object], unknown: Container[int]) -> bool:
    """Whether Vietnamese input was plainly off: there are no accents, and much reads as keys."""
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


def _mendings(place: int, typed: str, keyed: str | None) -> Iterator[_Candidate]:
    if keyed:
        yield _Candidate(place, [keyed], Reason.KEYS)
    if not typed.isalpha():
        return
    if len(typed) <= _LONGEST_SLIP:
        for reason, word in _unslipped(typed):
            if word.isascii() or is_syllable(word):
                yield _Candidate(place, [normalize(word)], reason)
    yield from (
        _Candidate(place, parts, Reason.JOINED) for parts in typos.splits(typed, may_be_syllable)
    )


def _unslipped(word: str) -> Iterator[tuple[Reason, str]]:
    """Each slip that could have made a word, and the word meant, whose tone may be misplaced."""
    letters = string.ascii_lowercase + ("" if word.isascii() else "ăâđêôơư")
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        if len(tail) > 1 and tail[0] == tail[1]:
            yield Reason.DOUBLED, head + tail[1:]
        elif len(tail) > 1:
            yield Reason.SWAPPED, head + tail[1] + tail[0] + tail[2:]
        for letter in letters if len(word) > 1 else ():
            yield Reason.MISSING, head + letter + tail
    letters = unicodedata.normalize("NFD", word)
    for tone in TONES if re.search(f"[{TONES}]", letters) else ():
        yield Reason.WRONG_TONE, unicodedata.normalize("NFC", re.sub(f"[{TONES}]", tone, letters))


def _neighbours(
    query: Query, place: int, offers: dict[int, list[_Candidate]]
) -> tuple[list[str], list[str]]:
    """The syllable on each side, if there is one, in its own likeliest reading."""
    syllables, paired = query.terms.syllables, query.terms.paired

    def likeliest(at: int) -> list[str]:
        return offers[at][0].syllables if offers.get(at) else [syllables[at]]

    before = likeliest(place - 1)[-1:] if place and paired[place - 1] else []
    return before, likeliest(place + 1)[:1] if paired[place] else []


class _PairEvidence(NamedTuple):
    """Two syllables in a row, of which at least one is a correction's."""

    df: int
    is_word: bool  # they are a compound that is usual in the index


class _SlipEvidence(NamedTuple):
    """What is known of one correction."""

    typed: str  # in lower case
    syllables: list[str]  # what it would become
    is_name: bool  # it has a capital, and does not open the query
    is_usual: bool  # many documents have its first syllable
    inner: list[_PairEvidence]  # between its syllables
    outer: list[_PairEvidence]  # to the query's words on each side

    @property
    def fits_beside(self) -> bool:
        return any(link.df for link in self.outer)

    @property
    def is_plain_from_neighbours(self) -> bool:
        """Whether the correction pairs with both neighbours, or makes a compound with one."""
        is_between = sum(link.df > 0 for link in self.outer) > 1
        return is_between or any(link.is_word for link in self.outer)

    @property
    def looks_meant(self) -> bool:
        return may_be_syllable(self.typed) and not _NEVER_SPELLED.match(bare(self.typed))


def _are_keys(evidence: _SlipEvidence, query_text: str) -> bool:
    """Whether a word is raw Telex or VNI keys, and not English such as `cars` or `queen`."""
    typed = evidence.typed
    if len(_PLAINLY_KEYS.findall(query_text.lower())) > _FEW_KEYS:
        return True
    if evidence.looks_meant or evidence.is_plain_from_neighbours or has_accents(typed):
        return _is_misspelt(evidence)
    if _PLAINLY_KEYS.search(typed):
        is_long_enough = typed.isalpha() or len(typed) >= _SHORT_WORD
        return evidence.fits_beside or (is_long_enough and not evidence.is_name)
    return evidence.fits_beside and len(typed) >= _SHORT_WORD and not evidence.is_name


def _is_misspelt(evidence: _SlipEvidence) -> bool:
    """Whether to believe in a wrong tone, or in a swapped, doubled or missing letter."""
    typed, (meant,) = evidence.typed, evidence.syllables
    if evidence.looks_meant:
        is_between = sum(link.df > 0 for link in evidence.outer) > 1
        is_compound = any(link.is_word and link.df >= _WELL_ATTESTED for link in evidence.outer)
        return (is_between or is_compound) and not evidence.is_name
    if evidence.is_plain_from_neighbours or has_accents(typed):
        return True
    if len(typed) < (_LONG_WORD if evidence.is_name else _SHORT_WORD):
        return False
    # `field` is no slip for `fields`, nor `moore` for `more`.
    is_another_word = typed in meant or re.search("ee|oo", typed)
    is_plain_alone = len(typed) > _SHORT_WORD and evidence.is_usual and not is_another_word
    return evidence.fits_beside or is_plain_alone


def _is_run_together(evidence: _SlipEvidence) -> bool:
    """Whether words were run together. A foreign name may also split into known pairs."""
    typed, syllables, inner = evidence.typed, evidence.syllables, evidence.inner
    attested, compounds = sum(link.df > 0 for link in inner), sum(link.is_word for link in inner)
    accented = [
        syllable for syllable in syllables if has_accents(syllable) and is_syllable(syllable)
    ]
    foreign = [syllable for syllable in syllables if not may_be_syllable(syllable)]
    if is_syllable(typed):
        return False
    if len(syllables) == 2 and foreign and (len(foreign[0]) >= _SHORT_WORD or not typed.isalpha()):
        return bool(attested or accented)  # `covid19`, `steroidgây`
    if len(syllables) > _MOST_PARTS_OF_A_NAME:
        return 3 * attested > 2 * len(inner) and compounds > 1
    has_lone_letter = any(len(syllable) == 1 and syllable.isascii() for syllable in syllables)
    if accented and not (foreign or has_lone_letter):
        return len(accented) > 1 or attested == len(inner) or evidence.fits_beside
    if attested < len(inner) or len(typed) <= _SHORT_WORD:
        return False
    return 2 * compounds >= len(inner) or (evidence.fits_beside and len(inner) == 1)
