"""The `tfidf` command, and `python -m tfidf_cli`."""

import gc
import os
import sys
from typing import NoReturn


def main() -> NoReturn:
    # Most commands are over in a tenth of a second, so skip what a short process does not need:
    # linear-algebra threads, collections during imports, and freeing every object at the end.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)
    from tfidf_cli.cli.app import run

    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
