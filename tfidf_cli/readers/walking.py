"""The files of a folder that should be indexed."""

import os
from collections import Counter
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tfidf_cli.errors import UnreadableError
from tfidf_cli.readers.formats import FORMATS, extension
from tfidf_cli.readers.globs import matcher
from tfidf_cli.system.filesystem import Stamp, is_folder, is_hidden, stamp

_IGNORE_FILE = ".gitignore"

# Whether a path below the walked folder is ignored, or None if the rule does not say.
_Rule = Callable[[str], bool | None]


class Listing(NamedTuple):
    """Paths are below the walked folder, with `/` between their parts."""

    files: dict[str, Stamp]
    unreachable: dict[str, OSError]  # folders and files
    ignored: list[str]
    unsupported: Counter[str]


def walk(
    root: str,
    *,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    no_ignore: bool = False,
    is_off_limits: Callable[[str, Container[str]], bool] = lambda folder, names: False,
) -> Listing:
    """List a folder. Links are never followed, nor is a folder that is off limits."""
    listing = Listing({}, {}, [], Counter())
    included = matcher(include) if include else None
    excluded = matcher(exclude) if exclude else None
    pending = [(root, "", [] if no_ignore else _inherited_rules(Path(root)))]
    while pending:
        folder, below, rules = pending.pop()
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
            if _IGNORE_FILE in entries and not no_ignore:
                rules = [_rule(Path(folder), drop=len(below)), *rules]
        except OSError as error:
            listing.unreachable[below.rstrip("/")] = error
            continue
        if is_off_limits(folder, entries):
            continue

        for name, entry in entries.items():
            path = below + name
            is_file = entry.is_file(follow_symlinks=False)
            if not is_file and is_folder(entry):
                path += "/"
            if (
                is_hidden(entry)
                or not (is_file or path.endswith("/"))
                or (excluded and excluded(path))
                or (rules and _ignored(path, rules))
                or (is_file and included and not included(path))
            ):
                if name not in (_IGNORE_FILE, ".tfidf"):
                    listing.ignored.append(path)
            elif not is_file:
                pending.append((entry.path, path, rules))
            elif (kind := extension(name)) not in FORMATS:
                listing.unsupported[kind or "no extension"] += 1
            else:
                try:
                    listing.files[path] = stamp(entry.path, entry.stat(follow_symlinks=False))
                except OSError as error:
                    listing.unreachable[path] = error
    return listing


def _ignored(path: str, rules: list[_Rule]) -> bool:
    """The nearest ignore file that has an opinion decides."""
    return next((verdict for rule in rules if (verdict := rule(path)) is not None), False)


def _rule(folder: Path, drop: int = 0, prefix: str = "") -> _Rule:
    """A folder's ignore file. `drop` and `prefix` turn our paths into paths from that folder."""
    from pathspec import GitIgnoreSpec

    from tfidf_cli.readers.decoding import decode, read_bytes

    valid: list[Any] = []
    with suppress(FileNotFoundError, IsADirectoryError, UnreadableError):
        for line in decode(read_bytes(str(folder / _IGNORE_FILE))).split("\n"):
            with suppress(ValueError):  # git passes over a bad pattern too
                valid += GitIgnoreSpec.from_lines([line]).patterns
    spec = GitIgnoreSpec(valid)
    return lambda path: spec.check_file(prefix + path[drop:]).include


def _inherited_rules(root: Path) -> list[_Rule]:
    """The ignore files above a folder in its git repository.

    One that ignores the folder itself is passed over, since the user asked for that folder.
    """
    top = next(
        (folder for folder in (root, *root.parents) if os.path.exists(folder / ".git")), root
    )
    rules = [
        _rule(folder, prefix=root.relative_to(folder).as_posix() + "/")
        for folder in root.parents
        if folder.is_relative_to(top) and os.access(folder / _IGNORE_FILE, os.R_OK)
    ]
    return [rule for rule in rules if not rule("")]
