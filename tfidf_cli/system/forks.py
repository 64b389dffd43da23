"""What a forked child needs, since it inherits the locks of threads that it does not have."""

import os
import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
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


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property:  # noqa: N801
        """Python 3.11's own holds one lock for all instances while it computes."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self._compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


def _renew_locks() -> None:
    for lock in list(_locks):
        lock.renew()


def _abandon_imports() -> None:
    """A module that another thread was half-way through would never finish, so it starts again."""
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
