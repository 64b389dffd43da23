"""What a Vietnamese user means is found, however it is spelled."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import names, nfd
from tfidf_cli.analysis.spelling import fold, normalize, normalize_all, unaccent
from tfidf_cli.analysis.typos import from_telex

ONE_WORD = [
    ("hoà giải", "hòa giải"),
    ("thuỷ sản", "thủy sản"),
    ("mạnh khoẻ", "mạnh khỏe"),
    ("hòan thành", "hoàn thành"),
    ("qúa hạn", "quá hạn"),
    ("gía vàng", "giá vàng"),
    ("ngừơi dân", "người dân"),
    ("quản lí", "quản lý"),
    ("công ti", "công ty"),
    ("bác sỹ", "bác sĩ"),
    ("qui hoạch", "quy hoạch"),
    ("cam quít", "cam quýt"),
    (nfd("tiền lương tối thiểu"), "tiền lương tối thiểu"),
    ("Ðà Nẵng", "Đà Nẵng"),
    ("nhà nƣớc", "nhà nước"),
    ("hợ\u0440 đồng", "hợp đồng"),
    ("ｅｍａｉｌ mới", "email mới"),
    ("ﬁle nén", "file nén"),
    ("cô\u200bng ch\u00adứng", "công chứng"),
    ("sổ\u00a0đỏ", "sổ đỏ"),
    ("50 m²", "50 m2"),
    ("QUYỀN SỬ DỤNG ĐẤT Ở", "quyền sử dụng đất ở"),
]


@pytest.mark.parametrize("terms", ["mixed", "words", "syllables", "bigrams"])
@pytest.mark.parametrize(("one", "other"), ONE_WORD)
def test_spellings_of_one_word_tie(indexed, one, other, terms):
    index = indexed({"p": one, "q": other, "r": "trời mưa"})
    for query in (one, other):
        first, second = index.search(query, terms=terms)
        assert first.score == second.score > 0
        assert first.missing == second.missing == []


@pytest.mark.parametrize(
    ("documents", "query", "hits"),
    [
        ({"p": "con cá", "q": "quả cà"}, "cá", "p"),
        ({"p": "con cá", "q": "quả cà", "r": "ca sĩ"}, "ca", "pqr"),
        ({"p": "hai con", "q": "hay quá"}, "hay", "q"),
        ({"p": "cái túi", "q": "ma túy"}, "túy", "q"),
        ({"p": "đá bóng"}, "da", "p"),
        ({"p": "kỹ năng"}, "ky", "p"),
        ({"p": "thu tuc nhap hoc"}, "thủ tục", "p"),
        ({"p": "máy tính bảng"}, "tính", "p"),
        ({"p": "tài_khoản"}, "tài khoản", "p"),
        ({"p": "Acme™ mới"}, "acme", "p"),
        ({"p": "điều luật¹ này"}, "luật", "p"),
        ({"p": "Straße Ελλάδα"}, "ελλάδα", "p"),
        ({"the-can-cuoc": "xem ở đây"}, "căn cước", ["the-can-cuoc"]),
        ({"visa": "xem ở đây"}, "+visa", ["visa"]),
        ({"p": "ở đâu có bán"}, "ở đâu", "p"),
        ({"p": "lao\nđộng", "q": "lao\n\nđộng", "r": "lao. Động"}, '"lao động"', "p"),
        ({"p": "a-b", "q": "a/b", "r": "a, b", "s": "a\n- b"}, '"a b"', "pq"),
        ({"p": "xin cấp lại thẻ", "q": "cấp lại sổ, lại thẻ"}, "“cap lai the”", "p"),
        ({"p": "giá 1.500 đồng", "q": "giá 500 cho 1 cái"}, '"1.500"', "p"),
        ({"p": "gửi an@thu.vn", "q": "thu an vn"}, "+an@thu.vn", "p"),
        ({"p": "thuế đất", "q": "thuế nhà"}, "thuế -dat", "q"),
        ({"p": "thuế nhà đất", "q": "đất nhà thuế"}, 'thuế -"nhà đất"', "q"),
        ({"p": "thuế đất", "q": "thuế nhà"}, "thuế +nhà", "q"),
        ({"p": "cúm A-H5"}, "a-h5", "p"),
        ({"p": "ống 21 ly"}, 'ống 21"', "p"),
        ({"p": "một - hai"}, "một - hai", "p"),
    ],
)
def test_the_set_of_hits(indexed, documents, query, hits):
    assert sorted(names(indexed(documents).search(query))) == list(hits)


@pytest.mark.parametrize(
    ("best", "other", "query"),
    [
        ("tình nhân cũ", "nhân tình cũ", "tình nhân"),
        ("chia sẻ tệp", "chia đôi tệp", "chia sẽ"),
        ("anh ấy đi cơ quan", "anh ấy đi có quan", "cơ quan"),
        ("Thông tư 23/2014/TT-BTC", "Thông tư 14/2023/TT-BTC", "23/2014/tt-btc"),
        ("Điều 8. Phạt 9 triệu", "Điều 9. Phạt 8 triệu", "dieu 8"),
    ],
)
def test_the_first_hit(indexed, best, other, query):
    first, second = indexed({"q": best, "p": other, "r": "trời mưa"}).search(query)
    assert names([first]) == ["q"]
    assert first.score > second.score


def test_textbook_terms_take_accents_literally_and_ignore_file_names(indexed):
    index = indexed({"ca": "con cá"})
    assert index.search("ca", terms="syllables") == []


letters = st.text("aeiouyăâêôơưàáạềứợỳỹíghknqtlđAÒÝQU\u0301\u0323\u200bÐ²2.-", max_size=7)


@given(st.lists(letters, min_size=30))
def test_respelling_is_settled_and_its_shortcut_is_exact(chunks):
    spelled = normalize_all(chunks)
    assert spelled == [normalize(chunk) for chunk in chunks]
    settled = normalize_all([chunk for chunk in chunks if not set(chunk) & set("\u0301\u0323")])
    assert normalize_all(settled) == settled


@given(st.sampled_from([other.lower() for _, other in ONE_WORD]))
def test_typing_without_accents_reaches_the_same_bare_form(text):
    assert fold(normalize(unaccent(text))) == fold(normalize(text))


@pytest.mark.parametrize(
    "pair",
    ["maatj mật", "khaaur khẩu", "dduwowngf đường", "nguoiwf người", "hoaf hòa", "quaan quân"],
)
def test_telex(pair):
    keys, syllable = pair.split()
    assert from_telex(keys) == syllable
