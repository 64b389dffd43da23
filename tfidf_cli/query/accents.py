"""A query for a model to read: with its accents, and its abbreviations spelled out."""

import math
from collections import defaultdict
from itertools import pairwise, product

import numpy as np

from tfidf_cli.arrays import Ints
from tfidf_cli.query.clauses import Query
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import EXACT_SYLLABLES, Family
from tfidf_cli.query.learning import DEFINED, INITIALS
from tfidf_cli.query.thesaurus import ABBREVIATION, OWN_SYNONYM
from tfidf_cli.store.postings import PAIRS
from tfidf_cli.text.questions import accented_questions
from tfidf_cli.text.spelling import fold, has_accents

_EXACT_PAIRS = Family("pairs", (PAIRS,))
_MOST_ACCENTINGS = 8
_FEW_ACCENTS = 1 / 3  # of its syllables; ordinary text has them on about four in five
_SYLLABLES_A_DOCUMENT = 100  # distinct ones, about; it turns a df into a chance
_OF_HITS, _OF_PAIRS, _OF_SYLLABLES = 0.45, 0.45, 0.1  # what each kind of evidence weighs


def in_full_words(query: Query, dictionary: Dictionary, hits: Ints) -> str:
    """`hits` are the best documents so far, which show what the query is about."""
    syllables, spans = query.terms.syllables, query.syllable_spans
    words = [query.scored_text[start:stop] for start, stop in spans]
    if sum(map(has_accents, syllables)) < _FEW_ACCENTS * len(syllables):
        for place, accented in enumerate(_accented(syllables, dictionary, hits)):
            if accented != syllables[place] and len(accented) == len(words[place]):
                cases = zip(words[place], accented, strict=True)
                words[place] = "".join(new.upper() if old.isupper() else new for old, new in cases)
    for _, (start, stop, forms, reason, _), *_ in query.expansions:
        long = max(forms, key=lambda form: form.count(" "), default="")
        is_short = any(own in reason for own in (ABBREVIATION, DEFINED, INITIALS, OWN_SYNONYM))
        if is_short and stop - start == 1 and " " in long:
            words[start] = long
    gaps = pairwise([0, *(edge for span in spans for edge in span), len(query.scored_text)])
    between = [query.scored_text[start:stop] for start, stop in list(gaps)[::2]]
    written = "".join(gap + word for gap, word in zip(between, [*words, ""], strict=True))
    return " ".join(written.split()).strip(" ,")


def _accented(syllables: list[str], dictionary: Dictionary, hits: Ints) -> list[str]:
    """The likeliest accents, by a model of pairs that leans towards the hits."""
    in_hits = np.zeros(dictionary.snapshot.max_doc, bool)
    in_hits[hits] = True
    near = Dictionary(dictionary.snapshot, in_hits)
    stored = dictionary.accentings(sorted(set(map(fold, syllables))))
    df, near_df = (own.counts(EXACT_SYLLABLES, stored) for own in (dictionary, near))
    accentings = defaultdict(list)
    for spelling in sorted(filter(df.get, stored), key=lambda own: (-near_df[own], -df[own])):
        accentings[fold(spelling)].append(spelling)
    asking = accented_questions(syllables)
    choices = [
        [own]
        if has_accents(own)
        else [asking[at]]
        if at in asking
        else accentings[fold(own)][:_MOST_ACCENTINGS] or [own]
        for at, own in enumerate(syllables)
    ]
    pairs = [
        f"{a} {b}" for firsts, seconds in pairwise(choices) for a, b in product(firsts, seconds)
    ]
    pair_df, near_pair_df = (own.counts(_EXACT_PAIRS, pairs) for own in (dictionary, near))

    def chance(before: str, syllable: str) -> float:
        pair = f"{before} {syllable}"
        alone = (df.get(syllable, 0) + 1) / dictionary.snapshot.num_docs + near_df.get(
            syllable, 0
        ) / len(hits)
        return (
            _OF_HITS * near_pair_df.get(pair, 0) / (near_df.get(before, 0) + 1)
            + _OF_PAIRS * pair_df.get(pair, 0) / (df.get(before, 0) + 1)
            + _OF_SYLLABLES * alone / _SYLLABLES_A_DOCUMENT
        )

    # Viterbi's algorithm: the best way to each choice, with its log chance.
    ways: dict[str, tuple[float, list[str]]] = {"": (0.0, [])}
    for options in choices:
        ways = {
            own: max(
                (merit + math.log(chance(before, own)), [*way, own])
                for before, (merit, way) in ways.items()
            )
            for own in options
        }
    return max(ways.values())[1]
