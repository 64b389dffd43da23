import re
import unicodedata

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import savers
from tests.helpers import collection, names, nfd
from tfidf_cli import Index, limits
from tfidf_cli.document import Document, Kind
from tfidf_cli.search.copies.body import are_copies, dissections

HEADINGS = [
    "Điều 1. Phạm vi",
    "Điều 2. Tiền lương",
    "Điều 3. Thời giờ làm việc",
    "Điều 4. Hiệu lực",
]
CLAUSES = [
    "Quy chế này áp dụng cho toàn bộ nhân viên kỹ thuật tại các chi nhánh ở Hòa Bình.",
    "Mức lương thử việc là 8.500.000 đồng một tháng, được trả vào ngày 5 của tháng sau.",
    "Nhân viên làm việc từ thứ hai đến thứ sáu, mỗi ngày tám giờ, và được nghỉ giữa giờ một tiếng.",
    "Các phòng ban có trách nhiệm phổ biến và thực hiện quy chế này kể từ ngày ký ban hành.",
]
SECTIONS = [f"{heading}\n{clause}\n" for heading, clause in zip(HEADINGS, CLAUSES, strict=True)]
TITLE = "QUY CHẾ LAO ĐỘNG\n"
TEXT = TITLE + "".join(SECTIONS)
LETTERHEAD = (
    "CÔNG TY CỔ PHẦN SAO MAI\nSố: 12/QC-SM\nCỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM\n"
    "Độc lập - Tự do - Hạnh phúc\n--------\nHà Nội, ngày 02 tháng 01 năm 2024\n"
)
SIGNATURE = (
    "Nơi nhận:\n- Như Điều 4;\n- Lưu: VT.\nKT. GIÁM ĐỐC\nPHÓ GIÁM ĐỐC\n(Đã ký)\nTrần Thị B\n"
)
CONTENTS = "".join(f"{heading} ........ {page}\n" for page, heading in enumerate(HEADINGS, 1))

COPIES = {
    "identical": TEXT,
    "layout": TEXT.replace(", ", ",\n  ").replace("\n", "\r\n\r\n").upper(),
    "spelling": nfd(TEXT.replace("Hòa", "Hoà").replace("kỹ", "kĩ")),
    "letterhead": LETTERHEAD + TEXT,
    "company": "CÔNG TY TNHH AN\nĐịa chỉ: 5 Lê Lợi, Huế\nĐT: 0234 111 222\n" + TEXT,
    "signature": TEXT + SIGNATURE,
    "parties": TEXT + "ĐẠI DIỆN BÊN A | ĐẠI DIỆN BÊN B\n(Ký, ghi rõ họ tên)\nLê Văn C\n",
    "contents": TITLE + "MỤC LỤC\n" + CONTENTS + "".join(SECTIONS),
    "contents first": CONTENTS + TEXT,
    "bare contents": TITLE + "Mục lục\n" + "\n".join(HEADINGS) + "\n" + "".join(SECTIONS),
    "headers": TITLE
    + "\f".join(
        f"{section}Sao Mai - lưu hành nội bộ\n{n}\n" for n, section in enumerate(SECTIONS, 1)
    ),
    "title as header": "\f".join(
        f"{TITLE}{section}Trang {n}/4\n" for n, section in enumerate(SECTIONS, 1)
    ),
    "all": LETTERHEAD + TITLE + "MỤC LỤC\n" + CONTENTS + "".join(SECTIONS) + SIGNATURE,
}
OTHERS = {
    "amount": TEXT.replace("8.500.000", "9.500.000"),
    "separator": TEXT.replace("8.500.000", "85.000.00"),
    "word": TEXT.replace("thứ sáu", "thứ bảy"),
    "accent": TEXT.replace("nghỉ", "nghĩ"),
    "inserted": TEXT.replace("được nghỉ", "không được nghỉ"),
    "first line": "Bên A: Nguyễn Văn Nam\n" + TEXT,
    "last line": TEXT + "Tổng cộng: 5.000.000\n",
    "last name": TEXT + "Người nhận: Trần Thị B\n",
    "title": TEXT.replace("LAO ĐỘNG", "TIỀN LƯƠNG"),
    "appendix": TEXT + SIGNATURE + "Phụ lục: phụ cấp ăn trưa là 30.000 đồng.\n",
}


