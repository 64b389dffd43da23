"""Documents that the user names: by id, by path, or as `search` printed them."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from tfidf_cli.arrays import Flags, Ints
from tfidf_cli.errors import Command, InputError, UnknownDocumentError
from tfidf_cli.sources.paths import below, readable
from tfidf_cli.store.arrayfile import fingerprints
from tfidf_cli.store.snapshot import Snapshot

# What `search` prints after a path: a line, places, a date or an id.
_AFTER_PATH = re.compile(r":(\d+)(?=$|,|  )|,(?= |$)|  ")


def numbers_of(snapshot: Snapshot, names: Sequence[str], scope: Flags | None = None) -> list[int]:
    numbers = []
    for name in names:
        found = find(snapshot, name)
        if not found or (scope is not None and not scope[found].any()):
            raise unknown(snapshot, name, scope)
        numbers += [number for number in found if scope is None or scope[number]]
    return numbers


def by_id(snapshot: Snapshot, key: str) -> list[int]:
    """Return the documents with an id. A file or record split into passages gives all of them."""
    for wanted in fingerprints([key, unicodedata.normalize("NFC", key)]):
        for column in ("id_hash", "record_hash", "file"):
            is_wanted = (snapshot.column(column) == wanted) & snapshot.live
            if column == "file":
                is_wanted &= ~snapshot.is_record
            if len(numbers := is_wanted.nonzero()[0]):
                return list(numbers.tolist())
    return []


def find(snapshot: Snapshot, name: str) -> list[int]:
    """Return the documents named by an id, or by a path with whatever `search` printed after it."""
    if numbers := by_id(snapshot, name):
        return numbers
    if printed := re.search(r"(?:^|  )id (.+)", name):
        return by_id(snapshot, printed[1])
    for end in [None, *_AFTER_PATH.finditer(name)]:
        in_file = _of_file(snapshot, name[: end.start()] if end else name)
        if not len(in_file):
            continue
        if not snapshot.is_record[in_file[0]]:
            return list(in_file.tolist())
        if line := re.search(r"(?::|, row )(\d+)", name[end.start() :] if end else ""):
            return list(in_file[snapshot.column("line")[in_file] == int(line[1])].tolist())
        raise InputError(f"{name} is a collection.", "Name one of its records by its id.")
    return []


def under(snapshot: Snapshot, name: str) -> Flags | None:
    """Flag the documents of the folder or collection with this name or path, if there is one."""
    tops = {top.rstrip("/") for top in _names(snapshot, name)}
    path = os.path.realpath(name) if os.path.isdir(name) else None
    tops |= {s.name for s in snapshot.catalog.sources if path and below(s.path, path) is not None}
    folders, names = tuple(f"{top}/" for top in tops), snapshot.files.texts("name")
    documents, rows = snapshot.file_rows(of_tables=True)
    is_under = np.array([file.startswith(folders) for file in names], bool)[rows]
    is_named = np.array([file in tops for file in names], bool)[rows]
    is_under |= is_named & snapshot.is_record[documents]
    chosen = np.zeros(snapshot.max_doc, bool)
    chosen[documents[is_under]] = True
    return chosen if chosen.any() else None


def unknown(
    snapshot: Snapshot, name: str, scope: Flags | None = None, is_id: bool = False
) -> InputError:
    """Build the error for a name that matches no document, suggesting similar ids."""
    ids = snapshot.ids((snapshot.live if scope is None else scope).nonzero()[0][:100_000])
    alike = [key for key in ids if name.lower() in key.lower()][:3]
    hint = (
        f"Did you mean {' or '.join(alike)}?"
        if alike
        else f"Ids look like {min(ids, default='this')}."
    )
    is_unfiltered = scope is None and not snapshot.is_restricted
    if is_unfiltered and not is_id and "\0" not in name and os.path.isfile(name):
        return InputError(
            f"{name} is not in the index.", ["Give its path to ", Command("index"), "."]
        )
    where = "in the index" if is_unfiltered else "that the filters admit"
    what = "id" if is_id else "id or path"
    return UnknownDocumentError(f"No document {where} has the {what} '{name}'.", hint)


def _of_file(snapshot: Snapshot, name: str) -> Ints:
    files = snapshot.column("file")
    for key in fingerprints(_names(snapshot, name)):
        numbers: Ints = ((files == key) & snapshot.live).nonzero()[0]
        if len(numbers):
            return numbers
    return np.empty(0, np.intp)


def _names(snapshot: Snapshot, typed: str) -> Iterator[str]:
    """Yield the names under which the file table may list a typed path."""
    if "\0" not in typed:
        folder, last = os.path.split(os.path.abspath(typed))
        for path in (os.path.join(os.path.realpath(folder), last), os.path.realpath(typed)):
            for source in snapshot.catalog.sources:
                if (way := below(path, source.path)) is not None:
                    yield from (
                        f"{source.name}/{form}".rstrip("/") for form in (way, readable(way))
                    )
    yield unicodedata.normalize("NFC", typed)
