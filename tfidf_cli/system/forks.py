"""Frees the locks that a forked child inherits from threads that it does not have."""

import os
import sys
import threading
from weakref import WeakSet


class Lock:
    """A lock that is free again in a forked child. The thread that holds it may take it again."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _locks.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *error: object) -> None:
        self._lock.release()

    def renew(self) -> None:
        if self._lock.acquire(blocking=False):  # it is free, or the thread that forked holds it
            self._lock.release()
        else:
            self._lock = threading.RLock()


def _renew_locks() -> None:
    for lock in list(_locks):
        lock.renew()


def _abandon_imports() -> None:
    """Forget the modules that other threads were importing, which would never finish loading."""
    locks = getattr(sys.modules["_frozen_importlib"], "_module_locks", {})
    for name, reference in list(locks.items()):
        if (lock := reference()) and lock.owner not in (None, threading.get_ident()):
            del locks[name]
            if getattr(getattr(sys.modules.get(name), "__spec__", None), "_initializing", False):
                del sys.modules[name]


_locks: WeakSet[Lock] = WeakSet()
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_renew_locks)
    os.register_at_fork(after_in_child=_abandon_imports)
