"""Filters, counts, order and paging, against a naive reference."""

import datetime
import operator
import os
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import names, nfd, write_files, write_jsonl
from tfidf_cli import Index, TfidfError
from tfidf_cli.search.filters import fields

WORDS = ["mật khẩu", "mật", "khẩu", "hợp tác xã", "xe", "bán", "7", "1.500", "500"]
TEAMS = ["an", "bình", "Bình", "cam"]
SIGNS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
days = st.dates(datetime.date(2023, 12, 30), datetime.date(2024, 2, 2)).map(str)
records = st.fixed_dictionaries(
    {"text": st.lists(st.sampled_from(WORDS), max_size=6).map(", ".join)},
    optional={
        "price": st.sampled_from([-1, 2, 2.5, 10, 100]),
        "date": days,
        "team": st.sampled_from(TEAMS) | st.lists(st.sampled_from(TEAMS), max_size=2),
    },
)
tests = st.one_of(
    st.tuples(st.just("price"), st.sampled_from(list(SIGNS)), st.sampled_from([2, 2.5, 10])),
    st.tuples(
        st.just("date"), st.sampled_from(list(SIGNS)), days | st.sampled_from(["2024", "2024-01"])
    ),
    st.tuples(st.just("team"), st.sampled_from(["=", "!="]), st.sampled_from(TEAMS)),
)
EVERY_FIELD = {"text": "khác", "price": 0, "date": "2000-01-01", "team": "x"}


def holds(record, field, sign, wanted):
    given = record.get(field, [])
    values = given if isinstance(given, list) else [given]
    return any(
        SIGNS[sign](value[: len(wanted)] if field == "date" else value, wanted) for value in values
    )


def passes(record, tests):
    return all(
        any(holds(record, *other) for other in tests if other[:2] == test[:2])
        if test[1] == "="
        else holds(record, *test)
        for test in tests
    )


def has(record, word):
    return re.search(rf"(?<![\w.]){re.escape(word)}(?![\w.])", record["text"])


@pytest.mark.slow
@settings(max_examples=120)
@given(
    st.lists(records, min_size=1, max_size=12),
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=2, unique=True),
    st.lists(tests, max_size=3),
    st.sampled_from(["price", "price:desc", "date", "date:desc"]),
    st.integers(0, 3),
    st.integers(1, 4),
)
def test_against_a_naive_reference(records, words, tests, sort, offset, k):
    by_id = {f"{at:02}": record for at, record in enumerate([*records, EVERY_FIELD])}
    query, where = ", ".join(words), [f"{field}{sign}{value}" for field, sign, value in tests]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        index = Index(Path(folder, "index"))
        index.add(
            write_jsonl(
                Path(folder, "c.jsonl"), ({"_id": key, **record} for key, record in by_id.items())
            )
        )

        def found(**options):
            hits = index.search(query, k, where=where, offset=offset, exact=True, **options)
            assert [hit.rank for hit in hits] == list(range(offset + 1, offset + 1 + len(hits)))
            return [(hit.id, hit.score) for hit in hits]

        ranked = [(hit.id, hit.score) for hit in index.search(query, 99, exact=True)]
        admitted = [hit for hit in ranked if passes(by_id[hit[0]], tests)]
        complete = [hit for hit in admitted if all(has(by_id[hit[0]], word) for word in words)]
        field = sort.partition(":")[0]
        ordered = sorted(
            (hit for hit in complete if field in by_id[hit[0]]),
            key=lambda hit: by_id[hit[0]][field],
            reverse=":" in sort,
        ) + [hit for hit in complete if field not in by_id[hit[0]]]

        page = slice(offset, offset + k)
        assert found() == admitted[page]
        assert found(all=True) == complete[page]
        assert found(sort=sort) == ordered[page]
        assert index.count(query, where=where, exact=True) == len(complete)
        assert index.paths(query, where=where, exact=True) == [key for key, _ in complete]
        if where:
            assert index.count(where=where) == sum(
                passes(record, tests) for record in by_id.values()
            )


