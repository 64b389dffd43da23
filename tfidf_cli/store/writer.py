"""The right to change an index: a lock, recovery, and an all-or-nothing commit."""

import errno
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tfidf_cli.errors import BusyError, InputError, NoIndexError, Option, TfidfError
from tfidf_cli.store import spares
from tfidf_cli.store.arrayfile import write_private
from tfidf_cli.store.catalog import Catalog
from tfidf_cli.store.file_names import (
    CATALOG,
    DATA_FILE,
    FIXED_NAMES,
    IGNORE_ALL,
    LOCK,
    MARKER,
    SPARE_CATALOG,
    is_index,
    new_name,
    spare_name,
)

LOCK_WAIT_SECONDS = 60
# How network drives and WSL say that they do not offer a call.
_UNSUPPORTED = (
    errno.EINVAL,
    errno.ENOTSUP,
    errno.ENOSYS,
    errno.EACCES,
    errno.EPERM,
    errno.EBADF,
    errno.ENOTTY,
)


class Writer:
    def __init__(self, folder: Path, verify: bool = False) -> None:
        """Restore whatever has lost one of its two copies. With `verify`, no file is trusted."""
        self.folder = folder
        self.undeleted: list[str] = []
        try:
            self.catalog, stored = spares.surviving_catalog(folder)
        except NoIndexError:
            # From here on, data files without a catalog mean damage, not an unfinished build.
            self.catalog = Catalog()
            stored = self.catalog.serialise(folder)
        self.restored = bool(self.catalog.files) and self._read(CATALOG) != stored
        self._trusted_until = 0
        if self.catalog.files and not (verify or self.restored):
            self._trusted_until = (folder / CATALOG).stat().st_mtime_ns
        self._publish(stored)
        self.lost = {name for name in self.catalog.irreplaceable() if not self._restore(name)}

    def is_sound(self, name: str) -> bool:
        return bool(name) and spares.is_sound(self.folder / name, self._trusted_until)

    def commit(self, catalog: Catalog) -> None:
        """Make a catalog the current one. Nothing is written if nothing has changed or moved."""
        for name in catalog.irreplaceable():
            spares.ensure(self.folder / name)
        self._publish(catalog.serialise(self.folder))
        self.catalog = catalog

    def sweep(self, caches_too: bool = False) -> None:
        """Delete our files that the catalog on disk does not name."""
        self.catalog, stored = spares.surviving_catalog(self.folder)
        self._publish(stored)  # after a commit that failed half-way, the spare is ahead
        named = {*self.catalog.file_names(), *map(spare_name, self.catalog.irreplaceable())}
        self.undeleted = []
        for name in os.listdir(self.folder):
            ours = DATA_FILE.fullmatch(name)
            if ours and name not in named and (caches_too or ours[1] != "cache"):
                try:
                    _delete(self.folder / name)
                except PermissionError:  # Windows keeps a file that a search has mapped
                    self.undeleted.append(name)

    def _restore(self, name: str) -> bool:
        """Make a file and its spare both sound, if either is."""
        file, spare = self.folder / name, self.folder / spare_name(name)
        if self.is_sound(file.name) and self.is_sound(spare.name):
            return True
        for original, target in ((file, spare), (spare, file)):
            if spares.is_sound(original, trusted_until=0):
                spares.copy_over(original, target)
                self.restored |= target == file
                return True
        return False

    def _publish(self, stored: bytes) -> None:
        """Write the spare catalog, then the catalog. An older spare could undo a removal."""
        for name in (SPARE_CATALOG, CATALOG):
            if self._read(name) != stored:
                pending = self.folder / new_name("new")
                write_private(pending, [stored])
                self._sync_folder()
                spares.replace(pending, self.folder / name)
                self._sync_folder()

    def _read(self, name: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return (self.folder / name).read_bytes()
        return None

    def _sync_folder(self) -> None:
        if os.name == "posix":
            descriptor = os.open(self.folder, os.O_RDONLY)
            try:
                with _where_supported():
                    os.fsync(descriptor)
                    _empty_drive_cache(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def writing(folder: Path, on_wait: Callable[[str], None], verify: bool = False) -> Iterator[Writer]:
    """Lock the index, creating it if need be. Whatever is not committed is swept away."""
    is_new = not folder.exists()
    _claim(folder)
    lock = _acquire(folder, on_wait)
    try:
        ignore_all = folder / IGNORE_ALL
        if not ignore_all.exists() or ignore_all.read_bytes()[:2] != b"*\n":
            ignore_all.unlink(missing_ok=True)
            write_private(ignore_all, [b"*\n"], durable=False)
        writer = Writer(folder, verify)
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


def _empty_drive_cache(descriptor: int) -> None:
    """Flush the drive on macOS, where `fsync` leaves it free to store writes in any order."""
    if sys.platform != "win32":
        import fcntl

        if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
            fcntl.fcntl(descriptor, full_sync)


def _acquire(folder: Path, on_wait: Callable[[str], None]) -> FileLock:
    lock = FileLock(folder / LOCK, mode=0o600)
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
    return lock


def _discard_if_unused(folder: Path) -> None:
    """Delete the folder of a first build that failed, or it would hide an index above it."""
    with suppress(OSError, TfidfError):
        with FileLock(folder / LOCK, timeout=0, mode=0o600):
            with suppress(NoIndexError):
                if spares.surviving_catalog(folder)[0].files:
                    return
            for name in os.listdir(folder):
                if name in FIXED_NAMES or DATA_FILE.fullmatch(name):
                    with suppress(OSError):
                        _delete(folder / name)
        (folder / LOCK).unlink(missing_ok=True)  # Windows would not delete it while it was held
        folder.rmdir()


def _delete(path: Path) -> None:
    if path.is_dir():  # renamed first, so that a task that still runs can add nothing to it
        shutil.rmtree(path.rename(path.with_name(new_name("new"))), ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _claim(folder: Path) -> None:
    """Make the folder an index, unless it holds something else."""
    is_vacant = not folder.exists() or (folder.is_dir() and not os.listdir(folder))
    if is_vacant:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _where_supported():
            folder.chmod(0o700)
    elif not is_index(folder):
        raise InputError(
            f"{folder} exists and is not an index, so it was left alone.",
            ["Give ", Option("index"), " a new or empty folder."],
        )
    if not (folder / MARKER).exists():
        (folder / MARKER).touch(0o600)


@contextmanager
def _where_supported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
