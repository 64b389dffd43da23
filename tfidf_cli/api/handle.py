"""What every method of an `Index` shares: its folder, its searchers and its lock."""

import os
from pathlib import Path
from typing import Self

from tfidf_cli import limits
from tfidf_cli.arguments import at_least_one
from tfidf_cli.options import PathLike
from tfidf_cli.search.pool import Lender, SearcherPool
from tfidf_cli.store.location import nearest_index
from tfidf_cli.system.forks import Lock


class Handle:
    def __init__(
        self,
        path: PathLike | None = None,
        *,
        read_only: bool = False,
        cache_mb: int = limits.CACHE_BYTES // limits.MB,
    ) -> None:
        """Open `path`, or `TFIDF_INDEX`, or the nearest `.tfidf` in or above the current folder.

        `cache_mb` bounds all that it keeps in memory between calls. Threads may share it.
        """
        self.path = Path(os.path.realpath(os.path.expanduser(path or nearest_index())))
        self._read_only, self._cache_mb = read_only, at_least_one("cache_mb", cache_mb)
        self._pool = Lender(SearcherPool(self.path, cache_mb * limits.MB, may_write=not read_only))
        self._writers = Lock()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    def __len__(self) -> int:
        return int(self._pool.snapshot().readable.sum())

    def __bool__(self) -> bool:
        return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the index's files and caches. The next call opens them again."""
        self._pool.clear()
