"""Which index to use when none is named."""

import os
from collections.abc import Sequence
from pathlib import Path

from tfidf_cli.errors import TfidfError

FOLDER = ".tfidf"
VARIABLE = "TFIDF_INDEX"


def nearest_index() -> Path:
    if named := os.environ.get(VARIABLE):
        return Path(named)
    here = Path.cwd()
    indexes = (folder / FOLDER for folder in (here, *here.parents))
    return next((index for index in indexes if index.is_dir()), here / FOLDER)


def index_to_write(paths: Sequence[str]) -> Path:
    """An index above takes new text only if it is the user's own and already covers the paths."""
    from tfidf_cli.store.spares import surviving_catalog

    nearest, local = nearest_index(), Path.cwd() / FOLDER
    if os.environ.get(VARIABLE) or nearest == local:
        return nearest
    if hasattr(os, "getuid") and nearest.stat().st_uid != os.getuid():
        return local
    try:
        real = nearest.resolve()
        sources = surviving_catalog(real)[0].sources if paths else ()
    except TfidfError, OSError:
        return local
    covered = (any(Path(path).resolve().is_relative_to(s.path) for s in sources) for path in paths)
    return nearest if all(covered) else local
