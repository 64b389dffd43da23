"""Two facts about a file that Python does not pass on from Windows."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import wintypes

assert sys.platform == "win32"

_GENERIC_READ, _READ_ATTRIBUTES = 0x80000000, 0x80
_SHARE_READ_WRITE, _SHARE_ALL = 3, 7
_OPEN_EXISTING = 3
_FILE_BASIC_INFO = 0
_TICKS_TO_1970 = 116_444_736_000_000_000  # a tick is 100 ns

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = wintypes.HANDLE


class _BasicInfo(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int64) for name in ("created", "accessed", "written", "changed")),
        ("attributes", wintypes.DWORD),
    )


def change_time(path: str) -> int:
    """When a file last changed, in nanoseconds, or 0 if the file system will not tell."""
    info = _BasicInfo()
    with _opened(path, _READ_ATTRIBUTES, _SHARE_ALL) as handle:
        if handle:
            _kernel.GetFileInformationByHandleEx(
                handle, _FILE_BASIC_INFO, ctypes.byref(info), ctypes.sizeof(info)
            )
    return max(int(info.changed) - _TICKS_TO_1970, 0) * 100


def open_error(path: str) -> int:
    """Windows' own code for why a file does not open for reading, or 0."""
    with _opened(path, _GENERIC_READ, _SHARE_READ_WRITE) as handle:
        return 0 if handle else ctypes.get_last_error()


@contextmanager
def _opened(path: str, access: int, sharing: int) -> Iterator[wintypes.HANDLE | None]:
    number = _kernel.CreateFileW(
        path, wintypes.DWORD(access), sharing, None, _OPEN_EXISTING, 0, None
    )
    if number == wintypes.HANDLE(-1).value:
        yield None
        return
    try:
        yield wintypes.HANDLE(number)
    finally:
        _kernel.CloseHandle(wintypes.HANDLE(number))
