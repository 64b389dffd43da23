"""A query for a model to read: with its accents, and its abbreviations spelled out."""

from itertools import pairwise

import numpy as np

from tfidf_cli.analysis.questions import accented_questions
from tfidf_cli.analysis.spelling import fold, has_accents
from tfidf_cli.arrays import Ints
from tfidf_cli.query.clauses import Query, Reason
from tfidf_cli.query.families import EXACT_SYLLABLES, Family
from tfidf_cli.query.rules.likelihood import PairModel, likeliest_path
from tfidf_cli.query.term_dictionary import Dictionary
from tfidf_cli.store.postings import PAIRS

_EXACT = EXACT_SYLLABLES, Family("pairs", (PAIRS,))
_SHORTENING = {Reason.ABBREVIATION, Reason.DEFINED, Reason.INITIALS, Reason.USER_SYNONYM}
_MOST_ACCENTINGS = 8
_FEW_ACCENTS = 1 / 3  # of its syllables; ordinary text has them on about four in five


def in_full_words(query: Query, dictionary: Dictionary, hits: Ints) -> str:
    """Spell out a query. `hits` are the best documents so far, which show what it is about."""
    syllables, spans = query.terms.syllables, query.syllable_spans
    words = [query.scored_text[start:stop] for start, stop in spans]
    if sum(map(has_accents, syllables)) < _FEW_ACCENTS * len(syllables):
        for place, accented in enumerate(_accented(syllables, dictionary, hits)):
            if accented != syllables[place] and len(accented) == len(words[place]):
                cases = zip(words[place], accented, strict=True)
                words[place] = "".join(new.upper() if old.isupper() else new for old, new in cases)
    for reading in (expansion.reading for expansion in query.expansions):
        long = max(reading.forms, key=lambda form: form.count(" "), default="")
        is_short = not _SHORTENING.isdisjoint([reading.reason, *reading.more_reasons])
        if is_short and reading.stop - reading.start == 1 and " " in long:
            words[reading.start] = long
    gaps = pairwise([0, *(edge for span in spans for edge in span), len(query.scored_text)])
    between = [query.scored_text[start:stop] for start, stop in list(gaps)[::2]]
    written = "".join(gap + word for gap, word in zip(between, [*words, ""], strict=True))
    return " ".join(written.split()).strip(" ,")


def _accented(syllables: list[str], dictionary: Dictionary, hits: Ints) -> list[str]:
    """Restore the likeliest accents, by a model of pairs that leans towards the hits."""
    in_hits = np.zeros(dictionary.snapshot.max_doc, bool)
    in_hits[hits] = True
    near = PairModel(dictionary.within(in_hits), len(hits), *_EXACT)
    anywhere = PairModel(dictionary, dictionary.snapshot.num_names, *_EXACT)
    asking = accented_questions(syllables)

    def choices(place: int, typed: str) -> list[str]:
        if has_accents(typed) or place in asking:
            return [typed if has_accents(typed) else asking[place]]
        held = list(filter(anywhere.count, dictionary.accentings(fold(typed))))
        held.sort(key=lambda spelling: (-near.count(spelling), -anywhere.count(spelling)))
        return held[:_MOST_ACCENTINGS] or [typed]

    return likeliest_path(
        [choices(place, typed) for place, typed in enumerate(syllables)],
        lambda *pair: near.chance(*pair) + anywhere.chance(*pair),
    )
