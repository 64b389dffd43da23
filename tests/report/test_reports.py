"""Reports and notebooks. Independent parsers read each format back."""

import csv
import io
import shutil
import subprocess

import cmarkgfm
import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.helpers import SAMPLE, collection, sample_texts
from tfidf_cli.report import csv as csv_report
from tfidf_cli.report import html, latex, markdown
from tfidf_cli.report.blocks import Heading, Line, Table

GOLDEN = ["--queries", SAMPLE / ".golden/queries.jsonl", "--qrels", SAMPLE / ".golden/qrels.tsv"]
COMMANDS = [
    ["explain", "quên mật khẩu"],
    ["explain", "quên mật khẩu", "--full"],
    ["explain", "quên mật khẩu", "--scheme", "tfidf", "--terms", "syllables"],
    ["explain", "quên", "--scheme", "tfidf", "--scheme", "bm25"],
    ["explain"],
    ["keywords"],
    ["eval", *GOLDEN, "--terms", "words", "--terms", "mixed", "--worst", 2],
]
HOSTILE = [
    "<b>",
    "&amp;",
    "*",
    "_",
    "|",
    "\\",
    "`",
    "[a](b)",
    "$",
    "#",
    "~~",
    "%",
    "{",
    "}",
    "^",
    "1.",
    "-",
    "=",
    "www.a.vn",
    "ữ",
    " x ",
]
hostile = st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=5).map(
    lambda pieces: " ".join("".join(pieces).split())
)


def rows_of(page):
    return [
        [" ".join(cell.text_content().split()) for cell in row]
        for row in lxml.html.fromstring(page).iter("tr")
    ]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: " ".join(map(str, command[:3:2])))
def test_every_format_has_the_same_tables(help_centre, tfidf, command):
    pages = {
        name: tfidf(*command, "--index", help_centre.path, "--format", name).out
        for name in ("html", "markdown", "csv")
    }
    rows = rows_of(pages["html"])
    assert len(rows) > 2
    assert rows_of(cmarkgfm.github_flavored_markdown_to_html(pages["markdown"])) == rows
    in_csv = [
        [" ".join(cell.split()) for cell in row] for row in csv.reader(io.StringIO(pages["csv"]))
    ]
    assert all([cell.lstrip("+").replace("·", "") for cell in row] in in_csv for row in rows)
    assert "http" not in pages["html"]


@given(hostile)
def test_text_stays_text(text):
    blocks = [Heading(text), Line(text), Table(["a"], [[text]])]
    for page in (
        html.write(blocks),
        cmarkgfm.github_flavored_markdown_to_html(markdown.write(blocks)),
    ):
        tree = lxml.html.fromstring(page)
        for tag in ("h3", "p", "td"):
            (element,) = tree.iter(tag)
            assert (element.text, len(element)) == (text, 0)


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(1)", " =1", "a;=1", "\t=1"])
def test_no_cell_is_a_formula(text):
    written = csv_report.write([Table([text, "n"], [[text, "-0.5"]])])
    for separator in ",;":
        cells = [
            cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row
        ]
        assert [cell for cell in cells if cell.strip()[:1] in "=+-@" and cell != "-0.5"] == []


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles_with_its_text_intact(help_centre, tmp_path, engine):
    if not shutil.which(engine):
        pytest.skip(f"needs {engine}")
    import pypdfium2

    odd = r"[x] \input{a} 100% $5 a_b #1 & --c <d> 中"
    blocks = [
        *help_centre.explain("quên mật khẩu", full=True).describe(),
        Table(["a"], [[odd], [odd]]),
    ]
    (tmp_path / "r.tex").write_text(latex.write(blocks), "utf-8")
    subprocess.run(
        [engine, "-halt-on-error", "r.tex"],
        check=True,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    with pypdfium2.PdfDocument(tmp_path / "r.pdf") as pdf:
        text = "".join(page.get_textpage().get_text_range() for page in pdf)
    assert "quên mật khẩu" in text
    assert r"[x] \input{a} 100% $5" in text
    assert "[U+4E2D]" in text


def test_results_show_themselves(help_centre, tfidf):
    on = ["--index", help_centre.path]
    for result, command in [
        (help_centre.search("quên mật khẩu"), ["search", "quên mật khẩu", "--copies", "list"]),
        (help_centre.explain("quên mật khẩu"), ["explain", "quên mật khẩu"]),
        (help_centre.explain(), ["explain"]),
        (help_centre.keywords(), ["keywords"]),
        (help_centre.evaluate(GOLDEN[1], GOLDEN[3]), ["eval", *GOLDEN]),
    ]:
        assert f"{result}\n" == tfidf(*command, *on).out
        assert len(rows_of(result._repr_html_())) > 1
    assert "<mark>" in help_centre.search("quên")[:2]._repr_html_()
    assert "background" in help_centre.matrix()._repr_html_()


def test_the_default_explanation_is_short_and_its_arithmetic_right(help_centre, tfidf):
    lines = tfidf("explain", "đổi số điện thoại mới", "--index", help_centre.path).out.splitlines()
    assert len(lines) <= 40
    assert lines[2] == "Ranking"
    factors, result = next(line for line in lines if " = " in line).split(" = ")
    assert eval(factors.replace("×", "*")) == pytest.approx(float(result), abs=0.01)


def test_stop_words_equal_scikit_learns(tmp_path):
    texts, stopped = sample_texts(), ["bạn", "và", "Tài khoản"]
    with collection(texts) as index:
        words = index.matrix(scheme="nnn")
        tokens = [
            [t for t, f in zip(words.vocabulary, row, strict=True) for _ in range(int(f))]
            for row in words.values.toarray()
        ]
        kept = TfidfVectorizer(
            analyzer=lambda terms: [t for t in terms if t not in ("bạn", "và", "tài_khoản")]
        )
        expected = kept.fit_transform(tokens).toarray()
        (tmp_path / "stop.txt").write_text("\r\n".join(stopped), "utf-16")
        assert index.matrix("sklearn", stop_words="stop.txt").values.toarray() == pytest.approx(
            expected
        )
        (hit,) = index.similar("03", 1, "sklearn", stop_words=stopped)
        assert hit.score == pytest.approx(expected[3] @ expected[int(hit.id)])
        assert "bạn" in [keyword.term for keyword in index.keywords(scheme="nnn")]
        assert "bạn" not in [
            keyword.term for keyword in index.keywords(scheme="nnn", stop_words="vi")
        ]
        pairs = index.matrix(terms="bigrams", stop_words="vi").vocabulary
        assert [term for term in pairs if "bạn" in term.split()] == []
