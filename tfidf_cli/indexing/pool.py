"""Shares inputs out among processes, when there is enough work to pay for them."""

from collections.abc import Callable, MutableSequence
from itertools import accumulate, groupby
from typing import TypeAlias

from tfidf_cli.indexing.builder import SEGMENT_BYTES
from tfidf_cli.indexing.jobs import Input, Outcome, Workspace, run_job

Progress: TypeAlias = Callable[[int, int], None]  # work done, and work in all

WORTH_A_PROCESS = 2 << 20

_counters: MutableSequence[int]  # in a worker: each job's work done


def run_jobs(
    inputs: list[Input], workspace: Workspace, processes: int, progress: Progress
) -> list[Outcome]:
    total = sum(item.effort for item in inputs)
    processes = min(processes, total // WORTH_A_PROCESS, len(inputs))
    jobs = _share(inputs, total, max(processes, 1))
    if processes > 1:
        return _run_in_workers(jobs, workspace, processes, lambda done: progress(done, total))
    done = 0

    def advance(effort: int) -> None:
        nonlocal done
        done += effort
        progress(done, total)

    return [run_job(job, workspace, advance) for job in jobs]


def _share(inputs: list[Input], total: int, processes: int) -> list[list[Input]]:
    """Equal jobs of at most a segment each, and the same number for every process."""
    count = processes * -(-total // (SEGMENT_BYTES * processes * 49 // 50))
    starts = accumulate((item.effort for item in inputs), initial=0)
    placed = zip((start * count // max(total, 1) for start in starts), inputs, strict=False)
    return [[item for _, item in job] for _, job in groupby(placed, key=lambda pair: pair[0])]


def _run_in_workers(
    jobs: list[list[Input]], workspace: Workspace, processes: int, done: Callable[[int], None]
) -> list[Outcome]:
    from concurrent.futures import FIRST_EXCEPTION, wait
    from multiprocessing import RawArray

    from tfidf_cli.system.workers import process_pool

    counters = RawArray("q", len(jobs))
    with process_pool(processes, _share_counters, counters) as pool:
        futures = [pool.submit(_work, at, job, workspace) for at, job in enumerate(jobs)]
        pending = set(futures)
        while pending:
            finished, pending = wait(pending, 0.1, FIRST_EXCEPTION)
            for future in finished:
                future.result()
            done(sum(counters))
        return [future.result() for future in futures]


def _share_counters(counters: MutableSequence[int]) -> None:
    global _counters
    _counters = counters


def _work(number: int, job: list[Input], workspace: Workspace) -> Outcome:
    def advance(effort: int) -> None:
        _counters[number] += effort

    return run_job(job, workspace, advance)
