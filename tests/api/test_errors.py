"""Each error names what its reader can type: options on the command line, keywords in Python."""

import pickle

import pytest

from tests import savers
from tests.helpers import names, write_files
from tfidf_cli import Index, TfidfError


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: index.search("x", k=0), "k cannot be 0. Give at least 1."),
        (lambda index: index.compare("x", scheme=[]), "scheme is an empty list."),
        (lambda index: index.evaluate({}, {}, terms=[]), "terms is an empty list."),
        (lambda index: index.map_hits(lambda hits: 0, ["x"], jobs=2), "or use jobs=1."),
        (lambda index: index.search_many({"q1": "x"}), "Give its values()."),
        (lambda index: index.search_many(["x", None]), "Query 2 is None."),
        (lambda index: list(index.rank_many(iter([("1", "x")]))), "Query 1 is ('1', 'x')."),
        (lambda index: index.add(jobs=0), "jobs cannot be 0."),
        (lambda index: index.matrix(terms="mixed"), "terms='words'"),
        (lambda index: index.explain(within="a"), "within narrows a search."),
        (lambda index: index.remove("typo"), "Index.info()"),
        (lambda index: len(Index("nowhere")), "Index.add()"),
    ],
)
def test_python_errors_name_keywords(example, call, message):
    with pytest.raises(TfidfError) as caught:
        call(example)
    assert message in str(caught.value)
    assert " -" not in f" {caught.value}"
    assert caught.value.remedy
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_command_line_errors_name_options(example, tfidf):
    assert tfidf("search", "x", "-k", 0).err == "Error: -k cannot be 0. Give at least 1.\n"


def test_the_advice_for_an_outside_file_can_be_followed(example, tfidf, tmp_path):
    write_files(tmp_path, {"new": "đổi mật khẩu trong phần cài đặt".encode("utf-16-le")})
    for command in ("similar", "keywords"):
        assert "--encoding" in tfidf(command, "new.txt").err
        assert tfidf(command, "new.txt", "--encoding", "utf-16-le").status == 0
    write_files(tmp_path, {"old": savers.in_old_font("đổi mật khẩu phần cài đặt", "vni")})
    assert names(example.similar("old.txt"))[0] == "d1"


def test_options_are_obeyed(example):
    assert (example.count("quên mật khẩu"), example.count("quên mật khẩu", all=False)) == (1, 2)
    assert len(example.paths("quên mật khẩu", all=False)) == 2
    query = ["mật khẩu -quên"]
    assert [len(*example.search_many(query, plain=plain)) for plain in (True, False)] == [2, 1]


@pytest.mark.parametrize("blank", ["", "  "])
def test_an_empty_search_box_lists_what_passes(example, blank):
    assert len(example.search(blank, plain=True, where="type=txt")) == 3
    assert example.search(blank, plain=True) == []


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("search", {"query": "quên", "sort": ["size", "type"]}, "Give one field"),
        ("search", {"query": ["quên"]}, "Give it as a string"),
        ("search", {"query": "quên", "k": "3"}, "Give a whole number"),
        ("search", {"where": [{"type": "txt"}]}, "is not a test"),
        ("similar", {"doc": ["docs/d1.txt"]}, "is no id or path"),
    ],
)
def test_a_wrong_type_says_what_to_write(example, method, arguments, message):
    with pytest.raises(TfidfError, match=message):
        getattr(example, method)(**arguments)


@pytest.mark.parametrize("ranking", [["x", "docs/d1.txt"], {"docs/d1.txt": 1.5, "x": 2}])
def test_another_systems_run_may_be_a_dictionary(example, ranking):
    runs = example.evaluate({"q": "đổi"}, {"q": {"docs/d1.txt": 1}}, run={"q": ranking}).runs
    assert [run.measures["mrr"] for run in runs] == [1, 0.5]
