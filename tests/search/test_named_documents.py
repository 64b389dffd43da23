"""A query that names a document or an article goes to the thing itself."""

import pytest

from tests.helpers import names


def official(kind, number, subject, body):
    return f"Số: {number}\nCỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM\n\n{kind}\n{subject}\n\n{body}"


ARTICLES = (
    "Điều 1. Phạm vi\nÁp dụng cho mọi người, trừ khoản 2 Điều 7 của luật này.\n\n"
    "Điều 7. {0}\n1. Phải {0} đúng hạn.\n2. Được xin lùi hạn.\n3. Hết.\n\nĐiều 70. Khác\nXong.\n"
)
CONTENTS = "Điều 1. Phạm vi ..... 1\nĐiều 7. Trả sách ..... 2\n\n"
FILES = {
    "p": official("LUẬT", "46/2019/QH14", "THƯ VIỆN", CONTENTS + ARTICLES.format("Trả sách")),
    "q": official("LUẬT", "26/2018/QH14", "THỂ THAO", ARTICLES.format("Thi đấu")),
    "r": official(
        "NGHỊ ĐỊNH", "93/2020/NĐ-CP", "Quy định chi tiết Luật Thư viện", ARTICLES.format("Nộp thẻ")
    ),
    "s": "Theo Nghị định 93/2020 và khoản 2 Điều 7 Luật Thư viện. Xem Nghị định 93/2020, NĐ 93.",
    "t": official("QUYẾT ĐỊNH", "93/QĐ-UBND", "Về việc thi hành Nghị định 93/2020", "Làm ngay."),
}


@pytest.mark.parametrize("query", ["nđ 93", "ND93/2020", "nghị định số 93/2020/NĐ-CP", "93/2020"])
def test_a_number_puts_the_document_above_what_cites_it(indexed, query):
    assert names(indexed(FILES).search(query))[0] == "r"


def test_the_kind_tells_equal_numbers_apart(indexed):
    assert names(indexed(FILES).search("quyết định 93"))[0] == "t"


@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize(
    ("query", "file", "section", "opening"),
    [
        ("điều 7 luật thư viện", "p", "Điều 7. Trả sách", "Điều 7"),
        ("khoan 2 dieu 7 luat the thao", "q", "Điều 7. Thi đấu", "2. Được"),
        ("điều 7,luật thư viện", "p", "Điều 7. Trả sách", "Điều 7"),
        ("k2 đ7 luật thể thao 2018", "q", "Điều 7. Thi đấu", "2. Được"),
        ("nđ 93 điều 7 khoản 1", "r", "Điều 7. Nộp thẻ", "1. Phải"),
    ],
)
def test_an_article_is_shown(indexed, passages, query, file, section, opening):
    hit = indexed(FILES, passages=passages).search(query)[0]
    assert hit.path.endswith(f"{file}.txt")
    assert hit.location.section == section
    assert hit.snippet.text.startswith(opening)
    assert FILES[file].split("\n")[hit.snippet.line - 1].startswith(opening)


@pytest.mark.parametrize("query", ["điều 7 luật đất đai", "điều 7 luật thư viện 2001"])
def test_a_law_that_is_not_there_is_not_claimed(indexed, query):
    terms = [term.term for hit in indexed(FILES).search(query) for term in hit.terms]
    assert terms
    assert not any("law named" in term for term in terms)


@pytest.mark.parametrize("query", ["điều 7 nghị định 100/2019", "điều 7 blds", "điều 7 luật bhxh"])
def test_the_article_of_another_law_is_no_answer(indexed, query):
    index = indexed(FILES | {"u": "Bộ luật dân sự và luật bảo hiểm xã hội"})
    assert not any("heading" in term.term for hit in index.search(query) for term in hit.terms)


@pytest.mark.parametrize("query", ["p.txt", "đ7 luật thư viện", "cho em hỏi trả sách là gì ạ"])
def test_what_a_query_names_or_only_asks_is_not_required(indexed, query):
    assert indexed(FILES).paths(query)[0].endswith("p.txt")


@pytest.mark.parametrize("passages", [False, True])
def test_a_law_is_named_without_its_number(indexed, passages):
    assert indexed(FILES, passages=passages).search("luật thư viện")[0].path.endswith("p.txt")


