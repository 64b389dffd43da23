"""A snippet from a skim of a text is the one that reading all of it gives."""

import random
import unicodedata
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers import collection
from tfidf_cli import Index
from tfidf_cli.hits import snippets

FILLER = "bản bán bạn tiên tiến việc làm của ngày 12 3.500 (xem) thêm, nữa. hết;".split()
SPELLINGS = [
    str,
    str.upper,
    partial(unicodedata.normalize, "NFD"),
    lambda text: text.replace("hòa", "hoà").replace("kỳ", "kì"),
    lambda text: text.replace("n", "n\u00ad"),
    lambda text: text.replace("fi", "\ufb01"),
]


def filler(seed, count):
    choice = random.Random(seed).choice
    return "".join(choice(FILLER) + choice("          \n") for _ in range(count))


def skimmed_and_read(index, query):
    skimmed = index.search(query)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snippets, "_WORTH_SKIMMING", 10**9)
        return skimmed, index.search(query)


@settings(max_examples=25)
@given(
    st.integers(0, 2000),
    st.sampled_from(SPELLINGS),
    st.sampled_from(["bàn", "hòa giải định kỳ", "hoa giai", "bàn tiền file"]),
)
def test_the_same_snippet_wherever_and_however_it_is_written(before, spelled, query):
    wanted = spelled("bàn tiền hòa giải định kỳ file ")
    with collection([filler(1, before) + wanted + filler(2, 2000 - before)]) as index:
        (skimmed,), (read,) = skimmed_and_read(index, query)
    assert skimmed.snippet.highlights
    assert skimmed == read


def test_a_heading_wins_a_tie(tmp_path):
    mentions = "".join(f"{filler(seed, 50)}\nvề thử nghiệm\n" for seed in range(40))
    (tmp_path / "a.md").write_text(f"# Quy chế\n{mentions}\n## Thử nghiệm\n{mentions}", "utf-8")
    index = Index(tmp_path / "index")
    index.add(tmp_path / "a.md")
    (skimmed,), (read,) = skimmed_and_read(index, "thử nghiệm")
    assert skimmed.location.section == "Thử nghiệm"
    assert skimmed == read


def test_a_word_far_from_the_snippet_is_shown_in_the_texts_own_form():
    with collection([f"hòa giải {filler(1, 1000)} khiếu {filler(2, 1000)}"]) as index:
        (hit,) = index.search("hoa giai khieu")
    assert {term.term: term.form for term in hit.terms}["khieu"] == "khiếu"


def test_false_matches_alone_give_the_opening(tmp_path):
    index = Index(tmp_path / "index")
    index.upsert([{"id": "a", "title": "bàn", "text": "mở đầu " * 100 + filler(1, 2000)}])
    (skimmed,), (read,) = skimmed_and_read(index, "bàn")
    assert skimmed == read


PROSE = "trời hôm ấy rất đẹp và chim hót líu lo trên cành.\n" * 150


@pytest.mark.parametrize("shift", range(8))
def test_a_snippet_cuts_no_number_in_two(shift):
    amount = "1.234.567.890.123.456"
    line = f"Tổng {amount} đồng đã chi cho tỉnh zebra {'và ' * 17}{amount}.{amount}\n"
    with collection(["x " * shift + PROSE + line + PROSE]) as index:
        skimmed, read = skimmed_and_read(index, "zebra")
    assert skimmed == read


def test_two_spellings_of_a_number_are_both_looked_for():
    with collection([f"{PROSE}giá vé\n{PROSE}phạt 20.000 đồng\n{PROSE}", "phạt 20,000"]) as index:
        skimmed, read = skimmed_and_read(index, "giá 20.000")
    assert all("20" in hit.snippet.text for hit in skimmed)
    assert skimmed == read


def test_other_accentings_of_the_words_do_not_hide_the_best_window():
    decoys = f"bán tiên, hóa giai\n{PROSE[:400]}\n" * 40
    with collection([f"{decoys}bàn tiền\n{decoys}hòa giải\n{PROSE}"]) as index:
        skimmed, read = skimmed_and_read(index, "bàn tiền hòa giải")
    assert skimmed[0].snippet.text.startswith(("bàn tiền", "hòa giải"))
    assert skimmed == read


def test_an_accented_word_is_not_shown_as_a_look_alike_in_the_snippet():
    with collection([f"zebra trùng huyệt\n{PROSE}huyết\n{PROSE}"]) as index:
        skimmed, read = skimmed_and_read(index, "zebra trùng huyết")
    assert "huyệt" not in str(skimmed[0].terms)
    assert skimmed == read


def test_false_pairs_do_not_hide_a_true_one():
    decoys = f"zebra (yak)\n{PROSE[:400]}\n" * 100
    with collection([f"{decoys}zebra yak\n{decoys}"]) as index:
        skimmed, read = skimmed_and_read(index, "zebra yak")
    assert skimmed[0].snippet.text.startswith("zebra yak")
    assert skimmed == read


def test_a_word_that_the_text_has_without_accents_is_shown_so():
    text = f"{PROSE[:500]}\nzebra yak gnu\n" * 12 + f"{PROSE}hop tac\n{PROSE}"
    with collection([text, "hợp tác"]) as index:
        hit, _ = index.search("zebra yak gnu hợp tác")
    assert {term.term: term.form for term in hit.terms}["hợp tác"] == "hop tac"
