"""A new scheme is one class."""

import pytest

from tests.helpers import SAMPLE
from tfidf_cli.search.scoring import scorer
from tfidf_cli.weighting import bm25, scheme
from tfidf_cli.weighting.formulas import Formula


@pytest.fixture
def bm25_plus():
    class Bm25Plus(bm25.Bm25):
        names = ("bm25+",)
        saturation = Formula(
            "{f} × ({k1} + 1) / ({f} + {k1} × {factor}) + 1",
            lambda f, k1, factor: f * (k1 + 1) / (f + k1 * factor) + 1,
        )

    yield
    scheme.SCHEMES.remove(Bm25Plus)


def test_it_scores_and_explains(bm25_plus, example, tfidf):
    plain, plus = (
        example.explain("quên", scheme=name, terms="words") for name in ("bm25", "bm25+")
    )
    idf = plain.families[0].terms[0].idf
    (hit,) = example.search("quên", scheme="bm25+", terms="words")
    assert hit.score == pytest.approx(plain.documents[0].score + idf)
    assert plus.families[0].calculation.at(0, 0) == pytest.approx(hit.score)
    assert (
        "k1 × factor) + 1" in tfidf("explain", "quên", "--scheme", "bm25+", "--k1", 2, "--full").out
    )
    weights = {word.term: word.score for word in example.keywords("docs/d2.txt", scheme="bm25+")}
    assert weights["quên"] == pytest.approx(hit.score)
    matrix = example.matrix("bm25+")
    assert matrix.values[1, matrix.vocabulary.index("quên")] == pytest.approx(hit.score)
    assert "bm25+" in tfidf("search", "x", "--scheme", "unknown").err


def test_its_bound_holds_and_it_can_be_measured(bm25_plus, help_centre, tfidf, monkeypatch):
    queries = ["đơn hàng của bạn bị hủy", "bạn có thể đổi mật khẩu"]
    exact = list(help_centre.rank_many(queries, 3, "bm25+"))
    monkeypatch.setattr(scorer, "FEWEST_COMMON", 0)
    help_centre.close()
    assert list(help_centre.rank_many(queries, 3, "bm25+")) == exact
    help_centre.close()
    golden = [
        "--queries",
        SAMPLE / ".golden/queries.jsonl",
        "--qrels",
        SAMPLE / ".golden/qrels.tsv",
    ]
    schemes = ["--scheme", "bm25", "--scheme", "bm25+", "--index", help_centre.path]
    assert [run["scheme"] for run in tfidf("eval", *golden, *schemes, "--json").json["runs"]] == [
        "bm25",
        "bm25+",
    ]
