"""The file table (`*.files`): every file that was read, and the state it was in.

key, row                  the hashes of the files' names, sorted, and the row of each
name                      by row, as are all below: the file's name in the index
source, path, recipe      the strings of its `FileState`
size, modified, changed   the numbers of its `FileState`
content                   a hash of its bytes, or 0 if it was not read whole
problem, waiting          why it was skipped, and the keys of its pages that wait for OCR
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfidf_cli.arrays import Ints
from tfidf_cli.errors import REPAIR, DamagedIndexError
from tfidf_cli.store import upgrade
from tfidf_cli.store.arrayfile import ArrayFile, Strings, fingerprints, write_arrays

READERS_VERSION = 5  # raise it when a reader changes, so that `index` reads files again
NO_DOCUMENT = "it is a picture with no text"  # the one problem that is not reported


class FileState(NamedTuple):
    """A file is read again when any of these changes."""

    source: str  # the name of its source
    path: str  # below that source, or empty when it is the source
    recipe: str  # the readers' version, and the settings that shape its documents
    size: int
    modified: int
    changed: int  # st_ctime_ns, which programs cannot set back


class FileRow(NamedTuple):
    state: FileState
    content: int = 0  # a hash of its bytes, where it was read whole
    problem: str = ""  # why it was skipped
    waiting: str = ""  # the keys of its pages that wait for OCR, with spaces between

    @property
    def is_skipped(self) -> bool:
        return self.problem not in ("", NO_DOCUMENT)


_TEXTS = ("source", "path", "recipe")
_NUMBERS = ("size", "modified", "changed")


def write_file_table(path: Path, rows: Mapping[str, FileRow]) -> None:
    """Store rows by name. The hash of a name is the key by which documents refer to a file."""
    keys = fingerprints(rows)
    order = keys.argsort()
    arrays = {"key": keys[order], "row": order, **Strings.of("name", rows)}
    states = [row.state for row in rows.values()]
    for place, name in enumerate(FileState._fields):
        values = [state[place] for state in states]
        if name in _TEXTS:
            arrays |= Strings.of(name, map(str, values))
        else:
            arrays[name] = np.array(values, np.int64)
    arrays["content"] = np.array([row.content for row in rows.values()], np.uint64)
    arrays |= Strings.of("waiting", (row.waiting for row in rows.values()))
    arrays |= Strings.of("problem", (row.problem.replace("\0", "") for row in rows.values()))
    write_arrays(path, arrays)


class FileTable:
    def __init__(self, path: Path) -> None:
        damage = DamagedIndexError(f"The file table {path} is damaged or missing.", REPAIR)
        self.file = ArrayFile(path, damage)
        upgrade.complete_file_table(self.file)
        self._strings = self.file.strings()

    def rows(self) -> dict[str, FileRow]:
        numbers = (self.file.whole(name).tolist() for name in _NUMBERS)
        states = map(FileState, *map(self.texts, _TEXTS), *numbers)
        waiting = self.texts("waiting")
        contents = self.file.whole("content").tolist()
        rows = map(FileRow, states, contents, self.texts("problem"), waiting)
        return dict(zip(self.texts("name"), rows, strict=True))

    def joined(self, name: str) -> str:
        return self._strings[name].joined()

    def texts(self, name: str) -> list[str]:
        return self._strings[name].whole()

    def rows_of(self, keys: Ints) -> Ints:
        rows: Ints = self.file["row"].take(self.file["key"].search(keys)).astype(np.intp)
        return rows

    def has_older_readings(self) -> bool:
        recipes = set(self.texts("recipe"))
        return any(int(recipe.partition(" ")[0]) < READERS_VERSION for recipe in recipes)

    def sample(self, size: int) -> list[FileRow]:
        """About `size` rows of each source."""
        by_source: dict[str, list[int]] = {}
        for place, source in enumerate(self.texts("source")):
            by_source.setdefault(source, []).append(place)
        places = [place for rows in by_source.values() for place in rows[:: len(rows) // size + 1]]
        return list(map(self._row, places))

    def find(self, key: int) -> tuple[str, FileRow]:
        """The name and the row of the file that has a key."""
        place = self.file["row"].item(self.file["key"].between(key, key + 1).start)
        return self._strings["name"].text(place), self._row(place)

    def _row(self, place: int) -> FileRow:
        file, strings = self.file, self._strings
        state = FileState._make(
            [strings[name].text(place) for name in _TEXTS]
            + [file[name].item(place) for name in _NUMBERS]
        )
        waiting = strings["waiting"].text(place)
        return FileRow(state, file["content"].item(place), strings["problem"].text(place), waiting)
