"""The one measure of whether text reads as Vietnamese: the share of possible syllables."""

import re
from typing import NamedTuple

from tfidf_cli.analysis.syllables import is_syllable

_ABBREVIATION = re.compile("(?=.*[ĐƯ])[A-ZĐƯ]{2,10}")
_SHAPE = re.compile(
    "(?=.*[a-z])(?=[b-df-hj-np-tv-x®§ñðä]|...)"  # a vowel or two alone tell nothing
    "[bcdghklmnpqrstvx]{0,3}[^b-df-hj-np-tv-xz]{1,9}(?:[cn][gh]?|[kmpt])?",
    re.IGNORECASE,
)
# Symbols such as ® and ¸ are part of a word, because old fonts draw letters for them.
WORD = re.compile(
    r"[^ \t\n\r\f!-@\[-`{-~\u2000-\u2bff\uf000-\uf8ff\ufe0f\U00010000-\U0010ffff\xa0]+"
)
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x80-\x9f\ufffd]")
_HIGH_LATIN = re.compile("[\xa1-\xff]")
_ANOTHER_SCRIPT_AS_LATIN = re.compile("[\xa1-\xff]{5}")
_SAMPLE = 20_000  # characters


class Fluency(NamedTuple):
    """How many of a sample's words are ASCII or accented, and how many are syllables."""

    plain: int  # in ASCII
    plain_syllables: int
    accented: int
    accented_syllables: int

    @property
    def words(self) -> int:
        return self.plain + self.accented

    @property
    def overall(self) -> float:
        return (self.plain_syllables + self.accented_syllables) / max(self.words, 1)

    @property
    def faults(self) -> int:
        return self.accented - self.accented_syllables

    @property
    def is_vietnamese(self) -> bool:
        return 4 * self.accented_syllables > self.words and 8 * self.faults < self.accented


def has_syllable_shape(word: str) -> bool:
    """Whether a word is shaped like a syllable, with no ASCII consonant in its middle."""
    return bool(_SHAPE.fullmatch(word))


def is_word(word: str) -> bool:
    """Whether a word is a Vietnamese syllable, or an abbreviation such as `QĐ`."""
    return is_syllable(word) or bool(_ABBREVIATION.fullmatch(word))


def fluency(text: str) -> Fluency:
    words = WORD.findall(text, 0, _SAMPLE)
    plain = [word for word in words if word.isascii()]
    accented = [word for word in words if not word.isascii()]
    return Fluency(
        len(plain), sum(map(is_syllable, plain)), len(accented), sum(map(is_word, accented))
    )


def is_binary(text: str) -> bool:
    return 10 * len(_NOT_TEXT.findall(text, 0, _SAMPLE)) > max(min(len(text), _SAMPLE), 10)


def is_another_script(text: str) -> bool:
    """Whether text has many runs of five letters above ASCII, which Latin alphabets lack."""
    runs = len(_ANOTHER_SCRIPT_AS_LATIN.findall(text, 0, _SAMPLE))
    return 20 * runs > min(len(text), _SAMPLE) and len(set(text[:_SAMPLE])) > 8


def is_unknown_font(text: str) -> bool:
    """Whether the words with Western letters are shaped like syllables, but are none."""
    counts = fluency(text)
    odd = {word for word in WORD.findall(text, 0, _SAMPLE) if _HIGH_LATIN.search(word)}
    return (
        sum(has_syllable_shape(word) and not is_syllable(word) for word in odd)
        >= max(8, len(odd) / 2)
        and 3 * counts.faults > counts.words
        and counts.plain_syllables > 0.6 * counts.plain
    )
