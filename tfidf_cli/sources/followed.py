"""The folders and files that an index follows, and the names that their files get.

A source may lie inside another, to be read with other settings. Its files are then named as
the outer one would name them, so nothing is indexed twice.
"""

import os
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from tfidf_cli.errors import InputError, Option, UsageError
from tfidf_cli.readers.encodings.decoding import check_encoding
from tfidf_cli.readers.formats import COLLECTIONS, FORMATS, TABLES, extension
from tfidf_cli.sources.globs import matcher
from tfidf_cli.sources.paths import PathResolver, below, folders_above, readable
from tfidf_cli.store.catalog import Settings, Source, SourceKind
from tfidf_cli.store.file_table import FileRow
from tfidf_cli.store.moves import Witnesses, move
from tfidf_cli.system.filesystem import is_absent

_COLUMNS = ("text_field", "title_field", "id_field", "field")
_SMALLEST_PASSAGE = 10


def around(path: str, by_path: Mapping[str, Source]) -> list[Source]:
    """The sources that hold a path, nearest first."""
    return [by_path[folder] for folder in folders_above(path) if folder in by_path]


def inherited(outer: Source | None) -> Settings:
    """The settings that a source takes from the one around it: all but the patterns."""
    return outer.settings._replace(include=(), exclude=()) if outer else Settings()


def check_usable(typed: str, path: str) -> None:
    if os.path.isdir(path):
        return
    if not os.path.exists(path):
        raise InputError(f"{typed} does not exist.", "Check the path.")
    if not os.path.isfile(path):
        raise InputError(f"{typed} is not a regular file or a folder.", "Save it to a file first.")
    if extension(path) not in (*FORMATS, *COLLECTIONS):
        raise InputError(
            f"{typed} is not of a supported type.",
            f"Save it as one of: {', '.join([*FORMATS, *COLLECTIONS])}.",
        )


def setting_changes(**given: Any) -> dict[str, Any]:
    """The settings that were given, checked. An empty pattern clears the remembered ones."""
    changes = {name: value for name, value in given.items() if value is not None}
    for name in changes.keys() & {"include", "exclude", "text_field"}:
        changes[name] = tuple(filter(None, changes[name]))
    if "field" in changes:
        changes["field"] = (
            None if "*" in changes["field"] else tuple(filter(None, changes["field"]))
        )
    if "passage_size" in changes:
        if changes["passage_size"] < _SMALLEST_PASSAGE:
            raise UsageError(
                [Option("passage_size"), f" cannot be {changes['passage_size']}."],
                f"Give at least {_SMALLEST_PASSAGE} syllables.",
            )
        changes.setdefault("passages", True)
    if "encoding" in changes:
        changes["encoding"] = check_encoding(changes["encoding"])
    return changes


def check_has_tables(paths: Iterable[str], changes: Mapping[str, Any]) -> None:
    named = [name for name in _COLUMNS if changes.get(name)]
    if named and not any(map(_is_table, paths)):
        raise UsageError(
            [Option(named[0]), " is for a table, and not for a folder or a document."],
            f"Name the table's own file: {', '.join([*TABLES, *COLLECTIONS])}.",
        )


def _is_table(path: str) -> bool:
    return extension(path) in (*TABLES, *COLLECTIONS) and not os.path.isdir(path)


def _changed(source: Source, changes: Mapping[str, Any]) -> Source:
    """Apply changed settings. A spreadsheet is one document, until its columns are named."""
    is_table = _is_table(source.path)
    settings = source.settings._replace(
        **{name: value for name, value in changes.items() if is_table or name not in _COLUMNS}
    )
    if changes.get("text_field") == () and extension(source.path) in TABLES:
        settings = settings._replace(title_field="", id_field="", field=None)
    has_records = is_table and (extension(source.path) in COLLECTIONS or settings.names_columns)
    return source._replace(
        settings=settings, kind=SourceKind.TABLE if has_records else SourceKind.FILES
    )


def resolve(paths: Iterable[str], sources: Sequence[Source]) -> list[str]:
    """The absolute path that a user means by each path, or by the start of some ids."""
    resolver, resolved = PathResolver(), []
    by_path = {source.path: source for source in sources}
    by_name = {source.name: source for source in sources}
    for path in paths:
        given, name = resolver.absolute(path), path.rstrip("/")
        is_path = os.path.lexists(given) or given in by_path or around(given, by_path)
        if not is_path and (source := by_name.get(name.partition("/")[0])):
            given = resolver.absolute(source.locate(name[len(source.name) + 1 :]))
        resolved.append(given)
    return resolved


