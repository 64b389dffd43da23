"""Second copies of what cannot be derived, so that an index survives the loss of any one file."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from tfidf_cli.errors import REPAIR, DamagedIndexError, NoIndexError
from tfidf_cli.store.arrayfile import ArrayFile, write_private
from tfidf_cli.store.catalog import Catalog, lost_catalog, read_catalog_bytes
from tfidf_cli.store.file_names import SPARE_CATALOG, new_name, spare_name
from tfidf_cli.store.moves import open_catalog
from tfidf_cli.system.filesystem import patiently

_COPY_BYTES = 1 << 20


def surviving_catalog(folder: Path) -> tuple[Catalog, bytes]:
    """The catalog and its bytes, from the spare if need be."""
    try:
        data = read_catalog_bytes(folder)
        return open_catalog(data, folder), data
    except DamagedIndexError:
        with suppress(FileNotFoundError, DamagedIndexError, NoIndexError):
            data = (folder / SPARE_CATALOG).read_bytes()
            return open_catalog(data, folder), data
        raise lost_catalog(folder) from None


def is_sound(path: Path, trusted_until: int) -> bool:
    """Whether a file is undamaged, as far as is worth checking.

    Reading all of an index on each update is too slow, so a file is verified only if it has changed
    since `trusted_until`, a time in nanoseconds.
    """
    try:
        file = ArrayFile(path, DamagedIndexError(f"{path} is damaged."))
        status = path.stat()
        if max(status.st_mtime_ns, status.st_ctime_ns) > trusted_until:
            file.verify()
    except DamagedIndexError:
        return False
    return True


def check(folder: Path, catalog: Catalog) -> None:
    """Raise if a spare or a file of OCR text is damaged or missing. Format 1 has no spares."""
    damaged = [
        name
        for name in [*catalog.pages, *map(spare_name, catalog.irreplaceable())]
        if not is_sound(folder / name, trusted_until=0)
    ]
    try:
        open_catalog((folder / SPARE_CATALOG).read_bytes(), folder)
    except FileNotFoundError:
        if catalog.format == 1:
            return
        damaged.append(SPARE_CATALOG)
    except DamagedIndexError:
        damaged.append(SPARE_CATALOG)
    if damaged:
        raise DamagedIndexError(f"The file {folder / damaged[0]} is damaged or missing.", REPAIR)


def ensure(path: Path) -> None:
    """Give a file that was just written its spare, unless it has one."""
    if not (spare := path.with_name(spare_name(path.name))).exists():
        copy_over(path, spare)


def copy_over(original: Path, target: Path) -> None:
    pending = target.with_name(new_name("new"))
    with original.open("rb") as file:
        write_private(pending, iter(partial(file.read, _COPY_BYTES), b""))
    replace(pending, target)


def replace(pending: Path, target: Path) -> None:
    patiently(lambda: os.replace(pending, target))
