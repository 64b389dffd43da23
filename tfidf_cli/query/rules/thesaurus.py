"""Listed abbreviations and synonyms: the built-in ones, and the user's own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import fold, fold_all, has_accents, initials
from tfidf_cli.analysis.syllables import may_be_syllable
from tfidf_cli.analysis.synonyms import parse_rules
from tfidf_cli.query.clauses import KEPT, KEPT_BY_SHORT, Query, Reading, Reason
from tfidf_cli.query.forms import phrase_of

_LISTS = Path(__file__).parent.with_name("lists")

_Rule = tuple[Sequence[str], Sequence[str]]


class _ListedForm(NamedTuple):
    form: str
    others: Sequence[str]
    reason: Reason
    is_short: bool = False


class Thesaurus:
    def __init__(self, user_rules: Sequence[_Rule]) -> None:
        self._entries: defaultdict[str, list[_ListedForm]] = defaultdict(list)
        # Keyed by the first two syllables, folded. The user's come first, and so give the reason.
        entries = [*_synonyms(user_rules, Reason.USER_SYNONYM), *_built_in()]
        for key, entry in zip(fold_all([e.form for e in entries]), entries, strict=True):
            self._entries[" ".join(SYLLABLE.findall(key)[:2])].append(entry)
        self._firsts = {key.partition(" ")[0] for key in self._entries}

    def readings(self, query: Query, is_phrase: bool) -> Iterator[Reading]:
        """Yield the listed forms of a query's words. A phrase gets no built-in synonyms."""
        folded = list(map(fold, query.terms.syllables))
        for start, first in enumerate(folded):
            if first not in self._firsts:
                continue
            for key in dict.fromkeys([first, " ".join(folded[start : start + 2])]):
                if entries := self._entries.get(key):
                    if is_phrase:
                        entries = [entry for entry in entries if entry.reason != Reason.SYNONYM]
                    yield from self._readings_at(query, start, entries)

    def knows(self, syllable: str) -> bool:
        return fold(syllable) in self._entries

    def _readings_at(
        self, query: Query, start: int, entries: list[_ListedForm]
    ) -> Iterator[Reading]:
        by_stop = defaultdict(list)
        for entry in entries:
            if _is_typed(query, start, entry):
                by_stop[start + len(phrase_of(entry.form).syllables)].append(entry)
        for stop, matched in by_stop.items():
            forms = [entry.form for entry in matched]
            # In a document, `THA` cannot be told from the syllable `tha`.
            forms += [
                other
                for entry in matched
                for other in entry.others
                if entry.reason != Reason.ABBREVIATION or not may_be_syllable(other)
            ]
            kept = KEPT_BY_SHORT if matched[0].is_short else KEPT
            yield Reading(start, stop, list(dict.fromkeys(forms)), matched[0].reason, kept)


@lru_cache(maxsize=2)
def thesaurus_with(user_rules: tuple[_Rule, ...]) -> Thesaurus:
    return Thesaurus(user_rules)


def is_in_capitals(query: Query, place: int) -> bool:
    """Whether a syllable stands out by its capitals, as it does not with Caps Lock on."""
    text, (start, stop) = query.scored_text, query.syllable_spans[place]
    is_alone = len(query.syllable_spans) == 1
    return stop - start > 1 and text[start:stop].isupper() and (is_alone or not text.isupper())


def _is_typed(query: Query, start: int, entry: _ListedForm) -> bool:
    phrase = phrase_of(entry.form)
    listed, must_pair = phrase.syllables, phrase.paired
    typed = query.terms.syllables[start : start + len(listed)]
    paired = query.terms.paired[start : start + len(listed)]
    if len(typed) < len(listed) or not all(compress(paired, must_pair)):
        return False
    if entry.is_short and len(listed) == 1:
        is_plain = may_be_syllable(typed[0]) and not is_in_capitals(query, start)
        return not is_plain and ("đ" not in typed[0] or "đ" in entry.form)
    return all(
        syllable == other or (not has_accents(syllable) and fold(syllable) == fold(other))
        for syllable, other in zip(typed, listed, strict=True)
    )


def _synonyms(rules: Iterable[_Rule], reason: Reason) -> list[_ListedForm]:
    return [_ListedForm(form, others, reason) for forms, others in rules for form in forms]


@cache
def _built_in() -> list[_ListedForm]:
    entries = []
    for line in (_LISTS / "abbreviations.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            long, _, given = line.partition(" = ")
            shorts = given.split(", ") if given else [initials(long.split())]
            shorts += [short.replace("đ", "d") for short in shorts if "đ" in short]
            entries += [
                _ListedForm(short, [*shorts, long], Reason.ABBREVIATION, True) for short in shorts
            ]
            # Two letters stand for too many things to be looked for unasked.
            sought = [short for short in shorts if len(short) > 2]
            entries.append(_ListedForm(long, sought, Reason.ABBREVIATION))
    synonyms = parse_rules((_LISTS / "synonyms.txt").read_text("utf-8"), "synonyms.txt")
    return entries + _synonyms(synonyms, Reason.SYNONYM)
