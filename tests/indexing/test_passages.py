import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tfidf_cli.analysis.analyzer import Analyzer
from tfidf_cli.analysis.segmenter.model import compile_model
from tfidf_cli.indexing.documents import split_passages
from tfidf_cli.readers.outline import outline_of

ANALYZER = Analyzer(compile_model())
HEADINGS = ["== Mục ==", "Điều 5. Tên"]
lines = st.one_of(
    st.sampled_from([*HEADINGS, "", " "]),
    st.lists(
        st.sampled_from(["chữ", "số 1.500", "hết.", "rồi,", "“a”–b"]), min_size=1, max_size=40
    ).map(" ".join),
)


def split(text, size):
    return list(split_passages(ANALYZER, text.encode(), outline_of(text.encode()), size))


@settings(max_examples=400)
@given(st.lists(lines, max_size=10), st.integers(10, 60))
def test_passages_are_the_text_in_pieces_that_fit(lines, size):
    text = "\n".join(lines)
    passages = split(text, size)
    texts = [passage.text.decode() for passage in passages]
    assert "".join(texts) == text
    assert len({passage.place for passage in passages}) == len(passages)
    assert all(len(re.findall(r"\w+", piece)) <= size for piece in texts)
    assert [passage.line for passage in passages] == [
        "".join(texts[:at]).count("\n") + 1 for at in range(len(texts))
    ]
    headings = sum(len(re.findall(r"\w+", line)) for line in lines if line in HEADINGS)
    if headings < size // 2 and set(map(str.strip, lines)) - {"", *HEADINGS}:
        assert all(set(map(str.strip, piece.split("\n"))) - {"", *HEADINGS} for piece in texts)


def test_a_long_article_is_cut_between_sentences_and_keeps_its_heading():
    passages = split("Điều 1. Một\nNgắn.\nĐiều 2. Hai\n" + "Câu này có sáu tiếng đấy. " * 9, 30)
    assert [(passage.place, passage.heading) for passage in passages] == [
        ("1", "Điều 1. Một"),
        ("3", "Điều 2. Hai"),
        ("4", "Điều 2. Hai"),
    ]
    assert all(passage.text.rstrip().endswith(b".") for passage in passages)


def test_an_article_in_pieces_is_shown_whole(indexed):
    article = "Điều 2. Hai\n" + "Câu này có sáu tiếng đấy. " * 30
    index = indexed({"a": f"Điều 1. Một\nNgắn.\n{article}\nĐiều 3. Ba\nHết."}, passage_size=20)
    assert [match.text for match in index.show("docs/a.txt", "điều 2").matches] == [article.strip()]
