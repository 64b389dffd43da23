"""The syllables that have a short code of their own, the same in every segment of an index.

It is stored as lines of text. Each line is a *group*: a syllable without its accents, and then its
spellings. The numbers of up to three digits come first, shortest first.
"""

import string
from collections import defaultdict
from collections.abc import Iterable

from tfidf_cli.analysis.spelling import fold
from tfidf_cli.analysis.syllables import is_syllable

SHORT_NUMBERS = [f"{number:0{width}}" for width in (1, 2, 3) for number in range(10**width)]
_YEARS = list(map(str, range(1900, 2050)))


def compile_alphabet(known: Iterable[str]) -> bytes:
    """The stored alphabet: numbers, letters, and the segmenter's tokens that are syllables."""
    syllables = {token for token in known if token.islower() and is_syllable(token)}
    groups = defaultdict[str, list[str]](list)
    spelled = sorted(syllables.union(string.ascii_lowercase, "đ"))
    for spelling in [*SHORT_NUMBERS, *_YEARS, *spelled]:
        groups[fold(spelling)].append(spelling)
    return "\n".join(" ".join([group, *spellings]) for group, spellings in groups.items()).encode()
