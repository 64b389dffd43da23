import os
import queue
import shutil
import sys
import threading
import time
from pathlib import Path

import pytest
from filelock import FileLock

from tests.helpers import names, write_files, write_jsonl
from tfidf_cli import Index
from tfidf_cli.sources import freshness

pytestmark = pytest.mark.slow

PATIENCE = 30  # seconds before a test gives up


@pytest.fixture
def watching():
    stop, events, threads = threading.Event(), queue.Queue(), []

    def start(index):
        def watch():
            with Index(index.path) as watched:
                for report in watched.watch(stop=stop, on_error=events.put):
                    events.put(report)

        threads.append(threading.Thread(target=watch))
        threads[0].start()
        return lambda: events.get(timeout=PATIENCE)

    yield start
    stop.set()
    threads[0].join()


def test_saves_are_followed_and_the_lock_is_let_go(indexed, watching, tmp_path):
    index = indexed({"a": "một"})
    next_event = watching(index)
    for name in ("b", "new/c"):
        write_files(tmp_path / "docs", {name: "hai"})
        assert next_event().added == 1
    assert names(index.search("hai")) == ["b", "c"]
    with FileLock(index.path / "writer.lock", timeout=PATIENCE):
        pass


def test_a_folder_may_go_and_come_back(indexed, watching, tmp_path):
    index = indexed({"a": "một"})
    next_event = watching(index)
    write_files(tmp_path / "docs", {"b": "hai"})
    next_event()
    shutil.move(tmp_path / "docs", tmp_path / "away")
    assert "missing" in next_event().newly_skipped[0].reason
    assert len(index) == 2
    write_files(tmp_path / "away", {"c": "ba"}).rename(tmp_path / "docs")
    assert next_event().added == 1
    write_files(tmp_path / "docs", {"d": "bốn"})
    assert next_event().documents == 4


def test_a_broken_collection_does_not_end_it(watching, tmp_path):
    index = Index(".tfidf")
    index.add(path := write_jsonl(tmp_path / "c.jsonl", [{"text": "một"}]))
    next_event = watching(index)
    path.write_text("{")
    assert "line 1" in str(next_event())
    write_jsonl(path, [{"text": "một"}, {"text": "hai"}])
    assert next_event().documents == 2


def test_watch_names_its_extra(example, tfidf, monkeypatch):
    monkeypatch.setitem(sys.modules, "watchfiles", None)
    assert "pip install 'tfidf-cli[watch]'" in tfidf("index", "--watch").err


@pytest.mark.parametrize("change", [{"b": "mới"}, {"a": "mới"}, {"deep/er/b": "mới"}])
def test_an_empty_search_says_that_files_have_changed(
    indexed, tfidf, tmp_path, monkeypatch, change
):
    monkeypatch.setattr(Index.has_changed, "__defaults__", (PATIENCE,))
    indexed({"a": "cũ", "deep/er/a": "cũ"})
    write_files(tmp_path / "docs", {".hidden": "", "x.exe": ""})
    assert "changed" not in tfidf("search", "mới").err
    write_files(tmp_path / "docs", change)
    assert "Files have changed" in tfidf("search", "mới").err


def test_the_look_gives_up_on_a_drive_that_hangs(example, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(freshness, "_differs", lambda snapshot: released.wait(PATIENCE))
    assert example.has_changed(0.01) is None
    released.set()


def wait_for(index, word):
    deadline = time.monotonic() + PATIENCE
    while not index.count(word):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names and links")
@pytest.mark.parametrize("trouble", ["name", "loop"])
def test_watching_outlasts_what_the_watcher_cannot_see(indexed, watching, monkeypatch, trouble):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", str(trouble == "loop"))
    index = indexed({"a": "một"})
    next_event = watching(index)
    write_files(Path("docs"), {"b": "hai"})
    next_event()
    if trouble == "name":
        Path(os.fsdecode(b"docs/\xff.txt")).write_text("ba")
    else:
        os.symlink("..", "docs/loop")
        os.symlink("self", "docs/self")
    time.sleep(1)
    write_files(Path("docs"), {"c": "bốn"})
    wait_for(index, "bốn")


def test_polling_finds_the_second_save_of_one_second(indexed, watching, monkeypatch):
    monkeypatch.setenv("WATCHFILES_FORCE_POLLING", "1")
    index, second = indexed({"a": "một"}), (int(time.time()) + 100) * 10**9
    watching(index)
    time.sleep(2.5)
    for tenth, word in enumerate(["hai", "bốn"], 1):
        Path("next").write_text(word, "utf-8")
        os.utime("next", ns=(second, second + tenth * 10**8))
        folder_times = os.stat("docs").st_atime_ns, os.stat("docs").st_mtime_ns
        os.replace("next", "docs/a.txt")
        os.utime("docs", ns=folder_times)  # as a save in place leaves them
        wait_for(index, word)


def test_other_sources_are_followed_while_a_table_is_broken(indexed, watching, tmp_path):
    index = indexed({"a": "một"})
    index.add(path := write_jsonl(tmp_path / "c.jsonl", [{"id": 1, "text": "hai"}]))
    watching(index)
    write_jsonl(path, [{"id": 1, "text": "ba"}, {"id": 1, "text": "năm"}])
    write_files(tmp_path / "docs", {"b": "bốn"})
    wait_for(index, "bốn")
    assert index.get(1).text == "hai"
