"""Hits: breakdowns, snippets, filters and suggestions."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import collection, marked, names, nfd, ranking, write_files, write_jsonl
from tfidf_cli import Index, TfidfError
from tfidf_cli.errors import UsageError
from tfidf_cli.search import batch

FILLER = "Đoạn này chỉ nói về thời tiết, và không có gì khác.\n"


def test_a_hit(example):
    hit = example.search("quên mật khẩu")[0]
    assert (hit.rank, hit.id, Path(hit.path), hit.title) == (
        1,
        "docs/d2.txt",
        Path("docs/d2.txt"),
        "d2",
    )
    assert hit.snippet == ("khôi phục mật khẩu khi quên mật khẩu", [(10, 18), (23, 36)], 1, None)
    assert {term.term for term in hit.terms} == {"quên", "mật khẩu"}
    assert example.search("quên mật khẩu")[1].missing == ["quên"]


def test_the_breakdown_shows_the_users_spelling_and_the_documents(indexed):
    index = indexed({"p": "Mất nước. Hòa giải mật khẩu", "q": "diễn ra ở Điện Biên"})
    assert index.search("hoà giải")[0].terms[0][::2] == ("hoà giải", None)
    assert index.search("mat khau")[0].terms[0][::2] == ("mat khau", "mật khẩu")
    assert {term.form for term in index.search("Điện Biên, diễn")[0].terms} == {None}


@pytest.mark.parametrize("written", ["BẢO HIỂM", nfd("bảo hiểm"), "bao hiem", "bả\u200bo\nhiểm"])
@pytest.mark.parametrize("lines_before", [0, 3, 30_000])
def test_snippets_point_into_the_original(indexed, written, lines_before):
    text = FILLER * lines_before + f"Xin bảo trọng.\nPhí  (“{written}”) tăng.\n" + FILLER
    snippet = indexed({"p": text}).search("bảo hiểm")[0].snippet
    assert marked(snippet)[-1] == written
    assert snippet.line == lines_before + 2
    assert snippet.text in text


def test_a_snippet_of_text_without_spaces_is_short(indexed):
    snippet = indexed({"p": "x" * 9000 + ",thuế," + "y" * 9000}).search("thuế")[0].snippet
    assert marked(snippet) == ["thuế"]
    assert len(snippet.text) <= 1500


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.text("aá \n\t-.,_²½™㎏İ\u0301\u200b\u00a0\u2029\x0c\0漢", max_size=40),
    st.text('aá +-"“.\\[', max_size=12),
)
def test_any_text_and_any_query(text, query):
    with collection([text]) as index, contextlib.suppress(UsageError):
        for hit in index.search(query):
            assert sum(term.score for term in hit.terms) == pytest.approx(hit.score)
            edges = [0, *(edge for span in hit.snippet.highlights for edge in span)]
            assert [*edges, len(hit.snippet.text)] == sorted([*edges, len(hit.snippet.text)])


@pytest.mark.parametrize("query", ["", " ?! ", "-thuế", '-"mật khẩu"', '""', "a" * 10_001])
def test_a_query_that_cannot_be_run(example, query):
    with pytest.raises(UsageError, match="nothing to search for|limit of 10,000"):
        example.search(query)


def test_filters_fill_the_list(indexed):
    decoys = {f"a/{n}": "xin cấp, cấp lại, lại thẻ, cấp lại" for n in range(40)}
    index = indexed(decoys | {f"b/{n}": FILLER + "cấp lại thẻ" for n in range(6)})
    for query, within in [
        ('"cấp lại thẻ"', None),
        ("cấp lại", "b/"),
        ("cấp", "docs/B/*.txt"),
        ("cấp -xin", None),
    ]:
        hits = index.search(query, k=5, within=within)
        assert [hit.id for hit in hits] == [f"docs/b/{n}.txt" for n in range(5)]


def test_zero_scores_are_hits_in_id_order(indexed):
    hits = indexed({"q": "thuế nhà", "p": "thuế đất"}).search("thuế", scheme="tfidf")
    assert (names(hits), [hit.score for hit in hits]) == (["p", "q"], [0, 0])


@pytest.mark.parametrize(
    ("query", "near"),
    [("maatj khaaur", ["mật", "khẩu"]), ("mật khẩy", ["khẩu"]), ("vouchre", ["voucher"])],
)
def test_suggestions(help_centre, query, near):
    assert [suggestion.near[0] for suggestion in help_centre.suggest(query)] == near


@pytest.mark.slow
def test_many_queries_equal_single_ones_in_any_process(help_centre, monkeypatch):
    queries = ["hoàn tiền", "", "doi mat khau", "zzz", "phí giao hàng"]
    singles = [help_centre.search(query) if query else [] for query in queries]
    assert list(help_centre.search_many(iter(queries))) == singles
    monkeypatch.setattr(batch, "_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(batch, "_BLOCK", 1)
    assert list(help_centre.search_many(queries, jobs=2)) == singles
    assert list(help_centre.map_hits(len, queries, jobs=2)) == list(map(len, singles))


def test_many_queries_have_no_operators(example):
    assert names(next(example.search_many(["mật khẩu -quên"]))) == ["d2", "d1"]


def test_threads_may_share_an_index(help_centre):
    queries, index = ["hoàn tiền", "doi mat khau", '"giao hàng" chậm'] * 20, Index(help_centre.path)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index.search, queries)) == list(map(help_centre.search, queries))


def test_similar_takes_ids_paths_and_outside_files(example, tmp_path):
    by_id = example.similar("docs/d1.txt")
    assert names(by_id) == ["d2"]
    assert by_id == example.similar(tmp_path / "docs" / "d1.txt")
    write_files(tmp_path, {"new.md": "**đổi** mật khẩu trong phần cài đặt xyz"})
    assert ranking(example.similar("new.md")) == [("docs/d1.txt", 1), *ranking(by_id)]
    with pytest.raises(TfidfError, match="Did you mean docs/d1.txt"):
        example.similar("d1")


def test_similar_on_mixed_terms_says_which_long_words_stand_in_a_row(tmp_path):
    index = Index(tmp_path / "index")
    texts = ["bộ phận lập trình viên", "tuyển lập trình viên", "lập trình cho trình viên"]
    index.upsert({"id": str(number), "text": text} for number, text in enumerate(texts))
    hits = index.similar("0", terms="mixed", scheme="bm25")
    assert [(hit.id, hit.terms[0].form) for hit in hits] == [("1", None), ("2", "lập trình … viên")]


def test_a_search_says_when_a_file_changed_or_went(example, tmp_path):
    one, two = tmp_path / "docs" / "d1.txt", tmp_path / "docs" / "d2.txt"
    one.write_bytes(one.read_bytes())
    assert [hit.stale for hit in example.search("mật khẩu")] == [None, None]
    one.write_text("new")
    two.unlink()
    assert [hit.stale for hit in example.search("mật khẩu")] == ["gone", "changed"]


def test_in_takes_paths_as_a_shell_does(indexed, tmp_path, monkeypatch):
    index = indexed({"a/p": "x", "b/q": "x"})
    monkeypatch.chdir(tmp_path / "docs" / "a")
    for within, found in [
        (".", "p"),
        ("../b/", "q"),
        ("../b/*.txt", "q"),
        (tmp_path / "docs/b", "q"),
    ]:
        assert names(index.search("x", within=within)) == [found]


def test_a_word_found_in_part_says_so(indexed):
    index = indexed({"p": "mật ong", "q": "Thái Nguyên, cộng sản", "r": "thai sản"})
    assert index.search("mật khẩu")[0].missing == ["khẩu"]
    assert index.search("thai san")[1].terms[0].form == "thái … sản"


@pytest.mark.parametrize("nothing", [[], (), ""])
def test_an_empty_scope_admits_nothing(example, nothing):
    assert example.search("mật khẩu", within=nothing) == []
    assert list(example.rank_many(["mật khẩu"], within=nothing)) == [[]]
    assert example.similar("docs/d1.txt", within=nothing) == []
    assert example.explain("mật khẩu", within=nothing).documents == []


@pytest.mark.parametrize("glob", ["pay/*", "PAY/", "pay/1", "pay"])
def test_in_matches_the_ids_of_records(tmp_path, glob):
    records = [{"_id": key, "text": "x"} for key in ("pay/1", "payroll/1", "ship/2")]
    index = Index("index")
    index.add(write_jsonl(tmp_path / "c.jsonl", records))
    assert [hit.id for hit in index.search("x", within=glob)] == ["pay/1"]


def test_a_repeated_word_claims_no_syllable_that_the_hit_lacks(indexed):
    index = indexed({"a": "hợp tác, hoạt động có lãi", "b": "hợp đồng"})
    hits = index.search("hợp đồng mới, hợp đồng có lãi")
    (hit,) = (hit for hit in hits if hit.id.endswith("a.txt"))
    assert hit.missing == ["mới", "đồng"]
    assert {term.term: term.form for term in hit.terms}["hợp đồng"] == "hợp"