def follow_renames(
    sources: Sequence[Source], paths: Sequence[str], rows: Iterable[FileRow], notes: list[str]
) -> list[Source]:
    """Let a new path replace a missing source, if it plainly holds the same files."""
    known = {source.path: source for source in sources}
    new = [path for path in paths if path not in known and not around(path, known)]
    missing = [s for s in sources if s.name == s.top and is_absent(s.path)] if new else []
    witnesses = Witnesses(sources, rows if missing else [])
    for old in missing:
        path = next((path for path in new if witnesses.are_at(old, path)), None)
        if path is None:
            notes.append(
                f"{old.path} is missing, and its documents are still in the index. "
                "If you moved or renamed it, drop them with 'tfidf remove'."
            )
            continue
        new.remove(path)
        name = _new_source(path, None, {s.name for s in sources} - {old.name}, notes).name
        sources = [
            s._replace(name=name + s.name[len(old.name) :]) if s.top == old.name else s
            for s in move(sources, old, path)
        ]
        notes.append(f"{old.path} is now {path}.")
    return list(sources)


def register(
    sources: Sequence[Source], paths: Iterable[str], changes: Mapping[str, Any], notes: list[str]
) -> list[Source]:
    """Add paths as sources, or change their settings."""
    by_path = {source.path: source for source in sources}
    names = {source.name for source in sources}
    paths = list(paths)
    named = set(paths)
    for source in sources:  # naming a path that was removed brings it back
        if source.forgotten:
            forgotten = tuple(gone for gone in source.forgotten if source.locate(gone) not in named)
            by_path[source.path] = source._replace(forgotten=forgotten)
    for path in paths:
        outers = around(path, by_path)
        inners = [s for s in by_path.values() if below(s.path, path)] if os.path.isdir(path) else []
        names.difference_update(inner.name for inner in inners)

        source = by_path.get(path) or _new_source(path, outers[0] if outers else None, names, notes)
        by_path[path] = _changed(source, changes)
        names.add(source.name)
        is_excluded = matcher(changes.get("exclude", ()))
        for inner in inners:
            way = f"{below(inner.path, path)}{'/' if os.path.isdir(inner.path) else ''}"
            if is_excluded(way):
                del by_path[inner.path]
                continue
            name = name_inside(source, inner.path)
            shared = {key: changes[key] for key in ("passages", "passage_size") if key in changes}
            settings = inner.settings._replace(**shared)
            by_path[inner.path] = inner._replace(name=name, settings=settings)
            if name != inner.name:
                notes.append(f"{inner.name} is inside {source.name}, so it is now named {name}.")
    return list(by_path.values())


def _new_source(path: str, outer: Source | None, taken: Container[str], notes: list[str]) -> Source:
    if outer:
        inside = outer.forgotten if os.path.isdir(path) else ()
        forgotten = tuple(filter(None, (below(outer.locate(gone), path) for gone in inside)))
        return Source(name_inside(outer, path), path, inherited(outer), outer.prefix, forgotten)
    name = base_name = readable(os.path.basename(path)) or "root"
    if base_name in taken:
        name = unused_prefix(os.path.basename(os.path.dirname(path)), taken, base_name) + base_name
        notes.append(f"Another source is named {base_name}, so {path} is named {name}.")
    return Source(name, path)


def unused_prefix(word: str, taken: Container[str], name: str = "") -> str:
    """The first of `word:`, `word2:` and so on that, put before `name`, is not taken."""
    prefixes = (f"{readable(word)}{number if number > 1 else ''}:" for number in count(1))
    return next(prefix for prefix in prefixes if prefix + name not in taken)


def forget(
    sources: Sequence[Source], paths: Container[str], lasting: Iterable[str]
) -> list[Source]:
    """Drop the sources at or under `paths`. Those above a `lasting` path will leave it out."""
    remaining = {
        source.path: source
        for source in sources
        if not any(path in paths for path in (source.path, *folders_above(source.path)))
    }
    forgotten = {path: dict.fromkeys(source.forgotten) for path, source in remaining.items()}
    for path in lasting:
        for outer in around(path, remaining):
            forgotten[outer.path][below(path, outer.path) or ""] = None
    return [source._replace(forgotten=tuple(forgotten[path])) for path, source in remaining.items()]


def name_inside(outer: Source, path: str) -> str:
    return f"{outer.name}/{readable(below(path, outer.path) or '')}"
