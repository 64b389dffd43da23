"""Which index to use when none is named."""

import os
from collections.abc import Sequence
from pathlib import Path

from tfidf_cli.errors import TfidfError

FOLDER = ".tfidf"
_VARIABLE = "TFIDF_INDEX"


def nearest_index() -> Path:
    if named := os.environ.get(_VARIABLE):
        return Path(named)
    here = Path.cwd()
    indexes = (folder / FOLDER for folder in (here, *here.parents))
    return next((index for index in indexes if index.is_dir()), here / FOLDER)


def index_to_write(paths: Sequence[str]) -> Path:
    """The index to add paths to. One in a folder above must be the user's, and cover them."""
    from tfidf_cli.store.spares import surviving_catalog

    nearest, local = nearest_index(), Path.cwd() / FOLDER
    if os.environ.get(_VARIABLE) or nearest == local:
        return nearest
    if hasattr(os, "getuid") and nearest.stat().st_uid != os.getuid():
        return local
    try:
        real = nearest.resolve()
        sources = surviving_catalog(real)[0].sources if paths else ()
    except TfidfError, OSError:
        return local
    resolved = (Path(path).resolve() for path in paths)
    covered = (any(path.is_relative_to(source.path) for source in sources) for path in resolved)
    return nearest if all(covered) else local
