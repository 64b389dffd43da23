"""What Office files hold besides their body, and where in them a hit is."""

import io
from email.message import EmailMessage

import docx
import openpyxl
import pytest

from tests import savers
from tests.helpers import names
from tfidf_cli import TfidfError, limits
from tfidf_cli.document import Location
from tfidf_cli.readers.formats import read_content
from tfidf_cli.readers.office import sheets
from tfidf_cli.readers.office import sparse_sheets as sparse


def saved_as(name, make):
    return make() if name.endswith("x") else savers.by_libreoffice(name)


@pytest.mark.parametrize("name", ["text.docx", "text.doc", "text.odt"])
def test_a_document(name):
    content = read_content(saved_as(name, savers.annotated_docx), name)
    text = " ".join(content.text.decode().replace("\u2011", "-").split())
    assert text == "Nội quy cơ quan Hà Nội Covid-19 Người lao động được nghỉ " + text[57:]
    assert sorted(text[57:].split()) == sorted(["đầu", "trang", "xem", "lại"])
    assert content.title == "Nội quy cơ quan"


def test_word_art():
    document = docx.Document()
    art = '<w:pict xmlns:w="{}"><v:textpath xmlns:v="v" string="Thư mời"/></w:pict>'
    run = document.add_paragraph().add_run()
    run.element.append(docx.oxml.parse_xml(art.format(run.element.nsmap["w"])))
    assert read_content(savers.saved(document), "a.docx").text.decode().split() == ["Thư", "mời"]


@pytest.mark.parametrize("name", ["deck.pptx", "deck.ppt", "deck.odp"])
def test_a_presentation(indexed, name):
    index = indexed({name: saved_as(name, savers.deck)})
    for query in ("nghỉ phép", "lịch khám"):
        (hit,) = index.search(query)
        assert (hit.title, hit.location) == ("Đào tạo hội nhập", Location("Phúc lợi", slide=3))


@pytest.mark.slow
@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize("name", ["book.xlsx", "book.xls", "book.ods"])
def test_a_workbook(indexed, tfidf, name, passages):
    index = indexed({name: saved_as(name, savers.workbook)}, passages=passages)
    for query in ("Trần Bình", "5090000", "hưu"):
        (hit,) = index.search(query)
        assert (hit.title, hit.location) == ("book", Location(sheet="Tháng 2", row=9))
    assert index.search("giấu") == []
    assert f"{name}, sheet Tháng 2, row 9\n" in tfidf("search", "Bình").out


def test_a_stray_cell_in_the_far_corner(indexed):
    book = openpyxl.load_workbook(io.BytesIO(savers.workbook()))
    book["Tháng 2"]["XFD1048576"] = "lạc"
    data = savers.saved(book)
    assert sparse.is_mostly_empty(sparse.Package(data), "xl/worksheets/sheet2.xml")
    index = indexed({"a.xlsx": data})
    assert [index.search(word)[0].location.row for word in ("Bình", "lạc")] == [9, 1_048_576]


def test_a_csv_row_with_a_line_break_in_a_cell(indexed):
    index = indexed({"a.csv": 'sep=;\na;"b\nc"\n\nd;e'})
    assert [(hit.snippet.line, hit.location.row) for w in "ad" for hit in index.search(w)] == [
        (2, 1),
        (5, 3),
    ]


@pytest.mark.slow
def test_an_archive_and_a_message(indexed):
    message = EmailMessage()
    message["Subject"], message["To"] = "Gửi bảng lương", "phong@example.com"
    message.set_content("Xem tệp kèm theo.")
    inner = savers.as_zip({"lương/b.xlsx": savers.workbook(), "__MACOSX/._b.txt": "rác"})
    message.add_attachment(inner, "application", "zip", filename="hồ sơ.zip")
    broken = savers.as_zip({"a.txt": "thuế", "khoá.pdf": savers.as_pdf(["x"], "secret")})
    index = indexed({"a.eml": message.as_bytes()})
    (hit,) = index.search("Trần Bình")
    assert hit.location == Location(sheet="Tháng 2", row=9, member="hồ sơ.zip/lương/b.xlsx")
    assert (hit.title, index.search("kèm")[0].location, index.search("rác")) == (
        "Gửi bảng lương",
        Location(),
        [],
    )
    (index.path.parent / "docs" / "b.zip").write_bytes(broken)
    assert index.add().notes == [
        "docs/b.zip: khoá.pdf is left out, as it is locked with a password."
    ]
    assert names(index.search("thuế")) == names(index.search("khoá")) == ["b"]


def nested(depth):
    return savers.as_zip({"a.zip": nested(depth - 1)} if depth > 1 else {"a.txt": "thuế"})


