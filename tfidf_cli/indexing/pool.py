"""Shares inputs out among processes, when there is enough work to pay for them."""

from collections.abc import Callable, MutableSequence
from functools import partial
from itertools import accumulate, groupby
from typing import TYPE_CHECKING

from tfidf_cli.indexing.builder import SEGMENT_BYTES
from tfidf_cli.indexing.jobs import FileInput, Input, Outcome, Workspace, run_job
from tfidf_cli.store.file_names import new_name, spare_name

if TYPE_CHECKING:
    from tfidf_cli.indexing.remote import Cluster

type Progress = Callable[[int, int], None]  # work done, and work in all

WORTH_A_PROCESS = 2 << 20
_SOURCES_CHECKED = 100  # sources of which a worker must see a file

_counters: MutableSequence[int]  # in a worker: each job's work done


def run_jobs(
    inputs: list[Input],
    workspace: Workspace,
    processes: int,
    progress: Progress,
    cluster: Cluster | None,
) -> list[Outcome]:
    total = sum(job_input.effort for job_input in inputs)
    processes = min(cluster.slots if cluster else processes, total // WORTH_A_PROCESS, len(inputs))
    jobs = _share(inputs, total, max(processes, 1))
    if cluster:
        return _run_on_cluster(jobs, workspace, cluster, lambda done: progress(done, total))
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
    starts = accumulate((job_input.effort for job_input in inputs), initial=0)
    placed = zip((start * count // max(total, 1) for start in starts), inputs, strict=False)
    return [
        [job_input for _, job_input in job] for _, job in groupby(placed, key=lambda pair: pair[0])
    ]


def _run_on_cluster(
    jobs: list[list[Input]], workspace: Workspace, cluster: Cluster, done: Callable[[int], None]
) -> list[Outcome]:
    """Check that workers see the index and a file of some sources, and run the jobs there.

    Each job writes its segment's files into a temporary folder, from which they are moved in.
    """
    from tfidf_cli.indexing.remote import checked_needs, results

    files = (file for job in jobs for file in job if isinstance(file, FileInput) and file.path)
    path_by_source = {file.source.name: file.path for file in files}
    needs = checked_needs(
        cluster, workspace.folder, list(path_by_source.values())[:_SOURCES_CHECKED]
    )
    # A task may outlive a failed build and its lock. The folder that it writes to is then gone.
    (output := workspace.folder / new_name("new")).mkdir(mode=0o700)
    outcomes, effort, apart = {}, 0, workspace._replace(output=output)
    for place, outcome in results(cluster, needs, (partial(run_job, job, apart) for job in jobs)):
        outcomes[place] = outcome
        done(effort := effort + sum(job_input.effort for job_input in jobs[place]))
    for names in (names for outcome in outcomes.values() for names in outcome.segments):
        for name in (names.documents, spare_name(names.documents), *names.derived):
            (output / name).rename(workspace.folder / name)
    return [outcomes[place] for place in range(len(jobs))]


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
