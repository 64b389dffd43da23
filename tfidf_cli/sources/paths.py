"""Paths as users type them, as the disk has them, and as ids show them."""

import os
import unicodedata
from collections.abc import Container, Iterator

from tfidf_cli.errors import UsageError


class PathResolver:
    """Gives each file one path, however it is typed. It lists a folder only once."""

    def __init__(self) -> None:
        self._listings: dict[str, set[str]] = {}
        self._real: dict[str, str] = {}
        self._stored: dict[str, str] = {}

    def absolute(self, path: str) -> str:
        """A path without links in it. A link to a file keeps its own name."""
        if not path:
            raise UsageError(
                "A path is empty.", "Name a folder or file. The current folder is '.'."
            )
        if os.path.isdir(path):
            return self._as_stored(os.path.realpath(path))
        folder, name = os.path.split(os.path.abspath(path))
        if folder not in self._real:
            self._real[folder] = os.path.realpath(folder)
        return self._as_stored(os.path.join(self._real[folder], name))

    def _as_stored(self, path: str) -> str:
        """Spell each name of a path in the letter case and Unicode form that its folder has."""
        folder, name = os.path.split(path)
        if name and path not in self._stored:
            folder = self._as_stored(folder)
            self._stored[path] = os.path.join(folder, self._listed_name(folder, name))
        return self._stored.get(path, path)

    def _listed_name(self, folder: str, name: str) -> str:
        if folder not in self._listings:
            try:
                self._listings[folder] = set(os.listdir(folder))
            except OSError:
                self._listings[folder] = set()
        if name in self._listings[folder]:
            return name
        # If it opens although it is not listed, this file system ignores case.
        key = str.casefold if os.path.lexists(os.path.join(folder, name)) else str
        wanted, listing = key(readable(name)), self._listings[folder]
        return next((listed for listed in listing if key(readable(listed)) == wanted), name)


def below(path: str, folder: str) -> str | None:
    """The way from a folder down to a path: empty for the folder, and None from outside it."""
    if path == folder:
        return ""
    top = os.path.join(folder, "")
    return path[len(top) :].replace(os.sep, "/") if path.startswith(top) else None


def folders_above(path: str) -> Iterator[str]:
    """Yield the folders that hold a path, nearest first."""
    while (folder := os.path.dirname(path)) != path:
        yield (path := folder)


def is_under(path: str, tops: Container[str]) -> bool:
    """Whether a path, with `/` between its parts, is one of `tops` or lies below one."""
    while path and path not in tops:
        path = path.rpartition("/")[0]
    return bool(path)


def readable(name: str) -> str:
    """A file name as ids have it: composed, and with undecodable bytes spelled out."""
    if not name.isprintable():
        name = os.fsencode(name).decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name)
