"""One file never ends a build, whatever its reader does."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from tests import savers
from tests.helpers import COMMAND, names, write_files
from tfidf_cli import Index, limits
from tfidf_cli.indexing import jobs, pool

pytestmark = pytest.mark.slow

# Stands in for the Markdown parser, and does what a document tells it to.
PARSER = """
import ctypes, os, pathlib, re, time

class Panic(BaseException):
    pass

def markdown_to_html_with_extensions(text, *options):
    exec(text.partition("!")[2])
    return text
"""
OPTIONS = "class Options: CMARK_OPT_SOURCEPOS = CMARK_OPT_UNSAFE = CMARK_OPT_FOOTNOTES = 0"
HANG = "pathlib.Path('started').write_text(str(os.getpid())); re.match('(a+)+b', 'a' * 99)"


@pytest.fixture
def obedient(tmp_path, monkeypatch):
    site = write_files(tmp_path / "site", {"cmarkgfm/__init__.py": PARSER})
    write_files(site, {"cmarkgfm/cmark.py": OPTIONS})
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setattr(pool, "WORTH_A_PROCESS", 1)


def around(code):
    return {"a.md": "thuế", "b.md": f"thuế!{code}", "c.md": "thuế", "d": "thuế"}


@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("os._exit(139)", "crashed"),
        ("raise Panic('index out of bounds')", "index out of bounds"),
        ("import a_missing_library", "cannot be loaded"),
        ("bytearray(1 << 60)", "not enough memory"),
        ("os.write(1, b'noise'); 1 / 0", "division by zero"),
    ],
)
def test_a_reader_that_fails(obedient, indexed, processes, code, cause):
    index = indexed(around(code), jobs=processes)
    ((path, reason),) = index.info().skipped
    assert (Path(path).name, cause in reason) == ("b.md", True)
    assert names(index.search("thuế")) == ["a", "c", "d"]


@pytest.mark.parametrize(
    ("limit", "value", "code", "cause"),
    [
        ("FILE_SECONDS", 3, HANG, "limit of 3 seconds"),
        ("FILE_MEMORY", 150 * limits.MB, "x = b'x' * (200 << 20); time.sleep(99)", "of 150 MB"),
    ],
    ids=["time", "memory"],
)
def test_a_reader_past_a_limit(obedient, indexed, monkeypatch, limit, value, code, cause):
    monkeypatch.setattr(limits, limit, value)
    index = indexed(around(code))
    assert cause in index.info().skipped[0].reason
    assert names(index.search("thuế")) == ["a", "c", "d"]


def test_a_failure_of_the_machine_is_tried_again(obedient, indexed, tmp_path):
    index = indexed(around("import installed_later"))
    write_files(tmp_path / "site", {"installed_later.py": ""})
    assert (index.add().added, index.info().skipped) == (1, [])


@pytest.mark.parametrize("limit", ["LONG_DOCUMENT", "_LARGE_FILE"])
def test_a_large_file_is_analysed_apart(indexed, monkeypatch, limit):
    files = {"a": "thuế", "b": "thuế đất\n\nnhà " * 9, "c": "đất"}
    together = indexed(files, passages=True).search("thuế đất")
    monkeypatch.setattr(jobs, limit, 20)
    apart = Index("apart")
    apart.add("docs", passages=True)
    assert (apart.info().segments, apart.search("thuế đất")) == (2, together)


@pytest.mark.skipif(os.name != "posix", reason="Wine cannot send Ctrl-C to one process")
@pytest.mark.parametrize("processes", ["1", "2"])
def test_ctrl_c_ends_a_build_whose_reader_hangs(obedient, example, tmp_path, processes):
    write_files(tmp_path / "docs", {"a.md": f"!{HANG}", "b": "x " * 3_000_000})
    command = [*COMMAND, "index", "--jobs", processes]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while not (os.path.exists("started") and (pid := Path("started").read_text())):
            assert process.poll() is None
            time.sleep(0.01)
        helper = psutil.Process(int(pid))
        for _ in range(5):
            process.send_signal(signal.SIGINT)
            time.sleep(0.005)
        assert process.communicate(timeout=limits.FILE_SECONDS / 2) == (b"", b"")
    # Python ends by the signal if it struck inside an `eval`. A shell shows that as 130 too.
    assert process.returncode in (130, -signal.SIGINT)
    assert len(example) == 3
    assert not helper.is_running() or helper.status() == psutil.STATUS_ZOMBIE


def test_a_script_needs_no_main_guard(tmp_path):
    script = (
        "import multiprocessing; multiprocessing.set_start_method('spawn');"
        "from tfidf_cli import Index; print(Index('index').add('docs').added)"
    )
    files = {"app/run.py": script, "docs/a.md": "thuế", "pickle.py": "raise SystemExit"}
    write_files(tmp_path, files)
    assert subprocess.check_output([sys.executable, "app/run.py"]).split() == [b"1"]


def test_an_embedding_program_is_not_started_again(indexed, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/usr/bin/uwsgi")
    assert names(indexed({"a.md": "thuế"}).search("thuế")) == ["a"]


def test_threads_may_read_pdfs_at_once(tmp_path):
    pdf = savers.as_pdf(["page of words " * 200] * 10)
    write_files(tmp_path / "docs", {f"{number}.pdf": pdf for number in range(40)})
    with ThreadPoolExecutor(4) as threads:
        reports = threads.map(lambda name: Index(name).add("docs"), "abcd")
    assert [report.added for report in reports] == [40] * 4
