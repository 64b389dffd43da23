"""Paragraphs saved as other programs save them."""

import io
import lzma
import unicodedata
import zipfile

import docx
import fpdf
import openpyxl
import pptx
import xlsxwriter
from PIL import Image, ImageDraw, ImageFont
from viparse.normalize.encodings import CHARMAPS

from tests.helpers import FIXTURES, nfd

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


def by_libreoffice(name):
    """One of the Office files below, as LibreOffice saved it in another format."""
    return lzma.decompress((FIXTURES / "libreoffice" / f"{name}.xz").read_bytes())


def annotated_docx():
    document = docx.Document()
    header = document.sections[0].header.paragraphs[0]
    header.add_run("đầu trang")
    header.add_run(" giấu").font.hidden = True
    document.add_heading("Nội quy cơ quan")
    paragraph = document.add_paragraph("Hà Nội")
    paragraph.add_run("giấu").font.hidden = True
    paragraph.add_run(" Covid").element.append(docx.oxml.OxmlElement("w:noBreakHyphen"))
    document.add_comment(paragraph.add_run("19"), "xem lại", initials="")
    document.add_paragraph(in_old_font("Người lao động được nghỉ", "tcvn3"))
    return saved(document)


def deck():
    slides = (presentation := pptx.Presentation()).slides
    for title, body in [("Đào tạo hội nhập", "Phòng nhân sự"), ("", ""), ("Phúc lợi", "Nghỉ phép")]:
        slide = slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    slide.notes_slide.notes_text_frame.text = "nhắc lịch khám"
    return saved(presentation)


def workbook():
    book = openpyxl.Workbook()
    book.active.title = "Tháng 1"
    book.active.append(["Họ tên", "Lương"])
    sheet = book.create_sheet("Tháng 2")
    sheet["C3"], sheet["C9"], sheet["D9"] = "Họ tên", "Trần Bình", 5_090_000
    sheet.row_dimensions[9].hidden = True
    sheet["C9"].comment = openpyxl.comments.Comment("sắp nghỉ hưu", "")
    book.create_sheet("Riêng").append(["giấu"])
    book["Riêng"].sheet_state = "hidden"
    return saved(book)


def noted_docx():
    paragraph = (document := docx.Document()).add_paragraph("Bồi thường")
    paragraph.add_run("12").font.superscript = True
    lifted = docx.oxml.OxmlElement("w:position", {docx.oxml.ns.qn("w:val"): "2"})
    paragraph.add_run(" đủ 500").element.get_or_add_rPr().append(lifted)
    return saved(document)


def boxed_workbook():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A8", ["Họ tên", "Bình"])
        sheet.write_comment("A9", "sắp nghỉ hưu")
        (chart := book.add_chart({"type": "line"})).add_series({"values": "=Sheet1!$B$1:$B$2"})
        sheet.insert_chart("H1", chart)
        sheet.insert_textbox("D5", "Nộp trước\nthứ sáu")
    return buffer.getvalue()


def as_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_scan(pages, kind="PDF"):
    """Pictures of text. Pillow's own font has no accents."""
    images = [Image.new("L", (1240, 1754), "white") for _ in pages]
    for image, text in zip(images, pages, strict=True):
        ImageDraw.Draw(image).multiline_text(
            (99, 99), text, font=ImageFont.load_default(36), spacing=20
        )
    more = {"save_all": True, "append_images": images[1:]} if len(pages) > 1 else {}
    images[0].save(buffer := io.BytesIO(), kind, resolution=150, **more)
    return buffer.getvalue()


def as_drawn_pdf(pieces, page="", catalog="", objects=()):
    """Each piece is a column, a line and a text, drawn in that order in a font of one width."""
    letters = sorted({letter for _, _, text in pieces for letter in text} - {" ", "-"})
    codes = {letter: 48 + place for place, letter in enumerate(letters)} | {" ": 32, "-": 45}
    table = "".join(f"<{code:02x}> <{ord(letter):04x}>\n" for letter, code in codes.items())
    drawing = "".join(
        f"BT /F 10 Tf {50 + 6 * column} {700 - 14 * line} Td "
        f"<{bytes(map(codes.get, text)).hex()}> Tj ET\n"
        for column, line, text in pieces
    )
    streams = [drawing, f"begincmap\n{len(codes)} beginbfchar\n{table}endbfchar\nendcmap"]
    bodies = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Count 1/Kids[3 0 R]>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 5 0 R{page}"
        "/Resources<</Font<</F 4 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Courier/ToUnicode 6 0 R>>",
        *(f"<</Length {len(text)}>>stream\n{text}\nendstream" for text in streams),
        *objects,
    ]
    numbered = "".join(f"{n} 0 obj\n{body}\nendobj\n" for n, body in enumerate(bodies, 1))
    return f"%PDF-1.4\n{numbered}trailer<</Root 1 0 R>>\n%%EOF".encode()
