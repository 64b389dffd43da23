"""A helper process for work on one file, which may crash, hang or eat all memory.

It is a new interpreter that imports only what it is asked to run. Unlike a `multiprocessing`
worker, it never imports the caller's script, so that needs no `__main__` guard.
"""

import faulthandler
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any, Self

from tfidf_cli import limits
from tfidf_cli.errors import ReaderFailedError, UnreadableError
from tfidf_cli.system.forks import Lock

if TYPE_CHECKING:  # the helper imports this module too, and should start quickly
    from concurrent.futures import Future, ThreadPoolExecutor
    from subprocess import Popen

_Reply = tuple[bool, Any]  # whether the call returned, and its result or its error

_POLL_SECONDS = 0.1
_READY = b"ready\n"
_IN_PROCESS = Lock()  # PDFium allows one caller at a time
_SERVE = "from tfidf_cli.system.isolation import serve; serve()"


class Helper:
    """Runs functions in a process that starts on the first call, and again after it has died."""

    def __init__(self, is_needed: bool = True) -> None:
        """Without `is_needed`, as inside another helper, calls run in this process."""
        self.is_apart = is_needed and _can_start_python()
        self._running: tuple[Popen[bytes], ThreadPoolExecutor] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stop()

    def call[Result](
        self, size: int, function: Callable[..., Result], *arguments: object
    ) -> Result:
        """Run a function within the limits for `size` bytes, or raise an `UnreadableError`."""
        seconds = limits.FILE_SECONDS + limits.FILE_SECONDS_PER_MB * size / limits.MB
        if self.is_apart:
            returned, outcome = self._send((seconds, function, arguments), seconds)
        else:
            with _IN_PROCESS:
                returned, outcome = _attempt(function, arguments)
        if not returned:
            raise outcome
        result: Result = outcome
        return result

    def interrupt(self) -> None:
        """Make the running call fail at once. Call this from another thread."""
        if running := self._running:
            running[0].kill()

    def _send(self, request: object, seconds: float) -> _Reply:
        is_new = self._running is None
        process, messenger = self._running = self._running or _start()
        try:
            reply = messenger.submit(_exchange, process, request, is_new)
            _watch(process.pid, reply, seconds)
            return reply.result()
        except BaseException as error:
            self._stop()
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                cause = "its reader crashed or ran out of memory"
                raise ReaderFailedError(cause, "save it again, or split it") from None
            raise

    def _stop(self) -> None:
        if self._running:
            (process, messenger), self._running = self._running, None
            process.kill()
            messenger.shutdown()
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass


def _can_start_python() -> bool:
    """Whether `sys.executable` is Python, and not a frozen or embedding program."""
    return os.path.basename(sys.executable or "").lower().startswith(("python", "pypy"))


def _start() -> tuple[Popen[bytes], ThreadPoolExecutor]:
    import subprocess
    from concurrent.futures import ThreadPoolExecutor

    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _SERVE],  # -P: import nothing from the current folder
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    # A pipe cannot be read with a time limit on Windows, so a thread does the waiting.
    return process, ThreadPoolExecutor(1)


def _exchange(process: Popen[bytes], request: object, is_new: bool) -> _Reply:
    assert process.stdin and process.stdout
    while is_new and (line := process.stdout.readline()) and not line.endswith(_READY):
        pass  # whatever the site's start-up scripts print
    _write(process.stdin, request)
    reply: _Reply = pickle.load(process.stdout)
    return reply


def _watch(pid: int, reply: Future[_Reply], seconds: float) -> None:
    """Wait for a reply. Time is counted in polls, so that a sleeping laptop uses none up."""
    from concurrent.futures import wait

    for _ in range(round(seconds / _POLL_SECONDS)):
        if wait([reply], _POLL_SECONDS).done:
            return
        _check_memory(pid)
    raise UnreadableError(
        f"reading it took over the limit of {seconds:.0f} seconds", "save it again, or split it"
    )


def _check_memory(pid: int) -> None:
    import psutil

    from tfidf_cli.system import machine

    allowed = min(limits.FILE_MEMORY, machine.memory() * 2 // 3)
    with suppress(psutil.Error):
        helper = psutil.Process(pid)  # on Windows, it may be only a launcher
        if sum(process.memory_info().rss for process in [helper, *helper.children(True)]) > allowed:
            raise UnreadableError(
                f"reading it took over the limit of {allowed // limits.MB:,} MB of memory",
                "split it",
            )


def _write(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """Answer calls inside the helper process, until its input is closed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller decides
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get among the replies
    replies.write(_READY)
    replies.flush()
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        seconds, function, arguments = pickle.load(sys.stdin.buffer)
        # Ends a helper that hangs after its caller was killed, even in native code.
        faulthandler.dump_traceback_later(3 * seconds, exit=True)
        _write(replies, _attempt(function, arguments))
        faulthandler.cancel_dump_traceback_later()
        del arguments


def _attempt(function: Callable[..., object], arguments: tuple[object, ...]) -> _Reply:
    try:
        return True, function(*arguments)
    except (UnreadableError, OSError) as error:
        return False, error
    except MemoryError:
        return False, out_of_memory()
    except ImportError as error:
        cause = f"its reader cannot be loaded ({error})"
        return False, ReaderFailedError(cause, "install tfidf again")
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in Rust is not an `Exception`
        return False, UnreadableError(f"its reader failed ({error})", "save it again")


def out_of_memory() -> ReaderFailedError:
    return ReaderFailedError("there is not enough memory to read it", "free some, or split it")
