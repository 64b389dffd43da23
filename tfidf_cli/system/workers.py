"""A pool of processes that never outlives, or interrupts, the one that started it."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from multiprocessing.connection import wait
from multiprocessing.context import BaseContext
from typing import Any

from tfidf_cli.errors import Option, TfidfError

_POLL_SECONDS = 0.05

# A worker holds this except while it is in a task. Only then is it safe to end: a result that
# was half sent would leave the parent waiting for the rest.
_between_tasks: threading.Lock


class _Pool(ProcessPoolExecutor):
    def submit[Result](
        self, task: Callable[..., Result], /, *args: Any, **kwargs: Any
    ) -> Future[Result]:
        return super().submit(_run_task, partial(task, *args, **kwargs))


def _nothing(argument: object) -> None:
    pass


@contextmanager
def process_pool(
    processes: int, prepare: Callable[[Any], None], argument: object
) -> Iterator[ProcessPoolExecutor]:
    """Open a pool that an error cancels. Each worker first calls `prepare(argument)`."""
    cancelled, cancel = multiprocessing.Pipe(duplex=False)
    pool = _Pool(processes, _context(), initializer=_start, initargs=(cancelled, prepare, argument))
    try:
        yield pool
    except BaseException as error:
        cancel.send(None)  # no worker takes the message, so every worker sees it
        if not isinstance(error, BrokenExecutor):
            raise
        raise TfidfError(
            "A worker process died, perhaps for lack of memory. Nothing was changed.",
            ["Try again with ", Option("jobs", 1), "."],
        ) from None
    finally:
        _shut_down(pool)


def _context() -> BaseContext:
    """Choose how workers start. A fork saves imports, and is safe if Linux shows one thread."""
    may_fork = os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) == 1
    default = "fork" if may_fork else multiprocessing.get_all_start_methods()[0]
    return multiprocessing.get_context(multiprocessing.get_start_method(allow_none=True) or default)


def map_in_workers[Item, Result](
    work: Callable[[Item], Result],
    items: Iterable[Item],
    processes: int,
    prepare: Callable[[Any], None] = _nothing,
    argument: object = None,
) -> Iterator[Result]:
    """Yield results in order. Work runs only a little ahead, so a slow reader piles nothing up."""
    items = iter(items)
    with process_pool(processes, prepare, argument) as pool:
        ahead = deque(pool.submit(work, item) for item in islice(items, 4 * processes))
        while ahead:
            yield ahead.popleft().result()
            ahead.extend(pool.submit(work, item) for item in islice(items, 1))


def _shut_down(pool: ProcessPoolExecutor) -> None:
    """Shut down with Ctrl-C ignored: an interrupted shutdown makes Python hang at exit."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main_thread else None
    try:
        pool.shutdown(cancel_futures=True)
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)


def _start(cancelled: Any, prepare: Callable[[Any], None], argument: object) -> None:
    global _between_tasks
    _between_tasks = threading.Lock()
    _between_tasks.acquire()
    gc.enable()
    gc.set_threshold(1_000_000)  # a job makes many objects and few cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent cancels
    threading.Thread(target=_exit_when_unwanted, args=[cancelled], daemon=True).start()
    prepare(argument)


def _run_task[Result](task: Callable[[], Result]) -> Result:
    _between_tasks.release()
    try:
        return task()
    finally:
        _between_tasks.acquire()


def _exit_when_unwanted(cancelled: Any) -> None:
    """End this worker once the work is cancelled or the parent, which held the index lock, dies."""
    if parent := multiprocessing.parent_process():
        wait([cancelled, parent.sentinel])
        while parent.is_alive() and not _between_tasks.acquire(timeout=_POLL_SECONDS):
            pass
        try:
            import psutil

            for helper in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    helper.kill()
        finally:
            os._exit(1)
