"""The segmenter against pyvi itself."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import nfd, sample_texts
from tfidf_cli import segment, tokenize
from tfidf_cli.analysis.analyzer import Analyzer
from tfidf_cli.analysis.segmenter import chunks
from tfidf_cli.analysis.segmenter import tokenize as segmenter
from tfidf_cli.analysis.segmenter.model import compile_model
from tfidf_cli.analysis.segmenter.numbering import BulkNumbering, KeySet, PackedNumbering

with warnings.catch_warnings(action="ignore"):
    from pyvi import ViTokenizer

MODEL = compile_model()
SYLLABLES = sorted({chunk for text in sample_texts() for chunk in text.split()})
ODDITIES = [
    *"TP. Tp. ThS. Mrs. A.B.C ... .... -> ==> >> 1.000,5 12_2018_dinh 1.5kg".split(),
    *"3, a_b _ “ ” – …".split(),
    *"http://a.vn/b,c) ten.ho+x@thu.vn, a@b ĐỘNG. Hà Nội Nguyễn Văn İ ǅ ² 漢字 😀".split(),
    *["\0", "\t", "\r", "\u00a0", "\u200b", "\x1f", nfd("khẩu")],
]


def assert_as_pyvi(text):
    lines = text.split("\n")
    expected = [ViTokenizer.tokenize(line) if line.strip() else "" for line in lines]
    assert tokenize(text).split("\n") == expected


def test_a_short_line():
    assert segment("khôi phục mật khẩu") == ["khôi_phục", "mật_khẩu"]
    assert segment("") == []


@pytest.mark.parametrize("case", [str, str.upper, str.title, nfd])
def test_real_prose(case):
    assert_as_pyvi(case("".join(sample_texts())))


@settings(max_examples=400)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(SYLLABLES) | st.sampled_from(ODDITIES),
            st.sampled_from([" ", " ", " ", "", "  ", "\n"]),
        ),
        max_size=30,
    )
)
def test_any_mix_of_tokens(parts):
    assert_as_pyvi("".join(map("".join, parts)))


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_characters(text):
    assert_as_pyvi(text)


def test_runs_of_one_syllable_need_the_whole_recurrence():
    """In a run, the same words in another order score exactly alike, and rounding picks one."""
    for line in (" ".join([syllable] * 7) for syllable in SYLLABLES):
        assert sorted(segment(line)) == sorted(ViTokenizer.tokenize(line).split())


def test_blocks_and_forgetting_change_nothing(monkeypatch):
    text = "".join(sample_texts())
    whole = tokenize(text)
    monkeypatch.setattr(chunks, "BLOCK_BYTES", 200)
    monkeypatch.setattr(segmenter, "MAX_REMEMBERED", 100)
    assert tokenize(text) == whole


@given(st.lists(st.lists(st.text("aáb", max_size=3))))
def test_a_bulk_numbering_gives_each_distinct_key_one_id(batches):
    numbering = BulkNumbering()
    for keys in batches:
        assert [numbering.keys[number] for number in numbering.number(keys)] == keys
    assert sorted(numbering.keys) == sorted({key for keys in batches for key in keys})


def test_a_bulk_numbering_tells_apart_strings_that_are_the_same_in_memory():
    same_bytes = ["ab", b"ab".decode("utf-16-le"), b"ab".decode("utf-16-be")]
    assert len(set(BulkNumbering().number(same_bytes))) == 3


def test_array_lookups_agree_with_a_dictionary():
    random, numbering, expected = np.random.default_rng(0), PackedNumbering(), {}
    for _ in range(20):
        keys = random.integers(0, 30_000, 5000) ** 3
        ids = numbering.number(keys).tolist()
        assert [expected.setdefault(k, i) for k, i in zip(keys.tolist(), ids, strict=True)] == ids
    assert sorted(expected.values()) == list(range(len(expected)))
    probes = np.arange(30_000) ** 3
    assert KeySet(np.array(sorted(expected))).contains(probes).tolist() == [
        probe in expected for probe in probes.tolist()
    ]


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*ODDITIES, "học sinh", "Mr", "abc", "2024", "//", *'()",;:.   \n']),
        max_size=20,
    ).map("".join)
)
def test_peeling_marks_off_chunks_changes_no_token_or_term(text):
    def streams(peels):
        analyzer = Analyzer(MODEL)
        split = analyzer.chunks([text.encode()], peels)
        syllables = analyzer.syllables(split)
        both = (syllables.ids, analyzer.words(split).ids)
        return [[analyzer.strings[at] for at in ids] for ids in both], syllables.paired.tolist()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "_WORTH_PEELING", 0)
        assert_as_pyvi(text)
        assert streams(peels=True) == streams(peels=False)
