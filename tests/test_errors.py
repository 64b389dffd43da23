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
