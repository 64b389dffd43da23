"""A pool of processes that never outlives, or interrupts, the one that started it."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from tfidf_cli.errors import Option, TfidfError

Item = TypeVar("Item")
Result = TypeVar("Result")


def _nothing(argument: object) -> None:
    pass


@contextmanager
def process_pool(
    processes: int, prepare: Callable[[Any], None], argument: object
) -> Iterator[ProcessPoolExecutor]:
    """Each worker first calls `prepare(argument)`."""
    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(prepare, argument))
    try:
        yield pool
    except BrokenExecutor:
        raise TfidfError(
            "A worker process died, perhaps for lack of memory. The index is as it was.",
            ["Try again with ", Option("jobs", 1), "."],
        ) from None
    finally:
        _shut_down(pool)


def map_in_workers(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    processes: int,
    prepare: Callable[[Any], None] = _nothing,
    argument: object = None,
) -> Iterator[Result]:
    """Results in order. Work runs only a little ahead, so a slow reader piles nothing up."""
    items = iter(items)
    with process_pool(processes, prepare, argument) as pool:
        ahead = deque(pool.submit(work, item) for item in islice(items, 4 * processes))
        while ahead:
            yield ahead.popleft().result()
            ahead.extend(pool.submit(work, item) for item in islice(items, 1))


def _shut_down(pool: ProcessPoolExecutor) -> None:
    """Interrupted half-way, a shutdown leaves workers that Python waits for at exit, for ever."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main_thread else None
    try:
        pool.shutdown(cancel_futures=True)
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)


def _start(prepare: Callable[[Any], None], argument: object) -> None:
    gc.enable()
    gc.set_threshold(1_000_000)  # a job makes many objects and few cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent cancels
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    prepare(argument)


def _exit_with_parent() -> None:
    """An orphan would keep the index locked."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
