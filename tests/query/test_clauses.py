"""A query's clauses, and its operators."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import names, nfd
from tfidf_cli import limits
from tfidf_cli.analysis.segmenter.chunks import encode
from tfidf_cli.query.families import TERMS
from tfidf_cli.search.pool import SearcherPool
from tfidf_cli.search.searcher import Searcher, Variant
from tfidf_cli.weighting.bm25 import Bm25

MIXED = Variant(Bm25("bm25"), TERMS["mixed"])
_TYPED = [
    *'" + - OR * , . / _ 0 5 24 500.000 đ k triệu ngày tháng điều nđ quý iv STK sđt TP.HCM'.split(),
    *"maatj khaaur hoàntiền tìen ba3o phí ㎏ ½ İ 漢 ٣ ²".split(),
    nfd("hoà"),
]


def test_each_clause_keeps_what_was_typed(help_centre):
    text = nfd('Hoà  giải, "mật khẩu" -ví 1.500đ')
    query = (
        Searcher(SearcherPool(help_centre.path).snapshot())
        .parser(MIXED._replace(is_exact=True))
        .parse(text)
    )
    assert [(text[slice(*span)], terms.syllables) for span, terms in query.clauses] == [
        (nfd("Hoà  giải"), ["hòa", "giải"]),
        (nfd("mật khẩu"), ["mật", "khẩu"]),
        ("1.500đ", ["1", "500đ"]),
    ]
    assert [
        (condition.occur.value, condition.phrases[0][0][0].text) for condition in query.conditions
    ] == [
        ("required", "mật khẩu"),
        ("excluded", "ví"),
    ]


@settings(max_examples=300)
@given(st.text("aáđ1 \n\t-.,_@²½™㎏İ\u0301\u200b\u00a0漢", max_size=30))
def test_the_clauses_hold_every_syllable_once(help_centre, text):
    searcher = Searcher(SearcherPool(help_centre.path).snapshot())
    (query,) = searcher.parser(MIXED._replace(is_exact=True)).parse_leniently([text])
    (terms,) = searcher.analyzer.terms([encode(text)])
    assert [s for clause in query.clauses for s in clause.terms.syllables] == terms.syllables
    assert len(query.syllable_spans) == len(terms.syllables)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ('"thai sản" OR "ốm đau"', "abc"),
        ('+"chế độ" +"thai sản" OR "ốm đau"', "ab"),
        ('"thai sản" OR hưu', "ad"),
        ('+chế -"thai sản" OR hưu', "b"),
        ("hưu OR lưng", "de"),
        ("OR", "f"),
        ("hưu or", "df"),
        ("hư*", "d"),
        ("lun*", "e"),
        ('"chế độ th*"', "a"),
        ("chế -hưu* -ố*", "a"),
        ("zz*", ""),
    ],
)
def test_or_and_prefixes(indexed, query, found):
    texts = [
        "Chế độ thai sản.",
        "Chế độ ốm đau.",
        "Nghỉ ốm đau.",
        "Chế độ hưu trí.",
        "Đau lưng, sản thai.",
        "this or that",
    ]
    index = indexed(dict(zip("abcdef", texts, strict=True)))
    assert "".join(sorted(names(index.search(query)))) == found


def test_plain_has_no_operators(indexed, tfidf):
    index = indexed({"a": "hoàn tiền ví", "b": "tiền hoàn or"})
    assert names(index.search('"hoàn tiền" -ví')) == []
    assert sorted(names(index.search('"hoàn tiền" -ví', plain=True))) == ["a", "b"]
    assert names(index.search("ho* OR", plain=True, exact=True)) == ["b"]
    assert len(tfidf("explain", '"hoàn tiền" -ví', "--plain", "--json").json["documents"]) == 2


def test_the_textbook_terms_have_no_or_and_no_prefix(indexed):
    index = indexed({"a": "hoàn tiền", "b": "ho or"})
    assert names(index.search("ho* OR x", terms="syllables")) == ["b"]


def test_a_prefix_says_when_it_reached_its_limit(indexed, monkeypatch):
    monkeypatch.setattr(limits, "PREFIX_FORMS", 2)
    index = indexed({"p": "hd1 hd2 hd3", "q": "hd1 hd3", "r": "hd4"})
    found = index.search("hd*")
    assert sorted(names(found)) == ["p", "q"]
    assert found.interpreted == [
        ("hd", ["hd1", "hd3"], "prefix, cut to the limit: the commonest 2 of 4 words")
    ]


@pytest.mark.slow
@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(_TYPED), max_size=7),
    st.sampled_from(["", " "]),
    st.sampled_from(["bm25", "tfidf"]),
)
def test_any_query_is_answered_and_adds_up(help_centre, pieces, gap, scheme):
    query = "thẻ " + gap.join(pieces)
    found = help_centre.search(query, 3, scheme)
    explained = help_centre.explain(query, 3, scheme).documents
    assert [document.score for document in explained] == [hit.score for hit in found]
    for hit in found:
        assert sum(term.score for term in hit.terms) == pytest.approx(hit.score)


def test_operators_are_no_part_of_a_label(example):
    assert [term.term for term in example.search('+mật "khẩu"')[0].terms] == ["mật khẩu"]
