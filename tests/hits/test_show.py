import re
import sys

import pytest
from hypothesis import given

from tests.helpers import collection, marked, nfd, texts, write_jsonl
from tfidf_cli import Index

LAW = """LUẬT THỬ NGHIỆM

Điều 1. Phạm vi
Luật này quy định về thử việc.

Điều 2. Thời gian thử việc
1. Không quá 60 ngày.
2. Chỉ được thử
việc một lần.

Chương II
TIỀN LƯƠNG

Điều 3. Tiền lương
Theo Điều 2, người lao động đóng BHXH.
"""


@pytest.fixture(params=[False, True], ids=["whole", "passages"])
def law(indexed, request):
    return indexed({"luat": LAW}, passages=request.param)


def test_the_text_is_the_files_own(law, tfidf):
    assert tfidf("show", "docs/luat.txt").out.strip() == LAW.strip()
    shown = tfidf("show", "docs/luat.txt", "--json").json
    assert list(shown) == ["id", "title", "path", "fields", "text"]
    assert shown["id"] == "docs/luat.txt"


def test_it_takes_what_search_prints(law, tfidf):
    printed = tfidf("search", "60 ngày").out.splitlines()[1].strip()
    assert ":7" in printed
    assert tfidf("show", printed).out.strip() == LAW.strip()


def test_every_place_has_its_line_and_section(law):
    matches = law.show("docs/luat.txt", '"thử việc"').matches
    assert [(match.line, match.location.section[:6], marked(match)) for match in matches] == [
        (4, "Điều 1", ["thử việc"]),
        (6, "Điều 2", ["thử việc"]),
        (8, "Điều 2", ["thử\nviệc"]),
    ]
    assert marked(law.show("docs/luat.txt", "bảo hiểm xã hội").matches[0]) == ["BHXH"]


def test_an_article_is_whole_and_alone(law, tfidf):
    (match,) = law.show("docs/luat.txt", "dieu 2").matches
    assert match.text == LAW[LAW.index("Điều 2.") : LAW.index("\n\nChương")]
    assert marked(law.show("docs/luat.txt", "khoản 2 điều 2").matches[0]) == ["2."]
    assert tfidf("show", "docs/luat.txt", "zzz").status == 1


@pytest.mark.slow
@given(texts)
def test_highlights_are_a_patterns_matches(text):
    with collection([nfd(text)]) as index:
        found = [word for match in index.show("00", "xe").matches for word in marked(match)]
    assert " ".join(found).split() == re.findall(r"\bxe\b", text)


def test_a_long_line_is_cut_around_its_matches(indexed):
    index = indexed({"a": "chữ " * 500 + "đích " + "chữ " * 90_000 + "đích"})
    first, second = index.show("docs/a.txt", "đích").matches
    assert marked(first) == marked(second) == ["đích"]
    assert re.fullmatch("…(chữ )+đích( chữ)+…", first.text)


def test_a_common_syllable_counts_only_beside_its_neighbour(indexed):
    index = indexed({"a": "việc nhà\n" * 30 + "thử việc\nthử áo"})
    assert [match.line for match in index.show("docs/a.txt", "thử việc").matches] == [31, 32]


def test_a_record_by_its_line(tfidf, tmp_path):
    Index(".tfidf").add(
        write_jsonl(
            tmp_path / "c.jsonl", [{"id": "x", "text": "một"}, {"id": "y", "text": "\x1b[2J[b]hai"}]
        )
    )
    assert tfidf("show", "c.jsonl:2").out == tfidf("show", "y").out == "\\x1b[2J[b]hai\n"
    assert "\\x1b[2J[b]hai" in tfidf("show", "y", "hai", "b").out
    assert "Did you mean" not in tfidf("show", "z").err


def test_a_terminal_gets_a_pager(law, tfidf, monkeypatch):
    paged = []
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr("pydoc.pager", paged.append)
    monkeypatch.setenv("LESS", "")
    assert tfidf("show", "docs/luat.txt").out == ""
    assert paged[0].strip() == LAW.strip()


def test_an_article_that_is_not_there(indexed):
    assert indexed({"a": LAW * 10}).show("docs/a.txt", "điều 999").matches == []


