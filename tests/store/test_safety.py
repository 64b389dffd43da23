"""No failure loses or garbles an index, and deleted text is gone."""

import contextlib
import errno
import itertools
import os
import random
import re
import shutil
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.helpers import names, ranking, sample_texts, write_files
from tfidf_cli import Index, TfidfError
from tfidf_cli.analysis import analyzer
from tfidf_cli.errors import BusyError, DamagedIndexError, StalePostingsError
from tfidf_cli.indexing import transaction
from tfidf_cli.search.pool import SearcherPool
from tfidf_cli.search.searcher import Searcher
from tfidf_cli.store import arrayfile, writer

pytestmark = pytest.mark.slow

on_posix = pytest.mark.skipif(os.name != "posix", reason="Windows lacks fork and POSIX modes")
SECRET = "tuyetmatqz"


def state(path=".tfidf"):
    return [ranking(Index(path).search("mật khẩu mới", scheme=name)) for name in ("bm25", "tfidf")]


def data_files(folder=".tfidf"):
    return sorted(
        path.name for path in Path(folder).iterdir() if path.suffix not in (".cache", ".lock")
    )


@pytest.fixture
def pending(example, tmp_path):
    """An index with an update to do. Returns its state before and after."""
    shutil.copytree(".tfidf", "before")
    old = state()
    write_files(tmp_path / "docs", {"d1": "mật khẩu mới", "d4": "mới"})
    Index("fresh").add("docs")
    return old, state("fresh")


def restore():
    shutil.rmtree(".tfidf")
    shutil.copytree("before", ".tfidf")


def assert_recovers(new):
    index = Index(".tfidf")
    index.add()
    assert state() == new
    assert len(data_files()) == 7 + 4 * index.info(check=True).segments


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failure_at_each_write(pending, monkeypatch, failure):
    for fail_at in itertools.count():
        restore()
        steps = itertools.count()

        def failing(real, steps=steps, fail_at=fail_at):
            def step(*arguments, **options):
                if "docs" not in Path(str(arguments[0])).parts and next(steps) == fail_at:
                    raise failure
                return real(*arguments, **options)

            return step

        with monkeypatch.context() as patch, contextlib.suppress(type(failure)):
            for name in ("open", "fsync", "replace", "unlink"):
                patch.setattr(os, name, failing(getattr(os, name)))
            Index(".tfidf").add()
        assert state() in pending
        assert_recovers(pending[1])
        if next(steps) <= fail_at:
            break
    assert fail_at > 15


_KILLED = """
import os, sys, time
from tfidf_cli import Index
from tfidf_cli.search.pool import SearcherPool
from tfidf_cli.search.searcher import Searcher
from tfidf_cli.indexing import pool, update
import tfidf_cli.store.writer, tfidf_cli.system.workers
pool.WORTH_A_PROCESS = 1
for line in sys.stdin:
    ended, held = os.pipe()
    if not (child := os.fork()):
        Index(".tfidf").add(jobs=2)
        os._exit(0)
    started = time.perf_counter()
    if float(line):
        time.sleep(float(line))
        os.kill(child, 9)
    os.waitpid(child, 0)
    os.close(held)
    os.read(ended, 1)  # a worker may outlive it by a moment, and still write a file
    os.close(ended)
    print(time.perf_counter() - started, flush=True)
"""


@on_posix
def test_a_hundred_kills(pending):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _KILLED], **pipes) as killer:

        def update(kill_after):
            restore()
            print(kill_after, file=killer.stdin, flush=True)
            return float(killer.stdout.readline())

        whole, moments = update(0), random.Random(0)
        for _ in range(100):
            update(moments.uniform(1e-4, whole))
            assert state() in pending
            assert_recovers(pending[1])


