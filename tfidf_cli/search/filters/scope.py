"""The documents that `--in` and `--where` admit."""

import os
import re
import unicodedata
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tfidf_cli.analysis.spelling import unaccent
from tfidf_cli.arrays import Flags
from tfidf_cli.sources.paths import below
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.catalog import Source
from tfidf_cli.store.snapshot import Snapshot

if TYPE_CHECKING:
    from tfidf_cli.search.filters.fields import FieldValues
    from tfidf_cli.search.filters.where import Test

# Fields that were read, by the name of a segment's postings and the field's name.
type FieldCache = dict[tuple[str, str], "FieldValues"]

_FROM_ELSEWHERE = r"(?:\.\.?(?:/|$))+|(?:\w:)?/"
_NO_LETTER = "\u0300"  # stands for any accent that is a character of its own


class Scope(NamedTuple):
    globs: tuple[str, ...] | None = None  # any of them admits a document
    tests: tuple[Test, ...] = ()  # a document must pass all of them
    # In a view, globs match whole ids, or whole paths from this folder, just as they are spelled.
    exact_from: str | None = None

    @property
    def is_everything(self) -> bool:
        return self.globs is None and not self.tests


def in_scope(snapshot: Snapshot, scope: Scope, columns: FieldCache) -> Flags:
    admitted = snapshot.live
    if scope.globs is not None:
        matched = np.zeros(snapshot.max_doc, bool)
        for glob in scope.globs:
            matched |= _named_by(snapshot, glob, scope.exact_from)
        admitted = admitted & matched
    if scope.tests:
        from tfidf_cli.search.filters.where import passing

        admitted = admitted & passing(snapshot, scope.tests, columns)
    return admitted


def _named_by(snapshot: Snapshot, glob: str, exact_from: str | None) -> Flags:
    """Flag a glob's documents. An existing path means that path; other globs match more loosely."""
    glob = _composed(glob)
    if exact_from is not None:
        return _matching(snapshot, glob, _composed, exact_from)
    if (on_disk := _at_path(snapshot, glob)) is not None:
        return on_disk
    if not re.search("[*?]", glob) and (as_spelled := _matching(snapshot, glob, _composed)).any():
        return as_spelled
    from tfidf_cli.analysis.offsets import lowered

    return _matching(snapshot, glob, _without_accents if glob.isascii() else lowered)


def _at_path(snapshot: Snapshot, typed: str) -> Flags | None:
    """The documents at or under a path, if it exists in a source or holds one."""
    if "\0" in typed or not os.path.exists(typed):
        return None
    path, is_related = os.path.realpath(typed), False
    in_sources = snapshot.files.texts("path")
    is_match = np.zeros(len(in_sources), bool)
    for source, rows in snapshot.rows_by_source():
        holds_source = below(source.path, folder=path) is not None
        if way := below(path, folder=source.path):  # it lies inside the source, this way down
            is_match[rows] = [f"{in_sources[row]}/".startswith(f"{way}/") for row in rows.tolist()]
        elif holds_source:
            is_match[rows] = True
        is_related |= bool(way) or holds_source
    return _documents_of(snapshot, is_match) if is_related else None


def _documents_of(snapshot: Snapshot, rows_of_files: Flags) -> Flags:
    matched = np.zeros(snapshot.max_doc, bool)
    documents, rows = snapshot.file_rows(of_tables=True)
    matched[documents] = rows_of_files[rows]
    return matched


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _matching(
    snapshot: Snapshot, glob: str, spelled: Callable[[str], str], exact_from: str | None = None
) -> Flags:
    """Flag documents whose id, path in their source, or path from here matches a glob."""
    from tfidf_cli.sources.globs import matches

    start = re.match(_FROM_ELSEWHERE, glob.replace(os.sep, "/"))
    here = os.path.join(exact_from or ".", start[0] if start else ".")
    base = os.path.join(os.path.realpath(here), "")
    pattern = spelled(f"/{glob[start.end() :] or '*'}" if start else "/" * bool(exact_from) + glob)
    is_anchored = "/" in pattern.replace(os.sep, "/").rstrip("/")

    def simplified(joined: str) -> list[str]:
        return spelled(joined).split("\0")[:-1]

    in_sources = simplified(snapshot.files.joined("path"))
    is_match = np.zeros(len(in_sources), bool)
    for source, rows in snapshot.rows_by_source():
        is_only_source = len(rows) == len(in_sources)
        files = in_sources if is_only_source else [in_sources[row] for row in rows.tolist()]
        folders = [] if start else [f"{source.name}/", *[""] * (is_anchored and not exact_from)]
        folders += _way_from(base, source, is_anchored)
        for folder in simplified("\0".join([*dict.fromkeys(folders), ""])):
            paths = [folder + path if path else folder[:-1] for path in files]
            is_match[rows] |= np.fromiter(matches(pattern, paths), bool, len(paths))
        if base.startswith(top := os.path.join(source.path, "")) and base != top:
            (way,) = simplified(base[len(top) :].replace(os.sep, "/") + "\0")
            inside = [at for at, path in enumerate(files) if path.startswith(way)]
            paths = [files[at][len(way) :] for at in inside]
            is_match[rows[inside]] |= np.fromiter(matches(pattern, paths), bool, len(paths))

    matched = _documents_of(snapshot, is_match)
    # A whole file's id is its name. Records and passages have their own.
    has_separate_id = snapshot.column("id_hash") != snapshot.column("file")
    if not start and (has_separate_id & ~matched & snapshot.live).any():
        ids = simplified("".join(segment.ids.joined() for segment in snapshot.segments))
        matched |= has_separate_id & np.fromiter(matches(pattern, ids), bool, len(ids))
        matched |= snapshot.column("record_hash") == fingerprints([glob])[0]
    return matched & snapshot.live


def _without_accents(text: str) -> str:
    """Lower-case and strip accents. Paths have few distinct letters, so a table is quickest."""
    if text.isascii():
        return text.lower()
    points = np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")
    table = np.zeros(points.max() + 1, "<u4")
    table[points] = 1
    for point in table.nonzero()[0].tolist():
        table[point] = ord(unaccent(chr(point).lower())[:1] or _NO_LETTER)
    return table.take(points).tobytes().decode("utf-32-le").replace(_NO_LETTER, "")


def _way_from(base: str, source: Source, is_anchored: bool) -> list[str]:
    """Return the prefix of a source's paths as seen from `base`, if that is a folder above it."""
    if not (top := os.path.join(source.path, "")).startswith(base):
        return []
    way = top[len(base) :].replace(os.sep, "/")
    return [way] if way or is_anchored else []
