"""What each `--terms` makes of a text. Every weight of `mixed` is here."""

from collections.abc import Sequence
from typing import NamedTuple

from tfidf_cli.arrays import Floats
from tfidf_cli.store.lexicon import TermKeys
from tfidf_cli.store.postings import OPENING, PAIRS, SYLLABLES, TITLE_PAIRS, WORDS, Field
from tfidf_cli.text.analyzer import Terms
from tfidf_cli.text.spelling import fold, has_accents
from tfidf_cli.weighting.options import choose
from tfidf_cli.weighting.schemes import Bm25, Scheme


class Family(NamedTuple):
    """Terms that share one df field, one document length and one norm."""

    name: str
    fields: tuple[Field, ...]
    weight: float = 1.0
    # The accent rule: a term typed without accents matches every accenting, as do all pairs.
    tolerant: bool = False
    k1_factor: float = 1.0

    def terms(self, text: Terms) -> list[str]:
        """Each occurrence of the family's terms. A pair has a space in it."""
        terms: list[str] = []
        for field in self.fields:
            if field.of_pairs:
                terms += text.pairs(
                    list(map(fold, text.syllables)) if self.tolerant else text.syllables
                )
            else:
                terms += text.words if field == WORDS else text.syllables
        return terms

    def wanted(self, field: Field, terms: Sequence[str]) -> TermKeys:
        members = " ".join(terms).split(" ") if field.of_pairs else terms
        whole_group = [self.tolerant and not has_accents(member) for member in members]
        return TermKeys.of(members, list(map(fold, members)), whole_group)

    def rarity(self, scheme: Scheme, idf: Floats) -> Floats:
        """Extra boost on rare terms. The textbook families have none."""
        return idf ** (RARITY_EXPONENT if self.tolerant and isinstance(scheme, Bm25) else 0.0)

    def adapt(self, scheme: Scheme) -> Scheme:
        return (
            scheme._replace(k1=scheme.k1 * self.k1_factor) if isinstance(scheme, Bm25) else scheme
        )


MIXED = (
    Family("words", (WORDS,), 0.55, tolerant=True),
    Family("syllables", (SYLLABLES,), 1.0, tolerant=True),
    # That a pair occurs says much, and how often says little.
    Family("pairs", (PAIRS,), 0.65, tolerant=True, k1_factor=0.25),
    Family("opening", (OPENING,), 0.3, tolerant=True),
    Family("title", (TITLE_PAIRS,), 0.2, tolerant=True),
)
QUESTION_BOOST = 0.1  # for words that only ask, such as `là gì`
RARITY_EXPONENT = 0.25  # under BM25, which unlike a cosine counts idf only once

TERMS = {
    "mixed": MIXED,
    "words": (Family("words", (WORDS,)),),
    "syllables": (Family("syllables", (SYLLABLES,)),),
    "bigrams": (Family("bigrams", (SYLLABLES, PAIRS)),),
}


def families_of(terms: str) -> tuple[Family, ...]:
    return TERMS[choose("terms", terms, TERMS)]
