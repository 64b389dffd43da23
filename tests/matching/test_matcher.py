"""The matcher over stored tokens agrees with a naive scan of the analysed text."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import collection, marked, nfd
from tfidf_cli.analysis.offsets import syllable_edges, syllable_spans
from tfidf_cli.analysis.spelling import fold
from tfidf_cli.cache import Cache
from tfidf_cli.matching.matcher import Matcher
from tfidf_cli.matching.patterns import ANY_LINK, PAIRED, Pattern, PatternStep, form_pattern
from tfidf_cli.query import forms
from tfidf_cli.search.pool import SearcherPool
from tfidf_cli.search.searcher import Searcher

# Syllables with codes of their own, and rare ones that share a code or a group.
SYLLABLES = ["bán", "bàn", "ban", "xe", "7", "wifi", "wífi", "zalo", "bẵn", "70001", "漢"]
gaps = st.sampled_from([" ", " ", " ", ", ", "-", "\n", "\n\n", " (", ". "])
texts = st.lists(
    st.tuples(st.sampled_from([*SYLLABLES, "BÁN", nfd("bàn")]), gaps), max_size=25
).map(lambda pieces: "".join(syllable + gap for syllable, gap in pieces))
steps = st.sampled_from(SYLLABLES).map(lambda syllable: PatternStep((syllable,))) | st.sampled_from(
    [
        PatternStep(("ban",), True),
        PatternStep(("wifi",), True),
        PatternStep(("bán", "ban")),
        PatternStep(("zalo", "xe")),
    ]
)
patterns = st.lists(
    st.tuples(steps, st.sampled_from([PAIRED, ANY_LINK])), min_size=1, max_size=3
).map(lambda both: Pattern(*zip(*both, strict=True)))
phrases = st.lists(st.lists(patterns, min_size=1, max_size=3).map(tuple), min_size=1, max_size=3)


def fits(step, syllable):
    return syllable in step.spellings or (step.is_loose and fold(syllable) in step.spellings)


def ends_of(phrase, terms, start):
    if not phrase:
        yield start
        return
    for pattern in phrase[0]:
        stop = start + len(pattern.steps)
        has_steps = stop <= len(terms.syllables) and all(
            map(fits, pattern.steps, terms.syllables[start:])
        )
        links = pattern.links if phrase[1:] else pattern.links[:-1]
        if has_steps and all(
            link == ANY_LINK or terms.paired[start + at] for at, link in enumerate(links)
        ):
            yield from ends_of(phrase[1:], terms, stop)


def scanned(phrase, analysed):
    found, base = set(), 0
    for terms in analysed:
        for start in range(len(terms.syllables)):
            found |= {(base + start, base + stop) for stop in ends_of(phrase, terms, start)}
        base += len(terms.syllables)
    return sorted(found)


@pytest.mark.slow
@settings(max_examples=120)
@given(
    st.lists(texts, min_size=1, max_size=4),
    st.lists(phrases, min_size=6, max_size=6),
    st.lists(st.lists(steps, min_size=1, max_size=2).map(tuple), max_size=12, unique=True),
)
def test_phrases_and_terms_are_found_where_a_scan_finds_them(documents, phrases, terms):
    with collection(documents) as index:
        searcher = Searcher(SearcherPool(index.path).snapshot())
        analysed = searcher.analyzer.terms([text.encode() for text in documents])
        matcher = Matcher(searcher.streams.read(np.arange(len(documents))))
        for phrase in phrases:
            starts, stops = matcher.find(tuple(phrase))
            assert list(zip(starts, stops, strict=True)) == scanned(phrase, analysed)
        starts, numbers = matcher.find_terms(dict(enumerate(terms)))
        assert sorted(zip(numbers, starts, strict=True)) == [
            (number, start)
            for number, term in enumerate(terms)
            for start, _ in scanned([[Pattern(term, (PAIRED,) * len(term))]], analysed)
        ]


@settings(max_examples=500)
@given(st.text("aáơđ1 \n\t-.“_²½™㎏İ\u0301\u031b\u200b\u00a0漢😀", max_size=30))
def test_the_quick_way_to_syllables_finds_the_same_ones(text):
    assert list(zip(*syllable_edges(text), strict=True)) == syllable_spans(text)


WORDS = ["bảo hiểm xã hội", "bảo hiểm", "hiểm xã", "xã hội", "BHXH", "làm thêm", "thêm giờ", "giờ"]
WORDS += ["1.500.000", "1.500", "500.000", "1,5 triệu", "1 500 000", "000", "xe", ".", ","]


@pytest.mark.slow
@settings(max_examples=60)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join), min_size=1, max_size=6))
@pytest.mark.parametrize("query", ["bhxh", "tăng ca", "1500000"])
def test_ranking_counting_and_showing_agree_on_every_form(query, documents):
    with collection(documents) as index:
        hits = index.search(query, 99)
        shown = {
            f"{at:02}" for at in range(len(documents)) if index.show(f"{at:02}", query).matches
        }
        assert {hit.id for hit in hits} == shown == set(index.paths(query))
        assert index.count(query) == len(shown)
        for hit in hits:
            form = hit.terms[0].form or query
            assert form in documents[int(hit.id)].lower()
            assert re.sub(r"\W", "", form) in re.sub(
                r"\W", "", "".join(marked(hit.passage)).lower()
            )


def test_a_name_is_not_made_of_scattered_pairs(indexed):
    index = indexed({"a": "Lê Văn Hùng gặp Trần Văn Thoa.", "b": "Chị Lê Văn Thoa."})
    assert [hit.terms[0].form for hit in index.search("Lê Văn Thoa")] == [None, "lê văn … thoa"]


def test_a_long_quotation_with_many_forms_is_found(indexed):
    sentence = "người lao động đóng bảo hiểm xã hội 1.500.000 đồng tại ủy ban nhân dân tỉnh"
    index = indexed({"a": f"{sentence}, " * 12, "b": f"{sentence}, " * 11})
    typed = "NLĐ đóng BHXH 1,5 triệu đồng tại UBND tỉnh, " * 12
    assert [hit.id for hit in index.search(f'"{typed}"')] == ["docs/a.txt"]


_OF_A_FORM = [
    "bảo hiểm",
    "hiểm xã",
    "xã hội",
    "bảo hiểm xã hội",
    "hiem",
    "xa",
    "xã",
    "hội",
    ",",
    "-",
]


@pytest.mark.slow
@settings(max_examples=60)
@given(
    st.lists(
        st.lists(st.sampled_from(_OF_A_FORM), max_size=12).map(" ".join), min_size=1, max_size=8
    )
)
def test_a_forms_counts_from_postings_are_those_of_its_stream(documents):
    with collection(documents) as index, pytest.MonkeyPatch.context() as patch:
        patch.setattr(forms, "_WORTH_A_BOUND", 0)
        searcher = Searcher(SearcherPool(index.path).snapshot())
        matcher = Matcher(searcher.streams.read(np.arange(len(documents))))
        finder = forms.FormFinder(searcher.dictionary, searcher.streams, Cache().table())
        for form in ("bảo hiểm xã", "bảo hiểm xã hội", "xã xã hội", "hiểm xã hiểm xã"):
            counts = matcher.counts(matcher.find(((form_pattern(form),),)))
            assert dict(zip(*finder.postings(form), strict=True)) == {
                number: count for number, count in enumerate(counts) if count
            }