@pytest.fixture
def shop(tmp_path):
    rows = [
        {"code": "007", "day": "15/03/2024", "ok": True, "meta": {"lang": "vi"}, "name": "đào"},
        {"code": "7", "day": "2024-03-16T09:30:00", "ok": False, "name": "dừa"},
        {"code": "10", "day": "2023-12-31", "name": nfd("ổi"), "serial": 2**63 + 1},
        {"code": 8, "name": "Xoài", "serial": 2**63},
    ]
    index = Index(".tfidf")
    index.add(
        write_jsonl(
            tmp_path / "c.jsonl", ({"id": at, "text": "quả", **row} for at, row in enumerate(rows))
        )
    )
    return index


@pytest.mark.parametrize("cached_from", [1, 2000])
@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("code=007", "0"),
        ("code = 7", "1"),
        ("code>7", "23"),
        ("day=2024-03-15", "0"),
        ("day>15/03/2024", "1"),
        ("day<=2023", "2"),
        ("DAY=3/2024", "01"),
        ("ok=true", "0"),
        ("ok=True", "0"),
        ({"ok": np.False_}, "1"),
        ("meta.lang=vi", "0"),
        ("name=ổi", "2"),
        ("name=oi", ""),
        ("name<e", "01"),
        (f"serial={2**63}", "3"),
        ({"ok": False}, "1"),
        ({"day": datetime.date(2024, 3, 16)}, "1"),
        ({"code": ["10", 8]}, "23"),
        ({"code": []}, ""),
    ],
)
def test_values_compare_as_what_they_are(shop, monkeypatch, cached_from, where, ids):
    monkeypatch.setattr(fields, "_WORTH_A_CACHE_FILE", cached_from)
    for index in (shop, Index(shop.path)):
        assert "".join(hit.id for hit in index.search(where=where)) == ids


def test_a_dictionary_is_no_value(shop):
    with pytest.raises(TfidfError, match="'code>=5'"):
        shop.search(where={"code": {"$gte": 5}})


def test_an_id_may_be_given_as_a_number(shop):
    assert shop.show(1).id == "1"
    assert shop.similar(1) == shop.similar("1")
    assert shop.keywords(1) == shop.keywords("1")
    assert repr(shop.explain("quả", docs=[1])) == repr(shop.explain("quả", docs="1"))
    assert shop.evaluate({7: "quả"}, {7: {0: 1}}).runs[0].measures["ndcg"] == 1


def test_text_sorts_as_in_a_dictionary(shop):
    assert [hit.id for hit in shop.search("quả", sort="name")] == list("1023")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--where", "colour=red"], "Use one of: code, day, ok, meta.lang, name, serial"),
        (["--sort", "colour:desc"], "No document has the field 'colour'"),
        (["--where", "day"], "'date>=2024'"),
        (["--where", "day=>2024"], "is not a test"),
        (["--where", "day>31/02/2024"], "'day>15/03/2024'"),
        (["--offset", "-1"], "--offset cannot be -1"),
        (["--copies", "hide"], "fold, list"),
    ],
)
def test_bad_input_shows_what_is_right(shop, tfidf, options, message):
    status, _, err = tfidf("search", "quả", *options)
    assert status == 2
    assert message in err


DECREE = (
    "CHÍNH PHỦ\nSố: 145/2020/NĐ-CP\nHà Nội, ngày 14 tháng 12 năm 2020\nNGHỊ ĐỊNH\nVề thử việc\n"
)


def test_the_fields_of_files(indexed, tmp_path, tfidf):
    index = indexed({"a.TXT": DECREE, "b.md": "thử việc " * 300})
    noon = datetime.datetime(2021, 5, 6, 23, 59).timestamp()
    os.utime(tmp_path / "docs/b.md", (noon, noon))
    index.add()
    for where, found in {
        "type=txt": ["a"],
        "type=.MD": ["b"],
        "kind=nghi dinh": ["a"],
        "number=145/2020/nd-cp": ["a"],
        "kind!=luật": ["a"],
        "modified=06/05/2021": ["b"],
        "size>2 KB": ["b"],
    }.items():
        assert names(index.search("thử việc", where=where)) == found
    assert "dated 2020-12-14" in tfidf("search", "thử việc").out
    assert re.search(r"kind +text in 1 document, such as Nghị định", tfidf("info").out)
    assert tfidf("search", "-l", "--where", "type=md").out == os.path.join("docs", "b.md\n")
    assert tfidf("search", "--count", "thử việc", "--json").json["count"] == 2
    assert tfidf("search", "--count", "thử việc", "-k", 1).out == "1\n"
    assert tfidf("search", "--count", "thử zzz")[:2] == (1, "0\n")


