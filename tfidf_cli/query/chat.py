"""The spellings of text messages, such as `dc ko` for `được không`."""

import re
from collections.abc import Iterator

from tfidf_cli.query.clauses import Query
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import MIXED_PAIRS
from tfidf_cli.query.slips import Correction

CHAT = "chat spelling"
_IN_FULL = {
    "ko": "không",
    "ntn": "như thế nào",
    "đc": "được",
    "dc": "được",
    "j": "gì",
    "bn": "bao nhiêu",
}
# These also mean other things, as `bn` does a patient. Each needs such neighbours, or more chat.
_CONTEXTS = {
    "dc": r"\S dc \S",
    "j": r"\b(?:là|la|những|nhung|cái|cai|làm|lam|cần|can) j\b",
    "bn": r"\b(?:là|la) bn\b|\bbn (?:giờ|ngày|tuần|tháng|năm|tuổi|lần|tiền|%)",
}


def chat_corrections(query: Query, dictionary: Dictionary) -> list[Correction]:
    """A word stays if some document has it beside the same neighbour, as in `động cơ dc`."""
    syllables = query.terms.syllables
    if _IN_FULL.keys().isdisjoint(syllables):
        return []
    places = [at for at, own in enumerate(syllables) if own in _IN_FULL and _is_word(query, at)]
    corrections = []
    for place in places:
        typed, pairs = syllables[place], list(_pairs_around(query, place))
        is_chat = len(places) > 1 or re.search(_CONTEXTS.get(typed, ""), query.scored_text)
        if is_chat and not any(map(dictionary.counts(MIXED_PAIRS, pairs).get, pairs)):
            corrections.append(Correction(place, _IN_FULL[typed].split(), CHAT))
    return corrections


def _is_word(query: Query, place: int) -> bool:
    """It is in lower case, and no part of a code or an address."""
    start, _ = query.syllable_spans[place]
    before, rest = query.scored_text[:start][-1:], query.scored_text[start:].split()[0]
    return not before.strip() and rest.rstrip("?!.,") == query.terms.syllables[place]


def _pairs_around(query: Query, place: int) -> Iterator[str]:
    syllables, paired, _ = query.terms
    for first in range(max(place - 1, 0), min(place + 1, len(syllables) - 1)):
        if paired[first]:
            yield f"{syllables[first]} {syllables[first + 1]}"
