"""One `Index` in a long-running program with many threads."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import COMMAND, names, ranking, sample_texts, write_files
from tfidf_cli import Index, TfidfError
from tfidf_cli.api import searching
from tfidf_cli.indexing import builder, transaction
from tfidf_cli.indexing.transaction import Transaction

PATIENCE = 30


@pytest.mark.parametrize("slow", ["search", "update"])
def test_a_slow_call_holds_up_no_search(example, monkeypatch, tmp_path, slow):
    started, released = threading.Event(), threading.Event()
    owner, name = (searching, "hits") if slow == "search" else (Transaction, "commit")
    real = getattr(owner, name)

    def stalling(*arguments):
        if threading.current_thread() is not threading.main_thread():
            started.set()
            assert released.wait(PATIENCE)
        return real(*arguments)

    monkeypatch.setattr(owner, name, stalling)
    with ThreadPoolExecutor(1) as other:
        stalled = (
            other.submit(example.add) if slow == "update" else other.submit(example.search, "mật")
        )
        assert started.wait(PATIENCE)
        assert names(example.search("quên")) == ["d2"]
        released.set()
        stalled.result()


def test_threads_get_the_same_hits(help_centre):
    queries = [" ".join(text.split()[3:9]) for text in sample_texts()] * 2
    expected = [ranking(help_centre.search(query, plain=True)) for query in queries]
    index = Index(help_centre.path)
    with ThreadPoolExecutor(6) as pool:
        assert (
            list(pool.map(lambda query: ranking(index.search(query, plain=True)), queries))
            == expected
        )


@pytest.mark.skipif(os.name == "nt", reason="an update must unmap the files there")
def test_a_commit_keeps_what_is_known_of_other_segments(example, tmp_path):
    with example._pool.lend() as before:
        pass
    example.add(write_files(tmp_path / "more", {"x": "quên"}))
    with example._pool.lend() as after:
        assert after.snapshot.parts[0].postings is before.snapshot.parts[0].postings
        assert after.analyzer is before.analyzer
    assert names(example.search("quên")) == ["x", "d2"]


def test_a_search_keeps_no_file_of_an_older_commit_mapped(tmp_path):
    index = Index(tmp_path / "index")
    index.add(write_files(tmp_path / "docs", {"long": "thuế đất\n" * 2000}))
    assert index.search("thuế")
    stored = weakref.ref(index._pool.snapshot().segments[0].file["text"])
    index.add(write_files(tmp_path / "docs", {"long": "thuế nhà\n" * 2000}))
    assert index.search("nhà")
    gc.collect()
    assert stored() is None


@pytest.mark.slow
def test_caches_stay_within_their_bound(help_centre):
    def search_for_new_words(start):
        for number in range(start, start + 40):
            index.search(" ".join(f"w{number}x{place}" for place in range(150)), exact=True)

    index = Index(help_centre.path, cache_mb=1)
    index.search("mật khẩu 1")
    tracemalloc.start()
    search_for_new_words(0)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    index.close()
    gc.collect()
    held -= tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 1 << 20


def test_read_only_writes_nothing(example):
    index, before = (
        pickle.loads(pickle.dumps(Index(example.path, read_only=True))),
        os.listdir(example.path),
    )
    assert index.similar("docs/d1.txt")
    with pytest.raises(TfidfError, match="read-only"):
        index.add()
    assert os.listdir(example.path) == before


@pytest.mark.skipif(os.name == "nt", reason="it has no such limit")
def test_many_segments_need_few_open_files(indexed, monkeypatch):
    monkeypatch.setattr(builder, "SEGMENT_BYTES", 1)
    monkeypatch.setattr(transaction, "_SMALL_SEGMENT", 0)
    assert indexed({f"f{at}": f"thuế {at}" for at in range(50)}).info().segments == 50
    command = ["sh", "-c", 'ulimit -n 32 && exec "$@"', "sh", *COMMAND, "search", "thuế", "--count"]
    assert subprocess.run(command, capture_output=True).stdout == b"50\n"


FORKING = """
import faulthandler, os, signal, threading
from tfidf_cli import Index, tokenize

index = Index("index")

def work(number):
    index.upsert({"id": number % 5, "text": f"mật khẩu {number} BHXH"})
    assert index.search(f"mat khau 1.500.{number % 900 + 100} BHXH")
    tokenize("mật khẩu")

def forever():
    for number in range(10**6):
        work(number)

threading.Thread(target=forever, daemon=True).start()
for number in range(20):
    threading.Event().wait(0.013)
    if not (child := os.fork()):
        faulthandler.register(signal.SIGALRM, chain=True)
        signal.alarm(30)
        work(number)
        os._exit(0)
    if os.waitpid(child, 0)[1]:
        os._exit(1)
os._exit(0)
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_child_forked_beside_a_busy_thread_works():
    assert subprocess.run([sys.executable, "-c", FORKING]).returncode == 0


def test_an_update_leaves_the_collector_of_its_host_on(tmp_path):
    states = []
    folder = write_files(tmp_path / "docs", {"a": "một"})
    Index("index").add(folder, progress=lambda done, total: states.append(gc.isenabled()))
    assert states == [True]
