"""What a hit says of its file: the path, whether it has changed since, and its fields."""

import os
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tfidf_cli.readers.formats import JSON_LINES
from tfidf_cli.search.searcher import Ranked
from tfidf_cli.store.catalog import SourceKind
from tfidf_cli.store.moves import is_unchanged
from tfidf_cli.store.snapshot import Located, Snapshot
from tfidf_cli.system.filesystem import from_here


class FileFacts(NamedTuple):
    path: str
    stale: str | None
    fields: dict[str, Any]
    problem: str
    has_rows: bool = False  # a table whose records are rows, and not lines of JSON


def facts_of(file: Located) -> FileFacts:
    """What a hit says of its file. Owned records exist only in the index, so they have none."""
    if file.source.kind is SourceKind.OWNED:
        return FileFacts("", None, {}, "")
    fields = _fields(file) if file.source.kind is SourceKind.FILES else {}
    has_rows = file.source.kind is SourceKind.TABLE and not file.path.lower().endswith(JSON_LINES)
    return FileFacts(_shown_path(file.path), _staleness(file), fields, file.row.problem, has_rows)


def paths_of(snapshot: Snapshot, ranking: Sequence[Ranked]) -> list[str]:
    """List the hits' files, each once. A record has no file, so its id stands for it."""
    numbers = np.array([entry.number for entry in ranking], np.intp)
    keys, is_record = snapshot.column("file")[numbers], snapshot.is_record[numbers]
    distinct = np.unique(keys[~is_record])
    files = zip(distinct.tolist(), snapshot.locate(distinct), strict=True)
    paths = {key: _shown_path(file.path) for key, file in files}
    return list(
        dict.fromkeys(
            paths.get(key, entry.id) for key, entry in zip(keys.tolist(), ranking, strict=True)
        )
    )


def _shown_path(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        return _folder_from(folder, os.getcwd()) + name
    except OSError:  # the current folder is gone
        return path


@lru_cache(maxsize=256)
def _folder_from(folder: str, current: str) -> str:
    """Return a folder's path from here, ending in a separator. `current` is only a cache key."""
    way = from_here(folder)
    return "" if way == os.curdir else os.path.join(way, "")


def _fields(file: Located) -> dict[str, Any]:
    """Read fields from the file table, kept there so that touching a file rewrites no document."""
    state = file.row.state
    return {
        "type": os.path.splitext(file.path)[1][1:].lower(),
        "modified": time.strftime("%Y-%m-%d", time.localtime(max(state.modified // 10**9, 0))),
        "size": state.size,
    }


def _staleness(file: Located) -> str | None:
    try:
        if not is_unchanged(file.path, file.row):
            return "changed"
    except FileNotFoundError, NotADirectoryError:
        return "gone"
    except OSError:
        return "unreadable"
    return "unreadable" if file.row.problem or not os.access(file.path, os.R_OK) else None
