"""The names of an index's files, and how to tell an index from any other folder."""

import os
import re

CATALOG = "catalog.json"
SPARE_CATALOG = "catalog.spare"
MARKER = "tfidf-index"
LOCK = "writer.lock"
IGNORE_ALL = ".gitignore"
FIXED_NAMES = (CATALOG, SPARE_CATALOG, IGNORE_ALL, LOCK, MARKER)
# Apart from those, only files with such names are ever deleted.
DATA_FILE = re.compile(
    r"[0-9a-f]{16}\.(documents|postings|stream|files|pages|spare|model|cache|new)"
)


def new_name(kind: str) -> str:
    """A file name that no index has used, so that a name always means the same bytes."""
    return f"{os.urandom(8).hex()}.{kind}"


def spare_name(name: str) -> str:
    return f"{name.partition('.')[0]}.spare"


def is_index(folder: str | os.PathLike[str]) -> bool:
    """Whether a folder has two kinds of file that only an index has, or is a new index."""
    try:
        names = os.listdir(folder)
    except FileNotFoundError, NotADirectoryError:
        return False
    marker = os.path.join(folder, MARKER)
    has_marker = os.path.isfile(marker) and not os.path.getsize(marker)
    has_data = any(map(DATA_FILE.fullmatch, names))
    if has_marker:
        return has_data or set(names) <= set(FIXED_NAMES)
    return has_data and CATALOG in names
