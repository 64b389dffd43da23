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
    assert [(own.line, own.location.section[:6], marked(own)) for own in matches] == [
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


@given(texts)
def test_highlights_are_a_patterns_matches(text):
    with collection([nfd(text)]) as index:
        found = [own for match in index.show("00", "xe").matches for own in marked(match)]
    assert " ".join(found).split() == re.findall(r"\bxe\b", text)


def test_a_long_line_is_cut_around_its_matches(indexed):
    index = indexed({"a": "chữ " * 500 + "đích " + "chữ " * 90_000 + "đích"})
    first, second = index.show("docs/a.txt", "đích").matches
    assert marked(first) == marked(second) == ["đích"]
    assert re.fullmatch("…(chữ )+đích( chữ)+…", first.text)


def test_a_common_syllable_counts_only_beside_its_neighbour(indexed):
    index = indexed({"a": "việc nhà\n" * 30 + "thử việc\nthử áo"})
    assert [own.line for own in index.show("docs/a.txt", "thử việc").matches] == [31, 32]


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
