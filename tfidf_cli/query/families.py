"""The families of terms that each value of `--terms` scores, and their weights."""

from functools import lru_cache
from typing import NamedTuple

from tfidf_cli.analysis.analyzer import Terms
from tfidf_cli.analysis.spelling import bare, fold, has_accents
from tfidf_cli.store.arrayfile import fingerprint
from tfidf_cli.store.lexicon import TermKey
from tfidf_cli.store.postings import OPENING, PAIRS, SYLLABLES, TITLE_PAIRS, WORDS, Field
from tfidf_cli.weighting.options import choose

AS_TYPED = "\0"  # before a syllable without accents that matches no other accenting


class Family(NamedTuple):
    """Terms that share one df table, one document length and one norm."""

    name: str
    fields: tuple[Field, ...]
    weight: float = 1.0
    # A term typed without accents matches every accenting. A pair also matches text without any.
    folds_accents: bool = False
    k1_factor: float = 1.0
    # Each term is boosted by its idf to this power, under a scheme that counts idf only once.
    rarity_exponent: float = 0.0
    takes_headings: bool = False  # titles and names; all its other terms are in another family
    is_derived: bool = False  # a query brings its postings; its field only gives the lengths
    stop_words: frozenset[str] = frozenset()  # left out, with every pair that has one

    def terms(self, text: Terms) -> list[str]:
        """Each occurrence of the family's terms. A pair has a space in it."""
        return [term for field in self.fields for term in text.of_unit(field.unit)]

    def counted_terms(self, text: Terms) -> list[str]:
        return [term for term in self.terms(text) if not self.stops(term)]

    def stops(self, term: str) -> bool:
        return not self.stop_words.isdisjoint(term.split(" "))

    def field_of(self, term: str) -> Field:
        """The field that stores a term. In a family with two, the second holds the pairs."""
        return self.fields[-1 if " " in term else 0]


def keys_of(term: str, folds_accents: bool) -> list[TermKey]:
    """The lexicon keys of a term: one for a syllable or a word, and two for a pair."""
    return [_key_of(member, folds_accents) for member in term.split(" ")]


@lru_cache(maxsize=1 << 14)
def _key_of(member: str, folds_accents: bool) -> TermKey:
    text = member.removeprefix(AS_TYPED)
    group, exact = fingerprint(fold(text)), fingerprint(text)
    if not folds_accents:
        return TermKey(group, exact, exact, False)
    if has_accents(text):
        return TermKey(group, exact, fingerprint(bare(text)), False)
    return TermKey(group, exact, exact, text == member)


class TermSet(NamedTuple):
    """One value of `--terms`. All but `mixed` have a single family and no other setting."""

    name: str
    families: tuple[Family, ...]
    question_boost: float = 1.0  # for words that only ask, such as `là gì`
    searches_headings: bool = False  # a title or a file's name can satisfy a phrase

    def without(self, stop_words: frozenset[str]) -> TermSet:
        return self._replace(
            families=tuple(f._replace(stop_words=stop_words) for f in self.families)
        )

    @property
    def is_blend(self) -> bool:
        return len(self.families) > 1


def _mixed(name: str, field: Field, weight: float, k1_factor: float = 1.0) -> Family:
    return Family(
        name,
        (field,),
        weight,
        folds_accents=True,
        k1_factor=k1_factor,
        rarity_exponent=0.25,
        takes_headings=field in (OPENING, TITLE_PAIRS),
    )


MIXED_WORDS = _mixed("words", WORDS, 0.55)
MIXED_SYLLABLES = _mixed("syllables", SYLLABLES, 1.0)
MIXED_PAIRS = _mixed("pairs", PAIRS, 0.65, k1_factor=0.25)  # how often a pair occurs says little
MIXED_OPENING = _mixed("opening", OPENING, 0.3)
MIXED_TITLE = _mixed("title", TITLE_PAIRS, 0.2)
MIXED = (MIXED_WORDS, MIXED_SYLLABLES, MIXED_PAIRS, MIXED_OPENING, MIXED_TITLE)
# These two are scored only when a query has an expansion, or names a document or an article.
FORMS = _mixed("forms", SYLLABLES, 1.0)._replace(is_derived=True)
REFERENCES = _mixed("references", OPENING, 1.0, k1_factor=0.1)._replace(is_derived=True)
# These two score the best passage of each top hit. Forms are counted among the syllables.
PASSAGE_SYLLABLES = _mixed("passage syllables", SYLLABLES, 1.4)
PASSAGE_PAIRS = _mixed("passage pairs", PAIRS, 1.0, k1_factor=0.25)
PASSAGE_DEPTH = 20  # so many of the best hits, with their ties, gain a part for their best passage
HEADING_REPEATS = 2  # how often each word of its heading counts in a passage
_FEW_SYLLABLES, _MANY_SYLLABLES, _QUESTION_SYLLABLES = 7, 13, 6
_LEAST_PASSAGE_WEIGHT, _LEAST_LONG_SHARE = 0.02, 0.05
# What a file's name adds, beside a document of usual length that has each term once.
NAME_LIFT, LONE_NAME_LIFT, PART_OF_NAME_LIFT = 0.8, 2.0, 0.3

EXACT_SYLLABLES = Family("syllables", (SYLLABLES,))
EXACT_WORDS = Family("words", (WORDS,))
EXACT_OPENING = Family("opening", (OPENING,))

TERMS = {
    term_set.name: term_set
    for term_set in (
        TermSet("mixed", MIXED, question_boost=0.1, searches_headings=True),
        TermSet("words", (EXACT_WORDS,)),
        TermSet("syllables", (EXACT_SYLLABLES,)),
        TermSet("bigrams", (Family("bigrams", (SYLLABLES, PAIRS)),)),
    )
}


def term_set(name: str) -> TermSet:
    return TERMS[choose("terms", name, TERMS)]


def as_typed(term: str) -> str:
    """Mark a syllable or pair so that it matches no other accenting."""
    return AS_TYPED + term.replace(" ", f" {AS_TYPED}")


def passage_weight(syllables: int, is_question: bool, long_share: float) -> float:
    """How much a document's best passage counts.

    A question's words stand together in its answer, but a few words may be from all over a
    document. And where documents are as short as passages, their own scores say it all already.
    """
    length = syllables + _QUESTION_SYLLABLES * is_question
    by_query = (length - _FEW_SYLLABLES) / (_MANY_SYLLABLES - _FEW_SYLLABLES)
    return min(max(by_query, _LEAST_PASSAGE_WEIGHT), 1) * max(long_share, _LEAST_LONG_SHARE)
