"""Abbreviations, synonyms and numbers: other forms of what was typed."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import collection, marked, names, write_files
from tfidf_cli import Index, TfidfError
from tfidf_cli.analysis.spelling import normalize_all
from tfidf_cli.query.rules import thesaurus

FILLER = {"z": "hôm nay trời đẹp"}


def forms(hit):
    return {term.term: term.form for term in hit.terms}


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("GPLX", "giấy phép lái xe"),
        ("gplx", "Giấy Phép Lái Xe"),
        ("giay phep lai xe", "GPLX"),
        ("nsdld", "người sử dụng lao động"),
        ("hội đồng nhân dân", "HDND"),
        ("THA", "thi hành án"),
        ("bằng lái", "giấy phép lái xe"),
        ("2450000", "2.450.000"),
        ("2,450,000", "2450000đ"),
        ("2,45 triệu", "2 450 000"),
        ("700k", "700.000"),
        ("3.000.000.000", "3 tỷ"),
        ("12.5", "12,5"),
        ("7", "07"),
        ("25 m2", "25m²"),
        ("0912.345.678", "+84 912 345 678"),
        ("+84 912 345 678", "0912345678"),
        ("024 3825 1234", "(024) 3825 1234"),
        ("0912 345 678", "912345678"),
        ("2tr5", "2.500.000"),
        ("2 triệu rưỡi", "2.500.000"),
        ("2 triệu 5", "2,5 triệu"),
        ("2 triệu 500", "2500000đ"),
        ("2 trieu 50 nghin", "2.050.000"),
        ("2tỷ", "2.000.000.000"),
        ("1ty2", "1.200.000.000"),
        ("3 nghìn tỷ", "3.000 tỷ"),
        ("3.000 tỷ", "3 nghìn tỷ"),
        ("3/2/21", "03/02/2021"),
        ("3/2/2021", "ngày 03 tháng 02 năm 2021"),
        ("2021-02-03", "3.2.2021"),
        ("tháng 2/2021", "tháng 02 năm 2021"),
        ("chương 14", "Chương XIV"),
        ("vùng 2", "Vùng II"),
        ("50m2", "50 m²"),
        ("1 lần", "một lần"),
        ("quy iii", "quý 3"),
        ("tt78", "Thông tư số 78/2021/TT-BTC"),
    ],
)
def test_another_form_is_found_whole(indexed, query, text):
    index = indexed({"p": f"xem {text} nhé"} | FILLER)
    (hit,) = found = index.search(query)
    assert (names(found), hit.missing) == (["p"], [])
    assert found.interpreted[0].typed == query.lstrip("+")
    assert marked(hit.snippet)
    if found.interpreted[0].why != "synonym":
        assert names(index.search(f'"{query}"')) == ["p"]
        assert names(index.search(f'nhé -"{query}"')) == []


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("GPLX", "xe chở giấy không phép"),
        ("tha", "thi hành án"),
        ("2.450.000", "mục 2. Có 450.000 và 12.450.000"),
        ('"2.450"', "2.450.000"),
        ("5000000", "1,5 triệu"),
        ('"3 triệu 1 tháng"', "3.100.000 tháng"),
        ("5000000", "1,5 triệu cho 5 người"),
        ('"3/2/2021"', "3/2/2020 và 9/2/2021"),
        ("0912345678", "0912 345 999 và 0988 345 678"),
        ("3/2/2021", "2/3/2021"),
        ('"quyết định 30"', "quyết định số 7, nghị định số 30"),
        ("+500", "1.500.000"),
        ('"quỹ 4"', "quý IV"),
        ("sổ đỏ", "hồ sơ do xã gửi"),
    ],
)
def test_a_look_alike_is_not_found(indexed, query, text):
    assert indexed({"p": text} | FILLER).search(query) == []


@pytest.mark.parametrize("query", ["4k 120", "3 tỷ 300 người", "10 nghìn tỷ lệ"])
def test_what_follows_an_amount_is_not_always_part_of_it(indexed, query):
    index = indexed({"p": "4.120 và 3.300.000.000 và 10.000.000.000.000"})
    assert index.search(query).interpreted == []


def test_a_pair_does_not_both_gain_and_lose_accents(indexed):
    index = indexed({"p": "quản lý di tích", "o": "quản di lý tích"} | FILLER)
    assert len({hit.score for hit in index.search("ly dì", exact=True)}) == 1


@settings(max_examples=40)
@given(
    st.integers(10_000, 10**12), st.sampled_from(["", ".", ","]), st.sampled_from(["", ".", ","])
)
def test_an_amount_is_one_thing_however_it_is_grouped(amount, typed, written):
    texts = [f"giá {n:,} đồng".replace(",", written) for n in (amount, amount + 1, amount * 1000)]
    with collection(texts) as index:
        assert [hit.id for hit in index.search(f"{amount:,}".replace(",", typed))] == ["00"]


@pytest.mark.parametrize("typed", ["BHTN", "bảo hiểm thất nghiệp"])
def test_the_form_that_was_typed_is_first(indexed, typed):
    texts = {
        "BHTN": "đóng BHTN mỗi tháng một lần",
        "bảo hiểm thất nghiệp": "đóng bảo hiểm thất nghiệp mỗi tháng",
    }
    index = indexed({"p": texts.pop(typed), "o": texts.popitem()[1]} | FILLER)
    assert names(index.search(typed)) == ["p", "o"]
    assert names(index.search(typed, exact=True)) == ["p"]
    assert names(index.search(typed, terms="syllables")) == ["p"]


def test_a_hit_and_explain_show_the_form(indexed, tfidf):
    indexed({"p": "mức đóng bảo hiểm xã hội"} | FILLER)
    assert "bhxh → bảo hiểm xã hội" in tfidf("search", "mức BHXH").out
    assert tfidf("search", "mức BHXH", "--json").json["interpreted"] == [
        {"typed": "BHXH", "as": ["bảo hiểm xã hội"], "why": "abbreviation"}
    ]
    assert "interpreted" not in tfidf("search", "mức BHXH", "--exact", "--json").json
    assert (
        "BHXH → bảo hiểm xã hội (abbreviation), weight"
        in tfidf("explain", "mức BHXH", "--full").out
    )


def test_a_group_of_digits_is_shown_as_a_part(indexed):
    hits = indexed({"p": "giá 1.500.000", "q": "giá 500"}).search("500")
    assert list(map(forms, hits)) == [{"500": None}, {"500": "…500…"}]


def test_suggestions_keep_to_the_scope(indexed):
    index = indexed({"open": "thông báo", "secret": "mật danh và khẩu súng"})
    assert index.suggest("mật khẩu", "words")[0].near == ["khẩu"]
    assert not any(near for _, near in index.suggest("mật khẩu", "words", within="open.txt"))


def test_syllables_apart_are_shown_apart(indexed):
    (hit,) = indexed({"p": "mật ong và khẩu súng"} | FILLER).search("mật khẩu")
    assert forms(hit) == {"mật khẩu": "mật … khẩu"}


@pytest.mark.parametrize(
    "definition",
    [
        "Lập sổ theo dõi và bàn giao (STDBG).",
        "Sổ theo dõi và bàn giao (sau đây gọi tắt là “STDBG”) do tổ giữ.",
    ],
)
def test_a_definition_works_both_ways(indexed, definition):
    index = indexed({"d": definition, "l": "ký sổ theo dõi và bàn giao", "s": "nộp STDBG"} | FILLER)
    assert sorted(names(index.search("stdbg"))) == ["d", "l", "s"]


def test_a_long_form_finds_the_short_one_that_was_defined(indexed):
    index = indexed({"d": "Tổ bảo trì máy (TBTM) có ba người.", "s": "gọi TBTM"} | FILLER)
    assert sorted(names(index.search("tổ bảo trì máy"))) == ["d", "s"]


def test_a_definition_is_found_anywhere_and_goes_with_its_document(tmp_path):
    index, opening = Index(tmp_path / "index"), "Đoạn này nói về thời tiết.\n" * 70_000
    index.upsert(
        [
            {"id": "defines", "text": f"{opening}Tổ bảo trì máy (TBTM) có ba người."},
            {"id": "long", "text": "gọi tổ bảo trì máy"},
            {"id": "short", "text": "gọi TBTM"},
        ]
    )
    assert {hit.id for hit in index.search("TBTM")} == {"defines", "long", "short"}
    assert {hit.id for hit in index.view(within=["long", "short"]).search("TBTM")} == {"short"}
    index.delete("defines")
    assert {hit.id for hit in index.search("TBTM")} == {"short"}


def test_initials_of_a_frequent_term(indexed):
    texts = {
        "p": "quy trình kiểm định mới",
        "q": "theo quy trình kiểm định mới",
        "r": "quy tắc khác đi",
    }
    assert sorted(names(indexed(texts | FILLER).search("QTKĐM"))) == ["p", "q"]


def test_initials_never_stand_for_words_that_only_overlap(indexed):
    texts = dict.fromkeys("pqr", "ánh sáng của người sáng lập công ty")
    assert indexed(texts | FILLER).search("ASLCT").interpreted == []


@pytest.mark.parametrize("query", ["TBTM", "QTKĐM", "zeb*", "zebar", "zebro", "GPLX"])
def test_nothing_is_learnt_from_outside_the_scope_or_from_what_was_deleted(
    indexed, tfidf, monkeypatch, query
):
    monkeypatch.setattr("tfidf_cli.indexing.transaction._QUICK_TO_REBUILD", 0)
    secret = "Tổ bảo trì máy (TBTM), quy trình kiểm định mẫu, zebra, giấy phép lái xe."
    index = indexed({"s1": secret, "s2": secret, "open": "gọi TBTM", "more": "trời đẹp " * 500})

    def shown(*options):
        outcomes = (tfidf(command, query, *options) for command in ("search", "explain"))
        return "".join(outcome.out + outcome.err for outcome in outcomes).lower()

    words = ("bảo trì", "kiểm định", "zebra", "lái xe")
    assert any(word in shown() for word in words)
    assert not any(word in shown("--in", "open.txt") for word in words)
    for name in ("s1", "s2"):
        Path(f"docs/{name}.txt").unlink()
    index.add()
    assert not any(word in shown() for word in words)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_own_synonyms_are_remembered_and_read_again(tmp_path, encoding):
    write_files(
        tmp_path / "docs", {"p": "mua máy tính xách tay", "q": "bán laptop", "r": "kho lạnh"}
    )
    rules, index = tmp_path / "words.txt", Index(tmp_path / "index")
    rules.write_text("# ours\r\nLaptop, Máy tính xách tay\r\n\r\ntủ đông => kho lạnh\r\n", encoding)
    index.add(tmp_path / "docs", synonyms=rules)
    assert names(index.search("laptop")) == ["q", "p"]
    assert names(index.search("tủ đông")) == ["r"]

    postings = set(index.path.glob("*.postings"))
    rules.write_text("laptop => kho lạnh", encoding)
    index.add()
    assert names(index.search("laptop")) == ["q", "r"]
    assert set(index.path.glob("*.postings")) == postings

    rules.unlink()
    assert "still apply" in index.add().notes[0]
    assert names(index.search("laptop")) == ["q", "r"]
    index.add(synonyms="")
    assert names(index.search("laptop")) == ["q"]


@pytest.mark.parametrize("line", ["alone", "a =>", "=> b", "a => b => c"])
def test_a_bad_line_of_synonyms_is_named(example, line):
    Path("words.txt").write_text(f"a, b\n{line}\n")
    with pytest.raises(TfidfError, match=r"words\.txt, line 2"):
        example.add(synonyms="words.txt")
    assert example.search("quên")


def test_the_lists_are_in_the_standard_spelling():
    words = thesaurus._LISTS.joinpath("abbreviations.txt").read_text("utf-8").split()
    assert normalize_all(words) == words


def test_a_phrase_in_both_lists_takes_its_abbreviation_but_not_its_synonym(indexed):
    index = indexed(
        {"long": "bệnh đái tháo đường", "short": "bệnh ĐTĐ", "other": "bệnh tiểu đường"}
    )
    assert sorted(names(index.search('"đái tháo đường"'))) == ["long", "short"]
    assert "other" in names(index.search("đái tháo đường"))


@pytest.mark.parametrize("written", ["0912 345 678", "(0912) 345 678", "(0912) 345678"])
def test_a_telephone_number_is_reported_as_it_is_written(indexed, written):
    hits = indexed({"a": f"gọi {written} nhé"} | FILLER).search("0912345678")
    assert written in hits.interpreted[0].as_
    assert ("(" in written) == any("(" in form for form in hits.interpreted[0].as_)


def test_a_phrase_reports_no_synonym_that_it_does_not_take(indexed):
    index = indexed({"a": "làm thêm giờ"} | FILLER)
    assert index.search("tăng ca").interpreted
    assert not index.search('"tăng ca"').interpreted


def test_a_heavy_form_in_one_hit_takes_no_highlights_from_another(indexed):
    common = "người làm việc được nghỉ khi có lý do"
    texts = {f"p{number}": common for number in range(20)} | {"q": "hợp đồng lao động"}
    hits = indexed(texts).search(f"{common} HĐLĐ")
    assert names(hits)[0] == "q"
    assert all(hit.snippet.highlights for hit in hits)


@pytest.mark.parametrize(
    ("definition", "found"),
    [
        ("Tổ bảo trì máy (sau đây gọi là XYZ) có ba người.", ["d", "l"]),
        ("Tổ bảo trì máy (XYZ) có ba người.", ["d"]),
    ],
)
def test_a_short_form_that_is_no_initials_must_be_introduced(indexed, definition, found):
    index = indexed({"d": definition, "l": "gặp tổ bảo trì máy"} | FILLER)
    assert sorted(names(index.search("XYZ"))) == found
