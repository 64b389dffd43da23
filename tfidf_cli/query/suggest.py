"""The words of a query that the index does not know, and near ones that it does."""

import math
import unicodedata
from difflib import SequenceMatcher

from tfidf_cli.query.clauses import Query
from tfidf_cli.query.dictionary import Dictionary
from tfidf_cli.query.families import EXACT_SYLLABLES, MIXED_PAIRS, TermSet
from tfidf_cli.results import Suggestion
from tfidf_cli.text.analyzer import SYLLABLE
from tfidf_cli.text.questions import question_places
from tfidf_cli.text.spelling import fold
from tfidf_cli.text.typos import from_telex, one_edit_away

_MOST_WORDS, _MOST_NEAR, _LONGEST_WORD = 10, 3, 30


def suggestions(dictionary: Dictionary, query: Query, terms: TermSet) -> list[Suggestion]:
    syllables, typed = query.terms.syllables, query.spellings()
    families = [family for family in terms.families if family.fields[0].unit == "syllable"]
    unknown = list(dict.fromkeys(syllables))
    for family in families or [EXACT_SYLLABLES]:
        known = dictionary.counts(family._replace(fields=family.fields[:1]), unknown)
        unknown = [syllable for syllable in unknown if not known[syllable]]
    for _, (start, stop, *_), _, documents, *_ in (*query.expansions, *query.references):
        if len(documents):  # the index knows these in another form
            unknown = [syllable for syllable in unknown if syllable not in syllables[start:stop]]
    if len(unknown) < len(set(syllables)):
        asking = {syllables[place] for place in question_places(syllables)}
        unknown = [syllable for syllable in unknown if syllable not in asking]

    if terms.name == "words" and not unknown:
        return _parts_of_unknown_words(dictionary, query.terms.words, terms)
    return [
        Suggestion(typed.get(word, word), _nearest(dictionary, word, syllables)[:_MOST_NEAR])
        for word in unknown[:_MOST_WORDS]
    ]


def _parts_of_unknown_words(
    dictionary: Dictionary, words: list[str], terms: TermSet
) -> list[Suggestion]:
    (family,) = terms.families
    known = dictionary.counts(family, [*words, *SYLLABLE.findall(" ".join(words))])
    return [
        Suggestion(word, [part for part in dict.fromkeys(SYLLABLE.findall(word)) if known[part]])
        for word in [word for word in dict.fromkeys(words) if not known[word]][:_MOST_WORDS]
    ]


def _nearest(dictionary: Dictionary, word: str, syllables: list[str]) -> list[str]:
    """Known syllables at most one slip away. One that stands beside the same neighbour is best."""
    telex = from_telex(word[:_LONGEST_WORD])
    may_slip = 1 < len(word) <= _LONGEST_WORD and not word.isdigit()
    groups = {fold(word), fold(telex), *(one_edit_away(fold(word)) if may_slip else ())}
    spellings = dictionary.accentings(sorted(groups))
    counts = dictionary.counts(EXACT_SYLLABLES, spellings)
    df = dictionary.frequencies(EXACT_SYLLABLES, filter(counts.__getitem__, spellings))
    if telex in df:
        return [telex]

    at = syllables.index(word)
    before, after = syllables[max(at - 1, 0) : at], syllables[at + 1 : at + 2]
    contexts = {
        near: [fold(f"{left} {near}") for left in before]
        + [fold(f"{near} {right}") for right in after]
        for near in df
    }
    pairs = dictionary.counts(MIXED_PAIRS, (pair for own in contexts.values() for pair in own))
    merit = {
        near: _likeness(word, near)
        + 0.01 * math.log(df[near])
        + 0.05 * math.log1p(sum(pairs.get(pair, 0) for pair in contexts[near]))
        for near in df
    }
    return sorted(df, key=lambda near: (-merit[near], near))


def _likeness(first: str, second: str) -> float:
    first, second = (unicodedata.normalize("NFD", word) for word in (first, second))
    return SequenceMatcher(None, first, second).ratio()
