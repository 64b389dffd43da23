"""A guess is shown, and never decides a count or a list."""

import pytest

from tests.helpers import marked, names
from tfidf_cli import Index

OTHER = {"other": "thời tiết hôm nay rất đẹp"}


@pytest.mark.parametrize(
    "arguments",
    [["argon", "-l"], ["argon", "--count"], ['"argon"'], ["+argon"], ["argon", "--all"]],
)
def test_what_is_required_counted_or_listed_is_not_corrected(indexed, tfidf, arguments):
    index = indexed({"a": "Vương quốc Aragon ở Tây Ban Nha.", **OTHER})
    status, out, err = tfidf("search", *arguments, "quốc")
    assert (status, out.strip("0\n")) == (1, "")
    assert "Did you mean aragon?" in err
    assert names(index.search("quốc argon")) == ["a"]
    assert index.count("argon", all=False) == 0


def test_the_withheld_correction_is_the_suggestion(indexed, tfidf):
    indexed({"a": "hợp đồng lao động", **OTHER})
    assert "Did you mean hop dong lao dong?" in tfidf("search", "hopdonglaodong", "--count").err


def test_every_output_says_what_was_expanded(indexed, tfidf, tmp_path):
    index = indexed({"a": "đóng bảo hiểm xã hội", "b": "đóng cửa"})
    told = [{"typed": "BHXH", "as": ["bảo hiểm xã hội"], "why": "abbreviation"}]
    for command in (["search", "--count"], ["search", "-l"], ["show", "docs/a.txt"]):
        assert tfidf(*command, "BHXH", "--json").json["interpreted"] == told
        assert tfidf(*command, "BHXH").err == "BHXH → bảo hiểm xã hội (abbreviation)\n"
    assert tfidf("search", "đóng -BHXH", "--json").json["interpreted"] == told
    assert index.count("BHXH").interpreted == index.paths("BHXH").interpreted != []
    (tmp_path / "q.txt").write_text("BHXH\ncửa\n", "utf-8")
    assert "1 of the queries were" in tfidf("search", "--queries", "q.txt", "--trec").err


@pytest.mark.parametrize("short", ["CN", "DT", "TBTT"])
def test_few_initials_are_not_guessed(indexed, short):
    text = "CỘNG HÒA XÃ HỘI CHỦ NGHĨA VIỆT NAM\nTổng biên tập trực tuần {}. Điện thoại: máy lẻ."
    assert indexed({f"d{at}": text.format(at) for at in range(12)}).search(short) == []


def test_initials_decide_no_count(indexed):
    files = {f"d{at}": f"Hội đồng thi đua khen thưởng họp lần {at}." for at in range(4)}
    index = indexed(files | OTHER)
    assert len(index.search("HĐTĐKT")) == 4
    assert (index.count("HĐTĐKT"), index.paths("HĐTĐKT"), index.search("+HĐTĐKT")) == (0, [], [])


@pytest.mark.parametrize(("query", "text"), [("hiện nay", "này"), ("bao nhiêu", "báo")])
def test_a_bare_syllable_that_makes_a_word_stays_as_typed(indexed, query, text):
    index = indexed({"a": f"Quyết định {text} nói về phụ cấp.", "b": f"Tờ {text} ghi {query}."})
    (hit,) = index.search(query)
    assert (names([hit]), marked(hit.snippet)) == (["b"], [query])
    assert len(index.search(query.replace("ệ", "e").replace("ê", "e"))) == 2


def test_a_count_keeps_such_a_syllable_too(indexed):
    index = indexed({"a": "việc thực hiện này", "b": "hiện nay"})
    assert index.count("hiện nay") == index.count('"hiện nay"') == 1


@pytest.mark.parametrize("query", ["thị xã La Gi", "thi xa La Gi", "thị xã la gi", "Thị Xã La Gi"])
def test_a_name_is_not_a_question(indexed, query):
    index = indexed({"a": "Thị xã La Gi, Bình Thuận.", "b": "Thị xã Sơn Tây."})
    assert index.count(query) == 1
    assert index.count("thi xa la gi") == index.count("Thị Xã Là Gì") == 2


@pytest.mark.parametrize("name", ["Lê Văn Thoa", "lê văn thoa", "Le Van Thoa", "LÊ VĂN THOA"])
def test_a_full_name_is_a_phrase(indexed, name):
    index = indexed({"a": "Lê Văn Mẫu | kho 1\nTrần Văn Thoa | kho 2", "b": "Lê Văn Thoa | kho 3"})
    assert index.count(name) == index.count(f"kho của {name}", all=False) - 1 == 1


@pytest.mark.parametrize("query", ["Hồ Sơ Thị Trường", "Hà Nội Hải Phòng", "giá trần thị trường"])
def test_other_capitals_are_no_name(indexed, query):
    text = "Hồ sơ dự thầu ở Hải Phòng và Hà Nội; thị trường có giá trần."
    assert indexed({"a": text}).count(query) == 1


def test_a_suggestion_fits_the_words_beside_it(indexed):
    index = indexed({"a": "cơ quan, cỡ lớn, lá cờ, ăn trưa, mật khẩu"})
    assert index.suggest("cơm") == index.suggest("ăn cơm") == [("cơm", [])]
    assert index.suggest("cơm quan") == [("cơm", ["cơ"])]


def test_the_two_ds_are_two_articles(indexed):
    index = indexed({"a": "LUẬT THỬ\nĐiều 5d. Bốn\nNội dung.\nĐiều 5đ. Năm\nNội dung."})
    sections = [index.search(f"điều 5{letter} luật thử")[0].location.section for letter in "dđ"]
    assert sections == ["Điều 5d. Bốn", "Điều 5đ. Năm"]
    assert [match.line for match in index.show("docs/a.txt", "điều 5d").matches] == [2]


@pytest.mark.parametrize("text", ["1 500 000 000 đồng", "2 001 500 000", "1.500.000.000"])
def test_an_amount_is_not_part_of_a_larger_one(indexed, text):
    index = indexed({"a": f"Tổng là {text}.", "b": "Tổng là 1 500 000 đồng, 200 người."})
    assert names(index.search("1.500.000", all=True)) == ["b"]


def test_a_record_with_a_files_fields_is_drawn_as_a_record(tfidf):
    fields = {"type": "áo", "size": 40, "modified": "2024-01-02"}
    Index(".tfidf").upsert({"id": "sku-7", "title": "Áo len", "text": "ấm", **fields})
    assert "id sku-7" in tfidf("search", "áo len").out
