"""Builds on executors, and on a real Dask scheduler with two workers on loopback."""

import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.helpers import ROOT, SAMPLE, ranking, sample_texts, write_jsonl
from tfidf_cli import Index, TfidfError
from tfidf_cli.indexing import pool, remote

pytestmark = pytest.mark.slow

PATIENCE = 60


@pytest.fixture
def sources(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "WORTH_A_PROCESS", 1)
    table = write_jsonl(tmp_path / "c.jsonl", ({"text": text} for text in sample_texts()))
    return [shutil.copytree(SAMPLE / "help", tmp_path / "help"), table]


def assert_equals_a_local_build(index, sources):
    local = Index("local")
    local.add(sources)
    assert ranking(index.search("hoàn tiền mật khẩu", 99)) == ranking(
        local.search("hoàn tiền mật khẩu", 99)
    )
    assert index.info(check=True).segments > 1
    assert not list(index.path.glob("*.new"))


@pytest.mark.parametrize("kind", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_any_executor(sources, kind):
    with kind(2) as executor:
        Index("index").add(sources, executor=executor)
    assert_equals_a_local_build(Index("index"), sources)


@contextmanager
def started(*arguments, start_up=""):
    """`start_up` is code that the process runs first."""
    script = f"{start_up}\nfrom dask.__main__ import main; main()"
    command = [sys.executable, "-c", script, *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    with subprocess.Popen(
        command, stderr=subprocess.DEVNULL, env=os.environ | {"PYTHONPATH": str(ROOT)}
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def cluster(*start_ups):
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:
        stack.enter_context(
            started(
                "scheduler",
                "--port",
                "0",
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                "s.json",
            )
        )
        options = [
            "--scheduler-file",
            "s.json",
            "--nthreads",
            "1",
            "--no-nanny",
            "--local-directory",
            "scratch",
        ]
        workers = [
            stack.enter_context(started("worker", *options, start_up=code)) for code in start_ups
        ]
        with distributed.Client(
            scheduler_file="s.json", timeout=PATIENCE, set_as_default=False
        ) as client:
            client.wait_for_workers(len(workers), PATIENCE)
            address = client.scheduler.address
        yield address, workers


DIES_AT_WORK = """
import os
from tfidf_cli.indexing import inverter
inverter.write_arrays = lambda path, arrays: (path.write_bytes(b"half"), os._exit(9))
"""


def test_a_killed_worker_changes_nothing(sources, tfidf):
    with cluster("", DIES_AT_WORK) as (address, workers):
        status, _, err = tfidf("index", *sources, "--index", "index", "--scheduler", address)
        assert status == 0, err
        assert workers[1].wait(PATIENCE) == 9
    assert_equals_a_local_build(Index("index"), sources)


@pytest.mark.parametrize(
    ("start_up", "message"),
    [
        ("import tfidf_cli; tfidf_cli.__version__ = '9'", "It has tfidf 9"),
        ("import sys; sys.modules['tfidf_cli.indexing.remote'] = None", "It lacks this version"),
        (
            "import os; os.access = lambda path, mode: 'help' not in str(path)",
            "It cannot see",
        ),
    ],
)
def test_an_unfit_worker_is_named_first(sources, tfidf, start_up, message):
    with cluster("", start_up) as (address, _):
        status, _, err = tfidf("index", *sources, "--index", "index", "--scheduler", address)
    assert (status, Path("index").exists()) == (2, False)
    assert "The worker tcp://127.0.0.1:" in err
    assert message in err


def test_no_scheduler(sources, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(remote, "_PATIENCE", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for address in ("", f"tcp://127.0.0.1:{silent.getsockname()[1]}"):
            with pytest.raises(TfidfError, match="No Dask scheduler answers"):
                Index("index").add(sources, scheduler=address)


class Unstoppable(Executor):
    """Its first job fails. As on Dask, the others can be cancelled and still run later."""

    def __init__(self):
        self.jobs = []

    def submit(self, task):
        future = Future()
        if task.func is not remote.run_checked:
            future.set_result(task())
        elif not self.jobs:
            future.set_exception(RuntimeError("lost"))
        self.jobs += [task] * (task.func is remote.run_checked)
        return future


def test_a_task_that_outlives_a_failed_build_writes_nothing(example, sources):
    before, executor = sorted(os.listdir(example.path)), Unstoppable()
    with pytest.raises(TfidfError, match="lost"):
        example.add(sources, executor=executor, jobs=2)
    _, job = executor.jobs[-1].args  # it had passed its checks
    with pytest.raises(FileNotFoundError):
        job()
    assert sorted(os.listdir(example.path)) == before
