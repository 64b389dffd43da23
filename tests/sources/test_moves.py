"""An index keeps hold of its sources when it, or they, move."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.helpers import names, nfd, write_files, write_jsonl
from tfidf_cli import Index


def found(index, query="thuế"):
    return sorted((Path(hit.path).as_posix(), hit.stale) for hit in Index(index).search(query))


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_an_index_goes_with_its_folder(tmp_path, carry):
    Index(write_files(tmp_path / "old", {"docs/a": "thuế"}) / ".tfidf").add("old/docs")
    carry("old", "new", copy_function=shutil.copy)
    assert found("new/.tfidf") == [("new/docs/a.txt", None)]
    write_files(tmp_path, {"new/docs/a": "thuế đất"})
    assert Index("new/.tfidf").add().updated == 1


@pytest.mark.parametrize(("index", "moved"), [("a/proj/.tfidf", "proj"), ("a/.tfidf", ".tfidf")])
def test_a_source_that_is_still_in_place_is_kept(tmp_path, index, moved):
    write_files(tmp_path, {"a/data/x": "thuế nhà", "b/data/x": "thuế đất"})
    Index(index).add("a/data")
    shutil.move(f"a/{moved}", "b")
    index = "b" + index[1:]
    assert Index(index).add().unchanged == 1
    assert found(index) == [("a/data/x.txt", None)]


@pytest.mark.parametrize(
    ("text", "hit"), [("thuế một", ("b/data/x.txt", None)), ("thuế mật", ("a/data/x.txt", "gone"))]
)
def test_another_folder_is_adopted_only_if_it_is_the_same(tmp_path, text, hit):
    write_files(tmp_path, {"a/data/x": "thuế một", "b/data/x": text})
    Index("a/proj/.tfidf").add("a/data")
    shutil.move("a/proj", "b")
    shutil.rmtree("a")
    Index("b/proj/.tfidf").add()
    assert found("b/proj/.tfidf") == [hit]


def test_a_renamed_source_is_followed_with_its_settings(indexed):
    index = indexed(dict.fromkeys(["a", "b", "c.md", "sub/d"], "thuế"), exclude="*.md")
    index.remove("docs/b.txt")
    index.add("docs/sub", passages=True)
    os.rename("docs", "papers")
    assert "is now" in index.add("papers").notes[0]
    assert sorted(hit.id for hit in index.search("thuế")) == ["papers/a.txt", "papers/sub/d.txt#1"]


def test_a_renamed_collection_keeps_its_ids(tmp_path):
    index = Index("index")
    index.add(write_jsonl(tmp_path / "one.jsonl", [{"_id": "a", "text": "thuế"}]))
    os.rename("one.jsonl", "two.jsonl")
    index.add("two.jsonl")
    assert [(hit.id, hit.path) for hit in index.search("thuế")] == [("a", "two.jsonl")]


def test_a_missing_source_is_named_when_another_is_added(example, tmp_path):
    shutil.rmtree("docs")
    report = example.add(write_files(tmp_path / "other", {"d1": "thuế"}))
    assert (report.documents, "docs is missing" in report.notes[0]) == (4, True)


def test_what_is_removed_while_its_drive_is_away_stays_out(example):
    os.rename("docs", "away")
    example.remove("docs/d2.txt")
    os.rename("away", "docs")
    assert example.add().documents == 2


@pytest.mark.skipif(sys.platform != "linux", reason="Wine lets only administrators make links")
def test_remove_erases_a_file_that_opens_under_both_unicode_forms(indexed):
    index = indexed({nfd("bí mật"): "lương", "b": "x"})
    os.symlink(nfd("bí mật.txt"), "docs/bí mật.txt")  # as it does on macOS
    assert index.remove("docs/bí mật.txt").removed == 1
    index.add()
    assert index.search("lương") == []


def test_a_folder_typed_in_another_case_is_indexed_once(example, monkeypatch):
    if not os.path.exists("DOCS"):  # make this file system ignore case, as macOS's does
        for function in ("stat", "lstat", "scandir", "listdir"):
            monkeypatch.setattr(os, function, ignoring_case(getattr(os, function)))
    assert example.add("DOCS").documents == 3
    assert example.remove("DOCS/d2.txt").removed == 1
    assert names(example.search("mật khẩu")) == ["d1"]


def ignoring_case(function):
    return lambda path, **options: function(os.fspath(path).replace("DOCS", "docs"), **options)


def test_a_move_is_recorded_by_an_update_that_finds_no_change(tmp_path):
    Index(write_files(tmp_path / "old", {"docs/a": "thuế"}) / ".tfidf").add("old/docs")
    os.utime("old/docs/a.txt", (5, 5))
    Index("old/.tfidf").add()
    os.rename("old", "new")
    Index("new/.tfidf").add()
    os.rename("new/docs/a.txt", "new/docs/b.txt")
    Index("new/.tfidf").add()
    assert found("new/.tfidf") == [("new/docs/b.txt", None)]


@pytest.mark.skipif(sys.platform != "linux", reason="Wine lets only administrators make links")
def test_a_source_that_is_replaced_by_a_link_to_it_is_indexed_once(example):
    os.rename("docs", "disk")
    os.symlink("disk", "docs")
    assert example.add("docs").documents == 3
    assert example.remove("docs").documents == 0


def test_an_empty_path_is_not_the_current_folder(example, tfidf):
    assert (tfidf("remove", "").status, tfidf("index", "").status, len(example)) == (2, 2, 3)
