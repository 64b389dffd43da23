"""Whether a correction is likelier than that the word was meant as it was typed.

An index lacks many correct words, such as foreign names. So the more a word looks meant, the more
the documents must speak for changing it.
"""

import re
from typing import NamedTuple

from tfidf_cli.text.spelling import bare, has_accents
from tfidf_cli.text.syllables import is_syllable, may_be_syllable

_SHORT_WORD = 4  # letters; nearly any such word can be read as two syllables
_LONG_WORD = 10  # letters; no other word is one slip from such a one
_MOST_PARTS_OF_A_NAME = 5  # syllables that a foreign one may seem to have
_WELL_ATTESTED = 5  # documents
_FEW_KEYS = 3  # signs of raw keys that a query may have by chance
# What raw keys have, and English words seldom do.
_PLAINLY_KEYS = re.compile(r"[jw]|[a-z]\d|aa|dd|[^a ]f\b|(?:ee|oo)[a-z]{0,3}[fjrsx]|[^aeiou ]x")
_NEVER_SPELLED = re.compile("ng[ei]")  # it sounds right, but is always `ngh`


class PairEvidence(NamedTuple):
    """Two syllables in a row, of which at least one is a correction's."""

    df: int
    is_word: bool  # they are a compound that is usual in the index


class SlipEvidence(NamedTuple):
    """What is known of one correction."""

    typed: str  # in lower case
    syllables: list[str]  # what it would become
    is_name: bool  # it has a capital, and does not open the query
    is_usual: bool  # many documents have its first syllable
    inner: list[PairEvidence]  # between its syllables
    outer: list[PairEvidence]  # to the query's words on each side

    @property
    def fits_beside(self) -> bool:
        return any(link.df for link in self.outer)

    @property
    def is_plain_from_neighbours(self) -> bool:
        """Documents have it between both, or in a compound with one."""
        return sum(link.df > 0 for link in self.outer) > 1 or any(
            link.is_word for link in self.outer
        )

    @property
    def looks_meant(self) -> bool:
        return may_be_syllable(self.typed) and not _NEVER_SPELLED.match(bare(self.typed))


def are_keys(evidence: SlipEvidence, query_text: str) -> bool:
    """Raw Telex or VNI. `cars` and `queen` can be read so too."""
    typed = evidence.typed
    if len(_PLAINLY_KEYS.findall(query_text.lower())) > _FEW_KEYS:
        return True
    if evidence.looks_meant or evidence.is_plain_from_neighbours or has_accents(typed):
        return is_misspelt(evidence)
    if _PLAINLY_KEYS.search(typed):
        is_long_enough = typed.isalpha() or len(typed) >= _SHORT_WORD
        return evidence.fits_beside or (is_long_enough and not evidence.is_name)
    return evidence.fits_beside and len(typed) >= _SHORT_WORD and not evidence.is_name


def is_misspelt(evidence: SlipEvidence) -> bool:
    """A wrong tone, or a swapped, doubled or missing letter."""
    typed, (meant,) = evidence.typed, evidence.syllables
    if evidence.looks_meant:
        is_between = sum(link.df > 0 for link in evidence.outer) > 1
        is_compound = any(link.is_word and link.df >= _WELL_ATTESTED for link in evidence.outer)
        return (is_between or is_compound) and not evidence.is_name
    if evidence.is_plain_from_neighbours or has_accents(typed):
        return True
    if len(typed) < (_LONG_WORD if evidence.is_name else _SHORT_WORD):
        return False
    # `field` is no slip for `fields`, nor `moore` for `more`.
    is_another_word = typed in meant or re.search("ee|oo", typed)
    is_plain_alone = len(typed) > _SHORT_WORD and evidence.is_usual and not is_another_word
    return evidence.fits_beside or is_plain_alone


def is_run_together(evidence: SlipEvidence) -> bool:
    """Many a foreign name can be cut into syllables, and in a large index those even make pairs."""
    typed, syllables, inner = evidence.typed, evidence.syllables, evidence.inner
    attested, compounds = sum(link.df > 0 for link in inner), sum(link.is_word for link in inner)
    accented = [
        syllable for syllable in syllables if has_accents(syllable) and is_syllable(syllable)
    ]
    foreign = [syllable for syllable in syllables if not may_be_syllable(syllable)]
    if is_syllable(typed):
        return False
    if len(syllables) == 2 and foreign and (len(foreign[0]) >= _SHORT_WORD or not typed.isalpha()):
        return bool(attested or accented)  # `covid19`, `steroidgây`
    if len(syllables) > _MOST_PARTS_OF_A_NAME:
        return 3 * attested > 2 * len(inner) and compounds > 1
    has_lone_letter = any(len(syllable) == 1 and syllable.isascii() for syllable in syllables)
    if accented and not (foreign or has_lone_letter):
        return len(accented) > 1 or attested == len(inner) or evidence.fits_beside
    if attested < len(inner) or len(typed) <= _SHORT_WORD:
        return False
    return 2 * compounds >= len(inner) or (evidence.fits_beside and len(inner) == 1)
