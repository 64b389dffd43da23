"""The `tfidf` command, and `python -m tfidf_cli`."""

import gc
import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    # Restart in UTF-8 mode: an ASCII locale would garble Vietnamese arguments and file names.
    if sys.getfilesystemencoding() == "ascii" and "utf8" not in sys._xoptions:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # Most commands are over in a tenth of a second, so skip what a short process does not need:
    # linear-algebra threads, collections during imports, and freeing every object at the end.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)
    # Once it has freed a large block, glibc stops returning each work array to the system.
    bytes(30 << 20)
    signal.signal(signal.SIGINT, _interrupt_once)
    try:
        from tfidf_cli.cli.app import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    sys.exit(status)


def _interrupt_once(number: int, frame: object) -> NoReturn:
    """Raise on the first Ctrl-C and ignore later ones, which would break off the clean-up."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


if __name__ == "__main__":
    main()