@pytest.mark.parametrize("passages", [False, True])
@pytest.mark.parametrize("written", [str, nfd])
@pytest.mark.parametrize(
    "heading",
    ["Chương II\nKỶ LUẬT", "CHƯƠNG 2\n\nKỶ\nLUẬT", "Mục 2. KỶ LUẬT", "Phần thứ hai: Kỷ luật"],
)
def test_a_chapters_heading_is_no_part_of_the_article_before(indexed, heading, written, passages):
    text = f"Điều 1. Một\nXem\nChương 3 của luật cũ.\n\n{heading}\n\nĐiều 2. Hai\nKhiển trách.\n"
    index = indexed({"a": written(text)}, passages=passages)
    (hit,) = index.search("+kỷ")
    assert hit.location.section == written(" ".join(heading.split()))
    assert hit.id == index.search("khiển trách")[0].id
    assert index.search("cũ")[0].location.section == written("Điều 1. Một")


def test_a_letterhead_is_no_location(indexed):
    top = "# UBND TỈNH\n## CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM\n### Độc lập - Tự do - Hạnh phúc\n"
    index = indexed({"a.md": f"{top}Kính gửi các xã.\n# Kinh phí\nMột tỷ đồng."})
    assert index.search("kính gửi")[0].location.section is None
    assert index.search("đồng")[0].location.section == "Kinh phí"


@pytest.mark.parametrize("passages", [False, True])
def test_a_decision_and_its_rules_each_have_an_article_1(indexed, passages):
    text = (
        "Điều 1. Ban hành quy chế kèm theo.\nĐiều 2. Có hiệu lực từ ngày ký.\n\n"
        "MỤC LỤC\nĐiều 1. Phạm vi\nĐiều 2. Giờ làm\n\n"
        "Điều 1. Phạm vi\nMọi nhân viên.\n\nĐiều 2. Giờ làm\nTám giờ.\n"
    )
    matches = indexed({"a": text}, passages=passages).show("docs/a.txt", "điều 1").matches
    assert [match.text for match in matches] == [
        "Điều 1. Ban hành quy chế kèm theo.",
        "Điều 1. Phạm vi\nMọi nhân viên.",
    ]


@pytest.mark.parametrize("query", ["điều 5", "điều 05", "điều 5.2"])
@pytest.mark.parametrize("heading", ["Điều 5 — Giá", "Điều 5) Giá", "ĐIỀU V: Giá", "Điều 05. Giá"])
def test_an_article_however_it_is_numbered(indexed, heading, query):
    article = f"{heading}\n1. Trọn gói.\n2. Đã gồm thuế."
    index = indexed({"a": f"Điều 4. Hàng\nGạo.\n{article}\nĐiều 6. Phạt\nKhông.\n"})
    (match,) = index.show("docs/a.txt", query).matches
    assert match.text == article
    assert marked(match) == ["2." if "." in query else " ".join(heading.split()[:2]).strip(".:)")]


@pytest.mark.parametrize("written", [str, nfd])
@pytest.mark.parametrize(
    "cited",
    ["theo khoản 1\nĐiều 9 Quy chế này.", "như nêu tại\nĐiều 2.", "theo\nPhụ lục I. Ai cũng vậy."],
)
def test_a_wrapped_citation_starts_no_article(indexed, cited, written):
    index = indexed({"a": written(f"Điều 1. Thưởng\nXét {cited}\nTrả vào cuối năm.\n")})
    assert index.search("cuối năm")[0].location.section == written("Điều 1. Thưởng")


def test_an_appendix_ends_the_last_article(indexed):
    index = indexed({"a": "Điều 1. Hiệu lực\nTừ ngày ký.\n\nPHỤ LỤC\nBẢNG GIÁ\nGạo tẻ.\n"})
    assert index.search("gạo")[0].location.section == "PHỤ LỤC BẢNG GIÁ"


def test_a_clause_in_a_heading_style_stays_in_its_article(indexed):
    text = (
        "# 1. Chung\n\n## Điều 1. Phạm vi\n\n### 1. Đối tượng\n\nNhân viên.\n\n# Ghi chú\n\nHết.\n"
    )
    index = indexed({"a.md": text})
    assert index.show("docs/a.md", "điều 1").matches[0].text.endswith("Nhân viên.")


@pytest.mark.parametrize(
    ("text", "section"),
    [
        ("# Nghỉ phép\n\nđích\n\n## Ngày lễ, ngày Tết\n\nkhác", "Nghỉ phép"),
        ("Điều 1. Phạm vi\n\nkhác\n\n# 2. Cài đặt\n\nđích", "2. Cài đặt"),
        ("Điều 1\nChấm dứt tồn tại\nĐiều 2\nđích", "Điều 2"),
    ],
)
def test_a_heading_that_only_looks_like_something_else(indexed, text, section):
    assert indexed({"a.md": text}).search("đích")[0].location.section == section
