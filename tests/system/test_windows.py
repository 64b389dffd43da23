"""What only Windows does."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.helpers import COMMAND, names, write_files, write_jsonl
from tfidf_cli import Index, TfidfError
from tfidf_cli.sources import walking

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="this is not Windows")
HIDDEN, SYSTEM, RECALL_ON_DATA_ACCESS = 0x2, 0x4, 0x400000


@on_windows
def test_hidden_and_system_files_are_left_out(tmp_path):
    from ctypes import windll

    files = ["a", "hidden", "system", "bin/b", "icon/c", "icon/desktop.ini"]
    docs = write_files(tmp_path / "docs", dict.fromkeys(files, "x"))
    marks = {"hidden.txt": HIDDEN, "system.txt": SYSTEM, "bin": HIDDEN | SYSTEM, "icon": SYSTEM}
    for name, attributes in marks.items():
        windll.kernel32.SetFileAttributesW(str(docs / name), attributes)
    index = Index("index")
    index.add(docs)
    assert sorted(names(index.search("x"))) == ["a", "c"]


def test_a_recycle_bin_is_left_out_on_any_system(indexed):
    assert names(indexed({"a": "x", "$RECYCLE.BIN/S-1/b": "x"}).search("x")) == ["a"]


def test_a_cloud_placeholder_is_not_downloaded_and_keeps_its_text(indexed, monkeypatch):
    index, stamp = indexed({"a": "thuế"}), walking.stamp
    placeholder = SimpleNamespace(st_file_attributes=RECALL_ON_DATA_ACCESS, st_ctime_ns=0)
    monkeypatch.setattr(walking, "stamp", lambda path, status: stamp(path, placeholder))
    write_files(index.path.parent / "docs", {"b": "thuế"})
    assert ["only in the cloud" in reason for _, reason in index.add().skipped] == [True, True]
    assert names(index.search("thuế")) == ["a"]


@on_windows
def test_a_file_that_another_program_has_open_keeps_its_text(example):
    import _winapi

    os.utime("docs/d2.txt", (5, 5))
    handle = _winapi.CreateFile("docs/d2.txt", _winapi.GENERIC_WRITE, 0, 0, 3, 0, 0)
    try:
        assert "earlier text is kept" in example.add().skipped[0].reason
    finally:
        _winapi.CloseHandle(handle)
    assert names(example.search("quên")) == ["d2"]


@on_windows
def test_wildcards_in_paths_are_expanded_and_those_in_queries_are_not(tmp_path):
    write_files(tmp_path / "[1]", {"a.md": "x", "b.md": "x", "c": "x"})
    assert b"2 added" in subprocess.check_output([*COMMAND, "index", "[1]/*.md"])
    assert b"a.md" in subprocess.check_output([*COMMAND, "search", "x", "--in", "*.md"])
    assert b"1 removed" in subprocess.check_output([*COMMAND, "remove", "[1]/a.*"])


@on_windows
def test_removed_text_that_another_reader_holds_is_reported_and_deleted_later(example):
    with Index(example.path) as reader:
        reader.search("quên")
        assert "Another program" in example.remove("docs/d2.txt").notes[-1]
    assert example.add().notes == []
    assert len(list(example.path.glob("*.documents"))) == 1


def test_a_failed_first_build_leaves_nothing(tmp_path):
    write_jsonl(tmp_path / "c.jsonl", [{"_id": 1, "text": "x"}] * 2)
    with pytest.raises(TfidfError, match="same id"):
        Index("index").add("c.jsonl")
    assert not os.path.exists("index")
