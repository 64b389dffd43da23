"""Files as read-only memory, which keeps no file descriptor open.

Before Python 3.13, `mmap` keeps one for each file, and a large index has more than a process may.
"""

import ctypes
import mmap
import os
import sys
import weakref
from pathlib import Path

import numpy as np

if sys.platform == "win32":

    def mapped(path: Path) -> memoryview:
        with path.open("rb") as file:
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

else:
    _libc = ctypes.CDLL(None, use_errno=True)
    _libc.mmap.restype = ctypes.c_void_p
    _libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
    _libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
    _FAILED = ctypes.c_void_p(-1).value

    def mapped(path: Path) -> memoryview:
        """It is unmapped when the last view of it goes."""
        with path.open("rb", buffering=0) as file:
            if not (size := os.fstat(file.fileno()).st_size):
                return memoryview(b"")
            address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
        if address == _FAILED:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(path))
        memory = np.asarray(mapping := _Mapping(address, size))
        weakref.finalize(
            mapping, _libc.munmap, address, size
        ).atexit = False  # a thread may be reading
        return memory.data

    class _Mapping:
        def __init__(self, address: int, size: int) -> None:
            self.__array_interface__ = {
                "data": (address, True),
                "shape": (size,),
                "typestr": "|u1",
                "version": 3,
            }
