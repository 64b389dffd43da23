"""Whether a source has moved, judged by the files that the index knows it to hold."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from tfidf_cli import limits
from tfidf_cli.errors import DamagedIndexError
from tfidf_cli.store.catalog import Catalog, Home, Source, parse_catalog
from tfidf_cli.store.file_table import FileRow, FileTable
from tfidf_cli.system.filesystem import has_content, is_absent

_SAMPLE = 31  # files
_WORTH_HASHING = 16 * limits.MB


class Witnesses:
    """A sample of the files under each outermost source."""

    def __init__(self, sources: Sequence[Source], rows: Iterable[FileRow]) -> None:
        self._by_name = {source.name: source for source in sources}
        held: defaultdict[str, list[FileRow]] = defaultdict(list)
        for row in rows:
            held[self._by_name[row.state.source].top].append(row)
        self._samples = {top: files[:: len(files) // _SAMPLE + 1] for top, files in held.items()}

    def are_at(self, source: Source, path: str) -> bool:
        """Whether most of a source's files are at a path, unchanged."""
        files = self._moved_to(source, path)
        return 2 * sum(_is_same(file, row) for file, row in files) > len(files)

    def share_a_name_with(self, source: Source, path: str) -> bool:
        return any(os.path.isfile(file) for file, _ in self._moved_to(source, path))

    def _moved_to(self, source: Source, path: str) -> list[tuple[str, FileRow]]:
        return [
            (_moved(self._by_name[row.state.source], source.path, path).locate(row.state.path), row)
            for row in self._samples.get(source.name, [])
        ]


def is_unchanged(path: str, row: FileRow) -> bool:
    status = os.stat(path)
    if status.st_size != row.state.size:
        return False
    if status.st_mtime_ns == row.state.modified:
        return True
    # Copying a file changes only its times.
    return status.st_size <= _WORTH_HASHING and has_content(path, row.content)


def _is_same(path: str, row: FileRow) -> bool:
    """Whether a file has a row's content. Size decides if it is unhashed, or too large to hash."""
    with suppress(OSError):
        if not row.content or row.state.size > _WORTH_HASHING:
            return os.path.getsize(path) == row.state.size
        return os.path.getsize(path) == row.state.size and has_content(path, row.content)
    return False


def move(sources: Iterable[Source], source: Source, path: str) -> list[Source]:
    """Move a source, with those inside it."""
    return [
        _moved(other, source.path, path) if other.top == source.name else other for other in sources
    ]


def _moved(source: Source, old: str, new: str) -> Source:
    below = source.path[len(old) :].replace("\\", "/") if "\\" in old else source.path[len(old) :]
    return source._replace(path=os.path.normpath(new + below))


def open_catalog(data: bytes, folder: Path) -> Catalog:
    catalog, home = parse_catalog(data, folder)
    return catalog if home.folder == str(folder) else _follow_index(catalog, home, folder)


def _follow_index(catalog: Catalog, home: Home, folder: Path) -> Catalog:
    """The catalog of an index that is now in another folder, with the sources that came along."""
    try:
        rows = FileTable(folder / catalog.files).sample(_SAMPLE) if catalog.files else []
    except DamagedIndexError:
        return catalog
    witnesses = Witnesses(catalog.sources, rows)
    was_copied = not is_absent(home.folder)
    paths: dict[str, tuple[str, str]] = {}
    for source in catalog.sources:
        if source.name != source.top:
            continue
        way = home.ways[source.name]
        beside = os.path.normpath(folder / way)
        is_in_project = way.startswith("..") and not way.startswith("../..")
        if is_in_project and (was_copied or not witnesses.are_at(source, source.path)):
            came_along = witnesses.share_a_name_with(source, beside)
        else:
            came_along = is_absent(source.path) and witnesses.are_at(source, beside)
        if came_along:
            paths[source.name] = source.path, beside
    sources = (_moved(old, *paths[old.top]) if old.top in paths else old for old in catalog.sources)
    return catalog._replace(sources=tuple(sources))
