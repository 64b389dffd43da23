"""The documents that `--in` admits."""

import os
import re
from collections.abc import Callable, Sequence

import numpy as np

from tfidf_cli.arrays import Flags
from tfidf_cli.store.snapshot import Located, Snapshot
from tfidf_cli.text.spelling import unaccent

_FROM_ELSEWHERE = re.compile(r"(?:\.\.?(?:/|$))+|(?:\w:)?/")


def in_scope(snapshot: Snapshot, globs: Sequence[str] | None) -> Flags | None:
    """A pattern may match a document's id, its file's path in its source, or its path from here."""
    if globs is None:
        return None
    files, numbers, file_of = snapshot.distinct_files
    # A whole file's id is its name. Records and passages have their own.
    has_own_id = snapshot.column("id_hash")[numbers] != snapshot.column("file")[numbers]
    scope = np.zeros(snapshot.max_doc, bool)
    for glob in globs:
        start = _FROM_ELSEWHERE.match(glob.replace(os.sep, "/"))
        base = os.path.join(os.path.realpath(start[0] if start else "."), "")
        is_match = _matcher(f"/{glob[start.end() :] or '*'}" if start else glob)
        paths = (_paths(file, base, is_path=bool(start)) for file in files)
        scope[numbers] |= np.array([any(map(is_match, own)) for own in paths], bool)[file_of]
        if not start:
            undecided = numbers[has_own_id & ~scope[numbers]]
            scope[undecided] = list(map(is_match, snapshot.ids(undecided)))
    return scope


def _matcher(glob: str) -> Callable[[str], bool]:
    """A pattern without accents matches every accenting."""
    from tfidf_cli.readers.globs import matcher

    is_match = matcher([glob])
    if not glob.isascii():
        return is_match
    return lambda path: is_match(path if path.isascii() else unaccent(path.lower()))


def _paths(file: Located, base: str, is_path: bool) -> list[str]:
    paths = [] if is_path else [file.name, file.row.state.path]
    if file.path.startswith(base):
        paths.append(file.path[len(base) :].replace(os.sep, "/"))
    return paths
