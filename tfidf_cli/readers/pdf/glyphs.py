"""Words that a PDF draws out of order, glued or in pieces, put together again."""

import ctypes
import math
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from pypdfium2 import raw

from tfidf_cli.analysis.syllables import is_syllable
from tfidf_cli.readers.encodings.language import WORD, is_word

_WORD_GAP = 0.1  # of a letter's height
_SAME_LINE = 0.3
_LINES_BACK = 60  # how far a stray letter may be from its line, in the file's order
_HYPHEN_AT_LINE_END = re.compile(r"(?<!\w)(\w*+)[\x02\ufffe]\n?(\w*)")  # as PDFium marks it
_DROP_CAP = re.compile(r"^([^\W\d_])\n([^\W\d_]+)", re.MULTILINE)
_NOTE_MARK = re.compile(r"\d(?<=[^\W\d_]\d)\d{0,2}\b")
_VIETNAMESE_LETTER = re.compile("[ăđĩũơư\u1ea0-\u1ef9]")
_GLUED = re.compile(r"\b(?=[^\W\d_]*[ăđĩũơư\u1ea0-\u1ef9])[^\W\d_]{4,80}\b")
_LONGEST_SYLLABLE = 7


class _Glyph(NamedTuple):
    """A character, with its extent measured along the direction of its text."""

    start: float
    stop: float
    text: str


@dataclass
class _GlyphLine:
    angle: float
    baseline: float
    height: float
    start: float
    stop: float
    glyphs: list[_Glyph] = field(default_factory=list)


def broken_words(text: str) -> int:
    """Count the words with a Vietnamese letter that are no syllable, or the end of one."""
    words = WORD.findall(text.replace("ñ", "đ"))
    return sum(map(_is_broken, ["", *words], words)) if _VIETNAMESE_LETTER.search(text) else 0


def _is_broken(before: str, word: str) -> bool:
    if word.isascii() or not _VIETNAMESE_LETTER.search(word):
        return False
    if not is_word(word):
        return not word.isupper()
    is_bare_vowel = _VIETNAMESE_LETTER.match(word) and word[0] != "đ"
    is_stray = len(word) == 1 and word != "ở"
    return bool(is_bare_vowel and (is_stray or (before and is_syllable(before + word))))


def text_by_position(letters: Any) -> str:
    """A page's text, with lines in the file's order and letters in their order on the page."""
    lines: list[_GlyphLine] = []
    box, x, y, matrix = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    page = letters.raw
    for place in range(letters.count_chars()):
        if raw.FPDFText_IsGenerated(page, place):
            continue
        raw.FPDFText_GetLooseCharBox(page, place, box)
        raw.FPDFText_GetCharOrigin(page, place, x, y)
        raw.FPDFText_GetMatrix(page, place, matrix)
        angle = round(math.atan2(matrix.b, matrix.a), 1)
        cos, sin = math.cos(angle), math.sin(angle)
        width, height = box.right - box.left, box.top - box.bottom
        if abs(sin) > abs(cos):
            width, height, cos, sin = height, width, round(cos), round(sin)
        start, baseline = x.value * cos + y.value * sin, y.value * cos - x.value * sin
        text = chr(min(raw.FPDFText_GetUnicode(page, place), 0x10FFFF))
        glyph = _Glyph(start, start + width, text)
        line = _line_for(lines, glyph, angle, baseline)
        if line is None:
            lines.append(line := _GlyphLine(angle, baseline, height, start, start))
        line.glyphs.append(glyph)
        line.start, line.stop = min(line.start, glyph.start), max(line.stop, glyph.stop)
    return "\n".join(map(_line_text, lines))


def _line_for(
    lines: list[_GlyphLine], glyph: _Glyph, angle: float, baseline: float
) -> _GlyphLine | None:
    """The line that is being drawn, or an earlier one that the glyph stands in."""
    for age, line in enumerate(reversed(lines[-_LINES_BACK:])):
        is_level = line.angle == angle and abs(line.baseline - baseline) < _SAME_LINE * line.height
        if is_level and (
            not age or line.start - line.height < glyph.start < line.stop + line.height
        ):
            return line
    return None


def _line_text(line: _GlyphLine) -> str:
    text, end = "", -math.inf
    for start, stop, letter in sorted(line.glyphs, key=lambda glyph: glyph.start):
        is_apart = start - end > _WORD_GAP * line.height and text[-1:] not in ("", " ")
        text += " " + letter if is_apart and letter != " " else letter
        end = max(end, stop)
    return text.strip()


def mend_words(text: str) -> str:
    """Mend what spelling alone can tell: hyphens at line ends, drop caps, missing spaces."""
    if "\x02" in text or "\ufffe" in text:
        text = _HYPHEN_AT_LINE_END.sub(_join_halves, text)
    text = _NOTE_MARK.sub(_detach_note_mark, _DROP_CAP.sub(_with_drop_cap, text))
    if any(not word.isascii() and not is_syllable(word) for word in WORD.findall(text)):
        text = _GLUED.sub(lambda word: _unglued(word[0]), text)
    return text


def _join_halves(halves: re.Match[str]) -> str:
    """Join a word that a hyphen split at the end of a line."""
    # Vietnamese is never hyphenated, so a hyphen between syllables or in a code is real.
    first, second = halves.groups()
    is_accented = not (first + second).isascii()
    is_one_word = (
        first[-1:].islower() and second[:1].islower() and not (is_accented and is_syllable(first))
    )
    return f"{first}{'' if is_one_word else '-'}{second}"


def _detach_note_mark(mark: re.Match[str]) -> str:
    """Put a space before a note's number."""
    # A PDF does not say that the number is raised, but no accented word ends in a digit.
    before = mark.string[max(mark.start() - _LONGEST_SYLLABLE - 1, 0) : mark.start()]
    word = re.split(r"\W", before)[-1]
    follows_syllable = word[1:].islower() and not word.isascii() and is_syllable(word)
    return f" {mark[0]}" if follows_syllable else mark[0]


def _with_drop_cap(start: re.Match[str]) -> str:
    letter, rest = start.groups()
    is_one_word = letter.isupper() and rest.islower() and is_syllable(letter + rest)
    return letter + rest if is_one_word else start[0]


@lru_cache(maxsize=1 << 12)
def _unglued(word: str) -> str:
    """Split a word into the fewest syllables, if it can be. Each starts as early as it can."""
    best: dict[int, list[str]] = {0: []}
    for stop in range(2, len(word) + 1):
        cuts = [
            [*best[start], word[start:stop]]
            for start in range(max(stop - _LONGEST_SYLLABLE, 0), stop - 1)
            if start in best and is_syllable(word[start:stop])
        ]
        if cuts:
            best[stop] = min(cuts, key=len)
    return " ".join(best.get(len(word), [word]))