def test_all_takes_other_forms_and_or(indexed):
    index = indexed(
        {"a": "đóng bảo hiểm xã hội", "b": "đóng BHXH", "c": "nộp BHXH", "d": "đóng thuế"}
    )
    assert sorted(names(index.search("đóng BHXH", all=True))) == ["a", "b"]
    assert sorted(names(index.search("đóng OR nộp BHXH", all=True))) == ["a", "b", "c"]
    assert names(index.search("đóng -BHXH", all=True)) == ["d"]


@pytest.mark.slow
@pytest.mark.parametrize("narrowing", [["--where", "type=md"], ["--in", "*.md"]])
@pytest.mark.parametrize(
    "command",
    [
        ["search", "lương TBTM"],
        ["search", "lương thuongw tuyệ*"],
        ["search", "tuyetj"],
        ["explain", "lương TBTM nđ 77", "--full"],
        ["explain", "lương", "--doc", "docs/"],
        ["keywords"],
        ["keywords", "docs"],
        ["similar", "docs/open.md"],
    ],
)
def test_nothing_comes_from_outside_the_filters(indexed, tfidf, command, narrowing):
    secret = "lương thưởng tuyệt đối của Tổ bảo trì máy (TBTM)"
    indexed(
        {
            "open.md": "lương tháng",
            "more.md": "lương năm",
            "secret.txt": secret,
            "nd77.txt": "lương tháng",
        }
    )
    for output in ([], ["--json"]):
        _, out, err = tfidf(*command, *narrowing, *output)
        assert not re.search(r"secret|\.txt|thưởng|tuyệt|trì|its number", out + err)


def test_without_a_filter_a_query_is_needed(example):
    with pytest.raises(TfidfError, match="nothing to search for"):
        example.count()


def test_a_fields_name_needs_no_accents_unless_that_is_ambiguous(tmp_path):
    index = Index(tmp_path / "index")
    index.upsert([{"id": "a", "text": "một", "Nhóm": "x", "Mã": 1, "Má": 2}])
    assert [hit.id for hit in index.search(where="nhom=x")] == ["a"]
    with pytest.raises(TfidfError, match="several fields"):
        index.search(where="ma=1")


@pytest.mark.parametrize("option", ["--count", "-l", "--all"])
def test_the_user_is_told_that_every_word_is_needed(indexed, tfidf, option):
    indexed({"a": "thuế", "b": "phí"})
    assert "No document has every word." in tfidf("search", "thuế phí", option).err


def test_a_glob_may_start_at_the_current_folder_inside_a_source(indexed, tmp_path, monkeypatch):
    index = indexed(dict.fromkeys(["luat/cu/a", "luat/b", "khac/cu/c"], "thuế"))
    monkeypatch.chdir(tmp_path / "docs" / "luat")
    assert names(index.search("thuế", within="./*.txt")) == ["b"]
    assert names(index.search("thuế", within="cu/*.txt")) == ["a"]


def test_a_folder_that_holds_a_source_admits_all_of_it(tmp_path):
    write_files(tmp_path, dict.fromkeys(["team/one/a", "team/two/b", "other/c"], "thuế"))
    index = Index("index")
    index.add(["team/one", "team/two", "other"])
    assert names(index.search("thuế", within="team")) == ["a", "b"]


def test_a_long_phrase_needs_every_word_in_its_place(indexed):
    words = "người lao động được nghỉ hằng năm hưởng nguyên lương theo hợp đồng".split()
    files = {f"without-{at}": [*words[:at], "xe", *words[at + 1 :]] for at in range(len(words))}
    files |= {"whole": words, "apart": [*words[:7], "xe", *words[6:]]}
    index = indexed({name: " ".join(text) for name, text in files.items()})
    assert names(index.search(f'"{" ".join(words)}"', 99)) == ["whole"]
