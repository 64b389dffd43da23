"""A query's clauses, and how their alternatives are matched, scored and shown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import marked, names, nfd
from tfidf_cli.hits.hits import hits
from tfidf_cli.query.clauses import Alternative
from tfidf_cli.query.families import TERMS
from tfidf_cli.search.searcher import Variant, open_searcher
from tfidf_cli.text.chunks import encode
from tfidf_cli.weighting.bm25 import Bm25

MIXED = Variant(Bm25("bm25"), TERMS["mixed"])


def test_each_clause_keeps_what_was_typed(help_centre):
    text = nfd('Hoà  giải, "mật khẩu" -ví 1.500đ')
    query = open_searcher(help_centre.path).parser(MIXED.terms).parse(text)
    assert [
        (text[slice(*span)], alternatives[0].syllables, occur.value)
        for span, alternatives, occur in query.clauses
    ] == [
        (nfd("Hoà  giải"), ["hòa", "giải"], "scored"),
        (nfd("mật khẩu"), ["mật", "khẩu"], "scored"),
        ("1.500đ", ["1", "500đ"], "scored"),
        (nfd("mật khẩu"), ["mật", "khẩu"], "required"),
        (nfd("ví"), ["ví"], "excluded"),
    ]


@settings(max_examples=300)
@given(st.text("aáđ1 \n\t-.,_@²½™㎏İ\u0301\u200b\u00a0漢", max_size=30))
def test_the_clauses_hold_every_syllable_once(help_centre, text):
    searcher = open_searcher(help_centre.path)
    (query,) = searcher.parser(MIXED.terms).parse_plain([text])
    (terms,) = searcher.matcher.analyzer.terms([encode(text)])
    assert [
        s for clause in query.clauses for s in clause.alternatives[0].syllables
    ] == terms.syllables
    assert len(query.syllable_spans) == len(terms.syllables)


def test_an_alternative_is_matched_weighed_and_shown(indexed):
    index = indexed({"p": "mua xe hơi cũ", "q": "mua ôtô cũ", "r": "mua hơi xe", "s": "bán nhà"})
    searcher = open_searcher(index.path)
    query = searcher.parser(MIXED.terms).parse("mua +ôtô")
    for clause in query.clauses[1:]:
        clause.alternatives.append(
            Alternative(["xe_hơi"], ["xe", "hơi"], [True, False], 0.1, "test")
        )
    (request,) = searcher.prepare([query], MIXED, None)
    typed, other = found = hits(searcher, request, searcher.rank([request], 9)[0])
    assert names(found) == ["q", "p"]
    assert (marked(typed.snippet), marked(other.snippet)) == (["mua ôtô"], ["mua xe hơi"])
    assert ({term.term: term.form for term in other.terms}, other.missing) == (
        {"mua": None, "ôtô": "xe hơi"},
        [],
    )
    assert sum(term.score for term in other.terms) == pytest.approx(other.score)


def test_operators_are_no_part_of_a_label(example):
    assert [term.term for term in example.search('+mật "khẩu"')[0].terms] == ["mật khẩu"]
