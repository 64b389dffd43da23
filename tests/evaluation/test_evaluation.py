import ir_measures
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ir_measures import AP, RR, P, R, nDCG
from scipy import stats

from tests.helpers import SAMPLE, write_files
from tfidf_cli import TfidfError
from tfidf_cli.evaluation.evaluate import paired_test
from tfidf_cli.evaluation.judgements import read_judgements
from tfidf_cli.evaluation.queries import read_queries

QUERIES, QRELS = SAMPLE / ".golden" / "queries.jsonl", SAMPLE / ".golden" / "qrels.tsv"


@pytest.mark.parametrize("k", [1, 3, 10])
@pytest.mark.parametrize("terms", ["mixed", "words"])
def test_against_ir_measures(help_centre, k, terms):
    queries, qrels = read_queries(QUERIES), read_judgements(QRELS)
    qrels["q1"] |= {"help/doi-mat-khau.md": -1, "help/elsewhere.md": 3}
    qrels["q2"] = {"help/quen-mat-khau.md": 0}
    rankings = help_centre.rank_many(queries.values(), k, terms=terms)
    run = {
        q: {key: -at for at, (key, _) in enumerate(hits)}
        for q, hits in zip(queries, rankings, strict=True)
    }
    oracles = {"precision": P @ k, "recall": R @ k, "mrr": RR, "map": AP, "ndcg": nDCG @ k}
    expected = ir_measures.calc_aggregate(oracles.values(), qrels, run)
    measures = help_centre.evaluate(queries, qrels, k, terms=terms).runs[0].measures
    assert measures == pytest.approx({name: expected[oracles[name]] for name in oracles}, abs=1e-9)


def test_the_paired_test_is_scipys():
    before, after = np.random.default_rng(0).random((2, 30))
    assert paired_test(after - before) == pytest.approx(stats.ttest_rel(after, before).pvalue)


def test_mixed_terms_win_on_the_golden_set(help_centre):
    words, mixed = help_centre.evaluate(QUERIES, QRELS, terms=["words", "mixed"], worst=2).runs
    assert mixed.change == pytest.approx(mixed.measures["ndcg"] - words.measures["ndcg"])
    assert mixed.change > 0.1
    assert mixed.significant
    assert [result.ndcg for result in words.worst] == [0, 0]


@pytest.mark.parametrize(
    "saved",
    [
        "q1\tdocs/a b.txt\t2\n",
        "\ufeffquery-id\tcorpus-id\tscore\r\n\r\nq1\tdocs/a b.txt\t2\r\n",
        "q1 0 docs/a%20b.txt 2",
        "  q1   Q0\tdocs/a%20b.txt  2.0 \n",
        'Judgements\nquery,document,grade\n"q1","docs/a b.txt",2\n,,\n',
        "Report 2024\nscore\tnote\tdoc_id\tqid\n2e0\t\tdocs/a b.txt\tq1\n",
        "q1;docs/a b.txt;2\n",
        "q1\tdocs/a b.txt\t2\n".encode("utf-16"),
    ],
)
def test_judgements_as_people_save_them(indexed, tmp_path, saved):
    index = indexed({"a b": "thuế", "c": "đất"})
    write_files(tmp_path, {"qrels.tsv": saved})
    evaluation = index.evaluate({"q1": "thuế"}, "qrels.tsv")
    assert (evaluation.runs[0].measures["ndcg"], evaluation.unknown_documents) == (1, 0)


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ("\ufeffmột\r\n\r\nhai ba\r\n", {"1": "một", "3": "hai ba"}),
        ("qid\tquery\na\tmột\nb\thai ba\n", {"a": "một", "b": "hai ba"}),
        ('{"_id": 7, "text": "một"}\n\n', {"7": "một"}),
        ('{"QID": 7, "Query": "một"}', {"7": "một"}),
        ("1,5 triệu\n2,5 triệu", {"1": "1,5 triệu", "2": "2,5 triệu"}),
        ('a\t"một\nb\t"hai" ba', {"a": '"một', "b": '"hai" ba'}),
    ],
)
def test_queries_as_people_save_them(tmp_path, saved, expected):
    assert read_queries(write_files(tmp_path, {"q.txt": saved}) / "q.txt") == expected


@st.composite
def saved_queries(draw):
    """A table of two queries, and the number of the line that spoils it, if one does."""
    separator = draw(st.sampled_from("\t,;|"))
    pad, quote = draw(st.sampled_from([("", ""), (" ", ""), ("", '"')]))
    rows = [["q7", "một hai"], ["q9", "ba"]]
    tops = [[], [["id", "text"]], [["Câu hỏi 2024"], [""], ["Query ID", "Query"]]]
    rows = draw(st.sampled_from(tops)) + rows
    rows.insert(draw(st.integers(0, len(rows))), draw(st.sampled_from([[""], ["", ""]])))
    spoiler = draw(st.sampled_from([None, ["q8", ""], ["q8"], ["Hết bảng"], ["", "bốn"]]))
    rows += [spoiler] if spoiler else []
    lines = [f"{pad}{separator}{pad}".join(quote + cell + quote for cell in row) for row in rows]
    text = draw(st.sampled_from(["\n", "\r\n", "\r"])).join(lines)
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
    return text.encode(encoding), len(rows) if spoiler else None


