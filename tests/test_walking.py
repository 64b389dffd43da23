"""Which files are indexed, and under which ids."""

import os
import shutil
import sys

import pytest

from tests.helpers import nfd, write_files, write_jsonl
from tfidf_cli import Index, TfidfError

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and pipes")


def ids(index):
    return sorted(hit.id for hit in index.search("x", k=99))


def test_ignore_rules(tmp_path):
    files = dict.fromkeys(
        ["a", "b.md", "keep.md", ".h.txt", "~$w.docx", "out/c", "sub/d", "sub/e", "p.png"], "x"
    )
    rules = {".gitignore": "\ufeff*.md\r\n!keep.md\r\nout/\r\n", "sub/.gitignore": "/d.txt\n\\"}
    index = Index(write_files(tmp_path / "docs", files | rules) / "index")
    report = index.add("docs")
    assert ids(index) == ["docs/a.txt", "docs/keep.md", "docs/sub/e.txt"]
    assert (report.ignored, report.unsupported) == (5, {".png": 1})
    index.add("docs", no_ignore=True, include="*.TXT", exclude="sub")
    index.add()
    assert ids(index) == ["docs/a.txt", "docs/out/c.txt"]


def test_a_repositorys_ignore_file_applies_below_it(tmp_path):
    write_files(tmp_path, {".git/x.y": "", ".gitignore": "b.txt", "docs/a": "x", "docs/b": "x"})
    assert Index("index").add("docs").documents == 1


@on_linux
def test_links_pipes_and_odd_names(tmp_path):
    docs = write_files(
        tmp_path / "docs", {nfd("thuế"): "x", nfd("đá"): "x", "đá": "x", "b\udcff": "x"}
    )
    write_files(tmp_path, {"outside/secret": "x"})
    (docs / "link").symlink_to(tmp_path / "outside")
    (docs / "link.txt").symlink_to(tmp_path / "outside" / "secret.txt")
    os.mkfifo(docs / "pipe.txt")
    index = Index("index")
    assert index.add(docs).ignored == 3
    assert set(ids(index)) == {f"docs/{name}.txt" for name in ("thuế", "đá", nfd("đá"), "b\\xff")}
    assert all(os.path.isfile(hit.path) for hit in index.search("x"))
    with pytest.raises(TfidfError, match="not a regular file"):
        index.add(docs / "pipe.txt")


def test_two_folders_with_one_name(tmp_path):
    write_files(tmp_path, {"p/docs/a": "x", "q/docs/a": "x"})
    index = Index("index")
    assert "q:docs" in index.add("p/docs", "q/docs").notes[0]
    assert ids(index) == ["docs/a.txt", "q:docs/a.txt"]


def test_two_collections_with_the_same_ids(tmp_path):
    index = Index("index")
    index.add(write_jsonl(tmp_path / "one.jsonl", [{"_id": "a", "text": "x"}]))
    report = index.add(write_jsonl(tmp_path / "two.jsonl", [{"_id": "a", "text": "x"}]))
    assert "'two:'" in report.notes[0]
    assert (report.added, ids(index)) == (1, ["a", "two:a"])


@pytest.mark.parametrize(
    "order", [["docs", "docs/sub"], ["docs/sub", "docs"], ["docs", "docs/sub/b.txt"]]
)
def test_a_path_inside_another_is_indexed_once(tmp_path, order):
    write_files(tmp_path, {"docs/a": "x", "docs/sub/b": "x"})
    index = Index("index")
    for path in order:
        index.add(path)
    assert ids(index) == ["docs/a.txt", "docs/sub/b.txt"]
    assert [source.name for source in index.info().sources] == ["docs"]
    shutil.rmtree("docs/sub")
    assert index.add().removed == 1


def test_a_path_inside_another_may_have_its_own_settings(indexed):
    index = indexed({"a": "x\n\nx", "sub/b": "x\n\nx"})
    index.add("docs/sub", passages=True)
    index.add("docs")
    assert ids(index) == ["docs/a.txt", "docs/sub/b.txt#1", "docs/sub/b.txt#3"]
    shutil.rmtree("docs/sub")
    assert index.add().removed == 2


def test_a_named_folder_adds_what_the_outer_one_leaves_out(indexed):
    index = indexed({"sub/a.md": "x", "sub/b": "x", "c": "x"}, include="*.md")
    index.add("docs/sub")
    assert ids(index) == ["docs/sub/a.md", "docs/sub/b.txt"]
