"""Which strings are possible syllables of Vietnamese."""

import re
import unicodedata
from functools import lru_cache

ONSET = "(?:[bdđhlmrsvx]|[ck]h?|g[hi]?|n(?:gh?|h)?|ph?|qu|t[hr]?)"
_NUCLEUS = "(?:[aăâeêô]|ơ(?!c|n[gh])|[iy]ê?|o[aăe]?|u(?:[âêô]|yê?)?|ươ?)"
_TONELESS = re.compile(
    f"{ONSET}?(?:"
    "a[iouy]?|â[uy]|eo?|êu?|i(?:a|êu|u)?|o(?:a[ioy]?|eo?|i)?|[ôơ]i?|u(?:[aêiơ]|ây|ôi|y[au]?)?"
    f"|ư(?:[aiu]|ơ[iu])?|y(?:êu)?|{_NUCLEUS}(?:m|n[gh]?|(?P<stop>ch?|[kpt])))"
)
_BARE = re.compile(_TONELESS.pattern.translate(str.maketrans("ăâêôơư", "aaeoou")))
_TONE = re.compile("(?<=[aeiouy\u0302\u0306\u031b])[\u0300\u0301\u0303\u0309\u0323]")
_TONES_BEFORE_A_STOP = "\u0301\u0323"
_LOOK_ALIKES = str.maketrans("ðƣ", "đư")


@lru_cache(maxsize=1 << 16)
def is_syllable(word: str) -> bool:
    if len(word) > 12 or not (word.islower() or word.istitle() or word.isupper()):
        return False
    letters = unicodedata.normalize("NFD", word.lower().translate(_LOOK_ALIKES))
    tone = _TONE.search(letters)
    shape = _TONELESS.fullmatch(unicodedata.normalize("NFC", _TONE.sub("", letters, 1)))
    if shape and shape["stop"] and not word.isascii():
        return tone is not None and tone[0] in _TONES_BEFORE_A_STOP
    return shape is not None


@lru_cache(maxsize=1 << 16)
def may_be_syllable(word: str) -> bool:
    """Whether a word is a syllable, or one typed without accents, as `tien` is for `tiền`."""
    return is_syllable(word) or bool(_BARE.fullmatch(word.lower()))
