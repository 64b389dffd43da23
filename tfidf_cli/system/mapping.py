"""Files as read-only memory. It keeps no file descriptor open, as a large index has too many."""

import mmap
import sys
from pathlib import Path


def mapped(path: Path) -> memoryview:
    """It is unmapped when the last view of it goes. An empty file is a `ValueError`."""
    with open(path, "rb", buffering=0) as file:
        if sys.platform == "win32":
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False))
