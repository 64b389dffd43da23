"""Old fonts and mangled text come out as Unicode, and all other text stays as it is."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import savers
from tests.helpers import names, sample_texts, write_jsonl
from tfidf_cli import Index
from tfidf_cli.readers.content import Context
from tfidf_cli.readers.encodings.detection import repair
from tfidf_cli.readers.formats import read_content

LINES = [
    line.lower()
    for text in sample_texts()
    for line in text.splitlines()
    if len(line.split()) > 15 and not set(line) & set("ẳỵ→…“–")  # the oracle's VNI lacks two
]
TEXT = "Người lao động được nghỉ phép\nTiền lương tối thiểu"


def western(data):
    return "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in data)


MANGLERS = {
    **{
        font: lambda text, font=font: savers.in_old_font(text, font)
        for font in ("tcvn3", "vni", "viscii")
    },
    "1258": lambda text: western(savers.as_windows_1258(text)),
    "twice": lambda text: western(text.encode()),
    "thrice": lambda text: western(western(text.encode()).encode()),
    "ñ": lambda text: text.replace("đ", "ñ"),
}


def repaired(text):
    return repair(text.encode()).decode()


@pytest.mark.parametrize("way", MANGLERS)
def test_a_whole_text(way):
    text = "\n".join(LINES)
    assert repaired(MANGLERS[way](text)) == text


@settings(max_examples=100)
@given(
    st.lists(
        st.tuples(st.sampled_from(LINES), st.sampled_from(["tcvn3", "vni", "twice", ""])),
        max_size=6,
    )
)
def test_a_mixture_by_paragraph(paragraphs):
    mangled = "\n".join(MANGLERS.get(way, str)(line) for line, way in paragraphs)
    assert repaired(mangled) == "\n".join(line for line, _ in paragraphs)


@pytest.mark.parametrize("font", ["tcvn3", "vni", "viscii"])
@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html", "a.csv", "a.docx", "a.xlsx", "a.pptx"])
def test_in_every_format(font, name):
    old = savers.in_old_font(TEXT, font)
    save = {"docx": savers.as_docx, "xlsx": savers.as_xlsx, "pptx": savers.as_pptx}.get(name[2:])
    data = save(old.split("\n")) if save else old.encode("latin-1")
    assert read_content(data, name).text.decode().replace("|", "").split() == TEXT.split()


def test_in_records(tmp_path):
    title, text = (savers.in_old_font(line, "vni") for line in TEXT.split("\n"))
    index = Index("index")
    index.add(write_jsonl(tmp_path / "c.jsonl", [{"title": title, "text": text}]))
    (hit,) = index.search('"tối thiểu"')
    assert (hit.title, hit.snippet.text) == tuple(TEXT.split("\n"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Cao ñaúng, ñoät quî, Uûy ban", "Cao đẳng, đột quỵ, Ủy ban"),
        ("Ng-êi ch-a ®-îc nh- vËy", "Người chưa được như vậy"),
        ("H¶i D−¬ng t¨ng tr−ëng", "Hải Dương tăng trưởng"),
        ("®îc phÐp trong níc", "được phép trong nước"),
        ("MôC LôC vµ CH¦¥NG mét", "MỤC LỤC và CHƯƠNG một"),
        ("Céng hßa x· héi\nBáo cáo\nđược", "Cộng hòa xã hội\nBáo cáo\nđược"),
        ("Được khám søc kháe định kỳ", "Được khám sức khỏe định kỳ"),
        ("姓名 | Имя\nNguyÔn V¨n B×nh | kÕ to¸n", "姓名 | Имя\nNguyễn Văn Bình | kế toán"),
        *((MANGLERS["1258"](text), text) for text in ("Hà Nội, năm 2014", "mật khẩu")),
    ],
)
def test_short_texts(old, new):
    assert repaired(old) == new


def test_an_old_heading_in_a_long_unicode_document(indexed):
    heading = savers.in_old_font("Quyết định về việc bổ nhiệm", "vni")
    assert names(indexed({"p": f"{TEXT}\n" * 30_000 + heading}).search('"bổ nhiệm"')) == ["p"]


@pytest.mark.parametrize(
    "text",
    [
        "Où est le garçon ? Là, près de la forêt, à côté du château où il dîne à Noël.",
        "Für größere Änderungen müssen die Bürger fünf Tage früher wählen.",
        "Não há ações; o coração é só ilusão. El niño sueña mañana. “Sí” – dijo…",
        "Það er ekki þægilegt að búa á Íslandi þegar snjóar í sjö daga án þess að hætta.",
        "Giá 5 µg ± 2°C © «Köln» và München, 3 m² hay 4 m³, ½ và ¼, 20º54",
        "if m×n == n×m: return n×p  # k×m, t×m",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_other_text_is_left_alone(text, encoding):
    assert read_content(text.encode(encoding), "a.txt").text.decode() == text


def test_right_vietnamese_is_left_alone():
    for text in sample_texts():
        for form in ("NFC", "NFD"):
            right = unicodedata.normalize(form, f"{text} ⟨ä⟩, ⟨ö⟩, Bön, El Niño, 5 µm")
            assert repaired(right) == right


@pytest.mark.parametrize(
    ("data", "encoding", "text"),
    [
        ("Здравствуйте".encode("cp1251"), "cp1251", "Здравствуйте"),
        ("được".encode(), "cp1251", "được"),
        (b"ph\xd0p", "tcvn3", "phép"),
        ("Größe für Bäcker".encode("cp1252"), "tcvn3", "Größe für Bäcker"),
    ],
)
def test_a_named_encoding(data, encoding, text):
    assert read_content(data, "a.txt", Context(encoding)).text.decode() == text