def folded(index, query="lương thử việc"):
    return [[hit.id, *hit.copies] for hit in index.search(query, copies="fold")]


@pytest.mark.parametrize("kind", COPIES)
def test_copies(indexed, kind):
    assert list(map(sorted, folded(indexed({"a": TEXT, "b": COPIES[kind]})))) == [
        ["docs/a.txt", "docs/b.txt"]
    ]


@pytest.mark.parametrize("frame", ["{}", LETTERHEAD + "{}" + SIGNATURE])
@pytest.mark.parametrize("kind", OTHERS)
def test_not_copies(indexed, kind, frame):
    assert len(folded(indexed({"a": frame.format(TEXT), "b": frame.format(OTHERS[kind])}))) == 2


def test_forms_that_differ_in_a_filled_blank(indexed):
    form = "PHIẾU\nlương ..... {}\nthử việc ..... 20\nthưởng ..... 30\nlương, thưởng\n"
    assert (
        len(folded(indexed({"a": form.format(10), "b": form.format(12), "c": form.format("")})))
        == 3
    )


@pytest.mark.parametrize("letterhead", [LETTERHEAD, LETTERHEAD.replace("\n--------\n", " ")])
@pytest.mark.parametrize("change", [("12/QC", "47/QC"), ("2024", "2025")])
def test_two_numbers_or_dates_are_two_documents(indexed, letterhead, change):
    other = letterhead.replace(*change)
    assert len(folded(indexed({"a": letterhead + TEXT, "b": other + TEXT}))) == 2


def test_pages_filters_and_defaults(indexed, tfidf):
    files = {
        f"{group}{at:02}": f"lương {group} " + "khác " * size
        for size, group in enumerate("abc")
        for at in range(40)
    }
    index = indexed(files)
    pages = [index.search("lương", 1, offset=at, copies="fold")[0] for at in range(3)]
    assert [(hit.rank, len(hit.copies)) for hit in pages] == [(1, 39), (2, 39), (3, 39)]
    assert names(pages) == ["a00", "b00", "c00"]
    (hit,) = index.search("lương", within=["a01.txt", "a07.txt"], copies="fold")
    assert hit.copies == ["docs/a07.txt"]
    assert (index.count("lương"), index.count("lương", copies="fold")) == (120, 3)
    assert "copy: docs/a01.txt" in tfidf("search", "lương").out
    assert "copy:" not in tfidf("search", "lương", "--copies", "list").out
    assert "copies" not in tfidf("search", "lương", "--json").json["hits"][0]


@pytest.mark.parametrize("row", ["An,1000,-500,", "An,1000,,500", ",An,1000,500"])
def test_a_sign_and_a_column_count(indexed, row):
    table = "bảng lương thử việc tháng năm của phân xưởng hàn,gốc,thưởng,trừ\n{}\n"
    files = {"a.csv": table.format("An,1000,500,"), "b.csv": table.format(row)}
    assert len(folded(indexed(files))) == 2


def test_a_letterhead_in_one_cell_and_a_laws_closing_date(indexed):
    heading = "QUỐC HỘI Số: 5/2019/QH14 | CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM\n"
    law = f"LUẬT\n{TEXT}Luật này được thông qua ngày 20\ntháng 11 năm 2019.\n"
    index = indexed({"a": heading + law, "b": law.replace("\nMức", "\n\uf0b7 Mức")})
    assert len(folded(index)) == 1
    assert names(index.search(where=["number=5/2019/QH14", "date=20/11/2019"])) == ["a"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("uống 1-2 viên", "uống 12 viên"),
        ("uống 1/2 viên", "uống 1,2 viên"),
        ("lãi (500) triệu", "lãi 500 triệu"),
        ("lãi (5%) nữa", "lãi 5% nữa"),
        ("lãi –500 triệu", "lãi 500 triệu"),
        ("lãi .5 triệu", "lãi 5 triệu"),
        ("lúc 12:30 nhé", "lúc 1230 nhé"),
        ("Bên B\nLê Văn Mẫu", "Bên B\nLê Văn Mẫu Hai"),
    ],
)
def test_a_sign_belongs_to_its_figure(indexed, first, second):
    assert len(folded(indexed({"a": TEXT + first, "b": TEXT + second}))) == 2