@pytest.mark.parametrize(
    ("data", "limit"),
    [
        (nested(4), "3 archives inside one another"),
        (
            savers.as_zip(
                dict.fromkeys(["a.zip", "b.zip"], savers.as_zip({"a.txt": "a" * 600_000}))
            ),
            "1 MB unpacked",
        ),
        (savers.as_zip({f"{number}.txt": "" for number in range(10_001)}), "10,000 members"),
    ],
    ids=["depth", "size", "count"],
)
def test_an_archive_past_a_limit(monkeypatch, data, limit):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MB)
    assert "thuế" in read_content(nested(3), "a.zip").text.decode()
    with pytest.raises(TfidfError, match=limit):
        read_content(data, "a.zip")


def test_a_saved_pages_menus_are_left_out(indexed):
    menu = "".join(f'<li><a href="/{topic}">{topic}</a>' for topic in ("thuế", "đất", "xe"))
    article = "<h1>Giá vàng</h1><p>" + "Giá vàng tăng mạnh trong tuần. " * 9
    index = indexed(
        {"a.html": f"<div><ul>{menu}</ul></div>{article}", "links.html": f"<ul>{menu}</ul>"}
    )
    assert (names(index.search("thuế")), names(index.search("vàng"))) == (["links"], ["a"])


def words_of(data, name):
    return " ".join(read_content(data, name).text.decode().split())


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (r"gi\u7919? {\deleted xo\u225\'e1 \{2\}}{\v \u7849?n\v0 l\u7841?i}", "giữ lại"),
        (r"\v an \plain thu {\v {\b dam}}nam", "thu nam"),
        (r"th\u432?\u7901?ng{\super\fs16 12} 3\super 4\nosupersub 5", "thường¹² 3⁴5"),
        (r"{\header dau {\b trang}\par}than{\*\annotation xem}bai", "thanbai dau trang xem"),
        (r"\b{\header dau}than", "than dau"),
        (r"\uc0{\header Vi\u7879 t}Nam", "Nam Việt"),
        (r"{\shp{\*\shpinst{\shptxt trong hop\par}}}ngoai", "trong hop ngoai"),
        (r"{\listtext \u272?i\u7873?u 1.\tab}\ls1 Chung\par", "Điều 1. Chung"),
        (r"a{\pict\bin3 \v}}b \\v c", r"ab \v c"),
    ],
)
def test_an_rtf_file_as_it_is_shown(body, shown):
    assert words_of(rb"{\rtf1\ansi %b}" % body.encode(), "a.rtf") == shown


@pytest.mark.parametrize("name", ["noted.docx", "noted.doc", "noted.odt"])
def test_a_notes_mark_is_no_part_of_its_word(name):
    assert words_of(saved_as(name, savers.noted_docx), name) == "Bồi thường¹² đủ 500"


def test_a_notes_mark_in_a_pdf():
    assert words_of(savers.as_pdf(["Thu lãi12 khu A4, m2"]), "a.pdf") == "Thu lãi 12 khu A4, m2"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["boxed.xlsx", "boxed.xls", "boxed.ods"])
def test_a_text_box_is_in_the_row_that_it_starts_at(indexed, name):
    index = indexed({name: saved_as(name, savers.boxed_workbook)})
    rows = [index.search(query)[0].location.row for query in ("+nộp", "+sáu", "+hưu")]
    assert rows == [5, 5, 9]


def test_an_archive_has_the_names_of_all_its_files(indexed):
    index = indexed(
        {"a.zip": savers.as_zip({"bản vẽ.dwg": "\0", "b.xlsm": savers.workbook(), "Thumbs.db": ""})}
    )
    assert index.search("thumbs") == []
    assert index.search("bản vẽ")[0].location.member == "bản vẽ.dwg"
    assert index.search("Bình")[0].location.member == "b.xlsm"


def test_a_snippet_stays_in_its_member(indexed):
    index = indexed({"a.zip": savers.as_zip({"a.txt": "Nộp thuế.", "b.txt": "Nghỉ phép."})})
    assert index.search("thuế")[0].snippet.text == "Nộp thuế."


def test_a_span_that_is_shown_as_a_block():
    page = (
        '<span style="display: block">Họ tên</span><span>Ng</span><span style="color:red">ân</span>'
    )
    assert words_of(page.encode(), "a.html") == "Họ tên Ngân"
    assert words_of(f"<table><td>{page}<td>5".encode(), "a.html") == "Họ tên Ngân | 5"


def test_a_tex_tables_settings_are_no_text():
    source = r"\addcontentsline{toc}{chapter}{Giá}\begin{tabular}{@{}p{3cm}l} gạo & 5\end{tabular}"
    assert words_of(source.encode(), "a.tex") == "gạo | 5"


def test_an_ods_file_with_comments_that_is_cut_short():
    package = sheets.Package(savers.by_libreoffice("book.ods"))
    data = package.with_parts({"content.xml": package.read("content.xml")[:-40]})
    with pytest.raises(TfidfError, match="damaged"):
        read_content(data, "a.ods")
