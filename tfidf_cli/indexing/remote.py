"""Work on an executor that the user brings, whose workers may be other machines."""

import os
import pickle
import platform
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tfidf_cli import __version__
from tfidf_cli.analysis import analyzer
from tfidf_cli.errors import ClusterError, Option, TfidfError, require
from tfidf_cli.sources.freshness import within
from tfidf_cli.store.arrayfile import write_private
from tfidf_cli.store.catalog import FORMAT
from tfidf_cli.store.file_names import new_name
from tfidf_cli.store.file_table import READERS_VERSION

_PATIENCE = 15  # seconds for a scheduler to answer, and then for it to have a worker


class Cluster(NamedTuple):
    executor: Executor
    slots: int  # how many tasks it runs at once
    # Calls a function on every worker, and gives each one's result or error by its name.
    on_each: Callable[[Callable[[], Any]], Mapping[str, Any]]


class Needs(NamedTuple):
    """What a worker must have in common with the process that builds."""

    version: str
    token: Path  # a new file in the index
    paths: Sequence[str]  # some of the files to read

    def check(self) -> None:
        if (installed := version()) != self.version:
            raise ClusterError(
                f"It has tfidf {installed}, and this is {self.version}.",
                "Install the same version on it.",
            )
        for path in (str(self.token), *self.paths):
            if not os.access(path, os.R_OK):
                name = self.token.parent if path == str(self.token) else path
                raise ClusterError(
                    f"It cannot see {name}.",
                    "Share that with it, at the same path and as the same user.",
                )
        if not os.access(self.token.parent, os.W_OK):
            raise ClusterError(
                f"It may not write to {self.token.parent}.", "Mount that writable on it."
            )


class _CheckOnArrival:
    def __init__(self, needs: Needs) -> None:
        self._needs = needs

    def __reduce__(self) -> tuple[object, ...]:
        return Needs.check, (self._needs,)


def version() -> str:
    return f"{__version__} (formats {FORMAT}.{analyzer.VERSION}.{READERS_VERSION})"


def cluster_of(executor: Executor, slots: int) -> Cluster:
    """Wrap an executor. It cannot address its workers, so only one is checked beforehand."""

    def on_one(function: Callable[[], Any]) -> dict[str, Any]:
        future = executor.submit(function)
        return {"of the executor": future.exception() or future.result()}

    return Cluster(executor, max(slots, getattr(executor, "_max_workers", 1)), on_one)


@contextmanager
def dask_cluster(address: str) -> Iterator[Cluster]:
    distributed = require("distributed", "dask")
    try:
        if not address:  # Dask would start a cluster of its own
            raise ValueError(address)
        # Its own limit does not cover a port that is open, but silent.
        client = within(
            _PATIENCE + 1,
            partial(distributed.Client, address, timeout=_PATIENCE, set_as_default=False),
        )
    except OSError, ValueError:
        option = Option("scheduler")
        raise ClusterError(
            f"No Dask scheduler answers at '{address}'.",
            ["Start 'dask scheduler', and give ", option, " the address that it prints."],
        ) from None
    with closing(client):
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise ClusterError(
                f"The scheduler at {address} has no workers.", f"Run 'dask worker {address}'."
            ) from None
        slots = sum(client.nthreads().values())
        yield Cluster(
            client.get_executor(pure=False), slots, partial(client.run, on_error="return")
        )


def checked_needs(cluster: Cluster, folder: Path, paths: Sequence[str]) -> Needs:
    """What workers need, checked on each before work starts. The error names all the unfit."""
    write_private(token := folder / new_name("new"), [], durable=False)
    needs = Needs(version(), token, [path for path in paths if os.access(path, os.R_OK)])
    # Unpickled inside the call, so that a worker that lacks this module fails there, and is named.
    answers = cluster.on_each(partial(pickle.loads, pickle.dumps(_CheckOnArrival(needs))))
    if unfit := {name: answer for name, answer in answers.items() if answer is not None}:
        first = next(iter(unfit.values()))
        if not isinstance(first, ClusterError):
            first = ClusterError(
                f"It lacks this version of tfidf ({first}).", "Install the same version on it."
            )
        name, *rest = unfit
        others = f" {len(rest)} more are unfit: {', '.join(rest)}." if rest else ""
        raise ClusterError(f"The worker {name} cannot build. {first.cause}{others}", first.remedy)
    return needs


def run_checked[Result](needs: Needs, task: Callable[[], Result]) -> Result:
    """Check this worker and run a task. It may have joined after the others were checked."""
    try:
        needs.check()
    except ClusterError as error:
        raise ClusterError(
            f"The worker on {platform.node()} cannot build. {error.cause}", error.remedy
        ) from None
    return task()


def results[Result](
    cluster: Cluster, needs: Needs, tasks: Iterable[Callable[[], Result]]
) -> Iterator[tuple[int, Result]]:
    """Each task's place and result, as they finish."""
    pending = {
        cluster.executor.submit(partial(run_checked, needs, task)): at
        for at, task in enumerate(tasks)
    }
    try:
        while pending:
            for future in wait(pending, 0.2, FIRST_COMPLETED).done:
                yield pending.pop(future), result_of(future)
    finally:
        for future in pending:
            future.cancel()


def result_of[Result](future: Future[Result]) -> Result:
    try:
        return future.result()
    except TfidfError, OSError, MemoryError:
        raise
    except Exception as error:  # each executor has its own error for a worker that died
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise ClusterError(
            f"The workers failed: {cause}", "Look at their logs and their memory, and index again."
        ) from error
