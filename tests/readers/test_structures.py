"""Tables, lists, hidden styles, TeX and forwarded mail give the text that a person sees."""

import io
from email.message import EmailMessage

import docx
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from tfidf_cli.readers.formats import read_content

ROWS = [["Chức vụ", "Lương"], ["Thợ hàn", "9 triệu"]]


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def lines(data, name):
    """The words of each line that has some."""
    text = read_content(data, name).text.decode()
    return [" ".join(line.split()) for line in text.split("\n") if line.strip()]


def fill(table):
    for row, texts in zip(table.rows, ROWS, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text


def test_a_row_of_a_word_table_is_a_line():
    document = docx.Document()
    fill(document.add_table(2, 2))
    assert lines(saved(document), "a.docx") == ["Chức vụ | Lương", "Thợ hàn | 9 triệu"]


def test_a_row_of_a_slides_table_is_a_line():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    fill(slide.shapes.add_table(2, 2, 0, 0, 900, 900).table)
    assert lines(saved(deck), "a.pptx") == ["Chức vụ | Lương", "Thợ hàn | 9 triệu"]


@pytest.mark.parametrize(
    ("style", "labels"),
    [("decimal", ["1.", "2."]), ("lowerLetter", ["a.", "b."]), ("upperRoman", ["I.", "II."])],
)
def test_a_word_list_has_the_numbers_that_word_draws(style, labels):
    document, items = docx.Document(), ["Nộp đơn", "Nhận thẻ"]
    for form in document.part.numbering_part.element.xpath("//w:numFmt[@w:val='decimal']"):
        form.set(docx.oxml.ns.qn("w:val"), style)
    for item in items:
        document.add_paragraph(item, "List Number")
    expected = [f"{label} {item}" for label, item in zip(labels, items, strict=True)]
    assert lines(saved(document), "a.docx") == expected


def test_text_that_its_style_hides_is_left_out():
    document = docx.Document()
    document.styles.add_style("Draft", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    paragraph = document.add_paragraph("Lương ")
    paragraph.add_run("bí mật ", "Draft")
    paragraph.add_run("tháng năm")
    assert lines(saved(document), "a.docx") == ["Lương tháng năm"]


def test_a_tex_document_keeps_its_title_and_its_line_numbers():
    source = r"""\documentclass{article}
\title{Quy chế lương}
\begin{document}
Th\d{\ohorn} h\`an % not shown
\end{document}"""
    content = read_content(source.encode(), "a.tex")
    assert content.title == "Quy chế lương"
    assert [line.strip() for line in content.text.decode().split("\n")] == [
        "Quy chế lương",
        "",
        "",
        "Thợ hàn",
        "",
    ]


def test_a_forwarded_message_is_read_with_the_one_that_holds_it():
    forwarded, message = EmailMessage(), EmailMessage()
    forwarded.set_content("Bảng lương tháng năm")
    message.set_content("Anh xem thư này")
    message.add_attachment(forwarded)
    assert {"Anh xem thư này", "Bảng lương tháng năm"} <= set(lines(message.as_bytes(), "a.eml"))
