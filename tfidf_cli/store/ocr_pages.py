"""The text of pages that OCR has read (`*.pages`), kept so that no page is read twice.

content   for each page, the hash of its file's bytes; rows are sorted by it
key       the page's number, after its file's place in any archives, joined by `/`
text      the page's text in UTF-8, compressed with zstd
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zstandard

from tfidf_cli.arrays import Ints, among
from tfidf_cli.errors import REPAIR, DamagedIndexError
from tfidf_cli.store.arrayfile import ArrayFile, Strings, write_arrays
from tfidf_cli.store.file_names import new_name

_MERGE_AT = 8  # files


class Page(NamedTuple):
    content: int  # the hash of its file
    key: str  # where it is in that file
    text: str


def write_pages(folder: Path, pages: Iterable[Page]) -> str:
    contents, keys, texts = zip(*sorted(pages), strict=True)
    name, compress = new_name("pages"), zstandard.ZstdCompressor().compress
    arrays = {"content": np.array(contents, np.uint64), **Strings.of("key", keys)}
    arrays |= Strings.of_blobs("text", [compress(text.encode()) for text in texts])
    write_arrays(folder / name, arrays)
    return name


class RecognisedPages:
    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self._folder, self._files = folder, {name: _open(folder / name) for name in names}

    def of(self, content: int) -> list[Page]:
        pages = []
        for file in self._files.values():
            if rows := file["content"].between(content, content + 1):
                pages += _read(file, np.array(rows))
        return pages

    def keep_only(self, contents: Ints) -> list[str]:
        """Erase the pages of files not in `contents`, merge small files, and return the names."""
        kept = {name: among(file.whole("content"), contents) for name, file in self._files.items()}
        rewritten = {name for name, is_kept in kept.items() if not is_kept.all()}
        if len(kept) >= _MERGE_AT:
            rewritten.update(sorted(kept, key=lambda name: len(kept[name]))[: _MERGE_AT // 2])
        pages = [
            page for name in rewritten for page in _read(self._files[name], kept[name].nonzero()[0])
        ]
        untouched = [name for name in kept if name not in rewritten]
        return [*untouched, write_pages(self._folder, pages)] if pages else untouched


def _open(path: Path) -> ArrayFile:
    damage = DamagedIndexError(f"The OCR text in {path} is damaged or missing.", REPAIR)
    return ArrayFile(path, damage)


def _read(file: ArrayFile, rows: Ints) -> list[Page]:
    texts = (zstandard.decompress(blob).decode() for blob in Strings(file, "text").blobs(rows))
    contents, keys = file["content"].take(rows).tolist(), Strings(file, "key").take(rows)
    return list(map(Page, contents, keys, texts))
