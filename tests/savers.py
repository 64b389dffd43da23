"""Paragraphs saved as other programs save them."""

import io
import unicodedata

import docx
import fpdf
import openpyxl
import pptx
from viparse.normalize.encodings import CHARMAPS

from tests.helpers import nfd

TONES = "\u0300\u0301\u0303\u0309\u0323"


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def as_docx(paragraphs, heading=None):
    document = docx.Document()
    if heading:
        document.add_heading(heading)
    for text in paragraphs:
        paragraph = document.add_paragraph(text[:2])
        paragraph.add_run(text[2:]).bold = True
    return saved(document)


def as_pptx(paragraphs):
    deck = pptx.Presentation()
    for text in paragraphs:
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text = text
    return saved(deck)


def as_xlsx(paragraphs):
    book = openpyxl.Workbook()
    book.active.append(paragraphs[:2])
    book.active.append(paragraphs[2:])
    return saved(book)


def as_pdf(pages, password=None):
    """A built-in font has only Latin-1 letters, as the old Vietnamese fonts do."""
    pdf = fpdf.FPDF()
    pdf.set_font("helvetica")
    if password:
        pdf.set_encryption(password, password)
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, text=text) if text else pdf.rect(9, 9, 99, 99)
    return bytes(pdf.output())


def as_windows_1258(text):
    def letter(character):
        parts = nfd(character)
        base = unicodedata.normalize("NFC", "".join(p for p in parts if p not in TONES))
        return base + "".join(part for part in parts if part in TONES)

    return "".join(map(letter, text)).encode("cp1258")


def in_old_font(text, font):
    letters = {unicodedata.normalize("NFC", new): old for old, new in CHARMAPS[font].pairs}
    return "".join(letters.get(character, character) for character in text)
