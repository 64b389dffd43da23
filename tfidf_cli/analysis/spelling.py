"""One spelling for one word, in documents and queries alike."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

INVISIBLE = (
    "\u00ad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff"
)
COMBINING = "\u0300-\u036f"

TONES = "\u0300\u0301\u0303\u0309\u0323"
_SHAPED_VOWELS = "ăâêôơư"
_VOWELS = "aeiouy" + _SHAPED_VOWELS
_TONED = {
    unicodedata.normalize("NFC", vowel + tone): (vowel, tone)
    for vowel in _VOWELS + _VOWELS.upper()
    for tone in TONES
}
_SYLLABLE = re.compile(f"(qu|gi|[bcdđghklmnprstvx]{{0,3}})([{_VOWELS}]{{1,3}})(ch|ng|nh|[cmnpt]|)")
_LONGEST_SYLLABLE = 8  # letters that this pattern can match

# After these consonants a final i and y are the same letter. We keep the commoner form.
_I_OR_Y_AFTER = ("h", "k", "l", "m", "qu", "s", "t", "v")
_USUALLY_Y = frozenset("hy hỷ kỳ ký kỷ kỹ kỵ ly lý mỹ ty tỷ".split())

_LOOK_ALIKES = str.maketrans("ÐðƉƢƣǍǎ", "ĐđĐƯưĂă")
_CYRILLIC_TWINS = str.maketrans("аеіорсухАВЕІКМНОРСТХ", "aeiopcyxABEIKMHOPCTX")

# Tones come last in a dictionary. `ă`, `â` and `đ` are letters of their own, in that order.
_LETTER_ORDER = str.maketrans({"đ": "d\u0302", "\u0306": "\u0301", **dict.fromkeys(TONES)})
_ANY_VOWEL = "".join([_VOWELS, _VOWELS.upper(), *_TONED])
UNUSUAL = re.compile(f"[^\0-\x7fđĐ{_ANY_VOWEL}]")
# All other chunks are in the standard spelling already.
_DOUBTFUL = re.compile(
    rf"{UNUSUAL.pattern}"
    rf"|[{''.join(_TONED)}](?:[{_ANY_VOWEL}]|(?<=[{_ANY_VOWEL}].))"
    rf"|[iyIYìíỉĩịỳýỷỹỵÌÍỈĨỊỲÝỶỸỴ](?<=[hklmstuvHKLMSTUV].)(?:(?![^\W\d_])|(?<=[qQ]..))"
)
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_MARKS = re.compile(f"[{COMBINING}]")
_WORTH_AN_ARRAY = 100  # characters
_PILE_OF_MARKS = re.compile(f"[{COMBINING}]{{30,}}")  # normalising them takes quadratic time
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_WORD_START = re.compile("(?<=a)A|(?<=[A0])Aa|(?<=[Aa][Aa])0")
_LATIN = re.compile("[A-Za-z]")
_LETTERS = re.compile(r"[^\W\d_]+")
_FINAL_Y = re.compile(
    "y(?:"
    + "|".join(rf"(?<=\b{onset}y)\b" for onset in _I_OR_Y_AFTER)
    + r"|(?<=\bquy)(?=(?:ch|nh|[npt])\b))"
)
# NFKC would glue these to the word before: `Brand™`, `6½`, `luật¹`. But `m²` is `m2`.
_SET_APART = re.compile("[™℠¼-¾⅐-⅞¹²³⁰⁴-⁹](?<!m[²³])")


def normalize_all(chunks: list[str]) -> list[str]:
    is_doubtful = _DOUBTFUL.search
    return [normalize(chunk) if is_doubtful(chunk) else chunk for chunk in chunks]


def normalize(chunk: str) -> str:
    """Normalise Unicode forms, look-alikes, tone placement and i/y. Case is kept.

    A chunk holds no spaces, and gains none: where one is needed, it is a tab.
    """
    if UNUSUAL.search(chunk):
        chunk = _SET_APART.sub("\t\\g<0>\t", _INVISIBLE.sub("", chunk))
        chunk = _PILE_OF_MARKS.sub("", chunk)
        chunk = unicodedata.normalize("NFKC", chunk.translate(_LOOK_ALIKES)).replace(" ", "\t")
    if chunk.isalpha():
        return _normalize_letters(chunk)
    return _LETTERS.sub(lambda letters: _normalize_letters(letters[0]), chunk)


def unaccent(text: str) -> str:
    """Lower-case text as it is typed without Vietnamese input."""
    if text.isascii():
        return text
    if len(text) < _WORTH_AN_ARRAY:
        return _MARKS.sub("", unicodedata.normalize("NFD", text)).replace("đ", "d")
    wide = unicodedata.normalize("NFD", text).encode("utf-32-le", "surrogatepass")
    points = np.frombuffer(wide, "<u4")
    unmarked = points[(points < 0x300) | (points > 0x36F)]
    return unmarked.tobytes().decode("utf-32-le", "surrogatepass").replace("đ", "d")


def fold_long(text: str) -> str:
    """What all accentings of normalized, lower-case text share: `kỹ`, `kí` and `ki` give `ki`."""
    plain = unaccent(text).replace("_", " ")
    return _FINAL_Y.sub("i", plain) if "y" in plain else plain


fold = lru_cache(maxsize=1 << 16)(fold_long)  # for terms


def fold_all(terms: Sequence[str]) -> list[str]:
    """`fold` of many terms in one pass."""
    return fold_long("\t".join(terms)).split("\t") if terms else []


def without_camel_case(name: str) -> str:
    """`CV_PhanThuThao2024` is `CV_Phan Thu Thao 2024`, and `HDLDMoi` is `HDLD Moi`."""
    shape = "".join(
        "A" if c.isupper() else "a" if c.islower() else "0" if c.isdigit() else " " for c in name
    )
    starts = [0, *(found.start() for found in _WORD_START.finditer(shape)), len(name)]
    return " ".join(name[start:stop] for start, stop in pairwise(starts))


def initials(syllables: Sequence[str]) -> str:
    """The first letter of each syllable, without accents but with `đ`."""
    return "".join([_without_marks(syllable[0]) for syllable in syllables])


@lru_cache(maxsize=1 << 12)
def _without_marks(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]


@lru_cache(maxsize=1 << 14)
def bare(syllable: str) -> str:
    """The standard spelling of a syllable that was written without its accents."""
    return normalize(unaccent(syllable))


@lru_cache(maxsize=1 << 14)
def has_accents(term: str) -> bool:
    return unaccent(term) != unicodedata.normalize("NFD", term)


@lru_cache(maxsize=1 << 16)
def _normalize_letters(letters: str) -> str:
    if _CYRILLIC.search(letters) and _LATIN.search(letters):
        letters = letters.translate(_CYRILLIC_TWINS)
    if len(letters) > _LONGEST_SYLLABLE:
        return letters
    lower = letters.lower()
    standard = _standard_syllable(lower)
    if standard == lower or len(lower) != len(letters):
        return letters
    return "".join(
        new.upper() if old.isupper() else new for old, new in zip(letters, standard, strict=True)
    )


def _standard_syllable(syllable: str) -> str:
    """Put the tone on the usual vowel and choose i or y. Foreign words pass through."""
    toneless, tone = syllable, ""
    for letter in syllable:
        if letter in _TONED:
            vowel, tone = _TONED[letter]
            toneless = syllable.replace(letter, vowel, 1)
            break
    shape = _SYLLABLE.fullmatch(toneless)
    if not shape:
        return syllable
    onset, vowels, coda = shape.groups()

    if vowels in ("i", "y") and onset in _I_OR_Y_AFTER and (onset == "qu" or not coda):
        with_y = unicodedata.normalize("NFC", onset + "y" + tone)
        vowels = "y" if onset == "qu" or with_y in _USUALLY_Y else "i"

    shaped = [place for place, vowel in enumerate(vowels) if vowel in _SHAPED_VOWELS]
    if shaped:
        carrier = shaped[-1]  # người, tuyến
    elif coda:
        carrier = len(vowels) - 1  # hoàn
    else:
        carrier = (len(vowels) - 1) // 2  # hòa, ngoài
    toned = vowels[: carrier + 1] + tone + vowels[carrier + 1 :]
    return unicodedata.normalize("NFC", onset + toned + coda)


def alphabetical(text: str) -> tuple[str, str]:
    """A key that sorts as a Vietnamese dictionary does."""
    return unicodedata.normalize("NFD", text.lower()).translate(_LETTER_ORDER), text
