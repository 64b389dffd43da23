"""Searchers on the latest commit of one index, each lent to one thread at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from tfidf_cli import limits
from tfidf_cli.analysis import analyzer
from tfidf_cli.errors import (
    Command,
    DamagedIndexError,
    InputError,
    StalePostingsError,
    TfidfError,
    UsageError,
)
from tfidf_cli.search.filters.scope import Scope
from tfidf_cli.search.searcher import Searcher
from tfidf_cli.store.catalog import no_index, read_catalog_bytes
from tfidf_cli.store.moves import open_catalog
from tfidf_cli.store.snapshot import Snapshot
from tfidf_cli.system.forks import Lock


class SearcherPool:
    """Searchers that share the mapped files but not their caches, so none waits for another."""

    def __init__(
        self, folder: Path, cache_bytes: int = limits.CACHE_BYTES, may_write: bool = True
    ) -> None:
        self._folder, self._may_write, self.cache_bytes = folder, may_write, cache_bytes
        self._lock = Lock()
        self._latest: tuple[bytes, Snapshot] | None = None  # with its catalog as stored
        self._idle: list[Searcher] = []  # the most recently used comes last
        self._was_lent = False  # since the last commit

    def clear(self) -> None:
        with self._lock:
            self._latest, self._idle = None, []

    def snapshot(self) -> Snapshot:
        with self._lock:
            return self._refreshed()

    def follow_commit(self) -> None:
        """Open a new commit now, and not in the next search, if searches and updates take turns."""
        with self._lock:
            if self._was_lent and self._latest:
                self._was_lent = False
                with suppress(TfidfError, OSError):  # the next search reports the error
                    self._refreshed()

    @contextmanager
    def lend(self) -> Iterator[Searcher]:
        with self._lock:
            snapshot, self._was_lent = self._refreshed(), True
            searcher = self._idle.pop() if self._idle else Searcher(snapshot)
        try:
            yield searcher
        except UsageError, InputError:  # any other failure may leave a cache half filled
            self._take_back(searcher)
            raise
        self._take_back(searcher)

    def _take_back(self, searcher: Searcher) -> None:
        with self._lock:
            if self._latest is None:
                return
            if searcher.snapshot is not self._latest[1]:
                searcher = Searcher(self._latest[1], searcher)
            self._idle.append(searcher)
            while sum(idle.cached_bytes for idle in self._idle) > self.cache_bytes:
                del self._idle[0]

    def _refreshed(self) -> Snapshot:
        """Return the latest commit's snapshot, opening it if the catalog has changed."""
        stored = read_catalog_bytes(self._folder)
        while self._latest is None or self._latest[0] != stored:
            try:
                snapshot = self._open(stored)
            except DamagedIndexError, PermissionError:  # Windows raises the latter
                # An update may have replaced files since the catalog was read.
                tried, stored = stored, read_catalog_bytes(self._folder)
                if stored == tried:
                    raise
            else:
                self._latest = stored, snapshot
                self._idle = [Searcher(snapshot, earlier) for earlier in self._idle]
        return self._latest[1]

    def _open(self, stored: bytes) -> Snapshot:
        catalog = open_catalog(stored, self._folder)
        if not catalog.files:  # the first build is still running, or never finished
            raise no_index(self._folder)
        if catalog.analysis != analyzer.VERSION:
            raise StalePostingsError(
                f"The postings in {self._folder} come from another version of tfidf.",
                ["Run ", Command("index"), " to rebuild them."],
            )
        earlier = self._latest[1] if self._latest else None
        return Snapshot(self._folder, catalog, earlier, self._may_write)


class Lender(NamedTuple):
    """Lends a pool's searchers, narrowed to the documents that all of `views` admit."""

    pool: SearcherPool
    views: tuple[Scope, ...] = ()

    def through(self, views: tuple[Scope, ...]) -> Lender:
        return Lender(self.pool, self.views + views)

    def clear(self) -> None:
        self.pool.clear()

    def snapshot(self) -> Snapshot:
        if not self.views:
            return self.pool.snapshot()
        with self.lend() as searcher:
            return searcher.snapshot

    @contextmanager
    def lend(self) -> Iterator[Searcher]:
        with self.pool.lend() as searcher:
            yield reduce(Searcher.narrowed, self.views, searcher)
