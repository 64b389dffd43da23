"""What the sources hold now, as the file table would record it."""

import os
from collections import Counter
from collections.abc import Callable, Container, Sequence
from functools import cache

from tfidf_cli.readers.formats import COLLECTIONS, FORMATS, IMAGES, LITTER, extension
from tfidf_cli.results import Skipped
from tfidf_cli.sources.followed import around, inherited
from tfidf_cli.sources.globs import matcher
from tfidf_cli.sources.paths import below, is_under, readable
from tfidf_cli.sources.walking import Listing, walk
from tfidf_cli.store.catalog import Source, SourceKind
from tfidf_cli.store.file_names import MARKER, is_index
from tfidf_cli.store.file_table import READERS_VERSION, FileState
from tfidf_cli.system.filesystem import is_absent, is_closed_off, mount_point, stamp


class Scan:
    def __init__(self, sources: Sequence[Source], index_folder: str) -> None:
        self.files: dict[str, FileState] = {}  # by name
        self.out_of_reach: set[str] = set()  # names at or under which everything stays as it is
        self.skipped: list[Skipped] = []
        self.needless: set[str] = set()  # the names of sources that add nothing, and can be dropped
        self.mounts: dict[str, str] = {}  # by the name of each source that was reached
        self._ignored: set[str] = set()
        self._unsupported: dict[str, Counter[str]] = {}
        self._index_folder, self._mount_point = index_folder, cache(mount_point)
        needed: dict[str, Source] = {}
        for source in sorted(sources, key=lambda source: len(source.path)):
            self._add(source, around(source.path, needed))
            if source.name not in self.needless:
                needed[source.path] = source

    @property
    def ignored(self) -> int:
        return len(self._ignored - self.files.keys())

    @property
    def unsupported(self) -> dict[str, int]:
        return dict(sum(self._unsupported.values(), Counter()).most_common())

    def leave_alone(self, name: str) -> None:
        """Take a file out of the scan, so that whatever the index has of it stays as it is."""
        self.files.pop(name, None)
        self.out_of_reach.add(name)

    def has_table_changed(self, sources: Sequence[Source]) -> bool:
        """Whether a file of records, such as JSON Lines, has changed since this scan.

        One that looked malformed may then have been half saved, and is worth reading again.
        """
        return any(
            _states(source, _list(source, [])).get(source.name) != self.files[source.name]
            for source in sources
            if source.name in self.files and source.kind is SourceKind.TABLE
        )

    def _add(self, source: Source, outers: list[Source]) -> None:
        outer = outers[0] if outers else None
        if is_under(source.name, self.out_of_reach):
            return
        if outer is None and is_unplugged(source, self._index_folder):
            self.out_of_reach.add(source.name)
            reason = (
                "it or its drive is missing, so its documents are kept; 'tfidf remove' drops them"
            )
            self.skipped.append(Skipped(source.path, reason))
            return
        if is_absent(source.path):
            self.needless.add(source.name)
            return
        listing = _list(source, outers)
        files = _states(source, listing)
        if outer is None and files:
            folder = source.path if os.path.isdir(source.path) else os.path.dirname(source.path)
            self.mounts[source.name] = self._mount_point(folder)
        candidates = self.files if outer and os.path.isdir(source.path) else [source.name]
        covered = {
            name for name in candidates if name in self.files and is_under(name, [source.name])
        }
        if outer and source.settings == inherited(outer) and covered == files.keys():
            self.needless.add(source.name)
            return
        for name in covered:
            del self.files[name]
        self.files |= files

        self._ignored.update(f"{source.name}/{readable(path)}" for path in listing.ignored)
        if not covered:
            self._unsupported[source.name] = listing.unsupported
        for path, error in listing.unreachable.items():
            if not is_closed_off(error):
                self.out_of_reach.add(f"{source.name}/{readable(path)}".rstrip("/"))
            self.skipped.append(Skipped(source.locate(path), problem_of(error)))


def is_unplugged(source: Source, index_folder: str) -> bool:
    """Whether a source's folder is missing, or is only the empty mount point of a drive."""
    if os.path.isfile(source.path):
        return False
    is_file = not os.path.isdir(source.path) and extension(source.path) in (*FORMATS, *COLLECTIONS)
    folder = os.path.dirname(source.path) if is_file else source.path
    try:
        with os.scandir(folder) as entries:
            is_empty = all(entry.path == index_folder or entry.name in LITTER for entry in entries)
    except FileNotFoundError, NotADirectoryError:
        return True
    except OSError:
        return False  # listing it will name the cause
    return is_empty and mount_point(folder) != source.mount


def _states(source: Source, listing: Listing) -> dict[str, FileState]:
    settings, states, forgotten = source.settings, {}, set(source.forgotten)
    recipe = f"{READERS_VERSION} {settings.encoding} {settings.passages:d} {source.prefix}"
    recipe += " no OCR" if settings.ocr is False else ""
    if settings.passages or source.kind is SourceKind.TABLE:
        columns = settings.text_field, settings.title_field, settings.id_field, settings.field
        recipe += f" {settings.passage_size} {columns!a}"
    for path, (size, modified, changed) in listing.files.items():
        if forgotten and is_under(path, forgotten):
            continue
        name = readable(path)
        if name != path and name in listing.files:
            name = path  # two files that differ only in Unicode form
        state = FileState(source.name, path, recipe, size, modified, changed)
        states[f"{source.name}/{name}" if path else source.name] = state
    return states


def _is_index(folder: str, names: Container[str]) -> bool:
    return MARKER in names and is_index(folder)


def _list(source: Source, outers: list[Source]) -> Listing:
    if not os.path.isdir(source.path):
        try:
            return Listing({"": stamp(source.path, os.stat(source.path))}, {}, [], Counter())
        except OSError as error:
            return Listing({}, {"": error}, [], Counter())
    settings = source.settings
    exclusions = [matcher(settings.exclude)] if settings.exclude else []
    exclusions += [_exclusion_inside(outer, source) for outer in outers if outer.settings.exclude]
    return walk(
        source.path,
        is_included=matcher(settings.include) if settings.include else None,
        exclusions=exclusions,
        no_ignore=settings.no_ignore,
        extensions=FORMATS.keys() - (IMAGES if settings.ocr is False else ()),
        is_off_limits=_is_index,
    )


def _exclusion_inside(outer: Source, inner: Source) -> Callable[[str], bool]:
    """Apply an outer source's `--exclude` to an inner one, but not globs that shut it out."""
    way = f"{below(inner.path, outer.path)}/"
    is_excluded = matcher(glob for glob in outer.settings.exclude if not matcher([glob])(way))
    return lambda path: is_excluded(way + path)


def problem_of(error: OSError) -> str:
    """Why a file or folder did not open. Unless it was closed off, that may pass."""
    if is_closed_off(error):
        return "you may not read it; check its permissions"
    return f"it cannot be read just now ({error.strerror or error}); index again later"
