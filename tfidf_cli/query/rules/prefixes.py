"""`word*`: the syllables of the index that start in one way."""

import re
from collections import defaultdict
from functools import cache, partial

from tfidf_cli import limits
from tfidf_cli.analysis.offsets import lowered
from tfidf_cli.analysis.spelling import has_accents, unaccent
from tfidf_cli.query.clauses import Expansion, Query, Reading, Reason
from tfidf_cli.query.families import EXACT_OPENING, EXACT_SYLLABLES
from tfidf_cli.query.term_dictionary import Dictionary, united

_FAMILIES = (EXACT_SYLLABLES, EXACT_OPENING)
_WEIGHT = 1.5  # about what a syllable earns in all its families


def prefix_expansion(dictionary: Dictionary, query: Query, place: int) -> Expansion:
    prefix, typed = query.terms.syllables[place], lowered(query.written(place, place + 1))
    if has_accents(prefix):  # `hoà*` starts `hoàn`, although it is `hòa` alone
        start = f"(?:{re.escape(prefix)}|{re.escape(typed)})"
    else:
        start = "".join(f"[{_accentings()[letter] or letter}]" for letter in typed)
    stored = dictionary.matching(rf"{start}[^\W_]*")
    in_text, in_names = (partial(dictionary.count, family) for family in _FAMILIES)
    counts = {term: count for term in stored if (count := in_text(term) or in_names(term))}
    forms = sorted(counts, key=lambda term: (-counts[term], term))[: limits.PREFIX_FORMS]
    remark = ""
    if len(counts) > len(forms):
        remark = f"cut to the limit: the commonest {len(forms):,} of {len(counts):,} words"
    lists = [united([dictionary.postings(family, form) for family in _FAMILIES]) for form in forms]
    reading = Reading(place, place + 1, forms, Reason.PREFIX, 0.0, remark=remark)
    holders = [postings.documents for postings in lists]
    return Expansion(f"{typed}*", reading, _WEIGHT, *united(lists), holders)


@cache
def _accentings() -> dict[str, str]:
    """Each Latin letter, with all its accented forms."""
    letters = defaultdict[str, str](str)
    for letter in map(chr, [*range(ord("a"), ord("ư") + 1), *range(ord("ạ"), ord("ỹ") + 1)]):
        if letter.islower():
            letters[unaccent(letter)] += letter
    return letters
