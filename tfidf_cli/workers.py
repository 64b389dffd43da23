"""A pool of processes that never outlives, or interrupts, the one that started it."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

from tfidf_cli.errors import TfidfError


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
            "A worker process died, perhaps for lack of memory. The index is as it was. "
            "Try again with --jobs 1."
        ) from None
    finally:
        _shut_down(pool)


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
    gc.set_threshold(1_000_000)  # a job makes many objects and few cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent cancels
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    prepare(argument)


def _exit_with_parent() -> None:
    """An orphan would keep the index locked."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