@pytest.mark.parametrize("method", ["spawn", "forkserver"][: 1 + (os.name == "posix")])
def test_workers_start_in_every_way(pending, method):
    script = (
        f"import multiprocessing; multiprocessing.set_start_method('{method}');"
        "from tfidf_cli import Index; from tfidf_cli.indexing import pool;"
        "pool.WORTH_A_PROCESS = 1; index = Index('.tfidf'); index.add(jobs=2);"
        "assert len(list(index.rank_many(['mới'] * 700, jobs=2))) == 700"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
    assert state() == pending[1]


def die(*arguments):
    os._exit(1)


def test_a_dead_worker(pending, monkeypatch):
    monkeypatch.setattr("tfidf_cli.indexing.pool.WORTH_A_PROCESS", 1)
    monkeypatch.setattr("tfidf_cli.indexing.pool._work", die)
    with pytest.raises(TfidfError, match="worker process died"):
        Index(".tfidf").add(jobs=2)
    assert state() == pending[0]


def flip(path):
    data = bytearray(path.read_bytes())
    data[3] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize(
    "harm", [Path.unlink, flip, lambda p: os.truncate(p, 0), lambda p: os.truncate(p, 99)]
)
def test_any_one_file_may_be_lost_even_with_the_sources_gone(indexed, tfidf, harm):
    indexed({"a": "mật khẩu mới", "b": "mật", "c.md": "mật", SECRET: "mật khẩu"}, exclude="*.md")
    Index(".tfidf").remove(f"docs/{SECRET}.txt")
    os.rename("docs", "away")
    good, sources = state(), Index(".tfidf").info().sources
    shutil.copytree(".tfidf", "before")
    for name in data_files():
        restore()
        path = Path(".tfidf", name)
        holds_data = path.stat().st_size > 99
        (harm if holds_data else Path.unlink)(path)
        status, _, err = tfidf("info", "--check")
        assert (status, "--repair" in err) == ((2, True) if holds_data else (0, False)), name
        assert tfidf("index", "--repair").status == 0
        assert_recovers(good)
        assert Index(".tfidf").info().sources == sources
    os.rename("away", "docs")
    assert_recovers(good)


@pytest.mark.parametrize("kind", ["documents", "files"])
def test_with_both_copies_lost_the_sources_are_read_again(example, tfidf, kind):
    good = state()
    (path,) = Path(".tfidf").glob(f"*.{kind}")
    path.unlink()
    path.with_suffix(".spare").unlink()
    assert_recovers(good)


def test_with_both_catalogs_lost_nothing_is_overwritten(example, tfidf):
    for name in ("catalog.json", "catalog.spare"):
        os.truncate(Path(".tfidf", name), 0)
    before = data_files()
    assert "Delete that folder" in tfidf("index", "docs", "--repair").err
    assert data_files() == before


def test_every_file_is_on_disk_before_a_catalog_names_it(pending, monkeypatch):
    synced, renamed, replace = set(), [], os.replace

    def checked_replace(old, new):
        if Path(new).stem == "catalog":
            named = re.findall(r"[0-9a-f]{16}\.[a-z]+", Path(old).read_text())
            files = [old, *(Path("new", name) for name in named)]
            assert {os.stat(file).st_ino for file in files} <= synced
            renamed.append(Path(new).name)
        replace(old, new)

    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(os, "replace", checked_replace)
    Index("new").add("docs")
    assert renamed == ["catalog.spare", "catalog.json"] * 2


def test_a_drive_that_cannot_sync_a_folder(pending, monkeypatch):
    def sync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", sync)
    assert_recovers(pending[1])


def overwrite(path, data):
    with path.open("r+b") as file:  # Windows will not truncate a file that is mapped
        file.write(data)


def test_no_flipped_bit_gives_a_wrong_answer(indexed, monkeypatch):
    monkeypatch.setattr(arrayfile, "_BLOCK", 64)
    monkeypatch.setattr(arrayfile, "_WHOLE_PER_RANGE", 0)
    monkeypatch.setattr(arrayfile, "_WHOLE_PER_ROW", 0)
    indexed({f"{at}.md": text for at, text in enumerate(sample_texts()[:5])})
    query, places, noticed = "đơn hàng bao hanh", random.Random(0), 0
    good = Index(".tfidf").search(query)
    for path in Path(".tfidf").glob("*.[dpf]*s"):
        sound = path.read_bytes()
        for place in places.sample(range(len(sound)), 120):
            overwrite(path, sound[:place] + bytes([sound[place] ^ 0x41]) + sound[place + 1 :])
            try:
                assert Index(".tfidf").search(query) == good
            except DamagedIndexError:
                noticed += 1
        overwrite(path, sound)
    assert noticed > 50


def test_a_damaged_cache_is_recomputed(example):
    good = state()
    for path in Path(".tfidf").glob("*.cache"):
        flip(path)
    assert state() == good


def test_outdated_postings_are_rebuilt_without_the_sources(example, monkeypatch):
    good = state()
    shutil.rmtree("docs")
    monkeypatch.setattr(analyzer, "VERSION", analyzer.VERSION + 1)
    with pytest.raises(StalePostingsError, match=r"Index.add\(\)"):
        state()
    assert_recovers(good)


def test_searches_work_during_updates(pending, tmp_path):
    def keep_updating():
        for number in range(25):
            write_files(tmp_path / "docs", {"d3": f"bật xác thực hai lớp{number}"})
            Index(".tfidf").add()

    with ThreadPoolExecutor(1) as thread:
        updates = thread.submit(keep_updating)
        while not updates.done():
            assert ranking(Index(".tfidf").search("mật khẩu mới")) in (pending[0][0], pending[1][0])
    updates.result()
    assert names(Index(".tfidf").search("lớp24")) == ["d3"]


def test_a_second_writer_is_told(example, monkeypatch):
    monkeypatch.setattr(writer, "LOCK_WAIT_SECONDS", 0.05)
    told = []
    with writer.writing(example.path, told.append), pytest.raises(BusyError):
        example.add(on_wait=told.append)
    assert "Waiting" in told[0]


def test_a_read_only_index_works(example, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    before = sorted(os.listdir(".tfidf"))
    with monkeypatch.context() as patch:
        patch.setattr(arrayfile, "write_private", refuse)
        assert names(example.similar("docs/d1.txt")) == ["d2"]
    assert sorted(os.listdir(".tfidf")) == before


def test_other_files_are_never_touched(example, tmp_path):
    write_files(tmp_path, {"mine/catalog.json": "{}", ".tfidf/notes.txt": "x", "docs/d1": "mới"})
    with pytest.raises(TfidfError, match="not an index"):
        Index("mine").add("docs")
    example.add()
    assert os.listdir("mine") == ["catalog.json"]
    assert Path(".tfidf/notes.txt").exists()


@pytest.mark.parametrize("name", ["tfidf-index/notes.txt", "tfidf-index"])
def test_only_a_real_index_counts_as_one(example, tmp_path, name):
    path = tmp_path / "docs" / name
    path.parent.mkdir(exist_ok=True)
    path.touch()
    assert example.add().removed == 0
    before = sorted(os.listdir("docs"))
    with pytest.raises(TfidfError, match="not an index"):
        Index("docs").add("docs")
    assert sorted(os.listdir("docs")) == before


@on_posix
def test_only_the_owner_can_read_it(example):
    state()
    assert not any(
        stat.S_IMODE(p.stat().st_mode) & 0o77 for p in [example.path, *example.path.iterdir()]
    )
    assert (example.path / ".gitignore").read_text() == "*\n"


def traces(pattern):
    return [path for path in Path(".tfidf").glob(pattern) if SECRET.encode() in path.read_bytes()]


@pytest.mark.parametrize("way", ["small", "repair", "a day later"])
def test_the_terms_of_edited_text_leave_the_postings(indexed, monkeypatch, way):
    indexed({"edited": SECRET} | dict.fromkeys("abcdef", "một hai"))
    if way == "small":
        monkeypatch.setattr(transaction, "_QUICK_TO_REBUILD", 1000)
    index = indexed({"edited": "ba"})
    assert len(traces("*")) == (way != "small")
    if way == "a day later":
        tomorrow = time.time() + 24 * 60 * 60
        monkeypatch.setattr(time, "time", lambda: tomorrow)
    index.add(repair=way == "repair")
    assert traces("*") == []


def test_deleted_text_leaves_the_token_stream(indexed):
    index = indexed({"x": "mèo đen 987654321"} | dict.fromkeys("abcdef", "một hai"))
    os.remove("docs/x.txt")
    index.add()
    searcher = Searcher(SearcherPool(index.path).snapshot())
    assert searcher.snapshot.max_doc == 7
    streams = searcher.streams.read((~searcher.snapshot.live).nonzero()[0])
    assert len(streams.tokens) > 3
    assert not streams.tokens.any()
    assert not streams.signatures.any()
    assert len(list(index.path.glob("*.stream"))) == 1
    assert index.count('"một hai"') == 6


@pytest.mark.parametrize("is_deleted_first", [False, True])
def test_deleted_text_is_gone(indexed, is_deleted_first):
    index = indexed({SECRET: SECRET} | dict.fromkeys("abcdef", "một hai"))
    assert traces("*.documents")
    if is_deleted_first:
        os.remove(f"docs/{SECRET}.txt")
        index.add()
        assert not traces("*.documents") + traces("*.files") + traces("*.spare")
        shown = [
            index.suggest(SECRET[:-1]),
            index.explain(),
            index.keywords(),
            index.matrix().vocabulary,
        ]
        assert SECRET not in repr(shown)
    index.remove(f"docs/{SECRET}.txt")
    assert [path.stem for path in traces("*")] == ["catalog"] * 2 * (not is_deleted_first)


def test_a_commit_empties_the_drives_cache_where_fsync_does_not(example, monkeypatch):
    fcntl, steps, replace = pytest.importorskip("fcntl"), [], os.replace

    def noted_replace(source, target):
        steps.append(Path(target).name)
        replace(source, target)

    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: steps.append(command))
    monkeypatch.setattr(os, "replace", noted_replace)
    example.upsert("mới")
    assert steps[-3:] == [51, "catalog.json", 51]
