"""The right to change an index: a lock, new file names, and an all-or-nothing commit."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tfidf_cli.errors import (
    BusyError,
    DamagedIndexError,
    InputError,
    NoIndexError,
    Option,
    TfidfError,
)
from tfidf_cli.store.arrayfile import new_name, write_private
from tfidf_cli.store.catalog import CATALOG, MARKER, Catalog, read_catalog_bytes
from tfidf_cli.store.moves import open_catalog

LOCK_WAIT_SECONDS = 60
# Only files with such names are ever deleted.
_OURS = re.compile(r"[0-9a-f]{16}\.(documents|postings|files|model|cache|new)")
_IGNORE_ALL = ".gitignore"
_LOCK = "writer.lock"


class Writer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.catalog = self._committed()
        except NoIndexError:
            # From here on, data files without a catalog mean damage, not an unfinished build.
            self.commit(Catalog())

    def commit(self, catalog: Catalog) -> None:
        pending = self.folder / new_name("new")
        write_private(pending, [catalog.serialise(self.folder)])
        self._sync_folder()
        for tries_left in reversed(range(20)):
            try:
                os.replace(pending, self.folder / CATALOG)
                break
            except PermissionError:  # Windows refuses for the moment that a search reads it
                if not tries_left:
                    raise
                time.sleep(0.05)
        self._sync_folder()
        self.catalog = catalog

    def sweep(self, caches_too: bool = False) -> None:
        """Delete our files that the catalog on disk does not name."""
        self.catalog = self._committed()
        named = set(self.catalog.file_names())
        for name in os.listdir(self.folder):
            ours = _OURS.fullmatch(name)
            if ours and name not in named and (caches_too or ours[1] != "cache"):
                # Windows keeps a file that a search has mapped. A later sweep gets it.
                with suppress(PermissionError, FileNotFoundError):
                    (self.folder / name).unlink()

    def _committed(self) -> Catalog:
        return open_catalog(read_catalog_bytes(self.folder), self.folder)

    def _sync_folder(self) -> None:
        if os.name == "posix":
            descriptor = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def writing(folder: Path, on_wait: Callable[[str], None]) -> Iterator[Writer]:
    """Lock the index, creating it if need be. Whatever is not committed is swept away."""
    is_new = not folder.exists()
    _claim(folder)
    lock = FileLock(folder / _LOCK, mode=0o600)
    try:
        try:
            lock.acquire(timeout=0)
        except Timeout:
            on_wait(f"Another process is updating {folder}. Waiting for it to finish.")
            lock.acquire(timeout=LOCK_WAIT_SECONDS)
    except Timeout:
        raise BusyError(
            f"Another process is still updating {folder}.", "Try again when it has finished."
        ) from None
    try:
        ignore_all = folder / _IGNORE_ALL
        if not ignore_all.exists() or not ignore_all.stat().st_size:
            ignore_all.unlink(missing_ok=True)
            write_private(ignore_all, [b"*\n"], durable=False)
        writer = Writer(folder)
        writer.sweep()
        before = writer.catalog
        try:
            yield writer
        finally:
            writer.sweep(caches_too=writer.catalog.segments != before.segments)
    finally:
        lock.release()
        if is_new:
            _discard_if_unused(folder)


def _discard_if_unused(folder: Path) -> None:
    """A first build that failed must not leave a folder that hides an index above it."""
    with suppress(OSError, TfidfError), FileLock(folder / _LOCK, timeout=0, mode=0o600):
        if not (folder / CATALOG).exists() or not Writer(folder).catalog.files:
            for name in os.listdir(folder):
                if name in (CATALOG, _IGNORE_ALL, MARKER, _LOCK) or _OURS.fullmatch(name):
                    with suppress(OSError):
                        (folder / name).unlink()
            folder.rmdir()


def _claim(folder: Path) -> None:
    """Make the folder an index, unless it holds something else."""
    if (folder / MARKER).exists():
        return
    if folder.exists() and not (folder.is_dir() and _is_vacant(folder)):
        raise InputError(
            f"{folder} exists and is not an index, so it was left alone.",
            ["Give ", Option("index"), " a new or empty folder."],
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)
    (folder / MARKER).touch(0o600)


def _is_vacant(folder: Path) -> bool:
    """Empty, or an index that has lost its marker or is gaining one just now."""
    names = os.listdir(folder)
    if not names or MARKER in names:
        return True
    try:
        open_catalog(read_catalog_bytes(folder), folder)
    except (NoIndexError, DamagedIndexError):
        return False
    return True
