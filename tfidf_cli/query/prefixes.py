"""`word*`: the syllables of the index that start in one way."""

import re
from collections import defaultdict
from functools import cache

from tfidf_cli import limits
from tfidf_cli.query.clauses import Expansion, Query, Reading
from tfidf_cli.query.dictionary import Dictionary, united
from tfidf_cli.query.families import EXACT_OPENING, EXACT_SYLLABLES
from tfidf_cli.text.spans import lowered
from tfidf_cli.text.spelling import has_accents, unaccent

PREFIX = "prefix"
_WEIGHT = 1.5  # about what a syllable earns in all its families


def prefix_expansion(dictionary: Dictionary, query: Query, place: int) -> Expansion:
    prefix, typed = query.terms.syllables[place], lowered(query.written(place, place + 1))
    if has_accents(prefix):  # `hoà*` starts `hoàn`, although it is `hòa` alone
        start = f"(?:{re.escape(prefix)}|{re.escape(typed)})"
    else:
        start = "".join(f"[{_accentings()[letter] or letter}]" for letter in typed)
    stored = dictionary.matching(rf"{start}[^\W_]*")
    in_text, in_names = (dictionary.counts(own, stored) for own in (EXACT_SYLLABLES, EXACT_OPENING))
    counts = {own: count for own in stored if (count := in_text[own] or in_names[own])}
    forms = sorted(counts, key=lambda own: (-counts[own], own))[: limits.PREFIX_FORMS]
    reason = PREFIX
    if len(counts) > len(forms):
        reason += f", cut to the limit: the commonest {len(forms):,} of {len(counts):,} words"
    found = [dictionary.lists(family, forms) for family in (EXACT_SYLLABLES, EXACT_OPENING)]
    lists = [united([own[form] for own in found if form in own]) for form in forms]
    reading = Reading(place, place + 1, forms, reason, 0.0)
    return Expansion(f"{typed}*", reading, _WEIGHT, *united(lists), [own[0] for own in lists])


@cache
def _accentings() -> dict[str, str]:
    """Each Latin letter, with all its accented forms."""
    letters = defaultdict[str, str](str)
    for letter in map(chr, [*range(ord("a"), ord("ư") + 1), *range(ord("ạ"), ord("ỹ") + 1)]):
        if letter.islower():
            letters[unaccent(letter)] += letter
    return letters
