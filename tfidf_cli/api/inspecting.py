"""The methods of `Index` that say what it holds."""

from collections.abc import Iterator
from typing import Any

from tfidf_cli.api.handle import Handle
from tfidf_cli.results import Info


class Inspecting(Handle):
    def records(self) -> Iterator[dict[str, Any]]:
        """Every record that `upsert` stored, as it would take them again."""
        from tfidf_cli.hits.whole import owned_records

        return owned_records(self._pool.snapshot())

    def has_changed(self, seconds: float = 0.5) -> bool | None:
        """Whether files have changed since they were indexed; None if time runs out."""
        from tfidf_cli.indexing.freshness import has_changed

        return has_changed(self._pool.snapshot(), seconds)

    def info(self, check: bool = False) -> Info:
        """What the index holds. With `check`, verify every byte of it first."""
        from tfidf_cli.search.fields import describe_fields
        from tfidf_cli.store import spares
        from tfidf_cli.store.inventory import inventory

        if check:
            self.close()  # what was verified earlier may have been damaged since
        with self._pool.lend() as searcher:
            if check:
                for file in searcher.snapshot.array_files():
                    file.verify()
                spares.check(self.path, searcher.snapshot.catalog)
            return inventory(searcher.snapshot)._replace(fields=describe_fields(searcher.snapshot))

    def is_outdated(self) -> bool:
        """Whether an older version read some of its files, which `add` would now read better."""
        return self._pool.snapshot().files.has_older_readings()
