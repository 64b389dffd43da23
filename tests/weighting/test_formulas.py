"""Right answers from outside: a textbook, scikit-learn and bm25s."""

import itertools
import math

import bm25s
import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.helpers import collection, names, sample_texts
from tfidf_cli import TfidfError, segment
from tfidf_cli.analysis.analyzer import SYLLABLE
from tfidf_cli.analysis.spelling import normalize

SYLLABLES = {"terms": "syllables"}
TEXTS = [" ".join(SYLLABLE.findall(normalize(text).lower())) for text in sample_texts()]
QUERY = "đổi mật khẩu và đổi số điện thoại xyz"


@pytest.fixture(scope="module")
def plain():
    with collection(TEXTS) as index:
        yield index


def test_the_worked_example(example):
    hits = example.search("quên mật khẩu", scheme="tfidf", **SYLLABLES)
    assert names(hits) == ["d2", "d1"]
    assert [round(hit.score, 3) for hit in hits] == [0.607, 0.105]
    assert [round(term.score, 3) for term in hits[0].terms] == [0.393, 0.107, 0.107]


@pytest.mark.parametrize(("scheme", "score"), [("lnc.ltc", 0.801416), ("lnc.ltn", 3.071911)])
def test_manning_car_insurance(scheme, score):
    others = ["auto"] * 4 + ["best"] * 50 + ["car"] * 9
    with collection(["car insurance auto insurance", *others, *["x"] * 936]) as index:
        hit = index.search("best car insurance", scheme=scheme, log_base=10, **SYLLABLES)[0]
    assert (hit.id, round(hit.score, 6)) == ("00", score)


@pytest.mark.parametrize(
    ("scheme", "words", "cosines"),
    [("lnc", 4, {"01": 0.942083}), ("nnc", 3, {"01": 0.999293, "02": 0.888889})],
)
def test_manning_novels(scheme, words, cosines):
    counts = [(115, 10, 2, 0), (58, 7, 0, 0), (20, 11, 6, 38)]
    novels = ["".join(f"w{at} " * f for at, f in enumerate(row[:words])) for row in counts]
    with collection(novels) as index:
        hits = index.similar("00", scheme=scheme, log_base=10, **SYLLABLES)
    assert cosines.items() <= {hit.id: round(hit.score, 6) for hit in hits}.items()


@pytest.mark.parametrize(
    ("tf", "use_idf", "norm", "terms"),
    list(
        itertools.product(
            ["raw", "log", "binary"], [True, False], ["l2", None], ["syllables", "bigrams"]
        )
    ),
)
def test_scikit_learn(plain, tf, use_idf, norm, terms):
    vectorizer = TfidfVectorizer(
        token_pattern=r"\w+",
        sublinear_tf=tf == "log",
        binary=tf == "binary",
        use_idf=use_idf,
        norm=norm,
        ngram_range=(1, 1 + (terms == "bigrams")),
    )
    expected = vectorizer.fit_transform(TEXTS)
    how = {"scheme": "sklearn", "terms": terms, "tf": tf, "norm": norm or "none"}
    how["idf"] = "smooth" if use_idf else "none"
    matrix, query = plain.matrix(**how), vectorizer.transform([QUERY])
    assert matrix.vocabulary == list(vectorizer.get_feature_names_out())
    assert abs(matrix.values - expected).max() < 1e-9
    assert abs(matrix.transform([QUERY]) - query).max() < 1e-9
    scores = (expected @ query.T).toarray().ravel()
    found = {int(hit.id): hit.score for hit in plain.search(QUERY, k=99, **how)}
    assert found == pytest.approx({at: score for at, score in enumerate(scores) if score})


@pytest.mark.parametrize(
    "limits", [{"min_df": 3}, {"min_df": 0.1, "max_df": 0.5}, {"max_df": 4}, {"max_features": 3}]
)
def test_scikit_learn_vocabulary_limits(plain, limits):
    vectorizer = TfidfVectorizer(token_pattern=r"\w+", **limits)
    expected = vectorizer.fit_transform(TEXTS)
    matrix = plain.matrix("sklearn", "syllables", **limits)
    assert matrix.vocabulary == list(vectorizer.get_feature_names_out())
    assert abs(matrix.values - expected).max() < 1e-9
    assert np.allclose(matrix.idf, vectorizer.idf_)


def test_words_are_those_of_the_segmenter():
    text = "Công dân ở TP. Hồ Chí Minh nộp 1.500 đồng lệ phí, qua thu@cong.example!"
    words = {word.lower().replace("tp.", "tp") for word in segment(text)} - {",", "!"}
    with collection([text]) as index:
        assert set(index.matrix().vocabulary) == words


def test_ties_at_the_feature_limit_go_by_term():
    with collection(["c b a z z"]) as index:
        assert index.matrix("nnn", "syllables", max_features=2).vocabulary == ["a", "z"]


@pytest.mark.parametrize(("k1", "b"), [(1.2, 0.75), (0.4, 1), (2, 0)])
def test_bm25s(plain, k1, b):
    model = bm25s.BM25(k1=k1, b=b, dtype="float64")
    model.index([text.split() for text in TEXTS], show_progress=False)
    scores = model.get_scores(list(dict.fromkeys(QUERY.split()))) * (k1 + 1)
    found = {int(hit.id): hit.score for hit in plain.search(QUERY, 99, k1=k1, b=b, **SYLLABLES)}
    assert found == pytest.approx({at: score for at, score in enumerate(scores) if score})


def test_a_count_too_large_for_a_byte():
    with collection(["a " * 70_000, "a " * 255, "a " * 254]) as index:
        assert [hit.score for hit in index.search("a", scheme="nnn", **SYLLABLES)] == [
            70_000,
            255,
            254,
        ]
        assert index.matrix("lnn", "syllables").values[0, 0] == pytest.approx(1 + math.log(70_000))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scheme": "okapi"}, "bm25, tfidf, sklearn"),
        ({"scheme": "lxc"}, r"t \(classic\)"),
        ({"terms": "letters"}, "mixed, words, syllables, bigrams"),
        ({"scheme": "tfidf", "tf": "sqrt"}, "raw, log, binary"),
        ({"k1": -1}, "^k1 cannot be"),
        ({"k1": math.nan}, "^k1 cannot be"),
        ({"b": 1.5}, "between 0 and 1"),
        ({"scheme": "tfidf", "log_base": 1}, "greater than 1"),
        ({"scheme": "tfidf", "k1": 1}, "^k1 is not a part of tfidf"),
        ({"norm": "l2"}, "^norm is not a part of bm25"),
        ({"k": 0}, "at least 1"),
    ],
)
def test_bad_options_name_the_choices(plain, options, message):
    with pytest.raises(TfidfError, match=message):
        plain.search("mật khẩu", **options)


def test_with_a_k1_of_zero_repeats_count_for_nothing():
    with collection(["xe", "xe xe xe nhà", "nhà"]) as index:
        idf = math.log(1 + (3 - 2 + 0.5) / (2 + 0.5))
        assert [hit.score for hit in index.search("xe", terms="syllables", k1=0)] == pytest.approx(
            [idf, idf]
        )
        once, thrice = index.search("xe", k1=0)
        assert once.score == pytest.approx(thrice.score)
