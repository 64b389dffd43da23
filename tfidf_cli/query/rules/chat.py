"""The spellings of text messages, such as `dc ko` for `được không`."""

import re
from collections.abc import Iterator, Sequence

from tfidf_cli.analysis.spelling import has_accents, unaccent
from tfidf_cli.query.clauses import Query, Reading, Reason
from tfidf_cli.query.rules.likelihood import PairModel

_ANYWHERE = ""
_DUOC = r"\b(?:co|ko|khong|se|chi|moi|da) dc\b|\bdc (?:ko?|khong|bn|bao|may|gi|j)\b"
# Each spelling's full form, and a pattern that the unaccented query must match. Elsewhere `dc`
# may be a current, and `bn` a patient.
_SPELLINGS = {
    "ko": ("không", _ANYWHERE),
    "ntn": ("như thế nào", _ANYWHERE),
    "trc": ("trước", _ANYWHERE),
    "bnhieu": ("bao nhiêu", _ANYWHERE),
    "dc": ("được", _DUOC),
    "đc": ("được", _DUOC),
    "k": ("không", r"\b(?:duoc|dc|phai|dung|hay) k\W*$"),
    "j": ("gì", r"\b(?:la|nhung|cai|lam|can|duoc|dc) j\b"),
    "bn": (
        "bao nhiêu",
        r"\b(?:la|duoc|dc) bn\b|\bbn (?:gio|ngay|tuan|thang|tuoi|lan|%|(?:nam|tien)\W*$)",
    ),
}


def chat_corrections(model: PairModel, query: Query, _: Sequence[Reading]) -> Iterator[Reading]:
    """Spell out chat words, unless a document has one beside the same neighbour: `đảo ko tao`."""
    syllables = query.terms.syllables
    if _SPELLINGS.keys().isdisjoint(syllables):
        return
    plain = unaccent(query.scored_text.lower())
    for place, typed in enumerate(syllables):
        if typed in _SPELLINGS and _is_word(query, place):
            in_full, context = _SPELLINGS[typed]
            if re.search(context, plain) and not _is_attested(query, place, model):
                spelled = in_full if any(map(has_accents, syllables)) else unaccent(in_full)
                yield Reading(place, place + 1, [spelled], Reason.CHAT, 0.0)


def _is_word(query: Query, place: int) -> bool:
    """Whether a syllable is in lower case, and no part of a code or an address."""
    start, _ = query.syllable_spans[place]
    before, rest = query.scored_text[:start][-1:], query.scored_text[start:].split()[0]
    return not before.strip() and rest.rstrip("?!.,") == query.terms.syllables[place]


def _is_attested(query: Query, place: int, model: PairModel) -> bool:
    before, after = query.neighbours(place)
    syllable, paired = query.terms.syllables[place], query.terms.paired
    return model.sides_seen(before * paired[place - 1], [syllable], after * paired[place]) > 0