def test_a_group_never_holds_two_that_differ(indexed):
    first, second = (f"CÔNG TY TNHH {name}\n{TEXT}" for name in ("MỘT", "HAI"))
    groups = folded(indexed({"a": TEXT, "b": first, "c": second, "d": first.upper()}))
    assert sorted(map(sorted, groups)) == [
        ["docs/a.txt", "docs/b.txt", "docs/d.txt"],
        ["docs/c.txt"],
    ]


def test_records_that_differ_in_a_field_are_not_copies():
    index = Index("index")
    index.upsert({"id": at, "text": TEXT, "price": price} for at, price in enumerate([5, 5, 6]))
    assert folded(index) == [["0", "1"], ["2"]]


def test_a_footer_counts_in_word_and_on_pages(indexed):
    def word_file(footer):
        document = docx.Document()
        for line in TEXT.splitlines():
            document.add_paragraph(line)
        document.sections[0].footer.paragraphs[0].text = footer
        return savers.saved(document)

    files = {"a": COPIES["headers"], "b.docx": word_file("Sao Mai - lưu hành nội bộ")}
    groups = folded(indexed(files | {"c.docx": word_file("Sao Hôm - lưu hành nội bộ")}))
    assert sorted(map(sorted, groups)) == [["docs/a.txt", "docs/b.docx"], ["docs/c.docx"]]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["all", "company", "parties", "headers", "title as header"])
def test_changing_any_word_or_figure_keeps_a_document_apart(kind):
    """Every word is replaced in turn by one of its own shape, and each of the body is removed."""
    original, changed = COPIES[kind], set()
    for word in re.finditer(r"\w+", original):
        before, after = original[: word.start()], original[word.end() :]
        others = [str(int(word[0]) + 1)] if word[0].isdigit() else ["Khác", "KHÁC", "khác", "7"]
        changed |= {before + other + after for other in others}
        if (before.rpartition("\n")[2] + word[0] + after.partition("\n")[0]) in CLAUSES:
            changed.add(before + after)
    assert len(changed) > 300
    parts = dissections(as_document(original))
    assert [text for text in changed if are_copies(parts, dissections(as_document(text)))] == []


def as_document(text):
    return Document(Kind.FILE, "a", "a", "a", 1, 1, text.encode())


@pytest.mark.slow
@settings(max_examples=40)
@given(st.sampled_from(sorted(COPIES)), st.data())
def test_a_search_does_not_fold_a_changed_word(kind, data):
    original = unicodedata.normalize("NFC", COPIES[kind])
    word = data.draw(st.sampled_from(list(re.finditer(r"\w+", original))))
    other = data.draw(st.sampled_from(["Khác", "KHÁC", "khác", "77"]))
    with collection([original, original[: word.start()] + other + original[word.end() :]]) as index:
        assert len(folded(index)) == 2


def test_documents_too_large_to_compare_are_copies_only_if_identical(indexed, monkeypatch):
    monkeypatch.setattr(limits, "COPY_BYTES", 10)
    text = "lương thử việc của tổ hàn là {} triệu đồng"
    index = indexed({name: text.format(pay) for name, pay in zip("abcd", "5656", strict=True)})
    assert [(hit.id, hit.copies) for hit in index.search("lương", copies="fold")] == [
        ("docs/a.txt", ["docs/c.txt"]),
        ("docs/b.txt", ["docs/d.txt"]),
    ]
