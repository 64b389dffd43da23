"""The documents that `--in` and `--where` admit."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from tfidf_cli.arrays import Flags
from tfidf_cli.store.catalog import Source
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.text.spelling import unaccent

if TYPE_CHECKING:
    from tfidf_cli.search.fields import Column
    from tfidf_cli.search.where import Test

# Fields that were read, by the name of a segment's postings and their own.
Columns: TypeAlias = dict[tuple[str, str], "Column"]

_FROM_ELSEWHERE = r"(?:\.\.?(?:/|$))+|(?:\w:)?/"
_NO_LETTER = "\u0300"  # stands for any accent that is a character of its own


class Scope(NamedTuple):
    globs: tuple[str, ...] | None = None  # any of them admits a document
    tests: tuple["Test", ...] = ()  # it must pass all of them

    @property
    def is_everything(self) -> bool:
        return self.globs is None and not self.tests


def in_scope(snapshot: Snapshot, scope: Scope, columns: Columns) -> Flags:
    admitted = snapshot.live
    if scope.globs is not None:
        matched = np.zeros(snapshot.max_doc, bool)
        for glob in scope.globs:
            matched |= _matching(snapshot, glob)
        admitted = admitted & matched
    if scope.tests:
        from tfidf_cli.search.where import passing

        admitted = admitted & passing(snapshot, scope.tests, columns)
    return admitted


def _matching(snapshot: Snapshot, glob: str) -> Flags:
    """A glob may match a document's id, its file's path in its source, or its path from here."""
    from tfidf_cli.readers.globs import fold, matches

    start = re.match(_FROM_ELSEWHERE, glob.replace(os.sep, "/"))
    base = os.path.join(os.path.realpath(start[0] if start else "."), "")
    pattern = f"/{glob[start.end() :] or '*'}" if start else glob
    is_anchored = "/" in pattern.replace(os.sep, "/").rstrip("/")

    def simplified(joined: str) -> list[str]:
        """A pattern without accents matches every accenting."""
        return (_without_accents(joined) if glob.isascii() else fold(joined)).split("\0")[:-1]

    below = simplified(snapshot.files.joined("path"))
    is_match = np.zeros(len(below), bool)
    for source, rows in snapshot.rows_by_source():
        own = below if len(rows) == len(below) else [below[row] for row in rows.tolist()]
        folders = _folders(source, base, bool(start), is_anchored)
        for folder in simplified("\0".join([*folders, ""])):
            paths = [folder + path if path else folder[:-1] for path in own]
            is_match[rows] |= np.fromiter(matches(pattern, paths), bool, len(paths))
        if base.startswith(top := os.path.join(source.path, "")) and base != top:
            (way,) = simplified(base[len(top) :].replace(os.sep, "/") + "\0")
            inside = [at for at, path in enumerate(own) if path.startswith(way)]
            paths = [own[at][len(way) :] for at in inside]
            is_match[rows[inside]] |= np.fromiter(matches(pattern, paths), bool, len(paths))

    matched = np.zeros(snapshot.max_doc, bool)
    documents, rows = snapshot.file_rows(of_tables=True)
    matched[documents] = is_match[rows]
    # A whole file's id is its name. Records and passages have their own.
    has_own_id = snapshot.column("id_hash") != snapshot.column("file")
    if not start and (has_own_id & ~matched & snapshot.live).any():
        ids = simplified("".join(segment.ids.joined() for segment in snapshot.segments))
        matched |= has_own_id & np.fromiter(matches(pattern, ids), bool, len(ids))
    return matched


def _without_accents(text: str) -> str:
    """In lower case. Megabytes of paths have few distinct letters, so a table is quickest."""
    if text.isascii():
        return text.lower()
    points = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    table = np.zeros(points.max() + 1, "<u4")
    table[points] = 1
    for point in table.nonzero()[0].tolist():
        table[point] = ord(unaccent(chr(point).lower())[:1] or _NO_LETTER)
    return table.take(points).tobytes().decode("utf-32-le").replace(_NO_LETTER, "")


def _folders(source: Source, base: str, is_path: bool, is_anchored: bool) -> Sequence[str]:
    """What may stand before a path below a source: its name, nothing, or the way from `base`."""
    folders = [] if is_path else [f"{source.name}/", *[""] * is_anchored]
    if (top := os.path.join(source.path, "")).startswith(base):
        way = top[len(base) :].replace(os.sep, "/")
        folders += [way] if way or is_anchored else []
    return list(dict.fromkeys(folders))