def test_a_heading_beats_a_mention_in_a_snippet(indexed):
    text = "Xem phần hoàn phí ở dưới.\n\n## Hoàn phí\n\nTrong ba ngày.\n"
    (hit,) = indexed({"p.md": "# Sổ tay\n\nMở đầu.\n\n" + text}).search("hoàn phí")
    assert hit.location.section == "Hoàn phí"


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("Bảng giá điện", "bảng giá điện"),
        ("bang-gia-dien", "Bảng giá điện"),
        ("BangGiaDien", "bảng giá điện"),
        ("Banggiadien", "bảng giá điện"),
        ("BangGiaDien", "BangGiaDien"),
        ("bang-gia-dien", "cho em xin file bảng giá điện ạ"),
        ("bang_gia_dien", "bang_gia_dien.txt"),
    ],
)
def test_a_file_whose_name_is_the_query_is_first(indexed, name, query):
    index = indexed({name: "một hai ba", "p": "Bảng giá điện mới. Xem bảng giá điện.", "q": "khác"})
    assert names(index.search(query))[0] == name


@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize(
    "query",
    ["cũ/phu-luc-1.txt", "docs/cũ/phu-luc-1.txt:12", "D:\\Công ty\\docs\\cũ\\phu-luc-1.txt"],
)
def test_a_pasted_path_goes_to_its_file(indexed, query, passages):
    mention = "Xem phụ lục 1 cũ của công ty: docs/cũ/phu-luc-1.txt."
    files = {"cũ/phu-luc-1": "một hai ba", "mới/phu-luc-1": mention, "p": mention}
    assert indexed(files, passages=passages).search(query)[0].id.startswith("docs/cũ/")


def test_a_path_in_quotes_finds_its_file_and_those_that_cite_it(indexed):
    index = indexed({"cũ/giá": "một", "mới/giá": "hai", "p": "Xem cũ/giá.txt", "q": "giá cũ"})
    assert [hit.id for hit in index.search('"cũ/giá.txt"')] == ["docs/cũ/giá.txt", "docs/p.txt"]
    assert [hit.id for hit in index.search('"D:\\docs\\mới\\giá.txt"')] == ["docs/mới/giá.txt"]
    assert "docs/cũ/giá.txt" not in [hit.id for hit in index.search('giá -"cũ/giá.txt"')]


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("2024/gia.txt", ["docs/2024/gia.txt"]),
        ("docs/ban/gia.txt", ["docs/ban/gia.txt"]),
        ("docs/cu/docs/gia.txt", ["docs/cu/docs/gia.txt"]),
        ("C:\\Users\\Lan\\giá.txt", ["docs/bàn/giá.txt"]),
        ("https://example.com/ban/gia.txt", []),
    ],
)
def test_a_path_names_only_the_file_that_it_fits_best(indexed, query, named):
    paths = ["2024/gia", "2023-2024/gia", "ban/gia", "bàn/giá", "gia", "cu/docs/gia"]
    hits = indexed(dict.fromkeys(paths, "một hai ba")).search(query)
    assert [hit.id for hit in hits if "(its name)" in str(hit.terms)] == named


def test_words_in_a_name_beat_the_same_syllables_apart(indexed):
    index = indexed(
        {"CV_LeVanLong2024": "kế toán", "p": "Long An có quả lê và văn miếu", "q": "khác"}
    )
    assert names(index.search("Lê Văn Long")) == ["CV_LeVanLong2024", "p"]


def test_folders_count_and_in_needs_no_accents(indexed):
    index = indexed({"Kế toán/p": "báo cáo", "Nhân sự/q": "báo cáo"})
    assert names(index.search("báo cáo nhân sự"))[0] == "q"
    assert names(index.search("báo cáo", within="ke toan/")) == ["p"]
    assert index.search("báo cáo", within="kê toan/") == []


@pytest.mark.parametrize(("query", "name"), [("TP HCM", "Thành phố Hồ Chí Minh"), ("hn", "Hà Nội")])
def test_an_abbreviation_names_a_file_too(indexed, query, name):
    index = indexed({name: "một hai ba", "p": f"{query} tức {name}. Xem {query}.", "q": "khác"})
    assert names(index.search(query))[0] == name
