"""A PDF's text is what a person reads, in whatever way it was drawn."""

import pytest

from tests.savers import as_drawn_pdf
from tfidf_cli.readers.content import Context
from tfidf_cli.readers.formats import read_content

LINE = "Bạn đọc phải xuất trình thẻ khi mượn sách"
LETTERS = [(column, 0, letter) for column, letter in enumerate(LINE) if letter != " "]


def utf16(text):
    return f"<feff{text.encode('utf-16-be').hex()}>"


@pytest.mark.parametrize(
    ("pdf", "text"),
    [
        (as_drawn_pdf(LETTERS, page="/Rotate 90"), LINE),
        (as_drawn_pdf(sorted(LETTERS, key=lambda piece: piece[2] > "ÿ")), LINE),
        (as_drawn_pdf([(0, 0, LINE.replace(" ", ""))]), LINE),
        (as_drawn_pdf([(0, 1, "N"), (2, 0, "gười lao động")]), "Người lao động"),
        (as_drawn_pdf([(0, 0, "dùng Post-"), (0, 1, "greSQL")]), "dùng PostgreSQL"),
        (as_drawn_pdf([(0, 0, "kinh tế-"), (0, 1, "xã hội")]), "kinh tế-xã hội"),
        (as_drawn_pdf([(0, 0, "số 17/QĐ-"), (0, 1, "UBND")]), "số 17/QĐ-UBND"),
        (
            as_drawn_pdf(
                [(0, 0, "Họ tên")],
                page="/Annots[7 0 R 8 0 R]",
                catalog="/AcroForm<</Fields[9 0 R]>>",
                objects=[
                    "<</Subtype/Widget/Parent 9 0 R/Rect[0 0 99 20]>>",
                    f"<</Subtype/FreeText/Contents{utf16('đã duyệt')}/Rect[0 30 99 50]>>",
                    f"<</T(a)/FT/Tx/Kids[7 0 R]/V{utf16('Lê Vân')}>>",
                ],
            ),
            "Họ tên Lê Vân đã duyệt",
        ),
    ],
    ids="rotated moved glued drop-cap hyphen real-hyphen code form".split(),
)
def test_as_a_person_reads_it(pdf, text):
    context = Context()
    assert read_content(pdf, "a.pdf", context).text.decode().split() == text.split()
    assert context.waiting == []


def test_a_wrong_font_table_waits_for_ocr_and_adds_no_noise():
    garbled = "".join(chr(0x5000 + ord(c) % 99) if c > "ÿ" else c for c in LINE)
    context = Context()
    assert (
        read_content(as_drawn_pdf([(0, 0, garbled), (0, 1, garbled)]), "a.pdf", context).text == b""
    )
    assert [page for page, _ in context.waiting] == [1]
