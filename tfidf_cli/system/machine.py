"""The cores and memory that this process may use, which a container can restrict."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_PROCESS_CGROUPS = Path("/proc/self/cgroup")


def cores() -> int:
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([present or 1, *(math.ceil(quota / period) for quota, period in quotas)])


def memory() -> int:
    """The bytes of memory that this process may use."""
    if sys.platform == "win32":
        import psutil

        return int(psutil.virtual_memory().total)
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    caps = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min([installed, *(cap for (cap,) in caps)])


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in some files of our Linux control group, and of each group above it.

    Version 2 of cgroups names no controller. No limit is written as `max` or as -1.
    """
    try:
        memberships = [line.split(":", 2) for line in _PROCESS_CGROUPS.read_text().splitlines()]
    except OSError:
        return
    for _, controllers, path in memberships:
        if controller in controllers.split(","):
            group = Path(path.lstrip("/"))
            for folder in (_CGROUPS / controller / level for level in (group, *group.parents)):
                with suppress(OSError):
                    words = " ".join((folder / name).read_text() for name in files).split()
                    if all(map(str.isdecimal, words)):
                        yield list(map(int, words))
