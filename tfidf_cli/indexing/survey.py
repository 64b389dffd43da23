"""What the sources hold now, as the file table would record it."""

import os
from collections import Counter
from collections.abc import Sequence

from tfidf_cli.indexing.jobs import unreachable
from tfidf_cli.indexing.sources import around, inherited, is_under, readable
from tfidf_cli.readers.formats import COLLECTION, FORMATS, extension
from tfidf_cli.readers.walking import Listing, stamp, walk
from tfidf_cli.results import Skipped
from tfidf_cli.store.catalog import MARKER, Source
from tfidf_cli.store.files import FileState

READERS_VERSION = 1  # raise it when a reader changes, so that `index` reads files again
_LITTER = (".DS_Store", "desktop.ini", "Thumbs.db")  # an empty folder may have these


class Survey:
    def __init__(self, sources: Sequence[Source], index_folder: str) -> None:
        self.files: dict[str, FileState] = {}  # by name
        self.out_of_reach: set[str] = set()  # names at or under which everything stays as it is
        self.skipped: list[Skipped] = []
        self.needless: set[str] = set()  # the names of sources that add nothing, and can be dropped
        self._ignored: set[str] = set()
        self._unsupported: dict[str, Counter[str]] = {}
        self._index_folder = index_folder
        needed: dict[str, Source] = {}
        for source in sorted(sources, key=lambda source: len(source.path)):
            self._add(source, next(iter(around(source.path, needed)), None))
            if source.name not in self.needless:
                needed[source.path] = source

    @property
    def ignored(self) -> int:
        return len(self._ignored - self.files.keys())

    @property
    def unsupported(self) -> dict[str, int]:
        return dict(sum(self._unsupported.values(), Counter()).most_common())

    def _add(self, source: Source, outer: Source | None) -> None:
        if is_under(source.name, self.out_of_reach):
            return
        if outer is None and self._is_unplugged(source.path):
            self.out_of_reach.add(source.name)
            reason = "it is missing or empty, so its documents are kept; 'tfidf remove' drops them"
            self.skipped.append(Skipped(source.path, reason))
            return
        if not os.path.exists(source.path):
            self.needless.add(source.name)
            return
        listing = _list(source)
        files = _states(source, listing)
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
        for path, cause in listing.unreachable.items():
            self.out_of_reach.add(f"{source.name}/{readable(path)}".rstrip("/"))
            self.skipped.append(Skipped(source.locate(path), unreachable(cause)))

    def _is_unplugged(self, path: str) -> bool:
        """A missing file was deleted if its folder is still in use. A folder may come back."""
        if os.path.isfile(path):
            return False
        was_file = not os.path.isdir(path) and extension(path) in (*FORMATS, COLLECTION)
        try:
            with os.scandir(os.path.dirname(path) if was_file else path) as entries:
                return all(
                    entry.path == self._index_folder or entry.name in _LITTER for entry in entries
                )
        except OSError:
            return True


def _states(source: Source, listing: Listing) -> dict[str, FileState]:
    settings, states = source.settings, {}
    recipe = f"{READERS_VERSION} {settings.encoding} {settings.passages:d} {source.prefix}"
    for path, (size, modified, changed) in listing.files.items():
        if source.forgotten and is_under(path, source.forgotten):
            continue
        name = readable(path)
        if name != path and name in listing.files:
            name = path  # two files that differ only in Unicode form
        state = FileState(source.name, path, recipe, size, modified, changed)
        states[f"{source.name}/{name}" if path else source.name] = state
    return states


def _list(source: Source) -> Listing:
    if not os.path.isdir(source.path):
        return Listing({"": stamp(os.stat(source.path))}, {}, [], Counter())
    include, exclude, no_ignore, *_ = source.settings
    return walk(source.path, include=include, exclude=exclude, no_ignore=no_ignore, marker=MARKER)
