"""PDF files: their text as a person reads it, and which of their pages need OCR."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from tfidf_cli.document import PAGE_BREAK, Mark, Part
from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.content import Content, Context, utf8
from tfidf_cli.readers.encodings.detection import repair
from tfidf_cli.readers.encodings.language import WORD, fluency, is_unknown_font
from tfidf_cli.readers.pdf.glyphs import broken_words, mend_words, text_by_position

_LINE_END = re.compile(r"(?<! ) *+(?:\r\n?|\f)")
_NEXT_PAGE = f"\n{PAGE_BREAK}"
_NOTES = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_HIGHLIGHT)
_TYPED_FIELDS = (
    raw.FPDF_FORMFIELD_TEXTFIELD,
    raw.FPDF_FORMFIELD_COMBOBOX,
    raw.FPDF_FORMFIELD_LISTBOX,
)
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


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UnreadableError(
                "it is locked with a password", "save a copy without one"
            ) from None
        raise UnreadableError("it is damaged, or is not a PDF", "export it again") from None


def read_pdf(data: bytes, context: Context) -> Content:
    texts, notes, looks = [], [], []
    with opened(data) as pdf:
        title = pdf.get_metadata_value("Title")
        pdf.init_forms()
        for page in pdf:
            with closing(page):
                is_wide = page.get_width() > page.get_height()
                page.set_rotation(0)  # or PDFium breaks its lines in the wrong direction
                texts.append(_text_layer(page))
                notes.append("".join(f"\n\n{note}" for note in _notes(page, pdf.formenv) if note))
                looks.append(_Looks() if _is_plainly_sound(texts[-1]) else _looks(page, is_wide))

    # Old fonts are judged on the whole file, since one page may have too few words to tell.
    texts = repair(utf8(_NEXT_PAGE.join(texts)), context.encoding).decode().split(_NEXT_PAGE)
    garbled = list(map(_is_garbled, texts))
    has_bad_fonts = 4 * sum(garbled) > len(texts)
    pages, marks, line = [], [], 1
    for at, text in enumerate(texts):
        marks.append(Mark(Part.PAGE, line, at + 1))
        text = "" if garbled[at] else mend_words(text)
        if garbled[at] or _needs_ocr(text, looks[at], has_bad_fonts):
            recognised = context.recognise(at + 1)
            if recognised and _is_ocr_better(recognised, text):
                marks.append(Mark(Part.OCR, line))
                text = recognised
        pages.append(text + _LINE_END.sub("\n", notes[at]))
        line += pages[-1].count("\n") + 1
    return Content(utf8(_NEXT_PAGE.join(pages)), tuple(marks), claimed_title=title)


def _text_layer(page: Any) -> str:
    """A page's text in PDFium's order, or by the letters' positions if fewer words break."""
    with closing(page.get_textpage()) as letters:
        text = _LINE_END.sub("\n", letters.get_text_bounded())
        if broken := broken_words(text):
            placed = _LINE_END.sub("\n", text_by_position(letters))
            return placed if broken_words(placed) < broken else text
    return text


def _notes(page: Any, form: Any) -> Iterator[str]:
    """What was typed onto the page: notes, comments, and the values of form fields."""
    for place in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, place)
        if not raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            if raw.FPDFAnnot_GetSubtype(note) in _NOTES:
                yield _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
            elif form and raw.FPDFAnnot_GetFormFieldType(form, note) in _TYPED_FIELDS:
                yield _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
        raw.FPDFPage_CloseAnnot(note)


def _string(function: Any, *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


def _looks(page: Any, is_wide: bool) -> _Looks:
    covered, shapes, has_invisible_text = 0.0, 0, False
    for page_object in page.get_objects(max_depth=1):
        if page_object.type == raw.FPDF_PAGEOBJ_TEXT:
            mode = raw.FPDFTextObj_GetTextRenderMode(page_object)
            has_invisible_text |= mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif page_object.type == raw.FPDF_PAGEOBJ_IMAGE or _holds_a_picture(page, page_object):
            left, bottom, right, top = page_object.get_bounds()
            covered += (right - left) * (top - bottom)
        else:
            shapes += 1
    area = max(page.get_width() * page.get_height(), 1)
    return _Looks(covered / area, shapes, has_invisible_text, is_wide)


def _holds_a_picture(page: Any, page_object: Any) -> bool:
    is_group = page_object.type == raw.FPDF_PAGEOBJ_FORM
    kinds = [raw.FPDF_PAGEOBJ_IMAGE]
    return is_group and any(True for _ in page.get_objects(kinds, form=page_object))


class _Looks(NamedTuple):
    """What a page has besides its text."""

    picture_share: float = 0
    shapes: int = 0
    has_invisible_text: bool = False  # as a scanner's own OCR leaves
    is_wide: bool = False  # as slides are, whose background is often a picture


def _is_plainly_sound(text: str) -> bool:
    counts = fluency(text[: 10 * _STAMP])
    return counts.words > _STAMP and counts.is_vietnamese


def _is_garbled(text: str) -> bool:
    counts = fluency(text)
    if counts.is_vietnamese:
        return False
    return 3 * len(_UNMAPPED.findall(text)) > max(counts.words, 9) or is_unknown_font(text)


def _needs_ocr(text: str, looks: _Looks, has_bad_fonts: bool) -> bool:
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


def _is_ocr_better(recognised: str, layer: str) -> bool:
    new, old = fluency(recognised), fluency(layer)
    has_more_words = new.words > 1.5 * old.words
    return has_more_words or new.accented_syllables > 1.2 * old.accented_syllables + 2
