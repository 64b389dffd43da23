"""The manual's examples run, print what it shows, and cover every command and option."""

import os
import re
import shlex
import shutil

import pytest
import typer
from sklearn.feature_extraction.text import TfidfVectorizer

from tests.helpers import ROOT, SAMPLE
from tfidf_cli import Index
from tfidf_cli.cli.app import build
from tfidf_cli.query.families import MIXED
from tfidf_cli.weighting.formulas import IDF, TF

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(path):
    return re.findall(r"^```(sh|console|python)\n(.*?)^```", path.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize(
    "path",
    [p for p in PAGES if any("tfidf" in code for _, code in blocks(p))],
    ids=lambda p: p.name,
)
def test_examples(path, tfidf):
    shutil.copytree(SAMPLE, "sample_corpus")
    names = {}
    for language, code in blocks(path):
        if language == "python":
            exec(code, names)
            continue
        pattern = (
            r"^\$ tfidf (.*)\n((?:(?!\$ ).*\n)*)" if language == "console" else r"^tfidf (.*)()"
        )
        steps = re.findall(pattern, code, re.M)
        for command, shown in steps:
            status, out, err = tfidf(*shlex.split(command))
            assert status == 0, err
            if shown:
                assert shown.split() == out.replace(os.sep, "/").split()


def test_the_reference_is_complete():
    reference, root = page("commands.md"), typer.main.get_command(build())
    for name, command in [("", root), *root.commands.items()]:
        assert f"`tfidf {name}".strip() in reference
        flags = (flag for option in command.params for flag in option.opts + option.secondary_opts)
        assert [f for f in flags if f[0] == "-" and not re.search(f"`{f}[ `]", reference)] == []
    methods = [name for name in dir(Index) if name[0] != "_"]
    assert "search" in methods
    assert [name for name in methods if f"`{name}(" not in page("python.md")] == []


def test_scikit_learns_figures_for_the_worked_example():
    vectorizer = TfidfVectorizer()
    texts = [file.read_text("utf-8") for file in sorted((SAMPLE / "example").iterdir())]
    d1, d2, _ = (
        vectorizer.fit_transform(texts) @ vectorizer.transform(["quên mật khẩu"]).toarray()[0]
    )
    assert f"gives d2 {d2:.3f} and d1 {d1:.3f}" in page("weighting.md")


def test_formulas_and_weights_are_the_codes_own():
    for name, formula in (*TF.items(), *IDF.items()):
        assert f"`{name}` | {formula.letter or ''}".strip() in page("weighting.md")
        assert f"`{formula.written(log='ln')}`" in page("weighting.md")
    for family in MIXED:
        assert re.search(rf"`{family.name}` \|.*\| {family.weight:g} \|", page("matching.md"))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http)([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_recipe_for_mannings_textbook_gives_its_figure(tfidf):
    """Example 6.4 of the book has dfs of 5, 50, 10 and 1 in a thousand, and a cosine of 0.8."""
    others = ["auto"] * 4 + ["best"] * 50 + ["car"] * 9
    texts = ["car insurance auto insurance", *others, *["other"] * (999 - len(others))]
    Index(".tfidf").upsert({"id": at, "text": text} for at, text in enumerate(texts))
    (recipe,) = re.findall(r"Manning.*`(.*)`", page("weighting.md"))
    hit = tfidf("search", "best car insurance", *recipe.split(), "--json").json["hits"][0]
    assert (hit["id"], round(hit["score"], 4)) == ("0", 0.8014)
