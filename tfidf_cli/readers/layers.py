"""Whether the text layer of a PDF page can be trusted.

A false alarm costs only time, since the text from OCR is kept only where it reads better.
"""

import re
from typing import NamedTuple

from tfidf_cli.readers.language import WORD, fluency, is_unknown_font

# What a font without a table of its characters leaves: controls, or two scripts in a word.
_UNMAPPED = re.compile(
    "[\x00\x01\x03-\x08\x0e-\x1f\ufffd]|[a-zA-Z][\u0400-\u1cff\u3400-\uefff]+(?=[a-z\\s])"
)
_NO_VOWEL = re.compile("[a-zđA-ZĐ][bcdđghklmnpqrstvx]+(?<![aeiouyAEIOUY].)")
_COMMON_ENGLISH = frozenset(
    "a and are as be by for from in is it of on or that the to with".split()
)
_PAGE_NUMBER, _CAPTION, _STAMP = 5, 25, 70  # so many words may be all that a scan's layer has
_SOME_PICTURE, _LARGE_PICTURE, _WHOLE_PAGE = 0.04, 0.25, 0.7  # shares of the page
_MANY_SHAPES = 150  # they may be letters, drawn as outlines


class Looks(NamedTuple):
    """What a page has besides its text."""

    picture_share: float = 0
    shapes: int = 0
    has_invisible_text: bool = False  # as a scanner's own OCR leaves
    is_wide: bool = False  # as slides are, whose background is often a picture


def is_plainly_sound(text: str) -> bool:
    counts = fluency(text[: 10 * _STAMP])
    return counts.words > _STAMP and counts.is_vietnamese


def is_garbled(text: str) -> bool:
    counts = fluency(text)
    if counts.is_vietnamese:
        return False
    return 3 * len(_UNMAPPED.findall(text)) > max(counts.words, 9) or is_unknown_font(text)


def is_doubtful(text: str, looks: Looks, has_bad_fonts: bool) -> bool:
    counts = fluency(text)
    if counts.words < _PAGE_NUMBER:
        return looks.picture_share >= _SOME_PICTURE or looks.shapes >= _MANY_SHAPES
    if not looks.is_wide and counts.words < _CAPTION and looks.picture_share >= _LARGE_PICTURE:
        return True
    if not looks.is_wide and counts.words < _STAMP and looks.picture_share >= _WHOLE_PAGE:
        return True
    if counts.is_vietnamese:
        return False
    words = WORD.findall(text)
    if 7 * sum(word.lower() in _COMMON_ENGLISH for word in words) > len(words):
        return False
    # A font may also drop its accented letters, which leaves `Ngi lao ng`.
    broken = counts.faults + sum(bool(_NO_VOWEL.fullmatch(word)) for word in words)
    is_broken = counts.overall > 0.3 and 5 * broken > counts.words >= _CAPTION
    return is_broken or has_bad_fonts or looks.has_invisible_text


def is_better(recognised: str, layer: str) -> bool:
    new, old = fluency(recognised), fluency(layer)
    has_more_words = new.words > 1.5 * old.words
    return has_more_words or new.accented_syllables > 1.2 * old.accented_syllables + 2
