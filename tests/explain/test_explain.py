import itertools

import pytest

QUERY = ["explain", "quên mật khẩu"]
TEXTBOOK = ["--scheme", "tfidf", "--terms", "syllables"]
QUESTION = (
    "tôi quên mật khẩu và cũng mất điện thoại nên không nhận được mã xác minh thì phải làm "
    "như thế nào để đăng nhập lại vào tài khoản của mình"
)


def test_the_worked_example_shows_every_figure(example, tfidf):
    out = tfidf(*QUERY, *TEXTBOOK).out
    for line in [
        "quên | mật_khẩu",
        "ln(3 / 1) = 1.099",
        "2 × 0.405 = 0.811",
        "1.099 × 1.099 = 1.207",
        "1.865 / (1.239 × 2.479) = 0.607",
        "0.329 / (1.239 × 2.523) = 0.105",
        "docs/d3.txt is in none",
    ]:
        assert line in out


def test_full_unfolds_the_families_and_points_to_the_textbook(example, tfidf):
    out = tfidf(*QUERY, "--full").out
    assert all(f"[{family}]" in out for family in ("words", "syllables", "pairs", "opening"))
    assert out.rstrip().endswith(" ".join(TEXTBOOK))


def test_a_named_document_has_its_true_rank_and_gap(help_centre):
    hits = help_centre.search("đổi mật khẩu", k=99)
    (document,) = help_centre.explain("đổi mật khẩu", docs=hits[14].id).documents
    assert (document.rank, document.missing) == (15, hits[14].missing)
    assert sum(term.score for term in document.gap) == pytest.approx(hits[0].score - hits[14].score)


def test_a_document_that_is_no_hit(example, tfidf):
    assert "docs/d3.txt is not a hit" in tfidf(*QUERY, "--doc", "docs/d3.txt").out
    assert (
        "has the excluded 'quên'" in tfidf("explain", "mật khẩu -quên", "--doc", "docs/d2.txt").out
    )


def test_a_comparison_names_what_differs(example, tfidf):
    both = [*QUERY, *TEXTBOOK, "--scheme", "sklearn"]
    assert list(tfidf(*both, "--json").json["differences"]) == ["idf"]
    assert "0.607 (1)" in tfidf(*both).out


def test_zero_vectors_are_explained(indexed, tfidf):
    indexed({"only": "mật khẩu"})
    out = tfidf("explain", "mật", *TEXTBOOK).out
    assert "only document" in out
    assert "zero vector" in out
    assert "nan" not in out


def test_the_collections_tables(example, help_centre):
    small, large = example.explain(terms="syllables"), help_centre.explain()
    assert (small.collection_size, small.vocabulary_size, small.is_whole) == (3, 16, True)
    assert {row.term for row in small.commonest[:2]} == {"mật", "khẩu"}
    assert not large.is_whole
    assert len(large.table) <= 30


@pytest.mark.parametrize(
    ("width", "options"),
    list(
        itertools.product(
            [60, 80],
            [
                [QUESTION],
                [QUESTION, "--full"],
                [QUESTION, "--scheme", "Lpc.atc"],
                [QUESTION, *TEXTBOOK, "-k", "7"],
                [],
                ["--terms", "mixed"],
            ],
        )
    ),
)
def test_tables_fit_and_cut_nothing(help_centre, tfidf, monkeypatch, width, options):
    monkeypatch.setenv("COLUMNS", str(width))
    status, out, _ = tfidf("explain", *options, "--index", help_centre.path)
    assert status == 0
    assert max(map(len, out.splitlines())) <= width
    assert "…" not in out


def test_a_word_that_only_one_family_lacks_is_not_called_unknown(indexed, tfidf):
    indexed({"p": "mật ong, khẩu phần", "q": "khác"})
    out = tfidf("explain", "mật khẩu", "--full").out
    assert "Not in the index" not in out
    assert "left out of that family: mật_khẩu" in out


def test_a_reference_shows_its_reason_once_and_its_weight_in_the_boost(help_centre):
    shown = " ".join(str(help_centre.explain("quên mật khẩu", full=True)).split())
    assert "quên mật khẩu (its name), weight 3." in shown
    assert "(its name) (its name)" not in shown
    assert "in references, boost = idf ^ 0.25 × the alternative's weight" in shown


def test_a_tie_with_the_first_hit_is_called_one(indexed, tfidf):
    indexed({"a": "lương", "b": "lương", "c": "thuế"})
    out = " ".join(tfidf("explain", "lương", "--doc", "docs/b.txt").out.split())
    assert "It ties with" in out


def test_a_named_documents_rank_leaves_out_what_the_query_excludes(indexed):
    index = indexed({"a": "lương lương cũ", "b": "lương lương mới", "c": "lương của tổ hàn"})
    for query, rank in (("lương", 3), ("lương -cũ", 2)):
        (document,) = index.explain(query, 1, docs="docs/c.txt").documents[-1:]
        assert (document.id, document.rank) == ("docs/c.txt", rank)
