"""The files of a folder that should be indexed."""

import os
from collections import Counter
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import NamedTuple

from tfidf_cli.readers.formats import FORMATS, extension
from tfidf_cli.sources.gitignore import (
    GIT,
    IGNORE_FILE,
    inherited_rule_files,
    is_ignored,
    rule_files,
)
from tfidf_cli.system.filesystem import Stamp, is_folder, is_hidden, stamp


class Listing(NamedTuple):
    """What a walk found. Paths are below the walked folder, with `/` between their parts."""

    files: dict[str, Stamp]
    unreachable: dict[str, OSError]  # folders and files
    ignored: list[str]
    unsupported: Counter[str]


def walk(
    root: str,
    *,
    is_included: Callable[[str], bool] | None = None,
    exclusions: Sequence[Callable[[str], bool]] = (),
    no_ignore: bool = False,
    extensions: Container[str] = FORMATS,
    is_off_limits: Callable[[str, Container[str]], bool] = lambda folder, names: False,
) -> Listing:
    """List a folder. Links are never followed, nor is a folder that is off limits."""
    listing = Listing({}, {}, [], Counter())
    pending = [(root, "", [] if no_ignore else inherited_rule_files(Path(root)))]
    while pending:
        folder, below, rules = pending.pop()
        try:
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
            if not no_ignore and (IGNORE_FILE in entries or GIT in entries):
                rules = [*rules, *rule_files(Path(folder))]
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
                or (exclusions and any(excludes(path) for excludes in exclusions))
                or (rules and is_ignored(entry.path, not is_file, rules))
                or (is_file and is_included and not is_included(path))
            ):
                if name not in (IGNORE_FILE, ".tfidf"):
                    listing.ignored.append(path)
            elif not is_file:
                pending.append((entry.path, path, rules))
            elif (kind := extension(name)) not in extensions:
                listing.unsupported[kind or "no extension"] += 1
            else:
                try:
                    listing.files[path] = stamp(entry.path, entry.stat(follow_symlinks=False))
                except OSError as error:
                    listing.unreachable[path] = error
    return listing
