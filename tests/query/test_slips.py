"""Slips are mended, and what was meant is left alone."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import names, ranking
from tfidf_cli.analysis.typos import from_keys

TEXTS = {
    "p": "Người thuê nhà được hoàn lại tiền đặt cọc. Chạy test với mã AB1234.",
    "q": "Nghỉ tét. Bánh mì thừa ở nhà kho.",
    "r": "Thủ tục chuyển trường, chuyến bay.",
}
MARKS = "\u0301\u0300\u0309\u0303\u0323\u0302\u031b\u0306"


@given(st.sampled_from("người thuở quyền giá hoặc đường nghiêng cửa khuỷu đẫm quốc".split()))
def test_keys_are_read_as_the_input_methods_define_them(syllable):
    letters = unicodedata.normalize("NFD", syllable)
    tone = next((MARKS.index(mark) for mark in letters if mark in MARKS[:5]), None)
    toneless = "".join(letter for letter in letters if letter not in MARKS[:5])
    vni = toneless.translate(str.maketrans(MARKS[5:], "678")).replace("đ", "d9")
    telex = toneless.translate(str.maketrans(MARKS[6:], "ww")).replace("đ", "dd")
    for vowel in "aeo":
        telex = telex.replace(vowel + MARKS[5], vowel * 2)
    assert from_keys(vni + ("" if tone is None else "12345"[tone])) == syllable
    assert from_keys(telex + ("" if tone is None else "sfrxj"[tone])) == syllable


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("tieenf ddawtj cocj", "tiền đặt cọc"),
        ("tie6n2 d9a85t co5c", "tiền đặt cọc"),
        ("tiền đặt cocj", "tiền đặt cọc"),
        ("tiendatcoc", "tien dat coc"),
        ("tiền đặtcọc", "tiền đặt cọc"),
        ("tềin đặt cọc", "tiền đặt cọc"),
        ("tiềnn đặt cọc", "tiền đặt cọc"),
        ("tiề đặt", "tiền đặt"),
        ("ngỉ tét", "nghỉ tét"),
        ("tiền đắt cọc", "tiền đặt cọc"),
        ("TienDatCoc", "Tien dat coc"),
        ('"nhà" đặtcọc', '"nhà" đặt cọc'),
        ("nghir test banhs mif", "nghỉ tét bánh mì"),
        ("chayj test vowis", "chạy test với"),
    ],
)
def test_a_slip_gives_the_hits_of_what_was_meant(indexed, typed, meant):
    index = indexed(TEXTS)
    found = index.search(typed)
    assert [(hit.id, hit.score) for hit in found] == [(h.id, h.score) for h in index.search(meant)]
    assert found.interpreted
    assert not index.search(typed, exact=True).interpreted


def test_the_neighbours_choose(indexed):
    index = indexed({"p": "mua thanh sắt", "q": "leo thang máy"})
    assert index.search("mua thnh").interpreted[0].as_ == ["thanh"]
    assert index.search("thng máy").interpreted[0].as_ == ["thang"]


@pytest.mark.parametrize(
    "query", ["test", "AB1243", "ab1243", "bán", "mã TSET", "tset@x.vn", "nhà -cocj"]
)
def test_codes_and_real_words_are_left_alone(indexed, query):
    assert indexed(TEXTS).search(query).interpreted == []


def test_the_user_is_told(indexed, tfidf):
    index = indexed(TEXTS)
    assert "ddawtj cocj → đặt cọc (raw Telex or VNI keys)" in tfidf("search", "ddawtj cocj").out
    assert "Taken as: ddawtj cocj → đặt cọc" in tfidf("explain", "ddawtj cocj").out
    assert [names(hits) for hits in index.search_many(["cocj", "kho"])] == [["p"], ["q"]]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("thuê nhà có dc hoàn cọc ko?", "thuê nhà có được hoàn cọc không?"),
        ("chuyển trường ntn", "chuyển trường như thế nào"),
        ("đặt cocj là j", "đặt cọc là gì"),
        ("đặt cọc bn tiền", "đặt cọc bao nhiêu tiền"),
        ("dat coc bn ngay", "dat coc bao nhieu ngay"),
        ("hoàn cọc trc đc k", "hoàn cọc trước được không"),
        ("covid19", "covid 19"),
        ("OMEGA3", "omega 3"),
    ],
)
def test_a_text_message_gives_the_hits_of_its_full_spelling(indexed, typed, meant):
    index = indexed(TEXTS | {"s": "Covid-19, omega-3 và nnt. Điểm j. Đảo Ko Tao."})
    assert ranking(index.search(typed)) == ranking(index.search(meant)) != []


@pytest.mark.parametrize(
    "query",
    [
        "nguồn dc 12v",
        "đc nhà",
        "vitamin k",
        "động cơ dc nhỏ",
        "nhà DC nhỏ",
        "điểm j",
        "ko tao",
        "ko@x.vn",
    ],
)
def test_what_only_looks_like_chat_is_left_alone(indexed, query):
    index = indexed(TEXTS | {"s": "Động cơ DC. Điểm j. Đảo Ko Tao."})
    assert index.search(query).interpreted == []


def test_courtesies_do_not_outweigh_the_question(indexed):
    index = indexed({"p": "tiền cọc", "q": "tiền nhà, đặt cọc", "r": "Cho em hỏi ạ"})
    assert names(index.search("cho em hỏi tiền cọc ạ"))[:2] == ["p", "q"]


@pytest.mark.parametrize(
    "word", ["appalachian", "motion", "cars", "hạng nhí", "queen", "field", "chile"]
)
def test_a_correct_word_that_the_index_lacks_is_left_alone(indexed, word):
    text = "Áp pa la chi an, một ion, cá, hạng nhì, quên, fields, chi lẻ."
    assert indexed({"a": text}).search(word).interpreted == []
