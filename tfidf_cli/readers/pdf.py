"""PDF files: their text as a person reads it, and which of their pages need OCR."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import pypdfium2
from pypdfium2 import raw

from tfidf_cli.document import Mark, Part
from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers import layers
from tfidf_cli.readers.content import PAGE_BREAK, Content, Context, utf8
from tfidf_cli.readers.glyphs import broken_words, mend_words, text_by_position
from tfidf_cli.readers.layers import Looks
from tfidf_cli.readers.repair import repair

_LINE_END = re.compile(r"(?<! ) *+(?:\r\n?|\f)")
_NEXT_PAGE = f"\n{PAGE_BREAK}"
_NOTES = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_HIGHLIGHT)
_TYPED_FIELDS = (
    raw.FPDF_FORMFIELD_TEXTFIELD,
    raw.FPDF_FORMFIELD_COMBOBOX,
    raw.FPDF_FORMFIELD_LISTBOX,
)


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
                looks.append(
                    Looks() if layers.is_plainly_sound(texts[-1]) else _looks(page, is_wide)
                )

    # Old fonts are judged on the whole file, since one page may have too few words to tell.
    texts = repair(utf8(_NEXT_PAGE.join(texts)), context.encoding).decode().split(_NEXT_PAGE)
    garbled = list(map(layers.is_garbled, texts))
    has_bad_fonts = 4 * sum(garbled) > len(texts)
    pages, marks, line = [], [], 1
    for at, text in enumerate(texts):
        marks.append(Mark(Part.PAGE, line, at + 1))
        text = "" if garbled[at] else mend_words(text)
        if garbled[at] or layers.is_doubtful(text, looks[at], has_bad_fonts):
            recognised = context.recognise(at + 1)
            if recognised and layers.is_better(recognised, text):
                marks.append(Mark(Part.OCR, line))
                text = recognised
        pages.append(text + _LINE_END.sub("\n", notes[at]))
        line += pages[-1].count("\n") + 1
    return Content(utf8(_NEXT_PAGE.join(pages)), tuple(marks), claimed_title=title)


def _text_layer(page: Any) -> str:
    """PDFium's text. If that has broken words, try the order in which the letters stand."""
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


def _looks(page: Any, is_wide: bool) -> Looks:
    covered, shapes, has_invisible_text = 0.0, 0, False
    for item in page.get_objects(max_depth=1):
        if item.type == raw.FPDF_PAGEOBJ_TEXT:
            mode = raw.FPDFTextObj_GetTextRenderMode(item)
            has_invisible_text |= mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE or _holds_a_picture(page, item):
            left, bottom, right, top = item.get_bounds()
            covered += (right - left) * (top - bottom)
        else:
            shapes += 1
    area = max(page.get_width() * page.get_height(), 1)
    return Looks(covered / area, shapes, has_invisible_text, is_wide)


def _holds_a_picture(page: Any, item: Any) -> bool:
    is_group = item.type == raw.FPDF_PAGEOBJ_FORM
    return is_group and any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], form=item))
