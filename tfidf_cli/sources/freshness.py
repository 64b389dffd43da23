"""Whether the sources have changed: once and within a time limit, or as it happens."""

import math
import os
import stat
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any

from tfidf_cli.errors import require
from tfidf_cli.sources.gitignore import IGNORE_FILE
from tfidf_cli.sources.paths import is_under
from tfidf_cli.sources.scan import Scan
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.system.filesystem import stamp

_QUIET_MS, _LONGEST_BURST_MS = 200, 1000
_RETRY_SECONDS = 1
_POLLED_CLOCK_SECONDS = 1  # polling sees whole seconds, and so misses a second save within one
_TICK_MS = 500  # between looks at what no notification tells: a folder or a drive that returns


def has_changed(snapshot: Snapshot, seconds: float) -> bool | None:
    """Whether the sources differ from the index, or None if checking takes over `seconds`."""
    with suppress(TimeoutError):
        return within(seconds, partial(_differs, snapshot))
    return None


def _differs(snapshot: Snapshot) -> bool:
    scan, rows = Scan(snapshot.catalog.sources, str(snapshot.folder)), snapshot.files.rows()
    if any(not is_under(name, scan.out_of_reach) for name in rows.keys() - scan.files.keys()):
        return True
    known = {name: (row.state.size, row.state.modified) for name, row in rows.items()}
    return any(known.get(name) != (file.size, file.modified) for name, file in scan.files.items())


def changes(
    paths: Callable[[], Sequence[str]], index_folder: str, stop: threading.Event | None
) -> Iterator[None]:
    """Yield once watching has begun, and then after each burst of changes to `paths`.

    Folders send notifications. A single file is looked at on each tick, as saving replaces it.
    """
    watchfiles, stop = require("watchfiles", "watch"), stop or threading.Event()
    while not stop.is_set():
        try:
            yield from _until_a_folder_changes(watchfiles, paths, index_folder, stop)
        except OSError, RuntimeError:
            # The watcher gives up at a name that is not UTF-8 or a loop of links. A scan does not.
            if not stop.wait(_RETRY_SECONDS):
                yield


def _until_a_folder_changes(
    watchfiles: Any, paths: Callable[[], Sequence[str]], index_folder: str, stop: threading.Event
) -> Iterator[None]:
    folders, files = _look(paths())
    bursts = watchfiles.watch(
        *folders or [index_folder],
        watch_filter=partial(_matters, list(folders), os.path.join(index_folder, "")),
        step=_QUIET_MS,
        debounce=_LONGEST_BURST_MS,
        rust_timeout=_TICK_MS,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
    second_look = math.inf
    with closing(bursts):
        for place, burst in enumerate(bursts):
            folders_now, files_now = _look(paths())
            # A folder that was deleted and made again may have its old number, but no watch.
            was_deleted = any(path in folders and kind.name == "deleted" for kind, path in burst)
            if folders_now != folders or was_deleted:
                return
            if burst or not place or files_now != files:
                files, second_look = files_now, time.monotonic() + _POLLED_CLOCK_SECONDS
                yield
            elif time.monotonic() >= second_look:
                second_look = math.inf
                yield


def _matters(folders: list[str], index_folder: str, change: object, path: str) -> bool:
    top = max((folder for folder in folders if path.startswith(folder)), key=len, default=None)
    if top is None or os.path.join(path, "").startswith(index_folder):
        return False
    names = path[len(top) :].split(os.sep)
    return not any(name.startswith((".", "~$")) and name != IGNORE_FILE for name in names)


def _look(paths: Sequence[str]) -> tuple[dict[str, object], dict[str, object]]:
    """The folders, with what changes when one is replaced or mounted; and the files' stamps."""
    folders, files = dict[str, object](), dict[str, object]()
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                folders[path] = status.st_dev, status.st_ino
            else:
                files[path] = stamp(path, status)
    return folders, files


def within[Result](seconds: float, call: Callable[[], Result]) -> Result:
    """Run a call, or raise `TimeoutError`. A late call goes on, but never delays an exit."""
    results, errors = list[Result](), list[Exception]()

    def attempt() -> None:
        try:
            results.append(call())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    if not results:
        raise errors[0] if errors else TimeoutError
    return results[0]
