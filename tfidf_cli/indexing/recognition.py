"""OCR of the pages that wait for it, on all cores, committed in rounds."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

from tfidf_cli.errors import ReaderFailedError, UnreadableError, on_command_line
from tfidf_cli.indexing.pool import Progress
from tfidf_cli.indexing.reconcile import Reconciliation
from tfidf_cli.indexing.remote import Cluster, checked_needs, result_of, run_checked
from tfidf_cli.indexing.transaction import Transaction
from tfidf_cli.readers.content import ScannedPage
from tfidf_cli.readers.pdf import ocr
from tfidf_cli.sources.scan import Scan
from tfidf_cli.store.file_names import CATALOG
from tfidf_cli.store.ocr_pages import Page, RecognisedPages, write_pages
from tfidf_cli.system.isolation import Helper

ROUND_SECONDS = 15  # what Ctrl-C can lose
_WORK_PER_COMMIT = 10  # where commits are slow, rounds are this many times as long


class _Task(NamedTuple):
    name: str  # of one file that has the page; its copies share the result
    path: str
    size: int
    content: int
    key: str


type _Submit = Callable[[_Task], Future[str]]


def has_tesseract(transaction: Transaction) -> bool:
    """Whether Tesseract is installed wherever OCR would run: here, or on every worker."""
    cluster = transaction.cluster
    programs = cluster.on_each(ocr.find_tesseract).values() if cluster else [ocr.find_tesseract()]
    return None not in programs


def recognise_waiting(
    transaction: Transaction, scan: Scan, threads: int, progress: Progress
) -> None:
    waiting = [name for name, row in transaction.rows.items() if row.waiting and name in scan.files]
    if not waiting:
        return
    if not has_tesseract(transaction):
        who = "1 file waits" if len(waiting) == 1 else f"{len(waiting):,} files wait"
        transaction.notes.append(
            f"{who} for OCR, which needs Tesseract with Vietnamese: {ocr.how_to_install()}, "
            "and then index again."
        )
        return

    tasks = _tasks(transaction, waiting)
    left, pages = Counter(task.content for task in tasks), list[Page]()
    round_ends = time.monotonic() + ROUND_SECONDS
    progress(0, len(tasks))
    with ExitStack() as stack:
        if cluster := transaction.cluster:
            threads, submit = cluster.slots, _on_cluster(cluster, transaction.folder, tasks)
        else:
            submit = _on_threads(threads, stack)
        results = _results(submit, tasks, threads, transaction.notes)
        for done, (task, text) in enumerate(results, 1):
            left[task.content] -= 1
            if text is not None:
                pages.append(Page(task.content, task.key, text))
            progress(done, len(tasks))
            if time.monotonic() >= round_ends and done < len(tasks):
                started = time.monotonic()
                waiting = _commit(transaction, scan, pages, waiting, left)
                pages, seconds = [], time.monotonic() - started
                round_ends = time.monotonic() + max(ROUND_SECONDS, _WORK_PER_COMMIT * seconds)
    _commit(transaction, scan, pages, waiting, left)


def _tasks(transaction: Transaction, names: list[str]) -> list[_Task]:
    """A task for each page still to read. Short files come first, to be searchable soonest."""
    sources = {source.name: source for source in transaction.sources}
    known, tasks = RecognisedPages(transaction.folder, transaction.pages), []
    by_content = {transaction.rows[name].content: name for name in names}
    for name in sorted(by_content.values(), key=lambda name: len(transaction.rows[name].waiting)):
        row = transaction.rows[name]
        path = sources[row.state.source].locate(row.state.path)
        done = {page.key for page in known.of(row.content)}
        keys = (key for key in row.waiting.split() if key not in done)
        tasks += [_Task(name, path, row.state.size, row.content, key) for key in keys]
    return tasks


def _recognise(helper: Helper, program: str | None, task: _Task) -> str:
    if program is None:
        raise ReaderFailedError("a worker has no Tesseract with Vietnamese")
    page = ScannedPage.parse(task.key)
    return helper.call(task.size, ocr.recognise, program, task.path, task.content, page)


def _recognise_alone(task: _Task) -> str:
    with Helper() as helper:
        return _recognise(helper, ocr.find_tesseract(), task)


def _on_cluster(cluster: Cluster, folder: Path, tasks: list[_Task]) -> _Submit:
    needs = checked_needs(cluster, folder, [task.path for task in tasks[:1]])
    needs = needs._replace(token=folder / CATALOG)  # each round's commit sweeps the other away
    return lambda task: cluster.executor.submit(
        partial(run_checked, needs, partial(_recognise_alone, task))
    )


def _on_threads(threads: int, stack: ExitStack) -> _Submit:
    """A function that submits tasks to local threads, each of which drives a helper process."""
    program = ocr.find_tesseract()
    pool = stack.enter_context(ThreadPoolExecutor(threads))
    idle: SimpleQueue[Helper] = SimpleQueue()

    def recognise(task: _Task) -> str:
        helper = idle.get()
        try:
            return _recognise(helper, program, task)
        finally:
            idle.put(helper)

    helpers = [stack.enter_context(Helper()) for _ in range(threads)]
    stack.callback(pool.shutdown, cancel_futures=True)
    for helper in helpers:
        idle.put(helper)
        stack.callback(helper.interrupt)
    stack.callback(pool.shutdown, wait=False, cancel_futures=True)

    return lambda task: pool.submit(recognise, task)


def _results(
    submit: _Submit, tasks: list[_Task], threads: int, notes: list[str]
) -> Iterator[tuple[_Task, str | None]]:
    """Each task with its text, as it finishes. The text is None for a page to try next time."""
    remaining, running = iter(tasks), dict[Future[str], _Task]()
    while True:
        running |= {submit(task): task for task in islice(remaining, 2 * threads - len(running))}
        if not running:
            return
        for future in wait(running, 0.2, FIRST_COMPLETED).done:
            task = running.pop(future)
            try:
                yield task, result_of(future)
            except (UnreadableError, OSError) as error:
                if isinstance(error, UnreadableError):
                    cause: str | None = error.message(on_command_line)
                else:
                    cause = error.strerror
                if (note := f"{task.name}: OCR missed a page, as {cause}.") not in notes:
                    notes.append(note)
                yield task, None if isinstance(error, ReaderFailedError | OSError) else ""


def _commit(
    transaction: Transaction, scan: Scan, pages: list[Page], waiting: list[str], left: Counter[int]
) -> list[str]:
    """Store pages, index the files whose pages are all read, and return those that still wait."""
    if pages:
        transaction.pages.append(write_pages(transaction.folder, pages))
    finished = {name for name in waiting if not left[transaction.rows[name].content]}
    Reconciliation(transaction, scan).run(only=finished)
    transaction.sweep()
    return [name for name in waiting if name not in finished]
