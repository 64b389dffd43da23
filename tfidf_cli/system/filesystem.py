"""What Linux, macOS and Windows each say about a file, as one set of answers."""

import errno
import mmap
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from xxhash import xxh3_64

if sys.platform == "win32":
    from tfidf_cli.system import windows


IGNORES_CASE = sys.platform in ("win32", "darwin")

# Hidden files, Office's lock files, and what Windows keeps at the top of a drive.
_HIDDEN_NAMES = (".", "~$", "$RECYCLE.BIN", "System Volume Information")
_OFFLINE, _RECALL_ON_OPEN, _RECALL_ON_DATA_ACCESS = 0x1000, 0x40000, 0x400000  # Windows
_ACCESS_DENIED = (5, 65)  # Windows' codes, for a disk and for a share
_DATALESS = 0x40000000  # macOS


class Stamp(NamedTuple):
    """A file's size and times, which tell whether it has changed."""

    size: int
    modified: int
    changed: int  # which programs cannot set back


def stamp(path: str, status: os.stat_result) -> Stamp:
    """A file's stamp. A cloud drive's placeholder is an `OSError`, as reading one downloads it."""
    changed = status.st_ctime_ns
    if _is_placeholder(status):
        raise OSError(errno.ENODATA, "it is only in the cloud, until you download it", path)
    if sys.platform == "win32":
        changed = windows.change_time(path)  # `st_ctime` is the time of creation there
    return Stamp(status.st_size, status.st_mtime_ns, changed)


def _is_placeholder(status: os.stat_result) -> bool:
    elsewhere = _OFFLINE | _RECALL_ON_OPEN | _RECALL_ON_DATA_ACCESS
    attributes, flags = getattr(status, "st_file_attributes", 0), getattr(status, "st_flags", 0)
    return bool(attributes & elsewhere or flags & _DATALESS)


def has_content(path: str, fingerprint: int) -> bool:
    """Whether a file's bytes have this hash. A pipe or a placeholder is not opened."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode) or _is_placeholder(status):
        return False
    with open(path, "rb") as file:
        return content_hash(file) == fingerprint


def content_hash(file: BinaryIO) -> int:
    digest = xxh3_64()
    while block := file.read(1 << 20):
        digest.update(block)
    return digest.intdigest()


def is_hidden(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(_HIDDEN_NAMES):
        return True
    if sys.platform == "win32":
        attributes = entry.stat(follow_symlinks=False).st_file_attributes
        # Explorer marks a folder as a system folder merely to give it an icon.
        is_system = attributes & stat.FILE_ATTRIBUTE_SYSTEM and not os.path.exists(
            os.path.join(entry, "desktop.ini")
        )
        return bool(is_system or attributes & stat.FILE_ATTRIBUTE_HIDDEN)
    if sys.platform == "darwin":
        return bool(entry.stat(follow_symlinks=False).st_flags & stat.UF_HIDDEN)
    return False


def is_folder(entry: os.DirEntry[str]) -> bool:
    """Whether an entry is a folder and not a link. A Windows junction counts as a link."""
    if sys.platform == "win32":
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag != stat.IO_REPARSE_TAG_MOUNT_POINT and entry.is_dir(follow_symlinks=False)
    return entry.is_dir(follow_symlinks=False)


def is_closed_off(error: OSError) -> bool:
    """Whether an error means that permission to read was denied."""
    if not isinstance(error, PermissionError):
        return False
    if sys.platform == "win32":
        # Python says the same of a file that another program has open, or of an empty drive.
        code = error.winerror or (error.filename and windows.open_error(error.filename))
        return not code or code in _ACCESS_DENIED
    return True


def is_absent(path: str) -> bool:
    """Whether a path is known not to exist. One that merely cannot be reached is not absent."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def patiently[Result](action: Callable[[], Result]) -> Result:
    """Run an action, retrying on Windows, where reading and replacing a file exclude each other."""
    for _ in range(20 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return action()
        time.sleep(0.05)
    return action()


def from_here(path: str) -> str:
    """A path relative to the current folder, unless that would make it longer."""
    try:
        relative = os.path.relpath(path)
    except ValueError, OSError:  # no path, another drive, or the current folder is gone
        return path
    return relative if len(relative) <= len(path) else path


def mount_point(path: str) -> str:
    """The top of the drive or share that a path is on."""
    while not os.path.ismount(path) and os.path.dirname(path) != path:
        path = os.path.dirname(path)
    return path


def mapped(path: Path) -> memoryview:
    """Map a file read-only until its last view is dropped. An empty file is a `ValueError`."""
    with open(path, "rb", buffering=0) as file:
        if sys.platform == "win32":
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False))
