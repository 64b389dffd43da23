"""The words of a query that the index does not know, and near ones that it does."""

import unicodedata
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import partial

from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import fold
from tfidf_cli.analysis.syllables import may_be_syllable
from tfidf_cli.analysis.typos import from_telex, one_edit_away
from tfidf_cli.query.clauses import Query
from tfidf_cli.query.families import EXACT_SYLLABLES, TermSet
from tfidf_cli.query.rules.likelihood import PairModel
from tfidf_cli.query.term_dictionary import Dictionary
from tfidf_cli.results import Suggestion

_MOST_WORDS, _MOST_NEAR, _LONGEST_WORD = 10, 3, 30
_WEIGHT_OF_FIT = 0.02  # beside likeness, which is at most 1


def suggestions(
    dictionary: Dictionary, query: Query, terms: TermSet, corrections: Mapping[str, str]
) -> list[Suggestion]:
    """Near words for unknown ones. First come a search's `corrections`, given by syllable."""
    syllables, typed = query.terms.syllables, query.spellings()
    families = [family for family in terms.families if family.fields[0].unit == "syllable"]
    unknown = list(dict.fromkeys(syllables))
    for family in families or [EXACT_SYLLABLES]:
        unknown = [syllable for syllable in unknown if not dictionary.count(family, syllable)]
    for expansion in (*query.expansions, *query.references):
        if len(expansion.documents):  # the index knows these syllables in another form
            known = syllables[expansion.reading.start : expansion.reading.stop]
            unknown = [syllable for syllable in unknown if syllable not in known]
    if len(unknown) < len(set(syllables)):
        asking = {syllables[place] for place in query.asking}
        unknown = [syllable for syllable in unknown if syllable not in asking]

    if terms.name == "words" and not unknown:
        return _parts_of_unknown_words(dictionary, query.terms.words, terms)
    found = []
    for word in unknown[:_MOST_WORDS]:
        near = [corrections.get(word), *_nearest(dictionary, word, query)]
        distinct = list(filter(None, dict.fromkeys(near)))
        found.append(Suggestion(typed.get(word, word), distinct[:_MOST_NEAR]))
    return found


def _parts_of_unknown_words(
    dictionary: Dictionary, words: list[str], terms: TermSet
) -> list[Suggestion]:
    (family,) = terms.families
    known = partial(dictionary.count, family)
    return [
        Suggestion(word, [part for part in dict.fromkeys(SYLLABLE.findall(word)) if known(part)])
        for word in [word for word in dict.fromkeys(words) if not known(word)][:_MOST_WORDS]
    ]


def _nearest(dictionary: Dictionary, word: str, query: Query) -> list[str]:
    """Known syllables at most one slip away, which some document has beside the same neighbour.

    With no neighbour to tell, a word that may be right as it is gets only its own accentings.
    """
    telex = from_telex(word[:_LONGEST_WORD])
    may_slip = 1 < len(word) <= _LONGEST_WORD and not word.isdigit()
    groups = {fold(word), fold(telex), *(one_edit_away(fold(word)) if may_slip else ())}
    model = PairModel.of(dictionary)._replace(syllables=EXACT_SYLLABLES)
    held = [near for group in groups for near in dictionary.accentings(group) if model.count(near)]
    if telex in held:
        return [telex]

    before, after = query.neighbours(query.terms.syllables.index(word))
    if before or after:
        held = [near for near in held if model.sides_seen(before, [near], after)]
    elif may_be_syllable(word):
        held = [near for near in held if fold(near) == word]

    def merit(near: str) -> float:
        return _likeness(word, near) + _WEIGHT_OF_FIT * model.fit(before, [near], after)

    return sorted(held, key=lambda near: (-merit(near), near))


def _likeness(first: str, second: str) -> float:
    first, second = (unicodedata.normalize("NFD", word) for word in (first, second))
    return SequenceMatcher(None, first, second).ratio()
