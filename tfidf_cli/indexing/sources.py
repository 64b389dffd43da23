"""The folders and files that an index follows, and the names that their files get.

A source may lie inside another, to be read with other settings. Its files are then named as
the outer one would name them, so nothing is indexed twice.
"""

import os
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from tfidf_cli.errors import InputError
from tfidf_cli.readers.decoding import check_encoding
from tfidf_cli.readers.formats import COLLECTION, FORMATS, extension
from tfidf_cli.store.catalog import Settings, Source


def absolute(path: str | os.PathLike[str]) -> str:
    """A path without links in it. A link to a file keeps its own name."""
    folder, name = os.path.split(os.path.abspath(path))
    return (
        os.path.realpath(path)
        if os.path.isdir(path)
        else os.path.join(os.path.realpath(folder), name)
    )


def below(path: str, folder: str) -> str | None:
    """The way from a folder down to a path: empty for the folder, and None from outside it."""
    if path == folder:
        return ""
    top = os.path.join(folder, "")
    return path[len(top) :].replace(os.sep, "/") if path.startswith(top) else None


def is_under(path: str, tops: Iterable[str]) -> bool:
    """For paths with `/`. An empty top holds everything."""
    return any(not top or path == top or path.startswith(top + "/") for top in tops)


def readable(name: str) -> str:
    """A file name as ids have it: composed, and with undecodable bytes spelled out."""
    if not name.isprintable():
        name = name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return unicodedata.normalize("NFC", name)


def outer_of(source: Source, sources: Iterable[Source]) -> Source | None:
    """The nearest source that holds this one."""
    around = [other for other in sources if below(source.path, other.path)]
    return max(around, key=lambda other: len(other.path), default=None)


def inherited(outer: Source | None) -> Settings:
    return outer.settings._replace(include=(), exclude=()) if outer else Settings()


def check_usable(path: str | os.PathLike[str]) -> None:
    if os.path.isdir(path):
        return
    if not os.path.exists(path):
        raise InputError(f"{path} does not exist. Check the path.")
    if not os.path.isfile(path):
        raise InputError(f"{path} is not a regular file or a folder. Save it to a file first.")
    if extension(os.fspath(path)) not in (*FORMATS, COLLECTION):
        raise InputError(
            f"{path} is not of a supported type. Save it as one of: "
            f"{', '.join([*FORMATS, COLLECTION])}."
        )


def setting_changes(**given: Any) -> dict[str, Any]:
    """The settings that were given, checked. An empty pattern clears the remembered ones."""
    changes = {name: value for name, value in given.items() if value is not None}
    for name in changes.keys() & {"include", "exclude"}:
        changes[name] = tuple(filter(None, changes[name]))
    if "encoding" in changes:
        changes["encoding"] = check_encoding(changes["encoding"])
    return changes


def resolve(path: str | os.PathLike[str], sources: Iterable[Source]) -> str:
    """What a user means by a path, or by the start of some ids."""
    given = absolute(path)
    if not any(below(given, s.path) is not None or below(s.path, given) for s in sources):
        name = os.fspath(path).rstrip("/")
        for source in sources:
            if is_under(name, [source.name]) and not os.path.lexists(given):
                return source.locate(name[len(source.name) + 1 :])
    return given


def register(
    sources: Sequence[Source], path: str, changes: Mapping[str, Any], notes: list[str]
) -> list[Source]:
    """Add a path as a source, or change its settings."""
    sources = [_remembering(source, path) for source in sources]
    for place, source in enumerate(sources):
        if "passages" in changes and below(source.path, path):
            settings = source.settings._replace(passages=changes["passages"])
            sources[place] = source._replace(settings=settings)
    for place, source in enumerate(sources):
        if source.path == path:
            sources[place] = source._replace(settings=source.settings._replace(**changes))
            return sources

    new = Source("", path)
    outer = outer_of(new, sources)
    inner = [source for source in sources if below(source.path, path)]
    if outer:
        new = new._replace(name=_inside(outer, path), prefix=outer.prefix)
    else:
        own = readable(os.path.basename(path)) or "root"
        taken = [source.name for source in sources if source not in inner]
        parent = os.path.basename(os.path.dirname(path))
        new = new._replace(name=unused_prefix(parent, taken, own) + own if own in taken else own)
        if new.name != own:
            notes.append(f"Another source is named {own}, so {path} is named {new.name}.")
    new = new._replace(settings=inherited(outer)._replace(**changes))

    for source in inner:
        name = _inside(new, source.path)
        if name != source.name:
            sources[sources.index(source)] = source._replace(name=name)
            notes.append(f"{source.name} is inside {new.name}, so its ids now start with {name}.")
    return [*sources, new]


def unused_prefix(word: str, taken: Iterable[str], name: str = "") -> str:
    """A prefix for a name or for ids."""
    prefixes = (f"{readable(word)}{number if number > 1 else ''}:" for number in count(1))
    taken = set(taken)
    return next(prefix for prefix in prefixes if prefix + name not in taken)


def forget(sources: Sequence[Source], path: str) -> list[Source]:
    """Drop the sources at or under a path, and have those above it leave it out from now on."""
    remaining = []
    for source in sources:
        if below(source.path, path) is None:
            inside = below(path, source.path)
            if inside and os.path.lexists(path) and inside not in source.forgotten:
                source = source._replace(forgotten=(*source.forgotten, inside))
            remaining.append(source)
    return remaining


def _remembering(source: Source, path: str) -> Source:
    """Naming a path that was removed brings it back."""
    inside = below(path, source.path)
    return source._replace(forgotten=tuple(gone for gone in source.forgotten if gone != inside))


def _inside(outer: Source, path: str) -> str:
    return f"{outer.name}/{readable(below(path, outer.path) or '')}"