@settings(max_examples=300)
@given(saved_queries())
def test_a_table_of_queries_gives_its_ids_or_names_the_line(tmp_path, saved):
    content, bad_line = saved
    path = write_files(tmp_path, {"q.tsv": content}) / "q.tsv"
    if bad_line:
        with pytest.raises(TfidfError, match=f"line {bad_line}:"):
            read_queries(path)
    else:
        assert read_queries(path) == {"q7": "một hai", "q9": "ba"}


@pytest.mark.parametrize(
    ("saved", "line"),
    [("Câu hỏi\n5\tmột\n6\thai", 1), ('{"id": 2, "text": "một"}\n{"text": "hai"}', 2)],
)
def test_a_line_without_an_id_is_named(tmp_path, saved, line):
    with pytest.raises(TfidfError, match=f"line {line}:"):
        read_queries(write_files(tmp_path, {"q.txt": saved}) / "q.txt")


def test_strays_are_counted_and_are_an_error_when_alone(example):
    qrels = {
        "a": {"docs/d2.txt": 1, "nowhere": 1},
        "b": {"docs/d1.txt": 1},
        "z": {"docs/d1.txt": 1},
    }
    evaluation = example.evaluate({"a": "quên", "b": "xyz", "c": "lớp"}, qrels)
    assert evaluation[1:5] == (2, 1, 1, 1)
    assert evaluation.runs[0].measures["mrr"] == 0.5
    with pytest.raises(TfidfError, match="names a document"):
        example.evaluate({"a": "quên"}, {"a": {"nowhere": 1}})
    with pytest.raises(TfidfError, match="names a known query"):
        example.evaluate({"x": "quên"}, qrels)


@pytest.mark.parametrize("saved", ["a b 1\na c high\n", "qid docid rel\na c NaN\na b 1"])
def test_a_bad_row_is_named(tmp_path, saved):
    with pytest.raises(TfidfError, match="line 2"):
        read_judgements(write_files(tmp_path, {"q.tsv": saved}) / "q.tsv")


GOLDEN = ["--queries", SAMPLE / ".golden/queries.jsonl", "--qrels", SAMPLE / ".golden/qrels.tsv"]


def test_a_workbench(help_centre, tfidf, tmp_path):
    on = ["--index", help_centre.path]
    (tmp_path / "words.trec").write_text(
        tfidf("search", *GOLDEN[:2], *on, "--trec", "--terms", "words").out
    )
    options = [
        "--k1",
        0.5,
        "--k1",
        2,
        "--b",
        0.3,
        "--b",
        0.75,
        "-k",
        10,
        "-k",
        3,
        "--run",
        "words.trec",
    ]
    *ours, theirs = tfidf("eval", *GOLDEN, *on, *options, "--json").json["runs"]
    assert [run["scheme"] for run in ours] == [
        f"bm25 --k1 {k1} --b {b}" for k1 in (0.5, 2) for b in (0.3, 0.75)
    ]
    assert (
        theirs["measures"]
        == help_centre.evaluate(*GOLDEN[1::2], [10, 3], terms="words").runs[0].measures
    )
    assert 0 < theirs["p_value"] < 1
    assert "nDCG@3" in tfidf("eval", *GOLDEN, *on, *options).out

    qrels, run = read_judgements(GOLDEN[3]), {}
    for query, _, document, rank, *_ in map(
        str.split, (tmp_path / "words.trec").read_text().splitlines()
    ):
        run.setdefault(query, {})[document] = -int(rank)
    for metric in ir_measures.iter_calc([ir_measures.nDCG @ 3], qrels, run):
        assert theirs["per_query"][metric.query_id]["ndcg@3"] == pytest.approx(metric.value)
    for recall, precision in theirs["precision_recall"]:
        (expected,) = ir_measures.calc_aggregate([ir_measures.IPrec @ recall], qrels, run).values()
        assert precision == pytest.approx(expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("q Q0 d 1 x n", "line 1: expected"),
        ("q Q0 d 1 2 n\nq Q0 d 2 1 n", "twice"),
        ("q Q0 d 1 2 n", "Make them agree"),
        ("query Q0 document rank score name", "has no rankings"),
    ],
)
def test_a_bad_run(help_centre, tfidf, tmp_path, content, message):
    (tmp_path / "run").write_text(content)
    assert message in tfidf("eval", *GOLDEN, "--index", help_centre.path, "--run", "run").err


@pytest.mark.parametrize(
    ("queries", "judgements", "message"),
    [
        ("q\tquên", "q 0 docs/d1.txt 1\nq 0 docs/d1.txt 2", "line 2: docs/d1.txt already has"),
        ("q\tquên", "# none yet", "has no judgements"),
        ("q\tquên\nq\tmật khẩu", "q 0 docs/d1.txt 1", "line 2"),
        ("\n", "q 0 docs/d1.txt 1", "has no queries"),
    ],
)
def test_files_that_are_empty_or_contradict_themselves(
    example, tfidf, tmp_path, queries, judgements, message
):
    write_files(tmp_path, {"queries.tsv": queries, "qrels.txt": judgements})
    status, out, err = tfidf("eval", "--queries", "queries.tsv", "--qrels", "qrels.txt")
    assert (status, out) == (2, "")
    assert message in err
